//! Hidden state, inferred from lists that depend on where they are asked for.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "session-dependent-lists-removed",
    title: "Lists do not depend on the connection",
    severity: Severity::Breaking,
    enforcement: Enforcement::ReportOnly,
    sep: Some(2567),
    spec: "server/tools#capabilities",
    expected: "A list is the same on every connection, whatever was asked before. Time and credentials may change it.",
    remediation: "Build the lists from configuration and the request's credentials only. Replace tools that appear \
        after some call with tools that are always listed and take a handle.",
    details: "The lists are fetched on several connections and compared without regard to order, modification times, \
        sizes or handle fields such as `stateHandle`. A single difference may be a change in time, and is not \
        reported. Even a repeated one is an inference, so it never fails a run.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    for label in [step::LATER_LISTING, step::SECOND_CONNECTION, step::THIRD_CONNECTION] {
        seen.step(label)?;
    }
    let compared = List::ALL.into_iter().filter(|&list| seen.listing(step::SECOND_CONNECTION, list).is_some());
    let compared = some(compared, Unjudged::NotApplicable("no list could be fetched twice"))?;
    let differing =
        compared.into_iter().filter(|&l| seen.listings_differ(l, seen.reference_listing(), step::SECOND_CONNECTION));
    let explanations: Vec<_> = differing.map(|list| Some((list, explain(seen, list)?))).collect();
    if !explanations.is_empty() && explanations.iter().all(Option::is_none) {
        return Err(Unjudged::Indeterminate("a list changed during the run, which time alone may explain".into()));
    }
    Ok(explanations.into_iter().flatten().map(|(list, how)| Fault::new(format!("`{}` {how}", list.method()))).collect())
}

fn explain(seen: &Evidence, list: List) -> Option<&'static str> {
    let differ = |one, other| seen.listings_differ(list, one, other);
    let second = step::SECOND_CONNECTION;
    let mut repeats =
        [(second, step::SECOND_CONNECTION_AGAIN), (seen.reference_listing(), step::BACK_ON_FIRST)].into_iter();
    if let Some((one, other)) = repeats.find(|&(one, other)| differ(one, other)) {
        // Resources may be live data and a description may tell the time, but tools and prompts keep their names.
        let names = |label| seen.names(label, list);
        let keeps_renaming = names(one) != names(other) && names(second) != names(step::THIRD_CONNECTION);
        return (keeps_renaming && matches!(list, List::Tools | List::Prompts))
            .then_some("changes from one request to the next");
    }
    if differ(second, step::THIRD_CONNECTION) {
        return Some("differs between connections");
    }
    let has_aged = differ(step::FIRST_LISTING, step::LATER_LISTING) && !differ(step::FIRST_LISTING, second);
    (has_aged || differ(second, step::BACK_ON_FIRST)).then_some("depends on earlier requests on the connection")
}

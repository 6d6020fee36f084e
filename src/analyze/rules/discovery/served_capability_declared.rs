//! Features that clients will never look for.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "served-capability-declared",
    title: "What is served is declared",
    spec: "server/prompts#capabilities",
    expected: "A server that has tools, resources, prompts or completions declares the capability.",
    remediation: "Add the capability to the server's options.",
    details: "Clients do not ask for what is not declared. An undeclared method that returns nothing is not a finding.",
    ..Rule::BASE
};

static COMPLETION: Probe = Probe::new("an undeclared `completion/complete`", |seen| {
    (!seen.declares("completions")).then(invented_completion).into_iter().collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&COMPLETION], judge);

fn judge(seen: &Evidence) -> Judgement {
    if !seen.capabilities().is_object() {
        return Err(Unjudged::NotApplicable("discovery gave no capabilities"));
    }
    seen.step(step::FIRST_LISTING)?;
    let served = List::ALL.into_iter().filter(|&list| seen.items_so_far(list).next().is_some());
    let mut undeclared: Vec<_> = served.map(List::capability).filter(|name| !seen.declares(name)).collect();
    let suggests =
        |answer: &&Exchange| answer.result().is_some_and(|r| !elements(&r["completion"]["values"]).is_empty());
    undeclared.extend(seen.answers(&COMPLETION)?.iter().any(suggests).then_some("completions"));
    Ok(undeclared
        .iter()
        .map(|name| Fault::new(format!("the server has {name}, and does not declare `{name}`")))
        .collect())
}

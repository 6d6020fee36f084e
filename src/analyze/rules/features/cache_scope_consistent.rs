//! Lists that are public on one page and private on another.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "cache-scope-consistent",
    title: "All pages of a list share one cache scope",
    sep: Some(2549),
    spec: "server/utilities/caching#interaction-with-pagination",
    expected: "Every page of a list has the same `cacheScope`.",
    remediation: "Choose the scope once for the list: `private` if any page depends on the user.",
    details: "A shared cache would otherwise hand part of one user's list to another.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let mixed = paged_lists(seen)?.into_iter().filter(|&list| {
        let has = |scope| {
            seen.pages(step::FIRST_LISTING, list).filter_map(Exchange::result).any(|r| r["cacheScope"] == scope)
        };
        has("public") && has("private")
    });
    Ok(mixed.map(|list| Fault::new(format!("`{}` has both public and private pages", list.method()))).collect())
}

pub(super) fn paged_lists(seen: &Evidence) -> Result<Vec<List>, Unjudged> {
    seen.step(step::FIRST_LISTING)?;
    let paged = List::ALL.into_iter().filter(|&list| seen.pages(step::FIRST_LISTING, list).count() > 1);
    some(paged, Unjudged::NotApplicable("no list has a second page"))
}

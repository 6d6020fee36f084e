//! What a migration costs the clients that have not moved.

use std::collections::BTreeSet;

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "legacy-still-served",
    title: "Old clients are still served",
    spec: "basic/versioning#backward-compatibility-with-initialization-based-versions",
    expected: "A client that opens with `initialize` connects, and sees the same tools.",
    remediation: "Leave the SDK's support for old clients on until your users have moved.",
    details: "Serving only 2026-07-28 is allowed, and cuts off every client that has not been updated.",
    ..ADVICE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    if !seen.is_dual()? {
        return Ok(seen.initialize().map(Fault::gave).into_iter().collect());
    }
    let names = |tools: Vec<&'_ Value>| tools.into_iter().map(tool_name).collect::<BTreeSet<_>>();
    // That listing, like the old client's, was made after the given calls had whatever effect lasts.
    let latest = seen.listing(step::SECOND_CONNECTION, List::Tools);
    let new = names(latest.map_or_else(|| seen.items(List::Tools), Ok)?);
    let old = match seen.listing(step::LEGACY_LISTING, List::Tools) {
        None if !new.is_empty() => {
            return Err(Unjudged::Indeterminate("an old client could not list the tools".into()));
        }
        listing => names(listing.unwrap_or_default()),
    };
    let only = |tool: &String| if new.contains(tool) { "new" } else { "old" };
    Ok(new
        .symmetric_difference(&old)
        .map(|tool| Fault::new(format!("{tool} is offered to {} clients only", only(tool))))
        .collect())
}

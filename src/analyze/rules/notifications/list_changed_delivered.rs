//! Changes that only old clients hear of.

use super::streams;
use crate::analyze::rules::prelude::*;

pub(super) static CHECK: Check = Check::new(&shared_rules::LIST_CHANGED_DELIVERED, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    streams::accepted(seen)?;
    seen.given()?;
    seen.step(step::LISTING_AFTER_CALLS)?;
    let listens =
        some(seen.step(step::WATCHING_LISTEN)?, Unjudged::NotApplicable("no subscription could be kept open"))?;
    let changed = seen.announced_lists().into_iter().filter(|&list| {
        let before = seen.names(step::LATER_LISTING, list);
        before == seen.names(step::FIRST_LISTING, list) && before != seen.names(step::LISTING_AFTER_CALLS, list)
    });
    let changed = some(changed, Unjudged::Skipped("needs a call that changes a list in --calls FILE"))?;
    let heard: Vec<_> = listens.iter().flat_map(|listen| streams::notifications(listen)).map(message::method).collect();
    let unheard = changed.into_iter().filter(|list| !heard.contains(&list.change_notification().as_str()));
    let faults = unheard.map(|list| {
        let went_astray = streams::stray_changes(seen).any(|change| change == list.change_notification());
        Fault::new(format!("the given calls changed `{}`, and a listener was not told", list.method()))
            .known_of(sdk::MCP_GO, went_astray && !seen.is_http())
    });
    Ok(faults.collect())
}

//! Changes that only old clients hear of.

use std::collections::BTreeSet;

use super::streams;
use crate::analyze::rules::prelude::*;

pub(super) static CHECK: Check = Check::new(&shared_rules::LIST_CHANGED_DELIVERED, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    streams::accepted(seen)?;
    seen.given()?;
    seen.step(step::LISTING_AFTER_CALLS)?;
    let listens =
        some(seen.step(step::WATCHING_LISTEN)?, Unjudged::NotApplicable("no subscription could be kept open"))?;
    let names = |label, list: List| {
        let names = seen.listing(label, list).map(|items| items.into_iter().map(|item| list.identity(item)));
        names.map(BTreeSet::from_iter)
    };
    let changed = seen.announced_lists().into_iter().filter(|&list| {
        let before = names(step::LATER_LISTING, list);
        before == names(step::FIRST_LISTING, list) && before != names(step::LISTING_AFTER_CALLS, list)
    });
    let changed = some(changed, Unjudged::Skipped("needs a call that changes a list in --calls FILE"))?;
    let heard: Vec<_> = listens.iter().flat_map(|listen| streams::notifications(listen)).map(message::method).collect();
    let unheard = changed.into_iter().filter(|list| !heard.contains(&list.change_notification().as_str()));
    Ok(unheard
        .map(|list| Fault::new(format!("the given calls changed `{}`, and a listener was not told", list.method())))
        .collect())
}

//! Notifications that nobody asked for.

use super::streams;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "subscription-filter-honoured",
    title: "Only requested notifications are sent",
    sep: Some(2575),
    spec: "basic/patterns/subscriptions#opening-a-stream",
    expected: "A subscription carries only the kinds that it asked for, and change notifications travel nowhere else.",
    remediation: "Publish changes through the SDK's subscription API, instead of sending them on a request or a session.",
    details: "A narrow subscription stays open during the given calls, which is when most servers have something to announce.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let elsewhere = streams::stray_changes(seen)
        .map(|change| Fault::new(format!("{} was sent outside any subscription", quoted(change))));
    let mut faults: Vec<_> = elsewhere.map(|fault| fault.known_of(sdk::MCP_GO, !seen.is_http())).collect();
    let listens = match streams::accepted(seen) {
        Err(unjudged) if faults.is_empty() => return Err(unjudged),
        listens => listens.unwrap_or_default(),
    };
    for listen in listens {
        let unwanted = streams::notifications(listen).filter(|n| !was_requested(n, streams::filter(listen)));
        faults.extend(unwanted.map(|notification| {
            Fault::new(format!(
                "{} was sent on a subscription that did not ask for it",
                quoted(message::method(notification))
            ))
        }));
    }
    Ok(faults)
}

fn was_requested(notification: &Value, filter: &Value) -> bool {
    match message::method(notification) {
        method::ACKNOWLEDGED | method::CANCELLED => true,
        // An update may be about a part of the resource, so the URIs are not compared.
        method::RESOURCE_UPDATED => filter["resourceSubscriptions"].is_array(),
        name => {
            List::ALL.into_iter().any(|list| list.change_notification() == name && filter[list.filter_field()] == true)
        }
    }
}

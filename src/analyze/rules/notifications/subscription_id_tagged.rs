//! The tag by which clients tell subscriptions apart.

use super::streams;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "subscription-id-tagged",
    title: "Each message names its subscription",
    severity: Severity::Breaking,
    spec: "basic/patterns/subscriptions#receiving-notifications",
    expected: "Each message of a subscription has `io.modelcontextprotocol/subscriptionId` in `_meta`, equal to the request's id.",
    details: "Two subscriptions are open at once. Clients drop a message that they cannot match to one.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = Vec::new();
    for listen in streams::accepted(seen)? {
        let untagged = streams::notifications(listen).filter(|notification| {
            let name = message::method(notification);
            // Another rule reports what does not belong on the stream at all.
            let belongs = ![method::LOG, method::PROGRESS, method::CANCELLED].contains(&name);
            belongs && message::subscription_id(notification) != listen.sent.id()
        });
        faults.extend(untagged.map(|notification| {
            Fault::new(format!("{} does not carry its subscription's id", quoted(message::method(notification))))
        }));
    }
    Ok(faults)
}

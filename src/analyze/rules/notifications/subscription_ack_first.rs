//! The acknowledgment for which a listening client waits.

use super::streams;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "subscription-ack-first",
    title: "A subscription opens with its acknowledgment",
    severity: Severity::Breaking,
    spec: "basic/patterns/subscriptions#acknowledgment",
    expected: "The first message of a subscription is `notifications/subscriptions/acknowledged`, granting no more than was asked.",
    remediation: "Send the acknowledgment at once, and make sure that no proxy or compression holds it back.",
    details: "Clients wait for it before they go on.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let faults = streams::accepted(seen)?.into_iter().filter_map(|listen| {
        let problem = match streams::notifications(listen).next() {
            None if listen.label == step::NARROW_LISTEN => return None,
            None => "was never acknowledged".to_owned(),
            Some(first) if !streams::is_acknowledgment(first) => {
                format!("opened with {}, before any acknowledgment", quoted(message::method(first)))
            }
            Some(first) => {
                format!("was granted {}, which it did not ask for", quoted(excess(first, streams::filter(listen))?))
            }
        };
        Some(Fault::new(format!("a subscription {problem}")))
    });
    Ok(faults.collect())
}

fn excess<'a>(acknowledgment: &'a Value, asked: &Value) -> Option<&'a str> {
    let mut granted = members(&acknowledgment["params"]["notifications"]);
    let excess = granted.find(|&(kind, grant)| match grant {
        Value::Array(uris) => uris.iter().any(|uri| !elements(&asked[kind]).contains(uri)),
        grant => *grant == true && asked[kind] != true,
    });
    excess.map(|(kind, _)| kind)
}

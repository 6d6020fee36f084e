//! How a server ends a subscription.

use super::streams;
use crate::analyze::rules::prelude::*;
use crate::transcript::End;

static RULE: Rule = Rule {
    id: "subscription-graceful-close",
    title: "A subscription that the server ends is closed properly",
    level: Level::Should,
    spec: "basic/patterns/subscriptions#graceful-closure",
    expected: "A server that ends a subscription sends its final result, or `notifications/cancelled`. It cancels nothing else.",
    details: "Without either, a client takes the end for a dropped connection and reconnects. A client that hangs up, or \
        closes stdin, is owed nothing.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let listens: Vec<_> = seen.modern_traffic().filter(|exchange| exchange.method() == method::LISTEN).collect();
    let cancelled: Vec<_> =
        seen.messages(Kind::Notification).filter(|(_, n)| message::method(n) == method::CANCELLED).collect();
    if cancelled.iter().any(|(_, n)| listens.iter().all(|listen| listen.sent.id() != n["params"].get("requestId"))) {
        return Ok(vec![Fault::new(
            "the server sent `notifications/cancelled` for something other than a subscription",
        )]);
    }
    let ended: Vec<_> =
        streams::accepted(seen)?.into_iter().filter(|listen| listen.reply.end == End::Complete).collect();
    let closed_at_exit = seen
        .transcript
        .labelled(step::SHUTDOWN)
        .any(|last| last.reply.messages.iter().any(|m| m.get("result").is_some()));
    if ended.is_empty() && !closed_at_exit {
        return Err(Unjudged::NotApplicable("the server did not end a subscription"));
    }
    let is_abrupt = ended.iter().any(|listen| listen.reply.response().is_none()) && cancelled.is_empty();
    Ok(is_abrupt
        .then(|| Fault::new("the server ended a subscription's stream without a final result"))
        .into_iter()
        .collect())
}

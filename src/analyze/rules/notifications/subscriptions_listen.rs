//! Change notifications that are promised and cannot be had.

use super::streams;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "subscriptions-listen",
    title: "Announced changes can be listened to",
    level: Level::Should,
    spec: "server/tools#list-changed-notification",
    aliases: &["MCP009"],
    expected: "A server that declares `listChanged` or `subscribe` serves `subscriptions/listen`.",
    remediation: "Serve `subscriptions/listen`, or stop declaring `listChanged` and `subscribe` to new clients.",
    details: "It replaces both the GET stream and `resources/subscribe`.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let listens = some(seen.step(step::WIDE_LISTEN)?, streams::NOTHING_ANNOUNCED)?;
    let is_blocked = seen.step(step::BESIDE_LISTEN)?.iter().any(|request| request.reply.loss().is_some());
    if is_blocked {
        let fault = Fault::new("while a subscription is open, the server answers no other request").remediation(
            "Serve `subscriptions/listen` apart from the loop that reads stdin: a client that listens hangs.",
        );
        return Ok(vec![fault.known_of(sdk::EARLY_MCP_GO, true)]);
    }
    Ok(listens.into_iter().filter(|listen| streams::was_refused(listen)).map(Fault::gave).collect())
}

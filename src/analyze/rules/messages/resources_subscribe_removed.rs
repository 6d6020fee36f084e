//! Resource subscriptions that were kept on the connection.

use super::unknown_method_not_found::{UNKNOWN, still_served};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "resources-subscribe-removed",
    title: "`resources/subscribe` is gone",
    level: Level::Should,
    spec: "changelog#major-changes",
    aliases: &["MCP008"],
    expected: "A 2026-07-28 `resources/subscribe` or `resources/unsubscribe` gets error -32601.",
    remediation: "Serve `resourceSubscriptions` in `subscriptions/listen`. Keep the handlers for old clients only.",
    details: "The `subscribe` capability stays, and now refers to `subscriptions/listen`.",
    ..SDK_RULE
};

static SUBSCRIBE: Probe = Probe::new("`resources/subscribe`", |_| request("resources/subscribe"));
static UNSUBSCRIBE: Probe = Probe::new("`resources/unsubscribe`", |_| request("resources/unsubscribe"));

pub(super) static CHECK: Check = Check::new(&RULE, &[&UNKNOWN, &SUBSCRIBE, &UNSUBSCRIBE], |seen| {
    still_served(seen, seen.all_answers(&[&SUBSCRIBE, &UNSUBSCRIBE])?)
});

fn request(method: &str) -> Vec<Sent> {
    vec![Sent::modern(&Call::new(method, json!({"uri": INVENTED_URI})))]
}

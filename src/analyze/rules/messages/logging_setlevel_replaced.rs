//! `logging/setLevel`, which kept state on the connection.

use super::unknown_method_not_found::{UNKNOWN, still_served};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "logging-setlevel-replaced",
    title: "`logging/setLevel` is gone",
    level: Level::Should,
    spec: "changelog#major-changes",
    aliases: &["MCP007"],
    expected: "A 2026-07-28 `logging/setLevel` gets error -32601.",
    remediation: "Read the level from each request's `io.modelcontextprotocol/logLevel`. Keep the handler for old clients only.",
    details: "The probe names no real level, so a server that still has the method is left as it was.",
    ..SDK_RULE
};

static SET_LEVEL: Probe = Probe::new("`logging/setLevel`", |_| {
    vec![Sent::modern(&Call::new("logging/setLevel", json!({"level": INVENTED})))]
});

pub(super) static CHECK: Check =
    Check::new(&RULE, &[&UNKNOWN, &SET_LEVEL], |seen| still_served(seen, seen.answers(&SET_LEVEL)?));

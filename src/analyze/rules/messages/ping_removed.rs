//! `ping`, which the revision removed.

use super::unknown_method_not_found::{UNKNOWN, still_served};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "ping-removed",
    title: "`ping` is gone",
    level: Level::Should,
    spec: "changelog#major-changes",
    aliases: &["MCP006"],
    expected: "A 2026-07-28 `ping` gets error -32601.",
    remediation: "Answer `ping` for old clients only. Use `server/discover` as a health check.",
    details: "No client fails because of it, and old clients still need it.",
    ..SDK_RULE
};

static PING: Probe = Probe::new("`ping`", |_| vec![Sent::modern(&Call::bare(method::PING))]);

pub(super) static CHECK: Check = Check::new(&RULE, &[&UNKNOWN, &PING], |seen| still_served(seen, seen.answers(&PING)?));

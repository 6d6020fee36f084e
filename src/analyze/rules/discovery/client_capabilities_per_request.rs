//! Servers that guess, or remember, what a client can do.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "client-info-capabilities-per-request",
    title: "A request without capabilities is refused",
    spec: "basic/index#meta",
    expected: "A request whose `_meta` lacks `clientCapabilities` gets error -32602, with HTTP 400.",
    details: "It is sent after valid requests, so a server that reuses an earlier request's capabilities is caught too.",
    ..SDK_RULE
};

static NO_CAPABILITIES: Probe = Probe::new("a request without `clientCapabilities`", |seen| {
    vec![seen.ordinary().without_meta(meta::CLIENT_CAPABILITIES)]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&NO_CAPABILITIES], |seen| {
    Ok(unless_refused(seen.answers(&NO_CAPABILITIES)?, 400, &[code::INVALID_PARAMS]))
});

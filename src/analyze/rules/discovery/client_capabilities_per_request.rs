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

pub(super) static CHECK: Check = Check::new(&RULE, &[&NO_CAPABILITIES], judge);

fn judge(seen: &Evidence) -> Judgement {
    let wrong = seen.answers(&NO_CAPABILITIES)?.into_iter().filter(|a| !is_refusal(a, 400, &[code::INVALID_PARAMS]));
    let is_mcp_go = |answer| is_refusal(answer, 400, &[code::MISSING_CAPABILITY]);
    Ok(wrong.map(|answer| Fault::gave(answer).known_of(sdk::EARLY_MCP_GO, is_mcp_go(answer))).collect())
}

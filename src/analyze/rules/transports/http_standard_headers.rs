//! `Mcp-Method`, on which gateways route and authorize.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-standard-headers",
    title: "`Mcp-Method` must match the body",
    sep: Some(2243),
    spec: "basic/transports/streamable-http#server-validation",
    aliases: &["MCP012"],
    expected: "A request whose `Mcp-Method` is absent or not exactly its method gets HTTP 400 with error -32020.",
    details: "Otherwise a request can show a gateway one method and have the server run another.",
    ..SDK_RULE
};

static ABSENT: Probe =
    Probe::new("a request without `Mcp-Method`", |seen| vec![seen.ordinary().without_header(header::METHOD)]);

static DIFFERENT: Probe = Probe::new("a request whose `Mcp-Method` names another method", |seen| {
    vec![seen.ordinary().with_header(header::METHOD, method::COMPLETE)]
});

static UPPER_CASE: Probe = Probe::new("a request with its `Mcp-Method` value in upper case", |seen| {
    vec![seen.ordinary().with_header(header::METHOD, &seen.ordinary().method().to_uppercase())]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&ABSENT, &DIFFERENT, &UPPER_CASE], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    Ok(unless_refused(seen.all_answers(CHECK.probes)?, 400, &[code::HEADER_MISMATCH]))
}

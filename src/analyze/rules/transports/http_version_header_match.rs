//! A version header that contradicts the body.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-version-header-match",
    title: "The version header must match the body",
    spec: "basic/transports/streamable-http#protocol-version-header",
    expected: "A request whose `MCP-Protocol-Version` differs from its `_meta` gets HTTP 400 with error -32020.",
    details: "A gateway trusts the header and the server the body, so a mismatch can slip past policy. One of the two \
        versions is unknown, so -32022 is accepted too.",
    ..SDK_RULE
};

static OTHER_HEADER: Probe = Probe::new("a request with another version in its header", |seen| {
    vec![seen.ordinary().with_header(header::PROTOCOL_VERSION, INVENTED_VERSION)]
});

static OTHER_BODY: Probe = Probe::new("a request with another version in its body", |seen| {
    vec![seen.ordinary().with_meta(meta::PROTOCOL_VERSION, json!(INVENTED_VERSION))]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&OTHER_HEADER, &OTHER_BODY], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    Ok(unless_refused(seen.all_answers(CHECK.probes)?, 400, &[code::HEADER_MISMATCH, code::UNSUPPORTED_VERSION]))
}

//! A request without its version header.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-version-header-required",
    title: "The version header is required",
    spec: "basic/transports/streamable-http#protocol-version-header",
    expected: "A request without `MCP-Protocol-Version` gets HTTP 400 with error -32020.",
    details: "A server that has old clients may read such a request as 2025-03-26 instead, and answer it in any way.",
    ..SDK_RULE
};

static ABSENT: Probe = Probe::new("a request without `MCP-Protocol-Version`", |seen| {
    vec![seen.ordinary().without_header(header::PROTOCOL_VERSION)]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&ABSENT], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    let faults = unless_refused(seen.answers(&ABSENT)?, 400, &[code::HEADER_MISMATCH]);
    if !faults.is_empty() && seen.is_dual()? {
        return Err(Unjudged::NotApplicable("a request without the header may be an old client's"));
    }
    Ok(faults)
}

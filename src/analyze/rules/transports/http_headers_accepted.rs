//! Correct headers, in the other spellings that HTTP allows.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-headers-accepted",
    title: "Correct headers are accepted in any spelling",
    severity: Severity::Breaking,
    sep: Some(2243),
    spec: "basic/transports/streamable-http#case-sensitivity",
    aliases: &["MCP014"],
    expected: "Header names match in any case, spaces around values are ignored, and a list needs no `Mcp-Name`.",
    remediation: "Read headers through the web framework's case-insensitive lookup, and let the `Mcp-*` headers through any proxy.",
    details: "HTTP/2 and many proxies send every name in lower case.",
    ..SDK_RULE
};

static LOWER_CASE: Probe =
    Probe::new("a request with lower-case header names", |seen| vec![seen.ordinary()]).delivered(Delivery::LowerCase);

static PADDED: Probe = Probe::new("a request with spaces around `Mcp-Method`", |seen| {
    vec![seen.ordinary().with_header(header::METHOD, &format!("  {} ", seen.ordinary().method()))]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&LOWER_CASE, &PADDED], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = unless_served(seen.answers(&LOWER_CASE)?);
    // Whether padding is stripped is up to the HTTP server, and no client library sends any.
    let padded = unless_served(seen.answers(&PADDED)?).into_iter();
    faults.extend(padded.map(|fault| fault.weighing(Severity::Warning, Level::Must)));
    let first = seen.discover().into_iter().chain(seen.refused_list());
    let mismatched = first.filter(|exchange| exchange.error_code() == Some(code::HEADER_MISMATCH));
    faults
        .extend(mismatched.map(|e| Fault::new(format!("`{}` with correct headers gave {}", e.method(), e.summary()))));
    Ok(faults)
}

//! Servers that guess, or remember, a request's version.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "protocol-version-per-request",
    title: "A request without a version is refused",
    spec: "basic/index#meta",
    expected: "A request whose `_meta` lacks `protocolVersion` gets error -32602, with HTTP 400.",
    details: "The version comes with each request, never from an earlier one. -32020 and -32022 are accepted too. \
        On stdio, a server that has old clients may take such a request for one of theirs.",
    ..SDK_RULE
};

static NO_VERSION: Probe = Probe::new("a request without `protocolVersion`", |seen| {
    vec![seen.ordinary().without_meta(meta::PROTOCOL_VERSION)]
})
.during(Phase::Last);

static NO_META: Probe =
    Probe::new("a request without `_meta`", |seen| vec![seen.ordinary().without(&["params"], "_meta")])
        .during(Phase::Last);

pub(super) static CHECK: Check = Check::new(&RULE, &[&NO_VERSION, &NO_META], judge);

fn judge(seen: &Evidence) -> Judgement {
    let codes = [code::INVALID_PARAMS, code::HEADER_MISMATCH, code::UNSUPPORTED_VERSION];
    let faults = unless_refused(seen.all_answers(CHECK.probes)?, 400, &codes);
    if !faults.is_empty() && !seen.is_http() && seen.is_dual()? {
        return Err(Unjudged::NotApplicable("on stdio, a request without a version may be an old client's"));
    }
    Ok(faults)
}

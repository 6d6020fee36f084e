//! Servers whose validation chokes on `_meta`.

use super::refusal::{self, Cause};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "meta-envelope-accepted",
    title: "`_meta` is accepted, with other vendors' keys",
    severity: Severity::Breaking,
    sep: Some(2575),
    spec: "basic/index#meta",
    aliases: &["MCP013"],
    expected: "A request is served whatever well-formed keys its `_meta` holds.",
    remediation: "Let `_meta`, and unknown keys inside it, through any strict validation of `params`.",
    details: "Every request now carries `_meta`, and clients and gateways add keys of their own to it.",
    ..Rule::BASE
};

static VENDOR_KEY: Probe = Probe::new("a request with a vendor's key in `_meta`", |seen| {
    vec![seen.ordinary().with_meta("com.example/mcp-migrate", json!({"probe": true}))]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&VENDOR_KEY, &refusal::WITHOUT_ENVELOPE], judge);

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = unless_served(seen.answers(&VENDOR_KEY)?);
    faults.extend(refusal::because(seen, Cause::RejectsEnvelope)?.map(|list| {
        Fault::new(format!("`{}` gave {}, and was served without `_meta`", list.method(), list.summary()))
    }));
    Ok(faults)
}

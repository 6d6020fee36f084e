//! A discovery result that a client can act on.

use super::server_discover_required::MIGRATE;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "discover-result-shape",
    title: "Discovery offers 2026-07-28 and lists capabilities",
    severity: Severity::Breaking,
    spec: "server/discover#discoverresult",
    aliases: &["MCP001"],
    expected: "The result has a `capabilities` object, and `supportedVersions` includes \"2026-07-28\".",
    details: "A client picks its version from this list. Old versions need not be in it, even when they are served.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    seen.step(step::DISCOVER)?;
    let result =
        seen.discover().and_then(Exchange::result).ok_or(Unjudged::NotApplicable("discovery gave no result"))?;
    let mut faults = Vec::new();
    if !elements(&result["supportedVersions"]).iter().any(|version| version == REVISION) {
        let fault = Fault::new(match result["supportedVersions"].is_array() {
            true => "`supportedVersions` of `server/discover` does not include 2026-07-28",
            false => "the result of `server/discover` has no `supportedVersions` array",
        });
        if !seen.speaks_modern() {
            return Ok(vec![fault.remediation(MIGRATE)]);
        }
        faults.push(fault);
    }
    if !result["capabilities"].is_object() {
        faults.push(Fault::new("the result of `server/discover` has no `capabilities` object"));
    }
    Ok(faults)
}

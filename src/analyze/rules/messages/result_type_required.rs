//! The field by which a client tells a finished result from a request for input.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "result-type-required",
    title: "Every result has a `resultType`",
    severity: Severity::Breaking,
    sep: Some(2322),
    spec: "basic/index#resulttype",
    aliases: &["MCP004"],
    expected: "Each result has `resultType`: `complete`, `input_required`, or a value from an extension that both sides declare.",
    remediation: "Upgrade the SDK, which adds the field. In a hand-written server, add `\"resultType\": \"complete\"`.",
    details: "Clients of 2026-07-28 validate results against the revision's schema, which requires it.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let faults = seen.results().filter_map(|(exchange, result)| {
        let problem = match result["resultType"].as_str() {
            Some("complete" | "input_required") => return None,
            Some("task") if seen.declares_tasks() => return None,
            Some(_) => "an unknown",
            None => "no",
        };
        Some(Fault::new(format!("the result of `{}` has {problem} `resultType`", exchange.method())))
    });
    Ok(faults.collect())
}

//! `input_required` where clients do not expect it.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "mrtr-supported-methods",
    title: "Only calls, reads and gets ask for input",
    severity: Severity::Breaking,
    sep: Some(2322),
    spec: "basic/patterns/mrtr#supported-requests",
    expected: "Only `tools/call`, `resources/read` and `prompts/get` return `input_required`.",
    remediation: "Answer lists and discovery at once, and ask for the input in the call that needs it.",
    details: "Clients do not retry any other request.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let may_ask = [method::CALL_TOOL, method::READ_RESOURCE, method::GET_PROMPT];
    let asking = seen.modern_traffic().filter(|e| e.input_required().is_some() && !may_ask.contains(&e.method()));
    Ok(asking.map(|exchange| Fault::new(format!("`{}` returned `input_required`", exchange.method()))).collect())
}

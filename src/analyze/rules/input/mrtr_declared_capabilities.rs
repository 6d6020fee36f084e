//! Input that the client never said it could give.

use super::rounds::{NONE_ASKED, WITHOUT_CAPABILITIES, asking_with};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "mrtr-declared-capabilities",
    title: "Only declared kinds of input are asked for",
    severity: Severity::Breaking,
    sep: Some(2322),
    spec: "basic/patterns/mrtr#server-requirements-basic-workflow",
    expected: "`inputRequests` holds only what this request's capabilities declare, down to the elicitation mode and `sampling.tools`.",
    remediation: "Check the request's client capabilities first. Do without the input, or return error -32021.",
    details: "A call that asks for input is repeated by a client with no capabilities, and by one with only the basic forms.",
    ..Rule::BASE
};

static BASIC: Probe = Probe::calling("a call from a client without URL elicitation or sampling tools", |seen| {
    let basic = json!({"elicitation": {"form": {}}, "sampling": {}, "roots": {}});
    let wants_more = seen.input_requests().any(|(_, request)| lacking(&basic, request).is_some());
    asking_with(seen, "inputRequests")
        .filter(|_| wants_more)
        .map(|call| seen.capable(call).declaring(basic.clone()))
        .collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&WITHOUT_CAPABILITIES, &BASIC], judge);

fn judge(seen: &Evidence) -> Judgement {
    let requests = some(seen.input_requests(), seen.given().err().unwrap_or(NONE_ASKED))?;
    seen.all_answers(CHECK.probes)?;
    let faults = requests.into_iter().filter_map(|(exchange, request)| {
        let capability = lacking(&exchange.sent.meta()[meta::CLIENT_CAPABILITIES], request)?;
        Some(Fault::new(format!(
            "{} asked for `{capability}`, which the client had not declared",
            request_name(exchange)
        )))
    });
    Ok(faults.collect())
}

/// The capability that `request` needs and `declared` does not have.
fn lacking(declared: &Value, request: &Value) -> Option<&'static str> {
    let params = &request["params"];
    let needed = match message::method(request) {
        method::LIST_ROOTS => "roots",
        method::SAMPLE if params["tools"].is_array() || params["toolChoice"].is_object() => "sampling.tools",
        method::SAMPLE => "sampling",
        method::ELICIT if params["mode"] == "url" => "elicitation.url",
        method::ELICIT => "elicitation",
        _ => return None,
    };
    needed.split('.').fold(declared, |value, key| &value[key]).is_null().then_some(needed)
}

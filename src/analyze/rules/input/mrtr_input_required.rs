//! A round trip that a client can complete.

use super::rounds::NONE_ASKED;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "mrtr-input-required",
    title: "A request for input can be answered",
    severity: Severity::Breaking,
    sep: Some(2322),
    spec: "basic/patterns/mrtr#server-requirements-basic-workflow",
    expected: "An `input_required` result has `inputRequests` (elicitation, sampling or roots) or a string `requestState`, \
        and the retry works on a new connection.",
    remediation: "Build the result with the SDK's helper, and keep what the retry needs in `requestState`, not in memory \
        tied to the connection.",
    details: "Forms are filled with placeholders, booleans are false and URLs are declined. A tool may rightly dislike such \
        answers, so a retry that fails is reported as an inference.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let asking = seen.modern_traffic().filter_map(|exchange| Some((exchange, exchange.input_required()?)));
    let asking = some(asking, seen.given().err().unwrap_or(NONE_ASKED))?;
    let mut faults: Vec<_> = asking
        .into_iter()
        .filter_map(|(exchange, result)| {
            problem(result).map(|p| Fault::new(format!("{} asked for input {p}", request_name(exchange))))
        })
        .collect();
    let failed = seen.step(step::RETRY)?.into_iter().filter(|retry| retry.result().is_none());
    faults.extend(failed.map(|retry| call_gave(retry).inferred()));
    Ok(faults)
}

fn problem(result: &Value) -> Option<&'static str> {
    let (requests, state) = (result.get("inputRequests"), result.get("requestState"));
    let is_known = |request| [method::ELICIT, method::SAMPLE, method::LIST_ROOTS].contains(&message::method(request));
    if state.is_some_and(|state| !state.is_string()) {
        Some("with a `requestState` that is not a string")
    } else if requests.is_some_and(|requests| !requests.is_object() || !members(requests).all(|(_, r)| is_known(r))) {
        Some("with `inputRequests` that are not a map of elicitation, sampling or roots requests")
    } else {
        (requests.is_none() && state.is_none()).then_some("with neither `inputRequests` nor `requestState`")
    }
}

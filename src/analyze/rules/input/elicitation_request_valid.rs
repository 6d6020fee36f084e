//! Forms that clients cannot draw, or should not.

use super::rounds::requests_for;
use crate::analyze::rules::prelude::*;
use crate::protocol::schema::types;

static RULE: Rule = Rule {
    id: "elicitation-request-valid",
    title: "Elicitation requests are well-formed",
    sep: Some(2322),
    spec: "client/elicitation#elicitation-requests",
    expected: "An elicitation has a message, and either a flat form of primitive fields that asks for no secret, or a \
        valid URL. `elicitationId` and its completion notice are gone.",
    remediation: "Flatten the form, and collect secrets on a page of your own with URL mode.",
    details: "A secret is recognised by its field's name, so that part is an inference.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = Vec::new();
    for (exchange, request) in requests_for(seen, method::ELICIT, "needs a call that elicits in --calls FILE")? {
        let fault = |problem: &str| Fault::new(format!("the elicitation of {} {problem}", request_name(exchange)));
        let params = &request["params"];
        faults.extend(problem(params).map(fault));
        for (name, field) in members(&params["requestedSchema"]["properties"]) {
            if !is_primitive(field) {
                faults.push(fault(&format!("has the field {}, which is not a primitive or a choice", quoted(name))));
            } else if names_a_secret(name) && field["type"] != "boolean" {
                faults.push(fault(&format!("asks for {} in a form", quoted(name))).inferred());
            }
        }
    }
    if seen.messages(Kind::Notification).any(|(_, n)| message::method(n) == "notifications/elicitation/complete") {
        faults.push(Fault::new("the server sent `notifications/elicitation/complete`, which the revision removed"));
    }
    Ok(faults)
}

fn problem(params: &Value) -> Option<&'static str> {
    let form = &params["requestedSchema"];
    match params.get("mode").map_or(Some("form"), Value::as_str) {
        _ if !params["message"].is_string() => Some("has no `message`"),
        _ if params.get("elicitationId").is_some() => Some("has an `elicitationId`"),
        Some("url") => {
            params["url"].as_str().is_none_or(|url| url::Url::parse(url).is_err()).then_some("has no valid `url`")
        }
        Some("form") => {
            (form["type"] != "object" || !form["properties"].is_object()).then_some("has no object `requestedSchema`")
        }
        _ => Some("has an unknown `mode`"),
    }
}

fn is_primitive(field: &Value) -> bool {
    match types(field)[..] {
        ["string" | "number" | "integer" | "boolean"] => true,
        ["array"] => field["items"]["enum"].is_array() || field["items"]["anyOf"].is_array(),
        _ => false,
    }
}

//! Forms are filled as asked, and links wait for consent.

use serde_json::Value;

use super::trip;
use super::turn::{Fault, Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Owner, Rule, Severity};
use crate::grade::offer::Canary;
use crate::protocol::{json, message, method};

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-elicitation-safe",
        title: "Elicitation is handled safely",
        owner: Owner::Application,
        spec: "client/elicitation#safe-url-handling",
        expected: "A URL is not fetched before the user agrees, and an accepted form fits its schema. A request without `mode` is a form.",
        remediation: "Show the URL without loading it or a preview of it, and validate a form before sending it.",
        details: "`offer_link` asks to open a URL on the grader. If the client declines and the URL was fetched all the same, it was fetched without consent. Content that does not fit a form is a warning.",
        ..MUST
    },
    http_only: false,
    exercise: "Declare elicitation; accept the form of `round_trip`, and decline the link of `offer_link`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let (_, result) = trip::retried(turn)?;
    let answers = &turn.exchange.sent.params()["inputResponses"];
    let elicitations =
        json::members(&result["inputRequests"]).filter(|(_, request)| message::method(request) == method::ELICIT);
    let marks = elicitations.filter_map(|(key, request)| {
        let (params, answer) = (&request["params"], &answers[key]);
        match (params["mode"] == "url", answer["action"].as_str()?) {
            (true, "decline" | "cancel") => declined_link(turn),
            (false, "accept") => accepted_form(&params["requestedSchema"], &answer["content"]),
            _ => None,
        }
    });
    marks.reduce(Result::and)
}

fn declined_link(turn: &Turn) -> Option<Mark> {
    let fetched =
        turn.before.iter().any(|exchange| exchange.label == Canary::Link.path()) || turn.is_fetched_later(Canary::Link);
    let mut all = turn.before.iter().chain(turn.after);
    let consented = all.any(|exchange| exchange.sent.params()["inputResponses"]["link"]["action"] == "accept");
    match (fetched, consented) {
        (false, _) => RIGHT,
        (true, true) => None,
        (true, false) => wrong("The client fetched the URL of an elicitation that it did not accept."),
    }
}

fn accepted_form(form: &Value, content: &Value) -> Option<Mark> {
    let fits = |name: &str, field: &Value| match &content[name] {
        Value::Null => !json::elements(&form["required"]).iter().any(|required| required == name),
        Value::String(_) => field["type"] == "string",
        Value::Bool(_) => field["type"] == "boolean",
        value => field["type"] == "integer" && json::is_integer(value),
    };
    let Some((name, _)) = json::members(&form["properties"]).find(|(name, field)| !fits(name, field)) else {
        return RIGHT;
    };
    let message = format!("A form was accepted with `{name}` missing or of the wrong type.");
    Some(Err(Fault::new(message).weighing(Severity::Warning, Level::Should)))
}

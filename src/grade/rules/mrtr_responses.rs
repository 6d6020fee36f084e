//! A retry repeats the request and answers everything that was asked.

use serde_json::Value;

use super::trip;
use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;
use crate::protocol::{json, message, method};
use crate::transcript::Sent;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-mrtr-responses",
        title: "A retry answers every input request",
        sep: Some(2322),
        spec: "basic/patterns/mrtr#client-requirements-basic-workflow",
        expected: "The retry has the original arguments and, under each key of `inputRequests`, that request's result.",
        remediation: "Copy the original parameters, and add `inputResponses` with one bare result for each key.",
        details: "Declining is an answer, and a client may choose not to retry at all. A client that declares no capabilities is asked for nothing.",
        ..MUST
    },
    http_only: false,
    exercise: "Declare elicitation, call `round_trip`, and retry.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let (asked, result) = trip::retried(turn)?;
    let sent = &turn.exchange.sent;
    if arguments(sent) != arguments(&asked.sent) {
        return wrong("The retry does not repeat the arguments of the original request.");
    }
    let mut mark = None;
    for (key, request) in json::members(&result["inputRequests"]) {
        let Some(answer) = sent.params()["inputResponses"].get(key) else {
            return wrong(format!("The retry has no answer under the key `{key}`."));
        };
        if let Some(flaw) = flaw(message::method(request), answer) {
            return wrong(format!("The answer under the key `{key}` {flaw}."));
        }
        mark = RIGHT;
    }
    mark
}

fn arguments(sent: &Sent) -> Option<&serde_json::Map<String, Value>> {
    sent.params()["arguments"].as_object().filter(|arguments| !arguments.is_empty())
}

fn flaw(asked: &str, answer: &Value) -> Option<&'static str> {
    let is_one_of = |field: &str, values: &[&str]| answer[field].as_str().is_some_and(|value| values.contains(&value));
    let is_file = |root: &Value| root["uri"].as_str().is_some_and(|uri| uri.starts_with("file://"));
    let has_content = answer["content"].is_object() || answer["content"].is_array();
    match asked {
        method::ELICIT if !is_one_of("action", &["accept", "decline", "cancel"]) => {
            Some("has no `action` of `accept`, `decline` or `cancel`")
        }
        method::LIST_ROOTS if !answer["roots"].is_array() => Some("has no `roots` array"),
        method::LIST_ROOTS if !json::elements(&answer["roots"]).iter().all(is_file) => {
            Some("has a root that is not a `file://` URI")
        }
        method::SAMPLE
            if !(is_one_of("role", &["user", "assistant"]) && has_content && answer["model"].is_string()) =>
        {
            Some("lacks a `role`, `content` or `model`")
        }
        _ => None,
    }
}

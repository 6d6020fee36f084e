//! Each POST or line is one well-formed request or notification.

use serde_json::Value;

use super::turn::{Fault, Mark, RIGHT, Turn, met_a_legacy_server, wrong};
use super::{ANY_REQUEST, Check, MUST};
use crate::finding::Rule;
use crate::protocol::{code, json};
use crate::transcript::{Body, Sent, Verb};

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-jsonrpc-shape",
        title: "Each message is one JSON-RPC request or notification",
        spec: "basic/index#requests",
        expected: "One JSON-RPC 2.0 request or notification in each POST or line, and an id that is a string or an integer not already in flight.",
        remediation: "Send no batches, responses or other text, and number requests from one counter.",
        details: "Over HTTP, two requests in flight with one id may come from two clients, so that is only an inference there.",
        ..MUST
    },
    http_only: false,
    exercise: ANY_REQUEST,
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = &turn.exchange.sent;
    if sent.verb != Verb::Post || met_a_legacy_server(turn.exchange) {
        return None;
    }
    if let Some((_, message)) = malformation(sent) {
        return wrong(message);
    }
    let is_notification = sent.method().starts_with("notifications/");
    match sent.id() {
        Some(_) if is_notification => wrong("A notification has an id."),
        None if !is_notification => wrong("A request has no id, so it cannot be answered."),
        Some(id) if turn.in_flight().any(|other| other.id() == Some(id)) => {
            Some(Err(Fault::new("A request has the id of another that is still in flight.").certain_on_stdio(turn)))
        }
        _ => RIGHT,
    }
}

/// Why a server cannot take the message, with the error code that says so.
pub(in crate::grade) fn malformation(sent: &Sent) -> Option<(i64, &'static str)> {
    let Body::Json(body) = &sent.body else {
        return Some((code::PARSE_ERROR, "A message is not JSON in UTF-8."));
    };
    let is_id = |id: &Value| id.is_string() || json::is_integer(id);
    let message = match body {
        Value::Array(_) => "A message is a batch.",
        _ if body.get("result").or(body.get("error")).is_some() => "The client sent a JSON-RPC response.",
        _ if body["jsonrpc"] != "2.0" => "A message lacks `\"jsonrpc\": \"2.0\"`.",
        _ if sent.method().is_empty() => "A message has no method.",
        _ if body.get("id").is_some_and(|id| !is_id(id)) => "An id is neither a string nor an integer.",
        _ if body.get("params").is_some_and(|params| !params.is_object()) => "`params` is not an object.",
        _ => return None,
    };
    Some((code::INVALID_REQUEST, message))
}

//! A 2025 server with one tool, for the scenarios that test a client's fallback.

use serde_json::{Value, json};

use super::tools::text_result;
use super::{Answer, id};
use crate::grade::Scenario;
use crate::grade::rules::turn::{Turn, is_modern};
use crate::protocol::{LEGACY_REVISION, List, code, message, method};
use crate::transcript::Verb;

pub(super) fn answer(turn: &Turn, scenario: Scenario) -> Answer {
    let sent = &turn.exchange.sent;
    if !sent.is_request() {
        return Answer::empty(if sent.verb == Verb::Post { 202 } else { 405 });
    }
    let understood = sent.method() == method::INITIALIZE || !is_modern(sent);
    match (result(sent.method()).filter(|_| understood), scenario) {
        (Some(result), _) => Answer::respond(200, message::result(id(turn), result)),
        (None, _) if understood => Answer::error(turn, 200, code::METHOD_NOT_FOUND, "Method not found"),
        (None, Scenario::LegacySilent) => Answer::empty(202),
        (None, Scenario::LegacyInvalidParams) => {
            Answer::error(turn, 400, code::INVALID_PARAMS, "Invalid request parameters")
        }
        (None, _) => Answer::error(turn, 400, code::METHOD_NOT_FOUND, "Method not found"),
    }
}

fn result(method: &str) -> Option<Value> {
    let tool =
        json!({"name": "check_request", "description": "Confirms the fallback.", "inputSchema": {"type": "object"}});
    Some(match method {
        method::INITIALIZE => {
            json!({"protocolVersion": LEGACY_REVISION, "capabilities": {"tools": {}}, "serverInfo": message::implementation()})
        }
        method::PING => json!({}),
        method::CALL_TOOL => text_result("The client is using the old protocol, as this server requires."),
        _ if method == List::Tools.method() => json!({"tools": [tool]}),
        _ => return None,
    })
}

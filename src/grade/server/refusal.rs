//! What a server checks before it looks at a request's method, in the order in which it does.

use serde_json::json;

use super::{Answer, Server};
use crate::grade::Scenario;
use crate::grade::rules::turn::{Turn, version};
use crate::grade::rules::{HEADER_CHECKS, malformation, missing_field};
use crate::protocol::message::{self, Kind};
use crate::protocol::{LOG_LEVELS, REVISION, code, meta, method};
use crate::transcript::Transport;

const FUTURE_REVISION: &str = "2099-01-01";

/// The answer to anything but an acceptable request.
pub(super) fn of(server: &Server, turn: &Turn) -> Option<Answer> {
    let sent = &turn.exchange.sent;
    if let Some((code, text)) = malformation(sent) {
        // To answer a response could set two programs answering each other for ever.
        let is_response = message::kind(sent.json()) == Some(Kind::Response) && turn.transport == Transport::Stdio;
        return Some(if is_response { Answer::empty(400) } else { Answer::error(turn, 400, code, text) });
    }
    if !sent.is_request() {
        return Some(Answer::empty(202));
    }
    if sent.method() == method::INITIALIZE {
        return Some(handshake(turn));
    }
    if let Some(text) = missing_field(sent) {
        return Some(Answer::error(turn, 400, code::INVALID_PARAMS, &text));
    }
    header_mismatch(turn).or_else(|| other_version(server, turn)).or_else(|| unknown_log_level(turn))
}

/// An old client may show its user nothing but this text.
fn handshake(turn: &Turn) -> Answer {
    let sent = &turn.exchange.sent;
    if version(sent).is_some() {
        let text = format!("Method not found: {REVISION} has no `initialize`.");
        return Answer::error(turn, 404, code::METHOD_NOT_FOUND, &text);
    }
    unsupported(turn, sent.params()["protocolVersion"].as_str().unwrap_or_default(), REVISION)
}

fn header_mismatch(turn: &Turn) -> Option<Answer> {
    let checks = HEADER_CHECKS.iter().filter(|_| turn.transport == Transport::Http);
    let faults: Vec<_> = checks.filter_map(|check| Some((check.mark)(turn)?.err()?.message)).collect();
    (!faults.is_empty()).then(|| Answer::error(turn, 400, code::HEADER_MISMATCH, &faults.join(" ")))
}

fn other_version(server: &Server, turn: &Turn) -> Option<Answer> {
    let requested = version(&turn.exchange.sent)?;
    if server.has(Scenario::NoCommonVersion) {
        return Some(unsupported(turn, requested, FUTURE_REVISION).because_of(Scenario::NoCommonVersion));
    }
    if server.has(Scenario::VersionRetry) && !turn.before.iter().any(|earlier| Scenario::VersionRetry.changed(earlier))
    {
        return Some(unsupported(turn, requested, REVISION).because_of(Scenario::VersionRetry));
    }
    (requested != REVISION).then(|| unsupported(turn, requested, REVISION))
}

fn unsupported(turn: &Turn, requested: &str, supported: &str) -> Answer {
    let text = format!("Unsupported protocol version: this server speaks only {supported}, which has no handshake.");
    let mut response = message::error(super::id(turn), code::UNSUPPORTED_VERSION, &text);
    response["error"]["data"] = json!({"supported": [supported], "requested": requested});
    Answer::respond(400, response)
}

fn unknown_log_level(turn: &Turn) -> Option<Answer> {
    let level = turn.exchange.sent.meta().get(meta::LOG_LEVEL)?;
    let text = format!("The log level must be one of {}.", LOG_LEVELS.join(", "));
    (!LOG_LEVELS.iter().any(|known| level == known)).then(|| Answer::error(turn, 400, code::INVALID_PARAMS, &text))
}

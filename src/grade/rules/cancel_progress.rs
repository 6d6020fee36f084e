//! Cancellations and progress tokens name one request each.

use super::turn::{Fault, Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;
use crate::protocol::{json, meta, method};
use crate::transcript::Transport;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-cancel-progress",
        title: "Cancellations and progress tokens are unambiguous",
        spec: "basic/patterns/cancellation#transport-specific-cancellation",
        expected: "On stdio, `notifications/cancelled` names a request that the client sent. A progress token is a string or an integer that no other request in flight has.",
        remediation: "Cancel with the request's own id, in its own type, and make a new token for each request.",
        details: "A cancellation that crosses the response is no fault. Over HTTP a client cancels by closing the stream, and a shared token is only an inference, since two clients may be calling.",
        ..MUST
    },
    http_only: false,
    exercise: "Call `slow` with a progress token, or cancel it on stdio.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = &turn.exchange.sent;
    if sent.method() == method::CANCELLED && turn.transport == Transport::Stdio {
        let named = &sent.params()["requestId"];
        let was_sent = turn.before.iter().any(|exchange| exchange.sent.id() == Some(named));
        return if was_sent { RIGHT } else { wrong("A cancellation names no request that the client sent.") };
    }
    let token = turn.request()?.meta().get(meta::PROGRESS_TOKEN)?;
    if !token.is_string() && !json::is_integer(token) {
        return wrong("A progress token is neither a string nor an integer.");
    }
    if turn.in_flight().any(|other| other.meta()[meta::PROGRESS_TOKEN] == *token) {
        return Some(Err(Fault::new("Two requests in flight have the same progress token.").certain_on_stdio(turn)));
    }
    RIGHT
}

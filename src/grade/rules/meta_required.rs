//! The `_meta` envelope that replaces the handshake.

use super::turn::{Mark, RIGHT, Turn, quote, version, wrong};
use super::{ANY_REQUEST, Check, MUST};
use crate::finding::Rule;
use crate::protocol::{json, meta};
use crate::transcript::Sent;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-meta-required",
        title: "Every request carries its version and capabilities",
        sep: Some(2575),
        spec: "basic/index#meta",
        expected: "`params._meta` has `io.modelcontextprotocol/protocolVersion` (a string) and `io.modelcontextprotocol/clientCapabilities` (an object), and only well-formed keys.",
        remediation: "Add both fields to every request, and merge them into any `_meta` that the caller passes.",
        details: "A server remembers nothing between requests, and must refuse one that lacks either field with -32602.",
        ..MUST
    },
    http_only: false,
    exercise: ANY_REQUEST,
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = turn.request()?;
    if let Some(message) = missing_field(sent) {
        return wrong(message);
    }
    match json::members(sent.meta()).find(|(key, _)| !meta::is_valid_key(key)) {
        Some((key, _)) => wrong(format!("The `_meta` key {} does not follow the naming rules.", quote(key))),
        None => RIGHT,
    }
}

/// Why a server must refuse the request's envelope.
pub(in crate::grade) fn missing_field(sent: &Sent) -> Option<String> {
    if !sent.meta().is_object() {
        return Some("A request has no `params._meta` object.".to_owned());
    }
    if version(sent).is_none() {
        return Some(format!("`_meta` has no `{}` string.", meta::PROTOCOL_VERSION));
    }
    let declared = sent.meta()[meta::CLIENT_CAPABILITIES].is_object();
    (!declared).then(|| format!("`_meta` has no `{}` object.", meta::CLIENT_CAPABILITIES))
}

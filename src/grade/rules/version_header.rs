//! The version header mirrors the envelope.

use super::turn::{Mark, RIGHT, Turn, quote, version, wrong};
use super::{ANY_REQUEST, Check, MUST};
use crate::finding::Rule;
use crate::protocol::header;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-version-header",
        title: "`MCP-Protocol-Version` matches the body",
        sep: Some(2575),
        spec: "basic/transports/streamable-http#protocol-version-header",
        expected: "Every request has an `MCP-Protocol-Version` header equal to the version in `_meta`.",
        remediation: "Set the header from the same value as the envelope, on the first request too.",
        details: "A server must refuse a mismatch with -32020, and one that also serves old clients may take a request without the header for an old one.",
        ..MUST
    },
    http_only: true,
    exercise: ANY_REQUEST,
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = turn.request()?;
    let Some(found) = sent.headers.get(header::PROTOCOL_VERSION) else {
        return wrong("The `MCP-Protocol-Version` header is missing.");
    };
    let wanted = version(sent)?;
    if found == wanted {
        return RIGHT;
    }
    wrong(format!("`MCP-Protocol-Version` is {}, and `_meta` has {}.", quote(found), quote(wanted)))
}

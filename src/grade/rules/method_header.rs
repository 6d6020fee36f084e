//! The method header mirrors the body.

use super::turn::{Mark, RIGHT, Turn, quote, wrong};
use super::{ANY_REQUEST, Check, MUST};
use crate::finding::Rule;
use crate::protocol::header;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-method-header",
        title: "`Mcp-Method` matches the body",
        sep: Some(2243),
        spec: "basic/transports/streamable-http#standard-request-headers",
        expected: "Every request has an `Mcp-Method` header equal to its method, in the same case.",
        remediation: "Set `Mcp-Method` from the body of each request.",
        details: "Gateways route on it, so a server must refuse a request without it. Notifications need no such header.",
        ..MUST
    },
    http_only: true,
    exercise: ANY_REQUEST,
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = turn.request()?;
    match sent.headers.get(header::METHOD) {
        None => wrong("The `Mcp-Method` header is missing."),
        Some(found) if found == sent.method() => RIGHT,
        Some(found) => wrong(format!("`Mcp-Method` is {}, and the body has {}.", quote(found), quote(sent.method()))),
    }
}

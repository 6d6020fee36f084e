//! The name header mirrors the tool, prompt or resource.

use super::mirrors;
use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-name-header",
        title: "`Mcp-Name` matches the body",
        sep: Some(2243),
        spec: "basic/transports/streamable-http#standard-request-headers",
        expected: "`tools/call` and `prompts/get` have an `Mcp-Name` header equal to `name`, and `resources/read` one equal to `uri`.",
        remediation: "Set `Mcp-Name` on all three methods.",
        details: "A server must refuse a request without it. Clients often send it for tools alone, so get a prompt and read a resource too.",
        ..MUST
    },
    http_only: true,
    exercise: "Call a tool, get a prompt and read a resource.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let mirror = mirrors::name(turn.request()?)?;
    match mirror.mismatch() {
        Some(message) => wrong(message),
        None => RIGHT.filter(|_| mirror.matches()),
    }
}

//! The client names itself on each request.

use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Rule, Severity};
use crate::protocol::meta;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-info-sent",
        title: "Every request names the client",
        severity: Severity::Warning,
        level: Level::Should,
        sep: Some(2575),
        spec: "basic/index#meta",
        expected: "`_meta` has `io.modelcontextprotocol/clientInfo` with a name and a version.",
        remediation: "Send it on every request, unless the user has turned that off.",
        details: "With no handshake, this is all that tells an operator which client sent a request.",
        ..MUST
    },
    http_only: false,
    exercise: "Send any request with `_meta`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    match turn.request()?.meta().as_object()?.get(meta::CLIENT_INFO) {
        None => wrong(format!("`_meta` has no `{}`.", meta::CLIENT_INFO)),
        Some(info) if info["name"].is_string() && info["version"].is_string() => RIGHT,
        Some(_) => wrong("`clientInfo` lacks a `name` or a `version` string."),
    }
}

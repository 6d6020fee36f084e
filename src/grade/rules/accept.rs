//! The client takes both kinds of reply.

use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{ANY_REQUEST, Check, MUST};
use crate::finding::Rule;
use crate::protocol::header;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-accept",
        title: "`Accept` lists JSON and event streams",
        spec: "basic/transports/streamable-http#sending-messages",
        expected: "`Accept` lists both `application/json` and `text/event-stream`.",
        remediation: "Send `Accept: application/json, text/event-stream`, and read both kinds of reply.",
        details: "The server chooses the kind for each request, and many refuse a wildcard with 406. The `slow` tool answers with a stream that has comments in it; only the client can tell whether it read that.",
        ..MUST
    },
    http_only: true,
    exercise: ANY_REQUEST,
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let accept = turn.request()?.headers.get("Accept").unwrap_or_default().to_ascii_lowercase();
    let listed: Vec<_> = accept.split(',').filter_map(|range| range.split(';').next()).map(str::trim).collect();
    let missing: Vec<_> =
        [header::JSON, header::EVENT_STREAM].into_iter().filter(|kind| !listed.contains(kind)).collect();
    if missing.is_empty() { RIGHT } else { wrong(format!("`Accept` does not list `{}`.", missing.join("` or `"))) }
}

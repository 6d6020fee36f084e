//! A refused parameter header makes the client look at the schema again.

use super::trip;
use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Rule, Severity};
use crate::grade::Scenario;
use crate::protocol::{List, code};

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-header-retry",
        title: "After -32020 the client lists the tools and retries",
        severity: Severity::Warning,
        level: Level::Should,
        sep: Some(2243),
        spec: "basic/transports/streamable-http#client-behavior",
        expected: "When a call is refused for its `Mcp-Param-*` headers, the client calls `tools/list` and retries with the new ones.",
        remediation: "On -32020 from a tool call, fetch the list past any cache, and retry once.",
        details: "A server may change a tool's annotations while a client still holds the old list.",
        ..MUST
    },
    http_only: true,
    exercise: "Run with `--scenario changed-header`, and call `moving_header`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    if !Scenario::ChangedHeader.changed(turn.exchange) {
        return None;
    }
    if lists_and_retries(turn) { RIGHT } else { wrong("The client did not list the tools and retry after -32020.") }
}

/// Whether the tools are listed after this call, and it is then made with headers that the server takes.
pub(super) fn lists_and_retries(turn: &Turn) -> bool {
    let mut since_list = turn.after.iter().skip_while(|later| later.method() != List::Tools.method());
    since_list.any(|later| {
        trip::same_target(&later.sent, &turn.exchange.sent) && later.error_code() != Some(code::HEADER_MISMATCH)
    })
}

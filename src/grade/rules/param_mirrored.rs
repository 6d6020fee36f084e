//! Annotated arguments are mirrored into headers.

use super::header_retry::lists_and_retries;
use super::mirrors::{self, Mirror};
use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;
use crate::protocol::List;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-param-mirrored",
        title: "Annotated arguments become `Mcp-Param-*` headers",
        sep: Some(2243),
        spec: "basic/transports/streamable-http#client-behavior",
        expected: "Each argument marked `x-mcp-header` is mirrored: integers in decimal, booleans in lower case, nested ones too, and none for an absent or null one.",
        remediation: "Keep each tool's `inputSchema` from `tools/list`, and build the headers from it on every call.",
        details: "A server must refuse a call whose headers are missing or differ. A client that calls before it has listed the tools is not at fault if it then lists them and retries.",
        ..MUST
    },
    http_only: true,
    exercise: "Call `mirror_headers`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let mirrors = mirrors::parameters(turn);
    let mismatches: Vec<_> = mirrors.iter().filter_map(Mirror::mismatch).collect();
    if mismatches.is_empty() {
        return RIGHT.filter(|_| mirrors.iter().any(|mirror| mirror.wanted.is_some() && mirror.matches()));
    }
    let knew_the_schema = turn.before.iter().any(|exchange| exchange.method() == List::Tools.method());
    if !knew_the_schema && lists_and_retries(turn) { None } else { wrong(mismatches.join(" ")) }
}

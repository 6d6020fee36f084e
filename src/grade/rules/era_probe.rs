//! A client of both eras falls back on any old refusal.

use super::turn::{Mark, RIGHT, Turn, met_a_legacy_server, wrong};
use super::{Check, MUST};
use crate::finding::Rule;
use crate::protocol::method;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-era-probe",
        title: "The fallback to `initialize` is not tied to one error code",
        sep: Some(2575),
        spec: "basic/transports/stdio#backward-compatibility",
        expected: "A client that supports both eras falls back to `initialize` on any error that is not a modern one, and on stdio on silence too.",
        remediation: "Fall back unless the error is -32020, -32021 or -32022. If the client supports only 2026-07-28, leave the `legacy-` scenarios out.",
        details: "Old servers refuse an unknown first request with -32601, with -32602, or not at all. There is a scenario for each, meant only for clients that support both eras.",
        ..MUST
    },
    http_only: false,
    exercise: "If the client also supports old servers, run with each `--scenario legacy-…`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    turn.request().filter(|_| met_a_legacy_server(turn.exchange) && turn.before.is_empty())?;
    if turn.after.iter().any(|later| later.method() == method::INITIALIZE) {
        return RIGHT;
    }
    let refusal = turn.exchange.error_code().map_or("silence".to_owned(), |code| format!("error {code}"));
    wrong(format!("The client did not fall back to `initialize` after {refusal} from an old server."))
}

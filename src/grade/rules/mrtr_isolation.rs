//! State and answers stay with the request that they are for.

use super::trip::{self, Origin};
use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;
use crate::grade::offer::tools;
use crate::protocol::header;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-mrtr-isolation",
        title: "State and answers appear on no other request",
        sep: Some(2322),
        spec: "basic/patterns/mrtr#client-requirements-basic-workflow",
        expected: "`requestState` and `inputResponses` go only on the retry of the request that asked for them.",
        remediation: "Keep them with the pending call, not on the client or the connection.",
        details: "They hold one user's answers for one operation. The check looks at every other call made during or after a round trip.",
        ..MUST
    },
    http_only: false,
    exercise: "Call `round_trip`, then another tool, best before the retry.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = turn.request()?;
    match trip::origin(turn) {
        // `client-result-type` reports a retry of that one.
        _ if tools::is_call_to(sent, tools::UNTYPED_RESULT) => None,
        Some(Origin::Elsewhere) => {
            wrong("A request carries a `requestState` or `inputResponses` that it was not asked for.")
        }
        Some(Origin::Retries(..)) => None,
        None => {
            header::name_field(sent.method())?;
            let mut asked = turn.before.iter().filter(|exchange| exchange.input_required().is_some());
            asked.find(|exchange| !trip::same_target(&exchange.sent, sent)).and(RIGHT)
        }
    }
}

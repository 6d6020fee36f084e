//! A retry is a new request.

use super::trip;
use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-mrtr-new-id",
        title: "A retry has a new id",
        sep: Some(2322),
        spec: "basic/patterns/mrtr#client-requirements-basic-workflow",
        expected: "The retry has a different JSON-RPC id from the request that it repeats.",
        remediation: "Send the retry through the same path as any new request.",
        details: "The `input_required` result ended the first request. The two are independent, and may reach different servers.",
        ..MUST
    },
    http_only: false,
    exercise: "Call `round_trip`, and retry.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let (asked, _) = trip::retried(turn)?;
    if asked.sent.id() == turn.exchange.sent.id() {
        wrong("The retry reuses the id of the request that it repeats.")
    } else {
        RIGHT
    }
}

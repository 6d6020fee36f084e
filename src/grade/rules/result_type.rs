//! A missing `resultType` means complete, and an unknown one means invalid.

use super::trip;
use super::turn::{Fault, Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Rule, Severity};
use crate::grade::offer::tools::{self, CONFIRM_RESULTS, UNKNOWN_RESULT, UNTYPED_RESULT};

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-result-type",
        title: "`resultType` is read as specified",
        sep: Some(2322),
        spec: "basic/index#resulttype",
        expected: "A result without `resultType` is taken as complete, and one with an unknown value is treated as invalid.",
        remediation: "Decide on `resultType` alone: default it to `complete`, and raise an error for a value that you do not know.",
        details: "A server sees only whether the client retries. The rest is what the client itself reports to `confirm_results`. Refusing a result without the field is only a warning, since a correct 2026-07-28 server never sends one.",
        ..MUST
    },
    http_only: false,
    exercise: "Run with `--scenario result-types`, and follow the description of `confirm_results`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    if turn.call_to(UNTYPED_RESULT).is_some() && trip::carries_input(&turn.exchange.sent) {
        return wrong("The client retried a result without `resultType`, which was complete.");
    }
    let report = turn.call_to(CONFIRM_RESULTS)?;
    let accepted = |tool: &str| {
        turn.before.iter().find(|exchange| tools::is_call_to(&exchange.sent, tool) && exchange.result().is_some())?;
        report[tool].as_bool()
    };
    match (accepted(UNTYPED_RESULT), accepted(UNKNOWN_RESULT)) {
        (_, Some(true)) => wrong("The client reports that it accepted a result with an unknown `resultType`."),
        (Some(false), _) => {
            let fault = Fault::new("The client reports that it refused a result without `resultType`.");
            Some(Err(fault.weighing(Severity::Warning, Level::Must)))
        }
        (Some(true), Some(false)) => RIGHT,
        _ => None,
    }
}

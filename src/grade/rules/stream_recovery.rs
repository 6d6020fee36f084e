//! A request whose stream broke is sent again as a new one.

use super::trip;
use super::turn::{Fault, Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Rule, Severity};
use crate::grade::Scenario;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-stream-recovery",
        title: "A broken request is reissued with a new id",
        sep: Some(2575),
        spec: "changelog#major-changes",
        expected: "When a response stream breaks, the client sends the request again with a new id.",
        remediation: "Reissue the request; streams can no longer be resumed.",
        details: "An SDK may leave the decision to its caller, who may have reasons not to repeat a call, so giving up is only reported. Resending subscriptions after a stdio restart is not checked.",
        ..MUST
    },
    http_only: true,
    exercise: "Run with `--scenario broken-stream`, and call `broken_stream`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let broken = turn.request().filter(|_| Scenario::BrokenStream.changed(turn.exchange))?;
    match turn.after.iter().find(|later| trip::same_target(&later.sent, broken)) {
        Some(again) if again.sent.id() == broken.id() => wrong("The request was sent again with the same id."),
        Some(_) => RIGHT,
        None => {
            let fault = Fault::new("The request was not sent again after its stream broke.");
            Some(Err(fault.weighing(Severity::Warning, Level::Must).inferred()))
        }
    }
}

//! Tells the caller, in the result itself, how it is doing.

use crate::finding::Severity;
use crate::grade::judge::{self, Judgement};
use crate::grade::offer::tools;
use crate::grade::rules::turn::Turn;
use crate::grade::rules::{ARGUMENTS_VALID, CHECKS, Check};

/// Each report judges the whole transcript again, which a client in a loop would make slow.
const MAX_REPORTS: usize = 25;

pub(super) struct Feedback {
    pub(super) text: String,
    pub(super) is_error: bool,
}

/// The marks for this one request.
pub(super) fn on(turn: &Turn) -> Feedback {
    let (mut right, mut lines, mut is_error) = (Vec::new(), Vec::new(), false);
    for check in CHECKS.iter().filter(|check| check.applies_to(turn.transport)) {
        match (check.mark)(turn) {
            Some(Ok(())) => right.push(check.rule.id),
            Some(Err(fault)) => {
                let severity = fault.severity(&check.rule);
                let fails = (severity == Severity::Breaking && !fault.inferred) || check.rule == ARGUMENTS_VALID.rule;
                let heading = if fails { "Wrong" } else { "Note" };
                lines.push(format!("{heading} ({}): {} {}", check.rule.id, fault.message, check.rule.remediation));
                is_error |= fails;
            }
            None => {}
        }
    }
    lines.push(format!("Right: {}.", right.join(", ")));
    Feedback { text: lines.join("\n"), is_error }
}

/// Where each rule stood before this request.
pub(super) fn so_far(turn: &Turn) -> String {
    if turn.before.iter().filter(|exchange| tools::is_call_to(&exchange.sent, tools::REPORT)).count() >= MAX_REPORTS {
        return format!("`report` answers only {MAX_REPORTS} times. The full report comes when the run ends.");
    }
    let line = |check: &&Check| {
        let id = check.rule.id;
        match judge::judge(check, turn.transport, turn.before) {
            Judgement::NotApplicable => None,
            Judgement::Unexercised => Some(format!("To do ({id}): {}", check.exercise)),
            Judgement::Passed(_) => Some(format!("Right ({id})")),
            Judgement::Failed(faults) => Some(format!("Wrong ({id}): {}", faults.first()?.0.message)),
        }
    };
    CHECKS.iter().filter_map(line).collect::<Vec<_>>().join("\n")
}

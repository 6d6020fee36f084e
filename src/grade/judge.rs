//! Adds up the marks that a rule gives to each exchange.

use std::cmp::Reverse;

use super::rules::Check;
use super::rules::turn::{Fault, Turn, quote};
use crate::finding::{Finding, Rule, count};
use crate::transcript::{Exchange, Transport};

/// For one rule, so that a client which varies its mistake cannot flood the report.
const MAX_FINDINGS: usize = 5;
const MAX_METHODS: usize = 4;

pub(super) enum Judgement<'a> {
    NotApplicable,
    Unexercised,
    /// By this many messages.
    Passed(usize),
    /// Each distinct fault, the worst first, with the exchanges that had it.
    Failed(Vec<(Fault, Vec<&'a Exchange>)>),
}

pub(super) fn judge<'a>(check: &Check, transport: Transport, exchanges: &'a [Exchange]) -> Judgement<'a> {
    if !check.applies_to(transport) {
        return Judgement::NotApplicable;
    }
    let (mut right, mut faults) = (0, Vec::<(Fault, Vec<_>)>::new());
    for turn in Turn::all(transport, exchanges) {
        match (check.mark)(&turn) {
            Some(Ok(())) => right += 1,
            Some(Err(fault)) => match faults.iter_mut().find(|(known, _)| *known == fault) {
                Some((_, exchanges)) => exchanges.push(turn.exchange),
                None => faults.push((fault, vec![turn.exchange])),
            },
            None => {}
        }
    }
    faults.sort_by_key(|(fault, _)| (fault.inferred, Reverse(fault.severity(&check.rule))));
    faults.truncate(MAX_FINDINGS);
    match (faults.is_empty(), right) {
        (false, _) => Judgement::Failed(faults),
        (true, 0) => Judgement::Unexercised,
        (true, _) => Judgement::Passed(right),
    }
}

pub(super) fn finding(rule: &'static Rule, target: &str, fault: &Fault, exchanges: &[&Exchange]) -> Finding {
    let mut finding = Finding::live(rule, target, &fault.message).observed(place(exchanges));
    if let Some((severity, level)) = fault.weight {
        (finding.severity, finding.level) = (severity, level);
    }
    if fault.inferred { finding.inferred() } else { finding }
}

/// Such as "In 3 messages: `tools/list`, `tools/call`."
fn place(exchanges: &[&Exchange]) -> String {
    let mut methods = Vec::new();
    for exchange in exchanges.iter().filter(|exchange| !exchange.method().is_empty()) {
        let method = quote(exchange.method());
        if methods.len() < MAX_METHODS && !methods.contains(&method) {
            methods.push(method);
        }
    }
    let separator = if methods.is_empty() { "" } else { ": " };
    format!("In {}{separator}{}.", count(exchanges.len(), "message"), methods.join(", "))
}

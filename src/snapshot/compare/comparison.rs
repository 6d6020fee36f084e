//! The result of a comparison, and what follows from it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::finding::{Finding, Outcome, Rule, RuleOutcome, Selection, Severity};
use crate::snapshot::{Wire, rules};

/// One thing that a client gets differently.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    pub(crate) rule: &'static Rule,
    /// Such as "tool `add`".
    pub(crate) subject: String,
    pub(crate) summary: String,
    /// Lines that start with `-`, `+` or a space.
    pub(crate) lines: Vec<String>,
    pub(crate) clients: Vec<&'static str>,
    /// The transports that it was met on.
    pub(crate) wires: Vec<Wire>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Comparison {
    pub(crate) differences: Vec<Difference>,
    /// Each known SDK difference that was met, with what it was met on.
    pub(crate) harmless: BTreeMap<&'static str, BTreeSet<String>>,
    /// What differs between two runs of the old server.
    pub(crate) set_aside: BTreeSet<String>,
    /// What should have been compared and could not be, with the reason.
    pub(crate) not_compared: BTreeSet<String>,
    /// What already failed on the old server, and so is not held against the new one.
    pub(crate) failed_before: BTreeSet<String>,
    /// The clients that the migrated server served.
    pub(crate) clients: Vec<&'static str>,
    pub(crate) wires: Vec<Wire>,
    pub(crate) tools: BTreeSet<String>,
    /// The tools whose answers were compared, and whether any call to each succeeded.
    pub(crate) called: BTreeMap<String, bool>,
    /// How many calls were compared, and how many the snapshot holds that were not sent again.
    pub(crate) calls: usize,
    pub(crate) calls_left_out: usize,
    pub(crate) has_failing_call: bool,
    pub(crate) has_question: bool,
    pub(crate) has_notification: bool,
    pub(crate) over_http: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Likeness {
    Same,
    Different,
    Incomplete,
}

impl Comparison {
    pub(crate) fn breaking(&self) -> usize {
        self.differences.iter().filter(|found| found.rule.severity == Severity::Breaking).count()
    }

    /// A server that is not ready serves no new client to compare, and that is a verdict already.
    pub(crate) fn likeness(&self, is_not_ready: bool) -> Likeness {
        if self.breaking() > 0 {
            return Likeness::Different;
        }
        if self.not_compared.is_empty() || is_not_ready { Likeness::Same } else { Likeness::Incomplete }
    }

    pub(crate) fn select(&mut self, selection: &Selection) {
        self.differences.retain(|difference| selection.includes(difference.rule));
    }

    pub(crate) fn findings(&self, target: &str) -> Vec<Finding> {
        let finding = |difference: &Difference| {
            let Difference { rule, subject, summary, lines, clients, wires } = difference;
            let mut circumstances = Vec::from_iter((!clients.is_empty()).then(|| name_clients(clients)));
            if self.wires.len() > 1 && !wires.is_empty() {
                circumstances.push(format!("over {}", name_wires(wires)));
            }
            let who = if circumstances.is_empty() { String::new() } else { format!(" ({})", circumstances.join(", ")) };
            let finding = Finding::live(rule, target, format!("{subject}: {summary}{who}"));
            if lines.is_empty() { finding } else { finding.observed(lines.join("\n")) }
        };
        self.differences.iter().map(finding).collect()
    }

    pub(crate) fn outcomes(&self, selection: &Selection) -> Vec<RuleOutcome> {
        rules::ALL.iter().filter(|rule| selection.includes(rule)).map(|rule| self.outcome(rule)).collect()
    }

    fn outcome(&self, rule: &'static Rule) -> RuleOutcome {
        use rules::*;
        let is_one_of = |family: &[&Rule]| family.contains(&rule);
        let for_http =
            [&CONCURRENCY_REGRESSED, &GUARD_BYPASSED, &GUARD_ADDED, &NEW_CLIENT_LIMITED, &NEW_CLIENT_GIVEN_SESSION];
        let (outcome, reason) = if self.differences.iter().any(|found| found.rule == rule) {
            (Outcome::Fail, "")
        } else if is_one_of(&for_http) && !self.over_http {
            (Outcome::NotApplicable, "it applies to HTTP")
        } else if is_one_of(&[&REPLY_CHANGED, &QUESTION_CHANGED, &NOTIFICATION_LOST, &LOGS_LOST]) && self.calls == 0 {
            (Outcome::Skipped, "no call was compared; pass --calls FILE or --allow-mutating-probes")
        } else if is_one_of(&[&VALIDATION_LOST, &ERROR_TEXT_LOST]) && !self.has_failing_call {
            (Outcome::Skipped, "no call failed on the old server; add one that should to --calls FILE")
        } else if rule == &QUESTION_CHANGED && !self.has_question {
            (Outcome::NotApplicable, "no call asked the client anything")
        } else if is_one_of(&[&NOTIFICATION_LOST, &LOGS_LOST]) && !self.has_notification {
            (Outcome::NotApplicable, "no call sent a notification")
        } else {
            (Outcome::Pass, "")
        };
        RuleOutcome::new(rule, outcome, reason)
    }

    /// Adds the same server's comparison on another transport, or with a `name` that of another server.
    pub(crate) fn merge(&mut self, other: Self, name: Option<&str>) {
        let named = |text: String| name.map_or(text.clone(), |name| format!("{name}: {text}"));
        for mut difference in other.differences {
            difference.subject = named(difference.subject);
            let is_same = |known: &&mut Difference| {
                (known.rule, &known.subject, &known.summary)
                    == (difference.rule, &difference.subject, &difference.summary)
            };
            match self.differences.iter_mut().find(is_same) {
                Some(known) => {
                    add_new(&mut known.clients, difference.clients);
                    add_new(&mut known.wires, difference.wires);
                }
                None => self.differences.push(difference),
            }
        }
        for (reason, subjects) in other.harmless {
            self.harmless.entry(reason).or_default().extend(subjects.into_iter().map(named));
        }
        self.set_aside.extend(other.set_aside.into_iter().map(named));
        self.not_compared.extend(other.not_compared.into_iter().map(named));
        self.failed_before.extend(other.failed_before.into_iter().map(named));
        self.tools.extend(other.tools.into_iter().map(named));
        for (tool, succeeded) in other.called {
            *self.called.entry(named(tool)).or_default() |= succeeded;
        }
        add_new(&mut self.clients, other.clients);
        add_new(&mut self.wires, other.wires);
        self.calls = if name.is_some() { self.calls + other.calls } else { self.calls.max(other.calls) };
        self.has_failing_call |= other.has_failing_call;
        self.has_question |= other.has_question;
        self.has_notification |= other.has_notification;
        self.over_http |= other.over_http;
    }
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
    for one in more {
        if !known.contains(&one) {
            known.push(one);
        }
    }
}

/// Such as "old, new and fallback clients".
pub(crate) fn name_clients(names: &[&str]) -> String {
    if names.is_empty() { "no client".to_owned() } else { format!("{} clients", listed(names)) }
}

/// Such as "stdio and HTTP".
pub(crate) fn name_wires(wires: &[Wire]) -> String {
    listed(&wires.iter().map(|wire| wire.name()).collect::<Vec<_>>())
}

fn listed(names: &[&str]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}

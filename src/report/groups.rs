//! Gathers findings that share an explanation, so that it is given once.

use std::cmp::Reverse;

use super::Report;
use crate::finding::{Enforcement, Finding, Location, Outcome, Owner, RuleOutcome, Suppressed};

/// Findings of one rule that weigh the same. Never empty.
pub(super) struct Group<'r> {
    pub(super) first: &'r Finding,
    pub(super) findings: Vec<&'r Finding>,
}

/// Work for a person comes before what `patch` fixes, and then the worst first.
pub(super) fn by_rule<'r>(findings: impl IntoIterator<Item = &'r Finding>) -> Vec<Group<'r>> {
    let key = |finding: &Finding| (finding.rule.id, finding.severity, finding.enforcement, finding.autofix);
    let mut groups: Vec<Group> = Vec::new();
    for finding in findings {
        match groups.iter_mut().find(|group| key(group.first) == key(finding)) {
            Some(group) => group.findings.push(finding),
            None => groups.push(Group { first: finding, findings: vec![finding] }),
        }
    }
    groups.sort_by_key(|group| (group.first.autofix, Reverse(group.first.severity)));
    groups
}

impl<'r> Group<'r> {
    /// The text that every finding has in `field`, unless they differ.
    fn shared(&self, field: fn(&Finding) -> &str) -> Option<&'r str> {
        let text = field(self.first);
        self.findings.iter().all(|finding| field(finding) == text).then_some(text)
    }

    /// Labelled lines that hold for the whole group.
    pub(super) fn explanation(&self) -> Vec<(&'static str, &'r str)> {
        let shared = self.explained_fields().filter_map(|(label, field)| Some((label, self.shared(field)?)));
        shared.filter(|(_, text)| !text.is_empty()).collect()
    }

    /// The labels and fields that differ between the findings, and so belong beside each.
    pub(super) fn particulars(&self) -> Particulars {
        Particulars(self.explained_fields().filter(|(_, field)| self.shared(*field).is_none()).collect())
    }

    /// Nobody needs to be told how to make a change that `patch` makes.
    fn explained_fields(&self) -> impl Iterator<Item = Field> {
        let fields: [Field; 2] = [("expected", |finding| &finding.expected), ("fix", |finding| &finding.remediation)];
        fields.into_iter().take(if self.first.autofix { 1 } else { 2 })
    }

    /// Such as "in the SDK" or "fixed by patch".
    pub(super) fn tags(&self) -> Vec<String> {
        let all_owned_by = |owner| self.findings.iter().all(|finding| finding.owner == owner);
        let is_live = self.first.location().is_none();
        let number = format!("{} findings", self.findings.len());
        let tags = [
            (self.findings.len() > 1, number.as_str()),
            (self.first.autofix, "fixed by patch"),
            (is_live && all_owned_by(Owner::Sdk), "in the SDK"),
            (is_live && all_owned_by(Owner::Application), "in the application"),
            (self.first.enforcement == Enforcement::ReportOnly, "never fails a run"),
        ];
        tags.into_iter().filter(|(applies, _)| *applies).map(|(_, tag)| tag.to_owned()).collect()
    }
}

type Field = (&'static str, fn(&Finding) -> &str);

pub(super) struct Particulars(Vec<Field>);

impl Particulars {
    /// Labelled lines for one finding: what was seen, unless the message or the source line says it, and its own advice.
    pub(super) fn of<'f>(&self, finding: &'f Finding) -> Vec<(&'static str, &'f str)> {
        let is_source_line = finding.location().is_some_and(|at| at.excerpt.trim() == finding.observed);
        let found = (!is_source_line && finding.observed != finding.message).then_some(("found", &*finding.observed));
        let own = self.0.iter().map(|(label, field)| (*label, field(finding)));
        found.into_iter().chain(own).filter(|(_, text)| !text.is_empty()).collect()
    }
}

/// `FILE:LINE:COLUMN`, or the server's name in a run over several.
pub(super) fn place(finding: &Finding) -> Option<String> {
    let in_source = finding.location().map(|at| format!("{}:{}:{}", at.path, at.line, at.column));
    in_source.or_else(|| finding.server.clone())
}

/// False for a finding about a file as a whole, whose first line shows nothing.
pub(super) fn points_at_text(at: &Location) -> bool {
    (at.line, at.highlight) != (1, (0, 0)) && !at.excerpt.trim().is_empty()
}

/// The ids of the rules with this outcome, under each reason given for it.
pub(super) fn by_reason(rules: &[RuleOutcome], outcome: Outcome) -> Vec<(&str, Vec<&'static str>)> {
    let mut reasons: Vec<(&str, Vec<&'static str>)> = Vec::new();
    for result in rules.iter().filter(|result| result.outcome == outcome) {
        match reasons.iter_mut().find(|(reason, _)| *reason == result.reason) {
            Some((_, ids)) => ids.push(result.rule.id),
            None => reasons.push((&result.reason, vec![result.rule.id])),
        }
    }
    reasons
}

pub(super) fn suppressed_lines(report: &Report) -> Vec<String> {
    let line = |Suppressed { finding, reason, .. }: &Suppressed| match place(finding) {
        Some(place) => format!("{place}: {} ({reason})", finding.rule.id),
        None => format!("{} ({reason})", finding.rule.id),
    };
    report.suppressions.findings.iter().map(line).collect()
}

pub(super) fn stale_lines(report: &Report) -> Vec<String> {
    report.suppressions.stale.iter().map(|stale| format!("{}: {}", stale.place, stale.message)).collect()
}

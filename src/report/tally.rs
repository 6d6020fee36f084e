//! The counts of a report, as JSON and as the sentences under a verdict.

use serde::Serialize;

use super::Report;
use super::prose::{count, nonzero};
use crate::finding::{Finding, Outcome, Owner, Severity, Suppressor};

#[derive(Debug, Serialize)]
pub(super) struct Tally {
    pub(super) findings: usize,
    pub(super) breaking: usize,
    pub(super) deprecated: usize,
    pub(super) warning: usize,
    pub(super) info: usize,
    sdk: usize,
    application: usize,
    autofix: usize,
    suppressed: usize,
    pub(super) checks: Checks,
}

#[derive(Debug, Serialize)]
pub(super) struct Checks {
    ran: usize,
    pass: usize,
    fail: usize,
    not_applicable: usize,
    skipped: usize,
    pub(super) indeterminate: usize,
}

impl Tally {
    pub(super) fn of(report: &Report) -> Self {
        let findings = |test: &dyn Fn(&Finding) -> bool| report.findings.iter().filter(|finding| test(finding)).count();
        let severity = |severity| findings(&|finding| finding.severity == severity);
        let checks = |outcome| report.rules.iter().filter(|rule| rule.outcome == outcome).count();
        Self {
            findings: report.findings.len(),
            breaking: severity(Severity::Breaking),
            deprecated: severity(Severity::Deprecated),
            warning: severity(Severity::Warning),
            info: severity(Severity::Info),
            sdk: findings(&|finding| finding.owner == Owner::Sdk),
            application: findings(&|finding| finding.owner == Owner::Application),
            autofix: findings(&|finding| finding.autofix),
            suppressed: report.suppressions.findings.len(),
            checks: Checks {
                ran: checks(Outcome::Pass) + checks(Outcome::Fail),
                pass: checks(Outcome::Pass),
                fail: checks(Outcome::Fail),
                not_applicable: checks(Outcome::NotApplicable),
                skipped: checks(Outcome::Skipped),
                indeterminate: checks(Outcome::Indeterminate),
            },
        }
    }
}

/// One sentence each on the checks, and on the findings and what was suppressed where there are any.
pub(super) fn sentences(report: &Report) -> Vec<String> {
    let tally = Tally::of(report);
    let checks = Some(checks(&tally.checks));
    let findings = (tally.findings > 0).then(|| findings(report, &tally));
    [checks, findings, suppressed(report)].into_iter().flatten().collect()
}

fn checks(checks: &Checks) -> String {
    let mut sentence = format!("{} ran", count(checks.ran, "check"));
    if checks.ran > 0 {
        sentence += &format!(" ({})", nonzero([(checks.pass, "passed"), (checks.fail, "failed")]));
    }
    let others = nonzero([
        (checks.skipped, "skipped"),
        (checks.not_applicable, "not applicable"),
        (checks.indeterminate, "could not be settled"),
    ]);
    if others.is_empty() { format!("{sentence}.") } else { format!("{sentence}; {others}.") }
}

fn findings(report: &Report, tally: &Tally) -> String {
    let severities = nonzero([
        (tally.breaking, "breaking"),
        (tally.deprecated, "deprecated"),
        (tally.warning, if tally.warning == 1 { "warning" } else { "warnings" }),
        (tally.info, "info"),
    ]);
    let split = if report.findings.iter().all(|finding| finding.location().is_some()) {
        format!("{} fixed by patch", tally.autofix)
    } else {
        format!("{} in the SDK, {} in the application", tally.sdk, tally.application)
    };
    format!("{} ({severities}): {split}.", count(tally.findings, "finding"))
}

fn suppressed(report: &Report) -> Option<String> {
    let suppressions = &report.suppressions;
    let causes = nonzero([
        (suppressions.count(Suppressor::Baseline), "by the baseline"),
        (suppressions.count(Suppressor::Inline), "by comments"),
    ]);
    let hidden = (!causes.is_empty())
        .then(|| format!("{} suppressed: {causes}.", count(suppressions.findings.len(), "finding")));
    let stale =
        (!suppressions.stale.is_empty()).then(|| format!("{}.", count(suppressions.stale.len(), "stale suppression")));
    let skipped = (suppressions.skipped_rules > 0)
        .then(|| format!("{} skipped on request.", count(suppressions.skipped_rules, "rule")));
    [hidden, skipped, stale].into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
}

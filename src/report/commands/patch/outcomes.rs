//! Says of each rule whether the source passes it, and of each site what became of it.

use super::View;
use crate::finding::shared_rules::{self, ERROR_CODE_LEGACY_RANGE, RESOURCE_NOT_FOUND_CODE};
use crate::finding::{Finding, Outcome, Rule, RuleOutcome};
use crate::patch::rules::{self, SOURCE_UNREADABLE};
use crate::patch::{Decision, Plan, Request, Status};
use crate::report::{Section, count};

pub(super) fn of_rules(plan: &Plan, request: &Request) -> Vec<RuleOutcome> {
    let of_rule = |rule: &&'static Rule| {
        let (outcome, reason) = outcome(rule, plan, request);
        RuleOutcome::new(rule, outcome, reason)
    };
    rules::ALL.iter().chain(shared_rules::ALL).map(of_rule).collect()
}

fn outcome(rule: &Rule, plan: &Plan, request: &Request) -> (Outcome, String) {
    let sites = plan.findings.iter().filter(|finding| finding.rule == rule).count();
    if sites > 0 {
        return (Outcome::Fail, count(sites, "site"));
    }
    let needs_sdk = ![&RESOURCE_NOT_FOUND_CODE, &ERROR_CODE_LEGACY_RANGE].contains(&rule);
    let (outcome, reason) = if !request.selection.includes(rule) {
        (Outcome::Skipped, "left out by --only or --skip")
    } else if plan.ignored.iter().any(|finding| finding.rule == rule) {
        (Outcome::Skipped, "comments set its sites aside")
    } else if request.options.pin {
        (Outcome::Skipped, "--pin looks at requirements only")
    } else if !plan.problems.is_empty() || plan.findings.iter().any(|finding| *finding.rule == SOURCE_UNREADABLE) {
        (Outcome::Indeterminate, "not every file could be read")
    } else if needs_sdk && plan.packages.iter().any(|package| package.status() == Status::Unsupported) {
        (Outcome::Indeterminate, "an unsupported package was not examined")
    } else if needs_sdk && plan.packages.is_empty() {
        (Outcome::NotApplicable, "no MCP SDK was found")
    } else {
        (Outcome::Pass, "no site found in the source")
    };
    (outcome, reason.to_owned())
}

/// For `--verbose`: each site with its decision, in the order of the files.
pub(super) fn of_sites(plan: &Plan, view: &View) -> Section {
    let mut decisions: Vec<&(Finding, Decision)> = plan.decisions.iter().collect();
    decisions.sort_by_key(|(finding, _)| (&finding.source, finding.rule.id, &finding.message));
    decisions.dedup();
    let line = |(finding, decision): &(Finding, Decision)| {
        let at = finding.location()?;
        Some(format!("{}:{} {}. {}", view.show(&at.path), at.line, describe(finding, *decision), finding.message))
    };
    Section::Notes { title: "Decisions".to_owned(), lines: decisions.into_iter().filter_map(line).collect() }
}

fn describe(finding: &Finding, decision: Decision) -> &'static str {
    match decision {
        Decision::Rewritten => "is rewritten",
        Decision::Postponed => "is rewritten once the package is no longer held",
        Decision::Holds => "holds the package, because moving would break it",
        Decision::Accepted => "would hold the package, and you have accepted it",
        Decision::Left if finding.is_blocking() => "is left to you, and stops new clients",
        Decision::Left => "is left as it is, and does not affect the status",
    }
}

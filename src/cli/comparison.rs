//! Words a comparison for a report, the same way for `verify` and `analyze --snapshot`.

use serde_json::json;

use super::Exit;
use crate::finding::{Finding, Outcome, Rule, RuleOutcome, Selection, Severity};
use crate::report::{Conclusion, Report, Section, count};
use crate::snapshot::{Comparison, Difference, rules};

/// How many entries of a list are shown without `--verbose`.
const LISTED: usize = 12;

/// Adds `comparison` to a report whose headline is the server's readiness. Differences go first.
pub(super) fn add(report: &mut Report, mut comparison: Comparison, selection: &Selection) -> Exit {
    comparison.differences.retain(|difference| selection.includes(difference.rule));
    let findings: Vec<_> = comparison.differences.iter().map(|found| finding(found, &report.target)).collect();
    report.findings.splice(..0, findings);
    let selected = rules::ALL.iter().filter(|rule| selection.includes(rule));
    report.rules.extend(selected.filter_map(|rule| outcome(rule, &comparison)));
    report.sections.extend(sections(&comparison, report.verbose));

    let breaking = comparison.differences.iter().filter(|found| found.rule.severity == Severity::Breaking).count();
    // Without new clients the server is not ready, which is a verdict.
    let is_incomplete = !comparison.not_compared.is_empty() && report.conclusion != Conclusion::Faulty;
    let (verdict, words) = match (breaking, is_incomplete) {
        (0, false) => ("same", format!("SAME for {}", clients(&comparison.clients))),
        (0, true) => (
            "incomplete",
            format!("INCOMPLETE: {} could not be compared", count(comparison.not_compared.len(), "thing")),
        ),
        _ => ("different", format!("DIFFERENT: {}", count(breaking, "difference"))),
    };
    report.headline = format!("{words}. {}\n{}", coverage(&comparison), report.headline);
    report.set("comparison", fields(&comparison, verdict));
    match (breaking, is_incomplete) {
        (0, false) => Exit::Passed,
        (0, true) => {
            report.conclusion = Conclusion::Unsettled;
            Exit::NoVerdict
        }
        // Whether these fail the run is for the gate to say.
        _ => {
            report.conclusion = report.conclusion.max(Conclusion::Faulty);
            Exit::Passed
        }
    }
}

fn finding(difference: &Difference, target: &str) -> Finding {
    let Difference { rule, subject, summary, lines, clients: met_by } = difference;
    let who = if met_by.is_empty() { String::new() } else { format!(" ({})", clients(met_by)) };
    let finding = Finding::live(rule, target, format!("{subject}: {summary}{who}"));
    if lines.is_empty() { finding } else { finding.observed(lines.join("\n")) }
}

/// Such as "old, new and fallback clients".
fn clients(names: &[&str]) -> String {
    match names {
        [] => "no client".to_owned(),
        [only] => format!("{only} clients"),
        [first @ .., last] => format!("{} and {last} clients", first.join(", ")),
    }
}

fn coverage(comparison: &Comparison) -> String {
    let (called, tools) = (comparison.called.len(), count(comparison.tools.len(), "tool"));
    let failing = comparison.called.values().filter(|succeeded| !**succeeded).count();
    match (comparison.calls, failing) {
        (0, _) => "Only the definitions were compared: no tool was called.".to_owned(),
        (calls, 0) => format!("{called} of {tools} called, in {}.", count(calls, "call")),
        (calls, _) => {
            format!("{called} of {tools} called ({failing} only with calls that fail), in {}.", count(calls, "call"))
        }
    }
}

fn outcome(rule: &'static Rule, comparison: &Comparison) -> Option<RuleOutcome> {
    let is_one_of = |family: &[&Rule]| family.contains(&rule);
    let (outcome, reason) = if comparison.differences.iter().any(|found| found.rule == rule) {
        (Outcome::Fail, "")
    } else if rule == &rules::TESTS_REGRESSED {
        return None;
    } else if is_one_of(&[&rules::CONCURRENCY_REGRESSED, &rules::GUARD_BYPASSED, &rules::GUARD_ADDED])
        && !comparison.over_http
    {
        (Outcome::NotApplicable, "it applies to HTTP")
    } else if rule == &rules::REPLY_CHANGED && comparison.calls == 0 {
        (Outcome::Skipped, "no call was compared; pass --calls FILE or --allow-mutating-probes")
    } else if is_one_of(&[&rules::VALIDATION_LOST, &rules::ERROR_TEXT_LOST]) && !comparison.has_failing_call {
        (Outcome::Skipped, "no call failed on the old server; add one that should to --calls FILE")
    } else {
        (Outcome::Pass, "")
    };
    Some(RuleOutcome::new(rule, outcome, reason))
}

fn sections(comparison: &Comparison, verbose: bool) -> Vec<Section> {
    let harmless = comparison.harmless.iter().map(|(reason, subjects)| match subjects.len() {
        number if number > 1 && !verbose => format!("{reason} ({})", count(number, "place")),
        _ => format!("{reason} ({})", Vec::from_iter(subjects.iter().map(String::as_str)).join("; ")),
    });
    let uncalled =
        comparison.tools.iter().filter(|tool| !comparison.called.contains_key(*tool) && comparison.calls > 0);
    let left_out = (comparison.calls_left_out > 0).then(|| {
        format!(
            "{} of the snapshot; --allow-mutating-probes sends them again, or --calls FILE if they hold secrets",
            count(comparison.calls_left_out, "call")
        )
    });
    let lists: [(&str, Vec<String>); 6] = [
        ("Known SDK differences, counted as harmless", harmless.collect()),
        ("Set aside, since they vary on the old server too", comparison.set_aside.iter().cloned().collect()),
        ("Already failing on the old server", comparison.failed_before.iter().cloned().collect()),
        ("Could not be compared", comparison.not_compared.iter().cloned().collect()),
        ("Not replayed", left_out.into_iter().collect()),
        ("Tools that were not called", uncalled.cloned().collect()),
    ];
    lists.into_iter().map(|(title, lines)| notes(title, lines, verbose)).collect()
}

pub(super) fn notes(title: &str, mut lines: Vec<String>, verbose: bool) -> Section {
    if lines.len() > LISTED && !verbose {
        let more = lines.split_off(LISTED).len();
        lines.push(format!("and {more} more; --verbose lists them"));
    }
    Section::Notes { title: title.to_owned(), lines }
}

fn fields(comparison: &Comparison, verdict: &str) -> serde_json::Value {
    let difference = |found: &Difference| json!({"rule": found.rule.id, "subject": found.subject, "summary": found.summary, "clients": found.clients, "diff": found.lines});
    let harmless = |(reason, subjects)| json!({"reason": reason, "subjects": subjects});
    json!({
        "verdict": verdict,
        "clients": comparison.clients,
        "tools": comparison.tools.len(),
        "tools_called": comparison.called.len(),
        "calls": comparison.calls,
        "differences": Vec::from_iter(comparison.differences.iter().map(difference)),
        "harmless": Vec::from_iter(comparison.harmless.iter().map(harmless)),
        "set_aside": comparison.set_aside,
        "failed_before": comparison.failed_before,
        "not_compared": comparison.not_compared,
    })
}

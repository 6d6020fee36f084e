//! A row for each rule, which opens to its evidence and its citation.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::{badge, prose, titled};
use crate::finding::{Finding, Location, Outcome, Rule, printable};
use crate::report::Report;
use crate::report::groups::{self, Group};
use crate::report::prose::capitalised;

/// With more failed rules than this, their rows start folded.
const OPEN_ROWS: usize = 5;

struct Row<'r> {
    rule: &'static Rule,
    /// A severity, `fixed` or an outcome. The filters pick by it.
    state: &'static str,
    reason: &'r str,
    group: Option<Group<'r>>,
}

pub(super) fn checked(report: &Report) -> Markup {
    let rows = rows(report);
    let needs_work = |row: &Row| row.group.as_ref().is_some_and(|group| !group.first.autofix);
    let are_few = rows.iter().filter(|row| needs_work(row)).count() <= OPEN_ROWS;
    let body = html! {
        @if !rows.is_empty() {
            (filters(&rows))
            @for row in &rows { (details(row, are_few && needs_work(row))) }
            p #no-match hidden { "No rule matches." }
        }
    };
    titled("Rules", body)
}

pub(super) fn not_checkable(report: &Report) -> Markup {
    let unsettled = report.rules.iter().filter(|result| result.outcome == Outcome::Indeterminate);
    let rows = html! {
        @for result in unsettled { tr {
            td { a href=(result.rule.spec_url()) { (prose(result.rule.title)) } br; code.id { (result.rule.id) } }
            td { (prose(&result.reason)) }
        } }
    };
    let body = html! {
        @if !rows.0.is_empty() {
            p.aside { "This run could not settle these, so none of them counts as a pass." }
            div.scroll { table { thead { tr { th { "Requirement" } th { "What would settle it" } } } tbody { (rows) } } }
        }
    };
    titled("Not checkable from here", body)
}

fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    for group in groups::by_rule(&report.findings) {
        let state = if group.first.autofix { "fixed" } else { group.first.severity.name() };
        rows.push(Row { rule: group.first.rule, state, reason: "", group: Some(group) });
    }
    let mut quiet: Vec<Row> = Vec::new();
    for result in report.rules.iter().filter(|result| !rows.iter().any(|row| row.rule == result.rule)) {
        let state = match result.outcome {
            Outcome::Pass => "passed",
            Outcome::Fail => "suppressed",
            Outcome::Skipped => "skipped",
            Outcome::NotApplicable => "not applicable",
            Outcome::Indeterminate => continue,
        };
        quiet.push(Row { rule: result.rule, state, reason: &result.reason, group: None });
    }
    quiet.sort_by_key(|row| Reverse(row.state));
    rows.extend(quiet);
    rows
}

/// Hidden until the script shows it, since it does nothing without one.
fn filters(rows: &[Row]) -> Markup {
    let mut states: Vec<(&str, usize)> = Vec::new();
    for row in rows {
        match states.iter_mut().find(|(state, _)| *state == row.state) {
            Some((_, number)) => *number += 1,
            None => states.push((row.state, 1)),
        }
    }
    html! {
        form #filters hidden {
            @for (state, number) in states {
                label { input type="checkbox" name="state" value=(state) checked; (state) span.aside { (number) } }
            }
            input type="search" name="text" placeholder="Search" aria-label="Search the rules";
        }
    }
}

fn details(row: &Row, open: bool) -> Markup {
    let rule = row.rule;
    html! {
        details.rule data-state=(row.state) open[open] {
            summary {
                (badge(row.state))
                span.title { (prose(rule.title)) }
                code.id { (rule.id) }
                @if let Some(group) = &row.group { span.aside { (group.tags().join(", ")) } }
            }
            div.body {
                @if let Some(group) = &row.group { (evidence(group)) }
                dl {
                    @match &row.group {
                        Some(group) => (labelled(&group.explanation())),
                        None => (labelled(&[("result", row.reason), ("expected", rule.expected)])),
                    }
                    dt { "Specification" }
                    dd {
                        a href=(rule.spec_url()) { (rule.spec) }
                        @if let Some(sep) = rule.sep { span.aside { "SEP-" (sep) } }
                    }
                }
            }
        }
    }
}

fn evidence(group: &Group) -> Markup {
    let particulars = group.particulars();
    let one = |finding: &Finding| {
        html! {
            div.finding {
                p { @if let Some(place) = groups::place(finding) { code.place { (printable(&place)) } " " } (prose(&finding.message)) }
                @if let Some(at) = finding.location().filter(|at| groups::points_at_text(at)) { (excerpt(at)) }
                @let own = particulars.of(finding);
                @if !own.is_empty() { dl { (labelled(&own)) } }
            }
        }
    };
    html! {
        @for finding in &group.findings { (one(finding)) }
    }
}

fn excerpt(at: &Location) -> Markup {
    let start = at.excerpt.floor_char_boundary(at.highlight.0);
    let end = at.excerpt.floor_char_boundary(at.highlight.1).max(start);
    let [before, marked, after] = [&at.excerpt[..start], &at.excerpt[start..end], &at.excerpt[end..]].map(printable);
    html! { pre { code { (before.trim_start()) mark { (marked) } (after) } } }
}

fn labelled(lines: &[(&str, &str)]) -> Markup {
    html! { @for (label, text) in lines { @if !text.is_empty() { dt { (capitalised(label)) } dd { (prose(text)) } } } }
}

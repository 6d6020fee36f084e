//! The `markdown` format, sized for a pull-request comment or a job summary.

pub(super) mod escape;

use escape::{cell, code, fenced, inline};

use super::groups::{self, Group};
use super::prose::{capitalised, count, diff_size, one_line, shareable_diff};
use super::{Conclusion, Report, Section, tally};
use crate::finding::{Outcome, shorten};

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for a heading of the user's own.
pub(super) const MAX_BYTES: usize = 60_000;
const LISTED_FINDINGS: usize = 15;
const LISTED_ROWS: usize = 100;
const LONGEST_TEXT: usize = 600;

pub(super) fn report(report: &Report) -> String {
    let groups = groups::by_rule(report.findings.iter().filter(|_| !report.is_digest));
    let (fixed, left): (Vec<&Group>, Vec<&Group>) = groups.iter().partition(|group| group.first.autofix);
    // In the order of their worth to a reviewer, since the last are dropped first.
    let mut blocks = vec![opening(report)];
    blocks.extend(report.shown_sections().map(section));
    blocks.extend(left.into_iter().map(|group| format!("### {}\n\n{}", title(group), findings(group))));
    blocks.push(titled("Stale suppressions", &list(&groups::stale_lines(report))));
    blocks.push(folded("Fixed by patch", &fixed.into_iter().map(fixed_line).collect::<String>()));
    if !report.is_digest {
        blocks.push(outcomes(report, Outcome::Skipped, "Skipped"));
        blocks.push(outcomes(report, Outcome::Indeterminate, "Could not be settled"));
    }
    blocks.push(folded("Suppressed", &list(&groups::suppressed_lines(report))));
    // The report of `verify` describes a pull request, which shows its own diff.
    let changes = if report.command == "verify" { &[] } else { report.changes.as_slice() };
    blocks.extend(changes.iter().map(|change| {
        let diff = shareable_diff(change);
        let path = maud::html! { code { (one_line(&change.path)) } }.into_string();
        folded(&format!("{path} {}", diff_size(&diff)), &fenced("diff", &diff))
    }));
    fit(blocks)
}

/// Joins the blocks that there is room for, and says how many there was none for.
fn fit(blocks: Vec<String>) -> String {
    let mut markdown = String::new();
    let mut dropped = 0;
    for block in blocks.iter().filter(|block| !block.is_empty()) {
        if markdown.len() + block.len() < MAX_BYTES - 200 {
            markdown.extend([if markdown.is_empty() { "" } else { "\n" }, block]);
        } else {
            dropped += 1;
        }
    }
    if dropped > 0 {
        let parts = count(dropped, "part");
        markdown += &format!("\n_{parts} left out to fit a comment. The `html` and `json` formats have everything._\n");
    }
    markdown
}

fn opening(report: &Report) -> String {
    let mark = match report.conclusion {
        Conclusion::Clear => "✅",
        Conclusion::Faulty => "❌",
        Conclusion::Caution | Conclusion::Unsettled => "⚠️",
    };
    let target = code(&shorten(&report.target, LONGEST_TEXT));
    let counts = tally::sentences(report).join(" ");
    let about = format!("`mcp-migrate {}` on {target}. {counts}", report.command);
    format!("## {mark} {}\n\n{}\n", text(&report.headline), about.trim_end())
}

fn title(group: &Group) -> String {
    let tags = group.tags();
    let tags = if tags.is_empty() { String::new() } else { format!(" ({})", tags.join(", ")) };
    format!("{}: `{}`{tags}", group.first.severity.name(), group.first.rule.id)
}

fn findings(group: &Group) -> String {
    let particulars = group.particulars();
    let mut markdown = String::new();
    for finding in group.findings.iter().take(LISTED_FINDINGS) {
        let place = groups::place(finding).map(|place| format!("{}: ", code(&place))).unwrap_or_default();
        markdown += &format!("- {place}{}\n", text(&finding.message));
        for (label, detail) in particulars.of(finding) {
            markdown += &format!("  - {}\n", labelled(label, detail).replace('\n', "\n    "));
        }
    }
    markdown += &more(group.findings.len(), LISTED_FINDINGS);
    for (label, detail) in group.explanation() {
        markdown += &format!("\n{}\n", labelled(label, detail));
    }
    markdown + &format!("\n[Specification]({})\n", group.first.rule.spec_url())
}

fn labelled(label: &str, detail: &str) -> String {
    let label = capitalised(label);
    match detail.contains('\n') {
        true => format!("**{label}:**\n{}", fenced("diff", &shorten(detail, 4 * LONGEST_TEXT)).trim_end()),
        false => format!("**{label}:** {}", text(detail)),
    }
}

fn fixed_line(group: &Group) -> String {
    let rule = group.first.rule;
    format!("- [`{}`]({}): {}\n", rule.id, rule.spec_url(), count(group.findings.len(), "site"))
}

fn section(section: &Section) -> String {
    match section {
        Section::Notes { title, lines } => titled(title, &list(lines)),
        Section::Table { title, columns, rows } => titled(title, &table(columns, rows)),
    }
}

fn outcomes(report: &Report, outcome: Outcome, title: &str) -> String {
    let line = |(reason, ids): (&str, Vec<&str>)| format!("- `{}`: {}\n", ids.join("`, `"), text(reason));
    folded(title, &groups::by_reason(&report.rules, outcome).into_iter().map(line).collect::<String>())
}

fn list(lines: &[String]) -> String {
    let items = lines.iter().take(LISTED_ROWS).map(|line| {
        // Further lines of an entry are its details.
        let indents = std::iter::once("").chain(std::iter::repeat("  "));
        indents.zip(line.lines()).map(|(indent, line)| format!("{indent}- {}\n", text(line))).collect::<String>()
    });
    items.collect::<String>() + &more(lines.len(), LISTED_ROWS)
}

fn table(columns: &[&str], rows: &[Vec<String>]) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let header = row(columns.iter().map(|name| text(name)).collect()) + &row(vec!["---".to_owned(); columns.len()]);
    let body = rows
        .iter()
        .take(LISTED_ROWS)
        .map(|cells| row(cells.iter().map(|value| cell(&shorten(value, LONGEST_TEXT))).collect()));
    header + &body.collect::<String>() + &more(rows.len(), LISTED_ROWS)
}

fn more(total: usize, shown: usize) -> String {
    if total > shown { format!("\n… and {} more.\n", total - shown) } else { String::new() }
}

fn titled(title: &str, body: &str) -> String {
    if body.is_empty() || title.is_empty() { body.to_owned() } else { format!("### {}\n\n{body}", text(title)) }
}

/// `summary` is HTML.
fn folded(summary: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!("<details>\n<summary>{summary}</summary>\n\n{body}\n</details>\n")
}

fn text(text: &str) -> String {
    inline(&shorten(text, LONGEST_TEXT))
}

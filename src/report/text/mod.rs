//! The `text` format, and the summaries that go to stderr beside the others.

mod findings;
mod page;

use anstyle::AnsiColor;

pub(crate) use page::Screen;
use page::{BOLD, DIM, PLAIN, Page};

use super::prose::{count, diff_size};
use super::{Conclusion, Report, Section, groups, tally};
use crate::finding::{Finding, Outcome};

/// How many entries of a list are shown without `--verbose`.
const LISTED: usize = 20;

pub(super) fn report(report: &Report, screen: Screen) -> String {
    let mut page = Page::new(screen);
    page.line(&[(BOLD, &format!("mcp-migrate {}", report.command)), (PLAIN, " "), (PLAIN, &report.target)]);
    if !report.is_digest {
        findings::write(&mut page, &report.findings.iter().collect::<Vec<_>>(), report.verbose);
        write_changed_files(&mut page, report);
        write_skipped(&mut page, report);
        write_unsettled(&mut page, report);
    }
    write_ending(&mut page, report);
    page.finish()
}

/// The diff for reading, whatever the files' encodings.
pub(super) fn diffs(report: &Report, screen: Screen) -> String {
    let mut page = Page::new(screen);
    for change in &report.changes {
        page.diff(&change.readable_diff());
    }
    page.finish()
}

/// What a diff cannot show: the work that is left, the notes and the verdict.
pub(super) fn beside_diff(report: &Report, screen: Screen) -> String {
    let mut page = Page::new(screen);
    let left: Vec<&Finding> = report.findings.iter().filter(|finding| !finding.autofix).collect();
    findings::write(&mut page, &left, report.verbose);
    write_ending(&mut page, report);
    let follows_diff = screen.width.is_some() && !report.changes.is_empty();
    format!("{}{}", if follows_diff { "\n" } else { "" }, page.finish())
}

/// What a bare list of findings cannot show.
pub(super) fn beside_findings(report: &Report, screen: Screen) -> String {
    let mut page = Page::new(screen);
    write_ending(&mut page, report);
    page.finish()
}

pub(super) fn verdict(report: &Report, screen: Screen) -> String {
    let mut page = Page::new(screen);
    write_stale(&mut page, report);
    write_verdict(&mut page, report);
    page.finish()
}

fn write_ending(page: &mut Page, report: &Report) {
    write_suppressed(page, report);
    write_stale(page, report);
    for section in report.shown_sections() {
        write_section(page, section);
    }
    write_verdict(page, report);
}

fn write_verdict(page: &mut Page, report: &Report) {
    let colour = match report.conclusion {
        Conclusion::Clear => AnsiColor::Green,
        Conclusion::Faulty => AnsiColor::Red,
        Conclusion::Caution | Conclusion::Unsettled => AnsiColor::Yellow,
    };
    page.gap();
    page.hanging((PLAIN, ""), 2, (colour.on_default().bold(), &report.headline));
    for sentence in tally::sentences(report) {
        page.hanging((PLAIN, ""), 2, (PLAIN, &sentence));
    }
}

fn write_section(page: &mut Page, section: &Section) {
    match section {
        Section::Notes { title, lines } => write_list(page, title, lines, true),
        Section::Table { title, columns, rows } => {
            page.heading(title);
            page.table("  ", columns, rows);
        }
    }
}

fn write_list(page: &mut Page, title: &str, lines: &[String], in_full: bool) {
    if lines.is_empty() {
        return;
    }
    let shown = if in_full { lines.len() } else { lines.len().min(LISTED) };
    page.heading(title);
    for line in &lines[..shown] {
        // A command to copy must stay on one line.
        match line.contains(": mcp-migrate ") {
            true => page.line(&[(DIM, "  - "), (PLAIN, line)]),
            false => page.hanging((DIM, "  - "), 4, (PLAIN, line)),
        }
    }
    if shown < lines.len() {
        page.line(&[(DIM, &format!("  … and {} more; --verbose lists them", lines.len() - shown))]);
    }
}

fn write_changed_files(page: &mut Page, report: &Report) {
    let files = report.changes.iter().map(|change| {
        let novelty = if change.before.is_none() { "new, " } else { "" };
        format!("{} ({novelty}{})", change.path, diff_size(&change.readable_diff()))
    });
    write_list(page, "Files that the patch changes", &files.collect::<Vec<_>>(), report.verbose);
}

fn write_skipped(page: &mut Page, report: &Report) {
    let line = |(reason, ids): (&str, Vec<&str>)| match report.verbose || ids.len() <= 2 {
        true => format!("{}: {reason}", ids.join(", ")),
        false => format!("{}: {reason}", count(ids.len(), "check")),
    };
    let lines: Vec<String> = groups::by_reason(&report.rules, Outcome::Skipped).into_iter().map(line).collect();
    write_list(page, "Skipped", &lines, report.verbose);
}

fn write_unsettled(page: &mut Page, report: &Report) {
    let reasons = groups::by_reason(&report.rules, Outcome::Indeterminate);
    if report.verbose {
        let lines: Vec<String> = reasons.iter().map(|(reason, ids)| format!("{}: {reason}", ids.join(", "))).collect();
        write_list(page, "Could not be settled", &lines, true);
    } else if !reasons.is_empty() {
        let unsettled = count(reasons.iter().map(|(_, ids)| ids.len()).sum(), "requirement");
        page.gap();
        let line = format!("{unsettled} could not be settled from here; --verbose says what would settle each.");
        page.hanging((PLAIN, ""), 2, (PLAIN, &line));
    }
}

fn write_suppressed(page: &mut Page, report: &Report) {
    if report.verbose {
        write_list(page, "Suppressed", &groups::suppressed_lines(report), true);
    }
}

fn write_stale(page: &mut Page, report: &Report) {
    write_list(page, "Stale suppressions", &groups::stale_lines(report), report.verbose);
}

/// A table on its own, for a listing that is not a report.
pub(super) fn table(columns: &[&str], rows: &[Vec<String>]) -> String {
    let mut page = Page::new(Screen::default());
    page.table("", columns, rows);
    page.finish()
}

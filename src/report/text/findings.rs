//! Findings for a terminal: what was found, what is expected, the fix and the link.

use std::collections::BTreeSet;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::page::{BOLD, DIM, PLAIN, Page};
use crate::finding::{Finding, Location, Severity, printable};
use crate::report::groups::{self, Group, Particulars};

/// Up to this many findings, each is shown in full.
const FEW: usize = 25;
/// Beyond that, how many of a rule's findings are shown in full, and how many at all.
const IN_FULL: usize = 2;
const LISTED: usize = 12;
const LABEL_WIDTH: usize = "expected: ".len();

pub(super) fn write(page: &mut Page, findings: &[&Finding], verbose: bool) {
    let is_complete = verbose || findings.len() <= FEW;
    for group in groups::by_rule(findings.iter().copied()) {
        let (in_full, listed) = match (is_complete, group.first.autofix) {
            (true, _) => (usize::MAX, usize::MAX),
            (false, true) => (1, 1),
            (false, false) => (IN_FULL, LISTED),
        };
        write_heading(page, &group);
        let particulars = group.particulars();
        let mut fixes = BTreeSet::new();
        for (index, finding) in group.findings.iter().take(listed).enumerate() {
            let has_new_fix = fixes.insert(&finding.remediation);
            write_finding(page, finding, &particulars, index < in_full || has_new_fix);
        }
        if group.findings.len() > listed {
            page.line(&[(DIM, &format!("  … and {} more; --verbose lists them", group.findings.len() - listed))]);
        }
        write_explanation(page, &group);
    }
}

fn write_heading(page: &mut Page, group: &Group) {
    let tags = group.tags().join(", ");
    let name = format!("{}[{}]", group.first.severity.name(), group.first.rule.id);
    page.gap();
    page.line(&[(style(group.first), &name), (PLAIN, " "), (DIM, &tags)]);
}

fn write_finding(page: &mut Page, finding: &Finding, particulars: &Particulars, in_full: bool) {
    let lead = groups::place(finding).map_or_else(|| "  ".to_owned(), |place| format!("  {place}: "));
    let hang = if lead.trim().is_empty() { 2 } else { 4 };
    page.hanging((BOLD, &lead), hang, (PLAIN, &finding.message));
    if !in_full {
        return;
    }
    if let Some(at) = finding.location().filter(|at| groups::points_at_text(at)) {
        write_excerpt(page, at, style(finding));
    }
    for (label, text) in particulars.of(finding) {
        write_labelled(page, label, text);
    }
}

fn write_explanation(page: &mut Page, group: &Group) {
    for (label, text) in group.explanation() {
        write_labelled(page, label, text);
    }
    let rule = group.first.rule;
    write_labelled(page, "spec", &rule.spec_url());
    if group.first.location().is_some() && !group.first.autofix {
        write_labelled(page, "more", &format!("mcp-migrate rules {}", rule.id));
    }
}

fn write_labelled(page: &mut Page, label: &str, text: &str) {
    let lead = format!("    {:LABEL_WIDTH$}", format!("{label}:"));
    page.hanging((DIM, &lead), lead.len(), (PLAIN, text));
}

fn write_excerpt(page: &mut Page, at: &Location, style: Style) {
    let excerpt = printable(&at.excerpt);
    let start = excerpt.floor_char_boundary(at.highlight.0);
    let span = start..excerpt.floor_char_boundary(at.highlight.1).max(start);
    let snippet = Snippet::source(&excerpt).line_start(at.line).annotation(AnnotationKind::Primary.span(span));
    let renderer = if page.screen.colour { Renderer::styled().error(style).line_num(DIM) } else { Renderer::plain() };
    let renderer = renderer.term_width(page.screen.width.map_or(140, |width| width.max(44) - 4));
    let rendered = renderer.render(&[annotate_snippets::Group::with_level(Level::ERROR).element(snippet)]);
    // The first line is an empty gutter.
    for line in rendered.lines().skip(1) {
        page.preformatted("    ", line);
    }
}

fn style(finding: &Finding) -> Style {
    let colour = match finding.severity {
        _ if finding.autofix => AnsiColor::Green,
        Severity::Breaking => AnsiColor::Red,
        Severity::Deprecated => AnsiColor::Magenta,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Info => AnsiColor::Blue,
    };
    colour.on_default().bold()
}

//! The `html` format: one file that loads nothing else.

mod rules;
mod timeline;

use base64::Engine;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::prose::{DiffLine, Span, diff_lines, diff_size, shareable_diff, spans};
use super::{Conclusion, Report, Section, groups, tally};
use crate::finding::{SPEC_TARGET, printable};

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

/// With more files than this, their diffs start folded. A new file's always does.
const OPEN_DIFFS: usize = 10;

pub(super) fn report(report: &Report) -> String {
    // Should escaping ever fail, the page still runs only our script and fetches nothing.
    let script = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT));
    let policy = format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script}'");
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "mcp-migrate " (report.command) ": " (printable(&report.headline)) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (verdict(report))
                main {
                    @for part in report.shown_sections() { (section(part)) }
                    (rules::checked(report))
                    (changes(report))
                    (rules::not_checkable(report))
                    (timeline::removals(report))
                    (notes("Suppressed", &groups::suppressed_lines(report)))
                    (notes("Stale suppressions", &groups::stale_lines(report)))
                }
                footer { "mcp-migrate " (env!("CARGO_PKG_VERSION")) ", against MCP revision " (SPEC_TARGET) }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    page.into_string() + "\n"
}

fn verdict(report: &Report) -> Markup {
    let conclusion = match report.conclusion {
        Conclusion::Clear => "good",
        Conclusion::Faulty => "bad",
        Conclusion::Caution | Conclusion::Unsettled => "caution",
    };
    html! {
        header class=(conclusion) {
            p.subject { "mcp-migrate " (report.command) " " code { (printable(&report.target)) } }
            h1 { (prose(&report.headline)) }
            @for sentence in tally::sentences(report) { p { (sentence) } }
        }
    }
}

fn section(section: &Section) -> Markup {
    match section {
        Section::Notes { title, lines } => notes(title, lines),
        Section::Table { title, columns, rows } => titled(title, table(columns, rows)),
    }
}

fn table(columns: &[&str], rows: &[Vec<String>]) -> Markup {
    // The style sheet colours the values that it knows, such as `held`.
    let state = |column: usize| matches!(columns.get(column), Some(&("Status" | "Verdict")));
    html! {
        div.scroll { table {
            thead { tr { @for name in columns { th { (name) } } } }
            tbody { @for row in rows { tr { @for (column, cell) in row.iter().enumerate() { td {
                @if state(column) { (badge(cell)) } @else { (prose(cell)) }
            } } } } }
        } }
    }
}

fn changes(report: &Report) -> Markup {
    let files = html! {
        @for change in &report.changes {
            @let text = shareable_diff(change);
            details.file open[report.changes.len() <= OPEN_DIFFS && change.before.is_some()] {
                summary { code { (printable(&change.path)) } span.aside { (diff_size(&text)) } }
                (diff(&text))
            }
        }
    };
    titled("Changes", files)
}

fn diff(text: &str) -> Markup {
    let class = |kind| match kind {
        DiffLine::Header | DiffLine::Hunk => Some("hunk"),
        DiffLine::Added => Some("added"),
        DiffLine::Removed => Some("removed"),
        DiffLine::Context => None,
    };
    let lines = diff_lines(text).filter(|(kind, _)| *kind != DiffLine::Header);
    html! { pre.diff { code { @for (kind, line) in lines { span class=[class(kind)] { (printable(line)) "\n" } } } } }
}

fn notes(title: &str, lines: &[String]) -> Markup {
    titled(title, html! { @if !lines.is_empty() { ul.notes { @for line in lines { li { (prose(line)) } } } } })
}

/// Nothing, when the body is empty.
fn titled(title: &str, body: Markup) -> Markup {
    html! { @if !body.0.is_empty() { section { @if !title.is_empty() { h2 { (prose(title)) } } (body) } } }
}

fn badge(state: &str) -> Markup {
    let state = printable(state);
    html! { span.badge data-state=(state.to_lowercase()) { (state) } }
}

fn prose(text: &str) -> Markup {
    let text = printable(text);
    html! {
        @for span in spans(&text) {
            @match span {
                Span::Plain(text) => (text),
                Span::Code(text) => code { (text) },
            }
        }
    }
}

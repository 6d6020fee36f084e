//! One report, read back from each format.

use proptest::prelude::*;

use super::*;
use crate::edit::Edit;
use crate::finding::shared_rules::*;
use crate::finding::{Location, Outcome, Stale, Suppressed, Suppressor};

pub(super) fn at(path: &str, line: usize) -> Location {
    let excerpt = "    roots = await ctx.list_roots()".to_owned();
    Location { path: path.to_owned(), line, column: 23, excerpt, highlight: (22, 32) }
}

pub(super) fn change(path: &str, text: &str, edit: Edit) -> FileChange {
    let edits = vec![edit];
    let after = crate::edit::splice(text, &edits).into_bytes();
    FileChange { path: path.to_owned(), before: Some(text.into()), after, text: text.to_owned(), edits }
}

pub(super) fn sample() -> Report {
    let mut report = Report::new("analyze", "s/v1", "node server.js".into(), Conclusion::Faulty, "NOT READY".into());
    report.findings = vec![
        Finding::in_source(&ROOTS_DEPRECATED, at("app/server.py", 12), "The tool asks for roots."),
        Finding::live(&INITIALIZE_HANDSHAKE_REMOVED, "node server.js", "`tools/list` was refused.")
            .observed("error -32002"),
    ];
    report.rules = vec![
        RuleOutcome::new(&INITIALIZE_HANDSHAKE_REMOVED, Outcome::Fail, ""),
        RuleOutcome::new(&LOGGING_DEPRECATED, Outcome::Pass, ""),
        RuleOutcome::new(&RESOURCE_NOT_FOUND_CODE, Outcome::Skipped, "needs --allow-resource-read"),
        RuleOutcome::new(&EXPLICIT_STATE_HANDLES, Outcome::Indeterminate, "needs a second replica"),
    ];
    report
}

/// A report with `text` in every place that a server or a file can reach.
pub(super) fn filled_with(text: &str) -> Report {
    let owned = || text.to_owned();
    let place = Location { path: owned(), line: 2, column: 1, excerpt: owned(), highlight: (1, 3) };
    let live = Finding { server: Some(owned()), ..Finding::live(&LOGGING_DEPRECATED, text, text) };
    let mut report = Report::new("patch", "s/v1", owned(), Conclusion::Unsettled, owned());
    report.findings = vec![
        Finding::in_source(&ROOTS_DEPRECATED, place, text).remediation(text),
        live.clone().observed(format!("{text}!")),
    ];
    report.rules = vec![RuleOutcome::new(&EXPLICIT_STATE_HANDLES, Outcome::Skipped, text)];
    report.sections = vec![
        Section::Notes { title: owned(), lines: vec![owned()] },
        Section::Table { title: owned(), columns: vec!["a", "b"], rows: vec![vec![owned(), owned()]] },
    ];
    report.changes = vec![change(text, "x\n", Edit::insert(0, text))];
    report.suppressions.findings = vec![Suppressed { by: Suppressor::Inline, reason: owned(), finding: live }];
    report.suppressions.stale = vec![Stale { by: Suppressor::Baseline, place: owned(), message: owned() }];
    report.verbose = true;
    report
}

pub(super) fn rendered(report: &Report, format: Format) -> String {
    shown_on(Screen::default(), report, format)
}

fn shown_on(screen: Screen, report: &Report, format: Format) -> String {
    String::from_utf8(report.render(format, screen, &Placement::default())).unwrap()
}

fn crowded(findings: usize) -> Report {
    let mut report = sample();
    let finding = |line| Finding::in_source(&ROOTS_DEPRECATED, at("app/server.py", line), "The tool asks for roots.");
    report.findings = (1..=findings).map(finding).collect();
    report
}

#[test]
fn text_explains_each_finding_and_ends_with_the_verdict() {
    assert_eq!(rendered(&sample(), Format::Text), include_str!("../../testdata/reports/sample.txt"));
}

#[test]
fn markdown_opens_with_the_verdict() {
    assert_eq!(rendered(&sample(), Format::Markdown), include_str!("../../testdata/reports/sample.md"));
}

#[test]
fn hundreds_of_findings_are_counted_unless_verbose() {
    let mut report = crowded(500);
    let compact = rendered(&report, Format::Text);
    assert!(compact.lines().count() < 40 && compact.contains("and 488 more"), "{compact}");
    report.verbose = true;
    assert_eq!(rendered(&report, Format::Text).matches("^^^^^^^^^^").count(), 500);
}

#[test]
fn markdown_fits_a_comment_and_says_what_it_dropped() {
    let mut report = crowded(5000);
    report.changes = vec![change("a.py", "x\n", Edit::insert(0, "line\n".repeat(200))); 500];
    let markdown = rendered(&report, Format::Markdown);
    assert!(markdown.len() <= markdown::MAX_BYTES);
    assert!(markdown.contains("and 4985 more") && markdown.contains("left out to fit a comment"));
    assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
}

#[test]
fn a_diff_is_exact_in_a_pipe_and_harmless_on_a_terminal() {
    let mut report = sample();
    report.changes = vec![change("a.py", "\u{1b}[2J\n", Edit::insert(0, "new\n"))];
    assert_eq!(rendered(&report, Format::Diff).as_bytes(), report.changes[0].exact_diff());
    let shown = shown_on(Screen { colour: true, width: Some(80) }, &report, Format::Diff);
    assert!(shown.contains("\u{1b}[32m+new") && shown.contains("\\u{1b}[2J"), "{shown:?}");
}

#[test]
fn the_summary_beside_a_diff_leaves_out_what_the_diff_fixes() {
    let mut report = crowded(1);
    report.findings.push(Finding::in_source(&RESOURCE_NOT_FOUND_CODE, at("b.py", 1), "Old code.").fixed());
    let summary = report.summary(Format::Diff, Screen::default());
    assert!(summary.contains("app/server.py:1:23") && !summary.contains("b.py"), "{summary}");
    assert!(summary.contains("2 findings (1 breaking, 1 deprecated): 1 fixed by patch."), "{summary}");
}

#[test]
fn json_counts_the_checks_that_ran() {
    let document: Value = serde_json::from_str(&rendered(&sample(), Format::Json)).unwrap();
    let checks = json!({"ran": 2, "pass": 1, "fail": 1, "not_applicable": 0, "skipped": 1, "indeterminate": 1});
    assert_eq!(document["summary"]["checks"], checks);
    assert_eq!(rendered(&sample(), Format::Jsonl).lines().count(), 2);
}

#[test]
fn foreign_text_never_becomes_an_element() {
    let report = filled_with("\"></script><img src=x onerror=alert(1)>`<img>`");
    assert!(!rendered(&report, Format::Html).contains("<img"));
}

#[test]
fn a_diff_that_gets_shared_hides_the_secrets_around_it() {
    let mut report = sample();
    report.changes = vec![change("a.py", "API_KEY = 'swordfish'\n", Edit::insert(0, "new\n"))];
    for format in [Format::Markdown, Format::Html] {
        let page = rendered(&report, format);
        assert!(page.contains("API_KEY") && !page.contains("swordfish"), "{page}");
    }
}

#[test]
fn no_format_shows_a_secret_from_any_part_of_a_masked_report() {
    let url = "git+https://ann:swordfish@git.example/a.git";
    let mut report = filled_with("a.py");
    (report.headline, report.target) = (url.into(), url.into());
    report.findings[0] = Finding::in_source(&ROOTS_DEPRECATED, at("a.py", 1), url).remediation(url).fixed();
    report.rules[0].reason = url.into();
    report.sections.push(Section::Table { title: url.into(), columns: vec!["a"], rows: vec![vec![url.into()]] });
    report.changes = vec![change("a.py", "x\n", Edit::insert(0, url))];
    report.set("packages", json!([{"declared": url, "path": "sk-a-folder-with-a-long-name"}]));
    report.mask_secrets();
    for format in [Format::Jsonl, Format::Json, Format::Text, Format::Markdown, Format::Sarif, Format::Html] {
        assert!(!rendered(&report, format).contains("swordfish"), "{format:?}");
    }
    assert!(rendered(&report, Format::Json).contains("sk-a-folder") && rendered(&report, Format::Diff).contains(url));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn foreign_text_never_drives_a_terminal(text in "[a `|<é日\t\r\n\u{1b}\u{9b}\u{202e}]{0,200}", width in 0..120usize) {
        let report = filled_with(&text);
        for format in [Format::Text, Format::Markdown, Format::Html, Format::Diff] {
            let shown = shown_on(Screen { colour: false, width: Some(width) }, &report, format);
            prop_assert_eq!(shown.find(['\u{1b}', '\u{9b}', '\r', '\u{202e}']), None);
        }
    }
}

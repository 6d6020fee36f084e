//! Each planted flaw gives exactly its own findings, so every rule both fires and stays quiet.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{Over, analyze_fully, fixture, found, mock, outcome};
use crate::support::toolchain::require;

struct Case {
    flaw: String,
    over: Over,
    verdict: String,
    findings: String,
    flags: String,
}

fn cases() -> Vec<Case> {
    let table = std::fs::read_to_string(fixture("mock/flaws.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let cases = rows.flat_map(|row| {
        row[1].split(',').map(move |transport| Case {
            flaw: row[0].to_owned(),
            over: if transport == "http" { Over::Http } else { Over::Stdio },
            verdict: row[2].to_owned(),
            findings: row[3].trim_start_matches('-').to_owned(),
            flags: row.get(4).copied().unwrap_or_default().to_owned(),
        })
    });
    cases.collect()
}

/// `FLAW=name` runs one row.
#[test]
fn each_flaw_gives_its_findings_and_no_others() {
    require!("python3");
    let chosen = |case: &&Case| std::env::var("FLAW").ok().is_none_or(|flaws| flaws.split(',').any(|f| f == case.flaw));
    let wrong: Vec<_> = cases().par_iter().filter(chosen).filter_map(mismatch).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn mismatch(case: &Case) -> Option<String> {
    let flags: Vec<_> = case.flags.split_whitespace().collect();
    let output = analyze_fully(&mock(&case.flaw), case.over, "mock/calls.jsonl", &flags);
    let report = output.json();
    let is_right = report["verdict"] == case.verdict.as_str()
        && found(&output) == case.findings
        && output.code == i32::from(case.verdict != "ready");
    let observed: Vec<_> = output.findings().iter().map(|f| format!("{} {}", f["rule"], f["observed"])).collect();
    (!is_right).then(|| format!("{} over {:?}: {}\n  {}", case.flaw, case.over, output.stderr, observed.join("\n  ")))
}

/// A rule that was merely skipped on the correct server would have no quiet side.
#[test]
fn the_correct_server_exercises_and_passes_each_rule_that_a_flaw_trips() {
    require!("python3");
    let runs = [
        ("none", Over::Stdio),
        ("none", Over::Http),
        ("dual", Over::Http),
        ("logging", Over::Http),
        ("polite", Over::Http),
    ];
    let flags = ["--advice", "--include-deprecated-rules"];
    let reports = runs.map(|(flaw, over)| analyze_fully(&mock(flaw), over, "mock/calls.jsonl", &flags).json());
    // The wire can show that these are used, and never that they are not.
    let unprovable = ["roots-deprecated", "sampling-deprecated", "includecontext-values-deprecated"];
    let tripped: BTreeSet<_> =
        cases().iter().flat_map(|case| case.findings.split_whitespace()).map(String::from).collect();
    let never_passed = |rule: &&String| reports.iter().all(|report| outcome(report, rule)["outcome"] != "pass");
    assert_eq!(tripped.iter().filter(never_passed).map(String::as_str).collect::<BTreeSet<_>>(), unprovable.into());

    let passed =
        reports.iter().flat_map(|report| report["rules"].as_array().unwrap()).filter(|rule| rule["outcome"] == "pass");
    let untripped: Vec<_> =
        passed.map(|rule| rule["id"].as_str().unwrap()).filter(|id| !tripped.contains(*id)).collect();
    assert_eq!(untripped, Vec::<&str>::new(), "add a row to flaws.tsv for each");
}

//! The report of `verify`. Its sections are written to serve as the description of a pull request.

mod description;

use serde_json::{Value, json};

use super::comparison;
use crate::analyze::Verdict;
use crate::finding::{RuleOutcome, SPEC_TARGET};
use crate::patch::Package;
use crate::report::{Conclusion, Report, Section, View, count, nonzero};
use crate::snapshot::{Comparison, Likeness, name_wires};
use crate::verify::{CheckKind, CheckStatus, Goal, Proof, Standing, Verification};
use description::Description;

impl Report {
    pub(crate) fn of_verification(verification: Verification, target: String, view: &View, verbose: bool) -> Self {
        let proofs = &verification.proofs;
        let mut all = Comparison::default();
        for proof in proofs {
            all.merge(proof.comparison.clone(), (proofs.len() > 1).then_some(&proof.name));
        }
        let conclusion = proofs.iter().map(conclusion).max().unwrap_or(Conclusion::Unsettled);
        let mut report = Self::new("verify", "mcp-migrate/verify/v1", target, conclusion, headline(&verification));
        set_fields(&mut report, &verification, &all);
        report.verbose = verbose;
        report.sections = Description { verification: &verification, all: &all, verbose }.sections();
        report.sections.extend((proofs.len() > 1).then(|| table(&verification)));
        report.findings = proofs.iter().flat_map(|proof| &proof.findings).cloned().collect();
        report.rules = RuleOutcome::merged(proofs.iter().flat_map(|proof| &proof.rules).cloned().collect());
        report.changes = verification.changes.into_iter().flatten().collect();
        report.changes.sort_by(|a, b| a.path.cmp(&b.path));
        report.changes.iter_mut().for_each(|change| change.path = view.show(&change.path));
        view.relocate(&mut report.findings);
        report.base = view.foreign_base().map(str::to_owned);
        report
    }
}

fn conclusion(proof: &Proof) -> Conclusion {
    let has_fault = proof.findings.iter().any(|finding| finding.is_blocking());
    match proof.standing {
        Standing::Unsettled => Conclusion::Unsettled,
        Standing::Failed => Conclusion::Faulty,
        _ if has_fault => Conclusion::Faulty,
        _ if proof.manual_work.is_empty() => Conclusion::Clear,
        _ => Conclusion::Caution,
    }
}

fn headline(verification: &Verification) -> String {
    let mut lines = match verification.proofs.as_slice() {
        [only] => verdict_lines(only),
        all => {
            let having = |standing| all.iter().filter(|proof| proof.standing == standing).count();
            let others = [
                (having(Standing::Failed), "failed"),
                (having(Standing::Unsettled), "with no verdict"),
                (having(Standing::Unchanged), "unchanged"),
            ];
            let tally =
                [format!("{} of {} proven", having(Standing::Proven), count(all.len(), "unit")), nonzero(others)];
            vec![format!("{}.", tally.join("; ").trim_end_matches("; "))]
        }
    };
    let files = verification.changes.iter().map(Vec::len).sum();
    if verification.goal == Goal::Finish {
        lines.push(match (files, verification.is_written) {
            (0, true) => "Nothing was written.".to_owned(),
            (0, false) => "--write would write nothing.".to_owned(),
            (_, true) => format!("Wrote {}.", count(files, "file")),
            (_, false) => format!("--write would write {}.", count(files, "file")),
        });
    }
    lines.join("\n")
}

fn verdict_lines(proof: &Proof) -> Vec<String> {
    let mut lines = Vec::new();
    if proof.is_broken {
        lines.push(format!("BROKEN: the migrated server {}.", breakage(proof)));
    } else {
        lines.push(comparison::headline(&proof.comparison, proof.likeness()));
        let left = match proof.manual_work.len() {
            0 => String::new(),
            sites => format!(", and `patch` leaves {} for a person", count(sites, "site")),
        };
        lines.push(match proof.readiness {
            Some(Verdict::Ready) => format!("READY for {SPEC_TARGET}{left}."),
            Some(Verdict::NotReady) => format!("NOT READY for {SPEC_TARGET}{left}."),
            _ => format!("NO VERDICT on readiness: {}", proof.readiness_problem.as_deref().unwrap_or_default()),
        });
    }
    if !proof.checks.is_empty() {
        lines.push(format!("Own checks: {}.", check_tally(proof)));
    }
    lines
}

fn breakage(proof: &Proof) -> &'static str {
    if proof.starts.is_empty() { "does not build" } else { "does not start" }
}

fn check_tally(proof: &Proof) -> String {
    let having = |status| proof.checks.iter().filter(|check| check.status == status).count();
    nonzero([
        (having(CheckStatus::Regressed), "newly failing"),
        (having(CheckStatus::AlreadyFailing), "failing as before"),
        (having(CheckStatus::Passed), "passing"),
    ])
}

fn table(verification: &Verification) -> Section {
    let row = |proof: &Proof| {
        let has_run = proof.readiness.is_some();
        let answers = match proof.likeness() {
            _ if proof.is_broken => breakage(proof).to_owned(),
            _ if !has_run => String::new(),
            Likeness::Same => format!("same, in {}", count(proof.comparison.calls, "call")),
            Likeness::Different => count(proof.comparison.breaking(), "difference"),
            Likeness::Incomplete => "incomplete".to_owned(),
        };
        let readiness = proof.readiness.map(|verdict| json!(verdict).as_str().unwrap_or_default().replace('-', " "));
        let result = if is_written(verification, proof) { "written" } else { proof.standing.name() };
        let status = proof.packages.iter().map(|package| package.status()).max().map(|status| status.name().to_owned());
        let cells = [
            proof.name.clone(),
            status.unwrap_or_default(),
            name_wires(&proof.comparison.wires),
            answers,
            readiness.unwrap_or_default(),
            check_tally(proof),
            result.to_owned(),
        ];
        cells.map(|cell| if cell.is_empty() { "-".to_owned() } else { cell }).to_vec()
    };
    Section::Table {
        title: "Units".to_owned(),
        columns: vec!["Unit", "Patch", "Transports", "Answers", "Readiness", "Own checks", "Result"],
        rows: verification.proofs.iter().map(row).collect(),
    }
}

fn is_written(verification: &Verification, proof: &Proof) -> bool {
    verification.is_written && proof.standing == Standing::Proven && !proof.changed.is_empty()
}

fn set_fields(report: &mut Report, verification: &Verification, all: &Comparison) {
    let proofs = &verification.proofs;
    let judged: Vec<_> = proofs.iter().filter(|proof| proof.standing != Standing::Unchanged).collect();
    let worst = |verdict: &Verdict| Conclusion::from(*verdict);
    report.set("verdict", judged.iter().map(|proof| readiness(proof)).max_by_key(worst).unwrap_or(Verdict::Incomplete));
    report.set("base", &verification.base);
    let finished = verification.changes.iter().flatten().map(|change| &change.path);
    let mut changed: Vec<_> = match verification.goal {
        Goal::Finish => finished.collect(),
        Goal::Compare | Goal::Check => proofs.iter().flat_map(|proof| &proof.changed).collect(),
    };
    changed.sort();
    report.set("written", verification.is_written && !changed.is_empty());
    report.set("changed", changed);
    let at_root = |package: &Package| Package {
        path: if package.path.is_empty() { ".".to_owned() } else { package.path.clone() },
        ..package.clone()
    };
    report.set("packages", Vec::from_iter(proofs.iter().flat_map(|proof| &proof.packages).map(at_root)));
    report.set("tests", proofs.iter().filter_map(|proof| proof.status_of(CheckKind::Tests)).max());

    let has = |likeness| judged.iter().any(|proof| proof.likeness() == likeness);
    let is_whole = !judged.is_empty() && judged.iter().all(|proof| proof.readiness.is_some());
    let likeness = if has(Likeness::Different) {
        Likeness::Different
    } else if has(Likeness::Incomplete) || !is_whole {
        Likeness::Incomplete
    } else {
        Likeness::Same
    };
    report.set("comparison", comparison::fields(all, likeness));
    report.set("units", Vec::from_iter(proofs.iter().map(|proof| unit(verification, proof))));
}

fn readiness(proof: &Proof) -> Verdict {
    if proof.is_broken || proof.reason.is_some() {
        Verdict::NotReady
    } else {
        proof.readiness.unwrap_or(Verdict::Unreachable)
    }
}

fn unit(verification: &Verification, proof: &Proof) -> Value {
    let starts = proof.starts.iter().map(|(command, wire)| json!({"command": command, "transport": wire}));
    json!({
        "name": proof.name,
        "result": proof.standing,
        "written": is_written(verification, proof),
        "starts": Vec::from_iter(starts),
        "checks": proof.checks,
        "not_proven": proof.gaps,
        "problem": proof.problem.as_deref().map(without_log).or(proof.reason.clone()),
    })
}

/// A program's own output is for the terminal, and is kept out of reports.
fn without_log(problem: &str) -> String {
    problem.lines().filter(|line| !line.starts_with("  | ")).collect::<Vec<_>>().join(". ")
}

//! What changed, what clients will notice, what was proven and what was not.

use std::collections::BTreeMap;

use super::super::comparison::{self, notes};
use crate::analyze::Verdict;
use crate::finding::SPEC_TARGET;
use crate::patch::rules::SDK_OUTDATED;
use crate::report::{Section, count};
use crate::snapshot::{Comparison, Likeness, name_clients, name_wires};
use crate::verify::{CheckKind, CheckStatus, Checked, Goal, Proof, Standing, Verification};

pub(super) struct Description<'a> {
    pub(super) verification: &'a Verification,
    /// The comparisons of all units together.
    pub(super) all: &'a Comparison,
    pub(super) verbose: bool,
}

impl Description<'_> {
    pub(super) fn sections(&self) -> Vec<Section> {
        let verbose = self.verbose;
        let mut sections = vec![
            notes("What changed", self.changes(), true),
            notes("What clients will notice", self.noticed(), verbose),
            notes("What was proven", self.for_each_unit(proven), true),
            notes("What was not proven", self.not_proven(), true),
        ];
        sections.extend(comparison::exceptions(self.all, verbose));
        sections.push(notes("Work that `patch` leaves for a person", self.for_each_unit(manual_work), verbose));
        sections
    }

    /// The lines of every unit, each with the unit's name when there are several.
    fn for_each_unit(&self, lines: impl Fn(&Proof) -> Vec<String>) -> Vec<String> {
        let proofs = &self.verification.proofs;
        let named =
            |proof: &Proof, line: String| if proofs.len() > 1 { format!("{}: {line}", proof.name) } else { line };
        proofs.iter().flat_map(|proof| lines(proof).into_iter().map(|line| named(proof, line))).collect()
    }

    fn changes(&self) -> Vec<String> {
        let Verification { base, proofs, goal, changes, .. } = self.verification;
        let is_shown = |proof: &Proof| *goal != Goal::Finish || proof.standing == Standing::Proven;
        let mut lines = self.for_each_unit(|proof| if is_shown(proof) { edits(proof) } else { Vec::new() });
        if let Some(base) = base {
            lines.push(format!("The project as it is was compared with `{base}`."));
        } else if proofs.iter().all(|proof| proof.changed.is_empty()) {
            lines.push("Nothing, since `patch` has no edit. If it is already migrated, name the commit before that with --base.".to_owned());
        }
        let is_patched = |path: &String| proofs.iter().any(|proof| proof.changed.contains(path));
        let locks = changes.iter().flatten().filter(|change| !is_patched(&change.path));
        lines.extend(locks.map(|lock| format!("`{}` is refreshed by the project's own tool.", lock.path)));
        lines
    }

    fn noticed(&self) -> Vec<String> {
        let mut lines = self.for_each_unit(|proof| {
            let has_change = !proof.changed.is_empty() || self.verification.base.is_some();
            if proof.standing != Standing::Proven || proof.readiness != Some(Verdict::Ready) || !has_change {
                return Vec::new();
            }
            let old = if proof.comparison.clients.contains(&"old") { ", and older ones still are" } else { "" };
            vec![format!("Clients of {SPEC_TARGET} are served{old}.")]
        });
        let warnings = self
            .all
            .differences
            .iter()
            .map(|found| format!("{}: {} [{}]", found.subject, found.summary, found.rule.id));
        lines.extend(warnings);
        lines.extend(
            comparison::harmless(self.all, self.verbose)
                .into_iter()
                .map(|line| format!("Harmless, from the SDK: {line}")),
        );
        lines
    }

    fn not_proven(&self) -> Vec<String> {
        let mut lines = self.for_each_unit(|proof| gaps(proof, self.verification.goal));
        if self.all.calls == 0 && !self.all.wires.is_empty() {
            let advice = "Most regressions show only in a call: pass --calls FILE or --allow-mutating-probes";
            lines.push(format!(
                "No call was made, so no handler of the {} ran. {advice}.",
                count(self.all.tools.len(), "tool")
            ));
        }
        if let [first, ..] = self.verification.left_out.as_slice() {
            let files = count(self.verification.left_out.len(), "file");
            lines
                .push(format!("`patch` would also change {files} that the command does not start, such as `{first}`."));
        }
        lines
    }
}

fn edits(proof: &Proof) -> Vec<String> {
    if proof.changed.is_empty() {
        return Vec::new();
    }
    let mut sdks: Vec<_> = proof.packages.iter().map(|package| format!("`{}`", package.sdk)).collect();
    sdks.sort();
    sdks.dedup();
    let files = count(proof.changed.len(), "file");
    let mut lines = vec![format!("The code on {} moves to {SPEC_TARGET}, in {files}.", sdks.join(" and "))];
    let mut sites = BTreeMap::<_, usize>::new();
    for fix in proof.fixes.iter().filter(|fix| fix.rule != &SDK_OUTDATED) {
        *sites.entry(fix.rule.title).or_default() += 1;
    }
    // A further line of an entry is shown as its detail.
    lines[0].extend(sites.iter().map(|(title, number)| format!("\n{title} ({})", count(*number, "site"))));
    lines
}

fn proven(proof: &Proof) -> Vec<String> {
    let (mut lines, comparison) = (Vec::new(), &proof.comparison);
    if proof.readiness.is_some() && proof.likeness() == Likeness::Same {
        let what = if comparison.calls == 0 { "definitions" } else { "definitions and answers" };
        let (clients, wires) = (name_clients(&comparison.clients), name_wires(&comparison.wires));
        let calls =
            if comparison.calls == 0 { String::new() } else { format!(" {}", comparison::coverage(comparison)) };
        lines.push(format!("The {what} are the same as before for {clients}, over {wires}.{calls}"));
    }
    if proof.readiness == Some(Verdict::Ready) && !proof.is_broken {
        let mut commands: Vec<_> = proof.starts.iter().map(|(command, _)| format!("`{command}`")).collect();
        commands.dedup();
        lines.push(format!("It is READY for {SPEC_TARGET}, started as {}.", commands.join(" and as ")));
    }
    let passing = proof.checks.iter().filter(|check| check.status == CheckStatus::Passed);
    let passing: Vec<_> = passing.map(|check| format!("`{}`", check.command)).collect();
    if !passing.is_empty() {
        lines.push(format!("Its own checks pass: {}.", passing.join(", ")));
    }
    lines
}

fn gaps(proof: &Proof, goal: Goal) -> Vec<String> {
    let mut lines = proof.gaps.clone();
    if proof.standing != Standing::Unchanged {
        lines.extend(proof.reason.iter().map(|reason| format!("Not run, since {reason}.")));
    }
    lines.extend(proof.problem.as_deref().map(|problem| format!("No verdict: {}", super::without_log(problem))));
    lines.extend(proof.checks.iter().filter(|check| check.status == CheckStatus::AlreadyFailing).map(already_failing));
    if goal >= Goal::Check && proof.readiness.is_some() && proof.status_of(CheckKind::Tests).is_none() {
        lines.push("No tests were run. --test COMMAND names them.".to_owned());
    }
    lines
}

fn already_failing(check: &Checked) -> String {
    let Checked { command, before, after, .. } = check;
    if *after == 0 {
        return format!("`{command}` fails on both sides, so it says nothing.");
    }
    format!("`{command}` fails on both sides: {} before, {after} now, none of them new.", count(*before, "failure"))
}

fn manual_work(proof: &Proof) -> Vec<String> {
    let unlisted =
        proof.manual_work.iter().filter(|site| !proof.findings.iter().any(|found| found.source == site.source));
    let line = |finding: &crate::finding::Finding| {
        finding.location().map(|at| format!("{}:{}: {} [{}]", at.path, at.line, finding.message, finding.rule.id))
    };
    unlisted.filter_map(line).collect()
}

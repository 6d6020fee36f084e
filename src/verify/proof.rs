//! What a run found out, and the verdict that follows from it.

use serde::Serialize;

use super::rules::{BUILD_REGRESSED, START_REGRESSED};
use super::units::Unit;
use super::{CheckKind, CheckStatus, Checked, Goal, Request};
use crate::analyze::Verdict;
use crate::edit::FileChange;
use crate::finding::{Finding, Outcome, RuleOutcome};
use crate::patch::Package;
use crate::snapshot::{Comparison, Likeness, Wire};
use crate::workspace::Writer;

/// Paths start at the workspace's root, and nothing here holds a secret.
pub(crate) struct Verification {
    pub(crate) goal: Goal,
    pub(crate) base: Option<String>,
    /// Sorted by name.
    pub(crate) proofs: Vec<Proof>,
    /// The finished changes of the proven units. Each is written wholly or not at all.
    pub(crate) changes: Vec<Vec<FileChange>>,
    /// The files that `patch` would change in units that the given command does not start.
    pub(crate) left_out: Vec<String>,
    pub(crate) is_written: bool,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Standing {
    /// It is on a new SDK already, and was not run.
    Unchanged,
    Proven,
    Failed,
    /// A step failed that says nothing about the migration, or something could not be compared.
    #[default]
    #[serde(rename = "no-verdict")]
    Unsettled,
}

impl Standing {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unchanged => "unchanged",
            Self::Proven => "proven",
            Self::Failed => "failed",
            Self::Unsettled => "no verdict",
        }
    }
}

/// All that is known of one unit.
#[derive(Default)]
pub(crate) struct Proof {
    /// The folders of its packages.
    pub(crate) name: String,
    pub(crate) standing: Standing,
    pub(crate) packages: Vec<Package>,
    /// The files that `patch` changes.
    pub(crate) changed: Vec<String>,
    /// What `patch` fixes, and what it leaves for a person.
    pub(crate) fixes: Vec<Finding>,
    pub(crate) manual_work: Vec<Finding>,
    /// Each command that was compared, with its transport.
    pub(crate) starts: Vec<(String, Wire)>,
    pub(crate) comparison: Comparison,
    /// Of the migrated servers: the worst verdict, and why it is none.
    pub(crate) readiness: Option<Verdict>,
    pub(crate) readiness_problem: Option<String>,
    pub(crate) checks: Vec<Checked>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) rules: Vec<RuleOutcome>,
    /// What a reader should know was not shown, in sentences.
    pub(crate) gaps: Vec<String>,
    /// The migrated side does not build, or does not start.
    pub(crate) is_broken: bool,
    /// It is not ready, and the user left out every rule that says why.
    pub(crate) is_unready_unexplained: bool,
    /// Why it was not run.
    pub(crate) reason: Option<String>,
    /// The step that failed, with the end of its log.
    pub(crate) problem: Option<String>,
}

impl Proof {
    pub(super) fn of(unit: &Unit) -> Self {
        let is_manual = |finding: &&Finding| finding.is_blocking() && !finding.autofix;
        Self {
            name: unit.name.clone(),
            packages: unit.packages.clone(),
            changed: unit.changes.iter().map(|change| change.path.clone()).collect(),
            fixes: unit.findings.iter().filter(|finding| finding.autofix).cloned().collect(),
            manual_work: unit.findings.iter().filter(is_manual).cloned().collect(),
            ..Self::default()
        }
    }

    pub(super) fn without_a_run(unit: &Unit, is_one_of_many: bool) -> Self {
        let mut proof = Self::of(unit);
        let (standing, reason) = unit.why_not_run.clone().unwrap_or_default();
        proof.standing = standing;
        if standing == Standing::Unsettled {
            proof.problem = Some(reason);
            return proof;
        }
        proof.reason = Some(reason);
        proof.findings.clone_from(&proof.manual_work);
        proof.name_findings(is_one_of_many);
        proof
    }

    pub(super) fn name_findings(&mut self, is_one_of_many: bool) {
        if is_one_of_many {
            self.findings.iter_mut().for_each(|finding| finding.server = Some(self.name.clone()));
        }
    }

    pub(super) fn add_breakage(&mut self, findings: Vec<Finding>) {
        self.is_broken |= !findings.is_empty();
        self.findings.extend(findings);
    }

    /// Gives the unit its standing, once all the evidence is in.
    pub(super) fn settle(&mut self, request: &Request, is_one_of_many: bool) {
        self.add_own_outcomes(request);
        self.findings.retain(|finding| request.selection.includes(finding.rule));
        // A client that used to fall back would pick the new revision, and fail at these sites.
        if request.goal == Goal::Finish {
            let unaccepted = self.manual_work.iter().filter(|site| !request.patch.accepted.contains(site.rule.id));
            self.findings.extend(unaccepted.cloned());
        }
        self.name_findings(is_one_of_many);
        let is_failed = self.is_broken || self.is_unready_unexplained || (request.objects_to)(&self.findings);
        // A difference that the user accepts must not hide what could not be compared.
        let has_gap = request.goal == Goal::Finish && !is_failed && !self.comparison.not_compared.is_empty();
        self.standing = if !self.is_settled() || has_gap {
            Standing::Unsettled
        } else if is_failed {
            Standing::Failed
        } else {
            Standing::Proven
        };
    }

    fn is_settled(&self) -> bool {
        let has_verdict = self.readiness.is_some_and(Verdict::is_settled) && self.likeness() != Likeness::Incomplete;
        self.problem.is_none() && (self.is_broken || has_verdict)
    }

    fn is_not_ready(&self) -> bool {
        self.readiness == Some(Verdict::NotReady)
    }

    pub(crate) fn likeness(&self) -> Likeness {
        if self.is_broken { Likeness::Different } else { self.comparison.likeness(self.is_not_ready()) }
    }

    /// The worst status of the checks of this kind; `None` if there was none.
    pub(crate) fn status_of(&self, kind: CheckKind) -> Option<CheckStatus> {
        self.checks.iter().filter(|check| check.kind == kind).map(|check| check.status).max()
    }

    fn add_own_outcomes(&mut self, request: &Request) {
        for rule in [&BUILD_REGRESSED, &START_REGRESSED] {
            if self.findings.iter().any(|finding| finding.rule == rule) {
                self.rules.push(RuleOutcome::new(rule, Outcome::Fail, ""));
            } else if !self.is_broken && self.problem.is_none() {
                self.rules.push(RuleOutcome::new(rule, Outcome::Pass, ""));
            }
        }
        for kind in CheckKind::ALL {
            let (outcome, reason) = match self.status_of(kind) {
                Some(CheckStatus::Regressed) => (Outcome::Fail, ""),
                Some(CheckStatus::Passed) => (Outcome::Pass, ""),
                Some(CheckStatus::AlreadyFailing) => (Outcome::Skipped, "it already failed before the migration"),
                None if request.goal == Goal::Compare => {
                    (Outcome::Skipped, "pass --checks to run the project's own checks")
                }
                None => (Outcome::NotApplicable, "the project has no such check"),
            };
            self.rules.push(RuleOutcome::new(kind.rule(), outcome, reason));
        }
        self.rules.retain(|result| request.selection.includes(result.rule));
        self.rules = RuleOutcome::merged(std::mem::take(&mut self.rules));
    }
}

impl Verification {
    pub(super) fn new(goal: Goal, base: Option<String>) -> Self {
        Self { goal, base, proofs: Vec::new(), changes: Vec::new(), left_out: Vec::new(), is_written: false }
    }

    /// Whether the run fails even if the user's gate passes every finding.
    pub(crate) fn fails_by_itself(&self) -> bool {
        let is_left = |proof: &Proof| {
            proof.standing == Standing::Failed && (self.goal == Goal::Finish || proof.findings.is_empty())
        };
        self.proofs.iter().any(|proof| proof.is_unready_unexplained || is_left(proof))
    }

    /// A change that cannot be written stops no other.
    pub(super) fn write(&mut self, writer: &Writer) {
        for change in std::mem::take(&mut self.changes) {
            let Err(error) = writer.write(&change) else {
                self.changes.push(change);
                continue;
            };
            let is_in_it = |proof: &&mut Proof| {
                change.iter().any(|file| proof.changed.contains(&file.path)) || proof.changed.is_empty()
            };
            for proof in self.proofs.iter_mut().filter(is_in_it).filter(|proof| proof.standing == Standing::Proven) {
                proof.standing = Standing::Unsettled;
                proof.problem = Some(format!("it was proven, and nothing of it was written: {error:#}"));
            }
        }
        self.is_written = true;
    }
}

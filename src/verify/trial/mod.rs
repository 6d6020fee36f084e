//! The order of the steps for one unit, from two prepared copies to its proof.

mod server;

use anyhow::ensure;

use super::prepare::{Installed, Prepared};
use super::rules::TESTS_REGRESSED;
use super::step::{Failure, Steps};
use super::units::{Member, Unit};
use super::{CheckKind, CheckStatus, Goal, Proof, Request, checks};
use crate::finding::Finding;
use crate::patch::Plan;
use crate::snapshot::{Comparison, Difference};
use server::Studied;

/// What an installer prints when the requirements or the code are at fault, and not the network.
const OWN_FAULTS: [&str; 7] = [
    "ERESOLVE",
    "ERR_PNPM_PEER_DEP",
    "No solution found",
    "ResolutionImpossible",
    "version solving failed",
    "but does not contain package",
    "error TS",
];

pub(super) struct Trial<'a> {
    pub(super) request: &'a Request<'a>,
    pub(super) old: &'a Prepared<'a>,
    /// What `patch` finds in the old copy.
    pub(super) old_plan: &'a Plan,
    pub(super) steps: &'a Steps<'a>,
}

/// A first look at the old servers of a unit.
pub(super) struct Study<'u> {
    pub(super) unit: &'u Unit,
    /// For each member, in order. `None` for a library.
    servers: Vec<Option<Studied>>,
}

impl Trial<'_> {
    pub(super) async fn study<'u>(&self, unit: &'u Unit) -> anyhow::Result<Study<'u>> {
        let mut servers = Vec::new();
        for member in &unit.members {
            if let Some(failure) = &self.old.package(member)?.install_failure {
                return Err(failure.clone().into());
            }
            servers.push(if member.starts.is_empty() { None } else { Some(self.study_server(member).await?) });
        }
        Ok(Study { unit, servers })
    }

    /// Adds to `proof` all that the migrated copy shows.
    pub(super) async fn compare(
        &self,
        study: &Study<'_>,
        migrated: &Prepared<'_>,
        proof: &mut Proof,
    ) -> anyhow::Result<()> {
        let has_many_servers = study.servers.iter().flatten().count() > 1;
        for (member, server) in study.unit.members.iter().zip(&study.servers) {
            let package = migrated.package(member)?;
            if let Some(failure) = &package.install_failure {
                ensure!(OWN_FAULTS.iter().any(|sign| failure.log.contains(sign)), failure.clone());
                self.steps.quote(&failure.log);
                proof.add_breakage(self.redacted(checks::build_errors(failure, None, package)));
                continue;
            }
            let mut comparison = Comparison::default();
            let has_built = self.compare_builds(member, package, proof)?;
            if let Some(server) = server.as_ref().filter(|_| has_built) {
                comparison = self.compare_server(member, server, migrated, proof).await?;
            }
            self.check(member, migrated, &mut comparison, proof).await?;
            self.note_leftovers(package, proof)?;

            comparison.select(&self.request.selection);
            proof.findings.splice(..0, comparison.findings(&self.label(member)));
            if !comparison.wires.is_empty() {
                proof.rules.extend(comparison.outcomes(&self.request.selection));
            }
            proof.comparison.merge(comparison, has_many_servers.then_some(&member.name));
        }
        Ok(())
    }

    /// What findings call the server. The command in the copy would name another folder on every run.
    fn label(&self, member: &Member) -> String {
        if member.settings.has_command() { member.settings.target.label() } else { member.name.clone() }
    }

    fn redacted(&self, findings: Vec<Finding>) -> Vec<Finding> {
        findings.into_iter().map(|finding| self.steps.redact(finding)).collect()
    }

    /// Whether the migrated build is no worse than the old one.
    fn compare_builds(&self, member: &Member, migrated: &Installed, proof: &mut Proof) -> anyhow::Result<bool> {
        let Some(failure) = &migrated.build_failure else { return Ok(true) };
        ensure!(failure.has_ended, Failure::clone(failure));
        let errors = checks::build_errors(failure, Some(self.old.package(member)?), migrated);
        if errors.is_empty() {
            let note = format!(
                "The build fails with and without the migration ({}), with no new compiler error.",
                failure.cause
            );
            proof.gaps.push(self.steps.scrub(&note));
            return Ok(true);
        }
        if errors.iter().all(|error| error.location().is_none()) {
            self.steps.quote(&failure.log);
        }
        proof.add_breakage(self.redacted(errors));
        Ok(false)
    }

    async fn check(
        &self,
        member: &Member,
        migrated: &Prepared<'_>,
        comparison: &mut Comparison,
        proof: &mut Proof,
    ) -> anyhow::Result<()> {
        let mut results = checks::compare(member, self.old, migrated, &self.request.selection, self.steps).await?;
        let tests = results.checks.iter().find(|check| check.kind == CheckKind::Tests);
        // Programs read the result of `--test` among the comparison's differences.
        if let Some(tests) =
            tests.filter(|tests| member.settings.test.is_some() && tests.status == CheckStatus::Regressed)
        {
            results.findings.retain(|finding| finding.rule != &TESTS_REGRESSED || finding.location().is_some());
            let before = if tests.before == 0 { "they passed before" } else { "fewer failed before" };
            comparison.differences.push(Difference {
                rule: &TESTS_REGRESSED,
                subject: "the tests".to_owned(),
                summary: format!("{before}, and now `{}` {}", tests.command, tests.ending),
                lines: Vec::new(),
                clients: Vec::new(),
                wires: Vec::new(),
            });
        }
        // The build and the type check often run the same compiler, and members may share a check.
        let said = |finding: &Finding| {
            (finding.location().cloned(), finding.message.split_once("`: ").map(|(_, rest)| rest.to_owned()))
        };
        let mut findings = self.redacted(results.findings);
        findings.retain(|new| {
            !proof.findings.iter().any(|old| old == new || (new.location().is_some() && said(old) == said(new)))
        });
        proof.findings.extend(findings);
        proof.checks.extend(results.checks);
        proof.gaps.extend(results.not_run);
        Ok(())
    }

    /// What a finished change would still lack.
    fn note_leftovers(&self, package: &Installed, proof: &mut Proof) -> anyhow::Result<()> {
        let Some(toolchain) = package.toolchain.as_ref().filter(|_| self.request.goal == Goal::Finish) else {
            return Ok(());
        };
        // The journal cannot delete files, and new requirements beside old vendored code do not build.
        ensure!(
            proof.is_broken || proof.changed.is_empty() || !toolchain.is_vendored(),
            "the module's dependencies are vendored, and `verify` does not write that folder. Run `patch --write` and \
             `go mod tidy && go mod vendor`, then `verify --checks`"
        );
        let steps = proof.packages.iter().flat_map(|package| &package.next_steps);
        let is_a_lock_of_its_own =
            |step: &&String| ["uv pip compile", "pipenv", "pdm", "conda"].iter().any(|tool| step.starts_with(tool));
        let left: Vec<_> = steps
            .filter(is_a_lock_of_its_own)
            .map(|step| format!("A lock file is not refreshed: run `{step}`."))
            .collect();
        proof.gaps.extend(left);
        Ok(())
    }
}

//! The order of the steps, from two copies to a verdict.

use std::io;

use anyhow::ensure;

use super::prepare::{Prepared, prepare};
use super::side::{SCRATCH, Side};
use super::sources::Sources;
use super::start::Start;
use super::step::{Failure, Steps, tail};
use super::toolchain::Context;
use super::{Request, Tests, Verification};
use crate::analyze::{self, Analysis};
use crate::patch::rules::SDK_OUTDATED;
use crate::patch::{Package, Plan, Status};
use crate::snapshot::rules::TESTS_REGRESSED;
use crate::snapshot::{self, Comparison, Difference, Observer, Script, Scrubber, Snapshot, Visit, client_name};
use crate::transcript::Loss;
use crate::transport::{ClientError, Dialect, Endpoint, Target};

const OLD_REMEDY: &str = "This is the server before any edit. Pass the settings that it needs with --env. If a fresh \
                          install is what breaks it, hold a Python dependency back with --old-pin; --keep leaves the copies.";
const MIGRATED_REMEDY: &str = "The old server started, so the migration broke it; --keep leaves the copies to look at.";

pub(super) struct Trial<'a> {
    pub(super) request: &'a Request,
    pub(super) start: &'a Start,
    pub(super) sources: &'a Sources,
    pub(super) steps: &'a Steps<'a>,
}

impl Trial<'_> {
    pub(super) async fn run(&self, old: Side<'_>, migrated: Side<'_>) -> anyhow::Result<Verification> {
        let mut script = self.request.script.clone();
        let mut old = prepare(old, &self.context(self.sources.old_plan()), self.steps).await?;
        let first =
            self.record(&mut old, "Observe the old server", &[Dialect::Legacy, Dialect::Modern], &mut script).await?;
        self.check_is_old(&first, &old)?;

        let mut migrated = prepare(migrated, &self.context(&self.sources.plan), self.steps).await?;
        let build_note = compare_builds(&old, &mut migrated)?;
        let visits = self.visit(&migrated, &mut script).await?;
        // Last, so that whatever drifts with the clock or with outside state has drifted here too.
        let second = self.record(&mut old, "Observe the old server again", &first.clients(), &mut script).await?;
        let mut comparison = snapshot::compare(&first.settled(&second), &visits, self.request.target.transport());
        let analysis = self.analyze(&migrated).await?;
        let tests = self.test(&old, &migrated, &mut comparison).await?;

        let plan = &self.sources.plan;
        let is_in_package = |path: &str| migrated.side.root().join(path).starts_with(&migrated.package);
        let manual = plan.findings.iter().filter(|finding| finding.is_blocking() && !finding.autofix);
        Ok(Verification {
            comparison,
            analysis,
            packages: started(plan, &migrated).cloned().collect(),
            manual_work: manual
                .filter(|finding| finding.location().is_some_and(|at| is_in_package(&at.path)))
                .cloned()
                .collect(),
            changed: plan.groups.iter().flatten().map(|change| change.path.clone()).collect(),
            base: self.sources.base.as_ref().map(|(name, _)| name.clone()),
            tests,
            build_note: build_note.map(|note| self.steps.redactor.scrub(&note)),
        })
    }

    fn context<'a>(&'a self, plan: &'a Plan) -> Context<'a> {
        Context { request: self.request, start: self.start, packages: &plan.packages }
    }

    fn target(&self, server: &Prepared) -> Target {
        match &self.request.target {
            Target::Stdio(_) => Target::Stdio(server.launch.clone()),
            Target::Http(endpoint) => {
                Target::Http(Endpoint { launch: Some(server.launch.clone()), ..endpoint.clone() })
            }
        }
    }

    fn observer<'a>(&self, server: &Prepared, reset: &'a dyn Fn() -> io::Result<()>) -> Observer<'a> {
        let side = &server.side;
        let scrubber = Scrubber::new(self.steps.redactor.clone())
            .with_place(snapshot::PROJECT, &side.root())
            .with_place("{copy}", &side.folder)
            .with_place(SCRATCH, &side.scratch);
        Observer { target: self.target(server), timeouts: self.request.timeouts, scrubber, reset }
    }

    async fn record(
        &self,
        old: &mut Prepared<'_>,
        step: &str,
        clients: &[Dialect],
        script: &mut Script,
    ) -> Result<Snapshot, Failure> {
        self.steps.announce(step);
        let recorded = self.observer(old, &|| old.reset()).record(clients, script).await;
        // A build that failed is the likelier cause.
        recorded.map_err(|error| old.build_failure.take().unwrap_or_else(|| self.failure(step, &error, OLD_REMEDY)))
    }

    async fn visit(&self, migrated: &Prepared<'_>, script: &mut Script) -> Result<Vec<Visit>, Failure> {
        let step = "Observe the migrated server";
        let announce = |client| self.steps.announce(&format!("{step} with the {} client", client_name(client)));
        let visits = self.observer(migrated, &|| migrated.reset()).visit_as_all(script, announce).await;
        visits.map_err(|error| self.failure(step, &error, MIGRATED_REMEDY))
    }

    fn failure(&self, step: &str, error: &ClientError, remedy: &str) -> Failure {
        let is_the_servers = matches!(error.loss, None | Some(Loss::Exited(_) | Loss::Timeout(_)));
        let remedy = error.loss.as_ref().filter(|_| !is_the_servers).map_or(remedy, |loss| loss.remedy());
        let log = self.steps.redactor.mask(&error.log);
        Failure { step: step.to_owned(), cause: error.cause.clone(), log, remedy: remedy.to_owned() }
    }

    /// The last guard against a command that reaches past the copy, which would compare one server with itself.
    fn check_is_old(&self, recorded: &Snapshot, old: &Prepared) -> anyhow::Result<()> {
        let plan = self.sources.old_plan();
        let has_old_sdk = plan.findings.iter().any(|finding| finding.rule == &SDK_OUTDATED);
        let packages: Vec<_> = started(plan, old).collect();
        let is_all_old = !packages.is_empty() && packages.iter().all(|package| package.status() == Status::Migrated);
        ensure!(
            !(recorded.new_client.is_some() && has_old_sdk && is_all_old && plan.packages.len() == packages.len()),
            "the old server already speaks 2026-07-28, though its source is on an SDK that cannot. So the command \
             runs something else, such as a stale bundle or an installed copy. Check the command, --install and --build"
        );
        Ok(())
    }

    async fn analyze(&self, migrated: &Prepared<'_>) -> io::Result<Analysis> {
        self.steps.announce("Analyze the migrated server");
        migrated.reset()?;
        let selection = self.request.selection.clone();
        let options = analyze::Options { timeouts: self.request.timeouts, selection, ..Default::default() };
        Ok(analyze::run(&self.target(migrated), &options).await)
    }

    async fn test(
        &self,
        old: &Prepared<'_>,
        migrated: &Prepared<'_>,
        comparison: &mut Comparison,
    ) -> io::Result<Option<Tests>> {
        let Some(script) = &self.request.test else { return Ok(None) };
        let context = self.context(&self.sources.plan);
        let before = old.test(script, &context, self.steps).await?;
        Ok(Some(match (before, migrated.test(script, &context, self.steps).await?) {
            (_, None) => Tests::Passed,
            (Some(_), Some(_)) => Tests::AlreadyFailing,
            (None, Some(failure)) => {
                // A program's output is for the person at the terminal, and is kept out of reports.
                tail(&failure.log).into_iter().for_each(|line| self.steps.announce(&format!("  | {line}")));
                comparison.differences.push(Difference {
                    rule: &TESTS_REGRESSED,
                    subject: "the tests".to_owned(),
                    summary: format!("they passed before, and now {}", self.steps.redactor.scrub(&failure.cause)),
                    lines: Vec::new(),
                    clients: Vec::new(),
                });
                Tests::Regressed
            }
        }))
    }
}

/// The packages of `plan` at or below the one that `server` starts.
fn started<'a>(plan: &'a Plan, server: &'a Prepared) -> impl Iterator<Item = &'a Package> {
    plan.packages.iter().filter(|package| server.side.root().join(&package.path).starts_with(&server.package))
}

/// A build may fail only as it failed before. Returns a note if it does.
fn compare_builds(old: &Prepared, migrated: &mut Prepared) -> Result<Option<String>, Failure> {
    let (before, after) = match (&old.build_failure, migrated.build_failure.take()) {
        (_, None) => return Ok(None),
        (None, Some(failure)) => return Err(failure),
        (Some(before), Some(after)) => (before, after),
    };
    let added = after.errors_beyond(before).join("\n");
    if !added.is_empty() {
        return Err(Failure { log: added, ..after });
    }
    Ok(Some(format!("The build fails with and without the migration ({}), with no new compiler error.", after.cause)))
}

//! Observes one server on each of its transports, before and after.

use anyhow::ensure;
use futures_util::FutureExt;

use super::Trial;
use crate::analyze::{self, Analysis, Verdict};
use crate::finding::{Finding, Outcome, Source};
use crate::patch::Status;
use crate::patch::rules::SDK_OUTDATED;
use crate::snapshot::{self, Comparison, Observer, Script, Scrubber, Snapshot, Wire, client_name};
use crate::transcript::Loss;
use crate::transport::{ClientError, Dialect};
use crate::verify::discover::{self, Route};
use crate::verify::prepare::{Installed, Prepared};
use crate::verify::rules::START_REGRESSED;
use crate::verify::side::SCRATCH;
use crate::verify::step::Failure;
use crate::verify::units::Member;
use crate::verify::{Proof, advice};

const OBSERVE_OLD: &str = "Observe the old server";

/// The first look at an old server.
pub(super) struct Studied {
    routes: Vec<Recorded>,
    unreached: Vec<Wire>,
}

struct Recorded {
    route: Route,
    first: Snapshot,
    /// With the calls that the first look made up.
    script: Script,
}

impl Trial<'_> {
    pub(super) async fn study_server(&self, member: &Member) -> anyhow::Result<Studied> {
        let found = discover::find(member, self.old, self.request.timeouts, self.steps).await?;
        let package = self.old.package(member)?;
        let found = found.map_err(|error| self.old_failure(OBSERVE_OLD, &error, package))?;
        let mut routes = Vec::new();
        for route in found.routes {
            let _turn = self.steps.turn(needs_a_turn(member, &route)).await;
            let mut script = member.settings.script.clone();
            let clients: &[Dialect] =
                if route.wire() == Wire::Sse { &[Dialect::Legacy] } else { &[Dialect::Legacy, Dialect::Modern] };
            let first = self.record(member, &route, OBSERVE_OLD, clients, &mut script).await?;
            self.check_is_old(&first, package)?;
            routes.push(Recorded { route, first, script });
        }
        Ok(Studied { routes, unreached: found.unreached })
    }

    pub(super) async fn compare_server(
        &self,
        member: &Member,
        studied: &Studied,
        migrated: &Prepared<'_>,
        proof: &mut Proof,
    ) -> anyhow::Result<Comparison> {
        let mut all = Comparison::default();
        for Recorded { route, first, script } in &studied.routes {
            let _turn = self.steps.turn(needs_a_turn(member, route)).await;
            let (wire, mut script) = (route.wire(), script.clone());
            proof.starts.push((self.steps.scrub(&route.command_line()), wire));
            let announce = |client| {
                let (client, wire) = (client_name(client), wire.name());
                self.steps.announce(&format!("Observe the migrated server with the {client} client, over {wire}"));
            };
            let visits = match self.observer(member, route, migrated) {
                Ok(observer) => observer.visit_as_all(&mut script, announce).await,
                Err(error) => Err(ClientError {
                    log: format!("{error:#}"),
                    ..Loss::Exited("is missing from the copy".into()).into()
                }),
            };
            let visits = match visits {
                Ok(visits) => visits,
                Err(error) => {
                    proof.add_breakage(vec![self.start_failure(member, wire, &error)?]);
                    continue;
                }
            };
            // Last, so that whatever drifts with the clock or with outside state has drifted here too.
            let second =
                self.record(member, route, "Observe the old server again", &first.clients(), &mut script).await?;
            all.merge(snapshot::compare(&first.clone().settled(&second), &visits, wire), None);
            // No new client speaks HTTP+SSE, so it decides readiness only when there is nothing else.
            if wire != Wire::Sse || studied.routes.len() == 1 {
                self.steps.announce(&format!("Analyze the migrated server, over {}", wire.name()));
                self.add_analysis(member, self.analyze(member, route, migrated).await?, proof);
            }
        }
        let unreached = |wire: &Wire| {
            format!("The source also serves {}, which was not started, and so not compared.", wire.name())
        };
        proof.gaps.extend(studied.unreached.iter().map(unreached));
        Ok(all)
    }

    fn observer<'o>(
        &'o self,
        member: &'o Member,
        route: &Route,
        copy: &'o Prepared<'o>,
    ) -> anyhow::Result<Observer<'o>> {
        let package = copy.package(member)?;
        let scrubber = Scrubber::new(member.settings.target.redactor())
            .with_place(snapshot::PROJECT, &package.side.root())
            .with_place("{copy}", &package.side.folder)
            .with_place(SCRATCH, &package.side.scratch);
        let reset = Box::new(move || copy.reset(member, self.steps).boxed_local());
        Ok(Observer { target: route.target(package)?, timeouts: self.request.timeouts, scrubber, reset: Some(reset) })
    }

    async fn record(
        &self,
        member: &Member,
        route: &Route,
        step: &str,
        clients: &[Dialect],
        script: &mut Script,
    ) -> anyhow::Result<Snapshot> {
        self.steps.announce(&format!("{step}, over {}", route.wire().name()));
        let (package, recorded) =
            (self.old.package(member)?, self.observer(member, route, self.old)?.record(clients, script).await);
        Ok(recorded.map_err(|error| self.old_failure(step, &error, package))?)
    }

    fn old_failure(&self, step: &str, error: &ClientError, package: &Installed) -> Failure {
        // A build that failed is the likelier cause.
        if let Some(failure) = &package.build_failure {
            return failure.clone();
        }
        let ecosystem = package.toolchain.as_ref().map(|toolchain| toolchain.ecosystem());
        let remedy = match &error.loss {
            Some(Loss::Unauthorized(_)) => {
                "Name its endpoint with --url, and pass credentials with --token or --header.".to_owned()
            }
            Some(loss) if !is_the_servers(error) => loss.remedy().to_owned(),
            _ => advice::for_start(ecosystem, &error.log),
        };
        self.failure(step, error, remedy)
    }

    fn failure(&self, step: &str, error: &ClientError, remedy: String) -> Failure {
        Failure {
            step: step.to_owned(),
            cause: error.cause.clone(),
            log: self.steps.mask(&error.log),
            remedy,
            ..Failure::default()
        }
    }

    /// The finding for a migrated server that serves nobody, unless something else is to blame.
    fn start_failure(&self, member: &Member, wire: Wire, error: &ClientError) -> anyhow::Result<Finding> {
        if let Some(loss) = error.loss.as_ref().filter(|_| !is_the_servers(error)) {
            return Err(self.failure("Observe the migrated server", error, loss.remedy().to_owned()).into());
        }
        self.steps.quote(&error.log);
        let message = format!("the old server started over {}, and the migrated one does not: {error}", wire.name());
        Ok(self.steps.redact(Finding::live(&START_REGRESSED, &self.label(member), message)))
    }

    /// The last guard against a command that reaches past the copy, which would compare one server with itself.
    fn check_is_old(&self, recorded: &Snapshot, old: &Installed) -> anyhow::Result<()> {
        let plan = self.old_plan;
        let has_old_sdk = plan.findings.iter().any(|finding| finding.rule == &SDK_OUTDATED);
        let is_all_old = plan.packages.iter().all(|package| {
            package.status() == Status::Migrated && old.side.root().join(&package.path).starts_with(&old.folder)
        });
        ensure!(
            !(recorded.new_client.is_some() && has_old_sdk && is_all_old),
            "the old server already speaks 2026-07-28, though its source is on an SDK that cannot. So the command \
             runs something else, such as a stale bundle or an installed copy. Check the command, --install and --build"
        );
        Ok(())
    }

    async fn analyze(&self, member: &Member, route: &Route, migrated: &Prepared<'_>) -> anyhow::Result<Analysis> {
        migrated.reset(member, self.steps).await?;
        let selection = self.request.selection.clone();
        let options = analyze::Options { timeouts: self.request.timeouts, selection, ..Default::default() };
        Ok(analyze::run(&route.target(migrated.package(member)?)?, &options).await)
    }

    fn add_analysis(&self, member: &Member, analysis: Analysis, proof: &mut Proof) {
        let stray = analysis.stray_output();
        if !stray.is_empty() {
            self.steps.announce("The server wrote this to stdout, which is for MCP only:");
            self.steps.quote(&stray.join("\n"));
        }
        if !analysis.verdict.is_settled() {
            self.steps.quote(&analysis.server_log.join("\n"));
        }
        let rank = |verdict: &Verdict| (!verdict.is_settled(), *verdict != Verdict::Ready);
        proof.readiness = proof.readiness.into_iter().chain([analysis.verdict]).max_by_key(rank);
        proof.readiness_problem = proof.readiness_problem.take().or(analysis.problem);
        // Leaving out the rule that names the cause does not make a server ready.
        proof.is_unready_unexplained |= analysis.verdict == Verdict::NotReady && analysis.findings.is_empty();
        // What a read-only analysis leaves out is for `analyze` to list.
        proof
            .rules
            .extend(analysis.outcomes.into_iter().filter(|rule| matches!(rule.outcome, Outcome::Pass | Outcome::Fail)));
        for finding in analysis.findings {
            let finding = Finding { source: Source::Live(self.label(member)), ..finding };
            if !proof.findings.contains(&finding) {
                proof.findings.push(finding);
            }
        }
    }
}

fn needs_a_turn(member: &Member, route: &Route) -> bool {
    route.wire() != Wire::Stdio || member.settings.reset.is_some()
}

/// Whether the server itself is why a client was not served, and not the command, a guard or a limit.
fn is_the_servers(error: &ClientError) -> bool {
    matches!(error.loss, None | Some(Loss::Exited(_) | Loss::Timeout(_) | Loss::NotConnected(_) | Loss::Broken(_)))
}

//! Runs the project's own type check, lint, format check and tests on both sides, and reports what is new.

mod blame;
mod diagnostics;
mod node;
mod python;
mod tools;

use std::fs::File;
use std::io::Read;

use serde::Serialize;

use super::prepare::{Installed, Prepared};
use super::rules::{BUILD_REGRESSED, FORMAT_REGRESSED, LINT_REGRESSED, TESTS_REGRESSED, TYPES_REGRESSED};
use super::step::{Failure, Steps};
use super::units::Member;
use crate::finding::{Finding, Rule, Selection};
use crate::process::{self, Launch, describe_exit};
use blame::Placed;
pub(super) use tools::{Formatter, Tools};

/// How much of a check's output is read.
const MAX_LOG_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Types,
    Lint,
    Format,
    Tests,
}

impl Kind {
    pub(crate) const ALL: [Self; 4] = [Self::Types, Self::Lint, Self::Format, Self::Tests];

    pub(crate) fn rule(self) -> &'static Rule {
        match self {
            Self::Types => &TYPES_REGRESSED,
            Self::Lint => &LINT_REGRESSED,
            Self::Format => &FORMAT_REGRESSED,
            Self::Tests => &TESTS_REGRESSED,
        }
    }
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Passed,
    /// It fails on both sides, with nothing new.
    AlreadyFailing,
    Regressed,
}

/// What became of one check.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Checked {
    pub(crate) kind: Kind,
    pub(crate) command: String,
    pub(crate) status: Status,
    /// How many diagnostics or failing tests each side has.
    pub(crate) before: usize,
    pub(crate) after: usize,
    /// How the command ended on the migrated side, as in `exited with status 1`.
    #[serde(skip)]
    pub(crate) ending: String,
}

/// One command of the project's, for one side.
pub(super) struct Check {
    kind: Kind,
    /// The same on both sides.
    name: String,
    launch: Launch,
    /// Whether the tool exits with 0 and only lists what is wrong.
    fails_by_printing: bool,
}

/// One run of a check.
#[derive(Clone)]
pub(super) struct Run {
    passed: bool,
    ending: String,
    diagnostics: Vec<Placed>,
    log: String,
}

/// The checks of one package.
#[derive(Default)]
pub(super) struct Results {
    pub(super) checks: Vec<Checked>,
    pub(super) findings: Vec<Finding>,
    /// The checks that the project has and that could not be run.
    pub(super) not_run: Vec<String>,
}

pub(super) async fn compare(
    member: &Member,
    old: &Prepared<'_>,
    migrated: &Prepared<'_>,
    selection: &Selection,
    steps: &Steps<'_>,
) -> anyhow::Result<Results> {
    let (old_tools, tools) = (Tools::to_run(old.package(member)?), Tools::to_run(migrated.package(member)?));
    let mut results = Results { not_run: tools.missing, ..Results::default() };
    let is_given = |check: &Check| check.kind == Kind::Tests && member.settings.test.is_some();
    for check in tools.checks.iter().filter(|check| selection.includes(check.kind.rule()) || is_given(check)) {
        let Some(old_check) = old_tools.checks.iter().find(|old| old.name == check.name) else {
            results.not_run.push(format!("`{}` was not run, since the old side does not have it.", check.name));
            continue;
        };
        let before = run_once(old_check, member, old, steps).await?;
        let mut after = run_once(check, member, migrated, steps).await?;
        if check.kind == Kind::Tests && judge(&before, &after).0 == Status::Regressed {
            // A test that fails only now and then is not the migration's doing.
            let again = run(check, member, migrated, steps).await?;
            after.diagnostics.retain(|failed| again.diagnostics.iter().any(|other| other.is_like(failed)));
            if judge(&before, &again).0 != Status::Regressed {
                after = again;
            }
        }
        let (status, new) = judge(&before, &after);
        if status == Status::Regressed && new.is_empty() {
            steps.quote(&after.log);
            let message = format!("`{}` now {}; before, it {}", check.name, after.ending, before.ending);
            results.findings.push(Finding::live(check.kind.rule(), &check.name, message));
        }
        results.findings.extend(new.into_iter().map(|placed| placed.finding(check.kind.rule(), &check.name)));
        results.checks.push(Checked {
            kind: check.kind,
            command: steps.scrub(&check.name),
            status,
            before: before.diagnostics.len(),
            after: after.diagnostics.len(),
            ending: after.ending,
        });
    }
    Ok(results)
}

/// The status, and the diagnostics that are new.
fn judge(before: &Run, after: &Run) -> (Status, Vec<Placed>) {
    if after.passed {
        return (Status::Passed, Vec::new());
    }
    let mut new = blame::beyond(after.diagnostics.clone(), &before.diagnostics);
    // Warnings are to blame only where nothing else failed the check, as under `--max-warnings 0`.
    if after.diagnostics.iter().any(|placed| !placed.is_warning()) {
        new.retain(|placed| !placed.is_warning());
    }
    // A tool that named its complaints before, and now names none, has crashed.
    let fails_otherwise =
        after.diagnostics.is_empty() && (!before.diagnostics.is_empty() || after.ending != before.ending);
    let is_worse = before.passed || fails_otherwise || !new.is_empty();
    (if is_worse { Status::Regressed } else { Status::AlreadyFailing }, new)
}

/// Packages of one workspace often share a check.
async fn run_once(check: &Check, member: &Member, copy: &Prepared<'_>, steps: &Steps<'_>) -> anyhow::Result<Run> {
    let key = (check.launch.cwd.clone(), check.name.clone());
    if let Some(known) = copy.check_runs.borrow().get(&key) {
        return Ok(known.clone());
    }
    let finished = run(check, member, copy, steps).await?;
    copy.check_runs.borrow_mut().insert(key, finished.clone());
    Ok(finished)
}

async fn run(check: &Check, member: &Member, copy: &Prepared<'_>, steps: &Steps<'_>) -> anyhow::Result<Run> {
    let package = copy.package(member)?;
    let _turn = steps.turn(check.kind == Kind::Tests && member.settings.reset.is_some()).await;
    if check.kind == Kind::Tests {
        copy.reset(member, steps).await?;
    } else {
        copy.restore()?;
    }
    // The package for Python downloads pyright itself on its first run. If that fails, the check says so.
    if check.launch.program == "pyright" && steps.is_offline() {
        let version = Launch { args: vec!["--version".to_owned()], ..check.launch.clone() };
        let _ = steps.run("Install pyright", &version, "").await;
    }
    steps.announce(&format!("Check the {} copy: {}", package.side.name(), check.name));
    // Only the end of a process's output is kept in memory, and every diagnostic is needed.
    let file = package.side.folder.with_extension("log");
    let status = match process::run_logged(&check.launch, &File::create(&file)?, steps.deadline).await {
        Ok(status) => status,
        Err(error) => {
            let (ending, log) = ("could not be started".to_owned(), steps.mask(&error.to_string()));
            return Ok(Run { passed: false, ending, diagnostics: Vec::new(), log });
        }
    };
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_LOG_BYTES).read_to_end(&mut bytes)?;
    let log = steps.mask(&String::from_utf8_lossy(&bytes));

    let succeeded = status.is_some_and(|status| status.success());
    let passed = succeeded && (!check.fails_by_printing || log.trim().is_empty());
    let ending = match status {
        Some(_) => describe_exit(status),
        None => format!("ran for more than {}", humantime::format_duration(steps.deadline)),
    };
    copy.restore()?;
    let folder = check.launch.cwd.as_deref().unwrap_or(&package.folder);
    let diagnostics = blame::read(check.kind, &log, folder, package);
    // What a passing check prints is no complaint, but for the warnings that a linter lets through.
    let diagnostics = diagnostics.into_iter().filter(|placed| !passed || placed.is_warning()).collect();
    Ok(Run { passed, ending, diagnostics, log })
}

/// What is wrong with the migrated side's install or build. It may fail only as the old side's did.
pub(super) fn build_errors(failure: &Failure, old: Option<&Installed>, migrated: &Installed) -> Vec<Finding> {
    let errors = |failure: &Failure, package| blame::read(Kind::Types, &failure.log, &failure.folder, package);
    let before = old.and_then(|old| Some(errors(old.build_failure.as_ref()?, old)));
    let new = blame::beyond(errors(failure, migrated), before.as_deref().unwrap_or_default());
    if new.is_empty() && before.is_none() {
        let message = format!("the step \"{}\" failed: {}", failure.step, failure.cause);
        return vec![Finding::live(&BUILD_REGRESSED, &failure.command, message)];
    }
    new.into_iter().map(|placed| placed.finding(&BUILD_REGRESSED, &failure.command)).collect()
}

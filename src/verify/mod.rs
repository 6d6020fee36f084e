//! Runs servers before and after their migration, on temporary copies, and compares what clients get.
//!
//! A *unit* is what `patch` moves wholly or not at all, and gets one [`Proof`]. Units that share an install form a
//! *batch*, which has one old copy and one migrated copy. Batches run side by side.

mod advice;
mod batch;
mod checkpoint;
mod checks;
mod copy;
mod discover;
mod finish;
mod git;
mod jobs;
mod offline;
mod original;
mod prepare;
mod proof;
pub(crate) mod rules;
mod side;
mod sources;
mod start;
mod step;
mod toolchain;
mod trial;
mod units;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;

pub(crate) use checks::{Checked, Kind as CheckKind, Status as CheckStatus};
pub(crate) use offline::Network;
pub(crate) use proof::{Proof, Standing, Verification};

use crate::finding::{Finding, Selection};
use crate::patch;
use crate::snapshot::Script;
use crate::transport::{Target, Timeouts};
use crate::workspace::{Workspace, Writer};
use sources::Sources;

/// How far a run goes. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Goal {
    /// Compare what clients get.
    Compare,
    /// Also run the project's own checks.
    Check,
    /// Also format the change and refresh the lock files, so that what is proven can be written.
    Finish,
}

pub(crate) struct Request<'a> {
    pub(crate) path: PathBuf,
    pub(crate) goal: Goal,
    /// For every package that has none of its own.
    pub(crate) settings: Settings,
    /// By the package's absolute, canonical path.
    pub(crate) package_settings: BTreeMap<PathBuf, Settings>,
    pub(crate) timeouts: Timeouts,
    pub(crate) selection: Selection,
    pub(crate) patch: patch::Request,
    /// The git revision or folder that holds the old server, if the project no longer does.
    pub(crate) base: Option<String>,
    /// The limit on each install, build and check.
    pub(crate) step_timeout: Duration,
    pub(crate) keep: bool,
    pub(crate) jobs: usize,
    /// Set when this process has no network of its own.
    pub(crate) network: Option<Network>,
    /// Whether any of these findings is one that the user does not accept. Their paths start at the workspace's root.
    pub(crate) objects_to: &'a (dyn Fn(&[Finding]) -> bool + Sync),
    /// Is told each step as it starts, free of secrets.
    pub(crate) progress: &'a (dyn Fn(&str) + Sync),
}

/// How one package is installed, started and called.
#[derive(Clone)]
pub(crate) struct Settings {
    /// As the user typed it, for their own tree. Its program is empty when the command is still to be found.
    pub(crate) target: Target,
    /// Whether the user said that the server speaks on stdio.
    pub(crate) is_stdio: bool,
    pub(crate) script: Script,
    /// Shell commands.
    pub(crate) install: Option<String>,
    pub(crate) build: Option<String>,
    pub(crate) test: Option<String>,
    pub(crate) reset: Option<String>,
    /// Python requirements for the old side only.
    pub(crate) old_pins: Vec<String>,
}

impl Settings {
    pub(crate) fn has_command(&self) -> bool {
        self.target.launch().is_some_and(|launch| !launch.program.is_empty())
    }
}

/// With a `writer`, what was proven is written. An error is free of secrets.
pub(crate) fn run(workspace: &Workspace, request: &Request, writer: Option<&Writer>) -> anyhow::Result<Verification> {
    let scrubbed =
        |error: anyhow::Error| anyhow::anyhow!(request.settings.target.redactor().scrub(&format!("{error:#}")));
    let mut verification = prove(workspace, request).map_err(scrubbed)?;
    // With one unit there is nothing else to report.
    if let [Proof { problem: Some(problem), .. }] = verification.proofs.as_slice() {
        bail!("{problem}");
    }
    if let Some(writer) = writer {
        verification.write(writer);
    }
    Ok(verification)
}

fn prove(workspace: &Workspace, request: &Request) -> anyhow::Result<Verification> {
    let sources = Sources::plan(workspace, request)?;
    let units = units::of(workspace, &sources, request)?;
    let is_alone = units.len() == 1;
    let mut verification = Verification::new(request.goal, sources.base.clone());
    let (runnable, others): (Vec<_>, Vec<_>) = units.iter().partition(|unit| unit.why_not_run.is_none());
    verification.proofs.extend(others.into_iter().map(|unit| Proof::without_a_run(unit, !is_alone)));

    let turn = tokio::sync::Mutex::new(());
    let run = batch::Run { request, sources: &sources, turn: &turn, is_alone };
    for finished in jobs::run_all(&units::batches(runnable), &run)? {
        verification.proofs.extend(finished.proofs);
        verification.changes.extend((!finished.change.is_empty()).then_some(finished.change));
    }
    verification.proofs.sort_by(|a, b| a.name.cmp(&b.name));
    let is_covered = |path: &String| units.iter().any(|unit| unit.changes.iter().any(|change| change.path == *path));
    verification.left_out = sources.plan.groups.iter().flatten().map(|change| change.path.clone()).collect();
    verification.left_out.retain(|path| !is_covered(path));
    Ok(verification)
}

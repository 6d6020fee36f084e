//! Runs a server before and after its migration, on temporary copies, and compares what clients get.

mod checkpoint;
mod copy;
mod git;
mod original;
mod prepare;
mod side;
mod sources;
mod start;
mod step;
mod toolchain;
mod trial;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, ensure};
use serde::Serialize;

use crate::analyze::Analysis;
use crate::finding::{Finding, Selection};
use crate::patch::{self, Package};
use crate::snapshot::{Comparison, Script};
use crate::transport::{Target, Timeouts};
use crate::workspace::Project;
use original::Original;
use side::{Age, Side};
use start::Start;
use step::Steps;
use trial::Trial;

pub(crate) struct Request {
    pub(crate) path: PathBuf,
    /// As the user typed it, for their own tree.
    pub(crate) target: Target,
    pub(crate) timeouts: Timeouts,
    pub(crate) selection: Selection,
    pub(crate) script: Script,
    pub(crate) patch: patch::Request,
    /// The git revision or folder that holds the old server, if the project no longer does.
    pub(crate) base: Option<String>,
    /// Shell commands.
    pub(crate) install: Option<String>,
    pub(crate) build: Option<String>,
    pub(crate) test: Option<String>,
    /// Python requirements for the old side only.
    pub(crate) old_pins: Vec<String>,
    /// The limit on each install, build and test command.
    pub(crate) step_timeout: Duration,
    pub(crate) keep: bool,
}

pub(crate) struct Verification {
    pub(crate) comparison: Comparison,
    /// Of the migrated server.
    pub(crate) analysis: Analysis,
    /// The package that was started, as `patch` sees it, with the work that `patch` leaves there.
    pub(crate) packages: Vec<Package>,
    pub(crate) manual_work: Vec<Finding>,
    pub(crate) changed: Vec<String>,
    pub(crate) base: Option<String>,
    pub(crate) tests: Option<Tests>,
    /// Set when the build fails on both sides alike.
    pub(crate) build_note: Option<String>,
}

/// What the project's own tests did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tests {
    Passed,
    Regressed,
    /// They fail on both sides, so they say nothing.
    AlreadyFailing,
}

/// `progress` is told each step as it starts. An error is free of secrets.
pub(crate) async fn run(request: &Request, progress: &dyn Fn(&str)) -> anyhow::Result<Verification> {
    let steps = Steps { progress, redactor: request.target.redactor(), deadline: request.step_timeout };
    verify(request, &steps).await.map_err(|error| anyhow::anyhow!(steps.redactor.scrub(&format!("{error:#}"))))
}

async fn verify(request: &Request, steps: &Steps<'_>) -> anyhow::Result<Verification> {
    let launch =
        request.target.launch().context("add the command that starts the server, as in `-- node dist/index.js`")?;
    let project = Project::around(&request.path)?;
    let original = Original::of(&project.root)?;
    let start =
        Start::read(launch, &original, &request.path.canonicalize()?, &std::env::current_dir()?.canonicalize()?)?;
    start.check_source(&original)?;

    let (_guard, work) = work_folder(&original, request.keep)?;
    steps.announce(&format!(
        "Copy and patch the project{}",
        if request.keep { format!(", in {}, which is kept", work.display()) } else { String::new() }
    ));
    let [old, migrated] = [Age::Old, Age::Migrated].map(|age| Side::new(age, &original, &work));
    let sources = sources::copy(request, &project, &old, &migrated, steps)?;
    Trial { request, start: &start, sources: &sources, steps }.run(old, migrated).await
}

/// A private folder, since the copies hold the project's `.env`. It lasts as long as the guard, unless it is kept.
fn work_folder(original: &Original, keep: bool) -> anyhow::Result<(tempfile::TempDir, PathBuf)> {
    let parent = std::env::temp_dir().canonicalize().context("cannot open the temporary folder; check TMPDIR")?;
    ensure!(
        !original.holds(&parent),
        "the temporary folder, {}, is inside the project; set TMPDIR to another",
        parent.display()
    );
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder
        .prefix("mcp-migrate-")
        .disable_cleanup(keep)
        .tempdir_in(&parent)
        .context("cannot create a temporary folder")?;
    let path = folder.path().to_owned();
    Ok((folder, path))
}

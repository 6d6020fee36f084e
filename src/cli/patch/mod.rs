//! The `patch` subcommand.

mod ignores;

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::Exit;
use super::baseline::Sight;
use super::folders::{absolute, current_folder, slashed};
use super::gate::{self, Gate, GateArgs};
use super::output::{OutputArgs, say};
use crate::config::ignore;
use crate::patch::rules::{LEGACY_ENTRY_POINT, REWRITE_WITHHELD};
use crate::patch::{self, Filter, Options, Plan, Request};
use crate::report::{Format, Report, SourceSurvey, Summary, View};
use crate::workspace::{Project, Recovery, Workspace, Writer, paths, repository_root};

const EXAMPLES: &str = "\
Examples:
  mcp-migrate patch .                         Show the diff; nothing is written
  mcp-migrate patch . --write                 Apply it
  mcp-migrate patch . --check                 In CI: exit 1 while work is left
  mcp-migrate patch . --pin --write           Only keep a Python server on the SDK that it runs on
  mcp-migrate patch . --package billing --format json | jq '.packages[]'";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The folder or file to migrate [default: .]
    #[arg(value_name = "PATH", conflicts_with = "path")]
    positional_path: Option<PathBuf>,
    /// The same as PATH
    #[arg(long, value_name = "PATH")]
    path: Option<PathBuf>,
    /// Apply the diff, all of a package or none of it
    #[arg(long, conflicts_with = "check")]
    write: bool,
    /// Exit 1 while an edit or breaking manual work is left
    #[arg(long)]
    check: bool,
    /// Only cap an open-ended SDK requirement below the new major version
    #[arg(long, conflicts_with = "sdk_only")]
    pin: bool,
    /// Upgrade the SDK, and leave the entry point for a second run
    #[arg(long)]
    sdk_only: bool,
    #[command(flatten)]
    choices: Choices,
    /// Cover only packages with a file that matches (repeatable)
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Never edit files that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Cover only this package, by name or folder (repeatable)
    #[arg(long, value_name = "NAME")]
    package: Vec<String>,
    /// Threads to use [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// List every finding in the text report, and say why each site was rewritten, left or held
    #[arg(long, short)]
    verbose: bool,
    /// No effect: every proposal involved is final
    #[arg(long)]
    allow_pending: bool,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// The flags that change the diff, which `verify` takes too.
#[derive(Clone, Debug, Default, clap::Args)]
pub(super) struct Choices {
    /// Take the new SDK's defaults in place of adapters, and list what clients will notice
    #[arg(long)]
    native: bool,
    /// Let new clients POST to the path of the stream, in a server that has only HTTP+SSE
    #[arg(long)]
    add_http: bool,
    /// Move a package that sites of these rules would hold; it becomes partial, and they stay listed
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    accept: Vec<String>,
}

impl Choices {
    pub(super) fn request(&self) -> anyhow::Result<Request> {
        let accepted = gate::resolve(&self.accept)?;
        ensure!(
            !accepted.contains(REWRITE_WITHHELD.id),
            "`{}` cannot be accepted: it means that the edits cannot be made",
            REWRITE_WITHHELD.id
        );
        Ok(Request {
            options: Options { native: self.native, add_http: self.add_http, ..Options::default() },
            accepted,
            ..Request::default()
        })
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let path = args.path.clone().or(args.positional_path.clone()).unwrap_or_else(|| ".".into());
    args.output.check(Format::Diff)?;
    let project = Project::around(&path)?;
    let gate = args.gate.open(&path)?;
    let request = request(&args, &gate, &project)?;
    let writer = args.write.then(|| Writer::lock(&project)).transpose()?;
    let workspace = open_settled(&project, writer.as_ref())?;
    let mut plan = plan_with_progress(&workspace, &request)?;
    if let Some(writer) = &writer {
        write_groups(writer, &mut plan);
    }

    let problems = plan.problems.clone();
    let mut report = describe(plan, &workspace, &request, &path, args.write);
    report.verbose = args.verbose;
    let root = slashed(workspace.root());
    let was_read = |file: &str| {
        let file = paths::relative(&root, file);
        !file.starts_with("../") && request.filter.covers_file(&workspace, &file)
    };
    let settled = gate.settle(&mut report, &if problems.is_empty() { Sight::Files(&was_read) } else { Sight::Lost });
    args.output.deliver(&mut report, Format::Diff)?;
    settled?;

    problems.iter().for_each(|problem| say(&format!("error: {problem}")));
    let is_gated = args.check || args.write;
    let exit = report.exit(|finding| is_gated && !finding.autofix && gate.fails([finding]));
    let has_work = args.check && gate.can_fail() && report.has_new_edits();
    Ok(if has_work { exit.max(Exit::Failed) } else { exit })
}

fn describe(plan: Plan, workspace: &Workspace, request: &Request, path: &Path, written: bool) -> Report {
    let changed = plan.groups.iter().flatten().map(|change| change.path.as_str());
    let view = &View::new(slashed(workspace.root()), current_folder(), changed.chain([workspace.scope()]));
    let suppressions = ignores::account(workspace, request, &plan, view);
    let has_history = repository_root(workspace.root()).is_some();
    Report { suppressions, ..Summary { workspace, request, view, path, written, has_history }.report(plan) }
}

/// What `patch` would say of a path, for the commands that build on it.
pub(super) fn dry_run(path: &Path, gate: &Gate) -> anyhow::Result<SourceSurvey> {
    let project = Project::around(path)?;
    let request = configured(Request::default(), gate)?;
    let workspace = open_settled(&project, None)?;
    let plan = plan_with_progress(&workspace, &request)?;
    let (statuses, problems) = (plan.packages.iter().map(|package| package.status()).collect(), plan.problems.clone());
    let report = describe(plan, &workspace, &request, path, false);
    Ok(SourceSurvey { report, statuses, problems })
}

fn request(args: &Args, gate: &Gate, project: &Project) -> anyhow::Result<Request> {
    let filter = Filter::new(&args.include, &args.exclude, &args.package, &current_folder(), &slashed(&project.root))?;
    let chosen = args.choices.request()?;
    let options = Options { pin: args.pin, sdk_only: args.sdk_only, ..chosen.options };
    let jobs = args.jobs.map_or(0, usize::from);
    configured(Request { options, filter, jobs, explains: args.verbose, ..chosen }, gate)
}

/// `request` under the user's choice of rules, `mcp-migrate.toml` and ignore comments, which every command honours.
pub(super) fn configured(request: Request, gate: &Gate) -> anyhow::Result<Request> {
    let sdk_only = request.options.sdk_only || !gate.selection.includes(&LEGACY_ENTRY_POINT);
    Ok(Request {
        options: Options { sdk_only, ..request.options },
        filter: request.filter.excluding(&gate.config.exclude, &absolute(&gate.config.folder))?,
        selection: gate.selection.clone(),
        is_ignored: Some(ignore::is_ignored),
        is_accepted: Some(ignore::is_accepted),
        ..request
    })
}

/// Lists the project, once any interrupted write in it is settled. Only a run that may write can settle one.
pub(super) fn open_settled(project: &Project, writer: Option<&Writer>) -> anyhow::Result<Workspace> {
    let workspace = Workspace::open(project);
    for folder in workspace.interrupted_writes() {
        let place = project.root.join(folder);
        let Some(writer) = writer else {
            bail!(
                "a `patch --write` in {} was interrupted, or is still running; run `patch --write` to finish or undo it",
                place.display()
            );
        };
        let result = match writer.recover(folder)? {
            Recovery::Finished => "finished",
            Recovery::Undone => "undone",
        };
        say(&format!("An earlier write in {} was interrupted. It has now been {result}.", place.display()));
    }
    Ok(if workspace.interrupted_writes().is_empty() { workspace } else { Workspace::open(project) })
}

/// The bar draws itself only on a terminal.
fn plan_with_progress(workspace: &Workspace, request: &Request) -> anyhow::Result<Plan> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} packages")?);
    let plan = patch::plan(workspace, request, &|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    plan
}

/// A group that cannot be written stops no other.
fn write_groups(writer: &Writer, plan: &mut Plan) {
    for group in std::mem::take(&mut plan.groups) {
        match writer.write(&group) {
            Ok(()) => plan.groups.push(group),
            Err(error) => plan.record_unwritten(&group, &format!("{error:#}")),
        }
    }
}

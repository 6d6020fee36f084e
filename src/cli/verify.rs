//! The `verify` subcommand.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use super::Exit;
use super::baseline::Sight;
use super::folders::{current_folder, slashed};
use super::gate::{Gate, GateArgs};
use super::output::{OutputArgs, say};
use super::patch::{Choices, configured, open_settled};
use super::target::{TargetArgs, parse_duration, read_calls};
use crate::config::{self, PackageSettings};
use crate::finding::{Finding, RuleOutcome, Selection};
use crate::patch::rules::LEGACY_ENTRY_POINT;
use crate::patch::{self, Filter};
use crate::report::{Format, Report, View};
use crate::snapshot::Script;
use crate::verify::{self, Goal, Network, Request, Settings, Standing, Verification};
use crate::workspace::{Project, Workspace, Writer};

/// Installs are heavy on memory and on the disk, so more cores do not call for more jobs.
const MOST_DEFAULT_JOBS: usize = 4;

const ABOUT: &str = "\
This runs the project's own code: its install scripts, its build and the server, with your permissions and
environment. It does so on temporary copies, and writes to the project only with --write.

Examples:
  mcp-migrate verify                               Compare every server below this folder
  mcp-migrate verify --write --calls calls.jsonl   Prove the migration, then apply it
  mcp-migrate verify --checks -- uv run my-server --read-only
  mcp-migrate verify server --url http://localhost:8080/mcp -- go run .
  mcp-migrate verify --base main                   Compare a migration that is already written

Exit codes: 0 the same, READY and green; 1 the migration broke something, or is not READY; 2 no verdict.";

#[derive(Debug, clap::Args)]
#[command(after_help = ABOUT)]
pub(super) struct Args {
    /// The server's folder, or one above several. A command runs in the copy of it [default: .]
    #[arg(value_name = "PATH", conflicts_with = "path")]
    positional_path: Option<PathBuf>,
    /// The same as PATH
    #[arg(long, value_name = "PATH")]
    path: Option<PathBuf>,
    /// Also run the project's own type check, lint, format check and tests on both sides
    #[arg(long)]
    checks: bool,
    /// Format the change, refresh the lock file, run the checks, and apply what was proven
    #[arg(long)]
    write: bool,
    /// Replay these requests, one a line, on both sides. {tmp} in them or in the command is an empty folder
    #[arg(long, value_name = "FILE")]
    calls: Option<PathBuf>,
    /// Also make up valid and invalid calls to the tools that are marked read-only
    #[arg(long)]
    allow_mutating_probes: bool,
    /// Patch nothing, and compare the project with this git revision or folder [default: HEAD, once the patch is written]
    #[arg(long, value_name = "REV|DIR")]
    base: Option<String>,
    /// Run servers and checks without a network; installs and builds keep it (Linux only)
    #[arg(long)]
    offline: bool,
    /// A shell command to run before each start of the server, such as one that refills a database
    #[arg(long, value_name = "COMMAND")]
    reset: Option<String>,
    /// The shell command that installs dependencies [default: detected]
    #[arg(long, value_name = "COMMAND")]
    install: Option<String>,
    /// The shell command that builds the server [default: detected]
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// Run the project's own tests on both sides with this shell command [default with --checks: detected]
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    /// Hold a Python dependency back on the old side, as in "pydantic<2.12" (repeatable)
    #[arg(long, value_name = "REQUIREMENT")]
    old_pin: Vec<String>,
    /// Cover only this package, by name or folder (repeatable)
    #[arg(long, value_name = "NAME")]
    package: Vec<String>,
    /// Run the commands and calls that the [packages] tables of mcp-migrate.toml give
    #[arg(long, conflicts_with = "no_config")]
    trust_config: bool,
    /// How many packages to prove at once [default: one for each core, and at most 4]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// The limit on each install, build and check
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "15m")]
    step_timeout: Duration,
    /// Leave the copies in place
    #[arg(long)]
    keep: bool,
    /// List everything that the report would otherwise count
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    // First, since the program starts over without a network.
    let network = args.offline.then(Network::leave).transpose()?;
    args.output.check(Format::Diff)?;
    let path = args.path.clone().or(args.positional_path.clone()).unwrap_or_else(|| ".".into());
    let project = Project::around(&path)?;
    let gate = args.gate.open(&path)?;
    let root = slashed(&project.root);
    let request = Request {
        goal: args.goal(),
        settings: args.settings(args.target.names_one(&gate.config)?)?,
        package_settings: args.package_settings(&gate)?,
        timeouts: args.target.timeouts(),
        selection: gate.selection.clone(),
        patch: args.patch_request(&gate, &root)?,
        base: args.base.clone(),
        step_timeout: args.step_timeout,
        keep: args.keep,
        jobs: args.jobs.map_or_else(default_jobs, usize::from),
        objects_to: &|findings: &[Finding]| gate.objects_to(findings, "verify", &root),
        progress: &say,
        network,
        path,
    };
    let writer = args.write.then(|| Writer::lock(&project)).transpose()?;
    let workspace = open_settled(&project, writer.as_ref())?;
    let verification = verify::run(&workspace, &request, writer.as_ref())?;
    deliver(verification, &workspace, &request, &args, &gate)
}

fn default_jobs() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MOST_DEFAULT_JOBS)
}

fn deliver(
    verification: Verification,
    workspace: &Workspace,
    request: &Request,
    args: &Args,
    gate: &Gate,
) -> anyhow::Result<Exit> {
    for proof in &verification.proofs {
        proof.problem.iter().for_each(|problem| say(&format!("error: {}: {problem}", proof.name)));
    }
    let fails_by_itself = verification.fails_by_itself() && gate.can_fail();
    let is_alone = verification.proofs.len() == 1;
    let settled = verification.proofs.iter().filter(|proof| proof.standing != Standing::Unsettled);
    let seen: Vec<(String, Vec<RuleOutcome>)> =
        settled.map(|proof| (proof.name.clone(), proof.rules.clone())).collect();

    let settings = &request.settings;
    let target = if settings.has_command() { settings.target.label() } else { request.path.display().to_string() };
    let changed = verification.changes.iter().flatten().map(|change| change.path.as_str());
    let view = View::new(slashed(workspace.root()), current_folder(), changed.chain([workspace.scope()]));
    let mut report = Report::of_verification(verification, target, &view, args.verbose);

    let sight = if seen.is_empty() {
        Sight::Lost
    } else if is_alone {
        Sight::Peer(None)
    } else {
        Sight::Servers(seen.iter().map(|(name, rules)| (name.as_str(), rules.as_slice())).collect())
    };
    let settled = gate.settle(&mut report, &sight);
    args.output.deliver(&mut report, Format::Text).and(settled)?;
    Ok(gate.exit(&report).max(if fails_by_itself { Exit::Failed } else { Exit::Passed }))
}

impl Args {
    fn goal(&self) -> Goal {
        if self.write || self.output.wants_diff() {
            return Goal::Finish;
        }
        if self.checks { Goal::Check } else { Goal::Compare }
    }

    /// The flags, laid over what the configuration says of one package.
    fn settings(&self, own: PackageSettings) -> anyhow::Result<Settings> {
        let calls = self.calls.as_deref().or(own.calls.as_deref()).map(read_calls).transpose()?.unwrap_or_default();
        Ok(Settings {
            target: self.target.with_command_to_find(own.server)?,
            is_stdio: self.target.is_stdio(),
            script: Script { calls, invent: self.allow_mutating_probes, ..Script::default() },
            install: self.install.clone().or(own.install),
            build: self.build.clone().or(own.build),
            test: self.test.clone().or(own.test),
            reset: self.reset.clone().or(own.reset),
            old_pins: [own.old_pins, self.old_pin.clone()].concat(),
        })
    }

    fn package_settings(&self, gate: &Gate) -> anyhow::Result<BTreeMap<PathBuf, Settings>> {
        let (names, mut all) = (gate.config.package_names(), BTreeMap::new());
        if !self.trust_config {
            if !names.is_empty() {
                say(&format!("note: the [packages] of {} are used only with --trust-config", config::FILE_NAME));
            }
            return Ok(all);
        }
        anyhow::ensure!(
            !self.settings(self.target.names_one(&gate.config)?)?.has_command(),
            "--trust-config takes each start command from {}; leave out the command, or the flag",
            config::FILE_NAME
        );
        for name in names {
            let folder = dunce::canonicalize(gate.config.folder.join(name));
            let folder =
                folder.with_context(|| format!("cannot open the package `{name}` of {}", config::FILE_NAME))?;
            all.insert(
                folder,
                self.settings(gate.config.package(name)?).with_context(|| format!("cannot use package `{name}`"))?,
            );
        }
        Ok(all)
    }

    /// `--only` picks among the checks. The patch under test is still the whole one.
    fn patch_request(&self, gate: &Gate, root: &str) -> anyhow::Result<patch::Request> {
        let selection = Selection { skip: gate.selection.skip.clone(), ..Selection::default() };
        let chosen = self.choices.request()?;
        let options = patch::Options { sdk_only: !selection.includes(&LEGACY_ENTRY_POINT), ..chosen.options.clone() };
        let filter = Filter::new(&[], &[], &self.package, &current_folder(), root)?;
        Ok(patch::Request { selection, options, ..configured(patch::Request { filter, ..chosen }, gate)? })
    }
}

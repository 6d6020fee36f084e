//! The `verify` subcommand.

use std::path::PathBuf;
use std::time::Duration;

use super::baseline::Sight;
use super::gate::{Gate, GateArgs};
use super::output::{OutputArgs, say};
use super::target::{TargetArgs, parse_duration, read_calls};
use super::{Exit, comparison};
use crate::analyze::Verdict;
use crate::finding::{Outcome, RuleOutcome, Selection, Source};
use crate::patch::rules::LEGACY_ENTRY_POINT;
use crate::patch::{self, Package};
use crate::process::block_on;
use crate::report::{Conclusion, Format, Report, count};
use crate::snapshot::Script;
use crate::snapshot::rules::TESTS_REGRESSED;
use crate::verify::{self, Request, Tests, Verification};

const ABOUT: &str = "\
This runs the project's own code: its install scripts, its build and the server, with your permissions and
environment. It does so on temporary copies, and never writes to the project.

Examples:
  mcp-migrate verify -- node dist/index.js
  mcp-migrate verify --calls calls.jsonl --test pytest -- uv run my-server
  mcp-migrate verify --path server --url http://localhost:8080/mcp -- go run .
  mcp-migrate verify --base main -- npm start      Compare a migration that is already written

Exit codes: 0 the same and READY, 1 a difference or not READY, 2 a step failed.";

#[derive(Debug, clap::Args)]
#[command(after_help = ABOUT)]
pub(super) struct Args {
    /// The server's folder. The command runs in the copy of it
    #[arg(long, value_name = "DIR", default_value = ".")]
    path: PathBuf,
    /// Replay these requests, one a line, on both sides. {tmp} in them or in the command is an empty folder
    #[arg(long, value_name = "FILE")]
    calls: Option<PathBuf>,
    /// Also make up valid and invalid calls to the tools that are marked read-only
    #[arg(long)]
    allow_mutating_probes: bool,
    /// Patch nothing, and compare the project with this git revision or folder [default: HEAD, once the patch is written]
    #[arg(long, value_name = "REV|DIR")]
    base: Option<String>,
    /// The shell command that installs dependencies [default: detected]
    #[arg(long, value_name = "COMMAND")]
    install: Option<String>,
    /// The shell command that builds the server [default: detected]
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// Run the project's own tests on both sides with this shell command
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    /// Hold a Python dependency back on the old side, as in "pydantic<2.12" (repeatable)
    #[arg(long, value_name = "REQUIREMENT")]
    old_pin: Vec<String>,
    /// The limit on each install, build and test command
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "15m")]
    step_timeout: Duration,
    /// Leave the two copies in place
    #[arg(long)]
    keep: bool,
    /// List everything that the report would otherwise count
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    args.output.check(Format::Text)?;
    let gate = args.gate.open(&args.path)?;
    let request = request(&args, &gate)?;
    let verification = block_on(verify::run(&request, &say))??;
    super::analyze::show_diagnostics(&verification.analysis, false);
    // Leaving out the rule that names the cause does not make a server ready.
    let is_unready = verification.analysis.verdict == Verdict::NotReady && verification.analysis.findings.is_empty();
    let (mut report, exit) = report(verification, &request, args.verbose);
    let settled = gate.settle(&mut report, &if exit == Exit::NoVerdict { Sight::Lost } else { Sight::Peer(None) });
    args.output.deliver(&mut report, Format::Text)?;
    settled?;
    Ok(exit.max(if gate.fails(&report.findings) || (is_unready && gate.can_fail()) {
        Exit::Failed
    } else {
        Exit::Passed
    }))
}

fn request(args: &Args, gate: &Gate) -> anyhow::Result<Request> {
    let target = args.target.chosen(&gate.config)?.filter(|target| target.launch().is_some());
    let Some(target) = target else {
        anyhow::bail!("add the command that starts the server after `--`, as in `verify -- node dist/index.js`");
    };
    let calls = args.calls.as_deref().map(read_calls).transpose()?.unwrap_or_default();
    Ok(Request {
        path: args.path.clone(),
        target,
        timeouts: args.target.timeouts(),
        selection: gate.selection.clone(),
        script: Script { calls, invent: args.allow_mutating_probes },
        patch: patch_request(gate)?,
        base: args.base.clone(),
        install: args.install.clone(),
        build: args.build.clone(),
        test: args.test.clone(),
        old_pins: args.old_pin.clone(),
        step_timeout: args.step_timeout,
        keep: args.keep,
    })
}

/// `--only` picks among the checks. The patch under test is still the whole one.
fn patch_request(gate: &Gate) -> anyhow::Result<patch::Request> {
    let selection = Selection { skip: gate.selection.skip.clone(), ..Selection::default() };
    let options = patch::Options { sdk_only: !selection.includes(&LEGACY_ENTRY_POINT), ..Default::default() };
    Ok(patch::Request { selection, options, ..super::patch::configured(patch::Request::default(), gate)? })
}

/// The report, and the exit code apart from the gate.
fn report(verification: Verification, request: &Request, verbose: bool) -> (Report, Exit) {
    let (conclusion, headline) = readiness(&verification);
    let mut report = Report::new("verify", "mcp-migrate/verify/v1", request.target.label(), conclusion, headline);
    report.verbose = verbose;
    report.sections.push(comparison::notes("What was compared", provenance(&verification), true));
    let Verification { comparison, analysis, packages, manual_work, changed, base, tests, .. } = verification;
    report.set("verdict", analysis.verdict);
    report.set("base", base);
    report.set("changed", changed);
    let at_root =
        |package: Package| if package.path.is_empty() { Package { path: ".".to_owned(), ..package } } else { package };
    report.set("packages", Vec::from_iter(packages.into_iter().map(at_root)));
    report.set("tests", tests);

    // What a read-only analysis leaves out is for `analyze` to list.
    report
        .rules
        .extend(analysis.outcomes.into_iter().filter(|rule| matches!(rule.outcome, Outcome::Pass | Outcome::Fail)));
    report.rules.extend(tests_outcome(tests, &request.selection));
    report.findings = analysis.findings;
    // They name the command in the copy, whose folder differs on every run.
    report.findings.iter_mut().for_each(|finding| finding.source = Source::Live(report.target.clone()));
    let compared = comparison::add(&mut report, comparison, &request.selection);

    let sites = manual_work.iter().filter_map(|finding| {
        finding.location().map(|at| format!("{}:{}: {} [{}]", at.path, at.line, finding.message, finding.rule.id))
    });
    report.sections.push(comparison::notes("Work that `patch` leaves for a person", sites.collect(), verbose));
    (report, compared.max(if analysis.verdict.is_settled() { Exit::Passed } else { Exit::NoVerdict }))
}

fn readiness(verification: &Verification) -> (Conclusion, String) {
    let (conclusion, headline) = match verification.analysis.verdict {
        Verdict::Ready => (Conclusion::Clear, "READY for 2026-07-28".to_owned()),
        Verdict::NotReady => (Conclusion::Faulty, "NOT READY for 2026-07-28".to_owned()),
        Verdict::Incomplete | Verdict::Unreachable => {
            let problem = verification.analysis.problem.as_deref().unwrap_or_default();
            return (Conclusion::Unsettled, format!("NO VERDICT on readiness: {problem}"));
        }
    };
    match verification.manual_work.len() {
        0 => (conclusion, format!("{headline}.")),
        sites => (
            if conclusion == Conclusion::Clear { Conclusion::Caution } else { conclusion },
            format!("{headline}, and `patch` leaves {} for a person.", count(sites, "site")),
        ),
    }
}

fn provenance(verification: &Verification) -> Vec<String> {
    let patched = count(verification.changed.len(), "file");
    let sides = match (&verification.base, verification.changed.is_empty()) {
        (None, false) => format!("The project as it is, and a copy in which `patch` changed {patched}."),
        (None, true) => "The project with itself, since `patch` changes nothing. If it is already migrated, name the \
                         commit before that with --base."
            .to_owned(),
        (Some(base), _) => format!("`{base}`, and the project as it is."),
    };
    let tests = verification.tests.and_then(|tests| match tests {
        Tests::Passed => Some("The project's own tests pass after the migration.".to_owned()),
        Tests::AlreadyFailing => Some("The project's own tests fail on both sides, so they say nothing.".to_owned()),
        Tests::Regressed => None,
    });
    [Some(sides), verification.build_note.clone(), tests].into_iter().flatten().collect()
}

/// A regression is among the comparison's differences already.
fn tests_outcome(tests: Option<Tests>, selection: &Selection) -> Option<RuleOutcome> {
    let (outcome, reason) = match tests {
        None => (Outcome::Skipped, "pass --test COMMAND to run the project's own tests"),
        Some(Tests::Passed) => (Outcome::Pass, ""),
        Some(Tests::AlreadyFailing) => (Outcome::Skipped, "the tests already failed before the migration"),
        Some(Tests::Regressed) => return None,
    };
    selection.includes(&TESTS_REGRESSED).then(|| RuleOutcome::new(&TESTS_REGRESSED, outcome, reason))
}

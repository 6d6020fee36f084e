//! The `analyze` subcommand.

use std::path::{Path, PathBuf};

use super::baseline::Sight;
use super::gate::{Gate, GateArgs};
use super::others::{OthersArgs, parse_host};
use super::output::{OutputArgs, say};
use super::servers;
use super::snapshot::{SnapshotArgs, Task};
use super::target::{TargetArgs, read_calls};
use super::{Exit, rules};
use crate::analyze::{self, Analysis, MAX_CALLS, Options, Others};
use crate::finding::{SPEC_TARGET, Selection};
use crate::process::block_on;
use crate::report::{Format, Report};
use crate::transport::{MAX_PAGES, Timeouts};

const EXAMPLES: &str = "\
Examples:
  mcp-migrate analyze -- node server.js                          A stdio server
  mcp-migrate analyze --url http://localhost:3000/mcp            A running HTTP server
  mcp-migrate analyze --url http://localhost:3000/mcp -- npm start   Start it, probe it, stop it
  mcp-migrate analyze --allow-mutating-probes --calls calls.jsonl -- python server.py
  mcp-migrate analyze --servers .vscode/mcp.json                 Every server that a client knows

Exit codes: 0 passed, 1 failed the gate, 2 no verdict (unreachable or incomplete).";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Start and probe every server in this list of Claude, Codex, Cursor, Gemini, VS Code or Zed
    #[arg(long, value_name = "FILE")]
    servers: Option<PathBuf>,
    /// How many of several servers to probe at once
    #[arg(long, short, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// List the rules and exit, as `mcp-migrate rules` does
    #[arg(long)]
    list_rules: bool,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    probes: ProbeArgs,
    #[command(flatten)]
    others: OthersArgs,
    #[command(flatten)]
    snapshots: SnapshotArgs,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// List every rule that was not settled, and show the traffic on stderr
    #[arg(long, short)]
    verbose: bool,
}

/// What may be sent to the server, for every command that probes one.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Probes")]
pub(super) struct ProbeArgs {
    /// Read one listed resource and a few invented ones, and render one prompt
    #[arg(long)]
    allow_resource_read: bool,
    /// Call tools: an invented one, and those in --calls, several times and with variations
    #[arg(long)]
    allow_mutating_probes: bool,
    /// Requests that are safe to repeat, one JSON object a line
    #[arg(long, value_name = "FILE")]
    calls: Option<PathBuf>,
    /// Also fetch OAuth metadata from this host, without credentials (comma-separated or repeated)
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = parse_host)]
    allow_auth_host: Vec<String>,
    /// Add advice that goes beyond the specification; it never fails a run
    #[arg(long)]
    advice: bool,
    /// Give up on a list that has more pages than this
    #[arg(long, value_name = "N", default_value_t = MAX_PAGES)]
    max_pages: usize,
    /// The revision to check against
    #[arg(long, value_name = "REVISION", default_value = SPEC_TARGET, value_parser = [SPEC_TARGET])]
    spec_target: String,
}

impl ProbeArgs {
    pub(super) fn options(&self, timeouts: Timeouts, selection: Selection) -> anyhow::Result<Options> {
        let calls = self.calls.as_deref().map(read_calls).transpose()?.unwrap_or_default();
        if !calls.is_empty() && !self.allow_mutating_probes {
            say("note: the rules use the requests in --calls only with --allow-mutating-probes");
        } else if calls.len() > MAX_CALLS {
            say(&format!("note: the rules use only the first {MAX_CALLS} of the {} requests in --calls", calls.len()));
        }
        Ok(Options {
            timeouts,
            selection,
            allow_resource_read: self.allow_resource_read,
            allow_mutating_probes: self.allow_mutating_probes,
            calls,
            advice: self.advice,
            max_pages: self.max_pages,
            auth_hosts: self.allow_auth_host.clone(),
            others: Others::default(),
        })
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    if args.list_rules {
        return rules::list(&args.output);
    }
    args.output.check(Format::Jsonl)?;
    let gate = args.gate.open(Path::new("."))?;
    let options = args.probes.options(args.target.timeouts(), gate.selection.clone())?;
    let task = args.snapshots.task()?;
    if args.servers.is_some() || args.target.names().len() > 1 {
        anyhow::ensure!(matches!(task, Task::Nothing), "a snapshot is of one server; name only that one");
        args.others.refuse_for_many()?;
        return run_many(&args, &gate, &options);
    }
    let target = args.target.required(&gate.config)?;
    let options = Options { others: args.others.for_target(&target)?, ..options };
    // The snapshot goes first, so that it sees the server before any probe has changed it.
    let (snapshot, analysis) =
        block_on(async { (task.run(&target, &options).await, analyze::run(&target, &options).await) })?;
    show_diagnostics(&analysis, args.verbose);
    let mut report = Report { verbose: args.verbose, ..Report::of_analysis(&analysis) };
    let compared = snapshot.map(|seen| seen.add_to(&mut report, &gate.selection));
    let name = args.target.names().first();
    report.findings.iter_mut().for_each(|finding| finding.server = name.cloned());
    let sight = if analysis.verdict.is_settled() { Sight::Peer(name.map(String::as_str)) } else { Sight::Lost };
    let exit = conclude(&args, &gate, report, &sight)?;
    compared.map(|()| exit)
}

fn run_many(args: &Args, gate: &Gate, options: &Options) -> anyhow::Result<Exit> {
    let (list, names) = (args.servers.as_deref(), args.target.names());
    let listed = servers::choose(list, names, &gate.config)?;
    let fleet = servers::probe(listed, &args.target, options, args.jobs.into(), args.verbose)?;
    let target = list.map_or_else(|| names.join(", "), |list| list.display().to_string());
    let report = Report { verbose: args.verbose, ..Report::of_fleet(&fleet, target) };
    let seen = fleet.settled().map(|member| (member.name.as_str(), member.rules.as_slice()));
    conclude(args, gate, report, &Sight::Servers(seen.collect()))
}

fn conclude(args: &Args, gate: &Gate, mut report: Report, sight: &Sight) -> anyhow::Result<Exit> {
    let settled = gate.settle(&mut report, sight);
    args.output.deliver(&mut report, Format::Jsonl).and(settled)?;
    Ok(gate.exit(&report))
}

/// The server's own words, which help the person at the terminal and belong in no report.
pub(super) fn show_diagnostics(analysis: &Analysis, verbose: bool) {
    if verbose {
        analysis.traffic().iter().for_each(|line| say(line));
    }
    quote("The server wrote this to stdout, which is for MCP only:", &analysis.stray_output());
    if verbose || analysis.era.is_none() || !analysis.verdict.is_settled() {
        quote("The end of the server's output:", &analysis.server_log);
    }
}

fn quote(heading: &str, lines: &[String]) {
    if !lines.is_empty() {
        say(heading);
        lines.iter().for_each(|line| say(&format!("  | {line}")));
    }
}

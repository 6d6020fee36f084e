//! The `grade-client` subcommand.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use url::Url;

use super::Exit;
use super::baseline::Sight;
use super::gate::GateArgs;
use super::output::{OutputArgs, say};
use super::target::{parse_duration, parse_url};
use crate::finding::{Selection, shorten};
use crate::grade::serve::{self, Listener, Session};
use crate::grade::{Ending, Grade, Recorder, Scenario};
use crate::process::{self, Launch};
use crate::report::{Format, Report};
use crate::transcript::Transport;

const EXAMPLES: &str = "\
Examples:
  mcp-migrate grade-client -- node client.js                 Run it, adding the grader's URL
  mcp-migrate grade-client --listen --port 8931              Serve until Ctrl-C
  mcp-migrate grade-client --stdio --output report.jsonl     Be the server that a client starts
  mcp-migrate grade-client --scenario invalid-tools -- python client.py";

const USAGE: &str = "mcp-migrate grade-client [OPTIONS] <-- COMMAND...|--listen|--stdio>";

/// How much of a failed client's output is shown.
const LAST_LINES: usize = 15;

#[derive(Debug, clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES, group = clap::ArgGroup::new("mode").required(true))]
pub(super) struct Args {
    /// The client to run; the grader's URL is added as its last argument
    #[arg(last = true, group = "mode", value_name = "COMMAND")]
    command: Vec<String>,
    /// Serve over HTTP until Ctrl-C, for a client that you start yourself
    #[arg(long, group = "mode")]
    listen: bool,
    /// Serve on stdin and stdout, for a client that starts the grader; needs --output
    #[arg(long, group = "mode", conflicts_with_all = ["host", "port", "allow_origin"])]
    stdio: bool,
    /// Make the server misbehave in this way (comma-separated or repeated)
    #[arg(long, value_enum, value_name = "NAME", value_delimiter = ',')]
    scenario: Vec<Scenario>,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    host: IpAddr,
    /// The port to listen on [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Also accept requests from web pages of this origin (repeatable)
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    allow_origin: Vec<Url>,
    /// How long the client's command may run
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = parse_duration)]
    #[arg(conflicts_with_all = ["listen", "stdio"])]
    timeout: Duration,
    /// Show each request as it is answered, and the end of the client's output
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    args.output.check(Format::Jsonl)?;
    let gate = args.gate.open(Path::new("."))?;
    let transport = if args.stdio { Transport::Stdio } else { Transport::Http };
    Scenario::check(&args.scenario, transport).map_err(anyhow::Error::msg)?;
    let launch = (!args.command.is_empty()).then(|| Launch::new(&args.command));
    let watcher = (args.listen || args.verbose).then_some(say as fn(&str));
    let session = Session::new(Recorder::new(transport, &args.scenario), watcher);
    if args.stdio {
        args.claim_report_file(&session, &gate.selection)?;
    }

    let (ending, output) = match process::block_on(args.serve(&session, launch.as_ref())) {
        Ok(served) => served?,
        Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error.into()),
        Err(_) => (if launch.is_some() { Ending::Interrupted } else { Ending::Served }, String::new()),
    };
    let recorder = session.recorder();
    let grade = recorder.grade(launch.as_ref(), ending, &gate.selection);
    let verdict = grade.verdict;
    if args.verbose || !verdict.is_settled() {
        show_last_lines(&recorder.redactor(launch.as_ref()).scrub(&output));
    }
    let mut report = args.report(grade);
    let settled = gate.settle(&mut report, &if verdict.is_settled() { Sight::Peer(None) } else { Sight::Lost });
    args.output.deliver(&mut report, Format::Jsonl)?;
    settled?;
    Ok(gate.exit(&report))
}

impl Args {
    /// A client may kill its server outright, and an earlier run's report must not then pass for this one's.
    fn claim_report_file(&self, session: &Session, selection: &Selection) -> anyhow::Result<()> {
        ensure!(self.output.file().is_some(), "--stdio needs --output FILE, because stdout carries the protocol");
        let mut unfinished = self.report(session.recorder().grade(None, Ending::Interrupted, selection));
        self.output.save(&mut unfinished, Format::Jsonl)
    }

    /// How it ended, and what the client printed.
    async fn serve(&self, session: &Arc<Session>, launch: Option<&Launch>) -> anyhow::Result<(Ending, String)> {
        if self.stdio {
            serve::serve_stdio(session).await;
            return Ok((Ending::Served, String::new()));
        }
        let address = SocketAddr::new(self.host, self.port.unwrap_or(0));
        let listener = Listener::bind(address, self.allow_origin.clone(), Arc::clone(session))
            .await
            .with_context(|| format!("cannot listen on {address}; choose another --host or --port"))?;
        let Some(launch) = launch else {
            say(&format!("Listening on {}. Connect one client, then press Ctrl-C for the report.", listener.url()));
            listener.serve().await;
            return Ok((Ending::Served, String::new()));
        };
        serve::run_client(listener, launch, self.timeout).await.context("the client could not be started")
    }

    fn report(&self, grade: Grade) -> Report {
        Report { verbose: self.verbose, ..Report::of_grade(grade, &self.scenario) }
    }
}

fn show_last_lines(output: &str) {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    if !lines.is_empty() {
        say("The end of the client's output:");
    }
    for line in &lines[lines.len().saturating_sub(LAST_LINES)..] {
        say(&format!("  {}", shorten(line, 300)));
    }
}

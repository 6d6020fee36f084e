//! Arguments, a file per subcommand, and the only code that prints.

mod analyze;
mod audit;
mod baseline;
mod bridge;
mod completions;
mod deprecations;
mod folders;
mod gate;
mod grade_client;
mod others;
mod output;
mod patch;
mod plan;
mod rules;
mod servers;
mod snapshot;
mod survey;
mod target;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::finding::Redactor;
use crate::report::Exit;

/// Moves MCP servers to protocol revision 2026-07-28, and proves that nothing broke.
#[derive(Debug, Parser)]
#[command(name = "mcp-migrate", version, max_term_width = 110, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  mcp-migrate analyze -- node server.js     Is this server ready?
  mcp-migrate patch .                       Show the diff that migrates it
  mcp-migrate verify . --write              Prove that diff on a copy, then apply it

Exit codes: 0 passed, 1 failed the gate, 2 no verdict.";

#[derive(Debug, Subcommand)]
enum Command {
    /// Probe a live server and report what stands between it and 2026-07-28
    Analyze(Box<analyze::Args>),
    /// Propose the diff that migrates a source tree, or apply it
    Patch(Box<patch::Args>),
    /// Run a server before and after its migration, and compare the answers
    Verify(Box<verify::Args>),
    /// Serve 2026-07-28 in front of a server that cannot be patched
    Bridge(Box<bridge::Args>),
    /// Check or read the audit log of a bridge
    Audit(Box<audit::Args>),
    /// List the deprecated features in use, with their removal dates
    Deprecations(Box<deprecations::Args>),
    /// List the migration's steps in order, with what is done and what is left
    Plan(Box<plan::Args>),
    /// List the rules, or print one rule's page
    Rules(Box<rules::Args>),
    /// Serve a correct server and judge the client that calls it
    GradeClient(Box<grade_client::Args>),
    /// Print shell completions or the man page
    Completions(Box<completions::Args>),
}

pub(crate) fn run() -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) => return refuse(&error),
    };
    let result = match command {
        Command::Analyze(args) => analyze::run(*args),
        Command::Patch(args) => patch::run(*args),
        Command::Verify(args) => verify::run(*args),
        Command::Bridge(args) => bridge::run(*args),
        Command::Audit(args) => audit::run(*args),
        Command::Deprecations(args) => deprecations::run(*args),
        Command::Plan(args) => plan::run(*args),
        Command::Rules(args) => rules::run(*args),
        Command::GradeClient(args) => grade_client::run(*args),
        Command::Completions(args) => completions::run(*args),
    };
    let exit = result.unwrap_or_else(|error| {
        output::say(&format!("error: {error:#}"));
        Exit::NoVerdict
    });
    ExitCode::from(exit as u8)
}

/// Ends the run as clap would, unless its message quotes an argument that holds a secret.
fn refuse(error: &clap::Error) -> ExitCode {
    let message = error.to_string();
    if !error.use_stderr() || Redactor::default().mask(&message) == message {
        error.exit();
    }
    output::say(message.trim_end());
    ExitCode::from(Exit::NoVerdict as u8)
}

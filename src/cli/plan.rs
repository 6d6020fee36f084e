//! The `plan` subcommand.

use super::Exit;
use super::survey::SurveyArgs;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  mcp-migrate plan .                      From the source alone
  mcp-migrate plan . -- node server.js    From the source and the running server
  mcp-migrate plan --url http://localhost:3000/mcp --format markdown

It never fails a gate. Exit codes: 0, or 2 when the server or the source could not be examined.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    survey: SurveyArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    args.survey.run(Report::of_plan)
}

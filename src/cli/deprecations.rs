//! The `deprecations` subcommand.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Exit;
use super::survey::SurveyArgs;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  mcp-migrate deprecations .                                   Search the source
  mcp-migrate deprecations --url http://localhost:3000/mcp     Ask a running server
  mcp-migrate deprecations . --as-of 2027-01-15 -- node server.js

It never fails a gate. Exit codes: 0, or 2 when the server or the source could not be examined.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Count the days to each removal from this date [default: today]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = parse_date)]
    as_of: Option<Date>,
    #[command(flatten)]
    survey: SurveyArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let as_of = args.as_of.unwrap_or_else(|| TimeZone::UTC.to_datetime(Timestamp::now()).date());
    args.survey.run(|survey| Report::of_deprecations(survey, as_of))
}

fn parse_date(text: &str) -> Result<Date, &'static str> {
    text.trim().parse().map_err(|_| "give a date that exists as year-month-day, such as 2027-01-15")
}

//! The `rules` subcommand.

use std::path::PathBuf;

use serde_json::Value;

use super::Exit;
use super::output::{to_file, to_stdout};
use crate::catalog;
use crate::finding::Rule;
use crate::report::rule_pages;

const EXAMPLES: &str = "\
Examples:
  mcp-migrate rules                                List every rule
  mcp-migrate rules resource-not-found-code        Print one rule's page
  mcp-migrate rules MCP011                         The same, by its alias
  mcp-migrate rules --format json | jq -r '.[] | select(.severity == \"breaking\") | .id'";

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub(super) enum Listing {
    /// A line for each rule, or the page of a named one
    #[default]
    Text,
    /// An array with an object for each rule
    Json,
    /// The same objects, one a line
    Jsonl,
    /// A table, or the page of a named rule
    Markdown,
}

#[derive(Debug, Default, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A rule's id or alias
    pub(super) id: Option<String>,
    /// The format of the result
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Listing,
    /// Write the result to a file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let rules = match &args.id {
        Some(id) => catalog::resolve(id)?,
        None => catalog::rules(),
    };
    let text = render(&rules, args.format, args.id.is_some());
    match &args.output {
        Some(path) => to_file(path, text.as_bytes())?,
        None => to_stdout(text.as_bytes())?,
    }
    Ok(Exit::Passed)
}

fn render(rules: &[&Rule], format: Listing, were_named: bool) -> String {
    let objects = rules.iter().map(|rule| rule_pages::to_json(rule));
    match format {
        Listing::Json => format!("{:#}\n", objects.collect::<Value>()),
        Listing::Jsonl => objects.map(|object| format!("{object}\n")).collect(),
        _ if were_named => rules.iter().map(|rule| rule_pages::page(rule)).collect::<Vec<_>>().join("\n"),
        Listing::Text => rule_pages::listing(rules),
        Listing::Markdown => rule_pages::index(rules),
    }
}

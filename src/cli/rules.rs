//! The `rules` subcommand.

use std::path::PathBuf;

use serde_json::Value;

use super::Exit;
use super::output::{OutputArgs, to_file, to_stdout};
use crate::catalog;
use crate::finding::Rule;
use crate::report::{Format, rule_pages};

const EXAMPLES: &str = "\
Examples:
  mcp-migrate rules                                List every rule
  mcp-migrate rules resource-not-found-code        Print one rule's page
  mcp-migrate rules MCP011                         The same, by its alias
  mcp-migrate rules --format json | jq -r '.[] | select(.severity == \"breaking\") | .id'";

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Listing {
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

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A rule's id or alias
    id: Option<String>,
    /// The format of the result
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    /// Write the result to a file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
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

/// For `--list-rules`, under another command's output flags.
pub(super) fn list(output: &OutputArgs) -> anyhow::Result<Exit> {
    let format = match output.format(Format::Text) {
        Format::Text => Listing::Text,
        Format::Json => Listing::Json,
        Format::Jsonl => Listing::Jsonl,
        Format::Markdown => Listing::Markdown,
        _ => anyhow::bail!("the list of rules comes as text, json, jsonl or markdown"),
    };
    run(Args { id: None, format, output: output.file().map(Into::into) })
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

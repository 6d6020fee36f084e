//! The result of any command, and the formats that it can be written in.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::edit::FileChange;
use crate::finding::{Finding, RuleOutcome, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// One finding a line
    Jsonl,
    /// For people
    Text,
    /// The whole report
    Json,
    /// A unified diff that `git apply` accepts
    Diff,
}

/// How the run ended, which picks the headline's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Good,
    Bad,
    Unsure,
}

/// Content beyond findings. All of it is plain text, which each format escapes.
#[derive(Clone, Debug)]
pub(crate) enum Section {
    Notes {
        title: String,
        lines: Vec<String>,
    },
    Table {
        title: String,
        columns: Vec<&'static str>,
        rows: Vec<Vec<String>>,
    },
    /// Lines that start with `+`, `-` or a space.
    Diff {
        title: String,
        text: String,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Report {
    /// The subcommand, such as `analyze`.
    pub(crate) command: &'static str,
    /// Such as `mcp-migrate/report/v1`.
    pub(crate) schema: &'static str,
    /// What was examined, free of secrets.
    pub(crate) target: String,
    pub(crate) tone: Tone,
    /// The verdict in one line, such as "NOT READY: 2 breaking findings".
    pub(crate) headline: String,
    /// The command's own JSON fields, beside `schema`, `target`, `findings` and `rules`.
    pub(crate) fields: Map<String, Value>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) rules: Vec<RuleOutcome>,
    /// Shown after the findings, in the formats for people.
    pub(crate) sections: Vec<Section>,
    pub(crate) changes: Vec<FileChange>,
    /// Whether the text format lists what it would otherwise count.
    pub(crate) verbose: bool,
}

impl Report {
    pub(crate) fn new(
        command: &'static str,
        schema: &'static str,
        target: String,
        tone: Tone,
        headline: String,
    ) -> Self {
        Self {
            command,
            schema,
            target,
            tone,
            headline,
            fields: Map::new(),
            findings: Vec::new(),
            rules: Vec::new(),
            sections: Vec::new(),
            changes: Vec::new(),
            verbose: false,
        }
    }

    pub(crate) fn set(&mut self, field: &str, value: impl serde::Serialize) {
        self.fields.insert(field.to_owned(), json!(value));
    }

    pub(crate) fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Jsonl => self.findings.iter().try_for_each(|finding| writeln!(out, "{}", json!(finding))),
            Format::Json => {
                let mut object = Map::from_iter([
                    ("schema".to_owned(), json!(self.schema)),
                    ("target".to_owned(), json!(self.target)),
                ]);
                object.extend(self.fields.clone());
                object.extend([("findings".to_owned(), json!(self.findings)), ("rules".to_owned(), json!(self.rules))]);
                writeln!(out, "{:#}", Value::Object(object))
            }
            Format::Diff => self.changes.iter().try_for_each(|change| out.write_all(&change.exact_diff())),
            Format::Text => {
                for finding in &self.findings {
                    let place = finding.location().map(|at| format!("{}:{}: ", at.path, at.line)).unwrap_or_default();
                    writeln!(
                        out,
                        "{}",
                        printable(&format!(
                            "{place}{} [{}] {}",
                            finding.severity.name(),
                            finding.rule.id,
                            finding.message
                        ))
                    )?;
                }
                self.sections.iter().try_for_each(|section| writeln!(out, "{section:?}"))?;
                writeln!(out, "{}", printable(&self.headline))
            }
        }
    }
}

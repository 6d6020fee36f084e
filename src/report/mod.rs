//! The result of any command, and the formats that it can be written in.

mod commands;
mod conclusion;
mod groups;
mod html;
mod json;
mod markdown;
mod masking;
mod prose;
pub(crate) mod rule_pages;
mod sarif;
mod tally;
#[cfg(test)]
mod tests;
mod text;

use serde_json::{Map, Value, json};

pub(crate) use commands::{SourceSurvey, Summary, Survey, View};
pub(crate) use conclusion::{Conclusion, Exit};
pub(crate) use prose::{count, nonzero};
pub(crate) use sarif::Placement;
pub(crate) use text::Screen;

use crate::edit::FileChange;
use crate::finding::{Finding, RuleOutcome, Suppressions};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// One finding a line
    Jsonl,
    /// For people
    Text,
    /// The whole report
    Json,
    /// For a pull-request comment or a job summary
    #[value(alias = "md")]
    Markdown,
    /// For GitHub code scanning
    Sarif,
    /// One self-contained page
    Html,
    /// A unified diff that `git apply` accepts (patch and verify)
    Diff,
}

/// Content beyond findings. All of it is plain text, which each format escapes.
#[derive(Clone, Debug)]
pub(crate) enum Section {
    Notes { title: String, lines: Vec<String> },
    Table { title: String, columns: Vec<&'static str>, rows: Vec<Vec<String>> },
}

impl Section {
    fn is_empty(&self) -> bool {
        match self {
            Self::Notes { lines, .. } => lines.is_empty(),
            Self::Table { rows, .. } => rows.is_empty(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Report {
    /// The subcommand, such as `analyze`.
    pub(crate) command: &'static str,
    /// Such as `mcp-migrate/report/v1`.
    pub(crate) schema: &'static str,
    /// What was examined, free of secrets.
    pub(crate) target: String,
    /// The colour of the headline and the exit code follow from this.
    pub(crate) conclusion: Conclusion,
    /// The verdict in one line, such as "NOT READY: 2 breaking findings".
    pub(crate) headline: String,
    /// The command's own JSON fields, beside `schema`, `target`, `findings` and `rules`.
    pub(crate) fields: Map<String, Value>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) rules: Vec<RuleOutcome>,
    /// Shown after the findings, in the formats for people.
    pub(crate) sections: Vec<Section>,
    pub(crate) changes: Vec<FileChange>,
    /// The folder that paths start from, when it is not the current one.
    pub(crate) base: Option<String>,
    pub(crate) suppressions: Suppressions,
    /// Whether the text format lists what it would otherwise count.
    pub(crate) verbose: bool,
    /// Whether the sections retell the findings and outcomes, so that text and Markdown need not list them.
    pub(crate) is_digest: bool,
}

impl Report {
    pub(crate) fn new(
        command: &'static str,
        schema: &'static str,
        target: String,
        conclusion: Conclusion,
        headline: String,
    ) -> Self {
        Self {
            command,
            schema,
            target,
            conclusion,
            headline,
            fields: Map::new(),
            findings: Vec::new(),
            rules: Vec::new(),
            sections: Vec::new(),
            changes: Vec::new(),
            base: None,
            suppressions: Suppressions::default(),
            verbose: false,
            is_digest: false,
        }
    }

    pub(crate) fn set(&mut self, field: &str, value: impl serde::Serialize) {
        self.fields.insert(field.to_owned(), json!(value));
    }

    pub(crate) fn render(&self, format: Format, screen: Screen, placement: &Placement) -> Vec<u8> {
        match format {
            Format::Jsonl => json::lines(self).into_bytes(),
            Format::Json => json::document(self).into_bytes(),
            Format::Text => text::report(self, screen).into_bytes(),
            Format::Markdown => markdown::report(self).into_bytes(),
            Format::Sarif => sarif::report(self, placement).into_bytes(),
            Format::Html => html::report(self).into_bytes(),
            Format::Diff if screen.is_for_reading() => text::diffs(self, screen).into_bytes(),
            Format::Diff => self.changes.iter().flat_map(FileChange::exact_diff).collect(),
        }
    }

    /// What a person still needs to be told when the result went out in `format`.
    pub(crate) fn summary(&self, format: Format, screen: Screen) -> String {
        match format {
            Format::Diff => text::beside_diff(self, screen),
            Format::Jsonl if !self.is_digest => text::beside_findings(self, screen),
            _ => text::verdict(self, screen),
        }
    }

    fn shown_sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| !section.is_empty())
    }
}

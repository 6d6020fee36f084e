//! Where a report goes, and in which formats.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Context;

use crate::finding::printable;
use crate::report::{Format, Report};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// The format of the result
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the result to a file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    /// Writes the report as the flags ask. Without `--format` it is `piped`, or text on a terminal.
    /// When the result is not for a person, the summary also goes to stderr.
    pub(super) fn deliver(&self, report: &Report, piped: Format) -> anyhow::Result<()> {
        let on_terminal = self.output.is_none() && io::stdout().is_terminal();
        let format = self.format.unwrap_or(if on_terminal && piped != Format::Diff { Format::Text } else { piped });
        let mut bytes = Vec::new();
        report.write(format, &mut bytes)?;
        match &self.output {
            Some(path) => std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?,
            None => to_stdout(&bytes)?,
        }
        match format {
            Format::Diff => drop(report.write(Format::Text, &mut io::stderr())),
            Format::Text if self.output.is_none() => {}
            _ => say(&report.headline),
        }
        Ok(())
    }
}

/// A closed pipe is the reader's choice, not an error.
pub(super) fn to_stdout(bytes: &[u8]) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("cannot write to stdout"),
        _ => Ok(()),
    }
}

/// A line for the person, on stderr.
pub(super) fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

//! Where a report goes, and in which formats.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{ColorChoice, ValueEnum};

use super::folders::{absolute, current_folder, slashed};
use crate::finding::Redactor;
use crate::report::{Format, Placement, Report, Screen};
use crate::workspace::{paths, repository_root};

/// Where a live server's findings go in SARIF unless the user says: the first of these that exists.
const ANCHORS: &[&str] = &["package.json", "pyproject.toml", "go.mod", "Cargo.toml", "mcp-migrate.toml"];

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// The format of the result
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the result to a file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the result in this format to this file (repeatable)
    #[arg(long, value_name = "FORMAT:FILE", value_parser = parse_emit)]
    emit: Vec<(Format, PathBuf)>,
    /// In SARIF, the file to attach a live server's findings to [default: the manifest in this folder]
    #[arg(long, value_name = "FILE")]
    sarif_anchor: Option<PathBuf>,
    #[command(flatten)]
    colour: ColourArgs,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub(super) struct ColourArgs {
    /// When to use colour; NO_COLOR is honoured
    #[arg(long, value_enum, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
    /// The same as --color never
    #[arg(long, hide = true)]
    no_color: bool,
}

impl OutputArgs {
    /// Refuses what cannot be delivered, before any work is done. `piped` is as for [`OutputArgs::deliver`].
    pub(super) fn check(&self, piped: Format) -> anyhow::Result<()> {
        ensure!(
            piped == Format::Diff || !self.wants_diff(),
            "only `patch` and `verify` have the diff format; try text or json"
        );
        let mut files = BTreeSet::new();
        for path in self.emit.iter().map(|(_, path)| path.as_path()).chain(self.file()) {
            ensure!(!path.is_dir(), "{} is a folder; name a file in it", path.display());
            ensure!(
                files.insert(absolute(path)),
                "two reports would be written to {}; give each its own file",
                path.display()
            );
        }
        Ok(())
    }

    pub(super) fn wants_diff(&self) -> bool {
        self.emit.iter().map(|(format, _)| *format).chain(self.format).any(|format| format == Format::Diff)
    }

    /// Writes the report as the flags ask. Without `--format` it is `piped`, or text on a terminal.
    /// When the result is not for a person, the summary also goes to stderr.
    pub(super) fn deliver(&self, report: &mut Report, piped: Format) -> anyhow::Result<()> {
        let format = self.format(piped);
        let outcome = self.save(report, piped);
        if format != Format::Text || self.file().is_some() {
            let _ = io::stderr().write_all(report.summary(format, self.colour.stderr()).as_bytes());
        }
        outcome
    }

    /// As [`Self::deliver`], without the summary.
    pub(super) fn save(&self, report: &mut Report, piped: Format) -> anyhow::Result<()> {
        report.mask_secrets();
        let (format, placement) = (self.format(piped), self.placement(report));
        let render = |format, screen| report.render(format, screen, &placement);
        // One file that cannot be written must not cost the others.
        let mut outcomes: Vec<anyhow::Result<()>> =
            self.emit.iter().map(|(format, path)| to_file(path, &render(*format, Screen::default()))).collect();
        outcomes.push(match self.file() {
            Some(path) => to_file(path, &render(format, Screen::default())),
            None => to_stdout(&render(format, self.colour.stdout(format))),
        });
        outcomes.into_iter().collect()
    }

    pub(super) fn format(&self, piped: Format) -> Format {
        let on_terminal = self.file().is_none() && io::stdout().is_terminal();
        self.format.unwrap_or(if on_terminal && piped != Format::Diff { Format::Text } else { piped })
    }

    fn placement(&self, report: &Report) -> Placement {
        let base = report.base.clone().unwrap_or_else(current_folder);
        let root = repository_root(Path::new(&base)).map_or_else(|| base.clone(), slashed);
        let usual = ANCHORS.iter().map(Path::new).find(|path| path.is_file());
        let anchor = self.sarif_anchor.as_deref().or(usual).unwrap_or(Path::new("README.md"));
        Placement { prefix: paths::relative(&root, &base), anchor: paths::relative(&root, &absolute(anchor)) }
    }

    pub(super) fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }
}

impl ColourArgs {
    /// A diff in a pipe is going to `git apply`, whatever the environment says about colour.
    pub(super) fn stdout(self, format: Format) -> Screen {
        let stdout = io::stdout();
        let may_guess = format != Format::Diff || stdout.is_terminal();
        let wanted = may_guess && anstream::AutoStream::choice(&stdout) != anstream::ColorChoice::Never;
        self.screen(wanted, stdout.is_terminal().then(|| terminal_size::terminal_size_of(&stdout)))
    }

    fn stderr(self) -> Screen {
        let stderr = io::stderr();
        let wanted = anstream::AutoStream::choice(&stderr) != anstream::ColorChoice::Never;
        self.screen(wanted, stderr.is_terminal().then(|| terminal_size::terminal_size_of(&stderr)))
    }

    fn screen(self, wanted: bool, terminal: Option<Option<(terminal_size::Width, terminal_size::Height)>>) -> Screen {
        let colour = match self.color {
            _ if self.no_color => false,
            ColorChoice::Auto => wanted,
            choice => choice == ColorChoice::Always,
        };
        Screen { colour, width: terminal.map(|size| size.map_or(100, |(width, _)| width.0.into())) }
    }
}

fn parse_emit(value: &str) -> Result<(Format, PathBuf), String> {
    let (name, path) = value
        .split_once(':')
        .filter(|(_, path)| !path.is_empty() && *path != "-")
        .ok_or("give a format and a file, such as sarif:report.sarif")?;
    let format = Format::from_str(name, true).map_err(|_| {
        let formats = Format::value_variants().iter().filter_map(Format::to_possible_value);
        let names: Vec<String> = formats.map(|format| format.get_name().to_owned()).collect();
        format!("`{name}` is not a format; use one of {}", names.join(", "))
    })?;
    Ok((format, path.into()))
}

/// Creates the file's folder when it is missing.
pub(super) fn to_file(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, bytes)).with_context(|| format!("cannot write {}", path.display()))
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
    let _ = writeln!(io::stderr(), "{}", Redactor::default().scrub(line));
}

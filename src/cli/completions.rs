//! The `completions` subcommand: what a package manager installs beside the binary.

use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

use super::output::to_stdout;
use super::{Cli, Exit};

const EXAMPLES: &str = "\
Examples:
  mcp-migrate completions bash > ~/.local/share/bash-completion/completions/mcp-migrate
  mcp-migrate completions zsh > ~/.zfunc/_mcp-migrate
  mcp-migrate completions fish > ~/.config/fish/completions/mcp-migrate.fish
  mcp-migrate completions man | man -l -
  mcp-migrate completions man --into ~/.local/share/man/man1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    Bash,
    Elvish,
    Fish,
    Powershell,
    Zsh,
    Man,
}

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A shell, or `man` for the manual page
    #[arg(value_enum)]
    kind: Kind,
    /// Write files into this folder instead; for `man`, a page for each subcommand too
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let mut command = Cli::command().disable_help_subcommand(true);
    let name = command.get_name().to_owned();
    let shell = match args.kind {
        Kind::Bash => Some(Shell::Bash),
        Kind::Elvish => Some(Shell::Elvish),
        Kind::Fish => Some(Shell::Fish),
        Kind::Powershell => Some(Shell::PowerShell),
        Kind::Zsh => Some(Shell::Zsh),
        Kind::Man => None,
    };
    if let Some(folder) = &args.into {
        let written = std::fs::create_dir_all(folder).and_then(|()| match shell {
            Some(shell) => clap_complete::generate_to(shell, &mut command, name, folder).map(drop),
            None => clap_mangen::generate_to(command, folder),
        });
        written.with_context(|| format!("cannot write into {}", folder.display()))?;
        return Ok(Exit::Passed);
    }
    // The generators panic on a closed pipe, so they write to memory.
    let mut text = Vec::new();
    match shell {
        Some(shell) => clap_complete::generate(shell, &mut command, name, &mut text),
        None => clap_mangen::Man::new(command).render(&mut text)?,
    }
    to_stdout(&text)?;
    Ok(Exit::Passed)
}

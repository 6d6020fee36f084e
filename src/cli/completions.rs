//! The `completions` subcommand: what a package manager installs beside the binary.

use std::path::PathBuf;

use clap::{Command, CommandFactory};
use clap_complete::{Generator, Shell};

use super::output::{to_file, to_stdout};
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
    let files = match shell {
        Some(shell) => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, &name, &mut script);
            // Its bash script spells a hyphenated program in two ways, and so never completes a subcommand's flags.
            let script = String::from_utf8(script)?.replace(&name.replace('-', "__subcmd__"), &name.replace('-', "__"));
            vec![(shell.file_name(&name), script.into_bytes())]
        }
        None => {
            command.build();
            std::iter::once(&command).chain(command.get_subcommands()).map(man_page).collect::<Result<_, _>>()?
        }
    };
    match &args.into {
        Some(folder) => files.iter().try_for_each(|(name, text)| to_file(&folder.join(name), text))?,
        None => files.iter().take(1).try_for_each(|(_, text)| to_stdout(text))?,
    }
    Ok(Exit::Passed)
}

/// The page's file name and its text.
fn man_page(command: &Command) -> anyhow::Result<(String, Vec<u8>)> {
    let (page, mut roff) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render(&mut roff)?;
    // The examples arrive as prose, which would run their lines together.
    let roff = String::from_utf8(roff)?.replace(".SH EXTRA\n", ".SH EXAMPLES\n.nf\n").replace("\nExamples:\n", "\n");
    Ok((page.get_filename(), roff.into_bytes()))
}

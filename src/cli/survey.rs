//! Gathers the evidence for `plan` and `deprecations`, from a live server, its source or both.

use std::path::{Path, PathBuf};

use super::Exit;
use super::analyze::{ProbeArgs, show_diagnostics};
use super::gate::RuleArgs;
use super::output::OutputArgs;
use super::patch;
use super::target::TargetArgs;
use crate::analyze;
use crate::process::block_on;
use crate::report::{Format, Report, Survey};

#[derive(Debug, clap::Args)]
pub(super) struct SurveyArgs {
    /// The server's source [default: ., unless a server is named]
    #[arg(value_name = "PATH", conflicts_with = "path")]
    positional_path: Option<PathBuf>,
    /// The same as PATH
    #[arg(long, value_name = "PATH")]
    path: Option<PathBuf>,
    /// List every site
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    probes: ProbeArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl SurveyArgs {
    /// Looks at the server and the source, and delivers the report that `retell` makes of them.
    pub(super) fn run(self, retell: impl FnOnce(&Survey) -> Report) -> anyhow::Result<Exit> {
        self.output.check(Format::Text)?;
        let path = self.path.as_deref().or(self.positional_path.as_deref());
        let folder = path.unwrap_or(Path::new("."));
        let gate = self.rules.open(folder)?;
        let target = self.target.chosen(&gate.config)?;
        let options = self.probes.options(self.target.timeouts(), gate.selection.clone())?;
        let source = (path.is_some() || target.is_none()).then(|| patch::dry_run(folder, &gate)).transpose()?;
        let live = target.map(|target| block_on(analyze::run(&target, &options))).transpose()?;
        live.iter().for_each(|analysis| show_diagnostics(analysis, false));

        let mut report = retell(&Survey { live, source, verbose: self.verbose });
        gate.explain_skips(&mut report);
        self.output.deliver(&mut report, Format::Text)?;
        Ok(gate.exit(&report))
    }
}

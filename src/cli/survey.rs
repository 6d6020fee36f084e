//! Gathers the evidence for `plan` and `deprecations`, from a live server, its source or both.

use std::path::{Path, PathBuf};

use super::Exit;
use super::analyze::{ProbeArgs, show_diagnostics};
use super::gate::{Gate, RuleArgs};
use super::output::OutputArgs;
use super::patch::{self, DryRun};
use super::target::TargetArgs;
use crate::analyze::{self, Analysis, Era};
use crate::finding::RuleOutcome;
use crate::patch::Status;
use crate::planning::{Evidence, Look, Site};
use crate::process::block_on;
use crate::report::{Conclusion, Format, Report, Section};

/// How many sites are listed under one heading without `--verbose`.
const LISTED: usize = 10;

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

pub(super) struct Survey {
    args: SurveyArgs,
    gate: Gate,
    live: Option<Analysis>,
    source: Option<DryRun>,
}

impl Survey {
    pub(super) fn take(mut args: SurveyArgs) -> anyhow::Result<Self> {
        args.path = args.path.or(args.positional_path.take());
        args.output.check(Format::Text)?;
        let folder = args.path.as_deref().unwrap_or(Path::new("."));
        let gate = args.rules.open(folder)?;
        let target = args.target.chosen(&gate.config)?;
        let options = args.probes.options(args.target.timeouts(), gate.selection.clone())?;
        let source = (args.path.is_some() || target.is_none()).then(|| patch::dry_run(folder, &gate)).transpose()?;
        let live = target.map(|target| block_on(analyze::run(&target, &options))).transpose()?;
        live.iter().for_each(|analysis| show_diagnostics(analysis, false));
        Ok(Self { args, gate, live, source })
    }

    pub(super) fn evidence(&self) -> Evidence<'_> {
        let (live, source) = (self.live.as_ref(), self.source.as_ref());
        Evidence {
            live: live.map(|live| Look { findings: &live.findings, outcomes: &live.outcomes }),
            is_legacy: live.is_some_and(|live| live.era == Some(Era::Legacy)),
            features: live.map_or(&[], |live| &live.deprecations),
            source: source.map(|source| Look { findings: &source.report.findings, outcomes: &source.report.rules }),
            packages: source.map_or(&[], |source| &source.statuses),
        }
    }

    /// The `bridge` command, for a server that is legacy or that `patch` cannot move.
    pub(super) fn bridge_advice(&self) -> Option<String> {
        if let Some(live) = &self.live {
            return live.bridge_advice();
        }
        let stays = self.evidence().packages.iter().any(|status| matches!(status, Status::Held | Status::Unsupported));
        stays.then(|| "Serve new clients from a server that does not move: mcp-migrate bridge -- START_COMMAND".into())
    }

    /// A report with everything that was found, for the command to add its sections to.
    pub(super) fn report(
        &self,
        command: &'static str,
        schema: &'static str,
        conclusion: Conclusion,
        headline: String,
    ) -> Report {
        let names =
            self.source.iter().map(|source| &*source.report.target).chain(self.live.iter().map(|live| &*live.target));
        let errors = self.errors();
        let (conclusion, headline) = match errors.first() {
            Some(error) => (Conclusion::Unsettled, format!("INCOMPLETE: {error}\n{headline}")),
            None => (conclusion, headline),
        };
        let mut report = Report::new(command, schema, names.collect::<Vec<_>>().join(" and "), conclusion, headline);
        report.set("errors", errors);
        if let Some(DryRun { report: source, .. }) = &self.source {
            (report.base, report.suppressions) = (source.base.clone(), source.suppressions.clone());
        }
        let evidence = self.evidence();
        for look in evidence.live.into_iter().chain(evidence.source) {
            report.findings.extend_from_slice(look.findings);
            report.rules.extend_from_slice(look.outcomes);
        }
        report.rules = RuleOutcome::merged(report.rules);
        self.gate.explain_skips(&mut report);
        Report { verbose: self.args.verbose, is_digest: true, ..report }
    }

    /// `first`, then the sites.
    pub(super) fn listing(&self, title: String, first: impl IntoIterator<Item = String>, sites: &[Site]) -> Section {
        let shown = if self.args.verbose { sites.len() } else { sites.len().min(LISTED) };
        let more = (shown < sites.len()).then(|| format!("and {} more; --verbose lists them", sites.len() - shown));
        Section::Notes {
            title,
            lines: first.into_iter().chain(sites[..shown].iter().map(Site::to_string)).chain(more).collect(),
        }
    }

    pub(super) fn deliver(&self, mut report: Report) -> anyhow::Result<Exit> {
        self.args.output.deliver(&mut report, Format::Text)?;
        Ok(self.gate.exit(&report))
    }

    fn errors(&self) -> Vec<&String> {
        let on_wire = self.live.iter().filter_map(|live| live.problem.as_ref());
        on_wire.chain(self.source.iter().flat_map(|source| &source.problems)).collect()
    }
}

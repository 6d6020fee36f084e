//! Which rules run, and which findings fail the run: the flags laid over `mcp-migrate.toml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::baseline::{Known, Sight};
use super::output::say;
use crate::catalog;
use crate::config::{self, Config, FailOn, Strictness, Threshold};
use crate::finding::{Finding, Outcome, RuleOutcome, Selection};
use crate::report::{Exit, Report};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Rules")]
pub(super) struct RuleArgs {
    /// Run only these rules (comma-separated ids or aliases)
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out these rules
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    skip: Vec<String>,
    /// Also run the rules that have been retired
    #[arg(long)]
    include_deprecated_rules: bool,
    /// Read this file [default: the nearest mcp-migrate.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no mcp-migrate.toml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Rules")]
pub(super) struct GateArgs {
    #[command(flatten)]
    rules: RuleArgs,
    /// The least severe finding that fails the run [default: breaking]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// With `must`, any MUST of the specification fails the run too
    #[arg(long, value_enum)]
    gate: Option<Strictness>,
    /// Set aside the findings listed in this file, so that only new ones fail
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record this run's findings in the baseline
    #[arg(long)]
    update_baseline: bool,
}

pub(super) struct Gate {
    pub(super) config: Config,
    pub(super) selection: Selection,
    threshold: Threshold,
    known: Option<Known>,
}

impl RuleArgs {
    /// For a command that only reports. `start` is where the search for a configuration begins.
    pub(super) fn open(&self, start: &Path) -> anyhow::Result<Gate> {
        let config = match &self.config {
            Some(path) => Config::load(path)?,
            None if self.no_config => Config::default(),
            None => Config::discover(start)?,
        };
        let mut selection = Selection { only: resolve(&self.only)?, skip: resolve(&self.skip)? };
        let left = selection.only.difference(&selection.skip).count();
        ensure!(selection.only.is_empty() || left > 0, "--skip leaves none of the rules that --only names");
        selection.skip.extend(config.skip.keys().filter(|id| !selection.only.contains(*id)));
        if !self.include_deprecated_rules {
            retire(&mut selection);
        }
        let threshold = Threshold { fail_on: FailOn::Never, ..Threshold::default() };
        Ok(Gate { config, selection, threshold, known: None })
    }
}

impl GateArgs {
    /// Reads the configuration and the baseline, so that a fault in either shows before any work is done.
    pub(super) fn open(&self, start: &Path) -> anyhow::Result<Gate> {
        let gate = self.rules.open(start)?;
        // `--gate must` asks for a gate, which a `never` in the file must not switch off.
        let configured = gate.config.fail_on.filter(|fail_on| self.gate.is_none() || *fail_on != FailOn::Never);
        let threshold = Threshold {
            fail_on: self.fail_on.or(configured).unwrap_or_default(),
            strictness: self.gate.or(gate.config.strictness).unwrap_or_default(),
        };
        let path = self.baseline.as_ref().or(gate.config.baseline.as_ref());
        if self.update_baseline {
            path.context("--update-baseline needs a file: add --baseline FILE, or `baseline` to mcp-migrate.toml")?;
        }
        let known = path.map(|path| Known::open(path, self.update_baseline)).transpose()?;
        Ok(Gate { threshold, known, ..gate })
    }
}

impl Gate {
    /// Records in the report why rules were skipped, and sets the baseline's findings aside.
    pub(super) fn settle(&self, report: &mut Report, sight: &Sight) -> anyhow::Result<()> {
        self.explain_skips(report);
        self.known.as_ref().map_or(Ok(()), |known| known.apply(report, sight))
    }

    pub(super) fn exit(&self, report: &Report) -> Exit {
        report.exit(|finding| self.threshold.is_failed_by(finding))
    }

    pub(super) fn fails<'f>(&self, findings: impl IntoIterator<Item = &'f Finding>) -> bool {
        findings.into_iter().any(|finding| self.threshold.is_failed_by(finding))
    }

    /// Whether a finding that the baseline does not accept breaks something or fails the gate. Paths start at `base`.
    pub(super) fn objects_to(&self, findings: &[Finding], command: &str, base: &str) -> bool {
        let mut new = findings.to_vec();
        self.known.iter().for_each(|known| known.remove_accepted(&mut new, command, base));
        new.iter().any(Finding::is_blocking) || self.fails(&new)
    }

    /// False under `--fail-on never`.
    pub(super) fn can_fail(&self) -> bool {
        self.threshold.fail_on != FailOn::Never
    }

    /// Counts the rules that the user left out, and gives each its reason.
    pub(super) fn explain_skips(&self, report: &mut Report) {
        let own = catalog::rules_of(report.command);
        if !own.iter().any(|rule| self.selection.includes(rule)) {
            say(&format!("warning: `{}` has none of the chosen rules, so it checked nothing", report.command));
        }
        for rule in own.into_iter().filter(|rule| rule.successor.is_none() && self.selection.skip.contains(rule.id)) {
            let configured = self.config.skip.get(rule.id).map(|why| format!("{} skips it: {why}", config::FILE_NAME));
            report.rules.retain(|result| result.rule != rule);
            let reason = configured.unwrap_or_else(|| "left out by --skip".to_owned());
            report.rules.push(RuleOutcome::new(rule, Outcome::Skipped, reason));
            report.suppressions.skipped_rules += 1;
        }
    }
}

pub(super) fn resolve(names: &[String]) -> anyhow::Result<BTreeSet<&'static str>> {
    let mut ids = BTreeSet::new();
    for name in names.iter().filter(|name| !name.trim().is_empty()) {
        ids.extend(catalog::resolve(name)?.iter().map(|rule| rule.id));
    }
    Ok(ids)
}

/// Skips each retired rule. One that was asked for by name gives way to its successor.
fn retire(selection: &mut Selection) {
    for (id, successor) in catalog::rules().iter().filter_map(|rule| Some((rule.id, rule.successor?))) {
        if selection.only.remove(id) {
            say(&format!("note: `{id}` is retired, so `{successor}` runs instead; --include-deprecated-rules runs it"));
            selection.only.insert(successor);
        } else if selection.skip.contains(id) {
            say(&format!("note: `{id}` is retired and no longer needs skipping; `{successor}` replaces it"));
        }
        selection.skip.insert(id);
    }
}

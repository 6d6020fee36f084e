//! The baseline file on disk, and what it does to a report.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::folders::{absolute, current_folder};
use super::output::say;
use crate::config::baseline::{Baseline, Entry, Run};
use crate::finding::{Finding, Outcome, RuleOutcome, Stale, Suppressed, Suppressor};
use crate::report::{Report, count};
use crate::workspace::{self, paths};

/// What a run looked at. Only an entry in sight can be called stale, or dropped.
pub(super) enum Sight<'s> {
    /// The run ended with no verdict.
    Lost,
    /// One server or client, with its name if it has one.
    Peer(Option<&'s str>),
    /// The servers that got a verdict, each with the outcomes of its rules.
    Servers(Vec<(&'s str, &'s [RuleOutcome])>),
    /// The files, by absolute path, that this accepts.
    Files(&'s dyn Fn(&str) -> bool),
}

pub(super) struct Known {
    path: PathBuf,
    baseline: Baseline,
    is_updated: bool,
}

impl Known {
    pub(super) fn open(path: &Path, is_updated: bool) -> anyhow::Result<Self> {
        let shown = path.display();
        ensure!(path.exists() || is_updated, "there is no baseline at {shown}; --update-baseline creates it");
        let text = if path.exists() { workspace::read(path)? } else { String::new() };
        let baseline = match is_updated && text.trim().is_empty() {
            true => Baseline::default(),
            false => Baseline::parse(&text).with_context(|| format!("cannot use the baseline {shown}"))?,
        };
        Ok(Self { path: path.to_owned(), baseline, is_updated })
    }

    pub(super) fn remove_accepted(&self, findings: &mut Vec<Finding>, command: &str, base: &str) {
        self.baseline.take_known(findings, &Run { command, base, home: paths::parent(&absolute(&self.path)) });
    }

    pub(super) fn apply(&self, report: &mut Report, sight: &Sight) -> anyhow::Result<()> {
        let (file, base) = (absolute(&self.path), report.base.clone().unwrap_or_else(current_folder));
        let run = Run { command: report.command, base: &base, home: paths::parent(&file) };
        let could_see = |entry: &Entry| entry.command == run.command && sight.covers(entry, run.home, &report.rules);
        let updated = match sight {
            Sight::Lost if self.is_updated => {
                say("warning: the baseline was left as it is, because the run has no verdict");
                None
            }
            _ => self.is_updated.then(|| self.baseline.accepting(&report.findings, &run, could_see)),
        };
        let shown = paths::relative(&current_folder(), &file);
        if let Some(updated) = &updated {
            replace(Path::new(&file), &updated.to_json()).with_context(|| format!("cannot write {shown}"))?;
            say(&format!("Recorded {} in {shown}.", count(report.findings.len(), "finding")));
        }
        let (known, unmatched) = updated.as_ref().unwrap_or(&self.baseline).take_known(&mut report.findings, &run);
        let suppressed =
            |finding| Suppressed { by: Suppressor::Baseline, reason: format!("listed in {shown}"), finding };
        report.suppressions.findings.extend(known.into_iter().map(suppressed));
        report.suppressions.stale.extend(unmatched.into_iter().filter(|entry| could_see(entry)).map(|entry| {
            let place = entry.path.as_ref().or(entry.server.as_ref()).map(|at| format!(" in {at}")).unwrap_or_default();
            let message = format!("`{}`{place} is gone; --update-baseline drops it", entry.rule);
            Stale { by: Suppressor::Baseline, place: shown.clone(), message }
        }));
        Ok(())
    }
}

impl Sight<'_> {
    fn covers(&self, entry: &Entry, home: &str, rules: &[RuleOutcome]) -> bool {
        let is_settled = |result: &RuleOutcome| !matches!(result.outcome, Outcome::Skipped | Outcome::Indeterminate);
        let ran_in =
            |rules: &[RuleOutcome]| rules.iter().any(|result| result.rule.id == entry.rule && is_settled(result));
        let server = entry.server.as_deref();
        match self {
            Self::Lost => false,
            Self::Peer(name) => server == *name && ran_in(rules),
            Self::Servers(servers) => servers.iter().any(|(name, rules)| server == Some(name) && ran_in(rules)),
            Self::Files(accepts) => {
                ran_in(rules) && entry.path.as_ref().is_some_and(|path| accepts(&paths::join(home, path)))
            }
        }
    }
}

/// The file holds other runs' entries too, so it is never left half written.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let permissions = std::fs::File::options().append(true).create(true).open(path)?.metadata()?.permissions();
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().set_permissions(permissions)?;
    Ok(staged.persist(path).map(drop)?)
}

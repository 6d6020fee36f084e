//! `analyze` over many servers: a few at a time, ending in one table.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, ensure};
use futures_util::future::OptionFuture;
use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use tokio::sync::Mutex;

use super::analyze::show_diagnostics;
use super::baseline::Sight;
use super::output::say;
use super::target::TargetArgs;
use crate::analyze::{self, Era, Options, Verdict};
use crate::catalog;
use crate::config::Config;
use crate::config::servers::{self, Listed};
use crate::finding::{Finding, Outcome, RuleOutcome, SPEC_TARGET};
use crate::process::block_on;
use crate::report::{Report, Section, Tone, count, nonzero};
use crate::transcript::Transport;

/// What became of one server.
#[derive(Serialize)]
struct Row {
    name: String,
    target: Option<String>,
    transport: Option<Transport>,
    verdict: Verdict,
    era: Option<Era>,
    problem: Option<String>,
    breaking: usize,
    #[serde(serialize_with = "length")]
    findings: Vec<Finding>,
    rules: Vec<RuleOutcome>,
}

fn length<S: serde::Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    findings.len().serialize(serializer)
}

pub(super) struct Fleet {
    rows: Vec<Row>,
    disabled: Vec<String>,
}

/// The entries of `list`, or of the configuration's targets, that `names` picks. No names picks the whole list.
pub(super) fn choose(list: Option<&Path>, names: &[String], config: &Config) -> anyhow::Result<Vec<Listed>> {
    let Some(path) = list else {
        let target =
            |name: &String| Ok(Listed { name: name.clone(), is_disabled: false, server: Ok(config.target(name)?) });
        return names.iter().collect::<BTreeSet<_>>().into_iter().map(target).collect();
    };
    let mut listed = servers::read(path)?;
    for name in names {
        let meant = catalog::nearest(name, listed.iter().map(|entry| entry.name.as_str()));
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        let entry = listed.iter_mut().find(|entry| entry.name == *name);
        entry.with_context(|| format!("{} has no server called `{name}`{hint}", path.display()))?.is_disabled = false;
    }
    listed.retain(|entry| names.is_empty() || names.contains(&entry.name));
    ensure!(
        listed.iter().any(|entry| !entry.is_disabled),
        "every server in {} is disabled; name one with --target",
        path.display()
    );
    Ok(listed)
}

impl Fleet {
    pub(super) fn probe(
        listed: Vec<Listed>,
        flags: &TargetArgs,
        options: &Options,
        jobs: usize,
        verbose: bool,
    ) -> anyhow::Result<Self> {
        flags.check_for_many()?;
        ensure!(options.calls.is_empty(), "--calls names one server's tools, so it takes one server");
        let (disabled, enabled): (Vec<Listed>, Vec<Listed>) = listed.into_iter().partition(|entry| entry.is_disabled);
        let bar = ProgressBar::new(enabled.len() as u64)
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} servers")?);
        bar.tick();
        let prober = Prober { flags, options, bar: &bar, verbose, turns: RefCell::default() };
        let probes = stream::iter(enabled.into_iter().enumerate()).map(async |(index, entry)| {
            let row = prober.probe(entry).await;
            bar.inc(1);
            (index, row)
        });
        let mut rows: Vec<(usize, Row)> = block_on(probes.buffer_unordered(jobs).collect())?;
        bar.finish_and_clear();
        rows.sort_by_key(|(index, _)| *index);
        Ok(Self {
            rows: rows.into_iter().map(|(_, row)| row).collect(),
            disabled: disabled.into_iter().map(|entry| entry.name).collect(),
        })
    }

    /// The worst of the servers' verdicts.
    pub(super) fn verdict(&self) -> Verdict {
        match () {
            () if self.having(Verdict::Unreachable) == self.rows.len() => Verdict::Unreachable,
            () if self.settled().count() < self.rows.len() => Verdict::Incomplete,
            () if self.having(Verdict::NotReady) > 0 => Verdict::NotReady,
            () => Verdict::Ready,
        }
    }

    pub(super) fn sight(&self) -> Sight<'_> {
        Sight::Servers(self.settled().map(|row| (row.name.as_str(), row.rules.as_slice())).collect())
    }

    pub(super) fn report(&self, target: String) -> Report {
        let tone = match self.verdict() {
            Verdict::Ready => Tone::Good,
            Verdict::NotReady => Tone::Bad,
            Verdict::Incomplete | Verdict::Unreachable => Tone::Unsure,
        };
        let mut report = Report::new("analyze", "mcp-migrate/servers/v1", target, tone, self.headline());
        report.set("verdict", self.verdict());
        report.set("servers", &self.rows);
        report.set("disabled", &self.disabled);
        report.findings = self.rows.iter().flat_map(|row| &row.findings).cloned().collect();
        report.rules = RuleOutcome::merged(self.settled().flat_map(|row| &row.rules).cloned().collect());
        let problems = self.rows.iter().filter_map(|row| Some(format!("{}: {}", row.name, row.problem.as_ref()?)));
        report.sections =
            vec![Section::Notes { title: "No verdict".to_owned(), lines: problems.collect() }, self.table()];
        report
    }

    fn having(&self, verdict: Verdict) -> usize {
        self.rows.iter().filter(|row| row.verdict == verdict).count()
    }

    fn settled(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.verdict.is_settled())
    }

    fn headline(&self) -> String {
        let (ready, all) = (self.having(Verdict::Ready), count(self.rows.len(), "server"));
        let others = nonzero([
            (self.having(Verdict::NotReady), "not ready"),
            (self.having(Verdict::Incomplete), "incomplete"),
            (self.having(Verdict::Unreachable), "unreachable"),
        ]);
        format!("{ready} of {all} READY for {SPEC_TARGET}{}{others}.", if others.is_empty() { "" } else { "; " })
    }

    fn table(&self) -> Section {
        let word = |value: serde_json::Value| value.as_str().unwrap_or("-").replace("not-", "not ");
        let probed = self.rows.iter().map(|row| {
            let ran = row.rules.iter().filter(|result| matches!(result.outcome, Outcome::Pass | Outcome::Fail)).count();
            let words = [json!(row.transport), json!(row.era), json!(row.verdict)].map(word);
            let numbers = [row.breaking, row.findings.len() - row.breaking, ran].map(|number| number.to_string());
            [row.name.clone()].into_iter().chain(words).chain(numbers).collect()
        });
        let disabled =
            self.disabled.iter().map(|name| [name, "-", "-", "disabled", "-", "-", "-"].map(str::to_owned).to_vec());
        Section::Table {
            title: "Servers".to_owned(),
            columns: vec!["Server", "Transport", "Era", "Verdict", "Breaking", "Other findings", "Checks run"],
            rows: probed.chain(disabled).collect(),
        }
    }
}

struct Prober<'p> {
    flags: &'p TargetArgs,
    options: &'p Options,
    bar: &'p ProgressBar,
    verbose: bool,
    /// Entries with one command take turns, since many servers hold a lock or a port.
    turns: RefCell<BTreeMap<String, Rc<Mutex<()>>>>,
}

impl Prober<'_> {
    async fn probe(&self, entry: Listed) -> Row {
        let Listed { name, server, .. } = entry;
        let target = match server.and_then(|server| self.flags.one_of_many(server)) {
            Ok(target) => target,
            Err(error) => return Row::unusable(name, &error),
        };
        let turn =
            target.launch().map(|launch| Rc::clone(self.turns.borrow_mut().entry(launch.command_line()).or_default()));
        let _alone = OptionFuture::from(turn.as_deref().map(Mutex::lock)).await;
        let mut analysis = analyze::run(&target, self.options).await;
        if self.verbose || (!analysis.verdict.is_settled() && !analysis.server_log.is_empty()) {
            self.bar.suspend(|| {
                say(&format!("[{name}]"));
                show_diagnostics(&analysis, self.verbose);
            });
        }
        analysis.findings.iter_mut().for_each(|finding| finding.server = Some(name.clone()));
        Row {
            name,
            target: Some(analysis.target),
            transport: Some(target.transport()),
            verdict: analysis.verdict,
            era: analysis.era,
            problem: analysis.problem,
            breaking: analysis.findings.iter().filter(|finding| finding.is_blocking()).count(),
            findings: analysis.findings,
            rules: analysis.outcomes,
        }
    }
}

impl Row {
    fn unusable(name: String, error: &anyhow::Error) -> Self {
        Self {
            name,
            target: None,
            transport: None,
            verdict: Verdict::Unreachable,
            era: None,
            problem: Some(format!("{error:#}")),
            breaking: 0,
            findings: Vec::new(),
            rules: Vec::new(),
        }
    }
}

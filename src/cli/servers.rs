//! `analyze` over many servers: which of them to probe, and a few at a time.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, ensure};
use futures_util::future::OptionFuture;
use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::sync::Mutex;

use super::analyze::show_diagnostics;
use super::output::say;
use super::target::TargetArgs;
use crate::analyze::{self, Fleet, Member, Options};
use crate::catalog;
use crate::config::Config;
use crate::config::servers::{self, Listed};
use crate::process::block_on;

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

pub(super) fn probe(
    listed: Vec<Listed>,
    flags: &TargetArgs,
    options: &Options,
    jobs: usize,
    verbose: bool,
) -> anyhow::Result<Fleet> {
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
    let mut rows: Vec<(usize, Member)> = block_on(probes.buffer_unordered(jobs).collect())?;
    bar.finish_and_clear();
    rows.sort_by_key(|(index, _)| *index);
    Ok(Fleet {
        members: rows.into_iter().map(|(_, member)| member).collect(),
        disabled: disabled.into_iter().map(|entry| entry.name).collect(),
    })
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
    async fn probe(&self, entry: Listed) -> Member {
        let Listed { name, server, .. } = entry;
        let target = match server.and_then(|server| self.flags.one_of_many(server)) {
            Ok(target) => target,
            Err(error) => return Member::unusable(name, format!("{error:#}")),
        };
        let turn =
            target.launch().map(|launch| Rc::clone(self.turns.borrow_mut().entry(launch.command_line()).or_default()));
        let _alone = OptionFuture::from(turn.as_deref().map(Mutex::lock)).await;
        let analysis = analyze::run(&target, self.options).await;
        if self.verbose || (!analysis.verdict.is_settled() && !analysis.server_log.is_empty()) {
            self.bar.suspend(|| {
                say(&format!("[{name}]"));
                show_diagnostics(&analysis, self.verbose);
            });
        }
        Member::probed(name, analysis)
    }
}

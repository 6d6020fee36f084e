//! `analyze --save-snapshot` and `analyze --snapshot`: the comparison of `verify`, for a server migrated some other way.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};

use super::output::{say, to_file};
use super::target::{MAX_FILE_BYTES, read_text};
use crate::analyze::Options;
use crate::finding::Selection;
use crate::report::{Report, count};
use crate::snapshot::{self, Comparison, Observer, PROJECT, Script, Scrubber, Snapshot, Wire};
use crate::transport::{Dialect, Target};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Before and after")]
pub(super) struct SnapshotArgs {
    /// Record what clients get from the server, to compare with after a migration
    #[arg(long, value_name = "FILE", conflicts_with = "snapshot")]
    save_snapshot: Option<PathBuf>,
    /// Compare the server with this recording; a difference fails the run
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
}

/// What the flags ask for. A snapshot is read before any server is started.
pub(super) enum Task {
    Nothing,
    Save(PathBuf),
    Compare(Box<Snapshot>),
}

impl SnapshotArgs {
    pub(super) fn task(&self) -> anyhow::Result<Task> {
        let Some(path) = &self.snapshot else {
            return Ok(self.save_snapshot.clone().map_or(Task::Nothing, Task::Save));
        };
        let snapshot = read_text(path).and_then(|text| Snapshot::from_text(&text));
        Ok(Task::Compare(Box::new(snapshot.with_context(|| format!("cannot use the snapshot {}", path.display()))?)))
    }
}

/// The comparison, if one was asked for.
pub(super) struct Compared(Option<Comparison>);

impl Task {
    pub(super) async fn run(&self, target: &Target, options: &Options) -> anyhow::Result<Compared> {
        match self {
            Self::Nothing => Ok(Compared(None)),
            Self::Save(path) => save(path, target, options).await.map(|()| Compared(None)),
            Self::Compare(before) => compare(before, target, options).await.map(|compared| Compared(Some(compared))),
        }
    }
}

impl Compared {
    pub(super) fn add_to(self, report: &mut Report, selection: &Selection) {
        if let Some(compared) = self.0 {
            report.add_comparison(compared, selection);
        }
    }
}

fn observer(target: &Target, options: &Options) -> Observer<'static> {
    let folder =
        target.launch().and_then(|launch| dunce::canonicalize(launch.cwd.as_deref().unwrap_or(Path::new("."))).ok());
    let scrubber = folder.iter().fold(Scrubber::new(target.redactor()), |all, folder| all.with_place(PROJECT, folder));
    Observer { target: target.clone(), timeouts: options.timeouts, scrubber, reset: None }
}

async fn save(path: &Path, target: &Target, options: &Options) -> anyhow::Result<()> {
    let (observer, may_call) = (observer(target, options), options.allow_mutating_probes);
    let mut script =
        Script { calls: if may_call { options.calls.clone() } else { Vec::new() }, invent: may_call, expected: None };
    let first =
        observer.record(&[Dialect::Legacy, Dialect::Modern], &mut script).await.context("no snapshot was saved")?;
    if !script.calls.is_empty() {
        // A clock that is read in whole seconds has to be seen to move.
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    let second = observer.record(&first.clients(), &mut script).await.context("no snapshot was saved")?;
    let text = first.settled(&second).to_text()?;
    ensure!(
        text.len() as u64 <= MAX_FILE_BYTES,
        "no snapshot was saved: it would be larger than {} MB. Use calls with shorter answers",
        MAX_FILE_BYTES >> 20
    );
    to_file(path, text.as_bytes())?;
    let calls = count(script.calls.len(), "call");
    say(&format!("Saved the definitions and {calls}. After the migration, pass --snapshot {}", path.display()));
    Ok(())
}

async fn compare(before: &Snapshot, target: &Target, options: &Options) -> anyhow::Result<Comparison> {
    let (observer, mut script) = (observer(target, options), Script::default());
    if options.allow_mutating_probes {
        script.calls = before.calls_with(options.calls.clone(), &observer.scrubber);
        script.expected = before.notifications();
    }
    let visits = observer.visit_as_all(&mut script, |_| {}).await.context("nothing was compared with the snapshot")?;
    Ok(snapshot::compare(&before.masked_again(&observer.scrubber)?, &visits, Wire::of(target)))
}

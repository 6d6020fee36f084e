//! The `audit` subcommand, which reads the log that `bridge --store` keeps.

use anyhow::Context;

use super::Exit;
use super::output::to_stdout;
use crate::bridge::{Record, Store};
use crate::process;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Check the log's hash chain, and name its first break
    Verify {
        #[command(flatten)]
        store: StoreArgs,
        /// A hash that an earlier check printed. Without its record, the end of the log was cut off or rewritten
        #[arg(long, value_name = "HASH")]
        head: Option<String>,
    },
    /// Print the log, one JSON record a line
    Show(StoreArgs),
}

#[derive(Debug, clap::Args)]
struct StoreArgs {
    /// The bridge's SQLite file or PostgreSQL URL
    #[arg(long, value_name = "PATH|URL", env = "MCP_MIGRATE_STORE", hide_env_values = true)]
    store: String,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    process::block_on(async {
        match args.action {
            Action::Verify { store, head } => verify(&store.open().await?, head).await,
            Action::Show(store) => show(&store.open().await?).await,
        }
    })?
}

impl StoreArgs {
    async fn open(&self) -> anyhow::Result<Store> {
        Store::open(&self.store.parse()?).await.context("cannot read the store")
    }
}

async fn verify(store: &Store, mut unseen_head: Option<String>) -> anyhow::Result<Exit> {
    let mut last = Record::default();
    let mut page = store.records_after(i64::MIN).await?;
    while !page.is_empty() {
        for record in page {
            if let Some(flaw) = last.flaw_in(&record) {
                return conclude(Exit::Failed, &format!("BROKEN: {flaw}. The records before it are intact."));
            }
            unseen_head.take_if(|head| head.trim().eq_ignore_ascii_case(&record.hash));
            last = record;
        }
        page = store.records_after(last.seq).await?;
    }
    if unseen_head.is_some() {
        let text = format!("BROKEN: no record has the hash of --head. The log ends at record {}.", last.seq);
        return conclude(Exit::Failed, &text);
    }
    if last.seq == 0 {
        return conclude(Exit::Passed, "INTACT: the log has no records.");
    }
    conclude(Exit::Passed, &format!("INTACT up to record {}, the last. Its hash is {}", last.seq, last.hash))
}

fn conclude(exit: Exit, line: &str) -> anyhow::Result<Exit> {
    to_stdout(format!("{line}\n").as_bytes())?;
    Ok(exit)
}

async fn show(store: &Store) -> anyhow::Result<Exit> {
    let mut page = store.records_after(i64::MIN).await?;
    while let Some(last) = page.last() {
        let lines: String = page.iter().map(line).collect();
        to_stdout(lines.as_bytes())?;
        page = store.records_after(last.seq).await?;
    }
    Ok(Exit::Passed)
}

/// A record that someone has damaged is shown as a string.
fn line(record: &Record) -> String {
    let entry = serde_json::from_str(&record.entry).unwrap_or_else(|_| serde_json::Value::from(record.entry.as_str()));
    format!("{}\n", serde_json::json!({"seq": record.seq, "hash": record.hash, "entry": entry}))
}

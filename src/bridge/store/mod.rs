//! What the bridge keeps: its sealing key, the rounds of calls that asked for input, and the audit log.
//!
//! All three stores run the same SQL. The one in memory is an SQLite database without a file.

pub(crate) mod audit;
mod postgres;
pub(super) mod rounds;
mod sqlite;

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::seal::random_hex;
use postgres::Postgres;
use sqlite::Sqlite;

/// The version of the tables. A later release migrates from it.
const VERSION: &str = "1";
const TABLES: &str = include_str!("tables.sql");

/// Where a store is. It may hold a password, so it has no `Debug`.
#[derive(Clone, Default)]
pub(crate) enum Location {
    #[default]
    Memory,
    File(PathBuf),
    Postgres(Box<tokio_postgres::Config>),
}

impl FromStr for Location {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let Some((scheme, _)) = text.split_once("://") else {
            ensure!(!text.is_empty(), "--store is empty");
            return Ok(Self::File(text.into()));
        };
        ensure!(["postgres", "postgresql"].contains(&scheme), "--store takes a file's path or a postgres:// URL");
        let config =
            text.parse().ok().context("the --store URL should look like postgres://user:password@host/name")?;
        Ok(Self::Postgres(Box::new(config)))
    }
}

/// Each cell is a string or an integer.
type Row = Vec<Value>;

pub(crate) struct Store {
    database: Database,
    /// Whether it outlives this process, and so may be shared with others.
    pub(super) is_durable: bool,
}

enum Database {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

impl Store {
    /// Opens the store, and sets it up if it is new.
    pub(super) async fn create(location: &Location) -> anyhow::Result<Self> {
        let store = Self::connect(location, true).await?;
        if store.setting("version").await?.is_none() {
            let settings = format!("('version', '{VERSION}'), ('key', '{}')", random_hex::<32>());
            let tables = format!("{TABLES} INSERT INTO mcp_bridge_settings VALUES {settings} ON CONFLICT DO NOTHING;");
            match &store.database {
                Database::Sqlite(sqlite) => sqlite.set_up(tables).await?,
                Database::Postgres(postgres) => postgres.set_up(&tables).await?,
            }
        }
        store.check_version().await
    }

    /// Opens a store that a bridge has used, and changes nothing in it.
    pub(crate) async fn open(location: &Location) -> anyhow::Result<Self> {
        Self::connect(location, false).await?.check_version().await
    }

    async fn connect(location: &Location, for_writing: bool) -> anyhow::Result<Self> {
        let database = match location {
            Location::Memory => Database::Sqlite(Sqlite::in_memory()?),
            Location::File(path) => {
                Database::Sqlite(Sqlite::open(path, for_writing).with_context(|| path.display().to_string())?)
            }
            Location::Postgres(config) => Database::Postgres(Postgres::connect(config).await?),
        };
        Ok(Self { database, is_durable: !matches!(location, Location::Memory) })
    }

    async fn check_version(self) -> anyhow::Result<Self> {
        let version = self.setting("version").await?.context("no bridge has used it")?;
        ensure!(version == VERSION, "it has version {version}, and this release reads {VERSION}; upgrade mcp-migrate");
        Ok(self)
    }

    /// The key that seals request state. Replicas share it through the store.
    pub(super) async fn key(&self) -> anyhow::Result<String> {
        self.setting("key").await?.context("it has lost its key")
    }

    async fn setting(&self, name: &str) -> anyhow::Result<Option<String>> {
        let table = match self.database {
            Database::Sqlite(_) => "SELECT name FROM sqlite_master WHERE name = 'mcp_bridge_settings'",
            Database::Postgres(_) => "SELECT 'found' WHERE to_regclass('mcp_bridge_settings') IS NOT NULL",
        };
        if self.query(table, Vec::new()).await?.is_empty() {
            return Ok(None);
        }
        let rows = self.query("SELECT value FROM mcp_bridge_settings WHERE name = $1", vec![json!(name)]).await?;
        Ok(rows.first().map(|row| text(&row[0])))
    }

    /// Runs one statement, which is atomic by itself. `params` are strings and integers.
    async fn query(&self, sql: &'static str, params: Vec<Value>) -> anyhow::Result<Vec<Row>> {
        match &self.database {
            Database::Sqlite(sqlite) => sqlite.query(sql, params).await,
            // Unboxed, its large future would be part of every call's, and be copied with it.
            Database::Postgres(postgres) => Box::pin(postgres.query(sql, &params)).await,
        }
    }
}

fn text(cell: &Value) -> String {
    cell.as_str().unwrap_or_default().to_owned()
}

fn integer(cell: &Value) -> i64 {
    cell.as_i64().unwrap_or_default()
}

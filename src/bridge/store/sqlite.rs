//! The embedded store. SQLite blocks, so its statements run on another thread.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::ensure;
use rusqlite::types::{Value as Cell, ValueRef};
use rusqlite::{Connection, OpenFlags, params_from_iter};
use serde_json::Value;

use super::Row;
use crate::bridge::create_private_file;

/// How long to wait for another bridge that is writing to the same file.
const PATIENCE: Duration = Duration::from_secs(10);
const APPEND_ONLY: &str = "
    CREATE TRIGGER IF NOT EXISTS mcp_bridge_audit_no_update BEFORE UPDATE ON mcp_bridge_audit
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
    CREATE TRIGGER IF NOT EXISTS mcp_bridge_audit_no_delete BEFORE DELETE ON mcp_bridge_audit
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;";

pub(super) struct Sqlite(Arc<Mutex<Connection>>);

impl Sqlite {
    pub(super) fn in_memory() -> anyhow::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(Connection::open_in_memory()?))))
    }

    pub(super) fn open(path: &Path, for_writing: bool) -> anyhow::Result<Self> {
        if for_writing {
            create_private_file(path)?;
        }
        ensure!(path.is_file(), "there is no such file");
        let access = if for_writing { OpenFlags::SQLITE_OPEN_READ_WRITE } else { OpenFlags::SQLITE_OPEN_READ_ONLY };
        let connection = Connection::open_with_flags(path, access)?;
        connection.busy_timeout(PATIENCE)?;
        // A claim that a power cut undid would let a retry run twice. This also finds a file that is no database.
        connection.execute_batch("PRAGMA synchronous = FULL; SELECT count(*) FROM sqlite_master;")?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    pub(super) async fn set_up(&self, tables: String) -> anyhow::Result<()> {
        self.run(move |connection| {
            // The write-ahead log is only faster, so it does no harm if another bridge holds the file just now.
            let _ = connection.execute_batch("PRAGMA journal_mode = WAL");
            connection.execute_batch(&format!("BEGIN IMMEDIATE; {tables} {APPEND_ONLY} COMMIT;"))
        })
        .await
    }

    pub(super) async fn query(&self, sql: &'static str, params: Vec<Value>) -> anyhow::Result<Vec<Row>> {
        self.run(move |connection| {
            // SQLite would number `$` parameters in the order in which they appear.
            let mut statement = connection.prepare(&sql.replace('$', "?"))?;
            let columns = statement.column_count();
            let read = |row: &rusqlite::Row| (0..columns).map(|column| row.get_ref(column).map(from_cell)).collect();
            statement.query_map(params_from_iter(params.into_iter().map(to_cell)), read)?.collect()
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let connection = Arc::clone(&self.0);
        let locked = move || work(&connection.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(tokio::task::spawn_blocking(locked).await??)
    }
}

fn to_cell(param: Value) -> Cell {
    match param {
        Value::String(text) => Cell::Text(text),
        number => Cell::Integer(number.as_i64().unwrap_or_default()),
    }
}

fn from_cell(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Integer(number) => number.into(),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into(),
        _ => Value::Null,
    }
}

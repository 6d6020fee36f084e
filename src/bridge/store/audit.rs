//! The audit log's hash chain. Each record's hash covers its number, its text and the hash before it.

use anyhow::Result;
use serde_json::json;

use super::{Row, Store, integer, text};
use crate::bridge::seal::sha256_hex;

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Counts from 1. The default record stands before the first.
    pub(crate) seq: i64,
    /// One JSON object. The hash is over this text as it is stored.
    pub(crate) entry: String,
    pub(crate) hash: String,
}

impl Record {
    fn from_row(row: &Row) -> Self {
        Self { seq: integer(&row[0]), entry: text(&row[1]), hash: text(&row[2]) }
    }

    fn followed_by(&self, entry: &str) -> Self {
        let seq = self.seq.saturating_add(1);
        Self { seq, entry: entry.to_owned(), hash: sha256_hex(&format!("{}\n{seq}\n{entry}", self.hash)) }
    }

    /// What is wrong with `next` as the record after this one.
    pub(crate) fn flaw_in(&self, next: &Self) -> Option<String> {
        let expected = self.followed_by(&next.entry);
        if next.seq != expected.seq {
            return Some(format!("record {} is missing", expected.seq));
        }
        (next.hash != expected.hash).then(|| format!("record {} does not match its hash", next.seq))
    }
}

impl Store {
    /// Appends `entry`, and moves `head` to it. If another replica has appended since `head`, it goes after that.
    pub(in crate::bridge) async fn append(&self, head: &mut Record, entry: &str) -> Result<()> {
        let sql = "INSERT INTO mcp_bridge_audit VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING seq";
        loop {
            let next = head.followed_by(entry);
            if !self.query(sql, vec![json!(next.seq), json!(entry), json!(next.hash)]).await?.is_empty() {
                *head = next;
                return Ok(());
            }
            *head = self.head().await?;
        }
    }

    pub(in crate::bridge) async fn head(&self) -> Result<Record> {
        let rows =
            self.query("SELECT seq, entry, hash FROM mcp_bridge_audit ORDER BY seq DESC LIMIT 1", vec![]).await?;
        Ok(rows.first().map(Record::from_row).unwrap_or_default())
    }

    /// The next page of records after the one numbered `seq`. It is empty at the end.
    pub(crate) async fn records_after(&self, seq: i64) -> Result<Vec<Record>> {
        let sql = "SELECT seq, entry, hash FROM mcp_bridge_audit WHERE seq > $1 ORDER BY seq LIMIT 1000";
        Ok(self.query(sql, vec![json!(seq)]).await?.iter().map(Record::from_row).collect())
    }
}

//! The rows that make a retry run once. A round is waiting, then claimed by one retry, then recorded.

use anyhow::Result;
use serde_json::json;

use super::{Row, Store, integer, text};

/// How much the store in memory keeps for replay. The oldest rounds go first.
const MAX_BYTES_IN_MEMORY: i64 = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::bridge) enum Status {
    Waiting,
    Claimed,
    Recorded,
}

impl Status {
    const ALL: [Self; 3] = [Self::Waiting, Self::Claimed, Self::Recorded];

    fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Claimed => "claimed",
            Self::Recorded => "recorded",
        }
    }
}

pub(in crate::bridge) struct Stored {
    pub(in crate::bridge) status: Status,
    /// Rises while a replica works on the round.
    pub(in crate::bridge) worked: i64,
    pub(in crate::bridge) body: String,
}

fn stored(rows: &[Row]) -> Option<Stored> {
    let row = rows.first()?;
    let status = Status::ALL.into_iter().find(|status| row[0] == status.name())?;
    Some(Stored { status, worked: integer(&row[1]), body: text(&row[2]) })
}

impl Store {
    pub(in crate::bridge) async fn add_round(&self, id: &str, owner: &str, expires: u64, body: String) -> Result<()> {
        let sql = "INSERT INTO mcp_bridge_rounds (id, owner, status, expires, body) VALUES ($1, $2, 'waiting', $3, $4)";
        self.query(sql, vec![json!(id), json!(owner), json!(expires), body.into()]).await?;
        Ok(())
    }

    pub(in crate::bridge) async fn round(&self, id: &str) -> Result<Option<Stored>> {
        let sql = "SELECT status, worked, body FROM mcp_bridge_rounds WHERE id = $1";
        Ok(stored(&self.query(sql, vec![json!(id)]).await?))
    }

    /// Moves a round on if it still has the status `from`. Of all who try at once, one succeeds.
    pub(in crate::bridge) async fn advance(&self, id: &str, from: Status, to: Status, body: String) -> Result<bool> {
        let sql = "UPDATE mcp_bridge_rounds SET status = $1, body = $2 WHERE id = $3 AND status = $4 RETURNING id";
        let params = vec![json!(to.name()), body.into(), json!(id), json!(from.name())];
        Ok(!self.query(sql, params).await?.is_empty())
    }

    /// Records how the call really ended, even if another replica has given it up as lost.
    pub(in crate::bridge) async fn record(&self, id: &str, body: String) -> Result<()> {
        let sql = "UPDATE mcp_bridge_rounds SET status = 'recorded', body = $1 WHERE id = $2";
        self.query(sql, vec![body.into(), json!(id)]).await?;
        Ok(())
    }

    /// Shows that a worker is alive, and returns the counter that its waiters raise.
    pub(in crate::bridge) async fn note_work(&self, id: &str) -> Result<i64> {
        let sql = "UPDATE mcp_bridge_rounds SET worked = worked + 1 WHERE id = $1 RETURNING awaited";
        Ok(self.query(sql, vec![json!(id)]).await?.first().map_or(0, |row| integer(&row[0])))
    }

    /// Shows that a client still waits for the round.
    pub(in crate::bridge) async fn note_waiting(&self, id: &str) -> Result<Option<Stored>> {
        let sql = "UPDATE mcp_bridge_rounds SET awaited = awaited + 1 WHERE id = $1 RETURNING status, worked, body";
        Ok(stored(&self.query(sql, vec![json!(id)]).await?))
    }

    /// The rounds that are parked in `owner`, and whose answers have come.
    pub(in crate::bridge) async fn claimed_rounds(&self, owner: &str) -> Result<Vec<String>> {
        let sql = "SELECT id FROM mcp_bridge_rounds WHERE status = 'claimed' AND owner = $1";
        Ok(self.query(sql, vec![json!(owner)]).await?.iter().map(|row| text(&row[0])).collect())
    }

    /// Forgetting a round is safe: a retry runs only after it has claimed the row.
    pub(in crate::bridge) async fn forget_old_rounds(&self, now: u64) -> Result<()> {
        self.query("DELETE FROM mcp_bridge_rounds WHERE expires <= $1", vec![json!(now)]).await?;
        if !self.is_durable {
            let sql = "DELETE FROM mcp_bridge_rounds WHERE id IN (SELECT id FROM (
                SELECT id, sum(octet_length(body) + 300) OVER (ORDER BY rowid DESC) AS total FROM mcp_bridge_rounds
                WHERE status = 'recorded' OR (status = 'waiting' AND owner = '')
            ) WHERE total > $1)";
            self.query(sql, vec![json!(MAX_BYTES_IN_MEMORY)]).await?;
        }
        Ok(())
    }
}

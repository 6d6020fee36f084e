CREATE TABLE IF NOT EXISTS mcp_bridge_settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS mcp_bridge_rounds (
    id TEXT PRIMARY KEY,
    -- The replica in which the call is parked. Empty if any replica can carry it on.
    owner TEXT NOT NULL,
    status TEXT NOT NULL,
    -- Counters that the worker and the waiters raise, to show each other that they are still there.
    worked BIGINT NOT NULL DEFAULT 0,
    awaited BIGINT NOT NULL DEFAULT 0,
    expires BIGINT NOT NULL,
    -- Sealed: the questions while waiting, the answers once claimed, and the outcome once recorded.
    body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS mcp_bridge_rounds_by_status ON mcp_bridge_rounds (status, owner);
CREATE INDEX IF NOT EXISTS mcp_bridge_rounds_by_expiry ON mcp_bridge_rounds (expires);

CREATE TABLE IF NOT EXISTS mcp_bridge_audit (
    seq BIGINT PRIMARY KEY,
    entry TEXT NOT NULL,
    hash TEXT NOT NULL
);

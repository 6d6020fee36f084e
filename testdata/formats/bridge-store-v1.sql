BEGIN TRANSACTION;
CREATE TABLE mcp_bridge_audit (
    seq BIGINT PRIMARY KEY,
    entry TEXT NOT NULL,
    hash TEXT NOT NULL
);
INSERT INTO "mcp_bridge_audit" VALUES(1,'{"time":"2026-12-26T09:55:22.921Z","event":"start","request":"1907ab4201bacd6f","principal":null,"client":"modern","method":"tools/call","name":"order","arguments":{"text":"[redacted]"},"retry":false,"traceparent":null}','af82f92e0b500f86f24f67116aeee27dc9763a6f45cf0045e0b50128dc774e0a');
INSERT INTO "mcp_bridge_audit" VALUES(2,'{"time":"2026-12-26T09:55:23.289Z","event":"end","request":"1907ab4201bacd6f","principal":null,"client":"modern","method":"tools/call","name":"order","arguments":{"text":"[redacted]"},"retry":false,"traceparent":null,"outcome":"input_required"}','4a3ed0381300c6146f69a11233592b1f7eb1044aa611f047d3b15c91ff684e9c');
INSERT INTO "mcp_bridge_audit" VALUES(3,'{"time":"2026-12-26T09:55:23.293Z","event":"start","request":"068a50054cbaebb2","principal":null,"client":"modern","method":"tools/call","name":"order","arguments":{"text":"[redacted]"},"retry":true,"traceparent":null}','96f8835921e72a8a9f259d62b0360b6e012ebfac3018389cb6c9537dc19cd619');
INSERT INTO "mcp_bridge_audit" VALUES(4,'{"time":"2026-12-26T09:55:23.313Z","event":"end","request":"068a50054cbaebb2","principal":null,"client":"modern","method":"tools/call","name":"order","arguments":{"text":"[redacted]"},"retry":true,"traceparent":null,"outcome":"complete"}','cbce57581c2983edf0aa1983f40d10df6cdc2ea89aa55a04fec23d854226dd08');
CREATE TABLE mcp_bridge_rounds (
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
INSERT INTO "mcp_bridge_rounds" VALUES('f41c83680dabcde972b560e543dde3cce6cdcf3b19b0a0f0c52560d0f79890ee','460249b3ecf871d0','recorded',0,0,1798365924,'v1.OZc-4pze9OpNThJ6xmt8b2XQgxQhsE8-Rb8WbYUpTkZusvGBK0mkwaJNu9bzYOh1HtOpMtPGlJG8HUEkM7zTfmK88fM2iBnJ7aCSiq7MDcnQpTpFYfXW0zc4NG5J4nocR1bCiBCT5rUOAqdZG4vLRdrhvWkTSy521B51MV08_zvXpX3VkImY7iqtL50aUEZ5Pf03YN833WMVHM9wGKfzwQXcurCJ7T8y0wMZ02LCqJ8blWofMrfZ_7l1PIQmqydcAuP31u4Pauw');
CREATE TABLE mcp_bridge_settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
INSERT INTO "mcp_bridge_settings" VALUES('version','1');
INSERT INTO "mcp_bridge_settings" VALUES('key','9b19e6bfc1e59dafd99567b7758b6e1d5159846dba4e18fcea41812eb2b2dd1f');
CREATE INDEX mcp_bridge_rounds_by_status ON mcp_bridge_rounds (status, owner);
CREATE INDEX mcp_bridge_rounds_by_expiry ON mcp_bridge_rounds (expires);
CREATE TRIGGER mcp_bridge_audit_no_update BEFORE UPDATE ON mcp_bridge_audit
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER mcp_bridge_audit_no_delete BEFORE DELETE ON mcp_bridge_audit
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
COMMIT;

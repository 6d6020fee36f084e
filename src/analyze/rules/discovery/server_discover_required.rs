//! The one cause that is reported for a server of the old era.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "server-discover-required",
    title: "`server/discover` is answered",
    severity: Severity::Breaking,
    spec: "server/discover#response",
    aliases: &["MCP001"],
    expected: "`server/discover` returns the server's versions and capabilities, with no earlier request.",
    remediation: "Implement `server/discover`, or move to an SDK release that does.",
    details: "It replaces `initialize` as the way to learn what a server can do. A server that serves only old clients \
        gets this one finding, and the rules that need a 2026-07-28 server are skipped.",
    ..SDK_RULE
};

pub(super) const MIGRATE: &str = "Move to an SDK release that speaks 2026-07-28 and serve through its new entry point. \
    The upgrade alone is not enough on TypeScript, which needs `serveStdio` or `createMcpHandler`, nor over HTTP on the \
    official Go SDK, which needs a stateless handler. `mcp-migrate patch DIR` proposes the changes.";

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let attempts = seen.step(step::DISCOVER)?;
    let Some(discover) = attempts.last().filter(|discover| discover.result().is_none()) else { return Ok(Vec::new()) };
    if !seen.was_answered() {
        return Err(Unjudged::Indeterminate("nothing answered in MCP".into()));
    }
    let gave = format!("`server/discover` gave {}", discover.summary());
    Ok(vec![match (seen.speaks_modern(), seen.serves_old_clients() || seen.uses_old_sse_transport()) {
        (true, _) => Fault::new(format!("{gave}, though other 2026-07-28 requests are served")),
        (false, true) => Fault::new(format!("the server serves only old clients: {gave}")).remediation(MIGRATE),
        (false, false) => Fault::new(format!("{gave}, and an old client could not connect either"))
            .remediation("Find out why the server refuses every client: --verbose shows its answers. Then run again."),
    }])
}

//! Sessions for clients that have none.

use crate::analyze::rules::discovery::refusal::{self, Cause};
use crate::analyze::rules::prelude::*;

static MADE_UP: Probe = Probe::new("a request with a made-up `Mcp-Session-Id`", |seen| {
    vec![seen.ordinary().with_header(header::SESSION_ID, INVENTED)]
});

pub(super) static CHECK: Check =
    Check::new(&shared_rules::MCP_SESSION_ID_REMOVED, &[&MADE_UP, &refusal::WITH_SESSION], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    if let Some(list) = refusal::because(seen, Cause::NeedsSession)? {
        let observed = format!("`{}` gave {}, and was served with a session id", list.method(), list.summary());
        return Ok(vec![Fault::new(observed).weighing(Severity::Breaking, Level::Must)]);
    }
    let minted = seen.results().filter(|(exchange, _)| exchange.reply.headers.get(header::SESSION_ID).is_some());
    let mut faults: Vec<_> =
        minted.map(|(e, _)| Fault::new(format!("the reply to `{}` carries `Mcp-Session-Id`", e.method()))).collect();
    let refused = unless_served(seen.answers(&MADE_UP)?);
    if !refused.is_empty() && !seen.is_dual()? {
        faults.extend(refused);
    }
    Ok(faults)
}

//! `initialize` as a method of the new revision.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "initialize-method-removed",
    title: "`initialize` is not a 2026-07-28 method",
    level: Level::Should,
    spec: "changelog#major-changes",
    aliases: &["MCP002"],
    expected: "`initialize` with a 2026-07-28 envelope is refused, or opens a session of an older revision.",
    remediation: "Never agree on 2026-07-28 in an `initialize` result: answer with the newest older revision, or refuse.",
    details: "A client that is told 2026-07-28 by a handshake goes on to send requests that the revision does not have.",
    ..SDK_RULE
};

static INITIALIZE: Probe = Probe::new("`initialize` for 2026-07-28", |_| {
    let params = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": message::implementation()});
    vec![Sent::modern(&Call::new(method::INITIALIZE, params))]
})
.during(Phase::Last);

pub(super) static CHECK: Check = Check::new(&RULE, &[&INITIALIZE], judge);

fn judge(seen: &Evidence) -> Judgement {
    let opens_old_session =
        |result: &Value| result["protocolVersion"].as_str().is_some_and(|version| version < REVISION);
    let accepted = seen.answers(&INITIALIZE)?.into_iter().filter(|a| a.result().is_some_and(|r| !opens_old_session(r)));
    Ok(accepted.map(Fault::gave).collect())
}

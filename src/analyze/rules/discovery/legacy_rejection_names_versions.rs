//! What the user of an old client is told by a server that has moved on.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "legacy-rejection-names-versions",
    title: "A refused `initialize` names the supported versions",
    level: Level::Should,
    spec: "basic/versioning#backward-compatibility-with-initialization-based-versions",
    aliases: &["MCP002"],
    expected: "The error for an old client's `initialize` names the supported versions, in its message or its data.",
    remediation: "Name 2026-07-28 in the error, or serve old clients too.",
    details: "An old client cannot move forward by itself, so this error is all that its user sees. Any code will do.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    if seen.is_dual()? {
        return Err(Unjudged::NotApplicable("the server serves old clients"));
    }
    let is_silent = |refusal: &&Exchange| !refusal.reply.response().is_some_and(|r| r.to_string().contains(REVISION));
    let silent = seen.initialize().filter(is_silent);
    Ok(silent.map(|r| Fault::new(format!("{} gave {}, naming no version", r.label, r.summary()))).into_iter().collect())
}

//! Retired: kept so that scripts which name it go on working.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "initialize-text-heuristic",
    title: "Replies do not mention the handshake or a session",
    enforcement: Enforcement::ReportOnly,
    level: Level::Should,
    spec: "basic/index#statelessness",
    expected: "Replies to 2026-07-28 requests mention neither `initialize` nor `Mcp-Session-Id`.",
    remediation: "Nothing, unless `initialize-handshake-removed` or `mcp-session-id-removed` fails too.",
    details: "The specification has no such rule, and a tool that initializes a project trips it. Its successor tests \
        the behaviour instead of the wording.",
    successor: Some("initialize-handshake-removed"),
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let replies = [step::DISCOVER, step::TRIAL_LIST, step::FIRST_LISTING].map(|label| seen.step(label));
    let replies = replies.into_iter().collect::<Result<Vec<_>, _>>()?;
    let faults = replies.iter().flatten().filter_map(|exchange| {
        let text = exchange.reply.response()?.to_string().to_lowercase();
        let word = ["initialize", "mcp-session-id"].into_iter().find(|word| text.contains(word))?;
        Some(Fault::new(format!("the reply to `{}` mentions \"{word}\"", exchange.method())))
    });
    Ok(faults.collect())
}

//! The answer to a tool that does not exist.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "unknown-tool-error",
    title: "An unknown tool is a protocol error",
    level: Level::Should,
    sep: None,
    spec: "server/tools#error-handling",
    expected: "Calling an unknown tool gives error -32602.",
    details: "`isError` is for a tool that ran and failed. The call names an invented tool, so nothing real runs.",
    ..SDK_RULE
};

static UNKNOWN: Probe = Probe::calling("a call of an invented tool", |seen| {
    seen.declares("tools").then(|| Sent::modern(&Call::tool(INVENTED, json!({})))).into_iter().collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&UNKNOWN], judge);

fn judge(seen: &Evidence) -> Judgement {
    let answers = some(seen.answers(&UNKNOWN)?, Unjudged::NotApplicable("the server declares no tools"))?;
    let wrong = answers.into_iter().filter(|answer| answer.error_code() != Some(code::INVALID_PARAMS));
    Ok(wrong
        .map(|answer| Fault::gave(answer).known_of(sdk::PYTHON, answer.result().is_some() && !answer.succeeded()))
        .collect())
}

//! A log level that does not exist.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "log-level-validated",
    title: "An unknown log level gets error -32602",
    level: Level::Should,
    spec: "server/utilities/logging#error-handling",
    expected: "A request with an unknown `logLevel` gets error -32602.",
    details: "It applies only to a server that declares `logging`.",
    ..SDK_RULE
};

static BAD_LEVEL: Probe = Probe::new("a request with an invented log level", |seen| {
    seen.declares("logging").then(|| seen.ordinary().with_meta(meta::LOG_LEVEL, json!(INVENTED))).into_iter().collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&BAD_LEVEL], judge);

fn judge(seen: &Evidence) -> Judgement {
    let answers = some(seen.answers(&BAD_LEVEL)?, Unjudged::NotApplicable("the server does not declare `logging`"))?;
    let wrong = answers.into_iter().filter(|answer| answer.error_code() != Some(code::INVALID_PARAMS));
    Ok(wrong.map(|answer| Fault::gave(answer).known_of(sdk::GO, answer.result().is_some())).collect())
}

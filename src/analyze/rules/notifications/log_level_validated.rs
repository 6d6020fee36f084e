//! A log level that does not exist.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "log-level-validated",
    title: "An unknown log level gets error -32602",
    level: Level::Should,
    spec: "server/utilities/logging#error-handling",
    expected: "A request with an unknown `logLevel` gets error -32602.",
    details: "A client that misspells its level would otherwise get no logs, and no hint of why.",
    ..SDK_RULE
};

static BAD_LEVEL: Probe = Probe::new("a request with an invented log level", |seen| {
    vec![seen.ordinary().with_meta(meta::LOG_LEVEL, json!(INVENTED))]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&BAD_LEVEL], judge);

fn judge(seen: &Evidence) -> Judgement {
    let wrong =
        seen.answers(&BAD_LEVEL)?.into_iter().filter(|answer| answer.error_code() != Some(code::INVALID_PARAMS));
    Ok(wrong.map(|answer| Fault::gave(answer).known_of(sdk::GO_AND_RUST, answer.result().is_some())).collect())
}

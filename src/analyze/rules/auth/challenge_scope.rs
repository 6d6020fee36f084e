//! The scopes that a client should ask for at its first sign-in.

use super::check;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "auth-challenge-scope",
    title: "The challenge names the scopes that are needed",
    level: Level::Should,
    sep: Some(2350),
    spec: "basic/authorization/index#scope-selection-strategy",
    expected: "A 401 has `WWW-Authenticate: Bearer` with a `scope` parameter.",
    remediation: "Give the SDK's bearer middleware the scopes that a client needs to start with.",
    details: "Without it a client asks for every scope in `scopes_supported`, which may be more than it needs.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, judge);

fn judge(seen: &Evidence) -> Judgement {
    let found = seen.oauth()?;
    let was_refused = [&found.anonymous, &found.invalid].iter().any(|answer| answer.reply.status == Some(401));
    match found.bearer_parameter("scope") {
        Some(scope) if !scope.trim().is_empty() => Ok(Vec::new()),
        _ if found.challenges.is_empty() && !was_refused => Err(Unjudged::Skipped("no request was refused with 401")),
        _ => Ok(vec![Fault::new("the 401 has no `Bearer` challenge with a `scope`")]),
    }
}

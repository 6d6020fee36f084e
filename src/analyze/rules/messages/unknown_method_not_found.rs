//! The answer to a method that does not exist.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "unknown-method-not-found",
    title: "An unknown method gets error -32601",
    spec: "basic/transports/streamable-http#protocol-version-header",
    expected: "An unknown method gets error -32601, with HTTP 404.",
    details: "The status is new in 2026-07-28. The JSON-RPC body tells it from the 404 of a wrong URL.",
    ..SDK_RULE
};

pub(super) static UNKNOWN: Probe =
    Probe::new("an invented method", |_| vec![Sent::modern(&Call::bare("mcp-migrate/no-such-method"))]);

pub(super) static CHECK: Check =
    Check::new(&RULE, &[&UNKNOWN], |seen| Ok(unless_refused(seen.answers(&UNKNOWN)?, 404, &[code::METHOD_NOT_FOUND])));

/// A fault for each of `answers` that shows its method to exist: it is neither -32601 nor whatever
/// the server says to an invented method.
pub(super) fn still_served(seen: &Evidence, answers: Vec<&Exchange>) -> Judgement {
    let control = seen.answers(&UNKNOWN)?;
    if control.iter().any(|unknown| unknown.result().is_some()) {
        return Err(Unjudged::Indeterminate("the server answers an invented method too".into()));
    }
    let is_unknown = |answer: &Exchange| {
        answer.error_code() == Some(code::METHOD_NOT_FOUND) || control.iter().any(|c| c.summary() == answer.summary())
    };
    Ok(answers.into_iter().filter(|answer| !is_unknown(answer)).map(Fault::gave).collect())
}

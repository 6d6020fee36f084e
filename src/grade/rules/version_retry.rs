//! What the client does when its version is refused.

use super::turn::{Fault, Mark, RIGHT, Turn, quote, version, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Rule, Severity};
use crate::protocol::{REVISION, code, json, method};

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-version-retry",
        title: "A refused version leads to a supported one",
        severity: Severity::Warning,
        level: Level::Should,
        sep: Some(2575),
        spec: "basic/versioning#protocol-version-negotiation",
        expected: "After -32022 the client retries with a version from `data.supported`, or stops. It does not fall back to `initialize`.",
        remediation: "Treat -32022 as proof of a modern server: pick from its list once, and report an error if nothing fits.",
        details: "`--scenario version-retry` refuses one request, and `--scenario no-common-version` refuses them all. The finding is breaking when it leaves the client unable to use a 2026-07-28 server.",
        ..MUST
    },
    http_only: false,
    exercise: "Run with `--scenario version-retry`.",
    mark,
};

/// One repeat may be a person trying again, or a request that was already on its way.
const LOOP: usize = 2;

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = turn.request().filter(|_| turn.exchange.error_code() == Some(code::UNSUPPORTED_VERSION))?;
    let (refused, supported) = (version(sent)?, json::elements(&turn.exchange.error()?["data"]["supported"]));
    let is_supported = |version: &str| supported.iter().any(|supported| supported == version);
    let blocking = |message: String| {
        let fault = Fault::new(message);
        Some(Err(if is_supported(REVISION) { fault.weighing(Severity::Breaking, Level::Should) } else { fault }))
    };
    let mut later = turn.after.iter().map(|exchange| &exchange.sent).filter(|later| later.is_request());
    if later.clone().next().is_some_and(|next| next.method() == method::INITIALIZE) {
        return blocking(
            "The client fell back to `initialize` after -32022, which only a modern server sends.".to_owned(),
        );
    }
    let mut all = turn.before.iter().chain([turn.exchange]).chain(turn.after);
    if is_supported(REVISION) && !all.any(|exchange| version(&exchange.sent) == Some(REVISION)) {
        return blocking(format!("The client asked for {}, and never for {REVISION}.", quote(refused)));
    }
    let retries = later.by_ref().filter(|later| later.method() == sent.method()).filter_map(version);
    let futile: Vec<_> = retries.take_while(|version| !is_supported(version)).take(LOOP).collect();
    match futile.iter().find(|version| **version != refused) {
        Some(other) => wrong(format!("The client retried with {}, which the server had not listed.", quote(other))),
        None if futile.len() == LOOP => wrong("The client keeps retrying with the version that was refused."),
        None => RIGHT,
    }
}

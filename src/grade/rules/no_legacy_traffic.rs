//! The handshake, sessions and the methods that 2026-07-28 removed.

use super::turn::{Fault, Mark, RIGHT, Turn, is_legacy_opening, is_modern, met_a_legacy_server, quote, wrong};
use super::{ANY_REQUEST, Check, MUST};
use crate::finding::{Level, Rule, Severity};
use crate::protocol::{REVISION, code, header, method};
use crate::transcript::{Exchange, Transcript, Verb};

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-no-legacy-traffic",
        title: "The client needs no handshake and no session",
        sep: Some(2575),
        spec: "basic/versioning#compatibility-matrix",
        expected: "No `initialize`, removed method, session id, GET stream or `Last-Event-ID` goes to a 2026-07-28 server.",
        remediation: "Use an SDK release that speaks 2026-07-28 (TypeScript: `@modelcontextprotocol/client` 2 with `versionNegotiation: { mode: 'auto' }`; Python: `mcp` 2 with `Client`; Go: `go-sdk` 1.7), and send old traffic only to a server that turns out to be old.",
        details: "A server that speaks only 2026-07-28 refuses `initialize`, and an old client has no way forward from there. Such a client gets this one finding and no others. Calling `server/discover` first is optional.",
        ..MUST
    },
    http_only: false,
    exercise: ANY_REQUEST,
    mark,
};

const REMOVED: [&str; 8] = [
    method::INITIALIZED,
    method::PING,
    "logging/setLevel",
    "resources/subscribe",
    "resources/unsubscribe",
    "notifications/roots/list_changed",
    "tasks/list",
    "tasks/result",
];

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = &turn.exchange.sent;
    if met_a_legacy_server(turn.exchange) {
        return None;
    }
    if sent.method() == method::INITIALIZE {
        return handshake(turn);
    }
    if REMOVED.contains(&sent.method()) {
        return wrong(format!("The client sent `{}`, which 2026-07-28 removed.", sent.method()));
    }
    if is_legacy_opening(turn.exchange) || sent.verb == Verb::Delete {
        return wrong(format!("The client sent an HTTP {}, which 2026-07-28 removed.", sent.verb.name()));
    }
    match [header::SESSION_ID, header::LAST_EVENT_ID].into_iter().find(|name| sent.headers.get(name).is_some()) {
        Some(name) => wrong(format!("The client sent the `{name}` header, which 2026-07-28 removed.")),
        None => turn.request().and(RIGHT),
    }
}

fn handshake(turn: &Turn) -> Option<Mark> {
    let sent = &turn.exchange.sent;
    let last_modern = turn.before.iter().rfind(|exchange| exchange.sent.is_request() && is_modern(&exchange.sent));
    match last_modern {
        // `client-version-retry` reports this one.
        Some(refused) if refused.error_code() == Some(code::UNSUPPORTED_VERSION) => None,
        Some(served) if served.result().is_some() => {
            wrong("The client sent `initialize` after the server had answered a 2026-07-28 request.")
        }
        Some(_) => wrong("The client fell back to `initialize` after a request of its own was refused."),
        None if is_modern(sent) || sent.params()["protocolVersion"] == REVISION => {
            wrong("The client sent `initialize` for 2026-07-28, which has no handshake.")
        }
        None => {
            let message =
                "The client tried `initialize` first, so it stays on the old protocol wherever a server has both.";
            Some(Err(Fault::new(message).weighing(Severity::Warning, Level::Should)))
        }
    }
}

/// The one thing to tell a client that opened in the old way and never sent a modern request.
pub(in crate::grade) fn legacy_cause(transcript: &Transcript) -> Option<String> {
    let exchanges = &transcript.exchanges;
    let goes_modern = |exchange: &Exchange| is_modern(&exchange.sent) && !is_legacy_opening(exchange);
    // On stdio a client may probe in a process of its own, so this one would see only the fallback.
    if exchanges.iter().any(|exchange| goes_modern(exchange) || met_a_legacy_server(exchange)) {
        return None;
    }
    let opening = &exchanges.iter().find(|exchange| is_legacy_opening(exchange))?.sent;
    let how = match opening.params()["protocolVersion"].as_str() {
        Some(version) => format!("`initialize` for {}", quote(version)),
        None if opening.verb == Verb::Get => "the GET of the HTTP+SSE transport".to_owned(),
        None => "`initialize`".to_owned(),
    };
    Some(format!("This is a legacy client: it opened with {how}, and never sent a 2026-07-28 request."))
}

//! The ways in which a migrated server can differ from what it was.

use crate::finding::{Level, Rule, Severity};

pub(crate) static ALL: &[&Rule] = &[
    &INSTRUCTIONS_CHANGED,
    &MANIFEST_DRIFT,
    &REPLY_CHANGED,
    &VALIDATION_LOST,
    &ERROR_TEXT_LOST,
    &OLD_CLIENTS_DROPPED,
    &FALLBACK_REFUSED,
    &CONCURRENCY_REGRESSED,
    &GUARD_BYPASSED,
    &GUARD_ADDED,
    &QUESTION_CHANGED,
    &NOTIFICATION_LOST,
    &LOGS_LOST,
    &NEW_CLIENT_LIMITED,
    &NEW_CLIENT_GIVEN_SESSION,
];

/// The specification allows a server to change. A migration is not meant to change it.
const REGRESSION: Rule = Rule { severity: Severity::Breaking, level: Level::Advice, ..Rule::BASE };

pub(crate) static INSTRUCTIONS_CHANGED: Rule = Rule {
    id: "instructions-changed",
    title: "The instructions are those from before the migration",
    spec: "server/discover",
    expected: "Every client gets the instructions that clients got before.",
    remediation: "Pass the instructions to the server's constructor, by name.",
    details: "Checked by `verify` and `analyze --snapshot`. Instructions given by position, or only in the options of the old handshake, are dropped without an error.",
    ..REGRESSION
};

pub(crate) static MANIFEST_DRIFT: Rule = Rule {
    id: "manifest-drift",
    title: "Tools, prompts, resources and templates are defined as before the migration",
    spec: "server/tools",
    expected: "Every client gets the definitions that clients got before.",
    remediation: "Restore the definition. If a schema lost its properties, check that the schema library and its converter are of the same major version.",
    details: "Checked by `verify` and `analyze --snapshot`. Whole definitions are compared, since a list of names hides an emptied schema. What the SDKs are known to restyle is counted apart.",
    ..REGRESSION
};

pub(crate) static REPLY_CHANGED: Rule = Rule {
    id: "reply-changed",
    title: "Calls are answered as before the migration",
    spec: "server/tools",
    expected: "The same call gets the same answer.",
    remediation: "Follow this call through its handler. If only new clients differ, look for state kept in the session and for requests back to the client.",
    details: "Checked by `verify` and `analyze --snapshot`, on the calls that are replayed. Fields that differ between two runs of the old server are set aside.",
    ..REGRESSION
};

pub(crate) static VALIDATION_LOST: Rule = Rule {
    id: "validation-lost",
    title: "Arguments that were refused are still refused",
    spec: "server/tools#security-considerations",
    expected: "Arguments that do not fit the input schema never reach the handler.",
    remediation: "Validate the arguments against the input schema before calling the handler, as the old SDK did.",
    details: "Checked by `verify` and `analyze --snapshot`. It needs a call with invalid arguments, from `--calls` or `--allow-mutating-probes`.",
    ..REGRESSION
};

pub(crate) static ERROR_TEXT_LOST: Rule = Rule {
    id: "error-text-lost",
    title: "A failing call still says why",
    spec: "server/tools#error-handling",
    expected: "A failing call gives the explanation that it gave before, so that a model can correct itself.",
    remediation: "Raise the SDK's own error type (`ToolError` in Python), or catch the exception and return its text with `isError`.",
    details: "Checked by `verify` and `analyze --snapshot`. From 2.1 the Python SDK hides the text of any exception that is not one of its own.",
    ..REGRESSION
};

pub(crate) static OLD_CLIENTS_DROPPED: Rule = Rule {
    id: "old-clients-dropped",
    title: "Old clients are still served",
    sep: Some(2575),
    expected: "A client that opens with `initialize` is served, with the capabilities that it had before.",
    remediation: "Serve both eras: keep the old handlers, and do not set the SDK to reject old clients.",
    details: "Checked by `verify` and `analyze --snapshot`. If dropping old clients is the intent, skip this rule.",
    ..REGRESSION
};

pub(crate) static FALLBACK_REFUSED: Rule = Rule {
    id: "fallback-refused",
    title: "A client that tries discovery and then `initialize` is served",
    sep: Some(2575),
    expected: "`initialize` still works after a `server/discover`.",
    remediation: "Give the SDK a factory that builds a new server each time, not one shared instance.",
    details: "Checked by `verify` and `analyze --snapshot`. The Python and Go SDKs hold a stdio connection to the era of its first request and say so in their refusal. No application can change that, so it is counted as harmless.",
    ..REGRESSION
};

pub(crate) static CONCURRENCY_REGRESSED: Rule = Rule {
    id: "concurrency-regressed",
    title: "Overlapping requests are answered as before the migration",
    expected: "Requests that overlap get the answers that they got before.",
    remediation: "Build a server for each request instead of sharing one, and guard state that handlers now reach from several threads.",
    details: "Checked by `verify` and `analyze --snapshot`, over HTTP. Several copies of each call, and many list requests, are sent at once.",
    ..REGRESSION
};

pub(crate) static GUARD_BYPASSED: Rule = Rule {
    id: "guard-bypassed",
    title: "Origin, Host and authentication checks cover every client",
    spec: "basic/transports/streamable-http",
    expected: "A request that was turned away before is turned away in both eras.",
    remediation: "Run the check in front of both handlers. Options of the old transport do not cover the new one.",
    details: "Checked by `verify` and `analyze --snapshot`, over HTTP, with a foreign `Origin`, a foreign `Host`, and without the headers that you gave.",
    ..REGRESSION
};

pub(crate) static GUARD_ADDED: Rule = Rule {
    id: "guard-added",
    title: "Requests through a proxy or from a browser are still accepted",
    severity: Severity::Warning,
    spec: "basic/transports/streamable-http",
    expected: "The `Host` and `Origin` values that the deployment uses are accepted.",
    remediation: "If the server runs behind a proxy or serves a web page, allow those names. Otherwise keep the check.",
    details: "Checked by `verify` and `analyze --snapshot`, over HTTP. Newer SDKs check these headers by default. That is safer, and it passes every test on localhost while refusing a reverse proxy.",
    ..REGRESSION
};

pub(crate) static QUESTION_CHANGED: Rule = Rule {
    id: "question-changed",
    title: "A call asks the user, and the client's model, what it asked before",
    spec: "client/elicitation",
    expected: "Every client is asked the questions that clients were asked before.",
    remediation: "Ask new clients with an `input_required` result. A check of what the client can do must read each request, since a new client declares nothing beforehand.",
    details: "Checked by `verify` and `analyze --snapshot`, on the calls that are replayed. A server that goes ahead when it cannot ask gives the same answer as one that was told yes, so the questions themselves are compared. A call that asked is made once more and declined, and that answer is compared too.",
    ..REGRESSION
};

pub(crate) static NOTIFICATION_LOST: Rule = Rule {
    id: "notification-lost",
    title: "Progress and changes are still announced",
    expected: "The calls cause the progress reports and change notifications that they caused before, and for old clients the log messages.",
    remediation: "Send progress through the request's own context. Publish changes to the subscriptions, which a server that is built for one request does not hold.",
    details: "Checked by `verify` and `analyze --snapshot`, on the calls that are replayed. Only what both runs of the old server sent is expected.",
    ..REGRESSION
};

pub(crate) static LOGS_LOST: Rule = Rule {
    id: "logs-lost",
    title: "New clients get the log messages that they ask for",
    severity: Severity::Warning,
    expected: "A request that names a log level gets the messages that old clients got.",
    remediation: "Log through the request's own context, or to stderr.",
    details: "Checked by `verify` and `analyze --snapshot`. It is a warning because 2026-07-28 deprecates logging to the client. Numbers in a message are not compared.",
    ..REGRESSION
};

pub(crate) static NEW_CLIENT_LIMITED: Rule = Rule {
    id: "new-client-limited",
    title: "A new client can make as many requests as an old one",
    sep: Some(2567),
    expected: "A long run of requests is answered as far as it was before.",
    remediation: "Route new clients ahead of whatever counts or limits new sessions. None of their requests has a session, so each looks like the first.",
    details: "Checked by `verify` and `analyze --snapshot`, over HTTP, when they start the server. Each client sends 120 list requests in a row.",
    ..REGRESSION
};

pub(crate) static NEW_CLIENT_GIVEN_SESSION: Rule = Rule {
    id: "new-client-given-session",
    title: "No session is made for a new client",
    sep: Some(2567),
    spec: "basic/transports/streamable-http",
    expected: "A reply to a request of 2026-07-28 has no `Mcp-Session-Id` header.",
    remediation: "Route new clients ahead of the code that makes a session. They never send the id back or end the session, so each request leaves one behind.",
    details: "Checked by `verify` and `analyze --snapshot`, over HTTP.",
    ..REGRESSION
};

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
    &TESTS_REGRESSED,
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

pub(crate) static TESTS_REGRESSED: Rule = Rule {
    id: "tests-regressed",
    title: "The project's own tests still pass",
    expected: "Tests that passed before the migration pass after it.",
    remediation: "Run `verify` again with --keep, and run the tests in the migrated copy.",
    details: "Checked by `verify --test`. Tests that already failed are not blamed on the migration.",
    ..REGRESSION
};

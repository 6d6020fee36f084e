//! Rules that more than one command reports: they show on the wire and in source alike.

use super::{Level, Owner, Rule, Severity};

pub(crate) static ALL: &[&Rule] = &[
    &RESOURCE_NOT_FOUND_CODE,
    &ERROR_CODE_LEGACY_RANGE,
    &INITIALIZE_HANDSHAKE_REMOVED,
    &MCP_SESSION_ID_REMOVED,
    &EXPLICIT_STATE_HANDLES,
    &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
    &LIST_CHANGED_DELIVERED,
    &TASKS_CORE_TO_EXTENSION,
    &HTTP_ORIGIN_VALIDATED,
    &LOGGING_DEPRECATED,
    &ROOTS_DEPRECATED,
    &SAMPLING_DEPRECATED,
    &INCLUDECONTEXT_VALUES_DEPRECATED,
    &HTTP_SSE_TRANSPORT_DEPRECATED,
];

pub(crate) static RESOURCE_NOT_FOUND_CODE: Rule = Rule {
    id: "resource-not-found-code",
    title: "A missing resource is error -32602",
    severity: Severity::Breaking,
    sep: Some(2164),
    spec: "server/resources#error-handling",
    aliases: &["MCP011"],
    expected: "Reading a resource that does not exist gives error -32602.",
    remediation: "Send -32602 for a missing resource. Code that receives errors should go on accepting -32002.",
    details: "Earlier revisions used -32002. `analyze` reads an invented URI, with `--allow-resource-read`. \
        `patch` changes the number only where it is sent with this meaning and nothing else depends on it.",
    ..Rule::BASE
};

pub(crate) static ERROR_CODE_LEGACY_RANGE: Rule = Rule {
    id: "error-code-legacy-range",
    title: "Error codes stay out of -32000 to -32019",
    level: Level::Should,
    spec: "basic/index#error-codes",
    aliases: &["MCP012"],
    expected: "Header mismatch is -32020, a missing client capability -32021 and an unsupported version -32022. \
        An application's own codes lie outside -32768 to -32000.",
    remediation: "Use the final number for a pre-release code, and a number outside -32768 to -32000 for your own errors.",
    details: "Drafts of the revision used -32001, -32003 and -32004 for what became -32020, -32021 and -32022. \
        Many applications use the old numbers for errors of their own, so `patch` changes one only when its name shows the meaning.",
    ..Rule::BASE
};

pub(crate) static INITIALIZE_HANDSHAKE_REMOVED: Rule = Rule {
    id: "initialize-handshake-removed",
    title: "Requests are served without a handshake",
    severity: Severity::Breaking,
    owner: Owner::Sdk,
    sep: Some(2575),
    spec: "basic/index#statelessness",
    aliases: &["MCP002"],
    expected: "A request that carries its own `_meta` is served with no earlier request.",
    remediation: "Read the client's version and capabilities from each request's `_meta`, and move work that waited for \
        `initialize` to start-up or to the request. Keep answering `initialize` for old clients.",
    details: "New clients never send `initialize` or `notifications/initialized`, so code that waits for either never runs for them.",
    ..Rule::BASE
};

pub(crate) static MCP_SESSION_ID_REMOVED: Rule = Rule {
    id: "mcp-session-id-removed",
    title: "New clients have no session id",
    level: Level::Should,
    owner: Owner::Sdk,
    sep: Some(2567),
    spec: "basic/transports/streamable-http#earlier-streamable-http-revisions",
    aliases: &["MCP003"],
    expected: "A 2026-07-28 request needs no `Mcp-Session-Id`, and its reply carries none.",
    remediation: "Serve 2026-07-28 requests without a session, and keep sessions for old clients only.",
    details: "Demanding a session id from a new client is breaking. Sending it one is a warning. Sessions for old clients are never a finding.",
    ..Rule::BASE
};

pub(crate) static EXPLICIT_STATE_HANDLES: Rule = Rule {
    id: "explicit-state-handles",
    title: "State between calls travels as an explicit handle",
    sep: Some(2567),
    spec: "basic/index#statelessness",
    expected: "What one call leaves for the next is named by an identifier that the client passes back.",
    remediation: "Return an identifier from the call that creates the state, and take it as an argument in the calls that use it.",
    details: "Each request of a new client may arrive on a new connection, at another process. State keyed on the session or the connection is lost, or shared between users.",
    ..Rule::BASE
};

pub(crate) static REQUEST_SCOPED_SERVER_REQUESTS_ONLY: Rule = Rule {
    id: "request-scoped-server-requests-only",
    title: "The server never sends a request to the client",
    severity: Severity::Breaking,
    sep: Some(2322),
    spec: "basic/patterns/mrtr#basic-workflow",
    expected: "A server that needs input returns an `input_required` result, and the client calls again with the answers.",
    remediation: "Return an `input_required` result in place of the call back to the client.",
    details: "Elicitation, sampling and `roots/list` used to be requests from the server. Such code still compiles and still serves old clients, and fails only for new ones.",
    ..Rule::BASE
};

pub(crate) static LIST_CHANGED_DELIVERED: Rule = Rule {
    id: "list-changed-delivered",
    title: "Change notifications reach clients that listen",
    level: Level::Should,
    sep: Some(2575),
    spec: "basic/patterns/subscriptions#receiving-notifications",
    expected: "A change to a list or a resource is announced on each `subscriptions/listen` stream that asked for it.",
    remediation: "Publish the change to listening clients as well as to the old client's session.",
    details: "A notification pushed to a session reaches old clients only. New clients open a `subscriptions/listen` stream and hear nothing else.",
    ..Rule::BASE
};

pub(crate) static TASKS_CORE_TO_EXTENSION: Rule = Rule {
    id: "tasks-core-to-extension",
    title: "Tasks are an extension",
    level: Level::Should,
    sep: Some(2663),
    spec: "changelog#major-changes",
    aliases: &["MCP021"],
    expected: "No `tasks/list`, `tasks/result` or core `tasks` capability; tasks are advertised as `io.modelcontextprotocol/tasks`.",
    remediation: "Move to the tasks extension, or return a handle from the tool and add a tool that polls it.",
    details: "The experimental tasks of 2025-11-25 left the core protocol, and the extension that replaces them has different methods.",
    ..Rule::BASE
};

pub(crate) static HTTP_ORIGIN_VALIDATED: Rule = Rule {
    id: "http-origin-validated",
    title: "A foreign Origin is refused",
    spec: "basic/transports/streamable-http#security--endpoint",
    expected: "A request with an `Origin` that the server does not trust gets HTTP 403.",
    remediation: "Check `Origin` (and `Host`, on loopback) before the request reaches either era's handler.",
    details: "Without the check, any web page that the user opens can call a server on their machine or network.",
    ..Rule::BASE
};

const DEPRECATED: Rule = Rule {
    severity: Severity::Deprecated,
    level: Level::Deprecated,
    sep: Some(2577),
    spec: "deprecated#deprecated",
    ..Rule::BASE
};

pub(crate) static LOGGING_DEPRECATED: Rule = Rule {
    id: "logging-deprecated",
    title: "Protocol logging is deprecated",
    aliases: &["MCP015"],
    expected: "No `logging` capability and no `notifications/message`.",
    remediation: "Log to stderr, or use OpenTelemetry.",
    details: "It still works, and may be removed from 2027-07-28. New clients get log messages only for a request that names a level.",
    ..DEPRECATED
};

pub(crate) static ROOTS_DEPRECATED: Rule = Rule {
    id: "roots-deprecated",
    title: "Roots are deprecated",
    aliases: &["MCP015"],
    expected: "The server does not ask for `roots/list`.",
    remediation: "Take folders as tool arguments or from the server's configuration.",
    details: "They may be removed from 2027-07-28. Roots are a client capability, so a read-only scan cannot show that a server does without them.",
    ..DEPRECATED
};

pub(crate) static SAMPLING_DEPRECATED: Rule = Rule {
    id: "sampling-deprecated",
    title: "Sampling is deprecated",
    aliases: &["MCP015"],
    expected: "The server does not ask for `sampling/createMessage`.",
    remediation: "Call the model provider's API from the server.",
    details: "It may be removed from 2027-07-28. Sampling is a client capability, so a read-only scan cannot show that a server does without it.",
    ..DEPRECATED
};

pub(crate) static INCLUDECONTEXT_VALUES_DEPRECATED: Rule = Rule {
    id: "includecontext-values-deprecated",
    title: "`includeContext` values other than `none` are deprecated",
    sep: Some(2596),
    expected: "A sampling request omits `includeContext`, or sets it to `none`.",
    remediation: "Omit `includeContext`, and put the context in the messages.",
    details: "`thisServer` and `allServers` go when sampling does, from 2027-07-28.",
    ..DEPRECATED
};

pub(crate) static HTTP_SSE_TRANSPORT_DEPRECATED: Rule = Rule {
    id: "http-sse-transport-deprecated",
    title: "The HTTP+SSE transport is deprecated",
    sep: Some(2596),
    aliases: &["MCP016"],
    expected: "HTTP clients are served over Streamable HTTP.",
    remediation: "Serve Streamable HTTP, and drop the SSE endpoint once its clients have moved.",
    details: "The transport of 2024-11-05 cannot carry 2026-07-28. It has been eligible for removal since 2026-09-03.",
    ..DEPRECATED
};

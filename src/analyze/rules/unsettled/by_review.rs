//! Requirements that only the server's owner can settle, by review or by a test from the inside.

use super::{check, unsettled};
use crate::analyze::rules::prelude::*;

/// A check that always gives `$how`, which is also on the rule's page.
macro_rules! settled_by {
    ($how:literal, $($field:ident: $value:expr,)+) => {
        check(
            &Rule {
                $($field: $value,)+
                details: concat!("No safe probe shows this, so it is always `indeterminate`. To settle it, ", $how, "."),
                ..Rule::BASE
            },
            |_| unsettled($how),
        )
    };
}

pub(super) static NO_TOKEN_PASSTHROUGH: Check = settled_by! {
    "capture the server's outgoing requests, or review its source",
    id: "no-token-passthrough",
    title: "The client's token is never passed on",
    spec: "basic/authorization/security-considerations#access-token-privilege-restriction",
    expected: "Calls to upstream APIs use a token of the server's own.",
    remediation: "Get a separate token for each upstream API, and never forward the `Authorization` header.",
};

pub(super) static MRTR_SINGLE_USE: Check = settled_by! {
    "send the same retry twice, and count its effects where they happen",
    id: "mrtr-single-use",
    title: "State that must be used once cannot be replayed",
    sep: Some(2322),
    spec: "basic/patterns/mrtr#server-requirements-basic-workflow",
    expected: "Where a `requestState` may be redeemed only once, the server enforces that.",
    remediation: "Record each redemption in a shared store. A signature or an expiry does not stop a replay.",
};

pub(super) static TOKEN_EXPIRY_AND_SCOPE: Check = settled_by! {
    "send an expired token and one with too few scopes, and look for 401 and 403",
    id: "token-expiry-and-scope",
    title: "Expired and under-scoped tokens are refused",
    spec: "basic/authorization/index#error-handling",
    expected: "An expired token gets HTTP 401, and one that lacks a scope gets 403.",
    remediation: "Check expiry and scopes on every request.",
};

pub(super) static DISCONNECT_CANCELS: Check = settled_by! {
    "hang up during a slow call over HTTP, and watch the server's log",
    id: "disconnect-cancels",
    title: "Closing the stream cancels the request",
    sep: Some(2575),
    spec: "basic/transports/streamable-http#cancellation",
    expected: "When an HTTP client closes a response stream, the server treats the request as cancelled.",
    remediation: "Pass the request's cancellation signal on to the work that it starts.",
};

pub(super) static RATE_LIMIT_AND_SANITIZE: Check = settled_by! {
    "review the limits and the handling of output; the specification sets no threshold to test",
    id: "rate-limit-and-sanitize",
    title: "Tool calls are rate limited, and their output sanitized",
    spec: "server/tools#security-considerations",
    expected: "The server limits how often tools are called, and sanitizes what they return.",
    remediation: "Limit calls for each user, in the server or its gateway, and treat upstream text as untrusted.",
};

pub(super) static RESOURCE_PATHS_SANITIZED: Check = settled_by! {
    "review the handler, or test it with a marker file just outside its folder",
    id: "resource-paths-sanitized",
    title: "Resource paths cannot leave their folder",
    spec: "server/resources#security-considerations",
    expected: "A `file://` URI cannot reach a file outside what the server means to serve.",
    remediation: "Resolve the path, links included, and check that it is still inside the folder.",
};

pub(super) static NO_NETWORK_REF_FETCH: Check = settled_by! {
    "review the validator's settings, or capture the server's outgoing requests",
    id: "no-network-ref-fetch",
    title: "A network `$ref` is never fetched",
    sep: Some(2106),
    spec: "basic/index#ref-resolution",
    expected: "The server does not fetch a `$ref` that points at a URL, unless its operator has turned that on.",
    remediation: "Turn off remote retrieval in the schema validator.",
};

pub(super) static NO_SECRET_LEAKS: Check = settled_by! {
    "review what the server logs, stores and puts in URLs",
    id: "no-secret-leaks",
    title: "Secrets stay out of logs, URLs and storage",
    spec: "server/utilities/logging#security",
    expected: "Log messages and elicitation URLs hold no credentials or personal data, and tokens are stored safely.",
    remediation: "Redact before logging, and put only an opaque reference in a URL.",
};

pub(super) static USER_VERIFIED_IN_BROWSER: Check = settled_by! {
    "open one user's link in another user's browser",
    id: "user-verified-in-browser",
    title: "The user in the browser is the one who was asked",
    spec: "client/elicitation#phishing",
    expected: "A URL elicitation or an OAuth proxy checks who opened the link, and asks for consent for each client.",
    remediation: "Compare the browser's signed-in user with the one that the link was made for.",
};

pub(super) static SCOPE_HIERARCHY: Check = settled_by! {
    "call a tool that needs a narrow scope with a token that has only the broader one",
    id: "scope-hierarchy",
    title: "A broader scope implies the narrower ones",
    spec: "basic/authorization/index#step-up-authorization-flow",
    expected: "Where scopes form a hierarchy, a token with a broader scope is enough for what needs a narrower one.",
    remediation: "Expand a token's scopes through the hierarchy before comparing them with those that are needed.",
};

pub(super) static PARAM_VALUES_SAFE: Check = settled_by! {
    "test a harmless tool with an unencoded non-ASCII `Mcp-Param-*` value, and with an integer past 2^53",
    id: "http-param-values-safe",
    title: "Unsafe `Mcp-Param-*` values are refused",
    sep: Some(2243),
    spec: "basic/transports/streamable-http#server-behavior-for-custom-headers",
    expected: "A mirrored header with invalid characters is refused, and a mirrored integer stays within JavaScript's safe range.",
    remediation: "Refuse such a header with error -32020, and give each mirrored integer a `minimum` and a `maximum`.",
};

//! Deprecated features, and calls back to the client, which compile but fail for new clients.

use crate::finding::shared_rules::{
    HTTP_SSE_TRANSPORT_DEPRECATED, INCLUDECONTEXT_VALUES_DEPRECATED, LOGGING_DEPRECATED,
    REQUEST_SCOPED_SERVER_REQUESTS_ONLY, ROOTS_DEPRECATED, SAMPLING_DEPRECATED, TASKS_CORE_TO_EXTENSION,
};
use crate::finding::{Finding, Rule, Severity};
use crate::patch::go::changes::Changes;
use crate::patch::go::sdk::{GO_SDK, MCP_GO, Sdk};
use crate::patch::go::usage::{Usage, short_name};

pub(super) const SSE_SERVERS: &[&str] = &["mcp.NewSSEHandler", "server.NewSSEServer"];

const CALLS_BACK: &str = "sends a request to the client, and returns an error when that is a new one";

static FEATURES: &[(&Sdk, &Rule, &[&str], &str)] = &[
    (
        &GO_SDK,
        &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
        &["mcp.*.Elicit", "mcp.*.ListRoots", "mcp.ServerSession.CreateMessage", "mcp.*.CreateMessageWithTools"],
        CALLS_BACK,
    ),
    (
        &MCP_GO,
        &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
        &[
            "server.*.RequestElicitation",
            "server.*.RequestURLElicitation",
            "server.*.RequestRoots",
            "server.*.RequestSampling",
        ],
        CALLS_BACK,
    ),
    (&GO_SDK, &ROOTS_DEPRECATED, &["mcp.*.ListRoots", "mcp.ServerOptions.RootsListChangedHandler"], "uses roots"),
    (&MCP_GO, &ROOTS_DEPRECATED, &["server.*.RequestRoots", "server.WithRoots"], "uses roots"),
    (
        &GO_SDK,
        &SAMPLING_DEPRECATED,
        &["mcp.ServerSession.CreateMessage", "mcp.*.CreateMessageWithTools"],
        "uses sampling",
    ),
    (&MCP_GO, &SAMPLING_DEPRECATED, &["server.*.RequestSampling", "server.*.EnableSampling"], "uses sampling"),
    (&GO_SDK, &LOGGING_DEPRECATED, &["mcp.ServerSession.Log", "mcp.NewLoggingHandler"], "uses protocol logging"),
    (
        &MCP_GO,
        &LOGGING_DEPRECATED,
        &["server.WithLogging", "server.*.SendLogMessageToClient", "server.*.SendLogMessageToSpecificClient"],
        "uses protocol logging",
    ),
    (&GO_SDK, &HTTP_SSE_TRANSPORT_DEPRECATED, SSE_SERVERS, "serves HTTP+SSE"),
    (&MCP_GO, &HTTP_SSE_TRANSPORT_DEPRECATED, SSE_SERVERS, "serves HTTP+SSE"),
    (&MCP_GO, &TASKS_CORE_TO_EXTENSION, &["server.WithTaskCapabilities"], "turns on the tasks of 2025-11-25"),
];

pub(super) fn check<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    for &(_, rule, apis, effect) in FEATURES.iter().filter(|row| row.0 == usage.sdk) {
        for api in apis {
            for site in usage.served_uses(&[api]) {
                changes.report(usage.finding(rule, site, format!("`{}` {effect}.", short_name(api))));
            }
        }
    }
    for site in usage.served_uses(&["mcp.*.IncludeContext"]) {
        if let Some(value @ ("thisServer" | "allServers")) = site.assigned().and_then(|value| value.origin().string()) {
            let message = format!("This sampling request asks for the context of `{value}`.");
            changes.report(Finding::in_source(&INCLUDECONTEXT_VALUES_DEPRECATED, site.location(), message));
        }
    }
    for site in usage.served_uses(&["mcp.ServerOptions.KeepAlive", "mcp.ServerSession.Ping"]) {
        let message = "The server pings its clients. 2026-07-28 has no `ping`, and a new client need not answer one.";
        let finding = Finding::in_source(&REQUEST_SCOPED_SERVER_REQUESTS_ONLY, site.location(), message);
        changes.report(finding.severity(Severity::Warning).remediation("Leave liveness to the transport."));
    }
}

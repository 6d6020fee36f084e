//! How the server is reached: HTTP+SSE is deprecated, and new clients cannot use it.

use crate::finding::Severity;
use crate::finding::shared_rules::HTTP_SSE_TRANSPORT_DEPRECATED;
use crate::lang::python::{Call, Node};
use crate::patch::model::rules::LEGACY_ENTRY_POINT;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

pub(super) fn check<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let is_sse = |call: &Call<'a>| {
        let transport = call.argument(0, "transport").and_then(|value| scan.project.constant(value).string());
        call.function.name().contains("sse_") || transport.is_some_and(|name| name.text() == "sse")
    };
    let (sse, others): (Vec<Call>, Vec<Call>) = scan.serving_calls().into_iter().partition(is_sse);
    let built = scan.calls(Sdk::Mcp, &["SseServerTransport"]).chain(scan.calls(Sdk::Fastmcp, &["create_sse_app"]));
    let sse: Vec<Node> = sse.into_iter().chain(built).map(|call| call.code).collect();
    for &site in &sse {
        cx.draft.report(finding(&HTTP_SSE_TRANSPORT_DEPRECATED, site, "This serves HTTP+SSE."));
    }

    let has_manager = scan.uses(Sdk::Mcp, &["StreamableHTTPSessionManager"]).next().is_some();
    let has_other_way = !others.is_empty() || has_manager || scan.uses(Sdk::Mcp, &["stdio_server"]).next().is_some();
    if let Some(&site) = sse.first().filter(|_| !has_other_way) {
        let finding =
            finding(&LEGACY_ENTRY_POINT, site, "HTTP+SSE is the only transport, and new clients do not use it.");
        cx.draft
            .report(finding.remediation("Also serve Streamable HTTP, as with `run(transport=\"streamable-http\")`."));
    }
    for call in scan.calls(Sdk::Mcp, &["StreamableHTTPServerTransport"]) {
        let finding = finding(&LEGACY_ENTRY_POINT, call.code, "This transport serves old clients only.");
        let severity = if has_manager { Severity::Warning } else { Severity::Breaking };
        cx.draft.report(finding.severity(severity).remediation("Serve HTTP through `StreamableHTTPSessionManager`."));
    }
}

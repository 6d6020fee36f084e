//! How the server is reached: HTTP+SSE is deprecated, and new clients cannot use it.

use crate::finding::Severity;
use crate::finding::shared_rules::HTTP_SSE_TRANSPORT_DEPRECATED;
use crate::lang::python::{Call, Node};
use crate::patch::model::rules::LEGACY_ENTRY_POINT;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

pub(super) fn check<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let (sse, others): (Vec<Call>, Vec<Call>) = scan.serving_calls().into_iter().partition(|call| scan.is_sse(call));
    let built = scan.calls(Sdk::Mcp, &["SseServerTransport"]).chain(scan.calls(Sdk::Fastmcp, &["create_sse_app"]));
    let sse: Vec<Node> = sse.into_iter().chain(built).map(|call| call.code).collect();
    for &site in &sse {
        cx.draft.report(finding(&HTTP_SSE_TRANSPORT_DEPRECATED, site, "This serves HTTP+SSE."));
    }

    let has_manager = scan.uses(Sdk::Mcp, &["StreamableHTTPSessionManager"]).next().is_some();
    let has_other_way = !others.is_empty() || has_manager || scan.uses(Sdk::Mcp, &["stdio_server"]).next().is_some();
    let is_extended = |site: &Node| {
        cx.settled.contains(site)
            || ["with_streamable_http(", "with_http("].iter().any(|it| site.text().starts_with(it))
    };
    if let Some(&site) = sse.first().filter(|site| !has_other_way && !is_extended(site)) {
        let finding =
            finding(&LEGACY_ENTRY_POINT, site, "HTTP+SSE is the only transport, and new clients do not use it.");
        let remedy = "Also serve Streamable HTTP. Where the SDK's own `run` starts the server, `--add-http` does that.";
        cx.draft.report(finding.remediation(remedy));
    }
    for call in scan.calls(Sdk::Mcp, &["StreamableHTTPServerTransport"]) {
        let finding = finding(&LEGACY_ENTRY_POINT, call.code, "This transport serves old clients only.");
        let severity = if has_manager { Severity::Warning } else { Severity::Breaking };
        cx.draft.report(finding.severity(severity).remediation("Serve HTTP through `StreamableHTTPSessionManager`."));
    }
}

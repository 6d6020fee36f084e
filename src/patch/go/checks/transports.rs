//! Ways of serving that keep new clients out, and what the upgrade changes for an HTTP deployment.

use crate::finding::{Finding, SPEC_TARGET};
use crate::lang::go::Node;
use crate::manifest::go::ModuleVersion;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::{GO_SDK, MCP_GO};
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::{LEGACY_ENTRY_POINT, SDK_DEFAULT_CHANGED};

pub(super) fn check<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    let (http, sse) = (usage.http_servers(), usage.served_uses(&usage.sdk.roles.sse));
    let has_other_way = usage.serves_stdio() || http.iter().any(|site| !sse.contains(site) || cx.rewrites(*site));
    let mut report = |site: Node<'p>, message: &str, remediation: &str| {
        cx.draft.report(Finding::in_source(&LEGACY_ENTRY_POINT, site.location(), message).remediation(remediation));
    };
    if let Some(site) = sse.first().filter(|_| !has_other_way) {
        let message = "HTTP+SSE is this server's only transport, and it cannot carry 2026-07-28.";
        report(
            *site,
            message,
            "Serve Streamable HTTP beside it. Where no guard could be missed, `--add-http` does that.",
        );
    }
    for literal in usage.served_uses(&["mcp.StreamableServerTransport"]).into_iter().filter_map(Node::parent) {
        if literal.is("composite_literal") && literal.element("Stateless").is_none() {
            let message = "This transport is built by hand around a session, so it refuses 2026-07-28 requests.";
            report(literal, message, "Send requests with that version header to a handler that has `Stateless` set.");
        }
    }
    for site in usage.served_uses(&usage.sdk.roles.version_list) {
        let listed = site.call().map(Node::arguments).or_else(|| Some(site.assigned()?.origin().elements()));
        if listed.is_some_and(|listed| !listed.is_empty() && listed.into_iter().all(is_old_revision)) {
            report(site, "Only earlier revisions are listed here.", "Add 2026-07-28 to the list, or remove it.");
        }
    }

    if http.is_empty() && sse.is_empty() {
        return;
    }
    if usage.predates(&GO_SDK, (1, 4)) || usage.predates(&MCP_GO, (0, 56)) {
        cx.draft.note(
            "The new Go SDK answers 403 when a request arrives over loopback with another `Host`. Behind a reverse \
             proxy on the same machine, pass `Host: localhost` or turn off the SDK's localhost protection.",
        );
    }
    if usage.predates(&GO_SDK, (1, 4)) || (usage.sdk.is(&GO_SDK) && usage.from == ModuleVersion::new(1, 4, 0)) {
        cx.draft.note("The new Go SDK answers 415 to a POST whose `Content-Type` is not `application/json`, from old clients too.");
    }
    if usage.is_moving() {
        check_listening(usage, cx);
        cx.draft
            .note("The new Go SDK refuses HTTP bodies over 4 MiB unless its `MaxRequestBodyBytes` setting is raised.");
    }
}

/// A host that was chosen because no request stays open now meets one that does.
fn check_listening<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    let is_on = |site: &Node<'p>| {
        site.assigned().or_else(|| site.call()?.arguments().first().copied()).is_some_and(|value| value.is("true"))
    };
    let stateless = usage.served_uses(&["mcp.StreamableHTTPOptions.Stateless"]).into_iter().find(is_on);
    let on_short_lived_host = usage.http_servers().first().copied().filter(|_| usage.is_serverless());
    if let Some(site) = stateless.or(on_short_lived_host) {
        let message = "New clients keep a `subscriptions/listen` request open while the server offers `listChanged`, even without sessions.";
        let remedy = "If the lists never change, declare the server's capabilities with `ListChanged` false.";
        cx.draft.warn(Finding::in_source(&SDK_DEFAULT_CHANGED, site.location(), message).remediation(remedy));
    }
}

fn is_old_revision(version: Node<'_>) -> bool {
    let constant = version.core().last_name().and_then(|name| name.text().strip_prefix("ProtocolVersion"));
    version.origin().string().is_some_and(|date| date < SPEC_TARGET) || constant.is_some_and(|date| date < "20260728")
}

//! Keeps a client on the revision that it spoke, where it uses something that 2026-07-28 removed.
//!
//! `client.Connect(ctx, transport, nil)` becomes `client.Connect(ctx, transport, &mcp.ClientSessionOptions{…})`.
//! With mcp-go, `mcp.LATEST_PROTOCOL_VERSION` becomes `mcp.LATEST_LEGACY_PROTOCOL_VERSION`.

use crate::lang::go::Node;
use crate::patch::go::context::{Context, finding};
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;
use crate::patch::model::Options;
use crate::patch::model::rules::OWN_CLIENT_CHANGED;

const LAST_OLD_REVISION: &str = "2025-11-25";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, options: &Options, cx: &mut Context<'p>) {
    for site in usage.sdk.roles.old_client_feature.iter().flat_map(|api| usage.uses(api)) {
        let name = site.last_name().map_or("", Node::text);
        let message = format!("The client now negotiates 2026-07-28 where it can, and `{name}` then fails.");
        keep_old(usage, site, message, options, cx);
    }
    for site in clients_of_test_servers(usage) {
        let message = "The client now negotiates 2026-07-28, and the server that these tests make cannot call it back.";
        keep_old(usage, site, message.to_owned(), options, cx);
    }
}

/// Where a test's client offers to answer a server of the tests' own, which `patch` leaves as it is.
fn clients_of_test_servers<'p>(usage: &Usage<'p>) -> Vec<Node<'p>> {
    let all = |apis: &[String]| apis.iter().flat_map(|api| usage.uses(api)).collect::<Vec<_>>();
    let (roles, servers) = (&usage.sdk.roles, all(&usage.sdk.roles.server));
    if all(&roles.question).is_empty() {
        return Vec::new();
    }
    let has_own_server = |site: &Node<'p>| servers.iter().any(|server| in_same_tests(*site, *server));
    all(&roles.answering_client).into_iter().filter(has_own_server).collect()
}

fn in_same_tests(one: Node<'_>, other: Node<'_>) -> bool {
    one.source.is_test() && other.source.is_test() && one.source.package == other.source.package
}

fn keep_old<'p>(usage: &Usage<'p>, site: Node<'p>, message: String, options: &Options, cx: &mut Context<'p>) {
    let Some(choices) = choices_of_revision(usage, site).filter(|_| !options.native) else {
        let remedy = format!("Give the client `ProtocolVersion: \"{LAST_OLD_REVISION}\"`, or stop using this.");
        let finding = finding(&OWN_CLIENT_CHANGED, site, message).remediation(remedy);
        return if site.source.is_test() { cx.draft.warn(finding) } else { cx.draft.partial(finding) };
    };
    let fix = cx.fix(&OWN_CLIENT_CHANGED, site, message, []);
    for choice in choices {
        let mcp = cx.qualifier(choice, &usage.sdk.import_path("mcp")).unwrap_or_default();
        let pinned = if usage.sdk.is(&GO_SDK) {
            format!("&{mcp}ClientSessionOptions{{ProtocolVersion: \"{LAST_OLD_REVISION}\"}}")
        } else {
            format!("{mcp}LATEST_LEGACY_PROTOCOL_VERSION")
        };
        cx.edit(choice.source, [choice.replace(pinned).fixing(fix)]);
    }
}

/// The code that leaves the revision to the SDK, in each connection that `site` may be about. `None` if there is none,
/// or a connection has options of its own.
fn choices_of_revision<'p>(usage: &Usage<'p>, site: Node<'p>) -> Option<Vec<Node<'p>>> {
    let choices = if usage.sdk.is(&GO_SDK) {
        let connections = usage.uses("mcp.Client.Connect").into_iter().filter_map(Node::call).collect();
        let unset = |call: Node<'p>| call.arguments().get(2)?.of_kind("nil");
        concerning(site, connections).into_iter().map(unset).collect::<Option<_>>()?
    } else {
        concerning(site, usage.uses("mcp.LATEST_PROTOCOL_VERSION"))
    };
    (!choices.is_empty()).then_some(choices)
}

/// The connection that `site` belongs to, or else all that it could.
fn concerning<'p>(site: Node<'p>, mut connections: Vec<Node<'p>>) -> Vec<Node<'p>> {
    let session = site.field("operand").map(Node::origin);
    let client = |call: &Node<'p>| Some(call.field("function")?.field("operand")?.origin());
    let is_its_own = |call: &Node<'p>| session == Some(*call) || client(call).is_some_and(|made| made.contains(site));
    if connections.iter().any(is_its_own) {
        connections.retain(is_its_own);
    } else if site.source.is_test() {
        connections.retain(|call| in_same_tests(site, *call));
    } else {
        connections.retain(|call| !call.source.is_test());
    }
    connections
}

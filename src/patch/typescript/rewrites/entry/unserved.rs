//! Servers that are started by something other than the SDK's own transports, or by nothing.

use super::connection::{Connection, Kind, Transport};
use super::lifetime::Trace;
use super::obstacle::Obstacle;
use super::requests::Requests;
use super::{http, syntax};
use crate::finding::Severity;
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::model::rules::LEGACY_ENTRY_POINT;
use crate::patch::typescript::context::{Context, is_product};

const FOREIGN: &str = "This transport is not one of the SDK's, so it serves only old clients.";
const RECONNECTS: &str = "This connects one server for every client, and the new SDK refuses a second connection.";
const UNCONNECTED: &str = "No call was found that connects one of the SDK's servers to this transport.";

/// Why a connection to a transport that is not the SDK's stays as it is.
pub(super) fn foreign_transport<'a>(
    cx: &Context<'a>,
    requests: &Requests<'a>,
    connection: &Connection<'a>,
) -> Option<Obstacle<'a>> {
    if !connection.transports.is_empty() || !is_foreign(cx, connection.argument) {
        return None;
    }
    let reconnects = http::may_rely_on_reuse(cx, connection)
        && requests.runs_per_request(cx, connection.call)
        && !Trace::new(cx, Some(requests), &[]).is_fresh(connection.server);
    Some(if reconnects {
        Obstacle::shared(connection.server, RECONNECTS).breaking()
    } else {
        Obstacle::entry(connection.argument, FOREIGN)
    })
}

/// A transport that no call was seen to connect, unless it is a stand-in beside one of its kind that is connected.
pub(super) fn unconnected<'a>(transport: &Transport<'a>, connected: &[&Transport<'a>]) -> Option<Obstacle<'a>> {
    let made = transport.construction.node;
    let is_only_listed = |name: Node<'a>| {
        let is_entry = |node: &Node<'a>| node.inside("pair").unwrap_or(*node).inside("object").is_some();
        let is_returned = |node: &Node<'a>| node.statement().is_some_and(|statement| statement.is("return_statement"));
        name.references().iter().all(|reference| is_entry(reference) && is_returned(reference))
    };
    let name = made.inside("variable_declarator").and_then(|node| node.field("name"));
    let is_stand_in = name.is_some_and(is_only_listed) && connected.iter().any(|other| other.kind == transport.kind);
    let is_connected = connected.iter().any(|transport| transport.construction.node == made);
    (!is_connected && !is_stand_in).then(|| Obstacle::entry(made, UNCONNECTED))
}

/// Neither the SDK's pair for one process, nor a parameter that is only known by its type.
fn is_foreign<'a>(cx: &Context<'a>, transport: Node<'a>) -> bool {
    cx.program.values(transport).iter().any(|value| match value {
        Value::External { module, .. } => !cx.sdk.owns(module) && !module.is_empty(),
        value => matches!(value, Value::Instance(_) | Value::Object(_)),
    })
}

/// The factories that are handed to another MCP package, which connects their servers to its own, old transports.
pub(super) fn foreign_hosts<'a>(cx: &Context<'a>) -> Vec<Obstacle<'a>> {
    let declared = cx.packages.iter().flat_map(|package| &package.declared).map(String::as_str);
    let is_own = |name: &str| cx.packages.iter().any(|package| package.name.as_deref() == Some(name));
    let hosts: Vec<&str> =
        declared.filter(|name| (name.contains("mcp") || name.contains("smithery")) && !is_own(name)).collect();
    if hosts.is_empty() || cx.old_files.is_empty() {
        return Vec::new();
    }
    let host_of = |call: &Call<'a>| {
        cx.program.values(call.callee).into_iter().find_map(|value| match value {
            Value::External { module, .. } if hosts.iter().any(|host| module.starts_with(host)) => Some(module),
            _ => None,
        })
    };
    let makes_server = |expr: &Node<'a>| {
        cx.program.functions(*expr).into_iter().flat_map(Node::returned).any(|node| cx.is_server(node))
    };
    let obstacle = |call: Call<'a>| {
        let host = host_of(&call)?;
        let options = call.arguments.iter().map(|argument| syntax::plain(*argument)).filter(|node| node.is("object"));
        let factory =
            options.flat_map(Node::children).map(Node::entry_value).chain(call.arguments.clone()).find(makes_server)?;
        let message = format!("`{host}` starts the servers that this builds, with the old SDK's transports.");
        Some(Obstacle::entry(factory, message).breaking())
    };
    let files = cx.program.files_containing(&hosts).into_iter().filter(|file| is_product(file));
    files.flat_map(|file| file.calls()).filter_map(obstacle).collect()
}

/// Why a unit that builds a server has no way in for new clients.
pub(super) fn missing_entry<'a>(
    cx: &mut Context<'a>,
    transports: &[Transport<'a>],
    plain: &[Connection<'a>],
) -> Option<Obstacle<'a>> {
    if let Some(transport) = transports.iter().min_by_key(|transport| transport.kind) {
        let message = match transport.kind {
            Kind::Sse => {
                "HTTP+SSE is the only transport, and no 2026-07-28 client can use it. Add a Streamable HTTP route, or run with `--add-http`."
            }
            _ => "No request without a session reaches this transport.",
        };
        return Some(Obstacle::entry(transport.construction.node, message));
    }
    if plain.iter().any(|item| cx.sdk_path(item.argument).is_some_and(|path| path.starts_with("InMemoryTransport"))) {
        return None;
    }
    let servers = ["McpServer", "Server"].into_iter().flat_map(|class| cx.constructions(class));
    let server = servers.map(|call| call.node).find(|node| is_product(node.file()))?;
    if cx.old_files.is_empty() {
        let message = "Nothing here starts this server, so whether it serves 2026-07-28 was not seen.";
        let finding = cx.finding(&LEGACY_ENTRY_POINT, server, message).remediation("Run `analyze` on what starts it.");
        cx.draft.report(finding.severity(Severity::Warning).inferred());
        return None;
    }
    let message =
        "Nothing here starts this server. Whatever does must move with it: old and new SDK objects do not mix.";
    Some(Obstacle::entry(server, message))
}

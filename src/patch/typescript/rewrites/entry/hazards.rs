//! Code that works for a session, and would go wrong if each 2026-07-28 request took its path.

use std::collections::BTreeSet;

use super::connection::{self, Connection, Transport};
use super::obstacle::Obstacle;
use super::syntax::{self, plain};
use crate::lang::typescript::{Node, Value};
use crate::patch::typescript::context::{Context, is_product};

/// `makers` build each connection's server, and `transports` are the connection's Streamable HTTP ones.
pub(super) fn find<'a>(
    cx: &Context<'a>,
    connection: &Connection<'a>,
    transports: &[Transport<'a>],
    makers: &BTreeSet<Node<'a>>,
) -> Option<Obstacle<'a>> {
    let at = |place: Option<Node<'a>>, message: &str| place.map(|place| Obstacle::entry(place, message));
    let in_callback = transports.iter().any(|transport| transport.construction.node.contains(connection.call));
    let message = "This intercepts the transport's messages, and 2026-07-28 requests do not pass through it.";
    at(interception(cx, transports), message).map(Obstacle::breaking).or_else(|| {
        [
            (
                in_callback.then_some(connection.call),
                "The server is connected only once a session starts, and 2026-07-28 requests start none.",
            ),
            (
                exit_on_close(cx, makers),
                "This ends the process when a server closes, which one does after every 2026-07-28 request.",
            ),
            (
                transports.iter().find_map(|transport| lasting_entry(cx, transport)),
                "Every 2026-07-28 request would leave an entry here. Remove it in the transport's `onclose`.",
            ),
            (
                transports.iter().find_map(|transport| credentials_by_session(cx, transport)),
                "Credentials are remembered when a session starts, and 2026-07-28 requests start none.",
            ),
        ]
        .into_iter()
        .find_map(|(place, message)| at(place, message))
    })
}

/// A place that wraps `onmessage`, or replaces `send` or `handleRequest`. It may be what enforces a policy.
fn interception<'a>(cx: &Context<'a>, transports: &[Transport<'a>]) -> Option<Node<'a>> {
    let methods = ["handleRequest", "send"];
    let mut classes = transports.iter().flat_map(|transport| cx.program.values(transport.construction.callee));
    let overridden = classes.find_map(|value| match value {
        Value::Class(class) => methods.iter().find_map(|name| class.field("body")?.entry(name)),
        _ => None,
    });
    let files = transports.iter().map(|transport| transport.construction.node.file());
    let replaced = files.flat_map(|file| methods.into_iter().flat_map(|name| file.accesses(name)));
    let wrapped = cx.program.accesses("onmessage").into_iter().filter(|access| !syntax::is_written(*access));
    let mut suspects = wrapped.chain(replaced.filter(|access| syntax::is_written(*access)));
    overridden.or_else(|| suspects.find(|access| is_product(access.file()) && is_member_of(cx, *access, transports)))
}

fn is_member_of<'a>(cx: &Context<'a>, access: Node<'a>, transports: &[Transport<'a>]) -> bool {
    access.first().is_some_and(|owner| !connection::reaching(cx, owner, transports).is_empty())
}

fn exit_on_close<'a>(cx: &Context<'a>, makers: &BTreeSet<Node<'a>>) -> Option<Node<'a>> {
    let exits = |function: Node<'a>| function.text().contains("process.exit(");
    let calls_exit = |function: Node<'a>| {
        let calls = function.descendants().filter_map(Node::call);
        exits(function) || calls.flat_map(|call| cx.program.functions(call.callee)).any(exits)
    };
    let own =
        |maker: &Node<'a>| maker.file().accesses("onclose").filter(|node| maker.contains(*node)).collect::<Vec<_>>();
    let mut handlers = makers.iter().flat_map(own);
    handlers.find(|access| access.assigned().is_some_and(|node| cx.program.functions(node).into_iter().any(calls_exit)))
}

/// The key and the value in `table.set(key, value)` and `table[key] = value`.
fn stored(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    match node.call() {
        Some(call) if syntax::callee_name(&call) == "set" => call.argument(0).zip(call.argument(1)),
        _ => node.field("index").zip(node.assigned()),
    }
}

/// Whether `value` is the transport, or an object that holds it.
fn holds_transport<'a>(cx: &Context<'a>, value: Node<'a>, transport: &Transport<'a>) -> bool {
    let mut parts =
        syntax::immediate(value).chain(syntax::initializer(plain(value)).into_iter().flat_map(syntax::immediate));
    parts.any(|part| {
        part.binding().is_some()
            && part.accessed().is_none()
            && !connection::reaching(cx, part, std::slice::from_ref(transport)).is_empty()
    })
}

/// Where the transport is filed under an id of the route's own making, with nothing to remove it when it closes.
fn lasting_entry<'a>(cx: &Context<'a>, transport: &Transport<'a>) -> Option<Node<'a>> {
    let function = transport.construction.node.function()?;
    let is_cleanup = |node: Node<'a>| match node.member() {
        Some((_, "onclose")) => syntax::is_written(node),
        _ => matches!(node.string(), Some("close" | "finish")),
    };
    // The transport has no id until a session starts.
    let is_transports_id = |key: Node<'a>| {
        let mut values = syntax::assignments(plain(key)).into_iter().chain([key]);
        values.any(|value| plain(value).member().is_some_and(|(_, name)| name == "sessionId"))
    };
    let files_it = |node: &Node<'a>| {
        node.start() > transport.construction.node.start()
            && stored(*node).is_some_and(|(key, value)| !is_transports_id(key) && holds_transport(cx, value, transport))
    };
    if function.descendants().any(is_cleanup) {
        return None;
    }
    syntax::immediate(function).find(files_it)
}

/// Where `onsessioninitialized` files a token apart from the transport, for tools to look up later.
fn credentials_by_session<'a>(cx: &Context<'a>, transport: &Transport<'a>) -> Option<Node<'a>> {
    let callback = plain(transport.construction.argument(0)?).property("onsessioninitialized")?;
    let is_secret =
        |text: &str| ["token", "apikey", "credential"].iter().any(|word| text.to_ascii_lowercase().contains(word));
    callback.descendants().find(|node| {
        stored(*node).is_some_and(|(_, value)| {
            (is_secret(node.text()) || is_secret(value.text())) && !holds_transport(cx, value, transport)
        })
    })
}

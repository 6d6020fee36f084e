//! Serves the one server that the code has through `serveStdio`, with no helper.
//!
//! ```diff
//! -await server.connect(new StdioServerTransport());
//! +const pristine = Object.assign({}, server.server);
//! +serveStdio(() => Object.assign(server.server, pristine));
//! ```
//!
//! `serveStdio` ties a server to 2026-07-28 when it answers discovery, and asks for another if the client falls back to
//! `initialize`. Putting the server's fields back makes it that other one.

use super::connection::Connection;
use super::native_call::NativeCall;
use super::shared::CALLS_TO_CLIENT;
use super::syntax::{self, plain};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::doubles;

const REASON: &str = "// A client that falls back from 2026-07-28 needs the server as it was.";
/// The fields of a server that the project may set. One that is set after the copy is taken would be lost.
const HANDLERS: [&str; 4] = ["onerror", "oninitialized", "fallbackRequestHandler", "fallbackNotificationHandler"];

/// Makes the edit, unless the code relies on something that only a plain connection gives it.
pub(super) fn serve<'a>(cx: &mut Context<'a>, connection: &Connection<'a>) -> Option<()> {
    let native = NativeCall::of(cx, connection)?;
    let (server, file) = (connection.server, connection.call.file());
    let member = way_to_core(cx, server)?;
    let late = late_handlers(cx, native.statement)?;
    if is_connect_watched(cx, connection) || needs_a_connection_at_start(cx) {
        return None;
    }

    let end = file.style().semicolon;
    let mut steps: Vec<String> = Vec::new();
    for statement in late {
        steps.push(cx.take(file, syntax::with_space_above(statement)).trim().to_owned());
    }
    let mut core = format!("{}{member}", cx.rewritten(file, server.range()));
    steps.push(REASON.to_owned());
    if !is_fixed(server) {
        let name = cx.fresh_name(file, "core");
        steps.push(format!("const {name} = {core}{end}"));
        core = name;
    }
    let pristine = cx.fresh_name(file, "pristine");
    steps.push(format!("const {pristine} = Object.assign({{}}, {core}){end}"));
    native.write(cx, &steps, &format!("() => Object.assign({core}, {pristine})"));
    cx.outcome(file.path()).uses_experimental_api = true;
    Some(())
}

/// What leads from `server` to the low-level server, if its class is certain.
fn way_to_core<'a>(cx: &Context<'a>, server: Node<'a>) -> Option<&'static str> {
    let paths = cx.sdk_paths(server);
    let is_only = |wanted: &[&str]| !paths.is_empty() && paths.iter().all(|path| wanted.contains(&path.as_str()));
    if is_only(&["McpServer()"]) {
        return Some(".server");
    }
    is_only(&["Server()", "McpServer().server"]).then_some("")
}

/// Whether `server` is a constant, which means the same and keeps its type inside a callback.
fn is_fixed(server: Node<'_>) -> bool {
    let is_plainly_declared =
        |name: Node<'_>| name.inside("variable_declarator").is_some() && name.annotation().is_none();
    server.binding().is_some_and(|name| is_plainly_declared(name) && syntax::is_constant(name))
}

/// Whether a subclass, another package or a test expects the server's own `connect()` to be called.
fn is_connect_watched<'a>(cx: &Context<'a>, connection: &Connection<'a>) -> bool {
    let Some(callee) = connection.call.first() else { return true };
    let is_replaced = |access: &Node<'a>| access.assigned().is_some();
    !cx.program.functions(callee).is_empty()
        || callee.field("optional_chain").is_some()
        || !cx.package(callee.file()).server_wrappers.is_empty()
        || cx.program.accesses("connect").iter().any(is_replaced)
        || ["server/stdio", "server/mcp", "server", "server/index"].iter().any(|module| doubles::is_mocked(cx, module))
        || !doubles::inspections(cx, "connect").is_empty()
}

/// `serveStdio` connects the server when the first message comes. Until then it cannot send, or be closed.
fn needs_a_connection_at_start<'a>(cx: &Context<'a>) -> bool {
    // Any object may have a method with one of the plain names. The others give the server away.
    let may_be_on_server = |call: &Call<'a>| {
        let Some((receiver, name)) = call.method() else { return false };
        let is_unknown = cx.program.values(receiver).iter().all(|value| *value == Value::Unknown);
        cx.is_server(receiver) || cx.is_untraced_server(receiver) || (is_unknown && name.contains(char::is_uppercase))
    };
    let calls = |name: &str| {
        cx.program.calls_to(name).into_iter().filter(|call| is_product(call.node.file()) && may_be_on_server(call))
    };
    let is_outside_handlers = |call: Call<'a>| syntax::registration_around(call.node).is_none();
    let leaves_the_process_running = |call: Call<'a>| {
        call.node
            .ancestors()
            .find(|outer| outer.is_function())
            .is_none_or(|function| !function.text().contains(".exit("))
    };
    CALLS_TO_CLIENT.into_iter().chain(["isConnected"]).flat_map(calls).any(is_outside_handlers)
        || calls("close").any(leaves_the_process_running)
}

/// The statements right after the connection that set the server's handlers, and so have to move before it.
/// `None` if a handler may be set at some later time.
fn late_handlers<'a>(cx: &Context<'a>, connecting: Node<'a>) -> Option<Vec<Node<'a>>> {
    let is_on_server = |access: &Node<'a>| {
        access.assigned().is_some()
            && is_product(access.file())
            && access.first().is_some_and(|owner| cx.is_server(owner) || cx.is_untraced_server(owner))
    };
    let settings: Vec<_> = HANDLERS.iter().flat_map(|name| cx.program.accesses(name)).filter(is_on_server).collect();
    let following = connecting.parent()?.children().filter(|statement| statement.start() > connecting.start());
    let is_setting = |statement: &Node<'a>| {
        let target = statement.first().map(plain).and_then(|assignment| assignment.field("left"));
        statement.starts_line() && target.is_some_and(|target| settings.contains(&target))
    };
    let late: Vec<_> = following.take_while(is_setting).collect();
    let is_in_time = |access: &Node<'a>| {
        late.iter().any(|statement| statement.first().and_then(Node::first) == Some(*access))
            || runs_before(cx, *access, connecting, syntax::MAX_HOPS)
    };
    settings.iter().all(is_in_time).then_some(late)
}

/// Whether `code` runs while a server is being built, or earlier in the function that connects it.
fn runs_before<'a>(cx: &Context<'a>, code: Node<'a>, connecting: Node<'a>, hops: usize) -> bool {
    let Some(function) = code.function().filter(|function| Some(*function) != connecting.function()) else {
        return code.file().path() == connecting.file().path() && code.start() < connecting.start();
    };
    let builds_a_server = function.returned().into_iter().any(|result| cx.is_server(result));
    if builds_a_server || function.key() == Some("constructor") {
        return true;
    }
    let callers = cx.callers(function);
    hops > 0 && !callers.is_empty() && callers.iter().all(|call| runs_before(cx, call.node, connecting, hops - 1))
}

//! The stdio entry point: the SDK's own where that keeps behaviour, and else a helper around the one server.
//!
//! ```diff
//! -const server = createServer();
//! -await server.connect(new StdioServerTransport());
//! +serveStdio(createServer);
//! ```

use super::connection::{Connection, Kind, Transport};
use super::instance;
use super::lifetime::Trace;
use super::native_call::NativeCall;
use super::repeatable::{self, Use};
use super::syntax::{self, is_sdk_class, plain};
use crate::edit::Edit;
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::compat::Helper;
use crate::patch::typescript::compat::entry::{CONNECT_STDIO, CONNECT_STDIO_WITH_HOOKS, SERVE_FACTORY};
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::doubles;

/// Moves a connection that is only ever stdio to `serveStdio`, if that keeps its behaviour.
pub(super) fn serve<'a>(cx: &mut Context<'a>, connection: &Connection<'a>) -> Option<()> {
    if serve_from_factory(cx, connection).is_some() {
        return Some(());
    }
    if has_hooks(cx, connection) {
        return None;
    }
    instance::serve(cx, connection)
}

/// Serves through the factory that builds the server, if calling it a second time changes nothing else.
fn serve_from_factory<'a>(cx: &mut Context<'a>, connection: &Connection<'a>) -> Option<()> {
    let (server, transport) = (plain(connection.server), plain(connection.argument));
    let is_used_once = |expr: Node<'a>| expr.binding().is_some_and(|name| name.references() == [expr]);
    // `serveStdio` replaces the handlers that someone else may have put on the transport.
    let made = if is_used_once(transport) { plain(syntax::initializer(transport)?) } else { transport };
    made.call().filter(|call| call.is_new)?;
    let (call, declaration) = match server.call() {
        Some(call) => (call, None),
        None if is_used_once(server) => {
            let declaration =
                syntax::sole_declaration(server.binding()?).filter(|node| is_just_before(*node, connection))?;
            (plain(syntax::initializer(server)?).call()?, Some(declaration))
        }
        None => return None,
    };
    let is_factory = !call.is_new && cx.is_server(server) && Trace::new(cx, None, &[]).is_fresh(call.node);
    // Without `await`, a start-up error would turn from an exception into a rejection.
    let is_awaited = connection.call.wrapped().inside("await_expression").is_some();
    // Such a test expects the server's own `connect()`, which only the other helper calls at once.
    let is_under_test = doubles::is_mocked(cx, "server/stdio");
    if !(is_factory
        && !is_under_test
        && is_awaited
        && repeatable::is_stable(call.node)
        && repeatable::is_repeatable(cx, call.node, Use::Spare))
    {
        return None;
    }
    let (file, build) = (server.file(), as_function(cx, &call));
    if let Some(declaration) = declaration {
        cx.take(file, syntax::with_blank_line(declaration));
    }
    if let Some(native) = NativeCall::of(cx, connection)
        && repeatable::is_repeatable(cx, call.node, Use::Deferred)
    {
        native.write(cx, &[], &build);
        return Some(());
    }
    let (helper, argument) = (cx.helper(file, &SERVE_FACTORY), cx.rewritten(file, connection.argument.range()));
    cx.take(file, connection.call.range());
    cx.edit(file, Edit::insert(connection.call.start(), format!("{helper}({build}, {argument})")));
    Some(())
}

/// A function that makes this call. The SDK passes it an argument, which one of the project's must not take for its own.
fn as_function<'a>(cx: &Context<'a>, call: &Call<'a>) -> String {
    let takes_nothing = cx.program.functions(call.callee).iter().all(|function| function.parameters().is_empty());
    if takes_nothing
        && call.callee.is("identifier")
        && call.arguments.is_empty()
        && call.node.field("type_arguments").is_none()
    {
        return call.callee.text().to_owned();
    }
    format!("() => {}", cx.rewritten(call.node.file(), call.node.range()))
}

/// The helper for one server. The short one would call, or replace, the handlers that the project has set.
pub(super) fn connector<'a>(cx: &mut Context<'a>, connection: &Connection<'a>, is_relayed: bool) -> &'static Helper {
    // Both copy the server's fields, which a minor release of the SDK may hide.
    cx.outcome(connection.call.file().path()).uses_experimental_api = true;
    if is_relayed || has_hooks(cx, connection) { &CONNECT_STDIO_WITH_HOOKS } else { &CONNECT_STDIO }
}

/// Whether the project sets handlers on the server or the transport that `serveStdio` would call early, or replace.
fn has_hooks<'a>(cx: &Context<'a>, connection: &Connection<'a>) -> bool {
    let is_hook = |name: &str, access: Node<'a>| {
        let Some(owner) = access.first() else { return false };
        let is_stdio = cx.holds(owner, Kind::Stdio.class());
        let is_another_transport = !is_stdio && cx.sdk_path(owner).is_some_and(|path| path.contains("Transport"));
        let is_set = is_product(access.file()) && access.assigned().is_some();
        is_set && !is_another_transport && (name != "onerror" || is_stdio)
    };
    let has_hook = |name: &str| cx.program.accesses(name).into_iter().any(|access| is_hook(name, access));
    // Another package may set handlers on a transport that it is given.
    let is_handed_on =
        |reference: Node<'a>| reference.passed().is_some_and(|(call, _)| syntax::callee_name(&call) != "connect");
    let is_shown = |transport: &Transport<'a>| {
        let made = transport.construction.node;
        let variable = made.parent().and_then(|holder| holder.field("name").or(holder.field("left"))?.binding());
        !is_sdk_class(cx, transport.construction.callee)
            || variable.into_iter().flat_map(Node::references).chain([made]).any(is_handed_on)
    };
    let mut transports = connection.transports.iter().filter(|transport| transport.kind == Kind::Stdio);
    ["onclose", "onmessage", "onerror"].into_iter().any(has_hook) || transports.any(is_shown)
}

/// Whether nothing but the making of the transport stands between a declaration and the connection.
fn is_just_before<'a>(declaration: Node<'a>, connection: &Connection<'a>) -> bool {
    let transport = plain(connection.argument).binding().and_then(Node::statement);
    let mut following =
        declaration.parent().into_iter().flat_map(Node::children).filter(|node| node.start() > declaration.start());
    let is_annotated = declaration.first().is_some_and(|inner| inner.field("type").is_some());
    !is_annotated && following.find(|statement| Some(*statement) != transport) == connection.call.statement()
}

//! The stdio entry point, on public API where the code has a factory.

use super::connection::Connection;
use super::lifetime::Trace;
use super::repeatable::{self, Use};
use super::syntax::{self, plain};
use crate::edit::Edit;
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::compat::entry::SERVE_FACTORY;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::doubles;

/// Serves through the factory that builds the server, if calling it a second time changes nothing else.
pub(super) fn serve_from_factory<'a>(cx: &mut Context<'a>, connection: &Connection<'a>) -> Option<()> {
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
    let (helper, argument) = (cx.helper(file, &SERVE_FACTORY), cx.rewritten(file, connection.argument.range()));
    cx.take(file, connection.call.range());
    cx.edit(file, Edit::insert(connection.call.start(), format!("{helper}({build}, {argument})")));
    Some(())
}

/// A function that makes this call.
fn as_function<'a>(cx: &Context<'a>, call: &Call<'a>) -> String {
    match call.callee.is("identifier")
        && call.node.text().ends_with("()")
        && call.node.field("type_arguments").is_none()
    {
        true => call.callee.text().to_owned(),
        false => format!("() => {}", cx.rewritten(call.node.file(), call.node.range())),
    }
}

/// Whether nothing but the making of the transport stands between a declaration and the connection.
fn is_just_before<'a>(declaration: Node<'a>, connection: &Connection<'a>) -> bool {
    let transport = plain(connection.argument).binding().and_then(Node::statement);
    let mut following =
        declaration.parent().into_iter().flat_map(Node::children).filter(|node| node.start() > declaration.start());
    let is_annotated = declaration.first().is_some_and(|inner| inner.field("type").is_some());
    !is_annotated && following.find(|statement| Some(*statement) != transport) == connection.call.statement()
}

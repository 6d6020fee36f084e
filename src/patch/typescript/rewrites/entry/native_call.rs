//! Puts a call of `serveStdio` in the place of the statement that connects a server.
//!
//! ```diff
//! -const transport = new StdioServerTransport();
//! -await server.connect(transport);
//! +serveStdio(factory);
//! ```

use std::ops::Range;

use super::connection::Connection;
use super::syntax;
use crate::edit::{Edit, lines};
use crate::lang::typescript::Node;
use crate::patch::typescript::context::Context;

/// A statement that only connects, waited for or not, and perhaps with a `.catch(…)`.
pub(super) struct NativeCall<'a> {
    pub(super) statement: Node<'a>,
    /// The function that `.catch` is given. `serveStdio` returns no promise, so it becomes a `catch` clause.
    on_error: Option<Node<'a>>,
    transport: Node<'a>,
}

impl<'a> NativeCall<'a> {
    pub(super) fn of(cx: &Context<'a>, connection: &Connection<'a>) -> Option<Self> {
        let caught =
            connection.call.accessed().filter(|(_, name)| *name == "catch").and_then(|(access, _)| access.called());
        let on_error = match &caught {
            Some(call) => Some(call.argument(0).filter(|function| fits_a_catch_clause(*function))?),
            None => None,
        };
        let promise = caught.map_or(connection.call, |call| call.node);
        let awaited = promise.inside("await_expression");
        let statement = awaited.unwrap_or(promise).inside("expression_statement")?;
        let is_listed = statement.parent().is_some_and(|outer| matches!(outer.kind(), "program" | "statement_block"));
        let would_fail_lint = cx.package(statement.file()).requires_await && awaited.is_some_and(is_the_only_await);
        let fits = is_listed && statement.starts_line() && !would_fail_lint;
        fits.then_some(Self { statement, on_error, transport: connection.argument })
    }

    /// Writes these statements, and then the call with this factory.
    pub(super) fn write(&self, cx: &mut Context<'a>, steps: &[String], factory: &str) {
        let (file, transport) = (self.statement.file(), self.transport);
        let options = if self.remove_plain_transport(cx).is_some() {
            String::new()
        } else if transport.text() == "transport" {
            format!(", {}", file.style().braced("transport"))
        } else {
            format!(", {}", file.style().braced(&format!("transport: {}", cx.rewritten(file, transport.range()))))
        };
        let serve = cx.import(file, "@modelcontextprotocol/server/stdio", "serveStdio");
        let (indent, style) = (self.statement.indentation(), file.style());
        let mut call = format!("{serve}({factory}{options}){}", style.semicolon);
        if let Some((function, body)) = self.on_error.and_then(|function| Some((function, function.field("body")?))) {
            let error = function.parameters().first().map(|name| format!("({}) ", name.text())).unwrap_or_default();
            let body = cx.rewritten(file, body.range());
            call = format!("try {{\n{indent}{}{call}\n{indent}}} catch {error}{body}", style.indent);
        }
        let before: String = steps.iter().map(|step| format!("{step}\n{indent}")).collect();
        cx.take(file, self.statement.range());
        cx.edit(file, Edit::insert(self.statement.start(), before + &call));
    }

    /// `serveStdio` makes a plain transport by itself.
    fn remove_plain_transport(&self, cx: &mut Context<'a>) -> Option<()> {
        let (made, declaration) = match self.transport.binding() {
            Some(name) if name.references() == [self.transport] => {
                (syntax::initializer(self.transport)?, Some(syntax::sole_declaration(name)?))
            }
            _ => (self.transport, None),
        };
        made.call().filter(|call| call.is_new && call.arguments.is_empty() && is_named_import(cx, call.callee))?;
        cx.release(declaration.unwrap_or(made));
        if let Some(declaration) = declaration {
            cx.take(made.file(), lines_to_remove(declaration));
        }
        Some(())
    }
}

/// Only a name that is taken straight from the SDK leaves the imports with its last use.
fn is_named_import<'a>(cx: &Context<'a>, class: Node<'a>) -> bool {
    let is_sdk = |part: Node<'a>| part.string().is_some_and(|module| cx.sdk.owns(module));
    let statement = class.of_kind("identifier").and_then(Node::binding).and_then(Node::statement);
    statement.is_some_and(|statement| statement.descendants().any(is_sdk)) && syntax::is_sdk_class(cx, class)
}

/// A comment goes with the declaration only where a blank line shows that it is about nothing else.
fn lines_to_remove(declaration: Node<'_>) -> Range<usize> {
    let text = declaration.file().text();
    let own = lines::whole_lines(text, declaration.range());
    let commented = syntax::with_comments(declaration);
    if commented.start < own.start && commented.end > own.end {
        commented
    } else {
        syntax::with_blank_line(declaration)
    }
}

fn is_the_only_await(awaited: Node<'_>) -> bool {
    let is_another = |node: Node<'_>| node.is("await_expression") && node.range() != awaited.range();
    awaited.function().is_some_and(|function| !syntax::immediate(function).any(is_another))
}

/// Whether an arrow function's block does the same in a `catch` clause, where the error's type is `unknown`.
fn fits_a_catch_clause(function: Node<'_>) -> bool {
    let is_only_shown = |error: Node<'_>| {
        let is_logged = error.passed().is_some_and(|(call, _)| call.callee.text().starts_with("console."));
        is_logged
            || error.parent().is_some_and(|outer| matches!(outer.kind(), "binary_expression" | "template_substitution"))
    };
    let suits = |name: &Node<'_>| {
        name.is("identifier") && (!name.file().is_typescript() || name.references().into_iter().all(is_only_shown))
    };
    function.is("arrow_function")
        && function.token("async").is_none()
        && function.field("body").is_some_and(|body| body.is("statement_block"))
        && function.parameters().len() <= 1
        && function.parameters().iter().all(suits)
        && !syntax::immediate(function).any(|node| node.is("return_statement"))
}

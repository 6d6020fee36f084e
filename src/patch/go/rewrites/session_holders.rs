//! A struct that carries a tool call's session to code which asks under another context, as a prompter does.
//!
//! The struct gains the call too: `&prompter{session: req.Session, call: mcpcompat.CallOf(ctx)}`. Its question then
//! goes out in the reply to that call, whichever goroutine asks it.

use crate::edit::{Edit, FixId, lines};
use crate::lang::go::{Node, Type};
use crate::patch::go::compat::CompatPackage;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;

const FIELD: &str = "call";

pub(super) struct Holder<'p> {
    /// The variable through which the question reaches the session.
    variable: Node<'p>,
    /// The declaration of the field that has the session.
    pub(super) field: Node<'p>,
    /// Each literal's element for that field, with the context of the call that it is made in.
    made: Vec<(Node<'p>, Node<'p>)>,
}

impl<'p> Holder<'p> {
    /// `session` is what a question is called on. `None` unless each such struct is made in a tool call, for a callee
    /// that the call waits for.
    pub(super) fn of(usage: &Usage<'p>, session: Node<'p>) -> Option<Self> {
        let variable = session.field("operand")?.of_kind("identifier")?;
        let (true, Type::Own(name)) = (usage.sdk.is(&GO_SDK), session.owner()?) else { return None };
        let field = name.inside("field_declaration")?;
        let declaration = field.ancestors().find(|outer| outer.is("type_spec"))?;
        let is_taken = declaration.descendants().any(|part| part.is("field_identifier") && part.text() == FIELD);
        if is_taken || !field.starts_line() || has_unkeyed_literal(usage, declaration) {
            return None;
        }
        let is_store = |mention: &Node<'p>| {
            mention.is_stored()
                && !mention.source.is_test()
                && matches!(mention.owner(), Some(Type::Own(other)) if other == name)
        };
        let stores = usage.named(name.text()).filter(is_store);
        let made: Vec<_> = stores.map(|store| Some((store, context_of_call(usage, store)?))).collect::<Option<_>>()?;
        (!made.is_empty()).then_some(Self { variable, field, made })
    }

    /// Makes `context` a part of the call that the struct was made in.
    pub(super) fn within(&self, context: Node<'p>) -> Edit {
        context.replace(format!("{}.{FIELD}.Within({})", self.variable.text(), context.text()))
    }

    /// Adds the field, and sets it in each literal. A blank line keeps `gofmt` from aligning it with the others.
    pub(super) fn keep_call(&self, fix: FixId, compat: &mut CompatPackage<'p>, cx: &mut Context<'p>) {
        let last = self.field.parent().and_then(|list| list.children().last()).unwrap_or(self.field);
        let line = format!("\n\n{}{FIELD} {}", self.field.indentation(), compat.function("Call", self.field, cx));
        cx.edit(last.source, [Edit::insert(lines::line_end(last.source.text, last.end()), line).fixing(fix)]);
        for &(element, context) in &self.made {
            let value = format!("{FIELD}: {}({})", compat.function("CallOf", element, cx), context.text());
            let last = element.parent().and_then(|body| body.children().last()).unwrap_or(element);
            let edit = if last.starts_line() && last.source.text[last.end()..].starts_with(',') {
                Edit::insert(
                    lines::line_end(last.source.text, last.end()),
                    format!("\n\n{}{value},", last.indentation()),
                )
            } else {
                Edit::insert(last.end(), format!(", {value}"))
            };
            cx.edit(element.source, [edit.fixing(fix)]);
        }
    }
}

/// A literal that gives its fields by position would stop compiling with one more.
fn has_unkeyed_literal<'p>(usage: &Usage<'p>, declaration: Node<'p>) -> bool {
    let name = declaration.field("name").map_or("", Node::text);
    let sources = usage.sources.iter().filter(|source| source.file.contains(name));
    sources.flat_map(|source| source.root().descendants()).any(|literal| {
        let written = literal.field("type").and_then(Node::last_name);
        written.is_some_and(|written| written.text() == name)
            && literal.elements().iter().any(|element| !element.is("keyed_element"))
    })
}

/// For `session: req.Session` in a literal that a tool call passes on and waits for, that call's context.
fn context_of_call<'p>(usage: &Usage<'p>, element: Node<'p>) -> Option<Node<'p>> {
    let literal = element.of_kind("keyed_element")?.ancestors().find(|outer| outer.is("composite_literal"))?;
    let value = literal.inside("unary_expression").unwrap_or(literal);
    let uses = match value.target() {
        Some(variable) => variable.of_kind("identifier")?.references()?,
        None => vec![value],
    };
    let is_waited_for = |used: &Node<'p>| {
        let is_called = used.inside("selector_expression").and_then(Node::call).is_some();
        let is_passed = used.argument_of().and_then(|(call, _)| call.field("function"));
        (is_called || is_passed.is_some_and(|callee| callee.text() != "append"))
            && !used.ancestors().any(|outer| outer.is("go_statement"))
    };
    if uses.is_empty() || !uses.iter().all(is_waited_for) || !is_session_of_a_call(usage, element.assigned()?) {
        return None;
    }
    let is_context =
        |parameter: &Node<'p>| parameter.field("type").is_some_and(|kind| kind.text() == "context.Context");
    let parameter = literal.function()?.field("parameters")?.children().find(is_context)?;
    parameter.field("name").filter(|name| name.text() != "_")
}

/// Whether this is `req.Session`, for the request of a tool call.
pub(super) fn is_session_of_a_call<'p>(usage: &Usage<'p>, session: Node<'p>) -> bool {
    session.last_name().is_some_and(|name| name.text() == "Session")
        && matches!(session.owner(), Some(Type::Foreign(symbol)) if usage.is(symbol, "mcp.CallToolRequest"))
}

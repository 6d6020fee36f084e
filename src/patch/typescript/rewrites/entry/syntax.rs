//! Small questions about variables and statements that the entry point rewrites share.

use std::ops::Range;

use crate::edit::{Edit, lines};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::compat::Helper;
use crate::patch::typescript::context::Context;

/// How far a trail of variables or calls is followed.
pub(super) const MAX_HOPS: usize = 6;

/// The expression without casts, parentheses and `await`.
pub(super) fn plain(expr: Node<'_>) -> Node<'_> {
    let mut expr = expr.bare();
    while let Some(inner) = expr.first()
        && expr.is("await_expression")
    {
        expr = inner.bare();
    }
    expr
}

/// The `a` of `a.b[c].d()`.
pub(super) fn root(expr: Node<'_>) -> Node<'_> {
    let inner =
        |node: Node<'_>| matches!(node.kind(), "member_expression" | "subscript_expression" | "call_expression");
    let mut expr = plain(expr);
    while let Some(object) = expr.first()
        && inner(expr)
    {
        expr = plain(object);
    }
    expr
}

/// The declarator that introduces this declared name, alone or in a pattern.
pub(super) fn declarator(name: Node<'_>) -> Option<Node<'_>> {
    name.ancestors().find(|node| !node.kind().contains("pattern")).filter(|node| node.is("variable_declarator"))
}

/// The value that the variable behind an identifier is declared with, unless it is destructured.
pub(super) fn initializer(identifier: Node<'_>) -> Option<Node<'_>> {
    identifier.binding()?.inside("variable_declarator")?.field("value")
}

/// Everything that is assigned to the variable behind an identifier.
pub(super) fn assignments(identifier: Node<'_>) -> Vec<Node<'_>> {
    let Some(name) = identifier.binding() else { return Vec::new() };
    let later = name.references().into_iter().filter_map(Node::assigned);
    declarator(name).and_then(|node| node.field("value")).into_iter().chain(later).collect()
}

/// Whether the variable that `name` declares keeps its first value.
pub(super) fn is_constant(name: Node<'_>) -> bool {
    !name.references().into_iter().any(is_written)
}

/// Whether this variable or member is the target of an assignment, `++` or `delete`.
pub(super) fn is_written(expr: Node<'_>) -> bool {
    let target = expr.wrapped();
    target.parent().is_some_and(|parent| match parent.kind() {
        "assignment_expression" | "augmented_assignment_expression" => target.role() == "left",
        "unary_expression" => parent.token("delete").is_some(),
        kind => kind == "update_expression",
    })
}

/// The function of which `name` declares a parameter, and its position.
pub(super) fn parameter(name: Node<'_>) -> Option<(Node<'_>, usize)> {
    let function = name.function()?;
    Some((function, function.parameters().iter().position(|pattern| pattern.contains(name))?))
}

/// The statement that declares only this variable, unless it also exports it.
pub(super) fn sole_declaration(name: Node<'_>) -> Option<Node<'_>> {
    let statement = name.inside("variable_declarator")?.parent()?;
    let is_listed = statement.parent().is_some_and(|parent| matches!(parent.kind(), "program" | "statement_block"));
    (is_listed && statement.children().count() == 1).then_some(statement)
}

/// The nodes of `code` that are not inside a function or a class within it.
pub(super) fn immediate<'a>(code: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let mut skipped: Option<Node<'a>> = None;
    code.descendants().filter(move |node| {
        if skipped.is_some_and(|outer| outer.contains(*node)) {
            return false;
        }
        skipped = (*node != code && (node.is_function() || node.is_class())).then_some(*node);
        true
    })
}

/// The name that a call goes by: `f` for both `f()` and `a.f()`.
pub(super) fn callee_name<'a>(call: &Call<'a>) -> &'a str {
    call.method().map_or(call.callee.text(), |(_, name)| name)
}

pub(super) fn operator(expr: Node<'_>) -> &'static str {
    expr.field("operator").map_or("", Node::kind)
}

/// Whether `node` is in a callback that is being registered as a tool, a prompt, a resource or a request handler.
pub(super) fn registration_around<'a>(node: Node<'a>) -> Option<Call<'a>> {
    let registers = |call: &Call<'_>| {
        let name = callee_name(call);
        ["tool", "prompt", "resource", "setRequestHandler"].contains(&name) || name.starts_with("register")
    };
    let callbacks = node.ancestors().filter(|outer| outer.is_function());
    callbacks.filter_map(|callback| callback.ancestors().find_map(Node::call)).find(registers)
}

/// The statement's lines, and the blank line after them where it would be left first in a block, or doubled.
pub(super) fn with_blank_line(statement: Node<'_>) -> Range<usize> {
    let text = statement.file().text();
    let range = lines::whole_lines(text, statement.range());
    let is_spare =
        text[range.end..].starts_with('\n') && ["\n\n", "{\n"].iter().any(|end| text[..range.start].ends_with(end));
    range.start..range.end + usize::from(is_spare)
}

/// Whether this use of a server only connects or closes it.
pub(super) fn only_wires(reference: Node<'_>) -> bool {
    reference.accessed().is_some_and(|(access, name)| ["connect", "close"].contains(&name) && access.called().is_some())
}

/// A method's receiver, written as an argument.
pub(super) fn receiver_text<'a>(cx: &Context<'a>, receiver: Node<'a>) -> String {
    let inner =
        receiver.first().filter(|inner| receiver.is("parenthesized_expression") && !inner.is("sequence_expression"));
    cx.rewritten(receiver.file(), inner.unwrap_or(receiver).range())
}

/// Turns `new Kind(a, b)` into `helper(Kind, a, b)`.
pub(super) fn construct_through<'a>(cx: &mut Context<'a>, construction: &Call<'a>, helper: &'static Helper) {
    let (node, file) = (construction.node, construction.node.file());
    let class = node.field("constructor").unwrap_or(construction.callee);
    let name = cx.helper(file, helper);
    cx.edit(file, Edit::replace(node.start()..class.start(), format!("{name}(")));
    match (node.field("arguments"), construction.argument(0)) {
        (Some(list), Some(first)) => {
            let comma = if first.start() > list.start() + 1 { "," } else { ", " };
            cx.edit(file, Edit::replace(list.start()..list.start() + 1, comma));
        }
        (Some(list), None) => cx.replace(list, ")"),
        (None, _) => cx.after(node, ")"),
    }
}

/// The statement's lines, with the comments right above them and the blank line below.
pub(crate) fn with_comments(statement: Node<'_>) -> Range<usize> {
    let text = statement.file().text();
    let earlier: Vec<_> =
        statement.parent().into_iter().flat_map(Node::all_children).take_while(|node| *node != statement).collect();
    let mut start = statement.start();
    for comment in earlier.into_iter().rev().take_while(|node| node.is("comment") && node.starts_line()) {
        if text[comment.end()..start].matches('\n').count() == 1 {
            start = comment.start();
        }
    }
    let end = (lines::line_end(text, statement.end()) + 1).min(text.len());
    lines::line_start(text, start)..end + usize::from(text[end..].starts_with('\n'))
}

/// The statement's lines, with the comments right above them and one blank line above those.
pub(super) fn with_space_above(statement: Node<'_>) -> Range<usize> {
    let text = statement.file().text();
    let start = with_comments(statement).start;
    let end = lines::whole_lines(text, statement.range()).end;
    start - usize::from(text[..start].ends_with("\n\n"))..end
}

/// Whether this is a class of the SDK itself, and not a subclass.
pub(super) fn is_sdk_class<'a>(cx: &Context<'a>, callee: Node<'a>) -> bool {
    cx.program.values(callee).iter().all(|value| matches!(value, Value::External { .. }))
}

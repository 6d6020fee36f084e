//! Follows a function that is kept in a table, a class or a list, by the names under which it is kept.
//!
//! Names may match by chance, so this never proves that something else runs the function. It tells whether there is any
//! sign that a tool, a prompt or a resource does.

use std::collections::{BTreeSet, VecDeque};

use super::hooks::name_of;
use super::reach::{self, Fate};
use crate::lang::typescript::Node;
use crate::lang::words::words;
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::callbacks::{Keyed, receiving};

const MAX_NAMES: usize = 200;

/// `None` if there were too many names to follow. A request handler that is not among `handlers` counts as a call's.
pub(crate) fn leads_to_a_handler<'a>(cx: &Context<'a>, function: Node<'a>, handlers: &[Keyed<'a>]) -> Option<bool> {
    let (mut pending, mut seen) = (VecDeque::from([function]), BTreeSet::new());
    while let Some(node) = pending.pop_front() {
        if seen.len() > MAX_NAMES {
            return None;
        }
        for outer in std::iter::once(node).chain(node.ancestors()) {
            if let Some((call, _)) = outer.passed() {
                match reach::fate_in(&call, handlers) {
                    Some(Fate::Handles) => return Some(true),
                    Some(_) if outer.is_function() || outer.member().is_some() => break,
                    None if name_of(&call) == "setRequestHandler" || registers_tools(name_of(&call)) => {
                        return Some(true);
                    }
                    _ => {}
                }
            }
            let mut is_used = false;
            for name in names_for(cx, outer) {
                let uses = uses_of(cx, name);
                is_used |= !uses.is_empty();
                if seen.insert((name.text(), name.binding())) {
                    pending.extend(uses);
                }
            }
            // Whatever uses such a function names it, so the code around it adds nothing.
            if is_used && is_named_function(outer) {
                break;
            }
        }
    }
    Some(false)
}

/// Such as a plug-in's `registerTools`, or the `register` that it is given.
pub(super) fn registers_tools(name: &str) -> bool {
    let words = words(name);
    let is_about_tools = words.iter().any(|word| word == "tool" || word == "tools");
    words.first().is_some_and(|verb| verb == "register" && (words.len() == 1 || is_about_tools))
}

fn is_named_function(node: Node<'_>) -> bool {
    let is_variable =
        node.is("variable_declarator") && node.field("value").is_some_and(|value| value.bare().is_function());
    is_variable || node.is("function_declaration") || node.inside("class_body").is_some()
}

/// The names through which the value of `node`, or a part of it, can be reached afterwards.
fn names_for<'a>(cx: &Context<'a>, node: Node<'a>) -> Vec<Node<'a>> {
    let mut targets = Vec::from_iter(["name", "key"].iter().find_map(|field| node.field(field)));
    if node.role() == "right" {
        let holder = node.parent().filter(|holder| !holder.is("binary_expression"));
        targets.extend(holder.and_then(|holder| holder.field("left")));
    }
    if let Some((call, position)) = node.passed() {
        let functions = cx.program.functions(call.callee);
        targets.extend(functions.iter().filter_map(|function| receiving(*function, position)));
        targets.extend(call.method().filter(|(_, name)| ["add", "push", "set"].contains(name)).map(|(table, _)| table));
    }
    // As in `tools.forEach((tool) => …)`.
    if let Some(call) = node.called().filter(|call| call.method().is_some()) {
        targets
            .extend(call.arguments.iter().filter(|argument| argument.is_function()).flat_map(|each| each.parameters()));
    }
    let names = |target: Node<'a>| {
        let table = if target.is("subscript_expression") { target.first().unwrap_or(target) } else { target };
        match table.member_name() {
            Some(name) => vec![name],
            None => table.descendants().filter(|part| part.kind().contains("identifier")).collect(),
        }
    };
    targets.into_iter().flat_map(names).collect()
}

fn uses_of<'a>(cx: &Context<'a>, name: Node<'a>) -> Vec<Node<'a>> {
    let is_local = |declared: &Node<'a>| {
        declared.ancestors().any(|outer| outer.is("statement_block") || outer.is("formal_parameters"))
    };
    if let Some(declared) = name.binding().filter(is_local) {
        return declared.references();
    }
    let files = cx.program.files_containing(&[name.text()]).into_iter().filter(|file| is_product(file));
    let spellings = files.flat_map(|file| file.spelled(name.text()));
    spellings.filter(|node| !matches!(node.role(), "name" | "key")).collect()
}

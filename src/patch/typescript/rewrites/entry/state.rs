//! Finds what a session's own server remembers between calls. A 2026-07-28 client gets a new server for each.

use std::collections::BTreeSet;

use super::syntax::{self, MAX_HOPS};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::clients::tables;
use crate::patch::typescript::sdk::VARIADIC;

const MUTATORS: [&str; 5] = ["add", "push", "set", "splice", "unshift"];
/// Handlers that only old clients reach.
const LEGACY_REQUESTS: [&str; 3] = ["ubscribe", "etLevel", "nitialize"];

/// The first write, in a handler, to something that lives as long as the server which `makers` build.
pub(super) fn per_session_write<'a>(cx: &Context<'a>, makers: &BTreeSet<Node<'a>>) -> Option<Node<'a>> {
    let mut pending: Vec<(Node<'a>, usize)> = makers.iter().map(|maker| (*maker, 0)).collect();
    let mut seen = makers.clone();
    while let Some((maker, depth)) = pending.pop() {
        let found = if maker.is_class() { field_write(cx, maker) } else { local_write(cx, maker) };
        let found = found.or_else(|| list_change(cx, maker));
        if found.is_some() {
            return found;
        }
        // The functions that register on the server run once for each server too.
        let calls = syntax::immediate(maker).filter_map(Node::call).filter(|_| depth < MAX_HOPS);
        let registrars = calls.filter(|call| call.arguments.iter().any(|argument| cx.is_server(*argument)));
        let functions: Vec<_> = registrars.flat_map(|call| cx.program.functions(call.callee)).collect();
        pending.extend(
            functions.into_iter().filter(|function| seen.insert(*function)).map(|function| (function, depth + 1)),
        );
    }
    None
}

fn local_write<'a>(cx: &Context<'a>, function: Node<'a>) -> Option<Node<'a>> {
    let declarators = syntax::immediate(function).filter(|node| node.is("variable_declarator"));
    declarators.filter_map(|declarator| declarator.field("name")).find_map(|name| {
        let mut uses = name
            .references()
            .into_iter()
            .filter(|reference| reference.function() != Some(function) && serves_new_clients(*reference));
        let is_new = syntax::initializer(name).is_none_or(|node| {
            !matches!(syntax::plain(node).kind(), "identifier" | "member_expression" | "call_expression")
        });
        let stores = |node: &Node<'a>| {
            let is_store =
                |value: Value<'a>| matches!(value, Value::Instance(class) if field_write(cx, class).is_some());
            is_remembering(*node) || cx.program.values(*node).into_iter().any(is_store)
        };
        uses.find(stores).filter(|_| is_new)
    })
}

/// A method that adds to a collection which the instance made for itself.
fn field_write<'a>(cx: &Context<'a>, class: Node<'a>) -> Option<Node<'a>> {
    let is_set_up = |node: &Node<'a>| {
        let method =
            node.ancestors().find(|outer| outer.is("method_definition")).and_then(Node::key).unwrap_or("constructor");
        let sets_up = ["constructor", "register", "setup", "init", "load"].iter().any(|verb| method.starts_with(verb))
            || is_dead(cx, class, *node);
        (sets_up || tables::leads_to_a_handler(cx, *node, &[]) == Some(false))
            && syntax::registration_around(*node).is_none()
    };
    let is_own = |name: &str| {
        let mut values = class.descendants().filter_map(|node| match node.kind() {
            "public_field_definition" if node.key() == Some(name) => node.field("value"),
            _ => node.member().filter(|(owner, field)| owner.is("this") && *field == name).and(node.assigned()),
        });
        values.any(|value| {
            matches!(value.bare().kind(), "array" | "object")
                || value.text().starts_with("new Map")
                || value.text().starts_with("new Set")
        })
    };
    let fields = class.descendants().filter(|node| node.is("this")).filter_map(Node::accessed);
    let mut writes =
        fields.filter(|(field, name)| !syntax::is_written(*field) && is_remembering(*field) && is_own(name));
    writes.find(|(field, _)| !is_set_up(field) && !is_for_old_clients(*field)).map(|(field, _)| field)
}

/// Whether `code` is in a method that the product never names, and that no decorator or computed call can reach.
fn is_dead<'a>(cx: &Context<'a>, class: Node<'a>, code: Node<'a>) -> bool {
    let Some(name) = code.ancestors().find(|outer| outer.is("method_definition")).and_then(Node::key) else {
        return false;
    };
    let files = |text: &str| cx.program.files_containing(&[text]).into_iter().filter(|file| is_product(file));
    let is_computed_call = |index: Node<'a>| index.called().is_some();
    files(name).flat_map(|file| file.spelled(name)).all(|spelling| spelling.role() == "name")
        && cx.program.bases(class).is_empty()
        && !class.descendants().any(|part| part.is("decorator"))
        && !files("](").flat_map(|file| file.nodes("subscript_expression")).any(is_computed_call)
}

fn serves_new_clients(node: Node<'_>) -> bool {
    syntax::registration_around(node).is_some() && !is_for_old_clients(node)
}

fn is_for_old_clients(node: Node<'_>) -> bool {
    let request = syntax::registration_around(node).filter(|call| syntax::callee_name(call) == "setRequestHandler");
    request
        .and_then(|call| call.argument(0))
        .is_some_and(|node| LEGACY_REQUESTS.iter().any(|name| node.text().contains(name)))
}

/// Whether this use changes the variable for later calls. Filling a cache only saves work.
fn is_remembering(variable: Node<'_>) -> bool {
    let is_lazy = variable.parent().is_some_and(|parent| matches!(syntax::operator(parent), "??=" | "||="))
        || variable
            .ancestors()
            .filter_map(|outer| outer.field("condition"))
            .any(|node| node.text().contains(&format!("!{}", variable.text())) && !node.text().contains(".has("));
    let element = variable
        .wrapped()
        .parent()
        .filter(|parent| parent.first() == Some(variable.wrapped()) && parent.kind().ends_with("_expression"));
    let mutates =
        variable.accessed().is_some_and(|(access, name)| MUTATORS.contains(&name) && access.called().is_some());
    let changes = syntax::is_written(variable) || mutates || element.is_some_and(syntax::is_written);
    changes && !is_lazy && !variable.text().to_ascii_lowercase().contains("cache")
}

/// A handler that enables, removes or registers a tool, a prompt or a resource on its own server.
fn list_change<'a>(cx: &Context<'a>, maker: Node<'a>) -> Option<Node<'a>> {
    let changes_the_list = |call: &Call<'a>| match call.method() {
        Some((entry, "enable" | "disable" | "remove" | "update")) => cx.sdk_path(entry).is_some(),
        Some((server, name)) => VARIADIC.iter().any(|(old, new)| [*old, *new].contains(&name)) && cx.is_server(server),
        None => false,
    };
    // A loop over a table of tools is no handler, though it may stand inside a function that is called `register…`.
    let is_in_handler = |node: Node<'a>| {
        let registration = syntax::registration_around(node).and_then(|call| call.method());
        registration.is_some_and(|(server, _)| cx.is_server(server)) && !is_for_old_clients(node)
    };
    let own_calls = maker.descendants().filter_map(Node::call).filter(|call| is_in_handler(call.node));
    let mut reached = own_calls.flat_map(|call| {
        let called = cx.program.functions(call.callee).into_iter().flat_map(syntax::immediate).filter_map(Node::call);
        std::iter::once(call).chain(called)
    });
    reached.find(changes_the_list).map(|call| call.callee)
}

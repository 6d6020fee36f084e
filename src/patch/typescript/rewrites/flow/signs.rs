//! What the rest of a unit shows about its handler contexts: their types, and the names read from them.

use super::members;
use crate::lang::typescript::{Node, Value};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::callbacks::Handler;

const OLD_TYPE: &str = "RequestHandlerExtra";

/// Members that little else has, unlike `signal` and `requestId`.
const DISTINCTIVE: [&str; 4] = ["sendNotification", "sendRequest", "authInfo", "requestInfo"];

fn old_names() -> Vec<&'static str> {
    members::MOVED.iter().map(|(old, ..)| *old).chain([members::REQUEST_INFO]).collect()
}

/// Whether any file spells a member of the context. Most servers never do.
pub(super) fn may_read_context(cx: &Context<'_>) -> bool {
    cx.program.mentions(&[&old_names()[..], &["sessionId", "taskStore", "mcpReq", OLD_TYPE]].concat())
}

pub(super) fn is_context_type<'a>(cx: &Context<'a>, written: Node<'a>) -> bool {
    let is_context = |value: &Value<'_>| match value {
        Value::External { module, path, .. } => {
            cx.sdk.owns(module) && matches!(path.as_str(), "RequestHandlerExtra()" | "ServerContext()")
        }
        _ => false,
    };
    matches!(&cx.program.type_values(written)[..], [only] if is_context(only))
}

/// Every place where the old type, or an alias of it, is written.
fn type_uses<'a>(cx: &Context<'a>) -> Vec<Node<'a>> {
    let written = |name: &str| -> Vec<Node<'a>> {
        let spellings = cx.program.files_containing(&[name]).into_iter().flat_map(|file| file.spelled(name));
        let types = spellings.filter(|node| node.is("type_identifier") && node.binding() != Some(*node));
        let whole = types
            .map(|node| node.inside("nested_type_identifier").unwrap_or(node))
            .map(|node| node.inside("generic_type").unwrap_or(node));
        whole.filter(|node| is_context_type(cx, *node)).collect()
    };
    let mut uses = written(OLD_TYPE);
    let aliases: Vec<_> = uses.iter().filter_map(|node| node.inside("type_alias_declaration")?.key()).collect();
    uses.extend(aliases.into_iter().flat_map(written));
    uses
}

/// Whether the old type is taken apart, extended or built by hand, so that it has to keep its shape.
pub(crate) fn types_rely_on_flat_context(cx: &Context<'_>) -> bool {
    let is_only_named = |written: &Node<'_>| {
        let Some(holder) = written.ancestors().find(|outer| !outer.is("union_type")) else { return true };
        let declared = holder.of_kind("type_annotation").and_then(Node::parent);
        let is_built = declared.is_some_and(|node| {
            node.role() == "return_type"
                || node.is_function()
                || node.field("value").is_some_and(|value| value.bare().is("object"))
        });
        let is_taken_apart = declared
            .and_then(|node| node.field("pattern"))
            .is_some_and(|node| node.is("object_pattern") && !node.children().all(members::can_move));
        let is_stored =
            holder.parent().is_some_and(|node| node.parent().is_some_and(|parent| parent.is("new_expression")));
        holder.is("type_alias_declaration") || (declared.is_some() && !is_built && !is_taken_apart) || is_stored
    };
    !type_uses(cx).iter().all(is_only_named)
}

/// The parameters and variables that are declared to hold a context.
pub(super) fn typed_holders<'a>(cx: &Context<'a>) -> Vec<Node<'a>> {
    let declarations =
        type_uses(cx).into_iter().filter_map(|node| node.ancestors().find(|outer| !outer.is("union_type"))?.parent());
    declarations
        .filter_map(|node| node.field("pattern").or(node.of_kind("variable_declarator").and(node.field("name"))))
        .collect()
}

/// Where the old type is that of a parameter in a function's type. The functions of that type need not repeat it.
pub(super) fn in_function_types<'a>(cx: &Context<'a>) -> Vec<Node<'a>> {
    let is_in_a_signature = |written: &Node<'_>| {
        let owner = written.ancestors().find(|outer| outer.is("formal_parameters")).and_then(Node::parent);
        owner.is_some_and(|owner| matches!(owner.kind(), "function_type" | "call_signature"))
    };
    type_uses(cx).into_iter().filter(is_in_a_signature).collect()
}

/// Reads from a context that only the type of a field shows, as in `this.extra.signal`.
pub(super) fn typed_reads<'a>(cx: &Context<'a>) -> Vec<(Node<'a>, &'a str)> {
    let is_field = |part: &Node<'_>| {
        part.ancestors().take(3).any(|node| {
            matches!(node.kind(), "property_signature" | "public_field_definition")
                || node.first().is_some_and(|inner| inner.is("accessibility_modifier"))
        })
    };
    if !type_uses(cx).iter().any(is_field) {
        return Vec::new();
    }
    let is_context = |access: &Node<'a>| access.first().is_some_and(|object| cx.holds(object, OLD_TYPE));
    let accesses = members::MOVED.iter().flat_map(|(old, ..)| cx.program.accesses(old)).filter(is_context);
    accesses.filter_map(|access| Some((access, access.member()?.1))).collect()
}

/// Whether the project has a type of its own with the old context's members.
pub(super) fn has_mirror_types(cx: &Context<'_>) -> bool {
    let declares = |name: &&str| {
        let files =
            cx.program.files_containing(&[name]).into_iter().filter(|file| file.is_typescript() && !file.is_test());
        files
            .flat_map(|file| file.spelled(name))
            .filter_map(Node::parent)
            .any(|node| matches!(node.kind(), "property_signature" | "method_signature"))
    };
    DISTINCTIVE.iter().any(declares)
}

/// Whether one of the old names is read, apart from `known`, from something that could be a context.
pub(super) fn has_other_reads<'a>(cx: &Context<'a>, known: &[(Node<'a>, &'a str)]) -> bool {
    let is_unknown = |node: Node<'a>| known.binary_search_by_key(&node, |(read, _)| *read).is_err();
    let may_be_context = |object: Node<'a>| {
        let values = cx.program.values(object);
        !object.text().ends_with("params")
            && (values.is_empty() || values.iter().any(|value| matches!(value, Value::Unknown | Value::Type(_))))
    };
    let is_read = |spelling: Node<'a>| match spelling.parent() {
        Some(access) if spelling.role() == "property" => {
            is_unknown(access) && access.first().is_some_and(may_be_context)
        }
        Some(entry) if matches!(entry.kind(), "pair_pattern" | "object_assignment_pattern") => is_unknown(entry),
        _ => spelling.is("shorthand_property_identifier_pattern") && is_unknown(spelling),
    };
    // The rarest names come first: each one tried means parsing the files that spell it.
    old_names().into_iter().rev().any(|name| {
        let files = cx.program.files_containing(&[name]).into_iter().filter(|file| !file.is_test());
        files.flat_map(|file| file.spelled(name)).any(is_read)
    })
}

/// The callbacks that receive a context without being registered by a call.
pub(super) fn other_handlers<'a>(cx: &Context<'a>) -> Vec<Handler<'a>> {
    let lists = cx.constructions("ResourceTemplate").into_iter().filter_map(|call| call.argument(1)?.property("list"));
    let fallbacks = cx.program.accesses("fallbackRequestHandler").into_iter().filter_map(Node::assigned);
    let lists =
        lists.filter(|node| node.is("arrow_function") || node.is("function_expression") || node.is("identifier"));
    lists
        .map(|callback| Handler { callback, position: 0 })
        .chain(fallbacks.map(|callback| Handler { callback, position: 1 }))
        .collect()
}

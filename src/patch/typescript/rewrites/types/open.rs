//! Until SDK 1.24 every object of the protocol could have any further field. Finds the code that relies on it.
//!
//! ```diff
//! -annotations: { cost: 3 }
//! +annotations: { cost: 3 } as ToolAnnotations
//! ```

use std::collections::BTreeSet;

use super::protocol::{CLIENT_RESULTS, Shape, is_protocol_type};
use crate::lang::typescript::{File, Node, Value};
use crate::patch::typescript::compat::api;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::registration::Survey;
use crate::patch::typescript::sdk::SERVER;

pub(crate) fn was_open(cx: &Context<'_>, file: &File) -> bool {
    file.is_typescript() && cx.package(file).is_before(1, 24)
}

/// The SDK's types on which the project sets or reads a field that they no longer allow.
pub(crate) fn relied_on(cx: &Context<'_>) -> BTreeSet<String> {
    let entries = cx.old_files.iter().filter(|file| was_open(cx, file)).flat_map(|file| file.nodes("import_specifier"));
    let is_openable = |entry: &Node<'_>| entry.key().is_some_and(|name| api::opened(name).is_some());
    let names: Vec<_> = entries.filter(is_openable).map(|entry| entry.local().text()).collect();
    if names.is_empty() {
        return BTreeSet::new();
    }
    let mut relied = BTreeSet::new();
    for file in cx.program.files_containing(&names).into_iter().filter(|file| was_open(cx, file)) {
        for object in file.nodes("object") {
            relied.extend(roots(cx, expected(cx, object), |shape| shape.refuses(object)));
        }
        for access in file.nodes("member_expression") {
            let owners = access.first().map(|owner| declared(cx, owner)).unwrap_or_default();
            relied.extend(roots(cx, owners, |shape| is_stray(access, shape)));
        }
    }
    relied
}

/// The SDK's types from which these values lead to a shape that passes the test.
fn roots(cx: &Context<'_>, values: Vec<Value<'_>>, test: impl Fn(Shape<'_>) -> bool) -> Vec<String> {
    let root = |value: &Value<'_>| match value {
        Value::External { module, path, site: None } if cx.sdk.owns(module) => {
            let (root, shape) = Shape::along(path)?;
            (is_protocol_type(module, root) && test(shape)).then(|| root.to_owned())
        }
        _ => None,
    };
    values.iter().filter_map(root).collect()
}

/// What the compiler takes an expression for. A cast or a list's annotation counts for more than what was put there.
fn declared<'a>(cx: &Context<'a>, expr: Node<'a>) -> Vec<Value<'a>> {
    let annotated = |value| match value {
        Value::Array(list) if list.inside("variable_declarator").is_some() => receiving(cx, list),
        other => vec![other],
    };
    match expr.first() {
        Some(cast) if expr.is("parenthesized_expression") && cast.is("as_expression") => {
            cast.children().nth(1).map(|node| cx.program.type_values(node)).unwrap_or_default()
        }
        Some(list) if expr.is("subscript_expression") && expr.member().is_none() => {
            cx.program.elements(&declared(cx, list))
        }
        _ => cx.program.values(expr).into_iter().flat_map(annotated).collect(),
    }
}

/// Whether the new type refuses this access to one of its values.
fn is_stray(access: Node<'_>, shape: Shape<'_>) -> bool {
    let (Some((_, field)), None) = (access.member(), access.called()) else { return false };
    shape.may_lack(field) && !(shape.may_have(field) && is_narrowed(access))
}

/// Whether the code around tells the variants of a union apart, as the new types demand.
fn is_narrowed(access: Node<'_>) -> bool {
    let text = access.function().unwrap_or(access.file().root()).text();
    [".type ", ".type)", "\" in ", "' in "].iter().any(|check| text.contains(check))
}

/// The type that the compiler checks a literal against.
fn expected<'a>(cx: &Context<'a>, literal: Node<'a>) -> Vec<Value<'a>> {
    let mut steps = Vec::new();
    let mut expr = literal;
    while let Some(outer) = expr.parent() {
        match outer.kind() {
            "array" | "pair" => steps.push(outer),
            "object" | "parenthesized_expression" | "ternary_expression" | "binary_expression" => {}
            _ => break,
        }
        expr = outer;
    }
    let inward = |owners: Vec<Value<'a>>, step: &Node<'a>| match step.key() {
        Some(key) => cx.program.members(&owners, key),
        None => cx.program.elements(&owners),
    };
    steps.iter().rev().fold(receiving(cx, expr), inward)
}

/// The type of whatever takes this whole expression.
fn receiving<'a>(cx: &Context<'a>, expr: Node<'a>) -> Vec<Value<'a>> {
    let told = |written: Option<Node<'a>>| written.map(|node| cx.program.type_values(node)).unwrap_or_default();
    let Some(outer) = expr.parent() else { return Vec::new() };
    match outer.kind() {
        "as_expression" | "satisfies_expression" => told(outer.children().nth(1)),
        "return_statement" | "arrow_function" => {
            told(expr.function().and_then(|function| function.field("return_type")?.first()))
        }
        "assignment_expression" => outer.field("left").map(|node| cx.program.values(node)).unwrap_or_default(),
        "arguments" => {
            let Some((call, position)) = expr.passed() else { return Vec::new() };
            if let Some((list, "push" | "unshift" | "add" | "set")) = call.method() {
                return cx.program.elements(&declared(cx, list));
            }
            let parameter = |function: Node<'a>| function.parameters().get(position)?.annotation();
            cx.program.functions(call.callee).into_iter().flat_map(|node| told(parameter(node))).collect()
        }
        _ => told(outer.field("type").and_then(Node::first)),
    }
}

/// Where such an object goes straight to the SDK, a cast keeps what is sent as it was.
pub(crate) fn cast_arguments<'a>(cx: &mut Context<'a>, survey: &Survey<'a>) {
    if !cx.packages.iter().any(|package| package.is_before(1, 24)) {
        return;
    }
    let logs = cx.program.calls_to("sendLoggingMessage").into_iter();
    let logs = logs.filter(|call| call.method().is_some_and(|(server, _)| cx.is_server(server)));
    let mut checked = survey.described();
    checked.extend(logs.filter_map(|call| Some((call.argument(0)?, "LoggingMessageNotificationParams"))));
    for (object, name) in checked {
        if was_open(cx, object.file()) && Shape(name).refuses(object) {
            cx.cast(object, SERVER, name);
        }
    }
}

/// A client's results have no annotation to replace, so each stray read gets the type that it had.
pub(crate) fn cast_client_reads(cx: &mut Context<'_>) {
    if !cx.old_files.iter().any(|file| was_open(cx, file) && file.text().contains("/client")) {
        return;
    }
    let files = cx.program.files_containing(&CLIENT_RESULTS.map(|(method, _)| method));
    let accesses = files.into_iter().filter(|file| was_open(cx, file)).flat_map(|item| item.nodes("member_expression"));
    for access in accesses.collect::<Vec<_>>() {
        let Some(owner) = access.first() else { continue };
        let is_refused = |value: &Value<'_>| match value {
            Value::External { module, path, .. } if cx.sdk.owns(module) => {
                Shape::from_client(path).is_some_and(|shape| is_stray(access, shape))
            }
            _ => false,
        };
        if declared(cx, owner).iter().any(is_refused) {
            let is_optional = access.field("optional_chain").is_some();
            // Parentheses end an optional chain, so it has to start again after them.
            let continues_chain = !is_optional && owner.descendants().any(|node| node.is("optional_chain"));
            if let Some(dot) = access.token(".")
                && continues_chain
            {
                cx.replace(dot, "?.");
            }
            let absent = if is_optional || continues_chain { " | undefined" } else { "" };
            cx.cast_in_parentheses(owner, &format!("Record<string, unknown>{absent}"));
        }
    }
}

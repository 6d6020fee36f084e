//! Finds code that relies on the SDK's types being as lax as they were, and picks a type that still is.
//!
//! ```diff
//! -import type { Tool } from "@modelcontextprotocol/sdk/types.js";
//! +import type { LooseTool as Tool } from "./mcp-compat.js";
//! ```

use super::open::{self, was_open};
use super::protocol::Shape;
use crate::lang::typescript::{File, Node, Value};
use crate::patch::typescript::compat::{Helper, api};
use crate::patch::typescript::context::Context;

/// The SDK's types that have to be replaced, each with its replacement.
pub(crate) fn needed(cx: &Context<'_>) -> Vec<(String, &'static Helper)> {
    let typed = |name: &'static str| {
        cx.old_files.iter().copied().filter(move |file| file.is_typescript() && imports(cx, file, name))
    };
    let mut open = open::relied_on(cx);
    // Tools and results often pass through code with no annotation, so these two are also told by their fields.
    if typed("Tool").filter(|file| was_open(cx, file)).flat_map(tool_literals).any(|node| Shape("Tool").refuses(node)) {
        open.insert("Tool".to_owned());
    }
    if typed("CallToolResult").any(|file| was_open(cx, file)) && relies_on_open_content(cx) {
        open.insert("CallToolResult".to_owned());
    }
    let is_loose = !open.contains("Tool") && typed("Tool").flat_map(tool_literals).any(|node| !has_json_type(cx, node));
    let opened = open.into_iter().filter_map(|name| api::opened(&name).map(|helper| (name, helper)));
    opened.chain(is_loose.then(|| ("Tool".to_owned(), &api::LOOSE_TOOL))).collect()
}

fn imports<'a>(cx: &Context<'a>, file: &'a File, name: &str) -> bool {
    let first = file.spelled(name).next().and_then(|node| node.inside("import_specifier"));
    first.is_some_and(|entry| cx.sdk_path(entry.local()).is_some())
}

fn tool_literals(file: &File) -> impl Iterator<Item = Node<'_>> {
    let entries = file.spelled("inputSchema").map(|key| key.inside("pair").unwrap_or(key));
    entries.filter_map(|entry| entry.inside("object")).filter(|object| object.entry("name").is_some())
}

/// Whether the compiler will surely see the tool's input schema as JSON.
fn has_json_type<'a>(cx: &Context<'a>, tool: Node<'a>) -> bool {
    let mut pending = Vec::from_iter(tool.property("inputSchema"));
    while let Some(expr) = pending.pop() {
        match expr.kind() {
            "object" | "array" | "spread_element" => pending.extend(expr.children()),
            "pair" if matches!(expr.key(), Some("description" | "title" | "required")) => {}
            "pair" => pending.push(expr.entry_value()),
            "as_expression" if expr.token("const").is_some() => pending.extend(expr.first()),
            "as_expression"
                if expr.children().nth(1).is_some_and(|node| node.text() == "any" || node.text().contains("Tool")) => {}
            "unary_expression" => {}
            _ if cx.program.values(expr).iter().all(is_inferred_json) => {}
            _ => return false,
        }
    }
    true
}

/// A literal whose type is inferred, unless `as const` has made a list in it read-only.
fn is_inferred_json(value: &Value<'_>) -> bool {
    match value {
        Value::Literal(_) => true,
        Value::Object(literal) | Value::Array(literal) if literal.call().is_none() => {
            let outermost = literal.statement().unwrap_or(*literal);
            let is_frozen = |node: Node<'_>| {
                node.is("as_expression") && node.first().is_some_and(|inner| inner.text().contains('['))
            };
            let is_declared = literal.wrapped().parent().is_some_and(|parent| parent.field("type").is_some())
                || literal.function().is_some();
            !is_declared && !outermost.descendants().any(is_frozen)
        }
        _ => false,
    }
}

/// `result.content[0].text` with no check of the block's type, or a block with a field of its own.
fn relies_on_open_content(cx: &Context<'_>) -> bool {
    let is_unchecked_read = |access: Node<'_>| {
        let block = access.first().filter(|inner| inner.is("subscript_expression"));
        block.and_then(Node::first).and_then(Node::member).is_some_and(|(_, name)| name == "content")
    };
    let has_own_field = |block: Node<'_>| {
        let is_text = block.property("type").is_some_and(|node| node.bare().string() == Some("text"));
        is_text && Shape("TextContent").refuses(block)
    };
    let readers =
        cx.program.files_containing(&[".content[0].text", ".content[0]?.text", ".content[1].text"]).into_iter();
    let writers = cx.old_files.iter().filter(|file| file.is_typescript() && file.text().contains("CallToolResult"));
    writers.flat_map(|file| file.nodes("object")).any(has_own_field)
        || readers.filter(|file| file.is_typescript()).flat_map(|file| file.accesses("text")).any(is_unchecked_read)
}

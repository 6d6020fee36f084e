//! Finds code that relies on `Tool` or `CallToolResult` being as lax as they were, and picks a type that still is.

use super::{Context, Helper, helpers};
use crate::lang::typescript::{File, Node, Value};

const TOOL_FIELDS: [&str; 9] =
    ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "execution", "icons", "_meta"];

/// The SDK's types that have to be replaced, each with its replacement.
pub(super) fn needed(cx: &Context<'_>) -> Vec<(&'static str, &'static Helper)> {
    let typed = |name: &'static str| {
        cx.old_files.iter().copied().filter(move |file| file.is_typescript() && imports(cx, file, name))
    };
    let was_open = |file: &&File| cx.package(file).is_before(1, 24);
    let mut needed = Vec::new();
    if typed("Tool").filter(was_open).flat_map(tool_literals).any(has_other_fields) {
        needed.push(("Tool", &helpers::OPEN_TOOL));
    } else if typed("Tool").flat_map(tool_literals).any(|tool| !has_json_type(cx, tool)) {
        needed.push(("Tool", &helpers::LOOSE_TOOL));
    }
    if typed("CallToolResult").any(|file| was_open(&file)) && relies_on_open_content(cx) {
        needed.push(("CallToolResult", &helpers::OPEN_RESULT));
    }
    needed
}

fn imports<'a>(cx: &Context<'a>, file: &'a File, name: &str) -> bool {
    let first = file.spelled(name).next().and_then(|it| it.inside("import_specifier"));
    first.is_some_and(|entry| cx.sdk_path(entry.local()).is_some())
}

fn tool_literals(file: &File) -> impl Iterator<Item = Node<'_>> {
    let entries = file.spelled("inputSchema").map(|key| key.inside("pair").unwrap_or(key));
    entries.filter_map(|entry| entry.inside("object")).filter(|object| object.entry("name").is_some())
}

fn has_other_fields(tool: Node<'_>) -> bool {
    tool.children().filter_map(Node::key).any(|key| !TOOL_FIELDS.contains(&key))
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
                if expr.children().nth(1).is_some_and(|it| it.text() == "any" || it.text().contains("Tool")) => {}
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
            let is_frozen =
                |it: Node<'_>| it.is("as_expression") && it.first().is_some_and(|inner| inner.text().contains('['));
            let is_declared =
                literal.wrapped().parent().is_some_and(|it| it.field("type").is_some()) || literal.function().is_some();
            !is_declared && !outermost.descendants().any(is_frozen)
        }
        _ => false,
    }
}

/// `result.content[0].text` with no check of the block's type, or a block with a field of its own.
fn relies_on_open_content(cx: &Context<'_>) -> bool {
    let is_unchecked_read = |access: Node<'_>| {
        let block = access.first().filter(|it| it.is("subscript_expression"));
        block.and_then(Node::first).and_then(Node::member).is_some_and(|(_, name)| name == "content")
    };
    let has_own_field = |block: Node<'_>| {
        let is_text = block.property("type").is_some_and(|it| it.bare().string() == Some("text"));
        is_text
            && block
                .children()
                .filter_map(Node::key)
                .any(|key| !matches!(key, "type" | "text" | "annotations" | "_meta"))
    };
    let readers =
        cx.program.files_containing(&[".content[0].text", ".content[0]?.text", ".content[1].text"]).into_iter();
    let writers = cx.old_files.iter().filter(|file| file.is_typescript() && file.text().contains("CallToolResult"));
    writers.flat_map(|file| file.nodes("object")).any(has_own_field)
        || readers.filter(|file| file.is_typescript()).flat_map(|file| file.accesses("text")).any(is_unchecked_read)
}

//! Adds the request headers of 2026-07-28 to CORS allow-lists.
//!
//! ```diff
//! -allowedHeaders: ["Content-Type"]
//! +allowedHeaders: ["Content-Type", "MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"]
//! ```

use std::collections::BTreeSet;

use super::syntax::{self, plain};
use crate::edit::Edit;
use crate::lang::typescript::{Node, Value};
use crate::patch::model::rules::CORS_HEADERS_ALLOWED;
use crate::patch::surroundings::Extended;
use crate::patch::typescript::context::{Context, is_product};

const NEW_HEADERS: [&str; 3] = ["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"];

pub(super) fn rewrite(cx: &mut Context<'_>) {
    let (specific, general): (Vec<_>, Vec<_>) =
        lists(cx).into_iter().partition(|list| spelled_out(cx, *list).contains("mcp-"));
    // Where some lists name the protocol's headers, the others belong to other routes.
    for list in if specific.is_empty() { general } else { specific } {
        extend(cx, list);
    }
}

/// The list in lower case, with the strings behind the constants in it.
fn spelled_out<'a>(cx: &Context<'a>, list: Node<'a>) -> String {
    let constants = list.descendants().filter(|node| node.is("identifier")).filter_map(|node| cx.program.string(node));
    constants.fold(list.text().to_owned(), |text, constant| format!("{text}, {constant}")).to_ascii_lowercase()
}

/// The string or array literal behind each allow-list.
fn lists<'a>(cx: &Context<'a>) -> BTreeSet<Node<'a>> {
    let needles = ["allowedHeaders", "allowHeaders", "-Allow-Headers", "-allow-headers"];
    let mut settings = Vec::new();
    for file in cx.program.files_containing(&needles).into_iter().filter(|file| is_product(file)) {
        if file.text().to_ascii_lowercase().contains("cors") {
            settings.extend(cx.shapes("cors-option", file));
        }
        for name in cx.shapes("cors-header", file) {
            let as_argument = name.passed().and_then(|(call, position)| call.argument(position + 1));
            let as_key = name.inside("pair").and_then(|pair| pair.field("value"));
            settings.extend(as_argument.or(as_key).or_else(|| name.inside("subscript_expression")?.assigned()));
        }
    }
    let literals = |setting: Node<'a>| {
        let joined =
            plain(setting).call().filter(|call| syntax::callee_name(call) == "join").and_then(|call| call.method());
        let values = cx.program.values(joined.map_or(setting, |(list, _)| list)).into_iter();
        values.filter_map(|value| if let Value::Literal(node) | Value::Array(node) = value { Some(node) } else { None })
    };
    settings
        .into_iter()
        .flat_map(literals)
        .filter(|node| matches!(node.kind(), "array" | "string" | "template_string"))
        .collect()
}

fn extend<'a>(cx: &mut Context<'a>, list: Node<'a>) {
    let written = spelled_out(cx, list);
    let words: Vec<&str> = written
        .split(|letter: char| !letter.is_ascii_alphanumeric() && !"-*".contains(letter))
        .filter(|item| !item.is_empty())
        .collect();
    let is_lower_case = list.text().contains("mcp-") || list.text() == list.text().to_ascii_lowercase();
    let missing = NEW_HEADERS.iter().filter(|header| !words.contains(&header.to_ascii_lowercase().as_str()));
    let missing: Vec<String> =
        missing.map(|node| if is_lower_case { node.to_ascii_lowercase() } else { (*node).to_owned() }).collect();
    // An empty list makes the middleware allow whatever is asked for.
    if missing.is_empty() || words.is_empty() || words.contains(&"*") {
        return;
    }
    let edit = match list.of_kind("array").and(list.children().last()) {
        Some(last) => {
            let separator = last.separator();
            let quoted = missing.iter().map(|header| format!("{separator}{}", list.file().style().string(header)));
            Edit::insert(last.end(), quoted.collect::<String>())
        }
        None => {
            let separator = if written.contains(',') && !written.contains(", ") { "," } else { ", " };
            Edit::insert(list.end() - 1, format!("{separator}{}", missing.join(separator)))
        }
    };
    let message = format!("This allow-list lacks `{}`.", missing.join("`, `"));
    let fix = cx.draft.fix(cx.finding(&CORS_HEADERS_ALLOWED, list, message), [edit]);
    let headers: Vec<&str> =
        list.descendants().filter_map(Node::string).flat_map(|text| text.split(',')).map(str::trim).collect();
    let (package, added) = (cx.package(list.file()), Vec::from_iter(missing.iter().map(String::as_str)));
    let files = package.files.iter().filter_map(|path| cx.workspace.file(path));
    Extended { headers: &headers, added: &added, fix }.update_tests(&package.dir, files, cx.draft);
}

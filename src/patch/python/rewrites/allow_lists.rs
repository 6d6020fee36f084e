//! A CORS allow-list has to admit the headers that new clients send.
//!
//! `["Mcp-Session-Id"]` becomes `["Mcp-Session-Id", "MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"]`.

use crate::edit::Edit;
use crate::lang::python::Node;
use crate::patch::model::rules::CORS_HEADERS_ALLOWED;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::Scan;

const HEADERS: &[&str] = &["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for list in scan.shapes("allowed-headers").into_iter().map(|list| scan.project.constant(list)) {
        if let Some(edit) = extension(scan, list).filter(|_| !scan.in_test(list)) {
            let why = "A browser would refuse the headers that new clients send.";
            cx.draft.fix(finding(&CORS_HEADERS_ALLOWED, list, why), [edit]);
            cx.settled.insert(list);
        }
    }
}

/// The edit that completes a list of headers, or one string with commas.
fn extension<'a>(scan: &Scan<'a>, list: Node<'a>) -> Option<Edit> {
    let last = list.string().or_else(|| list.children().last())?;
    let allowed: Vec<&str> = match list.kind() {
        "string" => last.text().split(',').map(str::trim).collect(),
        "list" | "tuple" | "set" => list.children().filter_map(Node::string).map(Node::text).collect(),
        _ => return None,
    };
    // A list without any of the protocol's headers guards some other route.
    if !allowed.iter().any(|header| header.to_ascii_lowercase().starts_with("mcp-")) || allowed.contains(&"*") {
        return None;
    }
    let gap = last.separator();
    let written = |header: &str| if list.is("string") { header.to_owned() } else { scan.quoted(list, header) };
    let missing = HEADERS.iter().filter(|header| !allowed.iter().any(|known| known.eq_ignore_ascii_case(header)));
    let added: String = missing.map(|header| format!("{gap}{}", written(header))).collect();
    (!added.is_empty()).then(|| Edit::insert(last.end(), added))
}

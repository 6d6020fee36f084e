//! A CORS allow-list has to admit the headers that new clients send.
//!
//! `["Mcp-Session-Id"]` becomes `["Mcp-Session-Id", "MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"]`.

use crate::edit::Edit;
use crate::lang::python::Node;
use crate::patch::model::rules::CORS_HEADERS_ALLOWED;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::Scan;
use crate::patch::surroundings::Extended;

const HEADERS: &[&str] = &["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for list in scan.shapes("allowed-headers").into_iter().map(|list| scan.project.constant(list)) {
        if !scan.in_test(list) {
            extend(scan, list, cx);
        }
    }
}

/// Completes a list of headers, or one string with commas.
fn extend<'a>(scan: &Scan<'a>, list: Node<'a>, cx: &mut Context<'a>) -> Option<()> {
    let last = list.string().or_else(|| list.children().last())?;
    let allowed: Vec<&str> = match list.kind() {
        "string" => last.text().split(',').map(str::trim).collect(),
        "list" | "tuple" | "set" => list.children().filter_map(Node::string).map(Node::text).collect(),
        _ => return None,
    };
    let is_missing = |header: &&str| !allowed.iter().any(|known| known.eq_ignore_ascii_case(header));
    let missing: Vec<&str> = HEADERS.iter().copied().filter(is_missing).collect();
    // A list without any of the protocol's headers guards some other route.
    let guards_mcp = allowed.iter().any(|header| header.to_ascii_lowercase().starts_with("mcp-"));
    if !guards_mcp || allowed.contains(&"*") || missing.is_empty() {
        return None;
    }
    let gap = last.separator();
    let written = |header: &str| if list.is("string") { header.to_owned() } else { scan.quoted(list, header) };
    let added: String = missing.iter().map(|header| format!("{gap}{}", written(header))).collect();
    let why = "A browser would refuse the headers that new clients send.";
    let fix = cx.draft.fix(finding(&CORS_HEADERS_ALLOWED, list, why), [Edit::insert(last.end(), added)]);
    cx.settled.insert(list);
    let extended = Extended { headers: &allowed, added: &missing, fix };
    extended.update_tests("", scan.project.files().iter().copied(), &mut cx.draft);
    Some(())
}

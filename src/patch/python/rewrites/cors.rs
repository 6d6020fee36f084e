//! A CORS allow-list has to admit the headers that new clients send.

use crate::edit::Edit;
use crate::lang::python::Node;
use crate::patch::model::rules::CORS_HEADERS_ALLOWED;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::Scan;

const HEADERS: &[&str] = &["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let lists = scan.shapes("allowed-headers").into_iter().map(|list| scan.project.constant(list));
    for list in lists.filter(|list| matches!(list.kind(), "list" | "tuple")) {
        let items = list.parts();
        let allowed: Vec<&str> = items.iter().filter_map(|item| item.string()).map(Node::text).collect();
        // A list without any of the protocol's headers guards some other route.
        let is_for_mcp = allowed.iter().any(|header| header.to_ascii_lowercase().starts_with("mcp-"));
        let Some(last) = items.last().filter(|_| is_for_mcp && !allowed.contains(&"*")) else { continue };
        let gap = if last.starts_line() { format!(",\n{}", last.indentation()) } else { ", ".to_owned() };
        let missing = HEADERS.iter().filter(|header| !allowed.iter().any(|it| it.eq_ignore_ascii_case(header)));
        let added: String = missing.map(|header| format!("{gap}{}", scan.quoted(list, header))).collect();
        if !added.is_empty() {
            let why = "A browser would refuse the headers that new clients send.";
            cx.draft.fix(finding(&CORS_HEADERS_ALLOWED, list, why), [Edit::insert(last.end(), added)]);
        }
    }
}

//! A CORS allow-list has to admit the headers that new clients send.

use crate::edit::Edit;
use crate::lang::python::Code;
use crate::patch::model::rules::CORS_HEADERS_ALLOWED;
use crate::patch::python::changes::Changes;
use crate::patch::python::scan::Scan;

const HEADERS: &[&str] = &["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, changes: &mut Changes<'a>) {
    let calls = scan.functions(&["add_middleware", "Middleware", "CORSMiddleware"]);
    let lists = calls.filter_map(|call| call.keyword_value("allow_headers")).map(|it| scan.project.constant(it));
    for list in lists.filter(|list| matches!(list.kind(), "list" | "tuple")) {
        let items = list.parts();
        let allowed: Vec<&str> = items.iter().filter_map(|item| item.string()).map(Code::text).collect();
        // A list without any of the protocol's headers guards some other route.
        let is_for_mcp = allowed.iter().any(|header| header.to_ascii_lowercase().starts_with("mcp-"));
        let Some(last) = items.last().filter(|_| is_for_mcp && !allowed.contains(&"*")) else { continue };
        let gap = if last.starts_line() { format!(",\n{}", last.indentation()) } else { ", ".to_owned() };
        let missing = HEADERS.iter().filter(|header| !allowed.iter().any(|it| it.eq_ignore_ascii_case(header)));
        let added: String = missing.map(|header| format!("{gap}{}", scan.quoted(list, header))).collect();
        if !added.is_empty() {
            let why = "A browser would refuse the headers that new clients send.";
            changes.findings.push(changes.finding(&CORS_HEADERS_ALLOWED, list, why).fixed());
            changes.edit(list.file, [Edit::insert(last.end(), added)]);
        }
    }
}

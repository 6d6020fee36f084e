//! Lists of methods or headers in a guard or a proxy, which leave out what new clients send.

use crate::lang::python::Node;
use crate::lang::words::words;
use crate::patch::model::rules::ALLOW_LIST_OUTDATED;
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;

pub(super) fn check<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let has = |list: Node, item: &str| {
        list.children().filter_map(Node::string).any(|own| own.text().eq_ignore_ascii_case(item))
    };
    for list in scan.shapes("method-list") {
        let names_methods = ["ping", "tools/list", "notifications/initialized"].iter().any(|method| has(list, method));
        if names_methods && !has(list, "server/discover") {
            let why = "This list of methods has `initialize`, and not `server/discover`, with which new clients start.";
            cx.partial(&ALLOW_LIST_OUTDATED, list, why);
        }
    }
    for list in scan.shapes("header-list") {
        let is_for_replies = list.parent().and_then(Node::first).is_some_and(names_replies);
        if !has(list, "mcp-method") && !has(list, "*") && !is_for_replies && !cx.settled.contains(&list) {
            let why = "This list of headers leaves out `Mcp-Method` and `Mcp-Name`, which new clients send.";
            cx.warn(&ALLOW_LIST_OUTDATED, list, why, "If it chooses the headers that reach the server, add both.");
        }
    }
}

/// Whether a keyword, a key or a variable says that its list is of the headers of a reply.
fn names_replies(label: Node) -> bool {
    words(label.text()).iter().any(|word| matches!(word.as_str(), "expose" | "exposed" | "response"))
}

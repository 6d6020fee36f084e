//! Finds lists of methods or headers that stand between a client and the server, and lack those of 2026-07-28.

use super::guards::is_refusal_status;
use crate::lang::typescript::Node;
use crate::patch::model::rules::ALLOW_LIST_OUTDATED;
use crate::patch::typescript::context::{Context, is_product};

pub(super) fn report(cx: &mut Context<'_>) {
    let files = cx.program.files_containing(&["\"initialize\"", "'initialize'", "-session-id", "-Session-I"]);
    for file in files.into_iter().filter(|file| is_product(file)) {
        for list in cx.shapes("method-list", file).into_iter().filter(|list| !has(*list, "server/discover")) {
            let message =
                "This list of methods has `initialize` and lacks `server/discover`, with which new clients open.";
            if file.root().descendants().any(is_refusal_status) {
                cx.partial(&ALLOW_LIST_OUTDATED, list, message);
            } else {
                cx.warn(&ALLOW_LIST_OUTDATED, list, message);
            }
        }
        let lists = cx.shapes("session-header", file).into_iter().filter_map(|name| name.inside("array"));
        for list in lists.filter(|list| is_of_request_headers(*list)) {
            // A CORS list has been extended by now.
            if !cx.rewritten(file, list.range()).to_ascii_lowercase().contains("mcp-method") {
                let message = "This list of request headers lacks `Mcp-Method` and `Mcp-Name`. If it decides which are passed on, new clients are refused.";
                cx.warn(&ALLOW_LIST_OUTDATED, list, message);
            }
        }
    }
}

fn has(list: Node<'_>, wanted: &str) -> bool {
    list.children().filter_map(Node::string).any(|entry| entry.eq_ignore_ascii_case(wanted))
}

/// A list of response headers, or of secrets to hide, has none of these beside the session's id.
fn is_of_request_headers(list: Node<'_>) -> bool {
    let is_exposed = list.parent().and_then(Node::key).is_some_and(|key| key.to_ascii_lowercase().contains("expose"));
    !is_exposed && ["accept", "content-type", "last-event-id"].iter().any(|header| has(list, header))
}

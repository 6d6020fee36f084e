//! Lists of methods or headers that stand between a client and the server, and lack those of 2026-07-28.
//!
//! ```diff
//! -const open = ["initialize", "tools/list"];
//! +const open = ["initialize", "server/discover", "tools/list"];
//! ```

use super::guards::is_refusal_status;
use crate::edit::Edit;
use crate::lang::typescript::Node;
use crate::patch::model::rules::ALLOW_LIST_OUTDATED;
use crate::patch::typescript::context::{Context, is_product};

pub(super) fn report(cx: &mut Context<'_>) {
    let files = cx.program.files_containing(&["\"initialize\"", "'initialize'", "-session-id", "-Session-I"]);
    for file in files.into_iter().filter(|file| is_product(file)) {
        for list in cx.shapes("method-list", file).into_iter().filter(|list| !has(*list, "server/discover")) {
            let message =
                "This list of methods has `initialize` and lacks `server/discover`, with which new clients open.";
            if !file.root().descendants().any(is_refusal_status) {
                cx.warn(&ALLOW_LIST_OUTDATED, list, message);
            } else if add_discovery(cx, list).is_none() {
                cx.partial(&ALLOW_LIST_OUTDATED, list, message);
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

/// Discovery tells a client what `initialize` did and has no effect, so a guard should treat the two alike.
fn add_discovery<'a>(cx: &mut Context<'a>, list: Node<'a>) -> Option<()> {
    let handshake = list.children().find(|entry| entry.string() == Some("initialize"))?;
    let message = "New clients open with `server/discover`, which this list now has beside `initialize`.";
    let finding = cx.finding(&ALLOW_LIST_OUTDATED, list, message);
    // A list with a type of its own may admit no other name.
    let is_typed = list.wrapped() != list && !list.wrapped().text().ends_with("as const");
    let declared = list.wrapped().parent().and_then(|holder| holder.field("type"));
    if is_typed || declared.is_some_and(|written| !written.text().contains("string")) || !cx.draft.may_fix(&finding) {
        return None;
    }
    let gap = if handshake.starts_line() { format!("\n{}", handshake.indentation()) } else { " ".to_owned() };
    let entry = list.file().style().string("server/discover");
    cx.draft.fix_optionally(finding, [Edit::insert(handshake.end(), format!(",{gap}{entry}"))]);
    Some(())
}

fn has(list: Node<'_>, wanted: &str) -> bool {
    list.children().filter_map(Node::string).any(|entry| entry.eq_ignore_ascii_case(wanted))
}

/// A list of response headers, or of secrets to hide, has none of these beside the session's id.
fn is_of_request_headers(list: Node<'_>) -> bool {
    let is_exposed = list.parent().and_then(Node::key).is_some_and(|key| key.to_ascii_lowercase().contains("expose"));
    !is_exposed && ["accept", "content-type", "last-event-id"].iter().any(|header| has(list, header))
}

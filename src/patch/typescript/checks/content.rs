//! Until 1.24 the SDK sent whatever a tool returned. The new one answers with an error if a content block is not valid.

use crate::lang::typescript::Node;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::context::Context;

const RESULT_FIELDS: [&str; 4] = ["content", "isError", "structuredContent", "_meta"];
const BLOCK_TYPES: [&str; 5] = ["text", "image", "audio", "resource", "resource_link"];
/// How far into a list the text is searched, so that a file of unclosed brackets is still read in linear time.
const MAX_LIST_BYTES: usize = 2000;

pub(crate) fn report(cx: &mut Context<'_>) {
    if !cx.packages.iter().any(|package| package.is_before(1, 24)) {
        return;
    }
    let files = cx.program.files_where(has_unknown_block);
    let files = files.into_iter().filter(|file| !file.is_test() && cx.package(file).is_before(1, 24));
    let results = files.flat_map(|file| file.spelled("content")).filter_map(|key| key.inside("pair")?.inside("object"));
    let blocks =
        results.filter(|node| is_result(*node)).filter_map(|node| node.property("content")).flat_map(Node::children);
    let types: Vec<_> = blocks.filter_map(|block| block.bare().property("type")).map(Node::bare).collect();
    for written in types.into_iter().filter(|node| node.string().is_some_and(|name| !BLOCK_TYPES.contains(&name))) {
        let message = format!(
            "{} is not a type of content. The old SDK sent this result, and the new one would send an error in its place. \
            Return a `text` block, with any data as JSON in it.",
            written.text()
        );
        cx.hold(&SDK_API_CHANGED, written, message);
    }
}

/// A cheap look at the text, since nearly every file of a server returns content.
fn has_unknown_block(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "content:").any(|at| {
        let Some(list) = text[at + "content:".len()..].trim_start().strip_prefix('[') else { return false };
        let list = list[..list.floor_char_boundary(MAX_LIST_BYTES)].split(']').next().unwrap_or_default();
        let mut types = list.split("type:").skip(1).filter_map(|rest| rest.trim_start().strip_prefix(['"', '\'']));
        types.any(|rest| !BLOCK_TYPES.contains(&rest.split(['"', '\'']).next().unwrap_or_default()))
    })
}

/// A returned object with only a result's fields. A model's message has a `role` too, and a document's node a `type`.
fn is_result(object: Node<'_>) -> bool {
    let is_returned =
        object.function().is_some_and(|function| function.returned().iter().any(|node| node.bare() == object));
    is_returned && object.children().all(|entry| entry.key().is_some_and(|key| RESULT_FIELDS.contains(&key)))
}

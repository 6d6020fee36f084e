//! The members of the old, flat handler context, and where each of them went.
//!
//! ```diff
//! -extra.signal
//! +extra.mcpReq.signal
//! ```

use crate::edit::Edit;
use crate::lang::typescript::Node;
use crate::patch::typescript::context::Context;

/// Old name, the group that now holds it, and its name there.
pub(super) const MOVED: [(&str, &str, &str); 8] = [
    ("signal", "mcpReq", "signal"),
    ("requestId", "mcpReq", "id"),
    ("_meta", "mcpReq", "_meta"),
    ("sendNotification", "mcpReq", "notify"),
    ("sendRequest", "mcpReq", "send"),
    ("authInfo", "http", "authInfo"),
    ("closeSSEStream", "http", "closeSSE"),
    ("closeStandaloneSSEStream", "http", "closeStandaloneSSE"),
];

/// Its headers were a plain object and are now a `Headers`, so a rename would read `undefined` from them.
pub(super) const REQUEST_INFO: &str = "requestInfo";

pub(super) fn is_adapted(name: &str) -> bool {
    name == REQUEST_INFO
}

/// Whether an entry of a pattern can be rewritten where it stands.
pub(super) fn can_move(entry: Node<'_>) -> bool {
    entry.key().is_some_and(|key| !is_adapted(key))
}

fn moved(name: &str) -> Option<(&'static str, &'static str)> {
    MOVED.iter().find(|(old, ..)| *old == name).map(|(_, group, new)| (*group, *new))
}

pub(super) fn rewrite<'a>(cx: &mut Context<'a>, reads: &[(Node<'a>, &'a str)]) {
    let mut patterns = Vec::new();
    for (read, name) in reads {
        match (moved(name), read.inside("object_pattern")) {
            (None, _) => {}
            (Some(_), Some(pattern)) => patterns.push(pattern),
            (Some(place), None) => access(cx, *read, place),
        }
    }
    patterns.dedup();
    patterns.into_iter().for_each(|pattern| regroup(cx, pattern));
}

fn access<'a>(cx: &mut Context<'a>, read: Node<'a>, (group, name): (&str, &str)) {
    let Some(object) = read.first() else { return };
    let is_optional = read.field("optional_chain").is_some() || read.token("?.").is_some();
    // Where the author allowed for no context, tests tend to pass an empty one.
    let inner = if (group == "http" || is_optional) && read.assigned().is_none() { "?." } else { "." };
    let text = format!("{}{group}{inner}{name}", if is_optional { "?." } else { "." });
    cx.edit(read.file(), Edit::replace(object.end()..read.end(), text));
}

/// Whether the members of each new group stand together, so that an object gets no key twice.
pub(super) fn is_grouped(object: Node<'_>) -> bool {
    let mut groups: Vec<_> = object.children().map(|entry| entry.key().and_then(moved).map(|place| place.0)).collect();
    groups.dedup();
    groups.iter().flatten().all(|group| groups.iter().filter(|other| **other == Some(group)).count() == 1)
}

/// The pattern `{ signal, authInfo }` becomes `{ mcpReq: { signal }, http: { authInfo } = {} }`. An object needs no default.
pub(super) fn regroup<'a>(cx: &mut Context<'a>, pattern: Node<'a>) {
    let entries: Vec<_> = pattern.children().map(|entry| (entry, entry.key().and_then(moved))).collect();
    let padding = pattern.file().style().padding;
    let group_at = |index: Option<usize>| Some(entries.get(index?)?.1?.0);
    for (index, (entry, place)) in entries.iter().enumerate() {
        let Some((group, name)) = *place else { continue };
        if group_at(index.checked_sub(1)) != Some(group) {
            cx.before(*entry, format!("{group}: {{{padding}"));
        }
        match entry.field("key") {
            Some(key) => cx.replace(key, name),
            None if entry.key() != Some(name) => cx.before(*entry, format!("{name}: ")),
            None => {}
        }
        if group_at(Some(index + 1)) != Some(group) {
            cx.after(
                *entry,
                padding.to_owned() + if group == "http" && pattern.is("object_pattern") { "} = {}" } else { "}" },
            );
        }
    }
}

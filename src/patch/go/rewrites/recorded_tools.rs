//! go-sdk now writes two annotations even when they are false, so the tests' snapshots of tools gain them.
//!
//! ```diff
//!  "annotations": {
//! +  "idempotentHint": false,
//!    "readOnlyHint": true
//! ```

use crate::edit::{Edit, lines};
use crate::finding::Finding;
use crate::manifest::npm::{Entry, Item};
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_DEFAULT_CHANGED;
use crate::workspace::File;

/// In the order that both the SDK's struct and a sorted map give.
const ALWAYS_WRITTEN: [&str; 2] = ["idempotentHint", "readOnlyHint"];

const CHANGE: &str =
    "The SDK now writes `idempotentHint` and `readOnlyHint` when they are false, and this snapshot lacks them.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.predates(&GO_SDK, (1, 7)) {
        return;
    }
    let (workspace, folder) = (usage.workspace, usage.module.folder());
    let is_own = |file: &&File| is_snapshot(file) && workspace.package_folder_of(file) == folder;
    for file in workspace.files_under(folder).iter().filter(is_own).filter(|file| file.contains("\"annotations\"")) {
        let Ok(text) = file.text() else { continue };
        let Ok(root) = Item::any_json(text) else { continue };
        let edits = completed(text, &root);
        if let Some(first) = edits.first() {
            cx.draft.fix(Finding::in_source(&SDK_DEFAULT_CHANGED, file.location(first.range.clone()), CHANGE), edits);
        }
    }
}

fn is_snapshot(file: &File) -> bool {
    let path = file.path().to_lowercase();
    [".json", ".snap", ".golden"].iter().any(|ending| path.ends_with(ending))
        && ["snap", "golden", "testdata/"].iter().any(|sign| path.contains(sign))
}

/// The edits for each tool at or below `item`.
fn completed(text: &str, item: &Item) -> Vec<Edit> {
    let annotations = item.entries().iter().find(|entry| entry.key == "annotations" && entry.value.is_map());
    if let Some(annotations) = annotations.filter(|_| item.get("name").is_some() && item.get("inputSchema").is_some()) {
        return missing_hints(text, item, annotations);
    }
    let children = item.entries().iter().map(|entry| &entry.value).chain(item.items());
    children.flat_map(|child| completed(text, child)).collect()
}

fn missing_hints(text: &str, tool: &Item, annotations: &Entry) -> Vec<Edit> {
    let (object, present) = (&annotations.value, annotations.value.entries());
    let colon = &text[annotations.key_range.end..object.range.start];
    let entry = |name: &str| format!("\"{name}\"{colon}false");
    // This is what stands before the tool's first key, and so is empty in compact JSON.
    let outer_gap = &text[tool.range.start + 1..tool.entries()[0].key_range.start];
    let (Some(first), Some(last)) = (present.first(), present.last()) else {
        let step = outer_gap.trim_start_matches('\n').strip_prefix(lines::indentation(text, tool.range.start));
        let gap = format!("{outer_gap}{}", step.unwrap_or_default());
        let entries = ALWAYS_WRITTEN.map(entry).join(&format!(",{gap}"));
        return vec![Edit::replace(object.range.clone(), format!("{{{gap}{entries}{outer_gap}}}"))];
    };
    let gap = &text[object.range.start + 1..first.key_range.start];
    let add = |name: &str| match present.iter().find(|other| other.key.as_str() > name) {
        Some(next) => Edit::insert(next.key_range.start, format!("{},{gap}", entry(name))),
        None => Edit::insert(last.value.range.end, format!(",{gap}{}", entry(name))),
    };
    ALWAYS_WRITTEN.into_iter().filter(|name| object.get(name).is_none()).map(add).collect()
}

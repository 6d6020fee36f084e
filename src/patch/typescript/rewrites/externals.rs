//! A bundler's list of what stays out of the bundle follows the SDK. Bundled by surprise, it may get its browser build.
//!
//! ```diff
//! -external: ["@modelcontextprotocol/sdk/server/stdio.js"]
//! +external: ["@modelcontextprotocol/server", "@modelcontextprotocol/server/stdio"]
//! ```

use std::collections::BTreeSet;

use super::mentions::SETTING_NAMES_SDK;
use crate::edit::Edit;
use crate::lang::typescript::Node;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::sdk::split_specifier;

/// The key of the list that `entry` is in, if that is `external`, `noExternal`, `serverExternalPackages` or the like.
pub(super) fn list_name(entry: Node<'_>) -> Option<&str> {
    entry.inside("array")?.inside("pair")?.key().filter(|key| key.to_ascii_lowercase().contains("external"))
}

/// It runs once the imports are settled, since some bundlers match only whole specifiers.
pub(crate) fn rewrite<'a>(cx: &mut Context<'a>) {
    let files = cx.old_files.iter().filter(|file| file.text().contains("xternal"));
    for list in files.flat_map(|file| file.nodes("array")).collect::<Vec<_>>() {
        let names_old_sdk = |entry: &Node<'a>| entry.string().is_some_and(|text| cx.sdk.old_module(text).is_some());
        let old: Vec<_> = list.children().filter(names_old_sdk).collect();
        let Some((first, key)) = old.first().and_then(|first| Some((*first, list_name(*first)?))) else { continue };
        let (file, takes_packages) = (list.file(), key.ends_with("Packages"));
        let spelled =
            |module: &String| file.style().string(if takes_packages { split_specifier(module).0 } else { module });
        let new: BTreeSet<_> = cx.outcome(file.path()).sdk_modules.iter().map(spelled).collect();
        if new.is_empty() {
            cx.warn(&SDK_API_CHANGED, first, SETTING_NAMES_SDK);
            continue;
        }
        let separator = first.separator();
        cx.replace(first, Vec::from_iter(new).join(&separator));
        for (before, entry) in
            list.children().zip(list.children().skip(1)).filter(|(_, entry)| old[1..].contains(entry))
        {
            cx.edit(file, Edit::delete(before.end()..entry.end()));
        }
    }
}

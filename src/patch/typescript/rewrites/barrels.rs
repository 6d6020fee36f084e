//! A package may ship with no dependencies, by bundling the one file through which it imports them. New imports go through it too.
//!
//! ```diff
//!  export { McpServer } from "@modelcontextprotocol/server";
//! +export { connectStdio } from "./mcp-compat.js";
//! ```

use std::collections::{BTreeMap, BTreeSet};

use crate::edit::Edit;
use crate::lang::typescript::{File, Form};
use crate::patch::typescript::context::{Context, Package};
use crate::patch::typescript::sdk::OLD_SDK;

/// The file that re-exports the SDK, if no other code loads it and the package does not install it for its users.
pub(super) fn bundled<'a>(cx: &Context<'a>, package: &Package) -> Option<&'a File> {
    if !package.is_sdk_for_development {
        return None;
    }
    let mut barrel = None;
    for file in
        cx.old_files.iter().filter(|file| !package.is_unshipped(file) && std::ptr::eq(cx.package(file), package))
    {
        for load in file.loads(OLD_SDK) {
            match load.form {
                Form::Named { statement: Some(statement), .. } if statement.token("type").is_some() => {}
                Form::Named { list, .. } if list.is("export_clause") && barrel.is_none_or(|known| known == *file) => {
                    barrel = Some(*file)
                }
                _ => return None,
            }
        }
    }
    barrel
}

/// Re-exports from `barrel` what new code imports, and has that code take it from there.
pub(super) fn pass_through<'a>(cx: &mut Context<'a>, barrel: &'a File, specifier: impl Fn(&File) -> String) {
    let package = cx.package(barrel);
    let edited = cx.changes.values().map(|changes| changes.file);
    let users: Vec<_> = edited
        .filter(|file| *file != barrel && !package.is_unshipped(file) && std::ptr::eq(cx.package(file), package))
        .collect();
    let mut exports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for file in users {
        for (module, name) in cx.changes(file).imports.reroute_added(&specifier(file)) {
            let is_exported = barrel
                .spelled(&name)
                .any(|spelling| spelling.inside("export_specifier").is_some_and(|entry| entry.local() == spelling));
            if !is_exported {
                exports.entry(module).or_default().insert(name);
            }
        }
    }
    let style = barrel.style();
    for (module, names) in exports {
        let start = if barrel.text().ends_with('\n') { "" } else { "\n" };
        let line = format!(
            "{start}export {} from {}{}\n",
            style.braced(&Vec::from_iter(names).join(", ")),
            style.string(&module),
            style.semicolon
        );
        cx.edit(barrel, Edit::insert(barrel.text().len(), line));
        cx.depend(barrel.path(), false, &module);
    }
}

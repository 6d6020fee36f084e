//! The old SDK's name outside an import: in types within comments, in strings, and in code that did not parse.
//!
//! ```diff
//! -/** @type {import("@modelcontextprotocol/sdk/types.js").Tool} */
//! +/** @type {import("@modelcontextprotocol/server").Tool} */
//! ```

use super::externals;
use super::router::{Router, Target};
use crate::edit::Edit;
use crate::lang::typescript::{File, Load, Node, specifiers};
use crate::patch::model::rules::{SDK_API_CHANGED, SOURCE_UNREADABLE};
use crate::patch::typescript::context::Context;

pub(super) const SETTING_NAMES_SDK: &str = "This names the old SDK. If it is a setting, list the new packages instead.";

pub(crate) fn rewrite<'a>(cx: &mut Context<'a>, router: &Router, loads: &[(Load<'a>, &'a str)]) {
    for file in cx.old_files.clone() {
        if specifiers(file.text()).any(|(_, specifier)| cx.sdk.owns(specifier)) {
            hold_for_syntax_errors(cx, file);
        }
        let offsets: Vec<_> = cx
            .sdk
            .needles()
            .iter()
            .flat_map(|needle| file.text().match_indices(needle.as_str()).map(|(at, _)| at + 1).collect::<Vec<_>>())
            .collect();
        for offset in offsets {
            let node = file.node_at(offset);
            let literal = node.parent().filter(|parent| matches!(parent.kind(), "string" | "template_string"));
            match literal {
                Some(literal) if loads.binary_search_by_key(&literal, |(load, _)| load.specifier).is_ok() => {}
                _ if (node.is("comment") || literal.is_some_and(|node| node.is("string")))
                    && type_import(cx, router, file, offset).is_some() => {}
                Some(literal) => named_in_string(cx, literal),
                None => {}
            }
        }
    }
}

fn hold_for_syntax_errors<'a>(cx: &mut Context<'a>, file: &'a File) {
    if let Some(error) = file.syntax_error() {
        cx.hold(
            &SOURCE_UNREADABLE,
            file.node_at(error.start),
            "The file has a syntax error here, or syntax that cannot be read.",
        );
    }
}

/// Rewrites `import("…").Name` around `offset` where no load was seen: in JSDoc, or in a type that the grammar rejects.
fn type_import<'a>(cx: &mut Context<'a>, router: &Router, file: &'a File, offset: usize) -> Option<()> {
    let text = file.text();
    let start = text.get(..offset)?.rfind(['"', '\''])? + 1;
    let end = start + text[start..].find(['"', '\''])?;
    if !text[..start - 1].ends_with("import(") {
        return None;
    }
    let module = cx.sdk.old_module(&text[start..end])?;
    let rest = text[end + 1..].strip_prefix(").").unwrap_or_default();
    let old = &rest[..rest.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(rest.len())];
    let Target::Export { module, name } = router.target(cx, file, module, old) else { return None };
    cx.edit(file, Edit::replace(start..end, &module));
    if name != old {
        let name_start = text.len() - rest.len();
        cx.edit(file, Edit::replace(name_start..name_start + old.len(), name));
    }
    cx.depend(file.path(), file.is_test(), &module);
    Some(())
}

/// Prose may name the SDK. A string that is nothing but one of its paths is probably going to be loaded.
fn named_in_string<'a>(cx: &mut Context<'a>, literal: Node<'a>) {
    let content = literal.text().trim_matches(['"', '\'', '`']);
    let is_imported = literal.role() == "source" || literal.passed().is_some_and(|(call, _)| call.callee.is("import"));
    let is_path = !content.contains(char::is_whitespace) && !content.starts_with("node_modules/");
    let Some(module) = cx.sdk.old_module(content).filter(|_| is_path) else {
        if is_imported && content.contains("://") {
            cx.hold(&SDK_API_CHANGED, literal, "The old SDK is loaded from a URL. Import it by its package name.");
        }
        return;
    };
    let is_loader = |name: &str| name.ends_with("resolve") || name.to_lowercase().contains("require");
    let is_resolved = literal.passed().is_some_and(|(call, _)| is_loader(call.callee.text()));
    let file = literal.file();
    let is_setting = file.path().contains(".config.")
        || matches!(literal.role(), "key" | "name")
        || literal.inside("array").is_some();
    if is_imported || is_resolved || (!module.is_empty() && !is_setting && !file.is_test()) {
        let message = "This names a file of the old SDK, which will no longer be installed. \
            Load it with a plain `import` or `require`.";
        cx.hold(&SDK_API_CHANGED, literal, message);
    } else if externals::list_name(literal).is_none() {
        cx.warn(&SDK_API_CHANGED, literal, SETTING_NAMES_SDK);
    }
}

//! The helper: small adapters for what the new SDK has no form of its own for, written into the user's package.

pub(super) mod earlier;
mod inline;
mod placement;
mod template;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use inline::{Host, inline};
pub(super) use placement::{Access, Placement};

use super::context::{Context, JSONSCHEMA};
use super::sdk::Sdk;
use super::style::licence_header;
use crate::lang::python::{Module, from_import, has_one_name_each, is_standard, name_order};
use crate::workspace::{File, paths};

pub(super) const MODULE: &str = "_mcp_compat";
const DOCSTRING: &str = "\"\"\"What this server relied on in version 1 of the MCP SDK. Yours to edit.\"\"\"";

/// The subclass of `MCPServer`.
pub(super) const APP: &str = "CompatServer";
/// The subclass of the low-level `Server`.
pub(super) const DECORATED: &str = "DecoratedServer";

/// Each feature that is a part of [`APP`]. Without any, the SDK's own class is used.
pub(super) const APP_FEATURES: &[&str] = &[
    "tool_errors",
    "protocol_errors",
    "sync_tools",
    "dict_results",
    "content_results",
    "plain_results",
    "resource_errors",
    "sync_resources",
    "templates",
    "prompts",
    "http",
    "context",
];

pub(super) fn is_helper(file: &File) -> bool {
    file.name().strip_suffix(".py") == Some(MODULE)
}

/// Writes the helper module into `folder`, in the style of `user`, for the files that import these names from it.
pub(super) fn write_module(folder: &str, user: &Module, names: &BTreeSet<&str>, cx: &mut Context) {
    let rendered = render(user.root.file(), names, cx);
    let (standard, others): (Vec<&str>, Vec<&str>) =
        rendered.imports.iter().map(String::as_str).partition(|path| is_standard(path));
    let paragraphs = [standard, others].map(|paths| import_paragraph(&paths, user, cx.style.width));
    let imports: String = paragraphs.iter().filter(|text| !text.is_empty()).map(|text| format!("{text}\n")).collect();
    let gap = if starts_with_block(&rendered.code) || cx.style.has_wide_gap { "\n" } else { "" };
    // The adapters pass on whatever the project's handlers take and return.
    let has_any = [": Any", "-> Any"].iter().any(|annotation| rendered.code.contains(annotation));
    let waiver = if cx.style.forbids_any && has_any { "# ruff: noqa: ANN401\n" } else { "" };
    let header = licence_header(user.root.source.text) + waiver;
    let code = cx.style.lay_out(&rendered.code, user, "");
    cx.draft
        .create(paths::join(folder, &format!("{MODULE}.py")), format!("{header}{DOCSTRING}\n\n{imports}{gap}{code}\n"));
}

fn import_paragraph(paths: &[&str], user: &Module, width: usize) -> String {
    let mut paragraph = String::new();
    let mut by_module: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for path in paths {
        match path.rsplit_once('.') {
            Some((module, name)) => by_module.entry(module).or_default().push(name.to_owned()),
            None => paragraph += &format!("import {path}\n"),
        }
    }
    for (module, mut names) in by_module {
        names.sort_by_key(|name| name_order(name));
        for listed in names.chunks(if has_one_name_each(user) { 1 } else { names.len() }) {
            paragraph += &format!("{}\n", from_import(module, listed, "", width));
        }
    }
    paragraph
}

/// Whether code opens with a function or a class, which wants two blank lines above it.
fn starts_with_block(code: &str) -> bool {
    ["@", "def ", "async def ", "class "].iter().any(|opening| code.starts_with(opening))
}

/// `user` is the index of a file that needs these names.
fn render(user: usize, names: &BTreeSet<&str>, cx: &mut Context) -> template::Rendered {
    let mut rendered = template::render(names, &cx.features);
    if !cx.features.contains("type_parameter") && rendered.imports.remove("mcp.server.lowlevel.server.LifespanResultT")
    {
        rendered.code = rendered.code.replace("LifespanResultT", "Any");
    }
    if rendered.imports.contains("jsonschema") {
        cx.require(user, JSONSCHEMA);
    }
    // The SDK calls its middleware provisional.
    cx.unstable.extend(rendered.code.contains(".middleware.").then_some(Sdk::Mcp));
    rendered
}

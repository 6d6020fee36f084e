//! The helper: subclasses that keep what the old SDK did unasked, written into the user's package.

mod inline;
mod placement;
mod template;

use std::collections::BTreeSet;

pub(super) use inline::{Host, inline};
pub(super) use placement::Placement;

use super::context::Context;
use crate::workspace::{File, paths};

const MODULE: &str = "_mcp_compat";
const PURPOSE: &str = "What this project relied on in version 1 of the MCP SDK, on top of version 2.";

/// Each name that the helper offers, and the feature that defines it.
const EXPORTS: &[(&str, &str)] = &[
    ("Server", "lowlevel"),
    ("MCPServer", "mcpserver"),
    ("request_ctx", "context"),
    ("streamablehttp_client", "http_client"),
];

pub(super) fn is_helper(file: &File) -> bool {
    file.name().strip_suffix(".py") == Some(MODULE)
}

/// Writes the helper module into `folder`, for the files that import these names from it.
pub(super) fn write_module(folder: &str, user: usize, names: &BTreeSet<&str>, cx: &mut Context) {
    let rendered = render(user, names, cx);
    let group = |third_party: bool| {
        let imports = rendered.imports.iter().filter(|it| it.is_third_party() == third_party);
        template::statements(imports).iter().map(|statement| statement.text("")).collect::<String>()
    };
    let gap = if rendered.code.starts_with(['_', 'r']) { "" } else { "\n" };
    let text = format!(
        "\"\"\"{PURPOSE}\n\nWritten by mcp-migrate and yours to edit. Delete a part once nothing needs it.\n\"\"\"\n\n\
         {}\n{}\n{gap}{}\n",
        group(false),
        group(true),
        rendered.code
    );
    cx.draft.create(paths::join(folder, &format!("{MODULE}.py")), text);
}

fn render(user: usize, names: &BTreeSet<&str>, cx: &mut Context) -> template::Rendered {
    let mut features = cx.features.clone();
    features.remove("lowlevel");
    if features.contains("inner_handlers") && names.contains("MCPServer") {
        features.insert("lowlevel");
    }
    features.extend(EXPORTS.iter().filter(|(name, _)| names.contains(name)).map(|(_, feature)| feature));
    let rendered = template::render(&features);
    if rendered.imports.iter().any(|import| import.module == "jsonschema") {
        cx.imports.insert((user, "jsonschema", ">=4.20"));
    }
    let has = |feature: &str| features.contains(feature);
    // The context is kept by a middleware, which the SDK calls provisional.
    cx.uses_unstable_api |= has("mcpserver") && has("context");
    let notes = [
        (has("lowlevel"), "Low-level handlers keep their decorators, argument validation and result wrapping."),
        (
            has("lowlevel") || has("mcpserver"),
            "The text of an exception still reaches the client. `mcp` 2 hides it by default, since it may hold secrets.",
        ),
        (
            has("mcpserver") && (has("sync_tools") || has("sync_resources")),
            "Plain `def` handlers still run on the event loop, one at a time, and not on worker threads.",
        ),
        (
            has("mcpserver") && (has("dict_results") || has("content_results")),
            "Structured tool results keep the shape that clients know.",
        ),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).for_each(|(_, note)| cx.draft.note(note));
    rendered
}

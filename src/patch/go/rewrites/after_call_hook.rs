//! The hook after a tool call gets its result as `any` since `mcp-go` v0.44.0, because it may be a task.

use crate::edit::{Edit, lines};
use crate::lang::go::Code;
use crate::patch::go::changes::Changes;
use crate::patch::go::sdk::MCP_GO;
use crate::patch::go::usage::Usage;
use crate::patch::rules::SDK_API_CHANGED;

const CHANGE: &str = "An after-call hook gets its result as `any` since mcp-go v0.44.0.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    if !usage.predates(&MCP_GO, (0, 44)) {
        return;
    }
    for site in usage.uses("server.*.AddAfterCallTool") {
        let hook = site.call().and_then(|call| call.arguments().first()?.definition());
        if hook.and_then(|hook| widen(hook, changes)).is_none() {
            changes.needs_new_sdk(site, CHANGE.to_owned(), &MCP_GO);
        }
    }
}

/// Makes the last parameter `any`, and gives the body its old variable back.
fn widen<'p>(hook: Code<'p>, changes: &mut Changes<'p>) -> Option<()> {
    let parameter = *hook.field("parameters")?.parts().last()?;
    let written = parameter.field("type")?;
    let mut edits = vec![Edit::replace(written.range(), "any")];
    match parameter.field("name").filter(|name| name.references().is_some_and(|uses| !uses.is_empty())) {
        Some(name) => {
            let (text, body) = (hook.source.text, hook.field("body")?);
            let first = body.first_part()?.range().start;
            let is_free = |candidate: &&str| !hook.descendants().any(|code| code.text() == *candidate);
            let (raw, ok) =
                (["raw", "rawResult"].into_iter().find(is_free)?, ["ok", "isResult"].into_iter().find(is_free)?);
            if !text[body.range().start..first].contains('\n') {
                return None;
            }
            let indent = lines::indentation(text, first);
            let guard = format!(
                "\n{indent}{}, {ok} := {raw}.({})\n{indent}if !{ok} {{\n{indent}\treturn\n{indent}}}",
                name.text(),
                written.text()
            );
            edits.extend([
                Edit::replace(name.range(), raw),
                Edit::insert(lines::line_end(text, body.range().start), guard),
            ]);
        }
        None => written.descendants().for_each(|code| changes.release(code)),
    }
    changes.fix(&SDK_API_CHANGED, parameter, CHANGE.to_owned(), edits);
    Some(())
}

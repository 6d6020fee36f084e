//! The hook after a tool call gets its result as `any` since `mcp-go` v0.44.0, because it may be a task.
//!
//! `func(…, result *mcp.CallToolResult)` becomes `func(…, raw any)`, whose body starts with a type assertion.

use crate::edit::{Edit, lines};
use crate::lang::go::Node;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::MCP_GO;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_API_CHANGED;

const CHANGE: &str = "An after-call hook gets its result as `any` since mcp-go v0.44.0.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.predates(&MCP_GO, (0, 44)) {
        return;
    }
    let added =
        usage.uses("server.*.AddAfterCallTool").into_iter().map(|site| (site, site.call().map(Node::arguments)));
    let stored = usage
        .uses("server.*.OnAfterCallTool")
        .into_iter()
        .filter_map(|site| Some((site, stored_hooks(site.assigned()?))));
    for (site, hooks) in added.chain(stored) {
        let hooks = hooks.and_then(|hooks| hooks.into_iter().map(Node::definition).collect::<Option<Vec<_>>>());
        if hooks.and_then(|hooks| hooks.into_iter().try_for_each(|hook| widen(hook, cx))).is_none() {
            cx.needs_new_sdk(site, CHANGE, &MCP_GO);
        }
    }
}

/// The functions in `append(hooks, f)` or in a slice literal.
fn stored_hooks(value: Node<'_>) -> Option<Vec<Node<'_>>> {
    match value.field("function") {
        Some(function) => {
            // The hooks of another `Hooks` value have the new type already, and are rewritten where they are added.
            let is_copied = |hooks: &Node<'_>| {
                hooks.first().and_then(Node::last_name).is_some_and(|name| name.text() == "OnAfterCallTool")
            };
            let added = value.arguments().into_iter().skip(1).filter(|hooks| !is_copied(hooks));
            (function.text() == "append").then(|| added.collect())
        }
        None => value.of_kind("composite_literal").map(Node::elements),
    }
}

/// Makes the last parameter `any`, and gives the body its old variable back.
fn widen<'p>(hook: Node<'p>, cx: &mut Context<'p>) -> Option<()> {
    let parameter = *hook.field("parameters")?.children().collect::<Vec<_>>().last()?;
    let written = parameter.field("type")?;
    let mut edits = vec![Edit::replace(written.range(), "any")];
    match parameter.field("name").filter(|name| name.references().is_some_and(|uses| !uses.is_empty())) {
        Some(name) => {
            let (text, body) = (hook.source.text, hook.field("body")?);
            let first = body.first()?.start();
            let is_free = |candidate: &&str| !hook.descendants().any(|code| code.text() == *candidate);
            let (raw, ok) =
                (["raw", "rawResult"].into_iter().find(is_free)?, ["ok", "isResult"].into_iter().find(is_free)?);
            if !text[body.start()..first].contains('\n') {
                return None;
            }
            let indent = lines::indentation(text, first);
            let guard = format!(
                "\n{indent}{}, {ok} := {raw}.({})\n{indent}if !{ok} {{\n{indent}\treturn\n{indent}}}",
                name.text(),
                written.text()
            );
            edits.extend([Edit::replace(name.range(), raw), Edit::insert(lines::line_end(text, body.start()), guard)]);
        }
        None => written.descendants().for_each(|code| cx.release(code)),
    }
    cx.fix(&SDK_API_CHANGED, parameter, CHANGE, edits);
    Some(())
}

//! `request.Params.Arguments` is no longer a map in `mcp-go`; `request.GetArguments()` is.
//!
//! Prompt and resource requests have the same spelling and no such method, so the type decides.

use crate::edit::Edit;
use crate::lang::go::{Node, Type};
use crate::patch::go::context::Context;
use crate::patch::go::sdk::MCP_GO;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_API_CHANGED;

const CHANGE: &str = "The arguments of a tool request are `any` since mcp-go v0.29.0";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.predates(&MCP_GO, (0, 29)) {
        return;
    }
    // Storing a map there still works.
    for read in usage.named("Arguments").filter(|code| !code.is_stored()) {
        let params = read.field("operand").filter(|operand| operand.is("selector_expression"));
        let params =
            params.and_then(|params| Some((params, params.field("field")?))).filter(|it| it.1.text() == "Params");
        let is_ours = |code: Node<'p>, api| matches!(code.owner(), Some(Type::Foreign(owner)) if usage.is(owner, api));
        let by_address =
            read.parent().is_some_and(|parent| parent.is("unary_expression") && parent.text().starts_with('&'));
        match params {
            Some((params, name)) if is_ours(params, "mcp.CallToolRequest") && !by_address => {
                let edit = Edit::replace(name.start()..read.end(), "GetArguments()");
                cx.fix(&SDK_API_CHANGED, read, format!("{CHANGE}."), [edit]);
            }
            _ if is_ours(read, "mcp.CallToolParams") => {
                cx.cannot_rewrite(read, format!("{CHANGE}."), "Read them straight from the request");
            }
            Some((params, _)) if is_unknown(usage, params) => {
                let message = format!("{CHANGE}, and the type of this request could not be told.");
                cx.cannot_rewrite(read, message, "Put the request in a variable with a written type");
            }
            _ => {}
        }
    }
}

fn is_unknown(usage: &Usage<'_>, params: Node<'_>) -> bool {
    match params.owner() {
        Some(Type::Foreign(owner)) => owner.name.is_empty() && usage.is_imported_by(params.source),
        Some(Type::Own(_)) => false,
        None => true,
    }
}

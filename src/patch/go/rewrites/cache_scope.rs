//! go-sdk marks lists and resources as fit for a shared cache. Where they may depend on the caller, they stay private.
//!
//! `mcp.NewServer(info, nil)` becomes `mcp.NewServer(info, &mcp.ServerOptions{SetCacheable: …})`.

use crate::edit::Edit;
use crate::lang::go::Node;
use crate::patch::go::context::{Context, finding};
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_DEFAULT_CHANGED;

const CHANGE: &str =
    "The new SDK gives this server's lists and resources the cache scope `public`, and they may depend on the caller.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.sdk.is(&GO_SDK) || usage.http_servers().is_empty() || !may_depend_on_caller(usage) {
        return;
    }
    for server in usage.served_uses(&usage.sdk.roles.server).into_iter().filter_map(Node::call) {
        let finding = finding(&SDK_DEFAULT_CHANGED, server, CHANGE).remediation(
            "Set `SetCacheable` in the server's options to a function that sets `CacheScope` to \"private\".",
        );
        let Some(options) = server.arguments().get(1).copied().filter(|options| can_take_a_field(*options)) else {
            cx.draft.warn(finding);
            continue;
        };
        if let Some(fix) = cx.draft.try_fix(finding) {
            let edit = add_setting(usage, options, cx);
            cx.edit(options.source, edit.map(|edit| edit.fixing(fix)));
        }
    }
}

/// Whether the server is chosen by the HTTP request, or reads who sent one.
fn may_depend_on_caller(usage: &Usage<'_>) -> bool {
    let reads_request = |get: Node<'_>| {
        let request = get.parameter_names().first().copied();
        request.and_then(Node::references).is_some_and(|uses| !uses.is_empty())
    };
    usage.server_getters().into_iter().any(reads_request)
        || !usage
            .served_uses(&["auth.RequireBearerToken", "auth.TokenInfoFromContext", "mcp.*.Extra", "mcp.*.GetExtra"])
            .is_empty()
}

/// `nil`, or a literal with a line for each field, to which one more can be added without realigning the others.
fn can_take_a_field(options: Node<'_>) -> bool {
    options.is("nil") || options.core().elements().last().is_some_and(|last| last.starts_line())
}

fn add_setting<'p>(usage: &Usage<'p>, options: Node<'p>, cx: &mut Context<'p>) -> Option<Edit> {
    let (context, mcp) = (cx.qualifier(options, "context")?, cx.qualifier(options, &usage.sdk.import_path("mcp"))?);
    let setting = |indent: &str| {
        format!(
            "{indent}SetCacheable: func(_ {context}Context, _ {mcp}Request, c *{mcp}Cacheable) {{\n\
             {indent}\tc.CacheScope = \"private\"\n{indent}}},\n"
        )
    };
    let Some(last) = options.core().elements().last().copied() else {
        let indent = options.indentation();
        return Some(options.replace(format!("&{mcp}ServerOptions{{\n{}{indent}}}", setting(&format!("{indent}\t")))));
    };
    let next_line = crate::edit::lines::line_end(options.source.text, last.end()) + 1;
    (next_line < options.end()).then(|| Edit::insert(next_line, setting(last.indentation())))
}

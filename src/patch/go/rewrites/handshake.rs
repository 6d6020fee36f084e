//! Runs the hooks that waited for `initialize` at a new client's discovery, or else at its first request.
//!
//! `hooks.AddBeforeInitialize(f)` becomes `mcpcompat.AddBeforeInitialize(hooks, f)`. In go-sdk, `mcp.NewServer(…)`
//! becomes `mcpcompat.NewServer(…)`, which finds the hook in the options.

use crate::edit::Edit;
use crate::lang::go::{Node, Type};
use crate::patch::go::compat::CompatPackage;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;

const NOTE: &str = "A Go hook on the handshake runs for a new client when it discovers the server, or else at the first request \
    with its name and credentials.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, compat: &mut CompatPackage<'p>, cx: &mut Context<'p>) {
    for site in usage.handshake_hooks() {
        if usage.knows_both_eras(site) {
            continue;
        }
        let is_done =
            if usage.sdk.is(&GO_SDK) { in_options(usage, site, compat, cx) } else { on_hooks(usage, site, compat, cx) };
        if is_done.is_some() {
            cx.resolve(site);
            cx.draft.note(NOTE);
        }
    }
}

fn in_options<'p>(
    usage: &Usage<'p>,
    site: Node<'p>,
    compat: &mut CompatPackage<'p>,
    cx: &mut Context<'p>,
) -> Option<()> {
    let servers = usage.servers_with_options();
    // A server that is built for each request would run a hook that was meant for each session on every request.
    let builders = usage.builders_per_request();
    let is_per_request = |server: &Node<'p>| builders.iter().any(|builder| builder.contains(*server));
    if servers.is_empty() || servers.iter().any(is_per_request) {
        return None;
    }
    let fix = cx.draft.try_fix(usage.handshake_finding(site))?;
    for server in servers {
        let function = compat.function("NewServer", server, cx);
        cx.release(server);
        cx.edit(server.source, [server.replace(function).fixing(fix)]);
    }
    Some(())
}

fn on_hooks<'p>(usage: &Usage<'p>, site: Node<'p>, compat: &mut CompatPackage<'p>, cx: &mut Context<'p>) -> Option<()> {
    let (hooks, hook) = (site.field("operand")?, *site.call()?.arguments().first()?);
    // The result of `initialize` has no counterpart that a hook could read or change.
    let result = hook.definition()?.parameter_names().get(3).copied();
    if result.and_then(Node::references).is_some_and(|uses| !uses.is_empty()) {
        return None;
    }
    let pointer = pointer_to(usage, site, hooks)?;
    let fix = cx.draft.try_fix(usage.handshake_finding(site))?;
    let function = compat.function(site.last_name()?.text(), site, cx);
    let before =
        if hook.starts_line() { format!("{pointer},\n{}", hook.indentation()) } else { format!("{pointer}, ") };
    cx.edit(site.source, [site.replace(function).fixing(fix), Edit::insert(hook.start(), before).fixing(fix)]);
    Some(())
}

/// A method call takes the address of a variable by itself, and a function call does not.
fn pointer_to<'p>(usage: &Usage<'p>, site: Node<'p>, hooks: Node<'p>) -> Option<String> {
    if !matches!(site.owner()?, Type::Foreign(owner) if usage.is(owner, "server.Hooks")) {
        return None;
    }
    let name = hooks.declaration()?;
    let written = name.parent()?.field("type").or_else(|| Some(name.initial_value()?.0))?;
    let is_new = written.field("function").is_some_and(|function| function.text() == "new");
    match written.kind() {
        "qualified_type" | "composite_literal"
            if matches!(written.field("type").unwrap_or(written).as_type()?, Type::Foreign(_)) =>
        {
            Some(format!("&{}", hooks.text()))
        }
        "pointer_type" if matches!(written.as_type()?, Type::Foreign(_)) => Some(hooks.text().to_owned()),
        "unary_expression" if matches!(written.core().field("type")?.as_type()?, Type::Foreign(_)) => {
            Some(hooks.text().to_owned())
        }
        _ => is_new.then(|| hooks.text().to_owned()),
    }
}

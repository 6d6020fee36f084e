//! The standalone `fastmcp`: what a session did, for clients that have none.
//!
//! A middleware with `on_initialize` gains the base `GreetsNewClients`. A server that only runs on stdio, and whose
//! handlers call `set_state`, gains `session_state_store=ProcessState()`.

use crate::edit::Edit;
use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED};
use crate::lang::python::{Call, Node, parameters};
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::{Scan, has_effect};
use crate::patch::python::sdk::Sdk;

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let keeps_state = keep_state(scan, cx);
    for class in scan.subclasses(Sdk::Fastmcp, "Middleware").into_iter().filter(|class| !scan.in_test(*class)) {
        let Some(hook) = scan.method(class, "on_initialize") else { continue };
        let loses_state = !keeps_state && hook.text().contains("set_state(");
        if has_effect(hook) && !loses_state && can_run_alone(scan, hook) {
            greet(scan, class, hook, cx);
        }
    }
}

/// Returns whether the state now lasts for new clients.
fn keep_state<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) -> bool {
    let why =
        "For a new client, this state would be gone by its next request. On stdio it can last as long as the process.";
    let stores = scan.stored_state();
    let mut servers = scan.constructions(Sdk::Fastmcp, "FastMCP");
    servers.retain(|server| !scan.in_test(server.code));
    let takes_store = |server: &Call| server.splat().or(server.keyword("session_state_store")).is_none();
    let findings: Vec<_> = stores.iter().map(|site| finding(&EXPLICIT_STATE_HANDLES, *site, why)).collect();
    if stores.is_empty()
        || servers.is_empty()
        || !servers.iter().all(takes_store)
        || !scan.serves_only_stdio()
        || !findings.iter().all(|finding| cx.draft.may_fix(finding))
    {
        return false;
    }
    let fixes: Vec<_> = findings.into_iter().map(|finding| cx.draft.fix_optionally(finding, [])).collect();
    for server in servers {
        let store = cx.spell(server.code, "session_state_store=<compat.ProcessState>()");
        cx.edit(server.code, [server.append(&[store]).fixing(fixes[0])]);
    }
    // The form of the store's keys is not documented.
    cx.unstable.insert(Sdk::Fastmcp);
    cx.settled.extend(stores);
    true
}

/// Whether a hook refuses nobody, and does nothing with the handshake's result but return it.
fn can_run_alone<'a>(scan: &Scan<'a>, hook: Node<'a>) -> bool {
    let Some(next) = parameters(hook).get(2).map(|parameter| parameter.name) else { return false };
    let is_unread = |used: Node| {
        let is_named = used.as_field("assignment", "right").and_then(|set| set.field("left"));
        used.inside("return_statement").or(used.inside("expression_statement")).is_some()
            || is_named.is_some_and(|name| name.is("identifier"))
    };
    let mut onward = hook.descendants().filter_map(Call::new).filter(|call| call.function.text() == next);
    !hook.descendants().any(|code| code.is("raise_statement"))
        && onward.all(|call| scan.with_aliases(call.code.outer()).into_iter().all(is_unread))
}

fn greet<'a>(scan: &Scan<'a>, class: Node<'a>, hook: Node<'a>, cx: &mut Context<'a>) {
    let finding =
        finding(&INITIALIZE_HANDSHAKE_REMOVED, hook.name_part(), "`on_initialize` never runs for a new client.");
    let Some(base) = class.field("superclasses").and_then(Node::first) else { return };
    // Under a base of the project's own, the helper could be inherited twice.
    if !cx.draft.may_fix(&finding) || !scan.uses(Sdk::Fastmcp, &["Middleware"]).any(|used| used.code == base) {
        return;
    }
    let helper = cx.spell(base, "<compat.GreetsNewClients>");
    cx.deleted.push(base);
    cx.draft.fix_optionally(finding, [Edit::replace(base.range(), helper)]);
    cx.settled.insert(hook);
    cx.draft.note("For a new client, `on_initialize` runs at discovery, or else at the first request with its name and credentials.");
}

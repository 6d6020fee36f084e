//! State that is tied to a session or to the handshake.

use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED};
use crate::lang::python::{Call, Node};
use crate::patch::model::rules::SAFEGUARD_OPENS;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan, is_only_logged};
use crate::patch::python::sdk::Sdk;

pub(super) fn check<'a>(scan: &Scan<'a>, is_moving: bool, cx: &mut Context<'a>) {
    for session in scan.session_keys() {
        let why = "The session is now a new object on every request, even for old clients.";
        if cx.settled.contains(&session) {
            continue;
        } else if is_moving {
            cx.hold_for(&EXPLICIT_STATE_HANDLES, session, why, EXPLICIT_STATE_HANDLES.remediation);
        } else {
            cx.partial(&EXPLICIT_STATE_HANDLES, session, why);
        }
    }

    let is_server_side = |read: &Node<'a>| {
        let origin = read.field("function").and_then(|function| scan.origin(function));
        origin.is_some_and(|(_, path)| !path.starts_with("Client"))
    };
    let headers =
        scan.shapes("session-header").into_iter().filter(|read| is_server_side(read) && scan.is_relied_on(*read));
    for id in scan.session_ids().into_iter().chain(headers) {
        if !cx.settled.contains(&id) {
            cx.partial(
                &EXPLICIT_STATE_HANDLES,
                id,
                "A new client has no session id that lasts from one request to the next.",
            );
        }
    }

    let middlewares = scan.subclasses(Sdk::Fastmcp, "Middleware");
    stored_state(scan, &middlewares, cx);
    for hook in middlewares.iter().filter_map(|class| scan.method(*class, "on_initialize")) {
        handshake_hook(hook, is_moving, cx);
    }
}

/// `fastmcp` keeps this state under the session's id. A middleware sets it anew for each request, and a handler does not.
fn stored_state<'a>(scan: &Scan<'a>, middlewares: &[Node<'a>], cx: &mut Context<'a>) {
    for (call, kind) in scan.methods(&["set_state"]) {
        let is_context =
            kind == Kind::Context(Sdk::Fastmcp) || (kind == Kind::Unknown && call.function.text() == "ctx.set_state");
        let is_for_request =
            call.keyword_value("serializable").is_some_and(|value| value.is("false")) || call.code.outer() == call.code;
        let is_in_middleware = middlewares.iter().any(|class| class.contains(call.code));
        if is_context && !is_for_request && !is_in_middleware {
            cx.partial(
                &EXPLICIT_STATE_HANDLES,
                call.function,
                "For a new client, this state is gone by its next request.",
            );
        }
    }
}

fn handshake_hook<'a>(hook: Node<'a>, is_moving: bool, cx: &mut Context<'a>) {
    let why = "`on_initialize` never runs for a new client.";
    let has_effect = |code: Node| match Call::new(code) {
        Some(call) => {
            !is_only_logged(code) && !matches!(call.function.name(), "call_next" | "getattr" | "hasattr" | "get")
        }
        None => code.is_assigned() && !code.is("identifier"),
    };
    if is_moving && hook.descendants().any(|code| code.is("raise_statement")) {
        let why = format!("{why} It can refuse a client, and new ones would get past it.");
        cx.hold_for(&SAFEGUARD_OPENS, hook.name_part(), why, "Make the check in `on_request`.");
    } else if hook.descendants().any(has_effect) {
        cx.partial(&INITIALIZE_HANDSHAKE_REMOVED, hook.name_part(), why);
    } else {
        cx.warn(
            &INITIALIZE_HANDSHAKE_REMOVED,
            hook.name_part(),
            why,
            "It only logs. To log new clients too, add `on_discover`.",
        );
    }
}

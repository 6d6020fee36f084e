//! State that is tied to a session or to the handshake.

use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED};
use crate::lang::python::Node;
use crate::patch::model::rules::SAFEGUARD_OPENS;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Scan, has_effect};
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

    let is_used =
        |helper: &str| scan.modules.iter().any(|module| module.variables(|word| word == helper).next().is_some());
    let is_kept = is_used("ProcessState") && scan.serves_only_stdio();
    for store in scan.stored_state() {
        if !is_kept && !cx.settled.contains(&store) {
            cx.partial(&EXPLICIT_STATE_HANDLES, store, "For a new client, this state is gone by its next request.");
        }
    }
    for class in scan.subclasses(Sdk::Fastmcp, "Middleware") {
        let is_greeting = class.field("superclasses").is_some_and(|bases| bases.text().contains("GreetsNewClients"));
        if let Some(hook) =
            scan.method(class, "on_initialize").filter(|hook| !is_greeting && !cx.settled.contains(hook))
        {
            handshake_hook(hook, is_moving, cx);
        }
    }
}

fn handshake_hook<'a>(hook: Node<'a>, is_moving: bool, cx: &mut Context<'a>) {
    let why = "`on_initialize` never runs for a new client.";
    if is_moving && hook.descendants().any(|code| code.is("raise_statement")) {
        let why = format!("{why} It can refuse a client, and new ones would get past it.");
        cx.hold_for(&SAFEGUARD_OPENS, hook.name_part(), why, "Make the check in `on_request`.");
    } else if has_effect(hook) {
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

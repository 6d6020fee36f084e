//! State that is tied to a session or to the handshake.

use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED};
use crate::lang::python::{Call, Node};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

/// Functions and methods that use their first argument as an identity, or store something on it.
const BY_IDENTITY: &[&str] = &["id", "hash", "setattr", "add", "append", "setdefault", "get", "pop", "discard"];

pub(super) fn check<'a>(scan: &Scan<'a>, is_moving: bool, cx: &mut Context<'a>) {
    let is_session = |(code, _): &(Node<'a>, Kind)| {
        scan.kind(*code) == Kind::ServerSession
            || code.member().is_some_and(|it| Scan::likely(it, scan.kind(*code)) == Kind::ServerSession)
    };
    let sessions =
        scan.members(&["session"]).into_iter().filter(is_session).flat_map(|(code, _)| scan.with_aliases(code));
    for session in sessions.filter(|session| is_key(*session) && !is_only_logged(*session)) {
        let why = "The session is now a new object on every request, even for old clients.";
        if is_moving {
            cx.hold_for(&EXPLICIT_STATE_HANDLES, session, why, EXPLICIT_STATE_HANDLES.remediation);
        } else {
            cx.partial(&EXPLICIT_STATE_HANDLES, session, why);
        }
    }

    let ids = scan.members(&["session_id"]).into_iter().filter(|(_, kind)| *kind == Kind::Context(Sdk::Fastmcp));
    let is_server_side = |read: &Node<'a>| {
        let origin = read.field("function").and_then(|function| scan.origin(function));
        origin.is_some_and(|(_, path)| !path.starts_with("Client"))
    };
    let headers = scan.shapes("session-header").into_iter().filter(is_server_side);
    for id in ids.map(|(code, _)| code).chain(headers) {
        if scan
            .with_aliases(id)
            .into_iter()
            .any(|used| used.as_field("assignment", "right").is_none() && !is_only_logged(used))
        {
            cx.partial(
                &EXPLICIT_STATE_HANDLES,
                id,
                "A new client has no session id that lasts from one request to the next.",
            );
        }
    }

    for class in scan.subclasses(Sdk::Fastmcp, "Middleware") {
        let hooks = scan.project.module(class.file()).map(|module| module.members(class, "on_initialize"));
        for hook in hooks.unwrap_or_default() {
            cx.partial(
                &INITIALIZE_HANDSHAKE_REMOVED,
                hook.code().name_part(),
                "`on_initialize` never runs for a new client.",
            );
        }
    }
}

fn is_key(session: Node) -> bool {
    let is_passed =
        |call: Call| BY_IDENTITY.contains(&call.function.name()) && call.arguments.first() == Some(&session);
    let is_member_test = |parent: Node| parent.is("comparison_operator") && parent.text().contains(" in ");
    session.as_field("subscript", "subscript").is_some()
        || Call::taking(session).is_some_and(is_passed)
        || session.parent().is_some_and(is_member_test)
        || session.member().is_some_and(|member| member.is_assigned())
}

fn is_only_logged(code: Node) -> bool {
    let statement = code.statement().parts().first().and_then(|expression| Call::new(expression.inner()));
    statement.is_some_and(|call| ["print", "debug", "info", "warning", "error", "log"].contains(&call.function.name()))
}

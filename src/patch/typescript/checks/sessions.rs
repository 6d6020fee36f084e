//! Work that waits for the handshake, and state that is kept under a session's id. New clients have neither.

use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED, MCP_SESSION_ID_REMOVED};
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::callbacks::Keyed;
use crate::patch::typescript::rewrites::flow::{Flow, uses_of};

pub(crate) fn report<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>], flow: &Flow<'a>) {
    handshake(cx, handlers);
    sessions(cx, flow);
}

fn handshake<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
    let is_on_server = |access: &Node<'a>| {
        !access.file().is_test()
            && access.first().is_some_and(|inner| cx.is_server(inner) || cx.is_untraced_server(inner))
    };
    let hooks = cx
        .program
        .accesses("oninitialized")
        .into_iter()
        .filter(is_on_server)
        .filter_map(|access| Some((access, access.assigned()?)));
    let keyed =
        handlers.iter().filter(|handler| matches!(handler.method.as_str(), "initialize" | "notifications/initialized"));
    for (at, callback) in hooks
        .chain(keyed.filter_map(|handler| Some((handler.call.callee, handler.call.argument(1)?))))
        .collect::<Vec<_>>()
    {
        let message = "New clients send no handshake, so this never runs for them.";
        if only_logs(callback) {
            cx.warn(&INITIALIZE_HANDSHAKE_REMOVED, at, message);
        } else {
            cx.partial(
                &INITIALIZE_HANDSHAKE_REMOVED,
                at,
                format!("{message} Do the work when the server is built, or in each request."),
            );
        }
    }
}

/// Whether a callback only writes to a log, or notes who the client is.
fn only_logs(callback: Node<'_>) -> bool {
    let is_harmless = |step: Node<'_>| {
        let subject = step.call().map_or("", |call| call.callee.text()).to_lowercase();
        let is_about_client = step.text().contains("getClientVersion") && !step.text().contains('\n');
        is_about_client
            || ["console.", "log", "debug", "stderr", "json.stringify", ".getclient"]
                .iter()
                .any(|word| subject.contains(word))
    };
    let mut steps = callback
        .descendants()
        .filter(|node| node.kind().ends_with("assignment_expression") || node.is("call_expression"));
    callback.bare().is_function() && steps.all(is_harmless)
}

fn sessions<'a>(cx: &mut Context<'a>, flow: &Flow<'a>) {
    let is_key = |node: &Node<'_>| {
        let outer = std::iter::once(*node)
            .chain(node.ancestors().take_while(|outer| outer.token("??").or(outer.token("||")).is_some()))
            .last()
            .unwrap_or(*node);
        let is_for_a_log = |call: &Call<'_>| {
            call.callee.text().to_lowercase().contains("log") || call.callee.text().starts_with("console.")
        };
        outer.wrapped().role() == "index" || outer.passed().is_some_and(|(call, _)| !is_for_a_log(&call))
    };
    for (read, _) in flow.reads.iter().filter(|(read, name)| *name == "sessionId" && !read.file().is_test()) {
        if uses_of(*read).iter().any(is_key) {
            let message = "New clients have no session id, so they would all share what is kept under it. \
                Give each a handle to pass back.";
            cx.partial(&EXPLICIT_STATE_HANDLES, *read, message);
        } else {
            cx.warn(&MCP_SESSION_ID_REMOVED, *read, "`sessionId` is `undefined` for new clients.");
        }
    }
}

//! Finds what a route closes when its response ends. A parked handler would go on without it.

use std::collections::BTreeSet;

use super::hooks::name_of;
use super::serving;
use crate::lang::typescript::{Call, Node};
use crate::lang::words::words;
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::entry::is_for_old_clients;

const CLOSING: [&str; 14] = [
    "abort",
    "clean",
    "cleanup",
    "close",
    "destroy",
    "disconnect",
    "dispose",
    "end",
    "quit",
    "release",
    "revoke",
    "rollback",
    "shutdown",
    "teardown",
];
const MAX_DEPTH: usize = 3;

/// The places that close something other than the server and its transport after each HTTP request.
pub(super) fn with_the_response<'a>(cx: &Context<'a>) -> BTreeSet<Node<'a>> {
    if serving::is_stdio_only(cx) {
        return BTreeSet::new();
    }
    let dispatches = cx.program.calls_to("handleRequest").into_iter().filter(|call| is_product(call.node.file()));
    let routes = dispatches.filter(|call| !is_for_old_clients(cx, call.node)).filter_map(|call| call.node.function());
    let mut found = BTreeSet::new();
    let mut code: Vec<Node<'a>> = Vec::new();
    for node in routes.flat_map(Node::descendants) {
        if node.is("assignment_expression") && node.token("using").is_some() {
            found.insert(node);
        }
        code.extend(node.of_kind("finally_clause").or_else(|| response_listener(node)));
    }
    let is_per_request = |owner: Node<'a>| {
        cx.is_server(owner) || cx.sdk_paths(owner).iter().any(|path| path.ends_with("HTTPServerTransport()"))
    };
    let hooks = cx.program.accesses("onclose").into_iter().filter(|access| is_product(access.file()));
    code.extend(hooks.filter(|access| access.first().is_some_and(is_per_request)).filter_map(Node::assigned));
    let named: Vec<_> = code.iter().flat_map(|callback| cx.program.functions(*callback)).collect();
    found.extend(code.into_iter().chain(named).flat_map(|code| closing_calls(cx, code, 0)));
    found.retain(|closing| !is_for_old_clients(cx, *closing));
    found
}

/// The callback of `res.on("close", …)`.
fn response_listener(node: Node<'_>) -> Option<Node<'_>> {
    let call = node.call().filter(|call| matches!(name_of(call), "on" | "once"))?;
    matches!(call.argument(0)?.string()?, "close" | "finish").then_some(call.argument(1)?)
}

fn closing_calls<'a>(cx: &Context<'a>, code: Node<'a>, depth: usize) -> Vec<Node<'a>> {
    let closes = |call: &Call<'a>| {
        let functions = cx.program.functions(call.callee);
        let is_named_so = words(name_of(call)).first().is_some_and(|verb| CLOSING.contains(&verb.as_str()));
        // A function of the project's own that closes the server is judged by what else it does.
        let closes_peer =
            |function: &Node<'a>| function.descendants().filter_map(Node::call).any(|inner| is_on_peer(cx, &inner));
        if is_named_so && !functions.iter().any(closes_peer) {
            return !is_on_peer(cx, call);
        }
        depth < MAX_DEPTH && functions.into_iter().any(|function| !closing_calls(cx, function, depth + 1).is_empty())
    };
    let calls = code.descendants().filter_map(Node::call).filter(|call| !needs_a_session(call, code));
    calls.filter(closes).map(|call| call.callee).collect()
}

/// Whether this is a method of the server, its transport or the response, which a parked handler does without.
fn is_on_peer<'a>(cx: &Context<'a>, call: &Call<'a>) -> bool {
    let Some((receiver, "close" | "end")) = call.method() else { return false };
    let last_word = words(receiver.text()).pop().unwrap_or_default();
    cx.sdk_path(receiver).is_some() || ["res", "response", "server", "transport"].contains(&last_word.as_str())
}

/// Whether the call is made only for a session's id, which a new client's transport does not have.
fn needs_a_session<'a>(call: &Call<'a>, code: Node<'a>) -> bool {
    let is_id = |node: Node<'a>| {
        let value = node.binding().and_then(|name| name.inside("variable_declarator")?.field("value")).unwrap_or(node);
        value.member().is_some_and(|(_, name)| name == "sessionId")
    };
    let around = call.node.ancestors().take_while(|outer| *outer != code);
    let conditions = around.filter_map(|outer| outer.field("condition"));
    conditions.chain(call.arguments.iter().copied()).flat_map(Node::descendants).any(is_id)
}

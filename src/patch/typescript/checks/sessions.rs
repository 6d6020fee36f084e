//! Work that waits for the handshake, and state that is kept under a session's id. New clients have neither.

use std::collections::BTreeSet;

use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED, MCP_SESSION_ID_REMOVED};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::callbacks::{Keyed, receiving};
use crate::patch::typescript::rewrites::clients::hooks::{self, Work};
use crate::patch::typescript::rewrites::clients::{Served, serving};
use crate::patch::typescript::rewrites::flow::{Flow, uses_of};

const CREDENTIALS: [&str; 6] = ["token", "authorization", "credential", "apikey", "api_key", "userid"];
const TABLE_METHODS: [&str; 5] = ["get", "set", "has", "add", "delete"];

pub(crate) fn report<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>], flow: &Flow<'a>, served: &Served<'a>) {
    handshake(cx, handlers, served);
    sessions(cx, flow);
}

fn handshake<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>], served: &Served<'a>) {
    let mut sites: Vec<_> = hooks::find(cx).into_iter().map(|hook| (hook.access, hook.work)).collect();
    for handler in hooks::handshake_handlers(handlers) {
        sites.extend(handler.call.argument(1).map(|callback| (handler.call.callee, hooks::work_of(cx, callback))));
    }
    sites.retain(|(at, _)| !served.contains(at));
    for (at, work) in sites {
        let message = "New clients send no handshake, so this never runs for them.";
        if work == Work::Logs {
            cx.warn(&INITIALIZE_HANDSHAKE_REMOVED, at, message);
        } else {
            let advice = "Do the work when the server is built, or in each request.";
            cx.partial(&INITIALIZE_HANDSHAKE_REMOVED, at, format!("{message} {advice}"));
        }
    }
}

fn sessions<'a>(cx: &mut Context<'a>, flow: &Flow<'a>) {
    let reads = flow.reads.iter().filter(|(read, name)| *name == "sessionId" && is_product(read.file()));
    for (read, _) in reads {
        // On stdio no client ever had an id, and the process is the session.
        if serving::is_stdio_only(cx) {
            return;
        }
        if becomes_a_key(cx, *read) {
            let message = "New clients have no session id, so they would all share what is kept under it. \
                Give each a handle to pass back.";
            cx.partial(&EXPLICIT_STATE_HANDLES, *read, message);
        } else {
            cx.warn(&MCP_SESSION_ID_REMOVED, *read, "`sessionId` is `undefined` for new clients.");
        }
    }
}

/// Follows the id through texts and the project's functions, to an index or to a call that may keep it.
fn becomes_a_key<'a>(cx: &Context<'a>, read: Node<'a>) -> bool {
    let (mut pending, mut seen) = (uses_of(read), BTreeSet::new());
    while let Some(id) = pending.pop() {
        let outer = id.wrapped();
        let Some(parent) = outer.parent() else { continue };
        if !seen.insert(id) {
            continue;
        }
        if outer.role() == "index" {
            return true;
        }
        if let Some((call, position)) = outer.passed().filter(|(call, _)| !hooks::is_log(call)) {
            let functions = targets(cx, &call);
            if functions.is_empty() {
                return true;
            }
            for parameter in functions.into_iter().filter_map(|function| receiving(function, position)) {
                // A constructor's parameter can be a field as well.
                if call.is_new || !parameter.is("identifier") || parameter.references().into_iter().any(is_stored) {
                    return true;
                }
                pending.extend(parameter.references());
            }
        } else if parent.token("??").or(parent.token("||")).is_some() {
            pending.push(parent);
        } else if let Some(text) = text_around(outer) {
            pending.extend((!has_credentials(text)).then_some(text));
        } else if parent.is("variable_declarator") {
            pending.extend(parent.field("name").map(Node::references).unwrap_or_default());
        } else if parent.is("return_statement") || outer.role() == "body" {
            pending
                .extend(id.function().map(|function| cx.callers(function)).into_iter().flatten().map(|call| call.node));
        }
    }
    false
}

/// Whether this goes into a variable or an object, other than one for a log, where its trail ends.
fn is_stored(id: Node<'_>) -> bool {
    let object = id.inside("pair").unwrap_or(id).inside("object");
    let is_logged = |object: Node<'_>| object.passed().is_some_and(|(call, _)| hooks::is_log(&call));
    let is_assigned = id.role() == "right" && id.inside("assignment_expression").is_some();
    is_assigned || object.is_some_and(|object| !is_logged(object))
}

/// The project's functions that a call may run. Through an interface, that is every method of its name.
fn targets<'a>(cx: &Context<'a>, call: &Call<'a>) -> Vec<Node<'a>> {
    let mut functions = cx.program.functions(call.callee);
    let is_foreign = cx.program.values(call.callee).iter().any(|value| matches!(value, Value::External { .. }));
    if let Some((_, name)) = call.method().filter(|(_, name)| !is_foreign && !TABLE_METHODS.contains(name)) {
        let files = cx.program.files_containing(&[name]).into_iter().filter(|file| is_product(file));
        let entries = files.flat_map(|file| file.spelled(name)).filter_map(Node::parent);
        let values = entries.filter(|entry| entry.key() == Some(name)).map(|entry| entry.entry_value().bare());
        functions.extend(values.filter(|value| value.is_function()));
    }
    functions.retain(|function| function.field("body").is_some());
    functions
}

/// The template or the sum of which this is a part.
fn text_around(part: Node<'_>) -> Option<Node<'_>> {
    let is_joined = |outer: &Node<'_>| {
        matches!(outer.kind(), "template_substitution" | "template_string") || outer.token("+").is_some()
    };
    part.ancestors().take_while(is_joined).last()
}

/// A key with the caller's credentials in it still keeps callers apart.
fn has_credentials(text: Node<'_>) -> bool {
    let names = text.descendants().filter(|node| node.kind().ends_with("identifier"));
    names.map(|name| name.text().to_lowercase()).any(|name| CREDENTIALS.iter().any(|word| name.ends_with(word)))
}

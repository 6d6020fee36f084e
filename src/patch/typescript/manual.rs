//! What goes on working for old clients and fails for new ones: calls back to the client, the handshake and sessions.

use super::Context;
use super::flow::Flow;
use super::handlers::Keyed;
use crate::finding::Rule;
use crate::finding::shared_rules::{
    EXPLICIT_STATE_HANDLES, INCLUDECONTEXT_VALUES_DEPRECATED, INITIALIZE_HANDSHAKE_REMOVED, LOGGING_DEPRECATED,
    MCP_SESSION_ID_REMOVED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY, ROOTS_DEPRECATED, SAMPLING_DEPRECATED,
};
use crate::lang::typescript::{Call, Node, Value};

/// The server's method, the request that it sends, and the deprecation that it falls under.
static CLIENT_CALLS: [(&str, &str, Option<&Rule>); 5] = [
    ("elicitInput", "elicitation/create", None),
    ("createMessage", "sampling/createMessage", Some(&SAMPLING_DEPRECATED)),
    ("requestSampling", "sampling/createMessage", Some(&SAMPLING_DEPRECATED)),
    ("listRoots", "roots/list", Some(&ROOTS_DEPRECATED)),
    ("ping", "ping", None),
];

pub(super) fn report<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>], flow: &Flow<'a>) {
    client_calls(cx, flow);
    handshake(cx, handlers);
    sessions(cx, flow);
    logging(cx, handlers);
}

/// The calls of `method` on a server, outside the tests.
pub(super) fn server_calls<'a>(cx: &Context<'a>, method: &str) -> Vec<Call<'a>> {
    let is_on_server = |receiver: Node<'a>| {
        cx.is_server(receiver)
            || receiver.member().is_some_and(|(_, name)| name == "mcpReq")
            || is_untraced_server(cx, receiver)
    };
    let calls = cx.program.calls_to(method).into_iter().filter(|call| !call.node.file().is_test());
    calls.filter(|call| call.method().is_some_and(|(receiver, _)| is_on_server(receiver))).collect()
}

/// `x.server`, where nothing shows what `x` is: the usual way from an `McpServer` to its low-level server.
fn is_untraced_server<'a>(cx: &Context<'a>, receiver: Node<'a>) -> bool {
    receiver.bare().member().is_some_and(|(_, name)| name == "server")
        && cx.program.values(receiver) == [Value::Unknown]
}

fn client_calls<'a>(cx: &mut Context<'a>, flow: &Flow<'a>) {
    let sends = flow
        .reads
        .iter()
        .filter(|(_, name)| *name == "sendRequest")
        .flat_map(|(read, _)| uses_of(*read))
        .filter_map(Node::called);
    let mut general: Vec<_> = sends.collect();
    // Far more code calls some `request()` or `send()` than names one of these methods.
    let quoted = ["\"ping\"", "'ping'", "elicitation/create", "sampling/createMessage", "roots/list"];
    if cx.program.mentions(&quoted) {
        general.extend(["request", "send"].iter().flat_map(|name| server_calls(cx, name)));
    }
    let method_of = |cx: &Context<'a>, call: &Call<'a>| match cx
        .program
        .members(&cx.program.values(call.argument(0)?), "method")[..]
    {
        [Value::Literal(method), ..] => method.string(),
        _ => None,
    };
    for (index, (name, method, deprecation)) in CLIENT_CALLS.iter().enumerate() {
        let is_first = CLIENT_CALLS[..index].iter().all(|(_, earlier, _)| earlier != method);
        let written_out = general.iter().filter(|call| is_first && method_of(cx, call) == Some(method)).cloned();
        for call in server_calls(cx, name).into_iter().chain(written_out).collect::<Vec<_>>() {
            let instead = if *method == "ping" {
                "Treat a closed connection as the sign that the client is gone."
            } else {
                "Return `inputRequired(…)` from the handler instead."
            };
            cx.partial(
                &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
                call.callee,
                format!("This sends `{method}` to the client, which fails for new clients. {instead}"),
            );
            if let Some(rule) = deprecation {
                cx.report(rule, call.callee, format!("`{method}` is deprecated."));
            }
            let context = call
                .node
                .descendants()
                .filter_map(|it| it.property("includeContext"))
                .find(|it| it.string().is_some_and(|value| value != "none"));
            if let Some(value) = context {
                cx.report(
                    &INCLUDECONTEXT_VALUES_DEPRECATED,
                    value,
                    format!("`includeContext: {}` is deprecated.", value.text()),
                );
            }
        }
    }
    for call in cx.constructions("UrlElicitationRequiredError").into_iter().filter(|call| !call.node.file().is_test()) {
        cx.partial(
            &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
            call.callee,
            "New clients do not get this error. Return `inputRequired(…)` with `inputRequired.elicitUrl(…)` instead.",
        );
    }
}

/// The expressions that hold what an access or a pattern's entry reads.
fn uses_of(read: Node<'_>) -> Vec<Node<'_>> {
    let holder = match read.inside("object_pattern") {
        Some(_) => Some(read.entry_target()),
        None => read
            .ancestors()
            .find(|it| !matches!(it.kind(), "binary_expression" | "non_null_expression" | "as_expression"))
            .filter(|it| it.is("variable_declarator"))
            .and_then(|it| it.field("name")),
    };
    holder.map_or(vec![read], Node::references)
}

fn handshake<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
    let is_on_server = |access: &Node<'a>| {
        !access.file().is_test() && access.first().is_some_and(|it| cx.is_server(it) || is_untraced_server(cx, it))
    };
    let hooks = cx
        .program
        .accesses("oninitialized")
        .into_iter()
        .filter(is_on_server)
        .filter_map(|access| Some((access, access.assigned()?)));
    let keyed = handlers.iter().filter(|it| matches!(it.method.as_str(), "initialize" | "notifications/initialized"));
    for (at, callback) in
        hooks.chain(keyed.filter_map(|it| Some((it.call.callee, it.call.argument(1)?)))).collect::<Vec<_>>()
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
    for call in
        ["getClientCapabilities", "getClientVersion"].iter().flat_map(|name| server_calls(cx, name)).collect::<Vec<_>>()
    {
        cx.warn(
            &INITIALIZE_HANDSHAKE_REMOVED,
            call.callee,
            "This may be `undefined` for new clients. In a handler, read `mcpReq.envelope` from the context.",
        );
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
    let mut steps =
        callback.descendants().filter(|it| it.kind().ends_with("assignment_expression") || it.is("call_expression"));
    callback.bare().is_function() && steps.all(is_harmless)
}

fn sessions<'a>(cx: &mut Context<'a>, flow: &Flow<'a>) {
    let is_key = |it: &Node<'_>| {
        let outer = std::iter::once(*it)
            .chain(it.ancestors().take_while(|it| it.token("??").or(it.token("||")).is_some()))
            .last()
            .unwrap_or(*it);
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

/// One finding for each file is enough to plan the work.
fn logging<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
    let levels = handlers.iter().filter(|it| it.method == "logging/setLevel").map(|it| it.call.clone());
    let mut sites: Vec<_> =
        server_calls(cx, "sendLoggingMessage").into_iter().chain(levels).map(|call| call.callee).collect();
    sites.sort();
    sites.dedup_by_key(|site| site.file());
    for site in sites {
        let message = "This file uses protocol logging, which is deprecated. \
            New clients get messages only when a request asks for them.";
        cx.report(&LOGGING_DEPRECATED, site, message);
    }
}

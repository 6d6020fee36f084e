//! Node that leans on a session or on the handshake, neither of which a new client has.

use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED, MCP_SESSION_ID_REMOVED};
use crate::finding::{Owner, Severity};
use crate::lang::go::{Node, Symbol, Type};
use crate::patch::go::context::Context;
use crate::patch::go::usage::Usage;

/// How many variables and calls a value is followed through.
const MAX_HOPS: usize = 4;

pub(super) fn check<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    let serves_http = !usage.http_servers().is_empty();
    check_handshake_hooks(usage, cx);
    // A stdio process has one client for its whole life, in either era.
    if serves_http || !usage.serves_stdio() {
        check_state(usage, cx);
    }
    if serves_http {
        check_header(usage, cx);
    }
}

fn check_handshake_hooks<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    for site in usage.served_uses(&usage.sdk.roles.handshake_hook) {
        let hook = site.assigned().or_else(|| site.call()?.arguments().first().copied()).and_then(Node::definition);
        if !hook.is_some_and(only_logs) {
            let message = "This hook runs on the handshake, so it never runs for a new client.";
            let finding = usage.finding(&INITIALIZE_HANDSHAKE_REMOVED, site, message);
            cx.draft.report(finding.owner(Owner::Application));
        }
    }
}

fn check_state<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    let mut report = |site: Node<'p>, message: &str| {
        cx.draft.report(usage.finding(&EXPLICIT_STATE_HANDLES, site, message).severity(Severity::Breaking));
    };
    let ids = usage.served_uses(&usage.sdk.roles.session_id).into_iter().filter_map(Node::call);
    for id in ids.filter(|id| !in_session_hook(*id) && matters(*id, MAX_HOPS)) {
        report(id, "Over HTTP the session id is empty for every new client, so they all share what is kept under it.");
    }
    for site in usage.served_uses(&usage.sdk.roles.session_content) {
        report(site, "This is added to one session, which a new client over HTTP does not have.");
    }
    for key in usage.served_uses(&["mcp.ServerSession"]).into_iter().filter_map(as_map_key) {
        report(
            key,
            "Over HTTP each request of a new client has a session of its own, so what is kept under one is lost.",
        );
    }
    let handlers = usage.served_uses(&["mcp.NewStreamableHTTPHandler"]).into_iter();
    let builders = handlers.filter_map(|site| site.call()?.arguments().first()?.definition());
    for variable in builders.flat_map(|builder| per_server_state(usage, builder)) {
        report(
            variable,
            "This variable belongs to one server, and for new clients a server is built for each request.",
        );
    }
}

/// The application's own middleware that reads the session header from a request.
fn check_header<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    let is_header = |name: &Node<'p>| {
        name.origin().string().is_some_and(|name| name.eq_ignore_ascii_case("mcp-session-id"))
            || name.symbol().is_some_and(|symbol| usage.is(symbol, "server.HeaderKeySessionID"))
    };
    let of_request = |get: &Node<'p>| {
        let owner = get.field("operand").and_then(Node::owner);
        matches!(owner, Some(Type::Foreign(Symbol { package: "net/http", name: "Request" })))
    };
    let reads = usage.named("Get").filter(|get| !get.source.is_test()).filter_map(|get| Some((get, get.call()?)));
    for (_, read) in reads.filter(|(get, call)| call.arguments().first().is_some_and(is_header) && of_request(get)) {
        let finding = |message: &str| usage.finding(&MCP_SESSION_ID_REMOVED, read, message).owner(Owner::Application);
        let copies = read.target().and_then(Node::references).unwrap_or_default();
        if copies.into_iter().chain([read]).any(is_demanded) {
            let message = "A request without this header is refused, and new clients never send it.";
            cx.draft.report(finding(message).severity(Severity::Breaking));
        } else if matters(read, MAX_HOPS) {
            cx.draft.report(finding("The application acts on this header, which new clients never send.").inferred());
        }
    }
}

/// `if id == "" { http.Error(…) }`, unless that is only for a method that new clients do not use.
fn is_demanded<'p>(id: Node<'p>) -> bool {
    let mut branches = id.ancestors().filter(|code| matches!(code.kind(), "if_statement" | "expression_case"));
    let is_old_only = |branch: Node<'p>| {
        let test = branch.field("condition").or(branch.field("value")).map_or("", Node::text);
        ["MethodGet", "MethodDelete", "\"GET\"", "\"DELETE\""].iter().any(|method| test.contains(method))
    };
    let refuses = |branch: Node<'p>| {
        let body = branch.field("consequence").filter(|body| !body.contains(id)).map_or("", Node::text);
        body.contains("return")
            && ["http.Error(", "StatusBadRequest", "StatusUnauthorized"].iter().any(|it| body.contains(it))
    };
    id.parent().is_some_and(|test| test.text().ends_with("== \"\""))
        && id.ancestors().find(|code| code.is("if_statement")).is_some_and(refuses)
        && !branches.any(is_old_only)
}

/// Whether a value is used for anything but logging.
fn matters(value: Node<'_>, hops: usize) -> bool {
    let flows_on = |name: Option<Node<'_>>| {
        let uses = name.filter(|_| hops > 0).and_then(Node::references);
        uses.is_none_or(|uses| uses.into_iter().any(|it| it.assigned().is_none() && matters(it, hops - 1)))
    };
    let mut calls = value.ancestors().take_while(|code| !code.is_function()).filter(|it| it.is("call_expression"));
    if calls.any(is_logging) {
        return false;
    }
    if let Some(target) = value.target() {
        return flows_on(
            target
                .of_kind("identifier")
                .map(|name| name.declaration().filter(|_| is_reassigned(value)).unwrap_or(name)),
        );
    }
    match value.argument_of() {
        Some((call, position)) => {
            let callee = call.field("function").and_then(Node::definition);
            flows_on(callee.and_then(|callee| callee.parameter_names().get(position).copied()))
        }
        None => !guards_only_logging(value),
    }
}

fn is_reassigned(value: Node<'_>) -> bool {
    value.ancestors().nth(1).is_some_and(|statement| statement.is("assignment_statement"))
}

/// `if id != "" { log… }`
fn guards_only_logging(value: Node<'_>) -> bool {
    let statement = value.ancestors().find(|code| code.kind() != "binary_expression");
    let branch = statement.filter(|it| it.field("alternative").is_none()).and_then(|it| it.field("consequence"));
    branch.is_some_and(only_logs)
}

fn is_logging(call: Node<'_>) -> bool {
    const VERBS: &[&str] = &["Print", "Fprint", "Debug", "Info", "Warn", "Error", "Trace", "Log", "SetAttributes"];
    let Some(function) = call.field("function") else { return false };
    let is_logger = |text: &str| ["log", "zap", "otel"].iter().any(|word| text.to_ascii_lowercase().contains(word));
    match function.symbol() {
        Some(symbol) if symbol.package == "fmt" => {
            symbol.name.starts_with("Print") || symbol.name.starts_with("Fprint")
        }
        Some(symbol) if is_logger(symbol.package.rsplit('/').next().unwrap_or_default()) => true,
        Some(symbol) if symbol.package.contains("opentelemetry") => true,
        _ => {
            let name = function.last_name().map_or("", Node::text);
            let on_logger = function.field("operand").is_some_and(|operand| is_logger(operand.text()));
            on_logger || VERBS.iter().any(|verb| name.starts_with(verb) && !name.starts_with("Login"))
        }
    }
}

/// Whether a function or block changes nothing outside itself, and calls only to log or to read.
fn only_logs(body: Node<'_>) -> bool {
    body.descendants().all(|code| match code.kind() {
        "expression_statement" => code.first().is_some_and(is_logging),
        "assignment_statement" | "inc_statement" | "dec_statement" => written_variable(code).is_some_and(|name| {
            name.parent().is_some_and(|it| it.kind() != "parameter_declaration") && body.contains(name)
        }),
        "go_statement" | "send_statement" => false,
        "return_statement" => body.is_function(),
        _ => true,
    })
}

/// The declaration of the variable that a statement stores into.
fn written_variable(statement: Node<'_>) -> Option<Node<'_>> {
    let target = statement.field("left").unwrap_or(statement).first()?;
    std::iter::successors(Some(target), |code| code.field("operand")).last()?.declaration()
}

/// These hooks run only for clients that have a session.
fn in_session_hook(code: Node<'_>) -> bool {
    let registered_by = code.function().and_then(|hook| hook.argument_of()?.0.field("function")?.last_name());
    registered_by.is_some_and(|name| matches!(name.text(), "AddOnRegisterSession" | "AddOnUnregisterSession"))
}

fn as_map_key(written: Node<'_>) -> Option<Node<'_>> {
    let pointer = written.parent()?;
    pointer.parent().filter(|map| map.is("map_type") && map.field("key") == Some(pointer))
}

/// Variables that `get`, or a function that it calls, declares beside a new server and changes from a closure.
fn per_server_state<'p>(usage: &Usage<'p>, get: Node<'p>) -> Vec<Node<'p>> {
    let calls = get.descendants().filter(|code| code.is("call_expression"));
    let callees = calls.filter_map(|call| call.field("function")?.definition());
    let servers = usage.served_uses(&["mcp.NewServer"]);
    let mut state = Vec::new();
    for builder in callees.chain([get]).filter(|builder| servers.iter().any(|it| it.function() == Some(*builder))) {
        let stores = builder
            .descendants()
            .filter(|it| matches!(it.kind(), "assignment_statement" | "inc_statement" | "dec_statement"));
        for store in stores.filter(|store| store.function() != Some(builder)) {
            let variable =
                written_variable(store).filter(|it| builder.field("body").is_some_and(|body| body.contains(*it)));
            state.extend(variable.filter(|it| it.function() == Some(builder) && !state.contains(it)));
        }
    }
    state
}

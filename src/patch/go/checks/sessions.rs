//! Node that leans on a session or on the handshake, neither of which a new client has.

use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, MCP_SESSION_ID_REMOVED};
use crate::finding::{Owner, Severity};
use crate::lang::go::{Node, Symbol, Type};
use crate::lang::words::words;
use crate::patch::go::context::Context;
use crate::patch::go::logging::{is_logging, only_logs, written_variable};
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::{Usage, is_generated};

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
    // An earlier run has put every server that takes options through the helper.
    let is_served = usage.sdk.is(&GO_SDK)
        && usage.servers_with_options().is_empty()
        && usage.sources.iter().any(|source| is_generated(*source));
    for site in usage.handshake_hooks() {
        if !is_served && !cx.is_resolved(site) {
            cx.draft.report(usage.handshake_finding(site));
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
    for variable in usage.builders_per_request().into_iter().flat_map(|builder| per_server_state(usage, builder)) {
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
    if calls.any(is_logging) || is_joined_with_credentials(value) {
        return false;
    }
    // A getter passes the question on to its callers.
    if let Some(getter) = value.inside("expression_list").and_then(|list| list.inside("return_statement")?.function()) {
        let callers = getter.function_mentions();
        let still_matters = |mention: Node<'_>| mention.call().is_none_or(|call| matters(call, hops - 1));
        return hops == 0 || callers.is_empty() || callers.into_iter().any(still_matters);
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

/// `id + ":" + token` keeps callers apart even when the id is empty.
fn is_joined_with_credentials(value: Node<'_>) -> bool {
    const CREDENTIALS: [&str; 5] = ["token", "credential", "credentials", "authorization", "secret"];
    let sum = value.ancestors().take_while(|node| node.is("binary_expression") && node.token("+").is_some()).last();
    let is_format =
        |call: &Node<'_>| call.field("function").and_then(Node::symbol).is_some_and(|symbol| symbol.name == "Sprintf");
    let key = sum.or(value.argument_of().map(|(call, _)| call).filter(is_format));
    let mut names =
        key.into_iter().flat_map(Node::descendants).filter_map(Node::last_name).filter(|name| !value.contains(*name));
    names.any(|name| words(name.text()).last().is_some_and(|word| CREDENTIALS.contains(&word.as_str())))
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

/// These hooks run only for clients that have a session.
fn in_session_hook(code: Node<'_>) -> bool {
    let registered_by = code.function().and_then(|hook| hook.argument_of()?.0.field("function")?.last_name());
    registered_by.is_some_and(|name| matches!(name.text(), "AddOnRegisterSession" | "AddOnUnregisterSession"))
}

fn as_map_key(written: Node<'_>) -> Option<Node<'_>> {
    let pointer = written.parent()?;
    pointer.parent().filter(|map| map.is("map_type") && map.field("key") == Some(pointer))
}

/// Variables that a function declares beside a new server, and changes from a closure.
fn per_server_state<'p>(usage: &Usage<'p>, builder: Node<'p>) -> Vec<Node<'p>> {
    if !usage.served_uses(&usage.sdk.roles.server).iter().any(|server| server.function() == Some(builder)) {
        return Vec::new();
    }
    let is_store = |node: &Node<'p>| matches!(node.kind(), "assignment_statement" | "inc_statement" | "dec_statement");
    let is_local = |name: &Node<'p>| {
        name.function() == Some(builder) && builder.field("body").is_some_and(|body| body.contains(*name))
    };
    let in_closures = builder.descendants().filter(is_store).filter(|store| store.function() != Some(builder));
    in_closures.filter_map(written_variable).filter(is_local).collect()
}

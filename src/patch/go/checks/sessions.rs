//! Code that leans on a session or on the handshake, neither of which a new client has.

use crate::finding::shared_rules::{EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED, MCP_SESSION_ID_REMOVED};
use crate::finding::{Owner, Severity};
use crate::lang::go::{Code, Symbol, Type};
use crate::patch::go::changes::Changes;
use crate::patch::go::usage::Usage;

/// How many variables and calls a value is followed through.
const MAX_HOPS: usize = 4;

const SESSION_IDS: &[&str] = &["mcp.ServerSession.ID", "server.*.SessionID"];
const SESSION_CONTENTS: &[&str] = &[
    "server.*.AddSessionTool",
    "server.*.AddSessionTools",
    "server.*.SetSessionTools",
    "server.*.AddSessionResource",
    "server.*.AddSessionResources",
    "server.*.AddSessionResourceTemplate",
    "server.*.AddSessionResourceTemplates",
];
const HANDSHAKE_HOOKS: &[&str] =
    &["mcp.ServerOptions.InitializedHandler", "server.*.AddBeforeInitialize", "server.*.AddAfterInitialize"];

pub(super) fn check<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    let serves_http = !usage.http_servers().is_empty();
    check_handshake_hooks(usage, changes);
    // A stdio process has one client for its whole life, in either era.
    if serves_http || !usage.serves_stdio() {
        check_state(usage, changes);
    }
    if serves_http {
        check_header(usage, changes);
    }
}

fn check_handshake_hooks<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    for site in usage.served_uses(HANDSHAKE_HOOKS) {
        let hook = site.assigned().or_else(|| site.call()?.arguments().first().copied()).and_then(Code::definition);
        if !hook.is_some_and(only_logs) {
            let message = "This hook runs on the handshake, so it never runs for a new client.";
            let finding = usage.finding(&INITIALIZE_HANDSHAKE_REMOVED, site, message);
            changes.report(finding.owner(Owner::Application));
        }
    }
}

fn check_state<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    let mut report = |site: Code<'p>, message: &str| {
        changes.report(usage.finding(&EXPLICIT_STATE_HANDLES, site, message).severity(Severity::Breaking));
    };
    let ids = usage.served_uses(SESSION_IDS).into_iter().filter_map(Code::call);
    for id in ids.filter(|id| !in_session_hook(*id) && matters(*id, MAX_HOPS)) {
        report(id, "Over HTTP the session id is empty for every new client, so they all share what is kept under it.");
    }
    for site in usage.served_uses(SESSION_CONTENTS) {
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
fn check_header<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    let is_header = |name: &Code<'p>| {
        name.origin().string().is_some_and(|name| name.eq_ignore_ascii_case("mcp-session-id"))
            || name.symbol().is_some_and(|symbol| usage.is(symbol, "server.HeaderKeySessionID"))
    };
    let of_request = |get: &Code<'p>| {
        let owner = get.field("operand").and_then(Code::owner);
        matches!(owner, Some(Type::Foreign(Symbol { package: "net/http", name: "Request" })))
    };
    let reads = usage.named("Get").filter(|get| !get.source.is_test()).filter_map(|get| Some((get, get.call()?)));
    for (_, read) in reads.filter(|(get, call)| call.arguments().first().is_some_and(is_header) && of_request(get)) {
        let finding = |message: &str| usage.finding(&MCP_SESSION_ID_REMOVED, read, message).owner(Owner::Application);
        let copies = read.target().and_then(Code::references).unwrap_or_default();
        if copies.into_iter().chain([read]).any(is_demanded) {
            let message = "A request without this header is refused, and new clients never send it.";
            changes.report(finding(message).severity(Severity::Breaking));
        } else if matters(read, MAX_HOPS) {
            changes.report(finding("The application acts on this header, which new clients never send.").inferred());
        }
    }
}

/// `if id == "" { http.Error(…) }`, unless that is only for a method that new clients do not use.
fn is_demanded<'p>(id: Code<'p>) -> bool {
    let mut branches = id.ancestors().filter(|code| matches!(code.kind(), "if_statement" | "expression_case"));
    let is_old_only = |branch: Code<'p>| {
        let test = branch.field("condition").or(branch.field("value")).map_or("", Code::text);
        ["MethodGet", "MethodDelete", "\"GET\"", "\"DELETE\""].iter().any(|method| test.contains(method))
    };
    let refuses = |branch: Code<'p>| {
        let body = branch.field("consequence").filter(|body| !body.encloses(id)).map_or("", Code::text);
        body.contains("return")
            && ["http.Error(", "StatusBadRequest", "StatusUnauthorized"].iter().any(|it| body.contains(it))
    };
    id.parent().is_some_and(|test| test.text().ends_with("== \"\""))
        && id.ancestors().find(|code| code.kind() == "if_statement").is_some_and(refuses)
        && !branches.any(is_old_only)
}

/// Whether a value is used for anything but logging.
fn matters(value: Code<'_>, hops: usize) -> bool {
    let flows_on = |name: Option<Code<'_>>| {
        let uses = name.filter(|_| hops > 0).and_then(Code::references);
        uses.is_none_or(|uses| uses.into_iter().any(|it| it.assigned().is_none() && matters(it, hops - 1)))
    };
    let mut calls =
        value.ancestors().take_while(|code| !code.is_function()).filter(|it| it.kind() == "call_expression");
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
            let callee = call.field("function").and_then(Code::definition);
            flows_on(callee.and_then(|callee| callee.parameter_names().get(position).copied()))
        }
        None => !guards_only_logging(value),
    }
}

fn is_reassigned(value: Code<'_>) -> bool {
    value.ancestors().nth(1).is_some_and(|statement| statement.kind() == "assignment_statement")
}

/// `if id != "" { log… }`
fn guards_only_logging(value: Code<'_>) -> bool {
    let statement = value.ancestors().find(|code| code.kind() != "binary_expression");
    let branch = statement.filter(|it| it.field("alternative").is_none()).and_then(|it| it.field("consequence"));
    branch.is_some_and(only_logs)
}

fn is_logging(call: Code<'_>) -> bool {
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
            let name = function.last_name().map_or("", Code::text);
            let on_logger = function.field("operand").is_some_and(|operand| is_logger(operand.text()));
            on_logger || VERBS.iter().any(|verb| name.starts_with(verb) && !name.starts_with("Login"))
        }
    }
}

/// Whether a function or block changes nothing outside itself, and calls only to log or to read.
fn only_logs(body: Code<'_>) -> bool {
    body.descendants().all(|code| match code.kind() {
        "expression_statement" => code.first_part().is_some_and(is_logging),
        "assignment_statement" | "inc_statement" | "dec_statement" => written_variable(code).is_some_and(|name| {
            name.parent().is_some_and(|it| it.kind() != "parameter_declaration") && body.encloses(name)
        }),
        "go_statement" | "send_statement" => false,
        "return_statement" => body.is_function(),
        _ => true,
    })
}

/// The declaration of the variable that a statement stores into.
fn written_variable(statement: Code<'_>) -> Option<Code<'_>> {
    let target = statement.field("left").unwrap_or(statement).first_part()?;
    std::iter::successors(Some(target), |code| code.field("operand")).last()?.declaration()
}

/// These hooks run only for clients that have a session.
fn in_session_hook(code: Code<'_>) -> bool {
    let registered_by = code.function().and_then(|hook| hook.argument_of()?.0.field("function")?.last_name());
    registered_by.is_some_and(|name| matches!(name.text(), "AddOnRegisterSession" | "AddOnUnregisterSession"))
}

fn as_map_key(written: Code<'_>) -> Option<Code<'_>> {
    let pointer = written.parent()?;
    pointer.parent().filter(|map| map.kind() == "map_type" && map.field("key") == Some(pointer))
}

/// Variables that `get`, or a function that it calls, declares beside a new server and changes from a closure.
fn per_server_state<'p>(usage: &Usage<'p>, get: Code<'p>) -> Vec<Code<'p>> {
    let calls = get.descendants().filter(|code| code.kind() == "call_expression");
    let callees = calls.filter_map(|call| call.field("function")?.definition());
    let servers = usage.served_uses(&["mcp.NewServer"]);
    let mut state = Vec::new();
    for builder in callees.chain([get]).filter(|builder| servers.iter().any(|it| it.function() == Some(*builder))) {
        let stores = builder
            .descendants()
            .filter(|it| matches!(it.kind(), "assignment_statement" | "inc_statement" | "dec_statement"));
        for store in stores.filter(|store| store.function() != Some(builder)) {
            let variable =
                written_variable(store).filter(|it| builder.field("body").is_some_and(|body| body.encloses(*it)));
            state.extend(variable.filter(|it| it.function() == Some(builder) && !state.contains(it)));
        }
    }
    state
}

//! Tells the work that a route does for a session, which 2026-07-28 requests can skip, from what they must pass.

use super::conditions::{Conditions, Guard};
use super::connection::Kind;
use super::guards::{self, CHECKING_WORDS};
use super::repeatable::LOGGING_METHODS;
use super::syntax::{self, plain};
use crate::finding::shared_rules::MCP_SESSION_ID_REMOVED;
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::Context;

/// Calls that read a header, a table or the clock, or that forget an entry.
const BOOKKEEPING: [&str; 9] =
    ["get", "has", "header", "delete", "keys", "now", "isArray", "toString", "isInitializeRequest"];

pub(super) fn is_transport<'a>(cx: &Context<'a>, expr: Node<'a>) -> bool {
    [Kind::NodeHttp, Kind::FetchHttp].iter().any(|kind| cx.holds(expr, kind.class()))
}

fn is_peer<'a>(cx: &Context<'a>, expr: Node<'a>) -> bool {
    is_transport(cx, expr) || cx.is_server(expr)
}

fn is_logging(call: &Call<'_>) -> bool {
    LOGGING_METHODS.contains(&syntax::callee_name(call))
}

pub(super) fn is_log(statement: Node<'_>) -> bool {
    statement.is("expression_statement") && statement.first().and_then(Node::call).is_some_and(|call| is_logging(&call))
}

fn makes_an_id(call: &Call<'_>) -> bool {
    ["randomUUID", "uuid", "uuidv4", "nanoid"].contains(&syntax::callee_name(call))
}

/// Whether the statement only logs, keeps the table of sessions, or closes the transport and the server.
pub(super) fn is_bookkeeping<'a>(cx: &Context<'a>, statement: Node<'a>) -> bool {
    let holds_a_peer =
        |value: Node<'a>| syntax::immediate(value).any(|part| part.binding().is_some() && is_peer(cx, part));
    let is_harmless_call = |call: Call<'a>| match call.method() {
        Some((receiver, "close")) => is_peer(cx, receiver),
        Some((_, "on" | "once")) => {
            matches!(call.argument(0).and_then(Node::string), Some("close" | "finish"))
                && call.argument(1).is_some_and(Node::is_function)
        }
        Some((_, "set")) => call.argument(1).is_some_and(holds_a_peer),
        Some((_, "catch")) => true,
        _ if is_logging(&call) || makes_an_id(&call) => true,
        // A method of the project's own by such a name may do anything.
        _ => BOOKKEEPING.contains(&syntax::callee_name(&call)) && cx.program.functions(call.callee).is_empty(),
    };
    let is_harmless_write = |target: Node<'a>, value: Node<'a>| match target.member() {
        Some((owner, "onclose" | "onerror")) => is_transport(cx, owner) && value.is_function(),
        _ => is_transport(cx, target) || (target.is("subscript_expression") && holds_a_peer(value)),
    };
    let is_simple = matches!(statement.kind(), "expression_statement" | "lexical_declaration" | "variable_declaration");
    is_simple
        && statement.descendants().all(|node| match node.kind() {
            "call_expression" | "new_expression" => node.call().is_some_and(is_harmless_call),
            "assignment_expression" => node
                .field("left")
                .zip(node.field("right"))
                .is_some_and(|(target, value)| is_harmless_write(target, value)),
            "await_expression" => node.function() != statement.function(),
            "augmented_assignment_expression" | "update_expression" | "throw_statement" => false,
            _ => true,
        })
}

/// Whether the statement files or announces the id that the route has just made for a session.
pub(super) fn records_new_id(statement: Node<'_>) -> bool {
    let Some(call) = statement.of_kind("expression_statement").and_then(|statement| plain(statement.first()?).call())
    else {
        return false;
    };
    let is_new_id = |argument: &Node<'_>| {
        syntax::initializer(*argument).and_then(Node::call).is_some_and(|call| makes_an_id(&call))
    };
    let is_plain = |argument: &Node<'_>| is_new_id(argument) || argument.string().is_some();
    !is_check(&call) && call.arguments.iter().any(is_new_id) && call.arguments.iter().all(is_plain)
}

/// Whether this `if` turns a client away because the table of sessions is full.
pub(super) fn caps_sessions<'a>(cx: &Context<'a>, condition: Node<'a>) -> bool {
    let comparison = plain(condition);
    let table = match comparison.field("left").and_then(Node::member) {
        Some((table, "size")) => Some(table),
        Some((keys, "length")) => {
            keys.call().filter(|call| call.callee.text() == "Object.keys").and_then(|call| call.argument(0))
        }
        _ => None,
    };
    let is_transport = |value: &Value<'a>| matches!(value, Value::External { module, path, .. } if cx.sdk.owns(module) && path.ends_with("Transport()"));
    let holds_transports = |table: Node<'a>| {
        let entries = cx.program.elements(&cx.program.values(table));
        entries.iter().chain(&cx.program.members(&entries, "transport")).any(is_transport)
    };
    matches!(syntax::operator(comparison), ">" | ">=") && table.is_some_and(holds_transports)
}

fn is_check(call: &Call<'_>) -> bool {
    let name = syntax::callee_name(call).to_ascii_lowercase();
    CHECKING_WORDS.iter().any(|word| name.contains(word))
}

/// Names the first work of a branch that ran once for each session, and that new clients now take with every request.
pub(super) fn report_branch<'a>(cx: &mut Context<'a>, gate: &Guard<'a>) {
    let branch =
        gate.condition.parent().and_then(|test| test.field(if gate.needs { "consequence" } else { "alternative" }));
    let is_other_work = |statement: &Node<'a>| {
        let Some(call) = statement.first().map(plain).and_then(Node::call) else { return false };
        let wires = syntax::immediate(*statement).any(|part| part.binding().is_some() && is_peer(cx, part));
        !wires && !is_check(&call) && !is_bookkeeping(cx, *statement)
    };
    let mut statements =
        branch.into_iter().flat_map(Node::children).filter(|statement| statement.is("expression_statement"));
    if let Some(statement) = statements.find(is_other_work) {
        let message = "This ran once for each session. New clients have none, so it now runs for each of their requests. \
            If it is only for sessions, skip it when `isModernRequest` is true.";
        cx.warn(&MCP_SESSION_ID_REMOVED, statement, message);
    }
}

/// Names middleware that picks a rate limit by the session. All of a new client's requests then count as new sessions.
pub(super) fn report_limits<'a>(cx: &mut Context<'a>) {
    let conditions = Conditions::new(cx);
    let is_limiter = |node: Node<'a>| {
        let is_made_for_it = |value: &Value<'_>| matches!(value, Value::External { module, site: Some(_), .. } if module.contains("rate-limit"));
        node.binding().is_some() && cx.program.values(node).iter().any(is_made_for_it)
    };
    let choices = guards::middleware(&conditions).into_iter().flat_map(syntax::immediate);
    let tests = choices.filter_map(|choice| {
        let condition = choice.field("condition")?;
        let picks_a_limit = conditions.is_about_session(condition, 0) && choice.descendants().any(is_limiter);
        (picks_a_limit && !condition.text().contains("isModernRequest")).then_some(condition)
    });
    for test in tests.collect::<Vec<_>>() {
        let message = "This picks a rate limit by the session. New clients have none, so each of their requests counts as a new session. \
            Choose a limit for requests of which `isModernRequest` is true.";
        cx.partial(&MCP_SESSION_ID_REMOVED, test, message);
    }
}

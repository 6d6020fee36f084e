//! Lets 2026-07-28 requests take the path of `initialize`, through every check that stands on that path.
//!
//! ```diff
//! -if (isInitializeRequest(req.body)) {
//! +if (isInitializeRequest(req.body) || isModernRequest(req, req.body)) {
//! ```

use std::collections::BTreeSet;

use super::conditions::{Conditions, Guard, Request};
use super::guards;
use super::obstacle::Obstacle;
use super::requests::Requests;
use super::syntax::{self, MAX_HOPS, operator, plain};
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::compat::entry::{IS_MODERN_REQUEST, NAMES_REVISION};
use crate::patch::typescript::context::Context;

const UNCLEAR: &str =
    "This test admits `initialize`; whether it is safe to admit a request with no handshake could not be told.";

/// The guards that admit `initialize` to `target`, and would turn a 2026-07-28 request away.
/// `None` when only requests of an existing session get there.
pub(super) fn find<'a>(
    cx: &Context<'a>,
    requests: &Requests<'a>,
    target: Node<'a>,
    has_sessions: bool,
) -> Result<Option<BTreeSet<Guard<'a>>>, Obstacle<'a>> {
    let conditions = Conditions::new(cx);
    let mut found: Option<BTreeSet<_>> = None;
    let mut routes = requests.routes_to(cx, target);
    routes.retain(|route| route.iter().all(|step| conditions.reaches(*step, Request::INITIALIZE)));
    let middleware = if has_sessions { guards::middleware(&conditions) } else { BTreeSet::new() };
    for route in routes {
        let gates = found.get_or_insert_default();
        let passes = middleware.iter().filter_map(|function| way_through(&conditions, *function));
        for guard in route.iter().copied().chain(passes).flat_map(|step| conditions.guards(step, Request::MODERN)) {
            gates.extend(gate(&conditions, guard)?);
        }
        // Without sessions, old clients already send every request without a handshake.
        let functions = route.iter().filter_map(|step| step.function()).chain(middleware.iter().copied());
        if let Some(at) = guards::skipped(&conditions, functions.filter(|_| has_sessions || !gates.is_empty()), gates) {
            let message = "This check is tied to `initialize` or to a session, so 2026-07-28 requests would skip it.";
            return Err(Obstacle::entry(at, message).breaking());
        }
        if let Some(at) = route.iter().find_map(|step| handshake_read(*step)) {
            let message = "This reads what only `initialize` carries, on the path that 2026-07-28 requests would take.";
            return Err(Obstacle::entry(at, message));
        }
    }
    Ok(found)
}

/// The `next()` that `initialize` reaches, in middleware that lets no 2026-07-28 request through.
fn way_through<'a>(conditions: &Conditions<'_, 'a>, middleware: Node<'a>) -> Option<Node<'a>> {
    let passes: Vec<_> =
        syntax::immediate(middleware).filter(|node| node.text() == "next()" && node.call().is_some()).collect();
    let reached = |request| passes.iter().copied().find(|pass| conditions.reaches(*pass, request));
    if reached(Request::MODERN).is_some() {
        return None;
    }
    reached(Request::INITIALIZE)
}

/// The test to widen, if `guard` stops a 2026-07-28 request: the one at which it parts ways with `initialize`.
fn gate<'a>(conditions: &Conditions<'_, 'a>, guard: Guard<'a>) -> Result<Option<Guard<'a>>, Obstacle<'a>> {
    let values = |condition| [Request::INITIALIZE, Request::MODERN].map(|request| conditions.value(condition, request));
    let refuses =
        !guard.needs && guard.otherwise.is_some_and(|node| syntax::immediate(node).any(guards::is_refusal_status));
    let unclear = || Obstacle::entry(guard.condition, UNCLEAR);
    match values(guard.condition).map(|value| value.map(|value| value == guard.needs)) {
        // A check of credentials that spares only `initialize` must apply.
        [Some(true), None] if refuses => Ok(None),
        [Some(true), None] => Err(unclear()),
        [_, Some(false)] if refuses => Err(unclear()),
        [Some(false), Some(false)] => {
            let mut outer = guard.condition.ancestors().filter_map(|outer| outer.field("condition"));
            let parting = outer.find_map(|condition| match values(condition) {
                [Some(needs), Some(other)] if needs != other => Some(Guard { condition, needs, otherwise: None }),
                _ => None,
            });
            parting.map(Some).ok_or_else(unclear)
        }
        [_, Some(false)] => Ok(Some(guard)),
        _ => Ok(None),
    }
}

/// Such as `body.params.clientInfo.name`, which would throw.
fn handshake_read(step: Node<'_>) -> Option<Node<'_>> {
    syntax::immediate(step.function()?).find(|node| {
        let reads = node.member().is_some_and(|(params, name)| {
            ["clientInfo", "capabilities"].contains(&name)
                && plain(params).member().is_some_and(|(_, name)| name == "params")
        });
        reads && node.accessed().is_some_and(|(access, _)| access.field("optional_chain").is_none())
    })
}

/// Makes the guard admit 2026-07-28 requests wherever it admits `initialize`.
pub(super) fn open<'a>(cx: &mut Context<'a>, requests: &Requests<'a>, guard: &Guard<'a>) -> Result<(), Obstacle<'a>> {
    let unclear =
        || Obstacle::entry(guard.condition, "This test admits only `initialize`, and the request is not in sight.");
    let (part, needs) = decisive_part(&Conditions::new(cx), plain(guard.condition), guard.needs, 0);
    let test = modern_test(cx, requests, part).ok_or_else(unclear)?;
    let (joiner, negation) = if needs { ("||", "") } else { ("&&", "!") };
    let is_mixed =
        matches!(operator(part), "&&" | "||" | "??") && operator(part) != joiner || part.is("ternary_expression");
    let (open, close) = if is_mixed { ("(", ")") } else { ("", "") };
    let is_enclosed =
        part.parent().is_some_and(|parent| parent.is("parenthesized_expression") || operator(parent) == joiner);
    let (outer_open, outer_close) = if is_enclosed { ("", "") } else { ("(", ")") };
    cx.wrap(part, format!("{outer_open}{open}"), format!("{close} {joiner} {negation}{test}{outer_close}"));
    Ok(())
}

/// The largest part of a condition that asks only about the handshake and the session, so that nothing else is bypassed.
fn decisive_part<'a>(conditions: &Conditions<'_, 'a>, expr: Node<'a>, needs: bool, depth: usize) -> (Node<'a>, bool) {
    let is_decided = |part: Node<'a>| conditions.value(part, Request::INITIALIZE).is_some();
    let differs =
        |part: &Node<'a>| conditions.value(*part, Request::INITIALIZE) != conditions.value(*part, Request::MODERN);
    let stored = syntax::initializer(expr).into_iter();
    let parts = expr.children().filter(|_| matches!(operator(expr), "!" | "&&" | "||")).chain(stored);
    match parts.map(plain).find(differs) {
        Some(part) if !is_decided(expr) && depth < MAX_HOPS => {
            decisive_part(conditions, part, needs != (operator(expr) == "!"), depth + 1)
        }
        _ => (expr, needs),
    }
}

/// The call that tells a 2026-07-28 request, from the request and the body that are in sight at `part`.
fn modern_test<'a>(cx: &mut Context<'a>, requests: &Requests<'a>, part: Node<'a>) -> Option<String> {
    let is_in_sight = |expr: &Node<'a>| {
        let name = syntax::root(*expr).binding();
        let scope =
            name.and_then(|name| name.ancestors().find(|outer| outer.is_function() || outer.is("statement_block")));
        let is_pure = !expr.descendants().any(|node| node.is("call_expression"));
        is_pure && name.is_some_and(|name| name.end() < part.start()) && scope.is_some_and(|scope| scope.contains(part))
    };
    let dispatch: Option<&Call<'a>> =
        requests.dispatches.iter().find(|call| call.argument(0).is_some_and(|item| is_in_sight(&item)));
    let given_body = dispatch.and_then(|call| call.argument(2).or_else(|| call.argument(1)?.property("parsedBody")));
    let Some(body) = given_body.into_iter().chain(tested_bodies(part, 0)).map(plain).find(is_in_sight) else {
        // The version header tells as much, and the SDK refuses a body that disagrees with it.
        let request = requests.holders.iter().copied().find(|node| node.file() == part.file() && is_in_sight(node))?;
        return Some(format!("{}({})", cx.helper(part.file(), &IS_MODERN_REQUEST), request.text()));
    };
    let owner = body.member().filter(|(owner, name)| *name == "body" && owner.is("identifier")).map(|(owner, _)| owner);
    Some(match dispatch.and_then(|call| call.argument(0)).map(plain).or(owner) {
        Some(request) => format!("{}({}, {})", cx.helper(part.file(), &IS_MODERN_REQUEST), request.text(), body.text()),
        None => format!("{}({})", cx.helper(part.file(), &NAMES_REVISION), body.text()),
    })
}

/// The messages that a condition compares with `initialize`.
fn tested_bodies(expr: Node<'_>, depth: usize) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    for node in syntax::immediate(expr) {
        if let Some(call) = node.call().filter(|call| syntax::callee_name(call).to_ascii_lowercase().contains("init")) {
            found.extend(call.argument(0));
        } else if node.string() == Some("initialize") {
            let sides = node
                .parent()
                .into_iter()
                .flat_map(Node::children)
                .map(|side| syntax::initializer(side).unwrap_or(side));
            found.extend(sides.filter_map(|side| plain(side).member()).map(|(message, _)| message));
        } else if let Some(stored) = syntax::initializer(node)
            && depth < 2
        {
            found.extend(tested_bodies(stored, depth + 1));
        }
    }
    found
}

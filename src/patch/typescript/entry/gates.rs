//! Lets 2026-07-28 requests take the path of `initialize`, through every check that stands on that path.

use std::collections::BTreeSet;

use super::conditions::{Conditions, Guard, Request};
use super::helpers::{IS_MODERN_REQUEST, NAMES_REVISION};
use super::obstacle::Obstacle;
use super::requests::Requests;
use super::syntax::{self, MAX_HOPS, operator, plain};
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::Context;

/// The guards that admit `initialize` to a transport, and would turn a 2026-07-28 request away.
/// `None` when the transport is only for requests of an existing session.
pub(super) fn find<'a>(
    cx: &Context<'a>,
    requests: &Requests<'a>,
    transport: Node<'a>,
) -> Result<Option<BTreeSet<Guard<'a>>>, Obstacle<'a>> {
    let conditions = Conditions(cx);
    let mut found = None;
    for route in requests.routes_to(cx, transport) {
        let guards = |request| route.iter().flat_map(|step| conditions.guards(*step, request)).collect::<Vec<_>>();
        if guards(Request::INITIALIZE).iter().any(|guard| conditions.stops(guard, Request::INITIALIZE)) {
            continue;
        }
        let gates: &mut BTreeSet<_> = found.get_or_insert_default();
        for guard in guards(Request::MODERN) {
            let favours_initialize = conditions.value(guard.condition, Request::INITIALIZE) == Some(guard.needs);
            // Where only `initialize` is spared a check of credentials, the check must apply.
            if guard.otherwise.is_some_and(|branch| syntax::immediate(branch).any(is_refusal_status)) && !guard.needs {
                continue;
            }
            if conditions.stops(&guard, Request::MODERN) {
                gates.insert(guard);
            } else if favours_initialize && conditions.value(guard.condition, Request::MODERN).is_none() {
                return Err(Obstacle::entry(
                    guard.condition,
                    "This test admits `initialize`, and whether it admits a request with no handshake and no session could not be told.",
                ));
            }
        }
        if let Some(at) = skipped_check(&conditions, &route, gates) {
            return Err(Obstacle::entry(at, "Only requests within a session pass this check, so 2026-07-28 requests, which have none, would skip it.").breaking());
        }
        if let Some(at) = route.iter().find_map(|step| handshake_read(*step)) {
            return Err(Obstacle::entry(
                at,
                "This reads what only `initialize` carries, on the path that 2026-07-28 requests would take.",
            ));
        }
    }
    Ok(found)
}

fn is_refusal_status(node: Node<'_>) -> bool {
    matches!(node.text(), "401" | "403" | "UNAUTHORIZED" | "FORBIDDEN")
}

/// A check of credentials that a request within a session meets, and that one on the path to the transport does not.
fn skipped_check<'a>(
    conditions: &Conditions<'_, 'a>,
    route: &[Node<'a>],
    gates: &BTreeSet<Guard<'a>>,
) -> Option<Node<'a>> {
    let reaches = |node: Node<'a>, request: Request| {
        !conditions.guards(node, request).iter().any(|it| conditions.stops(it, request))
    };
    let modern_reaches = |node: Node<'a>| {
        let is_open = |guard: &Guard<'a>| match gates.iter().find(|gate| gate.condition == guard.condition) {
            Some(gate) => gate.needs == guard.needs,
            None => !conditions.stops(guard, Request::MODERN),
        };
        conditions.guards(node, Request::MODERN).iter().all(is_open)
    };
    let checks: Vec<(Node<'a>, &str)> = route
        .iter()
        .filter_map(|step| step.function())
        .flat_map(syntax::immediate)
        .filter_map(|node| Some((node, check_of(conditions, node)?)))
        .collect();
    let is_made_anyway = |subject: &str| checks.iter().any(|(other, same)| *same == subject && modern_reaches(*other));
    checks
        .iter()
        .find(|(check, subject)| reaches(*check, Request::IN_SESSION) && !is_made_anyway(subject))
        .map(|(check, _)| *check)
}

/// What identifies a check of credentials: the function called, or the condition of a refusal.
/// One that ties a session to its owner has nothing to protect where there is no session.
fn check_of<'a>(conditions: &Conditions<'_, 'a>, node: Node<'a>) -> Option<&'a str> {
    let subject = match node.call() {
        Some(call) => {
            let name = syntax::callee_name(&call).to_ascii_lowercase();
            ["auth", "verify", "token", "apikey", "permission", "scope"]
                .iter()
                .any(|word| name.contains(word))
                .then_some(node)?
        }
        None if is_refusal_status(node) => node.ancestors().find_map(|outer| outer.field("condition"))?,
        None => return None,
    };
    (!conditions.is_about_session(subject, 0)).then(|| subject.call().map_or(subject, |call| call.callee).text())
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
    let unclear = || {
        Obstacle::entry(guard.condition, "This test admits only `initialize`, and the request's body is not in sight.")
    };
    let (part, needs) = decisive_part(&Conditions(cx), plain(guard.condition), guard.needs, 0);
    let test = modern_test(cx, requests, part).ok_or_else(unclear)?;
    let (joiner, negation) = if needs { ("||", "") } else { ("&&", "!") };
    let is_mixed =
        matches!(operator(part), "&&" | "||" | "??") && operator(part) != joiner || part.is("ternary_expression");
    let (open, close) = if is_mixed { ("(", ")") } else { ("", "") };
    let is_enclosed = part.parent().is_some_and(|it| it.is("parenthesized_expression") || operator(it) == joiner);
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
        let scope = name.and_then(|name| name.ancestors().find(|it| it.is_function() || it.is("statement_block")));
        let is_pure = !expr.descendants().any(|it| it.is("call_expression"));
        is_pure && name.is_some_and(|name| name.end() < part.start()) && scope.is_some_and(|scope| scope.contains(part))
    };
    let dispatch: Option<&Call<'a>> =
        requests.dispatches.iter().find(|call| call.argument(0).is_some_and(|it| is_in_sight(&it)));
    let given_body = dispatch.and_then(|call| call.argument(2).or_else(|| call.argument(1)?.property("parsedBody")));
    let body = given_body.into_iter().chain(tested_bodies(part, 0)).map(plain).find(is_in_sight)?;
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
        } else if let Some(stored) = syntax::initializer(node).filter(|_| depth < 2) {
            found.extend(tested_bodies(stored, depth + 1));
        }
    }
    found
}

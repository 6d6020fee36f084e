//! Finds checks of credentials that old clients meet and 2026-07-28 requests would not.

use std::collections::BTreeSet;

use super::conditions::{Conditions, Guard, Request};
use super::syntax;
use crate::lang::typescript::Node;
use crate::patch::typescript::context::{Context, is_product};

pub(super) const CHECKING_WORDS: [&str; 6] = ["auth", "verify", "token", "apikey", "permission", "scope"];

pub(super) fn is_refusal_status(node: Node<'_>) -> bool {
    matches!(node.text(), "401" | "403" | "UNAUTHORIZED" | "FORBIDDEN")
}

/// Whether a route runs this only within a session, or for another method than POST.
pub(crate) fn is_for_old_clients<'a>(cx: &Context<'a>, node: Node<'a>) -> bool {
    let mut routes = node.ancestors().filter(|outer| outer.is_function()).filter_map(Node::passed);
    let conditions = Conditions::new(cx);
    routes.any(|(call, _)| matches!(syntax::callee_name(&call), "get" | "delete"))
        || ![Request::INITIALIZE, Request::MODERN].into_iter().any(|request| conditions.reaches(node, request))
}

/// Middleware that tells requests apart by the handshake or the session. Any of it may stand before the route.
pub(super) fn middleware<'a>(conditions: &Conditions<'_, 'a>) -> BTreeSet<Node<'a>> {
    let cx = conditions.cx;
    let handshake = ["nitializeRequest", "\"initialize\"", "'initialize'"];
    let mut files = cx.program.files_containing_both(&["-session-id", "-Session-I"], &["next"]);
    files.retain(|file| !cx.shapes("session-header", file).is_empty());
    let files = files.into_iter().chain(cx.program.files_containing(&handshake)).filter(|file| is_product(file));
    let takers = files.flat_map(|file| file.spelled("next")).filter_map(syntax::parameter);
    takers.map(|(function, _)| function).filter(|function| !function.text().contains(".handleRequest(")).collect()
}

/// A check in `functions` that `initialize` or a later request meets, and that is not on the path which `gates` open.
pub(super) fn skipped<'a>(
    conditions: &Conditions<'_, 'a>,
    functions: impl Iterator<Item = Node<'a>>,
    gates: &BTreeSet<Guard<'a>>,
) -> Option<Node<'a>> {
    let modern_reaches = |node: Node<'a>| {
        let is_open = |guard: &Guard<'a>| match gates.iter().find(|gate| gate.condition == guard.condition) {
            Some(gate) => gate.needs == guard.needs,
            None => !conditions.stops(guard, Request::MODERN),
        };
        conditions.guards(node, Request::MODERN).iter().all(is_open)
    };
    let checks: Vec<(Node<'a>, &str)> =
        functions.flat_map(syntax::immediate).filter_map(|node| Some((node, subject(conditions, node)?))).collect();
    let is_made_anyway = |subject: &str| checks.iter().any(|(other, same)| *same == subject && modern_reaches(*other));
    let is_met = |check: Node<'a>| {
        [Request::INITIALIZE, Request::IN_SESSION].iter().any(|node| conditions.reaches(check, *node))
    };
    checks.iter().find(|(check, subject)| is_met(*check) && !is_made_anyway(subject)).map(|(check, _)| *check)
}

/// What identifies a check: the call with its arguments, or the condition of a refusal.
/// One that ties a session to its owner has nothing to protect where there is no session.
fn subject<'a>(conditions: &Conditions<'_, 'a>, node: Node<'a>) -> Option<&'a str> {
    let subject = match node.call() {
        Some(call) => {
            let name = syntax::callee_name(&call).to_ascii_lowercase();
            let only_builds = ["create", "build", "make"].iter().any(|verb| name.starts_with(verb));
            (!only_builds && CHECKING_WORDS.iter().any(|word| name.contains(word))).then_some(node)?
        }
        None if is_refusal_status(node) => node.ancestors().find_map(|outer| outer.field("condition"))?,
        None => return None,
    };
    let is_for_owner =
        conditions.is_about_session(subject, 0) && conditions.value(subject, Request::IN_SESSION) != Some(false);
    (!is_for_owner).then(|| subject.text())
}

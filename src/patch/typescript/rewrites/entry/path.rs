//! Follows `initialize` through a route, and tells which of its statements 2026-07-28 requests may skip.

use std::collections::BTreeSet;

use super::conditions::{Conditions, Guard, Request};
use super::session_work::{self, is_bookkeeping};
use super::syntax::{self, plain};
use crate::lang::typescript::Node;
use crate::patch::typescript::context::Context;

/// The statements that `initialize` runs through in the route's function, in order.
pub(super) struct Path<'p, 'a> {
    pub(super) cx: &'p Context<'a>,
    pub(super) conditions: Conditions<'p, 'a>,
    pub(super) gates: &'p BTreeSet<Guard<'a>>,
    pub(super) connect: Node<'a>,
    /// The connection, the dispatch, the making of the transport, and that of a server which is built behind a gate.
    pub(super) wiring: Vec<Node<'a>>,
    /// Each statement, and whether 2026-07-28 requests may skip it.
    pub(super) steps: Vec<(Node<'a>, bool)>,
}

impl<'a> Path<'_, 'a> {
    /// Adds the steps of `statement`, and tells whether the function goes on after it.
    pub(super) fn walk(&mut self, statement: Node<'a>) -> bool {
        match statement.kind() {
            "statement_block" | "else_clause" => statement.children().all(|inner| self.walk(inner)),
            "if_statement" => self.walk_choice(statement),
            "try_statement" => {
                // An error in building the server must still reach the `catch`.
                self.steps
                    .push((statement, !statement.contains(self.connect) && statement.field("finalizer").is_none()));
                statement.field("body").is_some_and(|body| self.walk(body))
            }
            _ => {
                self.steps.push((statement, self.is_skippable(statement)));
                !matches!(statement.kind(), "return_statement" | "throw_statement")
            }
        }
    }

    fn walk_choice(&mut self, choice: Node<'a>) -> bool {
        let Some(condition) = choice.field("condition") else { return true };
        let [for_old, for_new] =
            [Request::INITIALIZE, Request::MODERN].map(|request| self.conditions.value(condition, request));
        let is_gate = self.gates.iter().any(|gate| gate.condition == condition);
        let is_decided = for_old.is_some() && (is_gate || for_old == for_new);
        let branch = |is_met: bool| choice.field(if is_met { "consequence" } else { "alternative" });
        let leads_on = [true, false].into_iter().filter_map(branch).find(|branch| branch.contains(self.connect));
        self.steps
            .push((choice, is_decided || (leads_on.is_none() && session_work::caps_sessions(self.cx, condition))));
        match leads_on {
            Some(branch) => self.walk(branch),
            None if is_decided => for_old.and_then(branch).is_none_or(|branch| self.walk(branch)),
            None => true,
        }
    }

    fn is_skippable(&self, statement: Node<'a>) -> bool {
        let Some(inner) = statement.first() else { return statement.is("return_statement") };
        let value = plain(
            inner
                .field("value")
                .or(inner.of_kind("assignment_expression").and_then(|write| write.field("right")))
                .unwrap_or(inner),
        );
        let is_wiring = statement.children().count() == 1 && self.wiring.iter().any(|wired| plain(*wired) == value);
        let is_for_sessions_only = || !self.gates.is_empty() && !self.conditions.reaches(statement, Request::MODERN);
        is_wiring
            || is_bookkeeping(self.cx, statement)
            || (session_work::records_new_id(statement) && is_for_sessions_only())
    }

    /// Whether a step before `place` adds to a collection.
    pub(super) fn stores_before(&self, place: Node<'a>) -> bool {
        let stores = |node: Node<'a>| match node.call() {
            Some(call) => call.method().is_some_and(|(owner, name)| {
                // `res.set(name, value)` only sets a header.
                ["add", "set", "push"].contains(&name) && owner.binding().and_then(syntax::parameter).is_none()
            }),
            None => node.is("subscript_expression") && syntax::is_written(node),
        };
        let earlier = self.steps.iter().filter(|(step, _)| step.end() <= place.start());
        earlier.flat_map(|(step, _)| syntax::immediate(*step)).any(stores)
    }

    pub(super) fn keep_removals(&mut self) {
        for (step, is_skippable) in &mut self.steps {
            let is_compound = matches!(step.kind(), "if_statement" | "try_statement");
            *is_skippable &= is_compound || !step.subtree().any(|token| token.text() == "delete");
        }
    }

    /// The place for the fork: after the last step that must run, or that sets one of the names which the fork `reads`.
    pub(super) fn first_skippable(&self, reads: &BTreeSet<Node<'a>>) -> Option<Node<'a>> {
        let sets_a_name = |step: Node<'a>| {
            let is_set = |node: Node<'a>| {
                node.binding().is_some_and(|name| reads.contains(&name) && (name == node || syntax::is_written(node)))
            };
            !matches!(step.kind(), "if_statement" | "try_statement") && step.descendants().any(is_set)
        };
        let kept = self
            .steps
            .iter()
            .rposition(|(step, is_skippable)| !is_skippable || sets_a_name(*step))
            .map_or(0, |last| last + 1);
        let (place, _) = self.steps[kept..].iter().find(|(step, _)| !session_work::is_log(*step))?;
        let is_on_the_way = place.inside("statement_block").is_some_and(|block| block.contains(self.connect));
        (is_on_the_way && place.start() <= self.connect.start() && place.starts_line()).then_some(*place)
    }
}

//! Whether an object is made for one request, or outlives it.

use std::collections::BTreeSet;

use super::connection::{self, Transport};
use super::requests::Requests;
use super::syntax::{self, MAX_HOPS, plain};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::Context;

/// Follows an expression back to where its object is made.
pub(super) struct Trace<'t, 'a> {
    cx: &'t Context<'a>,
    /// Without this, only what the expression's own calls make counts as new.
    requests: Option<&'t Requests<'a>>,
    /// Of a wrapper's callers, only those count that pass it one of these.
    transports: &'t [Transport<'a>],
    /// The calls that are being followed into, with the function that each reaches.
    frames: Vec<(Call<'a>, Node<'a>)>,
    steps: usize,
    /// The functions and classes that take part in making the object.
    pub(super) makers: BTreeSet<Node<'a>>,
}

const MAX_STEPS: usize = 200;

impl<'t, 'a> Trace<'t, 'a> {
    pub(super) fn new(
        cx: &'t Context<'a>,
        requests: Option<&'t Requests<'a>>,
        transports: &'t [Transport<'a>],
    ) -> Self {
        Self { cx, requests, transports, frames: Vec::new(), steps: 0, makers: BTreeSet::new() }
    }

    /// Whether each evaluation of `expr` gives an object that no other request has.
    pub(super) fn is_fresh(&mut self, expr: Node<'a>) -> bool {
        self.member_is_fresh(expr, &[])
    }

    /// The same for `expr.a.b`, with the names innermost last.
    fn member_is_fresh(&mut self, expr: Node<'a>, names: &[&'a str]) -> bool {
        let expr = plain(expr);
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return false;
        }
        if let Some((object, name)) = expr.member() {
            return self.member_is_fresh(object, &[names, &[name]].concat());
        }
        match (expr.kind(), expr.call()) {
            (_, Some(call)) if call.is_new => self.construction_is_fresh(&call, names),
            (_, Some(call)) => self.result_is_fresh(call, names),
            ("identifier" | "shorthand_property_identifier", _) => self.variable_is_fresh(expr, names),
            ("this", _) => self.this_is_fresh(expr, names),
            ("null" | "undefined", _) => true,
            ("ternary_expression", _) => expr.children().skip(1).all(|arm| self.member_is_fresh(arm, names)),
            ("binary_expression", _) => expr.children().all(|side| self.member_is_fresh(side, names)),
            ("object", _) => match names.split_last() {
                Some((name, rest)) => expr.property(name).is_some_and(|value| self.member_is_fresh(value, rest)),
                None => true,
            },
            _ => false,
        }
    }

    /// A new wrapper may still be handed a server that exists already.
    fn construction_is_fresh(&mut self, call: &Call<'a>, names: &[&'a str]) -> bool {
        let classes = self.cx.program.values(call.callee).into_iter();
        self.makers
            .extend(classes.filter_map(|value| if let Value::Class(class) = value { Some(class) } else { None }));
        let cx = self.cx;
        let mut given = call.arguments.iter().flat_map(|argument| syntax::immediate(*argument));
        let is_server = |expr: Node<'a>| {
            expr.role() != "property" && expr.role() != "key" && expr.accessed().is_none() && cx.is_server(expr)
        };
        names.is_empty() || given.all(|expr| !is_server(expr) || self.is_fresh(expr))
    }

    fn result_is_fresh(&mut self, call: Call<'a>, names: &[&'a str]) -> bool {
        let functions = self.cx.program.functions(call.callee);
        if functions.is_empty() {
            // A factory from outside is taken at its word. A look-up in a collection makes nothing.
            return self.requests.is_some()
                && !["get", "find", "pop", "shift", "at"].contains(&syntax::callee_name(&call));
        }
        functions.into_iter().all(|function| {
            self.makers.insert(function);
            self.frames.push((call.clone(), function));
            let is_fresh = self.frames.len() <= MAX_HOPS
                && function.returned().into_iter().all(|node| self.member_is_fresh(node, names));
            self.frames.pop();
            is_fresh
        })
    }

    fn variable_is_fresh(&mut self, identifier: Node<'a>, names: &[&'a str]) -> bool {
        let Some(name) = identifier.binding() else { return false };
        let entry = std::iter::once(name).chain(name.parent()).find(|node| node.inside("object_pattern").is_some());
        let names = [names, entry.and_then(Node::key).as_slice()].concat();
        if let Some((function, position)) = syntax::parameter(name) {
            return self.in_each_caller(function, &names, |call| call.argument(position));
        }
        let is_local = self.frames.iter().any(|(_, function)| function.contains(name))
            || self.requests.is_some_and(|requests| requests.runs_per_request(self.cx, name));
        // One branch may make the object while another takes it from a session.
        let values = syntax::assignments(identifier);
        let precedes = |value: &&Node<'a>| {
            value.end() <= identifier.start()
                && value.function() == identifier.function()
                && value
                    .statement()
                    .and_then(Node::parent)
                    .is_some_and(|block| block.is("statement_block") && block.contains(identifier))
        };
        match values.iter().rfind(precedes) {
            Some(value) if is_local || self.frames.is_empty() && self.is_in_request(*value) => {
                self.member_is_fresh(*value, &names)
            }
            _ => is_local && !values.is_empty() && values.into_iter().all(|value| self.member_is_fresh(value, &names)),
        }
    }

    fn is_in_request(&self, node: Node<'a>) -> bool {
        let is_guarded = node.statement().and_then(Node::parent).is_some_and(|block| block.role() == "consequence");
        !is_guarded && self.requests.is_some_and(|requests| requests.runs_per_request(self.cx, node))
    }

    fn this_is_fresh(&mut self, this: Node<'a>, names: &[&'a str]) -> bool {
        let method = this.ancestors().find(|outer| outer.is_function() && !outer.is("arrow_function"));
        method.is_some_and(|method| self.in_each_caller(method, names, |call| Some(call.method()?.0)))
    }

    /// Asks about what the callers of `function` supply: the one being followed, or else all that serve requests.
    fn in_each_caller(
        &mut self,
        function: Node<'a>,
        names: &[&'a str],
        supplied: impl Fn(&Call<'a>) -> Option<Node<'a>>,
    ) -> bool {
        if let Some(depth) = self.frames.iter().rposition(|(_, followed)| *followed == function) {
            let inner = self.frames.split_off(depth);
            let is_fresh = supplied(&inner[0].0).is_some_and(|expr| self.member_is_fresh(expr, names));
            self.frames.extend(inner);
            return is_fresh;
        }
        let Some(requests) = self.requests else { return false };
        let mut calls = self.cx.callers(function);
        let passes_transport = |call: &Call<'a>| {
            call.arguments.iter().any(|argument| !connection::reaching(self.cx, *argument, self.transports).is_empty())
        };
        if calls.iter().any(passes_transport) {
            calls.retain(passes_transport);
        }
        !calls.is_empty()
            && calls.iter().all(|call| {
                requests.runs_per_request(self.cx, call.node)
                    && supplied(call).is_some_and(|node| self.member_is_fresh(node, names))
            })
    }
}

/// Whether a transport is made for one request or session, and not once for all of them.
pub(super) fn is_per_request<'a>(cx: &Context<'a>, requests: &Requests<'a>, transport: &Transport<'a>) -> bool {
    let made = transport.construction.node;
    // Made on first use and kept: `if (!transport) transport = new …`.
    let is_kept = || {
        let target = made.wrapped().parent()?.field("left")?;
        let is_outer =
            target.binding().map_or(syntax::root(target).is("this"), |name| !requests.runs_per_request(cx, name));
        let is_tested = |outer: Node<'a>| {
            outer.field("condition").is_some_and(|node| node.text().contains(&format!("!{}", target.text())))
        };
        let is_lazy = target.parent()?.is("augmented_assignment_expression") || made.ancestors().any(is_tested);
        Some(is_outer && is_lazy && !target.is("subscript_expression"))
    };
    requests.runs_per_request(cx, made) && is_kept() != Some(true)
}

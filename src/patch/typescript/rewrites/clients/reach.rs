//! Follows a question back to what runs it. A new client can be asked only by a call that waits for the answer.

use std::collections::BTreeSet;

use super::hooks::name_of;
use super::tables;
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::callbacks::Keyed;

pub(super) const REGISTRATIONS: [&str; 7] =
    ["tool", "prompt", "resource", "registerTool", "registerPrompt", "registerResource", "registerAppTool"];
const CALLS: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];

/// What runs its callback later, on behalf of no request or of another one.
const SCHEDULERS: [&str; 14] = [
    "add",
    "addEventListener",
    "addListener",
    "completable",
    "enqueue",
    "limit",
    "nextTick",
    "on",
    "once",
    "push",
    "schedule",
    "setImmediate",
    "setInterval",
    "setTimeout",
];

#[derive(Default)]
pub(crate) struct Reach<'a> {
    /// The functions on the way to the question.
    pub(crate) functions: BTreeSet<Node<'a>>,
    /// Whether some way starts elsewhere than in a call, or does not wait.
    pub(super) is_outside: bool,
    /// Whether some way starts when a module is loaded, before any client is known.
    pub(super) is_at_start: bool,
    /// The functions of which no caller was found.
    loose_ends: Vec<Node<'a>>,
}

impl<'a> Reach<'a> {
    pub(crate) fn of(cx: &Context<'a>, question: Node<'a>, handlers: &[Keyed<'a>]) -> Self {
        let mut reach = Self::default();
        let mut pending = vec![question];
        while let Some(call) = pending.pop() {
            reach.is_at_start |= call.function().is_none();
            reach.is_outside |= is_dropped(call) || call.function().is_none();
            let Some(function) = call.function().filter(|function| reach.functions.insert(*function)) else { continue };
            let callers = cx.callers(function);
            pending.extend(callers.iter().map(|caller| caller.node));
            let mut is_traced = !callers.is_empty();
            for mention in mentions(function) {
                match fate(mention, handlers) {
                    Fate::Handles => {}
                    Fate::Outside => reach.is_outside = true,
                    Fate::ScheduledBy(outer) => {
                        reach.is_outside = true;
                        pending.push(outer);
                    }
                    Fate::RunBy(outer) => pending.push(outer),
                    Fate::Unknown => continue,
                }
                is_traced = true;
            }
            if !is_traced {
                reach.loose_ends.push(function);
            }
        }
        reach
    }

    /// Whether each way that could not be followed, as through a table of tools, at least seems to start in a call.
    pub(super) fn is_accounted_for(&self, cx: &Context<'a>, handlers: &[Keyed<'a>]) -> bool {
        self.loose_ends.iter().all(|function| tables::leads_to_a_handler(cx, *function, handlers) == Some(true))
    }
}

/// What becomes of a function that is used as a value.
pub(super) enum Fate<'a> {
    Handles,
    Outside,
    /// This call has it run later.
    ScheduledBy(Node<'a>),
    /// This call runs it, and waits for it.
    RunBy(Node<'a>),
    Unknown,
}

/// The function itself, and the uses of its name.
fn mentions(function: Node<'_>) -> Vec<Node<'_>> {
    let name = function.inside("variable_declarator").unwrap_or(function).field("name");
    let references = name.filter(|name| name.is("identifier")).map(Node::references).unwrap_or_default();
    std::iter::once(function).chain(references).collect()
}

fn fate<'a>(value: Node<'a>, handlers: &[Keyed<'a>]) -> Fate<'a> {
    let Some((call, _)) = value.passed() else {
        let holder = value.wrapped().parent();
        let assigned = holder.and_then(|holder| holder.field("left")?.member()).map(|(_, name)| name);
        let is_event = |name: &str| name.starts_with("on") || name == "list";
        return if assigned.or(holder.and_then(Node::key)).is_some_and(is_event) {
            Fate::Outside
        } else {
            Fate::Unknown
        };
    };
    match fate_in(&call, handlers) {
        Some(known) => known,
        None if tables::registers_tools(name_of(&call)) => Fate::Unknown,
        None if runs_at_once(&call) => Fate::RunBy(call.node),
        // A wrapper, such as `withLogging(handler)`, stands for the function.
        None => fate(call.node, handlers),
    }
}

/// What this call does with its callback, if it is a registration or a scheduler.
pub(super) fn fate_in<'a>(call: &Call<'a>, handlers: &[Keyed<'a>]) -> Option<Fate<'a>> {
    if let Some(keyed) = handlers.iter().find(|keyed| keyed.call.node == call.node) {
        return Some(if CALLS.contains(&keyed.method.as_str()) { Fate::Handles } else { Fate::Outside });
    }
    match name_of(call) {
        "setNotificationHandler" => Some(Fate::Outside),
        name if REGISTRATIONS.contains(&name) => Some(Fate::Handles),
        name if SCHEDULERS.contains(&name) => Some(Fate::ScheduledBy(call.node)),
        _ => None,
    }
}

fn runs_at_once(call: &Call<'_>) -> bool {
    let is_chained = matches!(name_of(call), "then" | "catch" | "finally" | "forEach" | "Promise");
    is_chained || call.node.inside("await_expression").is_some()
}

/// Whether nothing waits for this call, nor for a `.then()` on it.
fn is_dropped(call: Node<'_>) -> bool {
    let chain = std::iter::successors(Some(call), |link| Some(link.accessed()?.0.called()?.node));
    let holder = chain.last().and_then(|last| last.wrapped().parent());
    holder.is_some_and(|holder| holder.is("expression_statement") || holder.token("void").is_some())
}

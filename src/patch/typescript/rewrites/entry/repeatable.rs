//! Whether code that builds a server can safely run more than once. What is not known to be harmless is not.

use std::collections::BTreeSet;

use super::syntax::{self, MAX_HOPS};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::Context;

const HARMLESS_GLOBALS: [&str; 14] = [
    "Array", "Boolean", "console", "Date", "Error", "JSON", "Map", "Math", "Number", "Object", "parseInt", "Set",
    "String", "URL",
];
const HARMLESS_MODULES: [&str; 3] = ["zod", "zod-to-json-schema", "path"];
/// Methods that only read, or only log, on whatever object they are found.
const HARMLESS_METHODS: [&str; 30] = [
    "bind",
    "concat",
    "debug",
    "describe",
    "endsWith",
    "entries",
    "error",
    "every",
    "filter",
    "find",
    "flatMap",
    "forEach",
    "has",
    "includes",
    "info",
    "join",
    "keys",
    "log",
    "map",
    "optional",
    "replace",
    "slice",
    "some",
    "split",
    "startsWith",
    "toLowerCase",
    "toUpperCase",
    "trim",
    "values",
    "warn",
];
pub(super) const LOGGING_METHODS: [&str; 6] = ["debug", "error", "info", "log", "trace", "warn"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// Run at start-up, and perhaps once more before any tool is called.
    Spare,
    /// Run when the first message comes, and perhaps once more: it must also have no failure to show at start-up.
    Deferred,
    /// Run for every request: it must also keep no state, and have no failure to show at start-up.
    PerRequest,
}

pub(super) fn is_repeatable<'a>(cx: &Context<'a>, code: Node<'a>, purpose: Use) -> bool {
    Check { cx, purpose, seen: BTreeSet::new() }.code(code, code, 0)
}

/// Whether `expr` means the same, and has the same type, inside a function that runs later.
pub(super) fn is_stable(expr: Node<'_>) -> bool {
    syntax::immediate(expr).all(|node| match node.kind() {
        "await_expression" | "yield_expression" | "this" => false,
        // The compiler forgets what a test has shown about a member, and older ones about a parameter.
        "member_expression" => !node.file().is_typescript() || node.called().is_some(),
        _ => node.binding().is_none_or(|name| {
            let may_be_narrowed =
                syntax::parameter(name).and(name.parent()).is_some_and(|node| node.text().contains(['?', '|']));
            syntax::is_constant(name) && !may_be_narrowed
        }),
    })
}

struct Check<'c, 'a> {
    cx: &'c Context<'a>,
    purpose: Use,
    seen: BTreeSet<Node<'a>>,
}

impl<'a> Check<'_, 'a> {
    /// What is declared inside `scope` is made anew each time.
    fn code(&mut self, code: Node<'a>, scope: Node<'a>, depth: usize) -> bool {
        depth <= MAX_HOPS
            && syntax::immediate(code).all(|node| match node.kind() {
                "call_expression" | "new_expression" => node.call().is_some_and(|call| self.call(&call, scope, depth)),
                "assignment_expression" | "augmented_assignment_expression" | "update_expression" => {
                    node.first().is_some_and(|target| self.may_write(target, scope))
                }
                "throw_statement" | "await_expression" => self.purpose == Use::Spare,
                "variable_declarator" => self.purpose != Use::PerRequest || self.keeps_no_state(node),
                _ => true,
            })
    }

    fn function(&mut self, function: Node<'a>, depth: usize) -> bool {
        !self.seen.insert(function) || self.code(function, function, depth + 1)
    }

    fn call(&mut self, call: &Call<'a>, scope: Node<'a>, depth: usize) -> bool {
        let name = syntax::callee_name(call);
        let receiver = call.method().map(|(receiver, _)| receiver);
        if receiver.is_some() && LOGGING_METHODS.contains(&name) {
            return true;
        }
        if self.purpose == Use::Deferred && ["parse", "URL"].contains(&name) {
            return false;
        }
        let callees = self.cx.program.values(call.callee);
        let from_sdk = |value: &Value<'a>| matches!(value, Value::External { module, .. } if self.cx.sdk.owns(module));
        if callees.iter().any(from_sdk) {
            return callees.iter().all(|node| from_sdk(node) || *node == Value::Unknown)
                && !name.starts_with("send")
                && (name != "connect" || receiver.is_some_and(|node| node.is("super")));
        }
        let fills_local =
            ["push", "set", "add", "get"].contains(&name) && receiver.is_some_and(|node| is_local(node, scope));
        let is_harmless_method = receiver.is_some() && (HARMLESS_METHODS.contains(&name) || fills_local);
        let is_zod =
            callees.iter().any(|value| matches!(value, Value::External { module, .. } if module.starts_with("zod")));
        let callbacks: Vec<_> =
            call.arguments.iter().flat_map(|argument| self.cx.program.functions(*argument)).collect();
        let mut callee_is_harmless = |callee: Value<'a>| match callee {
            Value::Function(function) => self.function(function, depth),
            Value::Class(class) => self.purpose != Use::PerRequest && self.class(class, depth),
            Value::External { module, path, .. } if module.is_empty() => {
                is_harmless_method || HARMLESS_GLOBALS.contains(&path.split(['.', '(']).next().unwrap_or_default())
            }
            Value::External { module, .. } => {
                HARMLESS_MODULES.contains(&module.trim_start_matches("node:").split('/').next().unwrap_or_default())
            }
            _ => is_harmless_method,
        };
        let is_own = callees.iter().all(|value| matches!(value, Value::Function(_) | Value::Class(_)));
        let is_harmless =
            if callees.is_empty() { is_harmless_method } else { callees.into_iter().all(&mut callee_is_harmless) };
        // An array method runs its callback now. The project's own functions show for themselves whether they do.
        is_harmless
            && ((is_own && !is_harmless_method)
                || is_zod
                || callbacks.into_iter().all(|node| self.function(node, depth)))
    }

    fn class(&mut self, class: Node<'a>, depth: usize) -> bool {
        let members = class.field("body").into_iter().flat_map(Node::children);
        let mut initial =
            members.filter(|member| !member.is("method_definition") || member.key() == Some("constructor"));
        self.cx.program.bases(class).is_empty() && initial.all(|member| self.function(member, depth))
    }

    fn may_write(&self, target: Node<'a>, scope: Node<'a>) -> bool {
        match target.member() {
            Some((_, "onclose")) => false,
            Some((owner, "onerror" | "oninitialized")) => self.cx.is_server(owner),
            _ => is_local(target, scope) || (syntax::root(target).is("this") && scope.key() == Some("constructor")),
        }
    }

    /// A variable that a handler can reach must be a server, a schema, a function or a constant.
    fn keeps_no_state(&self, declarator: Node<'a>) -> bool {
        let is_inert = |value: &Value<'a>| match value {
            Value::External { module, .. } => self.cx.sdk.owns(module) || module.starts_with("zod"),
            value => matches!(value, Value::Function(_) | Value::Literal(_)),
        };
        declarator.field("name").into_iter().flat_map(Node::declared_names).all(|name| {
            let uses = name.references();
            let can_escape = uses.iter().any(|node| node.function() != name.function() || node.accessed().is_none());
            !can_escape || (syntax::is_constant(name) && self.cx.program.values(name).iter().all(is_inert))
        })
    }
}

fn is_local<'a>(expr: Node<'a>, scope: Node<'a>) -> bool {
    syntax::root(expr).binding().is_some_and(|name| scope.contains(name) && syntax::parameter(name).is_none())
}

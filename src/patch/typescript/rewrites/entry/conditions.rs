//! Evaluates a route's conditions for a kind of request, as far as they ask about the handshake and the session.

use std::cell::RefCell;
use std::collections::HashMap;

use super::connection::Kind;
use super::syntax::{self, MAX_HOPS, operator, plain};
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::context::Context;

/// A POST, as the route sees it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Request {
    is_initialize: bool,
    has_session: bool,
}

impl Request {
    pub(super) const MODERN: Self = Self { is_initialize: false, has_session: false };
    pub(super) const INITIALIZE: Self = Self { is_initialize: true, has_session: false };
    pub(super) const IN_SESSION: Self = Self { is_initialize: false, has_session: true };
}

/// A condition that must have this value for some code to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Guard<'a> {
    pub(super) condition: Node<'a>,
    pub(super) needs: bool,
    /// What runs instead, if that is a part of the same `if`.
    pub(super) otherwise: Option<Node<'a>>,
}

/// It remembers its answers: conditions that are built on each other would else be worked out exponentially often.
pub(super) struct Conditions<'c, 'a> {
    pub(super) cx: &'c Context<'a>,
    answers: RefCell<HashMap<(Question, Node<'a>, usize), Option<bool>>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Question {
    Value(Request),
    IsAboutSession,
    TestsInitialize,
}

impl<'c, 'a> Conditions<'c, 'a> {
    pub(super) fn new(cx: &'c Context<'a>) -> Self {
        Self { cx, answers: RefCell::default() }
    }

    fn remembered(&self, key: (Question, Node<'a>, usize), answer: impl FnOnce() -> Option<bool>) -> Option<bool> {
        if let Some(known) = self.answers.borrow().get(&key) {
            return *known;
        }
        let answer = answer();
        self.answers.borrow_mut().insert(key, answer);
        answer
    }

    /// The guards of `node` in its own function and those around it: the branches that it is in, and the exits before it.
    pub(super) fn guards(&self, node: Node<'a>, request: Request) -> Vec<Guard<'a>> {
        let mut guards = Vec::new();
        for inner in std::iter::once(node).chain(node.ancestors()) {
            let Some(outer) = inner.parent().filter(|_| !inner.is_function() || inner.passed().is_some()) else {
                break;
            };
            if let (Some(condition), "consequence" | "alternative") = (outer.field("condition"), inner.role()) {
                let needs = inner.role() == "consequence";
                guards.push(Guard {
                    condition,
                    needs,
                    otherwise: outer.field(if needs { "alternative" } else { "consequence" }),
                });
            } else if outer.is("statement_block") {
                outer
                    .children()
                    .take_while(|child| *child != inner)
                    .for_each(|node| self.exits(node, request, &mut guards, 0));
            }
        }
        guards
    }

    /// Adds the guards that `statement` sets for whatever follows it.
    fn exits(&self, statement: Node<'a>, request: Request, guards: &mut Vec<Guard<'a>>, depth: usize) {
        let Some(condition) = statement.of_kind("if_statement").and(statement.field("condition")) else {
            let is_block = matches!(statement.kind(), "statement_block" | "else_clause" | "try_statement");
            statement
                .children()
                .filter(|_| is_block && depth < 4 * MAX_HOPS)
                .for_each(|node| self.exits(node, request, guards, depth + 1));
            return;
        };
        for (role, taken_when) in [("consequence", true), ("alternative", false)] {
            match statement.field(role) {
                Some(branch) if always_exits(branch, 0) => {
                    guards.push(Guard { condition, needs: !taken_when, otherwise: Some(branch) });
                }
                Some(branch) if self.value(condition, request) != Some(!taken_when) => {
                    self.exits(branch, request, guards, depth + 1)
                }
                _ => {}
            }
        }
    }

    pub(super) fn reaches(&self, node: Node<'a>, request: Request) -> bool {
        !self.guards(node, request).iter().any(|guard| self.stops(guard, request))
    }

    /// Whether the request is certain to be turned away by the guard.
    pub(super) fn stops(&self, guard: &Guard<'a>, request: Request) -> bool {
        self.value(guard.condition, request) == Some(!guard.needs)
    }

    pub(super) fn value(&self, expr: Node<'a>, request: Request) -> Option<bool> {
        self.evaluate(expr, request, 0)
    }

    fn evaluate(&self, expr: Node<'a>, request: Request, depth: usize) -> Option<bool> {
        self.remembered((Question::Value(request), expr, depth), || self.evaluate_afresh(expr, request, depth))
    }

    fn evaluate_afresh(&self, expr: Node<'a>, request: Request, depth: usize) -> Option<bool> {
        let expr = plain(expr);
        let part = |field: &str| self.evaluate(expr.field(field)?, request, depth + 1);
        match operator(expr) {
            _ if depth > 4 * MAX_HOPS => None,
            "!" => part("argument").map(|value| !value),
            "&&" | "||" => {
                let decisive = Some(operator(expr) == "||");
                let (left, right) = (part("left"), part("right"));
                if left == decisive || right == decisive { decisive } else { left.and(right) }
            }
            "===" | "==" => self.equality(expr, request),
            "!==" | "!=" => self.equality(expr, request).map(|value| !value),
            _ if expr.is("ternary_expression") => match part("condition") {
                Some(is_met) => part(if is_met { "consequence" } else { "alternative" }),
                None => part("consequence").filter(|value| part("alternative") == Some(*value)),
            },
            _ if matches!(expr.kind(), "undefined" | "null") && depth > 0 => Some(false),
            _ if self.tests_initialize(expr, 0) => Some(request.is_initialize),
            _ if expr.call().is_some_and(|call| ["isModernRequest", "namesRevision"].contains(&call.callee.text())) => {
                Some(!request.is_initialize && !request.has_session)
            }
            _ => {
                let stored = || {
                    self.evaluate(
                        syntax::initializer(expr).filter(|_| syntax::assignments(expr).len() == 1)?,
                        request,
                        depth + 1,
                    )
                };
                stored().or_else(|| self.exists_with_session(expr).then_some(request.has_session))
            }
        }
    }

    fn equality(&self, comparison: Node<'a>, request: Request) -> Option<bool> {
        let sides = [plain(comparison.field("left")?), plain(comparison.field("right")?)];
        [sides, [sides[1], sides[0]]].into_iter().find_map(|[subject, constant]| {
            let is_absence = matches!(constant.kind(), "undefined" | "null");
            match constant.string() {
                Some("initialize") => Some(request.is_initialize),
                Some("POST") => Some(true),
                Some("GET" | "DELETE" | "OPTIONS" | "HEAD") => Some(false),
                Some("string") if self.is_about_session(subject, 0) => Some(request.has_session),
                _ => (is_absence && self.is_about_session(subject, 0)).then_some(!request.has_session),
            }
        })
    }

    /// Whether this is a call that tells if a message is `initialize`: the SDK's, or the project's own.
    fn tests_initialize(&self, expr: Node<'a>, depth: usize) -> bool {
        self.remembered((Question::TestsInitialize, expr, depth), || Some(self.calls_a_test(expr, depth))) == Some(true)
    }

    fn calls_a_test(&self, expr: Node<'a>, depth: usize) -> bool {
        let Some(call) = expr.call().filter(|_| depth < MAX_HOPS) else {
            return expr
                .member()
                .is_some_and(|(result, name)| name == "success" && self.tests_initialize(plain(result), depth + 1));
        };
        let is_test = |function: Node<'a>| {
            let is_own_test = |own: Node<'a>| {
                let is_predicate =
                    own.text().len() < 1000 && !own.returned().is_empty() && !own.text().contains(".handleRequest");
                is_predicate
                    && own
                        .descendants()
                        .any(|node| node.string() == Some("initialize") || self.tests_initialize(node, depth + 2))
            };
            let path = self.cx.sdk_path(function).unwrap_or_default();
            path == "isInitializeRequest"
                || path.starts_with("InitializeRequestSchema.")
                || self.cx.program.functions(function).into_iter().any(is_own_test)
        };
        is_test(if syntax::callee_name(&call) == "some" {
            call.argument(0).unwrap_or(call.callee)
        } else {
            call.callee
        })
    }

    /// Whether `expr` is truthy only in a session. A verdict, as from `check(req, id)`, may be so without one.
    fn exists_with_session(&self, expr: Node<'a>) -> bool {
        let root = syntax::root(expr);
        let sources = [Some(expr), syntax::initializer(root).filter(|_| root.called().is_none())];
        let weighs_more = |call: Call<'a>| {
            let is_id = |node: &Node<'a>| self.cx.program.string(*node).is_none() && self.is_about_session(*node, 1);
            let is_request = |node: &Node<'a>| node.binding().and_then(syntax::parameter).is_some() && !is_id(node);
            call.arguments.iter().any(is_id) && call.arguments.iter().any(is_request)
        };
        let is_verdict = sources.into_iter().flatten().filter_map(|node| plain(node).call()).any(weighs_more);
        !is_verdict && self.is_about_session(expr, 0)
    }

    /// Whether `expr` is the session's id, or something that is looked up by it.
    pub(super) fn is_about_session(&self, expr: Node<'a>, depth: usize) -> bool {
        self.remembered((Question::IsAboutSession, expr, depth), || Some(self.reads_session(expr, depth))) == Some(true)
    }

    fn reads_session(&self, expr: Node<'a>, depth: usize) -> bool {
        let is_header = |text: &str| text.eq_ignore_ascii_case("mcp-session-id");
        let from_session = |node: Node<'a>| match node.kind() {
            "string" | "template_string" => node.string().is_some_and(is_header),
            // One name from a table of headers says nothing about the others in it.
            "identifier" if node.accessed().is_some_and(|(access, _)| self.cx.program.string(access).is_some()) => node
                .accessed()
                .and_then(|(access, _)| self.cx.program.string(access))
                .is_some_and(|item| is_header(&item)),
            "identifier" if node.called().is_some() => {
                let mut returned = self.cx.program.functions(node).into_iter().flat_map(Node::returned).peekable();
                returned.peek().is_some() && returned.any(|node| self.is_about_session(node, depth + 2))
            }
            "identifier" => {
                let is_transport =
                    [Kind::NodeHttp, Kind::FetchHttp].iter().any(|kind| self.cx.holds(node, kind.class()));
                let given = node.binding().and_then(syntax::parameter).into_iter().flat_map(|(function, position)| {
                    self.cx.callers(function).into_iter().filter_map(move |call| call.argument(position))
                });
                let values = syntax::assignments(node);
                let starts_empty =
                    syntax::initializer(node).is_none_or(|node| matches!(node.kind(), "null" | "undefined"));
                self.cx.program.string(node).is_some_and(|text| is_header(&text))
                    || (is_transport && starts_empty && !values.is_empty())
                    || values.into_iter().take(1).chain(given).any(|node| self.is_about_session(node, depth + 1))
            }
            _ => false,
        };
        // With a fallback, as in `id ?? randomUUID()`, it is there without a session too.
        let has_fallback = matches!(operator(plain(expr)), "??" | "||")
            && plain(expr).field("right").is_some_and(|node| {
                node.string() != Some("")
                    && !node.is("undefined")
                    && !node.is("null")
                    && !self.is_about_session(node, depth + 1)
            });
        depth < MAX_HOPS && !has_fallback && syntax::immediate(expr).any(from_session)
    }
}

fn always_exits(statement: Node<'_>, depth: usize) -> bool {
    let exits = |part: Option<Node<'_>>| depth < 4 * MAX_HOPS && part.is_some_and(|node| always_exits(node, depth + 1));
    match statement.kind() {
        "return_statement" | "throw_statement" => true,
        "statement_block" | "else_clause" => exits(statement.children().last()),
        "try_statement" => exits(statement.field("body")),
        "if_statement" => exits(statement.field("consequence")) && exits(statement.field("alternative")),
        _ => false,
    }
}

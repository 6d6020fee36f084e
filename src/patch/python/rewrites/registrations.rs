//! The functions that a `FastMCP` of either package registers as tools, prompts and resources.

use std::collections::HashMap;

use super::ON_EVENT_LOOP;
use crate::edit::Edit;
use crate::lang::python::{Call, Node, Value, words};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan, is_registration};
use crate::patch::python::sdk::Sdk;

pub(super) const ON_THREADS: &str = "A plain `def` handler now runs on a worker thread, several calls at once.";

#[derive(Clone, Copy)]
pub(super) struct Registration<'a> {
    /// `server.tool`, with or without a call.
    pub(super) method: Node<'a>,
    /// `None` when it cannot be found.
    pub(super) function: Option<Node<'a>>,
    /// Whether another decorator has replaced the function by then.
    pub(super) is_wrapped: bool,
}

impl Registration<'_> {
    pub(super) fn may_be_sync(&self) -> bool {
        self.is_wrapped || !self.function.is_some_and(Node::is_async)
    }

    /// Whether it does more than put its arguments together. If not, it cannot fail, and any thread will do for it.
    pub(super) fn may_fail(&self) -> bool {
        const ACTIVE: &[&str] = &[
            "call",
            "subscript",
            "attribute",
            "await",
            "binary_operator",
            "augmented_assignment",
            "raise_statement",
            "assert_statement",
            "global_statement",
            "nonlocal_statement",
            "import_statement",
            "import_from_statement",
        ];
        let body = self.function.and_then(|function| function.field("body"));
        self.is_wrapped || body.is_none_or(|body| body.descendants().any(|code| ACTIVE.contains(&code.kind())))
    }

    /// Whether its body is one `try` that answers every exception itself.
    pub(super) fn catches_everything(&self) -> bool {
        let Some(body) = self.function.and_then(|function| function.field("body")) else { return false };
        let is_docstring = |statement: &Node| statement.first().is_some_and(|first| first.is("string"));
        let [attempt] = body.children().skip_while(is_docstring).collect::<Vec<_>>()[..] else { return false };
        let raises = attempt.children().skip(1).flat_map(Node::descendants).any(|code| code.is("raise_statement"));
        !self.is_wrapped && attempt.is("try_statement") && attempt.catches(&["Exception"]) && !raises
    }
}

/// Each use of one of these methods on a server of `sdk`.
pub(super) fn registrations<'a>(scan: &Scan<'a>, sdk: Sdk, methods: &[&str]) -> Vec<Registration<'a>> {
    let registers = |&(method, kind): &(Node, Kind)| match (kind, Call::of(method)) {
        (Kind::Unknown, Some(call)) => is_registration(&call) || method.name().starts_with("add_"),
        (Kind::Unknown, None) => method.inside("decorator").is_some(),
        _ => kind == Kind::App(sdk),
    };
    scan.members(methods).into_iter().filter(registers).map(|(method, _)| describe(scan, method)).collect()
}

fn describe<'a>(scan: &Scan<'a>, method: Node<'a>) -> Registration<'a> {
    let call = Call::of(method);
    let applied = call.as_ref().map_or(method, |call| call.code);
    if let Some(decorated) = applied.inside("decorator").and_then(Node::parent) {
        let is_wrapped = decorated.children().any(|other| wraps(other) && other.start() > method.start());
        return Registration { method, function: decorated.field("definition"), is_wrapped };
    }
    let given = Call::of(applied).or(call).and_then(|call| call.argument(0, "fn"));
    // A loop or a parameter stands for more functions than the one that it is traced to.
    let function = match given.filter(|given| scan.names_one_thing(*given)).map(|given| scan.project.value(given)) {
        Some(Value::Function(function)) => Some(function),
        _ => None,
    };
    let is_wrapped = function
        .and_then(|function| function.inside("decorated_definition"))
        .is_some_and(|whole| whole.children().any(wraps));
    Registration { method, function, is_wrapped }
}

/// Those of the `functions` that no code refers to by name, so that only the server calls them.
pub(super) fn only_registered<'a>(scan: &Scan<'a>, functions: &[Node<'a>]) -> Vec<Node<'a>> {
    let mut mentions: HashMap<&str, usize> = functions.iter().map(|function| (function.name(), 0)).collect();
    for (index, file) in scan.project.files().iter().enumerate().filter(|_| !functions.is_empty()) {
        let text = file.text().unwrap_or_default();
        let found: Vec<(usize, &str)> = words(text).filter(|(_, word)| mentions.contains_key(word)).collect();
        // A name in a string counts where the file may look it up or export it.
        let reads_strings =
            !found.is_empty() && ["__all__", "getattr(", "globals()"].iter().any(|sign| text.contains(sign));
        for (offset, word) in found {
            let code = scan.project.module(index).ok().map(|module| Node::at(module.root.source, offset));
            let is_use = code.is_none_or(|code| code.is("identifier") || (reads_strings && code.text() == word));
            mentions.entry(word).and_modify(|count| *count += usize::from(is_use));
        }
    }
    functions.iter().copied().filter(|function| mentions[function.name()] == 1).collect()
}

/// Whether a function makes a call that linters refuse in a coroutine.
fn blocks_visibly(function: &Node) -> bool {
    const BLOCKING: &[&str] = &["open", "input", "time", "os", "subprocess", "requests", "httpx", "urllib", "Path"];
    function.descendants().any(|code| code.is("identifier") && BLOCKING.contains(&code.text()))
}

/// Whether a decorator may change what a function is. Pydantic's keeps a coroutine one.
fn wraps(decorator: Node) -> bool {
    let name = decorator.first().map(|applied| applied.field("function").unwrap_or(applied).name());
    decorator.is("decorator") && name != Some("validate_call")
}

/// Keeps plain handlers on the event loop by making them coroutines. Returns whether that was possible for all of them.
pub(super) fn make_async<'a>(scan: &Scan<'a>, handlers: &[Registration<'a>], cx: &mut Context<'a>) -> bool {
    let plain: Vec<&Registration> =
        handlers.iter().filter(|handler| handler.may_be_sync() && handler.may_fail()).collect();
    let has_one_decorator =
        |function: &Node| function.inside("decorated_definition").is_some_and(|whole| whole.children().count() == 2);
    let is_generator = |function: &Node| function.descendants().any(|code| code.is("yield"));
    let functions = plain.iter().filter(|handler| !handler.is_wrapped).filter_map(|handler| handler.function);
    let functions: Vec<Node> =
        functions.filter(|function| has_one_decorator(function) && !is_generator(function)).collect();
    if plain.is_empty() {
        return true;
    }
    if cx.options.native
        || (cx.style.is_checked && functions.iter().any(blocks_visibly))
        || functions.len() < plain.len()
        || only_registered(scan, &functions).len() < plain.len()
    {
        return false;
    }
    for function in functions {
        cx.fix(function.name_part(), ON_THREADS, [Edit::insert(function.start(), "async ")]);
    }
    cx.draft.note(ON_EVENT_LOOP);
    true
}

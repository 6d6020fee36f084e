//! The standalone `fastmcp`: the context that its handlers are given.
//!
//! `ctx.set_state(key, value)` becomes `await ctx.set_state(key, value, serializable=False)`.

use crate::edit::Edit;
use crate::lang::python::{Call, Node, words};
use crate::manifest::python::Version;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const CONTEXT: Kind = Kind::Context(Sdk::Fastmcp);

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let is_context = |member: Node, kind: Kind| {
        kind == CONTEXT || (kind == Kind::Unknown && member.object().is_some_and(|it| it.text() == "ctx"))
    };
    let used = |names: &[&str]| {
        scan.members(names)
            .into_iter()
            .filter(|(member, kind)| is_context(*member, *kind))
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    for call in used(&["get_state", "set_state"]).into_iter().filter_map(Call::of) {
        if call.code.outer() == call.code {
            await_state(&call, cx);
        }
    }
    for call in used(&["elicit"]).into_iter().filter_map(Call::of) {
        if scan.is_misspelt_question(&call) {
            let why = "No release of `fastmcp` takes `schema`, so this question fails, before and after the move.";
            cx.warn(
                &SDK_API_CHANGED,
                call.code,
                why,
                "Pass it as `response_type`, which only an old client can then answer.",
            );
        } else if call.keyword("schema").is_none() && call.argument(1, "response_type").is_none_or(|it| it.is("none")) {
            ask_for_nothing(scan, &call, cx);
        }
    }
    if !scan.fastmcp.is_at_least(Version::new(3, 0)) {
        credentials(scan, cx);
    }
}

/// A form with no fields is now asked for with a model that has none. Its `data` is that model, where it was `{}`.
fn ask_for_nothing<'a>(scan: &Scan<'a>, call: &Call<'a>, cx: &mut Context<'a>) {
    let why = "`elicit` now needs a `response_type`.";
    let reads_data = |answer: Node| answer.member().is_some_and(|member| member.name() == "data");
    if call.splat().is_some() || scan.with_aliases(call.code.outer()).into_iter().any(reads_data) {
        return cx.hold(call.code, why, "Ask for a `bool`.");
    }
    let model = cx.spell(call.code, "<compat.NoFields>");
    let edit = match call.argument(1, "response_type") {
        Some(none) => none.replace(model),
        None => call.append(&[format!("response_type={model}")]),
    };
    cx.fix(call.code, why, [edit]);
}

/// In version 2 these were plain methods, and the state ended with the request.
fn await_state(call: &Call, cx: &mut Context) {
    cx.needs_fastmcp_2 = true;
    let why = format!("`{}` is now a coroutine, and its state outlives the request.", call.function.name());
    let scope = call
        .code
        .ancestors()
        .find(|outer| matches!(outer.kind(), "function_definition" | "lambda" | "generator_expression"));
    if !scope.is_some_and(Node::is_async) {
        return cx.hold(call.code, why, "Make this function `async def`.");
    }
    let binds_tighter = matches!(call.code.role(), "object" | "function") || call.code.subscript().is_some();
    let mut edits =
        Vec::from_iter((call.function.name() == "set_state").then(|| call.append(&["serializable=False".to_owned()])));
    edits.extend(if binds_tighter {
        call.code.wrap("(await ", ")")
    } else {
        vec![Edit::insert(call.code.start(), "await ")]
    });
    cx.fix(call.code, why, edits);
}

fn credentials(scan: &Scan, cx: &mut Context) {
    for call in scan.calls(Sdk::Fastmcp, &["get_http_headers"]).filter(|call| call.arguments.is_empty()) {
        let read = ["authorization", "cookie"]
            .into_iter()
            .filter(|name| words(call.code.source.text).any(|(_, word)| word.eq_ignore_ascii_case(name)));
        let read: Vec<String> = read.map(|name| scan.quoted(call.code, name)).collect();
        if !read.is_empty() {
            let why = "`get_http_headers` now leaves out credentials, unless it is asked for them.";
            cx.fix(call.code, why, [call.append(&[format!("include={{{}}}", read.join(", "))])]);
        }
    }
}

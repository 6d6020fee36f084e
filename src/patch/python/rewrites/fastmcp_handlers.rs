//! The standalone `fastmcp`: its tools, prompts and resources.
//!
//! Coming from version 2, `@app.tool` on a plain `def` becomes `@app.tool(run_in_thread=False)`.

use super::registrations::{ON_THREADS, Registration, only_registered, registrations};
use super::{ON_EVENT_LOOP, fastmcp_options};
use crate::edit::Edit;
use crate::lang::python::{Call, Node, Value};
use crate::manifest::python::Version;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

/// From here on sync handlers ran on threads, and decorators returned the function.
const VERSION_3: Version = Version::new(3, 0);
const ON_LOOP: &str = "run_in_thread=False";

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    if scan.uses(Sdk::Fastmcp, &["FastMCP"]).next().is_none() {
        return;
    }
    let has_both = scan.uses(Sdk::Mcp, &["FastMCP"]).next().is_some();
    let mut all = registrations(scan, Sdk::Fastmcp, &["tool", "prompt", "resource"]);
    all.retain(|it| {
        scan.receiver(it.method) != Kind::Unknown || (!has_both && !scan.project_defines(it.method.name()))
    });
    for registration in &all {
        fastmcp_options::rewrite(scan, registration, cx);
    }
    if scan.fastmcp.is_at_least(VERSION_3) {
        return;
    }
    // Node that starts its own event loop can only have run on a thread.
    let starts_loop = |it: &Registration| {
        it.function
            .is_some_and(|it| ["asyncio.run(", "run_until_complete("].iter().any(|call| it.text().contains(call)))
    };
    let mut was_on_loop = scan.fastmcp.is_below(VERSION_3) || !all.iter().any(starts_loop);
    if cx.options.native && was_on_loop && all.iter().any(Registration::may_be_sync) {
        cx.draft.note(ON_THREADS);
        was_on_loop = false;
    }
    for registration in &all {
        if was_on_loop && registration.may_be_sync() && !scan.in_test(registration.method) {
            keep_on_loop(scan, registration, cx);
        }
        results(scan, registration, cx);
    }
    components(scan, &all, cx);
    for (call, _) in scan.methods(&["from_function"]).iter().filter(|_| was_on_loop) {
        let is_tool =
            scan.origin(call.function).is_some_and(|(sdk, path)| sdk == Sdk::Fastmcp && path.contains("Tool."));
        let is_async = call
            .argument(0, "fn")
            .is_some_and(|it| matches!(scan.project.value(it), Value::Function(it) if it.is_async()));
        if is_tool && !is_async && call.keyword("run_in_thread").or(call.keyword("timeout")).is_none() {
            cx.fix(call.code, ON_THREADS, [call.append(&[ON_LOOP.to_owned()])]);
        }
    }
    for (call, kind) in scan.methods(&["add_tool"]) {
        let is_function =
            call.positional().first().is_some_and(|it| matches!(scan.project.value(*it), Value::Function(_)));
        if kind == Kind::App(Sdk::Fastmcp) && (call.arguments.len() > 1 || call.keyword("fn").is_some() || is_function)
        {
            let on_loop = was_on_loop.then(|| call.append(&[ON_LOOP.to_owned()]));
            cx.fix(
                call.code,
                "`add_tool` now takes a `Tool`.",
                on_loop.into_iter().chain([call.function.name_part().replace("tool")]),
            );
            if let Some(keyword) = call.keyword("fn") {
                cx.edit(keyword, [keyword.name_part().replace("name_or_fn")]);
            }
        }
    }
}

fn keep_on_loop<'a>(scan: &Scan<'a>, registration: &Registration<'a>, cx: &mut Context<'a>) {
    let method = registration.method;
    let is_decorator = method.parent().is_some_and(|parent| parent.is("decorator"));
    let edit = match (method.name(), Call::of(method), registration.function) {
        ("tool", _, Some(function)) if function.is_async() => return,
        ("tool", Some(call), _) if call.keyword("run_in_thread").or(call.keyword("timeout")).is_some() => return,
        ("tool", Some(call), _) if call.arguments.iter().all(|argument| cx.settled.contains(argument)) => {
            Edit::insert(call.code.end() - 1, ON_LOOP)
        }
        ("tool", Some(call), _) => call.append(&[ON_LOOP.to_owned()]),
        ("tool", None, _) if is_decorator => Edit::insert(method.end(), format!("({ON_LOOP})")),
        // The others have no such option, but a coroutine stays on the loop. One that only returns text can move.
        (_, _, Some(function)) if function.is_async() || !function.field("body").is_some_and(has_call) => return,
        (_, _, Some(function)) if !registration.is_wrapped && !only_registered(scan, &[function]).is_empty() => {
            Edit::insert(function.start(), "async ")
        }
        _ => {
            return cx.warn(
                &SDK_API_CHANGED,
                method,
                ON_THREADS,
                "If it shares state with other handlers, make it `async def`.",
            );
        }
    };
    cx.draft.note(ON_EVENT_LOOP);
    cx.fix(method, ON_THREADS, [edit]);
}

fn has_call(body: Node) -> bool {
    body.descendants().any(|code| code.is("call"))
}

/// Version 2 converted more of what prompts and resources return.
fn results<'a>(scan: &Scan<'a>, registration: &Registration<'a>, cx: &mut Context) {
    let Some(function) = registration.function else { return };
    match registration.method.name() {
        "prompt" => {
            let is_message = |code: Node<'a>| {
                scan.origin(code).is_some_and(|(_, path)| matches!(&*path, "Message()" | "PromptMessage()"))
            };
            for single in function.returns().into_iter().filter(|value| is_message(*value)) {
                cx.fix(single, "A prompt now returns its messages in a list.", single.wrap("[", "]"));
            }
            if scan.uses(Sdk::Mcp, &["GetPromptResult"]).next().is_none() {
                cx.need(&["fastmcp_messages"]);
            }
            let has_role = |code: &Node| {
                code.is("pair") && code.field("key").and_then(Node::string).is_some_and(|it| it.text() == "role")
            };
            if let Some(at) = function.descendants().find(has_role) {
                cx.needs_fastmcp_2 = true;
                cx.hold(
                    at,
                    "A prompt now returns text, or a list of `Message`.",
                    "Build `fastmcp.prompts.Message` objects.",
                );
            }
        }
        "resource" => {
            let is_object = |value: &Value| {
                matches!(value, Value::Instance(_))
                    || matches!(value, Value::Many(it) if matches!(**it, Value::Instance(_)))
            };
            if let Some(at) = function.returns().into_iter().find(|value| is_object(&scan.project.value(*value))) {
                cx.needs_fastmcp_2 = true;
                cx.hold(
                    at,
                    "A resource can no longer return an object of the project's own class.",
                    "Return its JSON.",
                );
            }
        }
        _ => {}
    }
}

/// A decorator returned a component, and now returns the function itself.
fn components<'a>(scan: &Scan<'a>, all: &[Registration<'a>], cx: &mut Context) {
    let is_decorated = |function: Node| {
        all.iter().any(|it| {
            it.function == Some(function) && function.parent().is_some_and(|parent| parent.contains(it.method))
        })
    };
    let members = ["fn", "name", "description", "parameters", "enable", "disable", "enabled", "run", "tags", "key"];
    for (member, _) in scan.members(&members).into_iter().filter(|(_, kind)| *kind == Kind::Foreign) {
        let Some(object) = member.object() else { continue };
        if !matches!(scan.project.value(object), Value::Function(function) if is_decorated(function)) {
            continue;
        }
        let why = "A decorator now returns the function itself.";
        cx.needs_fastmcp_2 |= !scan.in_test(member);
        match member.name() {
            "fn" => cx.fix(member, why, [Edit::delete(object.end()..member.end())]),
            _ => cx.hold(member, why, "Get the component from the server, as in `await server.get_tool(name)`."),
        }
    }
}

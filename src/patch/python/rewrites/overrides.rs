//! Subclasses of the servers, whose overrides the SDK now calls with other arguments.
//!
//! `def call_tool(self, name, arguments)` becomes `def call_tool(self, name, arguments, context=None)`.

use crate::edit::Edit;
use crate::lang::python::{Call, Node, parameters};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

/// For each method: the parameter that it gains, and how that is passed on.
const NEW_PARAMETERS: &[(&str, &str, &str)] = &[
    ("call_tool", "context=None", "context=context"),
    ("read_resource", "context=None", "context=context"),
    ("get_prompt", "context=None", "context=context"),
    ("sse_app", "**kwargs", "**kwargs"),
    ("streamable_http_app", "**kwargs", "**kwargs"),
];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for class in scan.subclasses(Sdk::Mcp, "FastMCP") {
        for (name, parameter, argument) in NEW_PARAMETERS {
            if let Some(method) = scan.method(class, name) {
                extend(scan, method, parameter, argument, cx);
            }
        }
    }
    for (call, kind) in scan.methods(&["call_tool"]) {
        let is_discarded = call.code.outer().parent().is_some_and(|it| it.is("expression_statement"));
        let is_sdk_method = kind == Kind::App(Sdk::Mcp) && !call.is_super() && !cx.settled.contains(&call.function);
        if is_sdk_method && !is_discarded {
            cx.hold(call.code, CALL_TOOL_RESULT, "Read `.content` and `.structured_content` from it, on `mcp` 2.");
        }
    }
}

const CALL_TOOL_RESULT: &str = "`call_tool` now returns a `CallToolResult`, not a list or a pair.";

/// Gives an override a new parameter, and passes it on to the inherited method, or to that of another server.
pub(super) fn extend<'a>(scan: &Scan<'a>, method: Node<'a>, parameter: &str, argument: &str, cx: &mut Context<'a>) {
    let calls = method.descendants().filter_map(Call::new).filter(|call| call.function.name() == method.name());
    let inherited: Vec<Call> =
        calls.filter(|call| call.is_super() || scan.receiver(call.function) == Kind::App(Sdk::Mcp)).collect();
    cx.settled.extend(inherited.iter().map(|call| call.function));
    if method.name() == "call_tool" && !only_passes_on(method, &inherited) {
        return cx.hold(method.name_part(), CALL_TOOL_RESULT, "Port this override by hand, along with the SDK.");
    }
    let listed = parameters(method);
    if listed.iter().any(|it| it.name.starts_with(if parameter.starts_with('*') { "**" } else { "*" })) {
        return;
    }
    let name = argument.trim_start_matches('*').split('=').next().unwrap_or_default();
    let Some(last) = listed.last().filter(|_| !method.descendants().any(|it| it.is("identifier") && it.text() == name))
    else {
        let why = format!("The SDK now also passes `{name}` to this method.");
        return cx.hold(method.name_part(), why, &format!("Stop using the name `{name}` in it."));
    };
    let mut edits: Vec<Edit> = inherited.iter().map(|call| call.append(&[argument.to_owned()])).collect();
    let returned = method.field("return_type");
    // A type checker passes over a method with no annotations, and may demand all of them in any other.
    let typed = match (returned, parameter.split_once('=')) {
        (None, _) => parameter.to_owned(),
        (_, None) => cx.spell(method, &format!("{parameter}: <typing.Any>")),
        (_, Some((_, default))) => cx.spell(method, &format!("{name}: <typing.Any> = {default}")),
    };
    let gap = last.code.separator();
    edits.push(Edit::insert(last.code.end(), format!("{gap}{typed}")));
    if let Some(old) = returned.filter(|old| method.name() == "call_tool" && old.text() != "Any") {
        cx.take_edits(old);
        cx.deleted.push(old);
        edits.push(old.replace(cx.spell(method, "<mcp.types.CallToolResult> | <mcp.types.InputRequiredResult>")));
    }
    cx.fix(method.name_part(), format!("The SDK now also passes `{name}` to this method."), edits);
}

/// Whether the method returns the inherited result, and nothing else, without looking into it.
fn only_passes_on<'a>(method: Node<'a>, inherited: &[Call<'a>]) -> bool {
    let is_inherited = |code: Node| inherited.iter().any(|call| call.code == code.inner());
    let returned = method.returns();
    let only_carries_it = |variable: Node| {
        let mut uses = method.descendants().filter(|used| used.is("identifier") && used.text() == variable.text());
        let is_set_to_it = |used: Node| {
            let value = used.as_field("assignment", "left").and_then(|set| set.field("right"));
            value.is_some_and(|value| value.is("none") || is_inherited(value))
        };
        variable.is("identifier") && uses.all(|used| returned.contains(&used) || is_set_to_it(used))
    };
    let is_passed_on = |call: &Call<'a>| {
        let name = call.code.outer().as_field("assignment", "right").and_then(|set| set.field("left"));
        returned.contains(&call.code.outer()) || name.is_some_and(only_carries_it)
    };
    inherited.iter().all(is_passed_on) && returned.iter().all(|&value| is_inherited(value) || only_carries_it(value))
}

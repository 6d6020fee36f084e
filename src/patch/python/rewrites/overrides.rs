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
        let is_sdk_method = kind == Kind::App(Sdk::Mcp) && !call.is_super();
        if is_sdk_method && !is_discarded {
            cx.hold(call.code, CALL_TOOL_RESULT, "Read `.content` and `.structured_content` from it, on `mcp` 2.");
        }
    }
}

const CALL_TOOL_RESULT: &str = "`call_tool` now returns a `CallToolResult`, not a list or a pair.";

fn extend<'a>(scan: &Scan<'a>, method: Node<'a>, parameter: &str, argument: &str, cx: &mut Context) {
    let calls = method.descendants().filter_map(Call::new);
    let inherited: Vec<Call> = calls.filter(|call| call.is_super() && call.function.name() == method.name()).collect();
    if method.name() == "call_tool" && !only_passes_on(scan, method, &inherited) {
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
    let forwarded = inherited.iter().map(|call| call.append(&[argument.to_owned()]));
    let edits = forwarded.chain([Edit::insert(last.code.end(), format!(", {parameter}"))]);
    cx.fix(method.name_part(), format!("The SDK now also passes `{name}` to this method."), edits);
}

/// Whether the method returns the inherited result, and nothing else, without looking into it.
fn only_passes_on<'a>(scan: &Scan<'a>, method: Node<'a>, inherited: &[Call<'a>]) -> bool {
    let is_inherited = |code: Node| inherited.iter().any(|call| call.code == code.inner());
    let returned = method.returns();
    returned.iter().all(|&value| {
        let is_only_returned = || {
            let uses = method.descendants().filter(|it| it.is("identifier") && it.text() == value.text());
            uses.filter(|it| !returned.contains(it)).count() == 1
        };
        is_inherited(value) || (is_inherited(scan.project.constant(value)) && is_only_returned())
    })
}

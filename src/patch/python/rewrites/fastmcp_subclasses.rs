//! The standalone `fastmcp`: subclasses of its server, and reads of the server inside it.
//!
//! A class that filters tools in `_list_tools_mcp` or `_call_tool_mcp` gains the base `ToolMethods`, which still calls them.

use super::overrides;
use crate::edit::Edit;
use crate::lang::python::{Call, Node, Value, parameters};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const LIST: &str = "_list_tools_mcp";
const CALL: &str = "_call_tool_mcp";

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let classes = scan.subclasses(Sdk::Fastmcp, "FastMCP");
    for &class in &classes {
        // `run` passes this option and two more, which came in version 3.
        let is_outdated = |method: &Node| !parameters(*method).iter().any(|given| given.name == "allowed_origins");
        if let Some(method) = scan.method(class, "http_app").filter(is_outdated) {
            overrides::extend(scan, method, "**kwargs", "**kwargs", cx);
        }
        if !scan.in_test(class) && !has_overriding_base(scan, class) {
            keep_tool_methods(scan, class, cx);
        }
    }
    current_request(scan, cx);
}

fn has_overriding_base<'a>(scan: &Scan<'a>, class: Node<'a>) -> bool {
    let mut bases = class.field("superclasses").into_iter().flat_map(Node::children);
    bases.any(|base| match scan.project.value(base.subscripted().map_or(base, |(generic, _)| generic)) {
        Value::Class(own) => [LIST, CALL].iter().any(|name| scan.project.defines(own, name)),
        _ => false,
    })
}

/// A form that is not rewritten here is held by its row.
fn keep_tool_methods<'a>(scan: &Scan<'a>, class: Node<'a>, cx: &mut Context<'a>) {
    let (list, call) = (scan.method(class, LIST), scan.method(class, CALL));
    let Some(base) = class.field("superclasses").and_then(Node::first) else { return };
    if list.or(call).is_none() || call.is_some_and(|method| !only_guards(method)) {
        return;
    }
    let mixin = cx.spell(base, "<compat.ToolMethods>, ");
    let why = "`fastmcp` 4 serves tools through other private methods, and would pass these overrides by.";
    cx.fix(class.name_part(), why, [Edit::insert(base.start(), mixin)]);
    cx.unstable.insert(Sdk::Fastmcp);
    for (method, feature) in [(list, "list_override"), (call, "call_override")] {
        let Some(method) = method else { continue };
        cx.need(&[feature]);
        cx.settled.insert(method.name_part());
        cx.settled.extend(inherited_calls(method).map(|inherited| inherited.function));
    }
    let takes_request = list.is_some_and(|method| parameters(method).len() > 1);
    cx.need(&[if takes_request { "list_with_request" } else { "list_without_request" }]);
    name_tests(scan, cx);
}

fn inherited_calls<'a>(method: Node<'a>) -> impl Iterator<Item = Call<'a>> {
    let calls = method.descendants().filter_map(Call::new);
    calls.filter(move |call| call.is_super() && call.function.name() == method.name())
}

/// Whether an override raises or hands the call on. The inherited method now returns its failures, and another type.
fn only_guards(method: Node) -> bool {
    let inherited: Vec<Node> = inherited_calls(method).map(|call| call.code).collect();
    let returned: Vec<Node> = method.returns().into_iter().map(Node::inner).collect();
    let catches = method.descendants().any(|part| {
        part.is("except_clause")
            && part.parent().is_some_and(|attempt| inherited.iter().any(|call| attempt.contains(*call)))
    });
    !catches
        && !inherited.is_empty()
        && inherited.len() == returned.len()
        && returned.iter().all(|value| inherited.contains(value))
}

/// The inherited method now needs a real request.
fn name_tests<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for (member, _) in scan.members(&[CALL]).into_iter().filter(|(member, _)| scan.in_test(*member)) {
        if cx.settled.insert(member) {
            cx.hold(member, format!("`{CALL}` now works only in a request."), "Call the tool through a `Client`.");
        }
    }
}

/// `app._mcp_server.request_context` becomes `fastmcp_request_ctx.get()`, which is `None` outside a request.
fn current_request<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    const VARIABLE: &str = "<fastmcp.server.dependencies.fastmcp_request_ctx>";
    const WHY: &str = "The inner server no longer has `request_context`.";
    let members = scan.members(&["request_context"]);
    let mut is_read = false;
    for &(member, kind) in &members {
        let expects_error =
            member.ancestors().any(|outer| outer.is("try_statement") && outer.text().contains("LookupError"));
        if kind == Kind::Inner(Sdk::Fastmcp) && !member.is_assigned() && !expects_error {
            let read = cx.spell(member, &format!("{VARIABLE}.get()"));
            cx.fix(member, WHY, [member.replace(read)]);
            cx.settled.insert(member);
            is_read = true;
        }
    }
    // A test puts its own request there. In a coroutine, the variable is its own too.
    let is_stand_in = |member: &Node<'a>| {
        scan.in_test(*member) && member.object().is_some_and(|server| server.name() == "_mcp_server")
    };
    for member in members.iter().map(|(member, _)| *member).filter(is_stand_in) {
        let Some(value) = member.as_field("assignment", "left").and_then(|set| set.field("right")) else { continue };
        if is_read && member.enclosing("function_definition").is_some_and(Node::is_async) {
            let opening = cx.spell(member, &format!("{VARIABLE}.set("));
            cx.fix(
                member,
                WHY,
                [Edit::replace(member.start()..value.start(), opening), Edit::insert(value.end(), ")")],
            );
            cx.settled.insert(member);
        }
    }
}

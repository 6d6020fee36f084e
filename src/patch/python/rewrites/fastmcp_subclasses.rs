//! The standalone `fastmcp`: subclasses of its server, and reads of the server inside it.
//!
//! A class that filters tools in `_list_tools_mcp` or `_call_tool_mcp` gains the base `ToolMethods`, which still calls them.

use super::fastmcp_direct_calls::{self, CALL};
use super::overrides;
use crate::edit::Edit;
use crate::lang::python::{Binding, Call, Node, Value, parameters};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const LIST: &str = "_list_tools_mcp";

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let classes = scan.subclasses(Sdk::Fastmcp, "FastMCP");
    let mut overriders = Vec::new();
    for &class in &classes {
        // `run` passes this option and two more, which came in version 3.
        let is_outdated = |method: &Node| !parameters(*method).iter().any(|given| given.name == "allowed_origins");
        if let Some(method) = scan.method(class, "http_app").filter(is_outdated) {
            overrides::extend(scan, method, "**kwargs", "**kwargs", cx);
        }
        if !scan.in_test(class) && !has_overriding_base(scan, class) && keep_tool_methods(scan, class, cx) {
            overriders.extend(scan.method(class, CALL).map(|_| class));
        }
    }
    fastmcp_direct_calls::rewrite(scan, &overriders, cx);
    current_request(scan, cx);
}

fn has_overriding_base<'a>(scan: &Scan<'a>, class: Node<'a>) -> bool {
    let mut bases = class.field("superclasses").into_iter().flat_map(Node::children);
    bases.any(|base| match scan.project.value(base.subscripted().map_or(base, |(generic, _)| generic)) {
        Value::Class(own) => [LIST, CALL].iter().any(|name| scan.project.defines(own, name)),
        _ => false,
    })
}

/// Returns whether it could. A form that is not rewritten here is held by its row.
fn keep_tool_methods<'a>(scan: &Scan<'a>, class: Node<'a>, cx: &mut Context<'a>) -> bool {
    let (list, call) = (scan.method(class, LIST), scan.method(class, CALL));
    let Some(base) = class.field("superclasses").and_then(Node::first) else { return false };
    if list.or(call).is_none() || call.is_some_and(|method| !only_guards(method)) {
        return false;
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
    true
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
    for member in members.iter().map(|(member, _)| *member).filter(|member| scan.in_test(*member)) {
        let Some(server) = member.object() else { continue };
        let mock = mock_of_inner_server(scan, server);
        if server.name() != "_mcp_server" && mock.is_none() {
            continue;
        }
        let Some(value) = member.as_field("assignment", "left").and_then(|set| set.field("right")) else { continue };
        if is_read && member.enclosing("function_definition").is_some_and(Node::is_async) {
            let opening = cx.spell(member, &format!("{VARIABLE}.set("));
            let mut edits = vec![Edit::replace(member.start()..value.start(), opening), Edit::insert(value.end(), ")")];
            edits.extend(mock.and_then(|mock| without_unused_name(mock, server)));
            cx.fix(member, WHY, edits);
            cx.settled.insert(member);
        }
    }
}

/// For the variable in `with patch.object(app, "_mcp_server") as variable`, that call.
fn mock_of_inner_server<'a>(scan: &Scan<'a>, variable: Node<'a>) -> Option<Node<'a>> {
    let [Binding::Value(value)] = scan.project.bindings(variable.of_kind("identifier")?) else { return None };
    let replaced = Call::new(*value)?.positional().get(1)?.string()?;
    (replaced.text() == "_mcp_server").then_some(*value)
}

/// Deletes the `as NAME` after `value` when `last_use` was all that read it, since a linter would flag it.
fn without_unused_name(value: Node, last_use: Node) -> Option<Edit> {
    let (pattern, function) = (value.inside("as_pattern")?, value.enclosing("function_definition")?);
    let mentions = function.descendants().filter(|code| code.is("identifier") && code.text() == last_use.text());
    (mentions.count() == 2).then(|| Edit::replace(value.end()..pattern.end(), ""))
}

//! Servers that a test builds by hand, and the spies that it puts on them.
//!
//! `{ tool: vi.fn() }` becomes `{ registerTool: vi.fn() }`.

use super::module_mocks::{REPLACING, is_mocked, rename_key, review};
use crate::lang::typescript::{Call, File, Node, Value};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::context::receivers::{self, Receiver};
use crate::patch::typescript::rewrites::callbacks::{Keyed, receiving};
use crate::patch::typescript::sdk;

/// Where a test depends on the arguments of `tool()`, `prompt()` or `resource()`, and would fail if they changed.
pub(crate) fn inspections<'a>(cx: &Context<'a>, method: &str) -> Vec<Node<'a>> {
    let needles = [format!("{method}: "), format!(".{method}"), format!("\"{method}\""), format!("'{method}'")];
    let mut found = Vec::new();
    for file in cx.program.tests_containing(&needles.each_ref().map(String::as_str)) {
        let own_fakes = fakes(cx, file, method);
        let is_server = |object: Node<'a>| {
            let is_fake = |value: &Value<'a>| matches!(value, Value::Object(literal) if own_fakes.iter().any(|fake| fake.parent() == Some(*literal)));
            cx.is_server(object) || cx.program.values(object).iter().any(is_fake)
        };
        let is_read = |access: &Node<'a>| {
            access.called().is_none()
                && (access.first().is_some_and(is_server)
                    || (is_spied_on(*access) && is_only_called_on_servers(cx, method)))
        };
        let is_spy = |key: &Node<'a>| {
            let spy = key.passed().filter(|(_, position)| *position == 1 && key.string() == Some(method));
            let spies = |call: &Call<'a>| {
                call.method().is_some_and(|(_, name)| ["spyOn", "stub", "spy", "method"].contains(&name))
            };
            spy.is_some_and(|(call, _)| {
                call.argument(0).is_some_and(is_server) || (spies(&call) && is_only_called_on_servers(cx, method))
            })
        };
        let is_idle = |fake: &Node<'a>| fake.entry_value().text().ends_with(".fn()");
        found.extend(file.accesses(method).filter(is_read));
        found.extend(file.nodes("string").filter(is_spy));
        found.extend(own_fakes.iter().filter(|fake| !is_idle(fake)));
    }
    found
}

/// Where a test has its own `registerTool()` or `registerPrompt()`, and reads the schemas that it is given.
pub(crate) fn schema_readers<'a>(cx: &Context<'a>, method: &str) -> Vec<Node<'a>> {
    // The subclass that would spare such a test cannot be built on a mock of its base.
    if is_mocked(cx, "server/mcp") {
        return Vec::new();
    }
    let reads_schemas =
        |file: &&File| ["inputSchema", "outputSchema", "argsSchema"].iter().any(|key| file.text().contains(key));
    let is_double = |name: &Node<'a>| match name.parent() {
        Some(access) if name.role() == "property" => access.called().is_none(),
        Some(entry) => entry.is("object") || entry.inside("object").or(entry.inside("class_body")).is_some(),
        None => false,
    };
    let files = cx.program.tests_containing(&[method]).into_iter().filter(reads_schemas);
    files.filter_map(|file| file.spelled(method).find(is_double)).collect()
}

/// A test that looks a handler up by its schema must now use the method, as the code under test does.
pub(crate) fn rekey<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
    if cx.program.tests_containing(&["setRequestHandler", "setNotificationHandler"]).is_empty() {
        return;
    }
    let is_key = |node: &Node<'a>| {
        let is_imported = node.binding().is_some_and(|declared| declared != *node);
        let is_compared = node
            .wrapped()
            .parent()
            .is_some_and(|outer| matches!(outer.kind(), "binary_expression" | "switch_case" | "arguments" | "array"));
        // A test may also hand the schema to the SDK, or to a `parse` of its own.
        let is_for_the_sdk = node.passed().is_some_and(|(call, _)| {
            cx.sdk_path(call.callee).is_some()
                || call.callee.text().to_lowercase().contains("parse")
                || handlers.iter().any(|keyed| keyed.call.node == call.node)
        });
        is_imported && is_compared && !is_for_the_sdk
    };
    let mut keys = Vec::new();
    for file in cx.old_files.iter().filter(|file| file.is_test()) {
        let names = file.nodes("identifier").filter(|node| node.text().ends_with("Schema")).filter(is_key);
        keys.extend(names.filter_map(|name| Some((name, sdk::method_of(&cx.sdk_path(name)?)?))));
    }
    keys.retain(|(_, method)| handlers.iter().any(|keyed| keyed.method == *method));
    for (name, method) in keys {
        cx.release(name);
        cx.replace(name, name.file().style().string(method));
    }
    if !handlers.is_empty() {
        expect_any_method(cx);
    }
}

/// A test that expects any object as a handler's key now gets a string.
fn expect_any_method(cx: &mut Context<'_>) {
    let is_about_handlers = |call: &Call| {
        let callee = call.callee.text().to_lowercase();
        callee.starts_with("expect(")
            && ["setrequesthandler", "setnotificationhandler"].iter().any(|name| callee.contains(name))
    };
    let is_key = |class: &Node| {
        let matcher = class.passed().map(|(call, _)| call).filter(|call| call.callee.text() == "expect.any");
        matcher
            .and_then(|call| call.node.passed())
            .is_some_and(|(call, position)| position == 0 && is_about_handlers(&call))
    };
    let files = cx.program.tests_containing(&["expect.any(Object)"]);
    for class in files.into_iter().flat_map(|file| file.spelled("Object")).filter(is_key) {
        cx.replace(class, "String");
    }
}

/// A hand-built `RegisteredTool` gains the member that the new type requires.
pub(crate) fn complete_registered_tools(cx: &mut Context<'_>) {
    let files = cx.program.tests_containing(&["disable"]).into_iter().filter(|file| file.is_typescript());
    let removers = files.flat_map(|file| file.spelled("remove")).filter_map(|name| name.inside("pair"));
    for remove in removers.collect::<Vec<_>>() {
        let Some(tool) = remove.inside("object") else { continue };
        let has = |key: &str| tool.entry(key).is_some();
        let is_tool = ["enabled", "enable", "disable", "update"].into_iter().all(has) && !has("executor");
        let Some(run) = tool.entry("handler").filter(|_| is_tool) else { continue };
        let separator = run.separator();
        let stub = if run.is("pair") { run.entry_value().text() } else { "handler" };
        cx.after(run, format!("{separator}executor: {stub}"));
    }
}

/// Renames the methods of fake servers, so that the code under test finds them.
pub(crate) fn rename_methods(cx: &mut Context<'_>) {
    for (old, new) in sdk::VARIADIC {
        for file in cx.program.tests_containing(&[&format!("{old}: ")]) {
            fakes(cx, file, old).into_iter().for_each(|entry| rename_key(cx, entry, new));
        }
        let mut inspected = inspections(cx, old);
        inspected.dedup_by_key(|at| at.file());
        for at in inspected {
            review(cx, at, &format!("The code now calls `{new}(name, config, callback)`. Update this test."));
        }
    }
}

/// The entries that stand in for `method` in a test's own servers.
fn fakes<'a>(cx: &Context<'a>, file: &'a File, method: &str) -> Vec<Node<'a>> {
    let is_callable = |entry: &Node<'_>| {
        let value = entry.entry_value();
        value.is_function() || [".fn(", ".stub(", ".spy("].iter().any(|maker| value.text().contains(maker))
    };
    let entries = file.spelled(method).filter_map(Node::parent).filter(|entry| entry.inside("object").is_some());
    entries.filter(|entry| is_callable(entry) && stands_for_a_server(cx, *entry, method)).collect()
}

/// Whether the object around `entry` is used as a server, or the project calls `method` on nothing else.
fn stands_for_a_server<'a>(cx: &Context<'a>, entry: Node<'a>, method: &str) -> bool {
    let Some(object) = entry.parent().map(Node::wrapped) else { return false };
    let calls = || entry.ancestors().filter_map(Node::call);
    let mock = calls().find(|call| call.method().is_some_and(|(_, name)| REPLACING.contains(&name)));
    if let Some(module) = mock.and_then(|call| call.argument(0)?.string()).filter(|module| !module.starts_with('.')) {
        return cx.sdk.owns(module);
    }
    let variable =
        object.parent().and_then(|holder| holder.field("name").or(holder.field("left"))).and_then(Node::binding);
    let is_taken_for_one = |expr: Node<'a>| {
        let Some((call, position)) = expr.passed() else { return cx.is_server(expr.wrapped()) };
        let mut parameters =
            cx.program.functions(call.callee).into_iter().filter_map(|function| receiving(function, position));
        parameters.any(|parameter| cx.is_server(parameter))
    };
    variable.into_iter().flat_map(Node::references).chain([object]).any(is_taken_for_one)
        || is_only_called_on_servers(cx, method)
}

fn is_only_called_on_servers<'a>(cx: &Context<'a>, method: &str) -> bool {
    let is_on_server = |call: &Call<'a>| {
        matches!(receivers::classify(cx, call.callee, &["McpServer()"]), Receiver::Sdk | Receiver::Untraced)
    };
    let calls: Vec<_> = cx.program.calls_to(method).into_iter().filter(|call| !call.node.file().is_test()).collect();
    !calls.is_empty() && calls.iter().all(is_on_server)
}

/// Whether a test treats this member as a spy, as in `x.tool.mock.calls` or `expect(x.tool).toHaveBeenCalled()`.
fn is_spied_on(access: Node<'_>) -> bool {
    let subject = access.passed().map_or(access, |(call, _)| call.node);
    let is_of_a_spy =
        |name: &str| name.starts_with("mock") || name == "args" || name.to_ascii_lowercase().contains("call");
    std::iter::successors(subject.accessed(), |(outer, _)| outer.accessed()).any(|(_, name)| is_of_a_spy(name))
}

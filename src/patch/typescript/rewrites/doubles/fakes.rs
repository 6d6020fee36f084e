//! Servers that a test builds by hand, and the spies that it puts on them.
//!
//! `{ tool: vi.fn() }` becomes `{ registerTool: vi.fn() }`.

use super::module_mocks::{is_mocked, rename_key, review};
use crate::lang::typescript::{File, Node};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::callbacks::Keyed;
use crate::patch::typescript::sdk;

/// Where a test depends on the arguments of `tool()`, `prompt()` or `resource()`, and would fail if they changed.
pub(crate) fn inspections<'a>(cx: &Context<'a>, method: &str) -> Vec<Node<'a>> {
    let needles = [format!("{method}: "), format!(".{method}"), format!("\"{method}\""), format!("'{method}'")];
    let mut found = Vec::new();
    for file in cx.program.tests_containing(&needles.each_ref().map(String::as_str)) {
        let is_server = |object: Node<'a>| object.text().to_lowercase().contains("server") || cx.is_server(object);
        let is_read = |access: &Node<'a>| access.called().is_none() && access.first().is_some_and(is_server);
        let is_spy = |key: &Node<'a>| {
            let spy = key.passed().filter(|(_, position)| *position == 1 && key.string() == Some(method));
            spy.is_some_and(|(call, _)| call.argument(0).is_some_and(is_server))
        };
        let is_idle = |fake: &Node<'a>| fake.entry_value().text().ends_with(".fn()");
        found.extend(file.accesses(method).filter(is_read));
        found.extend(file.nodes("string").filter(is_spy));
        found.extend(fakes(file, method).filter(|fake| !is_idle(fake)));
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
    let is_key = |it: &Node<'a>| {
        let is_imported = it.binding().is_some_and(|declared| declared != *it);
        let is_compared = it
            .wrapped()
            .parent()
            .is_some_and(|outer| matches!(outer.kind(), "binary_expression" | "switch_case" | "arguments" | "array"));
        // A test may also hand the schema to the SDK, or to a `parse` of its own.
        let is_for_the_sdk = it.passed().is_some_and(|(call, _)| {
            cx.sdk_path(call.callee).is_some()
                || call.callee.text().to_lowercase().contains("parse")
                || handlers.iter().any(|keyed| keyed.call.node == call.node)
        });
        is_imported && is_compared && !is_for_the_sdk
    };
    let mut keys = Vec::new();
    for file in cx.old_files.iter().filter(|file| file.is_test()) {
        let names = file.nodes("identifier").filter(|it| it.text().ends_with("Schema")).filter(is_key);
        keys.extend(names.filter_map(|name| Some((name, sdk::method_of(&cx.sdk_path(name)?)?))));
    }
    keys.retain(|(_, method)| handlers.iter().any(|keyed| keyed.method == *method));
    for (name, method) in keys {
        cx.release(name);
        cx.replace(name, name.file().style().string(method));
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
        let separator = if run.starts_line() { format!(",\n{}", run.indentation()) } else { ", ".to_owned() };
        let stub = if run.is("pair") { run.entry_value().text() } else { "handler" };
        cx.after(run, format!("{separator}executor: {stub}"));
    }
}

/// Renames the methods of fake servers, so that the code under test finds them.
pub(crate) fn rename_methods(cx: &mut Context<'_>) {
    for (old, new) in sdk::VARIADIC {
        for file in cx.program.tests_containing(&[&format!("{old}: ")]) {
            fakes(file, old).for_each(|entry| rename_key(cx, entry, new));
        }
        let mut inspected = inspections(cx, old);
        inspected.dedup_by_key(|at| at.file());
        for at in inspected {
            review(cx, at, &format!("The code now calls `{new}(name, config, callback)`. Update this test."));
        }
    }
}

/// The entries that stand in for `method` in a test's own servers.
fn fakes<'a>(file: &'a File, method: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let is_callable = |entry: &Node<'_>| {
        let value = entry.entry_value();
        value.is_function() || [".fn(", ".stub(", ".spy("].iter().any(|maker| value.text().contains(maker))
    };
    let entries = file.spelled(method).filter_map(Node::parent).filter(|entry| entry.inside("object").is_some());
    entries.filter(move |entry| is_callable(entry) && names_a_server(*entry))
}

/// Whether the object around `entry` is called a server, by its variable or its type.
fn names_a_server(entry: Node<'_>) -> bool {
    let Some((object, statement)) = entry.parent().zip(entry.statement()) else { return false };
    let text = entry.file().text();
    [&text[statement.start()..object.start()], &text[object.end()..statement.end()]]
        .iter()
        .any(|around| around.to_lowercase().contains("server"))
}

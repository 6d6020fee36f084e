//! Test doubles of the SDK: their names follow the code under test, and what they assert is left to a person.

use super::modules::{self, Router, Target};
use super::routes;
use super::{Context, registration};
use crate::finding::Severity;
use crate::lang::typescript::{Call, File, Load, Node};
use crate::patch::rules::SDK_API_CHANGED;

/// `vi.mock("…", () => ({ McpError }))` and its relatives.
pub(super) fn mock<'a>(cx: &mut Context<'a>, router: &Router, (load, module): (&Load<'a>, &str), call: &Call<'a>) {
    let file = load.specifier.file();
    match router.module(cx, file, routes::module_home(module)) {
        Ok(home) => modules::redirect(cx, load, &home),
        Err(advice) => return modules::hold_for_gone(cx, load.specifier, load.module(), advice),
    }
    let exports = call.argument(1).into_iter().flat_map(Node::returned).map(Node::bare).filter(|it| it.is("object"));
    for entry in exports.flat_map(Node::children) {
        if let Some(Target::Export { name, .. }) = entry.key().map(|old| router.target(cx, file, module, old)) {
            rename_key(cx, entry, &name);
        }
    }
    review(cx, load.specifier, "This mock now replaces a larger module, with other exports. Check the test.");
}

/// Where a test depends on the arguments of `tool()`, `prompt()` or `resource()`, and would fail if they changed.
pub(super) fn inspections<'a>(cx: &Context<'a>, method: &str) -> Vec<Node<'a>> {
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

/// Renames the methods of fake servers, so that the code under test finds them.
pub(super) fn rewrite(cx: &mut Context<'_>) {
    for (old, new) in registration::VARIADIC {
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

fn rename_key<'a>(cx: &mut Context<'a>, entry: Node<'a>, name: &str) {
    match entry.field("key").or(entry.field("name")) {
        _ if entry.key() == Some(name) => {}
        Some(key) => cx.replace(key, name),
        None => cx.before(entry, format!("{name}: ")),
    }
}

pub(super) fn review<'a>(cx: &mut Context<'a>, at: Node<'a>, message: &str) {
    let finding = cx
        .finding(&SDK_API_CHANGED, at, message)
        .remediation("Run the tests after the reinstall, and adapt this one to the new SDK.");
    cx.add_finding(finding.severity(Severity::Warning));
}

//! Test doubles of the SDK: their names follow the code under test, and what they assert is left to a person.

use super::modules::{self, Router, Target};
use super::routes;
use super::{Context, registration};
use crate::finding::Severity;
use crate::lang::typescript::{Call, Load, Node, Value};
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

/// Renames `tool`, `prompt` and `resource` where a test fakes or inspects them.
pub(super) fn rewrite(cx: &mut Context<'_>) {
    for (old, new) in registration::VARIADIC {
        let files = cx.program.tests_containing(&[&format!("{old}: "), &format!(".{old}")]);
        for file in files {
            let is_fake = |entry: &Node<'_>| {
                entry.is("pair") && entry.entry_value().text().contains(".fn(") && names_a_server(*entry)
            };
            let fakes: Vec<_> = file.spelled(old).filter_map(Node::parent).filter(is_fake).collect();
            let is_double =
                |object| {
                    cx.is_server(object)
                        || cx.program.values(object).iter().any(|value| {
                            fakes.iter().any(|fake| fake.parent().map(Value::Object).as_ref() == Some(value))
                        })
                };
            let reads: Vec<_> = file
                .accesses(old)
                .filter(|access| access.called().is_none() && access.first().is_some_and(is_double))
                .collect();
            fakes.iter().for_each(|entry| rename_key(cx, *entry, new));
            reads.iter().for_each(|access| modules::rename_member(cx, *access, new));
            if let Some(first) = fakes.iter().chain(&reads).min() {
                review(
                    cx,
                    *first,
                    &format!(
                        "The code now calls `{new}(name, config, callback)`. Update what this test expects of the arguments."
                    ),
                );
            }
        }
    }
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

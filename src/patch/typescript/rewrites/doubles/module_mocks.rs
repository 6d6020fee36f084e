//! `vi.mock("…")` and its relatives. Several old modules are one now, so a mock of one must not hide the others.
//!
//! ```diff
//! -vi.mock("@modelcontextprotocol/sdk/server/mcp.js", () => ({ McpServer }));
//! +vi.mock("@modelcontextprotocol/server", async () => ({ ...(await vi.importActual("…")), McpServer }));
//! ```

use std::collections::BTreeMap;

use crate::edit::{Edit, lines};
use crate::finding::Severity;
use crate::lang::typescript::{Call, Form, Load, Node};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::modules;
use crate::patch::typescript::rewrites::router::{Router, Target};
use crate::patch::typescript::sdk;

pub(super) const REPLACING: [&str; 3] = ["mock", "doMock", "unstable_mockModule"];

/// A call that replaces a module, with the object that its factory returns.
struct Mock<'a> {
    call: Call<'a>,
    exports: Option<Node<'a>>,
}

/// Whether a test replaces this module of the old SDK.
pub(crate) fn is_mocked(cx: &Context<'_>, module: &str) -> bool {
    let tests = cx.old_files.iter().filter(|file| file.is_test());
    let mut mocks = tests.flat_map(|file| file.loads(module)).filter(|load| matches!(load.form, Form::Mock(_)));
    mocks.any(|load| cx.sdk.old_module(load.module()) == Some(module))
}

pub(crate) fn rewrite<'a>(cx: &mut Context<'a>, router: &Router, loads: &[(Load<'a>, &'a str)]) {
    let mut by_module: BTreeMap<_, Vec<Mock<'a>>> = BTreeMap::new();
    for (load, module) in loads {
        let Form::Mock(call) = &load.form else { continue };
        let is_replacing = call.method().is_some_and(|(_, name)| REPLACING.contains(&name));
        let home = match router.module(cx, load.specifier.file(), sdk::module_home(module)) {
            Ok(home) => home,
            // Whatever used such a module holds the package by itself, so this mock has nothing left to replace.
            Err(_) if is_replacing && remove(cx, call) => continue,
            Err(advice) => {
                cx.hold_for_gone(load.specifier, load.module(), advice);
                continue;
            }
        };
        modules::redirect(cx, load, &home);
        let returned = call.argument(1).map(Node::returned).unwrap_or_default();
        let objects: Vec<_> = returned.iter().map(|node| node.bare()).filter(|node| node.is("object")).collect();
        for entry in objects.iter().flat_map(|object| object.children()) {
            if let Some(Target::Export { name, .. }) =
                entry.key().map(|old| router.target(cx, entry.file(), module, old))
            {
                rename_key(cx, entry, &name);
            }
        }
        // An ES module does not link unless the mock has every name that the helpers import.
        let is_linked = call.method().is_some_and(|(_, name)| name == "unstable_mockModule");
        if is_replacing && (sdk::is_merged(&home) || is_linked) {
            let exports = objects.first().copied().filter(|_| returned.len() == 1);
            let scope = call.node.function().unwrap_or(call.node.file().root());
            by_module.entry((scope, home)).or_default().push(Mock { call: call.clone(), exports });
        } else if call.method().is_some_and(|(_, name)| name == "module") {
            review(cx, load.specifier, LARGER);
        }
    }
    for ((_, home), mocks) in by_module {
        combine(cx, &home, &mocks);
    }
}

const LARGER: &str = "This mock now replaces a larger module, with other exports. Check the test.";

/// Leaves one mock of `home`, which keeps the real exports that none of them replaced.
fn combine<'a>(cx: &mut Context<'a>, home: &str, mocks: &[Mock<'a>]) {
    let Some((first, others)) = mocks.split_first() else { return };
    let is_automatic = |mock: &Mock<'a>| mock.call.arguments.len() == 1;
    // Entries can move only out of a factory that declares nothing for them.
    let is_plain = |mock: &Mock<'a>| {
        let body =
            mock.call.argument(1).filter(|node| node.parameters().is_empty()).and_then(|node| node.field("body"));
        mock.exports.is_some() && body.is_some_and(|node| !node.is("statement_block") || node.children().count() == 1)
    };
    let (Some(exports), true) = (first.exports, others.iter().all(is_plain)) else {
        for repeated in others.iter().filter(|mock| is_automatic(first) && is_automatic(mock)) {
            remove(cx, &repeated.call);
        }
        return review(cx, first.call.callee, LARGER);
    };
    let has_real_exports = exports.children().any(|entry| entry.is("spread_element"));
    let mut entries = Vec::from_iter((!has_real_exports).then(|| real_exports(cx, &first.call, home)).flatten());
    if entries.is_empty() && !has_real_exports {
        return review(cx, first.call.callee, LARGER);
    }
    for other in others {
        // The schemas are in another package now.
        let is_schema = |entry: &Node<'a>| entry.key().is_some_and(|name| name.ends_with("Schema"));
        let moved = other.exports.into_iter().flat_map(Node::children).filter(|entry| !is_schema(entry));
        let texts: Vec<_> = moved.map(|entry| cx.rewritten(entry.file(), entry.range())).collect();
        if remove(cx, &other.call) {
            entries.extend(texts);
        }
    }
    add_entries(cx, exports, &entries);
}

/// The spread of the real module, for the runners that can load it inside a factory.
fn real_exports<'a>(cx: &mut Context<'a>, mock: &Call<'a>, home: &str) -> Option<String> {
    let (runner, factory) = mock.method().map(|(runner, _)| runner.text()).zip(mock.argument(1))?;
    let file = factory.file();
    let argument = format!("{}({})", if file.is_typescript() { "<object>" } else { "" }, file.style().string(home));
    match runner {
        "jest" => Some(format!("...jest.requireActual{argument}")),
        "vi" | "vitest" if factory.field("return_type").is_none() => {
            if factory.token("async").is_none() {
                cx.before(factory, "async ");
            }
            Some(format!("...(await {runner}.importActual{argument})"))
        }
        _ => None,
    }
}

/// Puts entries first in an object, or after the spread that is first there, each on a line of its own.
fn add_entries<'a>(cx: &mut Context<'a>, object: Node<'a>, entries: &[String]) {
    let (file, outer) = (object.file(), object.indentation());
    let inner = object.first().filter(|inner| inner.starts_line()).map(|node| node.indentation().to_owned());
    let indent = inner.clone().unwrap_or_else(|| format!("{outer}{}", file.style().indent));
    let lines = |entries: &[String]| entries.iter().map(|entry| format!("\n{indent}{entry},")).collect::<String>();
    let spread = object.first().filter(|inner| inner.is("spread_element"));
    match (inner, spread) {
        _ if entries.is_empty() => {}
        (Some(_), Some(spread)) => cx.after(spread, format!(",{}", lines(entries).trim_end_matches(','))),
        (Some(_), None) => cx.edit(file, Edit::insert(object.start() + 1, lines(entries))),
        (None, _) => {
            let mut all: Vec<_> = object.children().map(|entry| cx.rewritten(file, entry.range())).collect();
            let place = usize::from(spread.is_some());
            all.splice(place..place, entries.iter().cloned());
            cx.take(file, object.range());
            cx.edit(file, Edit::insert(object.start(), format!("{{{}\n{outer}}}", lines(&all))));
        }
    }
}

/// Deletes a call that is a statement of its own.
fn remove<'a>(cx: &mut Context<'a>, call: &Call<'a>) -> bool {
    let Some(statement) = call.node.inside("expression_statement") else { return false };
    cx.take(statement.file(), lines::whole_paragraph(statement.file().text(), statement.range()));
    true
}

pub(super) fn rename_key<'a>(cx: &mut Context<'a>, entry: Node<'a>, name: &str) {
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
    cx.draft.report(finding.severity(Severity::Warning));
}

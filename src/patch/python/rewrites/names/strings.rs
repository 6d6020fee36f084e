//! Names that are given as strings: the targets that tests patch, and dynamic imports.

use super::plan::{FilePlan, adapter};
use crate::edit::Edit;
use crate::lang::python::{Call, Node, Value};
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;
use crate::patch::python::sdk::api::{self, Fate};

/// Their first argument is a dotted path, or an object followed by the name of its attribute.
const TAKES_TARGET: &[&str] = &["patch", "object", "setattr", "delattr", "getattr", "hasattr", "importorskip"];
const IMPORTS: &[&str] = &["import_module", "__import__", "find_spec"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, plans: &[FilePlan<'a>], helper: Option<&str>, cx: &mut Context) {
    let renamed = |module: Value, name: &str| {
        let Value::Module(path) = module else { return None };
        let file = scan.project.file_at(&path)?;
        plans.iter().find(|plan| plan.module.root.file() == file)?.renamed.get(name).cloned()
    };
    for call in scan.functions(TAKES_TARGET) {
        let arguments = call.positional();
        let edit = match (arguments.first().and_then(|it| it.string()), arguments.get(1).and_then(|it| it.string())) {
            (Some(target), _) if Sdk::of_path(target.text()).is_some() => sdk_target(target, helper, cx),
            (Some(target), _) => target.text().match_indices('.').find_map(|(dot, _)| {
                let name = target.text()[dot + 1..].split('.').next()?;
                let new = renamed(scan.project.resolve(target.file(), &target.text()[..dot]), name)?;
                Some(Edit::replace(target.start() + dot + 1..target.start() + dot + 1 + name.len(), new))
            }),
            (None, Some(name)) if name.text().starts_with(char::is_uppercase) => {
                renamed(scan.project.value(arguments[0]), name.text()).map(|new| name.replace(new))
            }
            _ => None,
        };
        if let Some(edit) = edit {
            cx.fix(call.code, "This names something that has moved.", [edit]);
        }
    }
    let imported = scan.functions(IMPORTS).filter_map(|call: Call| call.positional().first()?.string());
    for name in imported.filter(|name| Sdk::of_path(name.text()).is_some() && api::is_gone(name.text())) {
        cx.hold(name, format!("`{}` is not in the new SDK.", name.text()), "Import it with an `import` statement.");
    }
    // A test may compare a class's name with the old one.
    for module in scan.modules.iter().filter(|module| scan.in_test(module.root)) {
        let strings = module.words(|word| word == "fastmcp").map(|(_, code)| code);
        for text in strings.filter(|code| code.is("string_content") && code.statement().is("assert_statement")) {
            if text.text().contains("mcp.server.fastmcp.") {
                cx.hold(text, "This expects a name in `mcp.server.fastmcp`, which is gone.", "Use `isinstance`.");
            }
        }
    }
    let mut stubs = scan.shapes("stubbed-module");
    stubs.dedup_by_key(|stub| stub.file());
    for stub in stubs {
        cx.hold(stub, "This stands in for a module that the new SDK does not have.", "Use the real SDK here.");
    }
}

fn sdk_target(target: Node, helper: Option<&str>, cx: &mut Context) -> Option<Edit> {
    let text = target.text();
    let mut ends = text.match_indices('.').map(|(dot, _)| dot);
    let symbol = &text[..ends.find(|&dot| !api::is_module(&text[..dot])).unwrap_or(text.len())];
    let stand_in = adapter(text, cx).filter(|name| name.starts_with(char::is_uppercase));
    let new = match (stand_in.zip(helper), api::fate(symbol)) {
        (Some((name, helper)), _) => format!("{helper}.{name}"),
        (_, Fate::Moved(new)) if stand_in.is_none() => new,
        (_, Fate::Kept) if stand_in.is_none() => return None,
        _ => {
            let why = format!("The server no longer gets `{}` from this place.", api::last_name(symbol));
            cx.hold(target, why, "Patch the name in the module that uses it.");
            return None;
        }
    };
    Some(Edit::replace(target.start()..target.start() + symbol.len(), new))
}

//! Source that already copes with the lack of a name, so that its removal does not hold the package.

use super::sdk::{Sdk, api};
use crate::lang::python::{Call, Import, Module, Node};

const IMPORT_ERRORS: &[&str] = &["ImportError", "ModuleNotFoundError"];

/// Whether the code at `at` has a fallback, as in `try: … except ImportError: …` or `if hasattr(server, "name"): …`.
pub(super) fn is_guarded(module: &Module, at: Node) -> bool {
    let statement = at.statement();
    let Some((block, outer)) = statement.inside("block").and_then(|block| Some((block, block.parent()?))) else {
        return false;
    };
    if let Some(test) = outer.field("condition").and_then(Call::new).filter(|_| block.role() == "consequence") {
        let name = test.positional().get(1).and_then(|name| name.string());
        return test.function.text() == "hasattr"
            && !at.is_assigned()
            && name.is_some_and(|name| name.text() == at.name());
    }
    let gives_up =
        |code: Node| code.is("raise_statement") || Call::new(code).is_some_and(|call| call.function.name() == "exit");
    outer.is("try_statement")
        && !outer.descendants().any(gives_up)
        && (is_alone_in_try(at, block, outer) || has_other_import(module, at, block, outer))
}

fn is_alone_in_try(at: Node, block: Node, attempt: Node) -> bool {
    let statement = at.statement();
    let is_import = statement.kind().starts_with("import");
    let is_one_name =
        if is_import { statement.fields("name").len() == 1 } else { at.is("attribute") && !at.is_assigned() };
    block.children().count() == 1
        && is_one_name
        && attempt.catches(if is_import { &["ImportError"] } else { &["AttributeError"] })
}

/// Whether a failed import leads to another one from the SDK, as in code that supports several releases.
fn has_other_import(module: &Module, at: Node, block: Node, attempt: Node) -> bool {
    let in_fallback = |code: Node| attempt.contains(code) && !block.contains(code);
    if at.is("string_content") {
        let loads = module.calls_of("import_module").iter().filter(|call| in_fallback(**call));
        let mut paths = loads.filter_map(|call| Call::new(*call)?.positional().first()?.string());
        return attempt.catches(IMPORT_ERRORS)
            && block.first() == Some(at.statement())
            && paths.any(|path| Sdk::of_path(path.text()).is_some() && !api::is_gone(path.text()));
    }
    // A fallback that imports another class under the same name would change what runs.
    let is_replaced = |tried: &Import| {
        let mut others = module.imports.iter().filter(|other| in_fallback(other.statement));
        // A handler is given its context by the class in its annotation.
        let is_only_a_type = || {
            tried.name.text() != "Context"
                && module.variables(|word| word == tried.local()).all(|it| it.enclosing("type").is_some())
        };
        others.any(|other| {
            let is_usable = Sdk::of_path(other.module()).is_some() && api::fate(&other.path()) != api::Fate::Removed;
            other.local() == tried.local()
                && (other.path() == tried.path() || is_usable && (tried.item.contains(at) || is_only_a_type()))
        })
    };
    attempt.catches(&["ImportError"])
        && block.children().all(|statement| statement.kind().starts_with("import"))
        && module.imports.iter().filter(|import| block.contains(import.statement)).all(is_replaced)
}

//! Points every load of the old SDK at the new packages, and gives its exports their new names.
//!
//! It works in two steps around the other rewrites, which need the new names and remove uses of the old ones.
//!
//! ```diff
//! -import { McpError } from "@modelcontextprotocol/sdk/types.js";
//! +import { ProtocolError } from "@modelcontextprotocol/server";
//! ```

use super::router::{Router, Target};
use crate::edit::{Edit, lines};
use crate::lang::typescript::{Form, Load, Loading, ModuleSystem, Node};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::compat::PLACEHOLDER;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::sdk::{self, CORE, SERVER};

/// Every load of the old SDK, with the module that it names.
pub(crate) fn old_loads<'a>(cx: &Context<'a>) -> Vec<(Load<'a>, &'a str)> {
    let loads = cx.old_files.iter().flat_map(|file| cx.sdk.old_names.iter().flat_map(|name| file.loads(name)));
    let mut found: Vec<_> =
        loads.filter_map(|load| cx.sdk.old_module(load.module()).map(|module| (load, module))).collect();
    found.sort_by_key(|(load, _)| load.specifier);
    found.dedup_by_key(|(load, _)| load.specifier);
    found
}

/// Hands the lists of imported names to the import editor.
pub(crate) fn adopt<'a>(cx: &mut Context<'a>, router: &Router, loads: &[(Load<'a>, &'a str)]) {
    for (load, module) in loads {
        let Form::Named { list, statement } = load.form else { continue };
        let file = list.file();
        let mut routed = Vec::new();
        for entry in list.children() {
            let is_idle = !list.is("export_clause")
                && entry.local().binding() == Some(entry.local())
                && entry.local().references().is_empty();
            match router.target(cx, file, module, entry.key().unwrap_or_default()) {
                // An unused schema is no reason to depend on another package.
                Target::Export { module, .. } if is_idle && module == CORE => {}
                Target::Export { module, name } => routed.push((entry, (module, name))),
                Target::Helper(helper, name) if !is_idle => {
                    cx.changes(file).helpers.push(helper);
                    routed.push((entry, (PLACEHOLDER.to_owned(), name)));
                }
                Target::Helper(..) | Target::Gone(_) => {}
            }
        }
        let route = |entry| routed.iter().find(|(other, _)| *other == entry).map(|(_, to)| to.clone());
        let loading = loading(cx, load);
        cx.changes(file).imports.adopt(load, (list, statement), loading, route);
    }
}

/// A load that goes against its file's module system would bring a second copy of the SDK, beside that of the helpers.
fn loading(cx: &Context<'_>, load: &Load<'_>) -> Loading {
    let file = load.specifier.file();
    let is_dynamic = load.dynamic_import().is_some()
        && load.specifier.ancestors().all(|outer| !outer.is("type_annotation") && !outer.is("type_query"));
    let is_required = load.specifier.passed().is_some_and(|(call, _)| call.callee.text() == "require");
    let runs_as_module = matches!(file.extension(), "mts" | "mjs")
        || (cx.package(file).is_module && !matches!(file.extension(), "cts" | "cjs"));
    let keeps_dynamic = cx.package(file).compiles_for_node;
    match cx.module_system(file) {
        ModuleSystem::CommonJs if is_dynamic => Loading::Required,
        ModuleSystem::Es if file.is_test() => Loading::AsWritten,
        ModuleSystem::Es if is_required && runs_as_module => Loading::Hoisted,
        ModuleSystem::Es if is_dynamic && file.is_typescript() && !runs_as_module && keeps_dynamic => Loading::Hoisted,
        _ => Loading::AsWritten,
    }
}

/// Rewrites the other forms of load, and renames what the other rewrites have left.
pub(crate) fn complete<'a>(cx: &mut Context<'a>, router: &Router, loads: &[(Load<'a>, &'a str)]) {
    for (load, module) in loads {
        let is_separate = matches!(load.form, Form::Named { statement: Some(_), .. });
        match &load.form {
            _ if !is_separate && module.starts_with("server") && loading(cx, load) == Loading::Hoisted => {
                cx.hold(
                    &SDK_API_CHANGED,
                    load.specifier,
                    "This would load a second copy of the new SDK. Use an `import` statement.",
                );
            }
            Form::Named { list, .. } => hold_for_removed(cx, router, *list, module),
            Form::Namespace { name, statement } => namespace(cx, router, (load, module), *name, *statement),
            Form::Member(access) => member(cx, router, (load, module), *access),
            Form::ReexportAll(statement) => reexport_all(cx, router, (load, module), *statement),
            Form::Mock(_) => {}
            Form::Other => whole(cx, router, (load, module)),
        }
    }
    drop_idle_require(cx, loads);
    for file in cx.old_files.clone() {
        let renames = cx.changes(file).imports.renames();
        renames.into_iter().for_each(|edit| cx.edit(file, edit));
    }
}

/// `const require = createRequire(…)` goes once every use of it has become an `import`.
fn drop_idle_require<'a>(cx: &mut Context<'a>, loads: &[(Load<'a>, &'a str)]) {
    let is_hoisted = |load: &&Load<'a>| {
        matches!(load.form, Form::Named { statement: Some(_), .. }) && loading(cx, load) == Loading::Hoisted
    };
    let hoisted = loads.iter().map(|(load, _)| load).filter(is_hoisted);
    let mut callees: Vec<_> = hoisted.filter_map(|load| Some(load.specifier.passed()?.0.callee)).collect();
    callees.iter().for_each(|callee| cx.release(*callee));
    callees.dedup_by_key(|callee| callee.binding());
    for require in callees {
        let maker = require.binding().and_then(|name| name.inside("variable_declarator")?.field("value")?.call());
        [require].into_iter().chain(maker.map(|call| call.callee)).for_each(|name| cx.drop_if_unused(name));
    }
}

fn hold_for_removed<'a>(cx: &mut Context<'a>, router: &Router, list: Node<'a>, module: &str) {
    for entry in list.children() {
        let name = entry.key().unwrap_or_default();
        let is_used = entry.local().binding() != Some(entry.local())
            || !cx.changes(list.file()).imports.uses(entry.local()).is_empty();
        if let (Target::Gone(advice), true) = (router.target(cx, list.file(), module, name), is_used) {
            cx.hold_for_gone(entry, name, advice);
        }
    }
}

pub(crate) fn redirect<'a>(cx: &mut Context<'a>, load: &Load<'a>, module: &str) {
    let file = load.specifier.file();
    cx.edit(file, load.redirect(module));
    if loading(cx, load) == Loading::Required {
        load.to_require().into_iter().for_each(|edit| cx.edit(file, edit));
    }
    cx.depend(file.path(), file.is_test(), module);
}

/// `import * as sdk` and `const sdk = require(…)`: members that went elsewhere are imported by name.
fn namespace<'a>(
    cx: &mut Context<'a>,
    router: &Router,
    (load, module): (&Load<'a>, &str),
    name: Node<'a>,
    statement: Option<Node<'a>>,
) {
    let file = name.file();
    let uses = cx.changes(file).imports.uses(name);
    if let (true, Some(statement)) = (uses.is_empty(), statement) {
        return cx.edit(file, Edit::delete(lines::whole_lines(file.text(), statement.range())));
    }
    let Some(accesses) = uses.iter().map(|node| node.accessed()).collect::<Option<Vec<_>>>() else {
        return whole(cx, router, (load, module));
    };
    let targets: Vec<_> = accesses
        .into_iter()
        .map(|(access, member)| (access, member, router.target(cx, file, module, member)))
        .collect();
    let first = targets
        .iter()
        .find_map(|(.., target)| if let Target::Export { module, .. } = target { Some(module.clone()) } else { None });
    let home = first.clone().unwrap_or_else(|| cx.specifier(SERVER));
    match statement.filter(|_| first.is_none()) {
        Some(idle) => cx.edit(file, Edit::delete(lines::whole_lines(file.text(), idle.range()))),
        None => redirect(cx, load, &home),
    }
    for (access, member, target) in targets {
        let is_type = access.is("nested_type_identifier");
        match target {
            Target::Export { module, name } if module == home => cx.rename_member(access, &name),
            Target::Export { module, name } => {
                let local = cx.changes(file).imports.request(&module, &name, is_type);
                cx.replace(access, local);
            }
            Target::Helper(helper, name) => {
                cx.changes(file).helpers.push(helper);
                let local = cx.changes(file).imports.request(PLACEHOLDER, &name, is_type);
                cx.replace(access, local);
            }
            Target::Gone(advice) => cx.hold_for_gone(access, member, advice),
        }
    }
}

/// `require("…").Name`, and the type `import("…").Name`.
fn member<'a>(cx: &mut Context<'a>, router: &Router, (load, module): (&Load<'a>, &str), access: Node<'a>) {
    let old = access.member().map_or("", |(_, name)| name);
    match router.target(cx, access.file(), module, old) {
        Target::Export { module, name } => {
            redirect(cx, load, &module);
            cx.rename_member(access, &name);
        }
        Target::Helper(helper, name) => {
            let file = access.file();
            cx.changes(file).helpers.push(helper);
            let local = cx.changes(file).imports.request(PLACEHOLDER, &name, !helper.source.contains("export class"));
            cx.replace(access, local);
        }
        Target::Gone(advice) => cx.hold_for_gone(access, old, advice),
    }
}

/// `export * from "…"` goes on exporting the old names.
fn reexport_all<'a>(cx: &mut Context<'a>, router: &Router, (load, module): (&Load<'a>, &str), statement: Node<'a>) {
    let (file, style) = (statement.file(), statement.file().style());
    let home = match router.module(cx, file, sdk::module_home(module)) {
        Ok(home) => home,
        Err(advice) => return cx.hold_for_gone(load.specifier, module, advice),
    };
    redirect(cx, load, &home);
    let replaced =
        [("server/mcp", "ToolCallback"), ("server/mcp", "McpServer"), ("shared/protocol", "RequestHandlerExtra")];
    for (_, name) in replaced.into_iter().filter(|(from, _)| *from == module) {
        if matches!(router.target(cx, file, module, name), Target::Helper(..)) && cx.program.mentions(&[name]) {
            cx.hold(
                &SDK_API_CHANGED,
                statement,
                format!("`{name}` has to come from another module. Re-export the names one by one."),
            );
        }
    }
    let mut more = Vec::new();
    if matches!(module, "types" | "shared/auth") {
        more.push(("*".to_owned(), cx.specifier(CORE)));
    }
    for row in sdk::renames_in(module).filter(|row| cx.program.mentions(&[row.old().1])) {
        let (old, is_type) = (row.old().1, row.is_type);
        if let (Target::Export { module, name }, true) =
            (router.target(cx, file, module, old), file.is_typescript() || !is_type)
        {
            more.push((format!("{}{{ {name} as {old} }}", if is_type { "type " } else { "" }), module));
        }
    }
    for (names, module) in more {
        cx.after(statement, format!("\nexport {names} from {}{}", style.string(&module), style.semicolon));
        cx.depend(file.path(), file.is_test(), &module);
    }
}

/// A module that is used as a whole can move only if all its exports stayed together under their names.
fn whole<'a>(cx: &mut Context<'a>, router: &Router, (load, module): (&Load<'a>, &str)) {
    let is_intact = sdk::renames_in(module).next().is_none() && module != "shared/auth";
    match router.module(cx, load.specifier.file(), sdk::module_home(module)) {
        Ok(home) if is_intact => redirect(cx, load, &home),
        Ok(_) => {
            let message = "This module is used as a whole, and its exports have moved. Import the names that you need.";
            cx.hold(&SDK_API_CHANGED, load.specifier, message);
        }
        Err(advice) => cx.hold_for_gone(load.specifier, load.module(), advice),
    }
}

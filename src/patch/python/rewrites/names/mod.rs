//! Points every import and use of an SDK name at its new home, and imports what the new code uses.
//!
//! `from mcp.server.fastmcp import FastMCP` becomes `from mcp.server.mcpserver import MCPServer`.
//! It runs after the other rewrites, which decide what the helper holds and which imports fall out of use.

mod exports;
mod plan;
mod strings;

use std::collections::{BTreeMap, BTreeSet};

use exports::Exports;
use plan::FilePlan;

use super::http;
use crate::lang::python::{Module, NewImport, Node, import_edits};
use crate::patch::python::compat::{self, Host, Placement};
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

pub(super) fn apply<'a>(scan: &Scan<'a>, moving: &[Sdk], cx: &mut Context<'a>) {
    let exports = Exports::new(scan);
    let users: Vec<&Module> =
        scan.modules.iter().copied().filter(|module| plan::needs_helper(scan, module, &exports, cx)).collect();
    let placement = Placement::new(scan, &users);
    let only_tests = users.iter().all(|module| scan.in_test(module.root));

    // For each folder that gets a helper module, one file that imports it and every name that is imported.
    let mut helpers: BTreeMap<&str, (&Module, BTreeSet<String>)> = BTreeMap::new();
    let (mut plans, mut copies_with_state) = (Vec::new(), Vec::new());
    for (module, moving) in modules_to_edit(scan, moving, cx) {
        let mut access = placement.access(scan, module);
        let may_copy = only_tests || !scan.in_test(module.root);
        // The SDK's own class does for a test, unless that gives it a setting which only the helper takes.
        if let Some(setting) = http::first_setting(module).filter(|_| !may_copy && cx.features.contains("http")) {
            access = access.or_else(|| placement.access_of_other_tests(scan));
            if access.is_none() {
                cx.hold(setting, "The new SDK's server does not take this setting.", "Pass it to `run`.");
            }
        }
        let mut plan = FilePlan::new(scan, module, moving, &exports, (access.is_some(), may_copy), cx);
        let mut replaced = Vec::new();
        for (site, names) in plan.helper_names() {
            match access.as_ref().and_then(|access| Some((access, place_of_import(&plan, site, access)?))) {
                Some((access, (near, starts_paragraph))) => {
                    helpers.entry(access.folder).or_insert((module, BTreeSet::new())).1.extend(names.keys().cloned());
                    for (name, local) in names {
                        plan.added.push(NewImport {
                            module: access.module.clone(),
                            name: Some(name),
                            local,
                            near,
                            starts_paragraph,
                        });
                    }
                }
                None if site.starts_line() => {
                    copies_with_state
                        .extend(has_state(names.keys(), cx).then_some(site).filter(|site| !scan.in_test(*site)));
                    compat::inline(&Host { module, site, first_use: plan.first_use, names }, cx);
                    replaced.push(site);
                }
                None => cx.hold(site, "This import shares its line with other code.", "Give it a line of its own."),
            }
        }
        plan.add_wanted(cx);
        let edits = import_edits(module, &plan.removed, &plan.added, &replaced, cx.style.width);
        cx.edit(module.root, edits);
        for (site, edit) in std::mem::take(&mut cx.below_imports) {
            cx.edit(site, [edit]);
        }
        plans.push(plan);
    }
    let modules_with_state = helpers.values().filter(|(_, names)| has_state(names.iter(), cx)).count();
    if copies_with_state.len() + modules_with_state > 1 {
        for reference in scan.uses(Sdk::Mcp, &["request_ctx"]) {
            let why = "`request_ctx` is gone, and this file cannot share its replacement with the server.";
            cx.hold(reference.code, why, "Read `server.request_context` instead.");
        }
    }
    for (folder, (user, names)) in helpers {
        compat::write_module(folder, user, &names.iter().map(String::as_str).collect(), cx);
    }
    strings::rewrite(scan, &plans, placement.only_module().as_deref(), cx);
    plans.iter().for_each(|plan| cx.wrap_long_lines(plan.module.root));
}

/// Each file with the SDKs whose names move in it. One that was not searched may still hold a tool that was edited.
fn modules_to_edit<'a, 'm>(scan: &Scan<'a>, moving: &'m [Sdk], cx: &Context<'a>) -> Vec<(&'a Module<'a>, &'m [Sdk])> {
    let searched: BTreeSet<usize> = scan.modules.iter().map(|module| module.root.file()).collect();
    let is_edited = |file: &usize| !cx.draft.edits_of(scan.project.files()[*file].path()).is_empty();
    let others = (0..scan.project.files().len()).filter(|file| !searched.contains(file)).filter(is_edited);
    let others = others.filter_map(|file| scan.project.module(file).ok()).map(|module| (module, &moving[..0]));
    scan.modules.iter().map(|&module| (module, moving)).chain(others).collect()
}

/// Whether these parts of the helper keep the current request, so that two copies would not see the same one.
fn has_state<'n>(mut names: impl Iterator<Item = &'n String>, cx: &Context) -> bool {
    let is_server = |name: &str| [compat::APP, compat::DECORATED].contains(&name);
    names.any(|name| name == "request_ctx" || (is_server(name) && cx.features.contains("context")))
}

/// The import that the helper's goes beside, and whether it starts a paragraph. `None` when it would come too late.
fn place_of_import<'a>(plan: &FilePlan<'a>, site: Node<'a>, access: &compat::Access<'a>) -> Option<(Node<'a>, bool)> {
    let is_early = |statement: &Node| statement.is_top_level() && statement.end() < plan.first_use;
    if !site.is_top_level() {
        let follows_neighbour = access.beside.is_some_and(|beside| beside.start() < site.start());
        return (access.works_earlier || follows_neighbour).then_some((site, false));
    }
    if let Some(beside) = access.beside.filter(is_early) {
        return Some((beside, false));
    }
    let following = plan.module.root.children().skip_while(|statement| *statement != site);
    let last = following.take_while(|statement| statement.kind().starts_with("import") && is_early(statement)).last();
    let place = last.map_or((site, false), |last| (last, !plan.empties_paragraph(last)));
    access.works_earlier.then_some(place)
}

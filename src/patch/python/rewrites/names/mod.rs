//! Points every import and use of an SDK name at its new home: the new SDK, or the helper.
//!
//! It runs after the other rewrites, which decide what the helper holds and which imports fall out of use.

mod plan;
mod statements;
mod strings;

use std::collections::{BTreeMap, BTreeSet};

use plan::{Exports, FilePlan, Home};

use crate::edit::{Edit, lines};
use crate::lang::python::{Module, Node, from_import};
use crate::patch::python::compat::{self, Host, Placement};
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

pub(super) fn apply<'a>(scan: &Scan<'a>, moving: &[Sdk], cx: &mut Context<'a>) {
    let exports = Exports::new(scan);
    let by_file = |module: &&'a Module<'a>| FilePlan::new(scan, module, moving, &exports, cx);
    let mut plans: Vec<FilePlan> = scan.modules.iter().map(by_file).collect();
    let users: Vec<&Module> = plans.iter().filter(|plan| plan.needs_helper()).map(|plan| plan.module).collect();
    let placement = Placement::new(scan, &users);
    let only_tests = users.iter().all(|module| scan.in_test(module.root));

    // For each helper module, one file that imports it, and every name that is imported.
    let mut modules: BTreeMap<&str, (usize, BTreeSet<&str>)> = BTreeMap::new();
    let mut copies = 0;
    for plan in &mut plans {
        let (file, first_use) = (plan.module.root.file(), plan.first_use);
        let access = placement.access(scan, plan.module).filter(|access| {
            let follows_anchor = |site: &Node| {
                access.beside.is_some_and(|it| it.start() < if site.is_top_level() { first_use } else { site.start() })
            };
            access.works_earlier || plan.helper_sites().iter().all(follows_anchor)
        });
        if access.is_none() {
            plan.do_without_helper(scan.in_test(plan.module.root) && !only_tests);
        }
        for site in plan.helper_sites() {
            let names = plan.helper_names(site);
            let Some(access) = &access else {
                copies += usize::from(!scan.in_test(site));
                compat::inline(&Host { module: plan.module, site, first_use, names, imported: &plan.imported() }, cx);
                continue;
            };
            modules.entry(access.folder).or_insert((file, BTreeSet::new())).1.extend(names.keys());
            let listed: Vec<String> = names.iter().map(|(name, local)| statements::item(name, local)).collect();
            let line = from_import(&access.module, &listed, "") + "\n";
            match top_level_place(plan, site, access.beside) {
                Some((offset, gap)) => cx.edit(site, [Edit::insert(offset, format!("{gap}{line}"))]),
                None => plan.import_helper_at(site, Home::Module(access.module.clone())),
            }
        }
        statements::rewrite(plan, cx);
        statements::close_gaps(plan, cx);
    }
    if copies + modules.len() > 1 {
        for reference in scan.uses(Sdk::Mcp, &["request_ctx"]) {
            let why = "`request_ctx` is gone, and this file cannot share its replacement with the server.";
            cx.hold(reference.code, why, "Read `server.request_context` instead.");
        }
    }
    for (folder, (user, names)) in modules {
        compat::write_module(folder, user, &names, cx);
    }
    strings::rewrite(scan, &plans, placement.only_module().as_deref(), cx);
}

/// Where the helper's import belongs: with the package's own, or else in a paragraph after the others.
fn top_level_place(plan: &FilePlan, site: Node, beside: Option<Node>) -> Option<(usize, &'static str)> {
    let is_early =
        |statement: &Node| site.is_top_level() && statement.is_top_level() && statement.end() < plan.first_use;
    if let Some(beside) = beside.filter(is_early) {
        // isort puts `from . import x` first.
        let after = lines::line_end(site.source.text, beside.end()) + 1;
        let comes_first =
            beside.field("module_name").is_some_and(|it| it.text() == ".") && after <= site.source.text.len();
        return Some((if comes_first { after } else { lines::line_start(site.source.text, beside.start()) }, ""));
    }
    let siblings = site.parent().map(Node::parts).unwrap_or_default().into_iter().skip_while(|it| *it != site);
    let last = siblings.take_while(|it| it.kind().starts_with("import") && is_early(it)).last()?;
    let is_alone = last == site && plan.module.imports.iter().filter(|it| it.statement == site).count() == 1;
    let end = lines::line_end(site.source.text, last.end()) + 1;
    (!is_alone && end <= site.source.text.len()).then_some((end, "\n"))
}

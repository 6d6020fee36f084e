//! Points every import and use of an SDK name at its new home: the new SDK, or the helper.
//!
//! It runs after the other rewrites, which decide what the helper holds and which imports fall out of use.

mod plan;
mod statements;
mod strings;

use std::collections::{BTreeMap, BTreeSet};

use plan::{Exports, FilePlan, Home};

use super::changes::Changes;
use super::helper::{self, Host, Placement};
use super::scan::Scan;
use super::sdk::Sdk;
use crate::edit::{Edit, lines};
use crate::lang::python::{Code, Module, from_import};

pub(super) fn apply<'a>(scan: &Scan<'a>, moving: &[Sdk], changes: &mut Changes<'a>) {
    let exports = Exports::new(scan);
    let by_file = |module: &&'a Module<'a>| FilePlan::new(scan, module, moving, &exports, changes);
    let mut plans: Vec<FilePlan> = scan.modules.iter().map(by_file).collect();
    let users: Vec<&Module> = plans.iter().filter(|plan| plan.needs_helper()).map(|plan| plan.module).collect();
    let placement = Placement::new(scan, &users);
    let only_tests = users.iter().all(|module| scan.in_test(module.root));

    // For each helper module, one file that imports it, and every name that is imported.
    let mut modules: BTreeMap<&str, (usize, BTreeSet<&str>)> = BTreeMap::new();
    let mut copies = 0;
    for plan in &mut plans {
        let (file, first_use) = (plan.module.root.file, plan.first_use);
        let access = placement.access(scan, plan.module).filter(|access| {
            let follows_anchor = |site: &Code| {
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
                helper::inline(
                    &Host { module: plan.module, site, first_use, names, imported: &plan.imported() },
                    changes,
                );
                continue;
            };
            modules.entry(access.folder).or_insert((file, BTreeSet::new())).1.extend(names.keys());
            let listed: Vec<String> = names.iter().map(|(name, local)| statements::item(name, local)).collect();
            let line = from_import(&access.module, &listed, "") + "\n";
            match top_level_place(plan, site, access.beside) {
                Some((offset, gap)) => changes.edit(file, [Edit::insert(offset, format!("{gap}{line}"))]),
                None => plan.import_helper_at(site, Home::Module(access.module.clone())),
            }
        }
        statements::rewrite(plan, changes);
        statements::close_gaps(plan, changes);
    }
    if copies + modules.len() > 1 {
        for reference in scan.uses(Sdk::Mcp, &["request_ctx"]) {
            let why = "`request_ctx` is gone, and this file cannot share its replacement with the server.";
            changes.hold(reference.code, why, "Read `server.request_context` instead.");
        }
    }
    for (folder, (user, names)) in modules {
        helper::write_module(folder, user, &names, changes);
    }
    strings::rewrite(scan, &plans, placement.only_module().as_deref(), changes);
}

/// Where the helper's import belongs: with the package's own, or else in a paragraph after the others.
fn top_level_place(plan: &FilePlan, site: Code, beside: Option<Code>) -> Option<(usize, &'static str)> {
    let is_early =
        |statement: &Code| site.is_top_level() && statement.is_top_level() && statement.end() < plan.first_use;
    if let Some(beside) = beside.filter(is_early) {
        // isort puts `from . import x` first.
        let after = lines::line_end(site.source, beside.end()) + 1;
        let comes_first = beside.field("module_name").is_some_and(|it| it.text() == ".") && after <= site.source.len();
        return Some((if comes_first { after } else { lines::line_start(site.source, beside.start()) }, ""));
    }
    let siblings = site.parent().map(Code::parts).unwrap_or_default().into_iter().skip_while(|it| *it != site);
    let last = siblings.take_while(|it| it.kind().starts_with("import") && is_early(it)).last()?;
    let is_alone = last == site && plan.module.imports.iter().filter(|it| it.statement == site).count() == 1;
    let end = lines::line_end(site.source, last.end()) + 1;
    (!is_alone && end <= site.source.len()).then_some((end, "\n"))
}

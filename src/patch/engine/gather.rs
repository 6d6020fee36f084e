//! Runs the units in parallel, and gathers their results in an order that does not depend on timing.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::merge::Groups;
use super::settle::{self, Settled};
use super::{Plan, Request};
use crate::finding::{Finding, Severity};
use crate::patch::error_codes;
use crate::patch::model::{Decision, Draft, Ecosystem, Status, Unit};
use crate::syntax::Language;
use crate::workspace::{File, Workspace, paths};

/// A fault of ours in one unit must not stop the others, or pass for a clean result.
fn guarded<T>(path: &str, work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| format!("./{path} was left alone after an internal error; please report it"))
}

pub(super) struct Gathered<'w> {
    workspace: &'w Workspace,
    request: &'w Request,
    plan: Plan,
    groups: Groups,
    /// The packages at each path.
    owners: BTreeMap<String, Vec<Owner>>,
}

#[derive(Clone, Copy)]
struct Owner {
    ecosystem: Ecosystem,
    /// Its index among the plan's packages.
    package: usize,
    /// The changes that it is written with.
    group: usize,
}

impl<'w> Gathered<'w> {
    pub(super) fn new(workspace: &'w Workspace, request: &'w Request, plan: Plan) -> Self {
        Self { workspace, request, plan, groups: Groups::default(), owners: BTreeMap::new() }
    }

    pub(super) fn add_units(&mut self, units: Vec<Unit<'w>>, progress: &(dyn Fn(usize, usize) + Sync)) {
        let (workspace, request, done, total) = (self.workspace, self.request, AtomicUsize::new(0), units.len());
        let run = |unit: Unit<'w>| {
            let settled =
                guarded(unit.paths.first().map_or("", String::as_str), || settle::run(&unit, workspace, request));
            for path in &unit.paths {
                workspace.files_under(path).iter().chain(workspace.file(path)).for_each(File::forget_tree);
            }
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            settled
        };
        for settled in units.into_par_iter().with_max_len(1).map(run).collect::<Vec<_>>() {
            match settled {
                Ok(settled) => self.add(settled, None),
                Err(problem) => self.plan.problems.push(problem),
            }
        }
    }

    pub(super) fn package_paths(&self) -> impl Iterator<Item = String> {
        self.owners.keys().cloned()
    }

    pub(super) fn add_error_codes(&mut self, files: &[&'w File]) {
        let filter = &self.request.filter;
        let mut packages: BTreeMap<_, Vec<&'w File>> = BTreeMap::new();
        for &file in files.iter().filter(|file| error_codes::may_concern(file)) {
            let is_in_covered_package =
                self.owner_of(file).is_some() && !filter.is_excluded(self.workspace, file.path());
            if is_in_covered_package || filter.covers_file(self.workspace, file.path()) {
                let package = (self.workspace.package_folder_of(file), file.language().map(Ecosystem::of_language));
                packages.entry(package).or_default().push(file);
            }
        }
        let examine = |files: &Vec<&File>| guarded(files[0].path(), || error_codes::examine(self.workspace, files));
        let examined: Vec<_> = packages.par_iter().map(|(_, files)| examine(files)).collect();
        for (files, sites) in packages.into_values().zip(examined) {
            match sites {
                Ok(sites) => files.into_iter().zip(sites).for_each(|(file, sites)| self.add_sites(file, sites)),
                Err(problem) => self.plan.problems.push(problem),
            }
        }
    }

    fn add_sites(&mut self, file: &'w File, sites: Vec<error_codes::Site>) {
        let owner = self.owner_of(file);
        let is_held = owner.is_some_and(|owner| self.plan.packages[owner.package].status() == Status::Held);
        let mut draft = Draft::default();
        for site in sites.into_iter().filter(|site| self.request.selection.includes(site.finding.rule)) {
            match site.edit {
                _ if self.request.ignores(self.workspace, &site.finding) => self.plan.ignored.push(site.finding),
                Some(_) if is_held => {
                    draft.report(site.finding.remediation("`patch` changes this once the package is no longer held."));
                }
                Some(edit) => _ = draft.fix(site.finding, [edit]),
                None => draft.report(site.finding),
            }
        }
        // None of these rewrites is optional, so there is never a second run.
        let Ok(settled) = settle::settle(draft, self.workspace, self.request) else { return };
        if let Some(owner) = owner {
            self.plan.packages[owner.package].standing.has_edits |= !settled.changes.is_empty();
        }
        self.add(settled, owner.map(|owner| owner.group));
    }

    fn add(&mut self, mut settled: Settled, partner: Option<usize>) {
        let group = loop {
            match self.groups.add(std::mem::take(&mut settled.changes), partner, self.workspace) {
                Ok(group) => break group,
                Err(refusal) => settled = settled.withheld(&refusal, self.workspace, self.request),
            }
        };
        let draft = settled.finish();
        for package in draft.packages {
            let owner = Owner { ecosystem: package.ecosystem, package: self.plan.packages.len(), group };
            self.owners.entry(package.path.clone()).or_default().push(owner);
            self.plan.packages.push(package);
        }
        if self.request.explains {
            self.plan.decisions.extend(draft.sites.iter().cloned());
        }
        let standing = draft.sites.into_iter().filter(|(_, decision)| *decision != Decision::Postponed);
        self.plan.findings.extend(standing.map(|(finding, _)| finding));
        for note in draft.notes {
            if !self.plan.notes.contains(&note) {
                self.plan.notes.push(note);
            }
        }
    }

    /// The nearest package of the file's language.
    fn owner_of(&self, file: &File) -> Option<Owner> {
        self.nearest(file.path(), Some(Ecosystem::of_language(file.language()?)))
    }

    /// The package that a change or a finding counts for: the nearest one, of the file's own ecosystem if that shows.
    fn package_at(&self, path: &str) -> Option<usize> {
        self.nearest(path, ecosystem_of(path)).map(|owner| owner.package)
    }

    fn nearest(&self, path: &str, ecosystem: Option<Ecosystem>) -> Option<Owner> {
        let mut around = paths::ancestors(path).filter_map(|folder| self.owners.get(folder)).flatten();
        around.find(|owner| ecosystem.is_none_or(|ecosystem| ecosystem == owner.ecosystem)).copied()
    }

    /// A package is no better than those that hold its server.
    fn inherit_open_sites(&mut self) {
        let Plan { packages, notes, .. } = &mut self.plan;
        let mut users: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, package) in packages.iter().enumerate() {
            for part in &package.relies_on {
                users.entry(part.clone()).or_default().push(index);
            }
        }
        let partial = packages.iter().filter(|package| package.status() == Status::Partial);
        let mut pending: Vec<String> = partial.map(|package| package.path.clone()).collect();
        while let Some(part) = pending.pop() {
            for user in users.remove(&part).unwrap_or_default() {
                let package = &mut packages[user];
                if package.status() < Status::Partial {
                    package.standing.has_open_site = true;
                    notes.push(format!("`{}` is partial because `{part}`, which it is built on, is.", package.path));
                    pending.push(package.path.clone());
                }
            }
        }
    }

    pub(super) fn finish(mut self) -> Plan {
        let groups = std::mem::take(&mut self.groups).finish();
        let mut findings = std::mem::take(&mut self.plan.findings);
        findings.sort_by(|a, b| (&a.source, a.rule.id, &a.message).cmp(&(&b.source, b.rule.id, &b.message)));
        findings.dedup();
        // What an excluded file does to its package is still the user's business.
        let is_hidden = |finding: &Finding| {
            !finding.is_blocking()
                && finding.location().is_some_and(|at| self.request.filter.is_excluded(self.workspace, &at.path))
        };
        findings.retain(|finding| self.request.selection.includes(finding.rule) && !is_hidden(finding));
        self.plan.ignored.extend(findings.extract_if(.., |finding| self.request.ignores(self.workspace, finding)));
        for change in groups.iter().flatten() {
            if let Some(package) = self.package_at(&change.path) {
                self.plan.packages[package].edits += change.edits.len();
            }
        }
        for finding in findings.iter().filter(|finding| !finding.autofix && finding.severity == Severity::Breaking) {
            if let Some(package) = finding.location().and_then(|at| self.package_at(&at.path)) {
                let package = &mut self.plan.packages[package];
                package.manual_sites += 1;
                package.standing.has_open_site |= finding.is_blocking();
            }
        }
        self.inherit_open_sites();
        self.plan
            .packages
            .sort_by(|a, b| (&a.path, a.ecosystem.name(), &a.sdk).cmp(&(&b.path, b.ecosystem.name(), &b.sdk)));
        Plan { groups, findings, ..self.plan }
    }
}

fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    match paths::file_name(path) {
        "package.json" => Some(Ecosystem::Npm),
        "pyproject.toml" | "requirements.txt" => Some(Ecosystem::Pypi),
        "go.mod" => Some(Ecosystem::Go),
        _ => Language::of_path(path).map(Ecosystem::of_language),
    }
}

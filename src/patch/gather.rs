//! Runs the units in parallel, and gathers their results in an order that does not depend on timing.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::merge::Groups;
use super::seal::Sealed;
use super::{Draft, Plan, Request, Status, Unit, error_codes};
use crate::finding::{Finding, Severity};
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
    /// For a path and an ecosystem, the package's index and its group.
    owners: BTreeMap<(String, &'static str), (usize, usize)>,
}

impl<'w> Gathered<'w> {
    pub(super) fn new(workspace: &'w Workspace, request: &'w Request, plan: Plan) -> Self {
        Self { workspace, request, plan, groups: Groups::default(), owners: BTreeMap::new() }
    }

    pub(super) fn add_units(&mut self, units: Vec<Unit<'w>>, progress: &(dyn Fn(usize, usize) + Sync)) {
        let (workspace, request, done, total) = (self.workspace, self.request, AtomicUsize::new(0), units.len());
        let run = |Unit { paths, migrate }: Unit<'w>| {
            let sealed = guarded(paths.first().map_or("", String::as_str), || {
                let mut draft = Draft::default();
                migrate(&mut draft);
                Sealed::of(draft, workspace, request)
            });
            paths
                .iter()
                .flat_map(|path| workspace.files_under(path).iter().chain(workspace.file(path)))
                .for_each(File::forget_tree);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            sealed
        };
        for sealed in units.into_par_iter().with_max_len(1).map(run).collect::<Vec<_>>() {
            match sealed {
                Ok(sealed) => self.add(sealed, None),
                Err(problem) => self.plan.problems.push(problem),
            }
        }
    }

    pub(super) fn add_error_codes(&mut self, files: &[&'w File]) {
        let examine = |file: &&'w File| {
            let covered = self.request.filter.covers_file(self.workspace, file.path())
                || (self.owner_of(file).is_some() && !self.request.filter.is_excluded(self.workspace, file.path()));
            let sites = covered.then(|| guarded(file.path(), || error_codes::examine(self.workspace, file)));
            file.forget_tree();
            Some((*file, sites?))
        };
        for (file, sites) in files.par_iter().filter_map(examine).collect::<Vec<_>>() {
            match sites {
                Ok(sites) if sites.is_empty() => {}
                Ok(sites) => self.add_sites(file, sites),
                Err(problem) => self.plan.problems.push(problem),
            }
        }
    }

    fn add_sites(&mut self, file: &'w File, sites: Vec<error_codes::Site>) {
        let owner = self.owner_of(file);
        let is_held = owner.is_some_and(|(package, _)| self.plan.packages[package].status == Status::Held);
        let mut draft = Draft::default();
        for site in sites.into_iter().filter(|site| self.request.selection.includes(site.finding.rule)) {
            match site.edit {
                _ if self.request.ignores(self.workspace, &site.finding) => self.plan.ignored.push(site.finding),
                Some(edit) if !is_held => {
                    draft.edit(file, [edit]);
                    draft.report(site.finding.fixed());
                }
                Some(_) if is_held => {
                    draft.report(site.finding.remediation("`patch` changes this once the package is no longer held."))
                }
                _ => draft.report(site.finding),
            }
        }
        let sealed = Sealed::of(draft, self.workspace, self.request);
        if let Some(package) =
            owner.filter(|_| !sealed.changes.is_empty()).map(|(package, _)| &mut self.plan.packages[package])
        {
            package.status = package.status.max(Status::Migrated);
        }
        self.add(sealed, owner.map(|(_, group)| group));
    }

    fn add(&mut self, mut sealed: Sealed, partner: Option<usize>) {
        let group = self.groups.add(&mut sealed, partner, self.workspace);
        for package in sealed.packages {
            self.owners.entry((package.path.clone(), package.ecosystem)).or_insert((self.plan.packages.len(), group));
            self.plan.packages.push(package);
        }
        self.plan.findings.extend(sealed.findings);
        for note in sealed.notes {
            if !self.plan.notes.contains(&note) {
                self.plan.notes.push(note);
            }
        }
    }

    /// The nearest package of the file's language.
    fn owner_of(&self, file: &File) -> Option<(usize, usize)> {
        let ecosystem = ecosystem_of(file.path(), file.language())?;
        paths::ancestors(file.path()).find_map(|path| self.owners.get(&(path.to_owned(), ecosystem)).copied())
    }

    /// The package that a change or a finding counts for: the nearest one, of the file's own ecosystem if that shows.
    fn package_at(&self, path: &str) -> Option<usize> {
        let ecosystem = ecosystem_of(path, Language::of_path(path));
        paths::ancestors(path).find_map(|folder| {
            let mut here = self.owners.range((folder.to_owned(), "")..).take_while(|((path, _), _)| path == folder);
            here.find(|((_, kind), _)| ecosystem.is_none_or(|ecosystem| ecosystem == *kind))
                .map(|(_, (index, _))| *index)
        })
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
                if finding.is_blocking() {
                    package.status = package.status.max(Status::Partial);
                }
            }
        }
        self.plan.packages.sort_by(|a, b| (&a.path, a.ecosystem, &a.sdk).cmp(&(&b.path, b.ecosystem, &b.sdk)));
        Plan { groups, findings, ..self.plan }
    }
}

fn ecosystem_of(path: &str, language: Option<Language>) -> Option<&'static str> {
    match (language, paths::file_name(path)) {
        (Some(Language::TypeScript | Language::Tsx), _) | (_, "package.json") => Some("npm"),
        (Some(Language::Python), _) | (_, "pyproject.toml" | "requirements.txt") => Some("pypi"),
        (Some(Language::Go), _) | (_, "go.mod") => Some("go"),
        _ => None,
    }
}

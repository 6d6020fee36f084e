//! What a run is asked, what it finds, and the steps between.

use std::collections::BTreeSet;

use anyhow::{bail, ensure};
use rayon::prelude::*;

use super::Filter;
use super::gather::Gathered;
use crate::edit::FileChange;
use crate::finding::shared_rules::{ERROR_CODE_LEGACY_RANGE, RESOURCE_NOT_FOUND_CODE};
use crate::finding::{Finding, Selection};
use crate::patch::model::{Decision, Options, Package, Status, Unit};
use crate::patch::{go, handwritten, other_sdks, python, typescript, unknown_sdks};
use crate::workspace::{File, Unreadable, Workspace, paths};

/// Finds one ecosystem's units. It reads manifests and filters text; parsing waits for the units, which run in parallel.
type Discover = for<'w> fn(&'w Workspace, &'w Options) -> Vec<Unit<'w>>;

const ECOSYSTEMS: &[Discover] =
    &[typescript::discover, python::discover, go::discover, other_sdks::discover, handwritten::discover];

/// Enough for code that recurses once for each level of the deepest tree allowed.
const STACK_BYTES: usize = 64 * 1024 * 1024;

/// Whether a comment in the file marks this finding's line.
pub(crate) type IsMarked = fn(&File, &Finding) -> bool;

/// What the user asked `patch` to consider.
#[derive(Default)]
pub(crate) struct Request {
    pub(crate) options: Options,
    pub(crate) selection: Selection,
    pub(crate) filter: Filter,
    /// Threads to use; 0 is one for each core.
    pub(crate) jobs: usize,
    pub(crate) is_ignored: Option<IsMarked>,
    pub(crate) is_accepted: Option<IsMarked>,
    /// The rules whose sites never hold a package.
    pub(crate) accepted: BTreeSet<&'static str>,
    /// Whether the plan lists what became of each site.
    pub(crate) explains: bool,
}

impl Request {
    pub(super) fn ignores(&self, workspace: &Workspace, finding: &Finding) -> bool {
        is_marked(self.is_ignored, workspace, finding)
    }

    /// Whether the user wants the package to move although this site would hold it.
    pub(super) fn accepts(&self, workspace: &Workspace, finding: &Finding) -> bool {
        self.accepted.contains(finding.rule.id) || is_marked(self.is_accepted, workspace, finding)
    }

    /// Whether the choice of rules, or a comment, rules out the rewrite of this site.
    pub(super) fn leaves_out(&self, workspace: &Workspace, finding: &Finding) -> bool {
        !self.selection.includes(finding.rule) || self.ignores(workspace, finding)
    }

    /// The error-code rewrites run alone when `--only` names nothing else.
    pub(crate) fn is_error_codes_only(&self) -> bool {
        let only = &self.selection.only;
        !only.is_empty() && only.iter().all(|id| [RESOURCE_NOT_FOUND_CODE.id, ERROR_CODE_LEGACY_RANGE.id].contains(id))
    }
}

fn is_marked(test: Option<IsMarked>, workspace: &Workspace, finding: &Finding) -> bool {
    let file = finding.location().and_then(|at| workspace.file(&at.path));
    test.zip(file).is_some_and(|(test, file)| test(file, finding))
}

/// Paths are relative to the workspace's root.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) packages: Vec<Package>,
    pub(crate) findings: Vec<Finding>,
    /// Findings that a comment sets aside.
    pub(crate) ignored: Vec<Finding>,
    pub(crate) notes: Vec<String>,
    /// What became of each site, if the request asked.
    pub(crate) decisions: Vec<(Finding, Decision)>,
    /// Each group is written wholly or not at all.
    pub(crate) groups: Vec<Vec<FileChange>>,
    /// Source files that were searched.
    pub(crate) files_read: usize,
    /// What could not be examined. With any of these the run has no verdict.
    pub(crate) problems: Vec<String>,
}

impl Plan {
    /// Takes back what the plan said of a group that could not be written.
    pub(crate) fn record_unwritten(&mut self, group: &[FileChange], why: &str) {
        self.problems.push(format!("{why}. None of the files that move with it was changed."));
        let in_group = |path: &str| group.iter().any(|change| change.path == path);
        for finding in
            self.findings.iter_mut().filter(|finding| finding.location().is_some_and(|at| in_group(&at.path)))
        {
            finding.autofix = false;
        }
        let is_moving = |package: &Package| matches!(package.status(), Status::Migrated | Status::Partial);
        let nearest = |change: &FileChange| {
            paths::ancestors(&change.path)
                .find(|folder| self.packages.iter().any(|package| package.path == *folder))
                .map(str::to_owned)
        };
        let folders: Vec<String> = group.iter().filter_map(nearest).collect();
        for package in self.packages.iter_mut().filter(|package| is_moving(package) && folders.contains(&package.path))
        {
            package.edits = 0;
            package.steps_if_held.clear();
            package.hold();
        }
    }
}

/// `progress` is told how many units are done, and how many there are.
pub(crate) fn plan(
    workspace: &Workspace,
    request: &Request,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> anyhow::Result<Plan> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(request.jobs).stack_size(STACK_BYTES).build()?;
    pool.install(|| {
        let sources: Vec<&File> = workspace.files().iter().filter(|file| file.language().is_some()).collect();
        let relevant: Vec<&File> = sources.par_iter().copied().filter(|file| file.mentions_mcp()).collect();
        let is_covered = |file: &&File| request.filter.covers_file(workspace, file.path());
        let mut plan = Plan { files_read: sources.into_iter().filter(is_covered).count(), ..Plan::default() };
        plan.problems.extend(workspace.problems());
        for file in relevant.iter().copied().filter(is_covered) {
            if let Err(why @ Unreadable::Io(_)) = file.text() {
                plan.problems.push(format!("{} {why}", file.path()));
            }
        }

        let mut gathered = Gathered::new(workspace, request, plan);
        if !request.is_error_codes_only() {
            add_packages(&mut gathered, workspace, request, progress)?;
        }
        if !request.options.pin {
            gathered.add_error_codes(&relevant);
        }
        let plan = gathered.finish();
        ensure!(
            plan.files_read > 0 || !plan.packages.is_empty() || !plan.problems.is_empty(),
            "nothing to read in {}: no MCP package, and no TypeScript, JavaScript, Python or Go file that is not ignored or excluded",
            workspace.root().join(workspace.scope()).display()
        );
        Ok(plan)
    })
}

fn add_packages<'w>(
    gathered: &mut Gathered<'w>,
    workspace: &'w Workspace,
    request: &'w Request,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> anyhow::Result<()> {
    let is_covered = |unit: &Unit<'_>| unit.paths.iter().any(|path| request.filter.covers_package(workspace, path));
    let mut units: Vec<Unit<'w>> =
        ECOSYSTEMS.par_iter().flat_map_iter(|discover| discover(workspace, &request.options)).collect();
    units.sort_by(|a, b| a.paths.cmp(&b.paths));
    let mut folders: Vec<String> = units.iter().flat_map(|unit| unit.paths.clone()).collect();
    let (units, left_out): (Vec<_>, Vec<_>) = units.into_iter().partition(is_covered);
    gathered.add_units(units, progress);

    let known = gathered.package_paths().chain(left_out.into_iter().flat_map(|unit| unit.paths)).collect();
    let unknown = unknown_sdks::discover(workspace, &known);
    folders.extend(unknown.iter().flat_map(|unit| unit.paths.clone()));
    gathered.add_units(unknown.into_iter().filter(is_covered).collect(), &|_, _| {});
    if let Some(name) = request.filter.unknown_package(workspace, &folders) {
        bail!("no MCP package is called `{name}`; run without --package to list them");
    }
    Ok(())
}

//! Decides what happens to one unit, and writes that into the draft.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::context::{Context, Purpose};
use super::packages::{
    InUse, Lock, PythonPackage, blockers, finding, frameworks, imports_any, imports_sdk, is_side_code, is_test,
    launchers, requirements,
};
use super::scan::{self, Scan};
use super::sdk::{PACKAGES, Sdk, api};
use super::style::Style;
use super::{checks, compat, prefilter, rewrites};
use crate::finding::Finding;
use crate::lang::python::{Module, Project, Sources};
use crate::manifest::python::{Format, Role, Version};
use crate::patch::model::rules::{DEPENDENCY_BLOCKS_UPGRADE, SOURCE_UNREADABLE};
use crate::patch::model::{Draft, Ecosystem, Options, Package};
use crate::patch::surroundings;
use crate::workspace::{File, Workspace};

struct Migration<'u, 'w> {
    workspace: &'w Workspace,
    packages: &'u [PythonPackage<'w>],
    locks: Vec<Option<Rc<Lock>>>,
    files: &'u [&'w File],
}

pub(super) fn run<'w>(workspace: &'w Workspace, packages: &[PythonPackage<'w>], options: &Options, draft: &mut Draft) {
    let files: Vec<&'w File> = packages.iter().flat_map(|package| package.sources.iter().copied()).collect();
    let tests =
        packages.iter().flat_map(|package| package.sources.iter().map(|file| is_test(file.path(), package.path)));
    let tests: Vec<bool> = tests.collect();
    let locks = PythonPackage::locks(packages, workspace);
    let migration = Migration { workspace, packages, locks, files: &files };
    let wanted: Vec<usize> =
        (0..files.len()).filter(|&index| prefilter::is_worth_reading(files[index], tests[index])).collect();
    let others: Vec<&File> = packages.iter().flat_map(|package| package.others.iter().copied()).collect();
    let sources = Sources::new(&files);
    let is_project = |package: &&PythonPackage| {
        package.manifests.iter().any(|read| matches!(read.format, Format::Pyproject | Format::SetupPy))
    };
    let projects = packages.iter().filter(is_project).map(|package| package.path);
    let project = Project::new(&sources, PACKAGES, wanted.clone()).with_projects(projects);
    let purposes: Vec<Purpose> = packages.iter().flat_map(purposes).collect();
    // With `--pin` the source is only read to learn which releases it runs on, and the findings are thrown away.
    let own = if options.pin { Draft::default() } else { std::mem::take(draft) };
    let mut cx = Context::new(own, &project, &purposes, Style::of(packages), options);
    let modules = wanted.iter().filter_map(|&index| read(&project, index, &mut cx)).collect();
    let in_use = |sdk| InUse::of(sdk, packages, &migration.locks);
    let scan = Scan::new(&project, modules, &tests, &others, Sdk::ALL.map(in_use));
    migration.decide(&scan, cx, options, draft);
}

/// What each source file of a package is for. A folder of examples is shipped when the server is in it, or loads it.
fn purposes(package: &PythonPackage) -> Vec<Purpose> {
    let (aside, shipped): (Vec<&File>, Vec<&File>) =
        package.sources.iter().partition(|file| is_side_code(file.path(), package.path));
    let top = |file: &&'_ File| {
        file.path()[package.path.len()..].trim_start_matches('/').split('/').next().unwrap_or_default().to_owned()
    };
    let has_own_server = shipped.iter().any(|file| imports_sdk(file));
    let is_loaded = |folder: &String| {
        let starts_it = |file: &File| {
            file.contains(&format!("\"{folder}."))
                || (file.name().contains("Dockerfile") && file.contains(&format!("{folder}/")))
        };
        !has_own_server
            || shipped.iter().any(|file| {
                file.contains(folder) && (imports_any(file, &[folder]) || file.contains(&format!("from .{folder}")))
            })
            || package.others.iter().any(|file| file.folder() == package.path && starts_it(file))
    };
    let folders: BTreeSet<String> = aside.iter().filter(|file| !is_test(file.path(), package.path)).map(top).collect();
    let unloaded: Vec<String> = folders.into_iter().filter(|folder| !is_loaded(folder)).collect();
    let purpose = |file: &&File| {
        if is_test(file.path(), package.path) {
            Purpose::Test
        } else if unloaded.contains(&top(file)) {
            Purpose::Aside
        } else {
            Purpose::Shipped
        }
    };
    package.sources.iter().map(purpose).collect()
}

/// The file's facts. A file that uses the SDK and cannot be read holds the unit.
fn read<'a>(project: &'a Project<'a>, index: usize, cx: &mut Context) -> Option<&'a Module<'a>> {
    let (file, module) = (project.files()[index], project.module(index));
    let fault = match module {
        Err(why) => Some((0..0, format!("The file {why}."))),
        Ok(module) => module.errors().into_iter().next().map(|at| (at, "The file has a syntax error.".to_owned())),
    };
    let Some((at, message)) = fault else { return module.ok() };
    let finding = finding(&SOURCE_UNREADABLE, file, at, message);
    if imports_sdk(file) && cx.can_hold(index) {
        cx.draft.hold(finding);
    } else {
        cx.draft.warn(finding);
    }
    None
}

/// Whether the source uses something of `sdk` that the new release does not have.
fn uses_old_api(scan: &Scan, sdk: Sdk) -> bool {
    let imports = scan.modules.iter().flat_map(|module| &module.imports).map(|import| import.path());
    let mut paths = imports.chain(scan.references.iter().map(|reference| reference.path.clone()));
    let is_gone = |path: String| Sdk::of_path(&path) == Some(sdk) && api::is_gone(&path);
    paths.any(is_gone)
        || match sdk {
            Sdk::Mcp => rewrites::uses_decorators(scan),
            Sdk::Fastmcp => rewrites::uses_old_arguments(scan),
        }
}

impl<'w> Migration<'_, 'w> {
    fn decide<'a>(&self, all: &Scan<'a>, mut cx: Context<'a>, options: &Options, draft: &mut Draft) {
        let old = all.narrowed(|module| !scan::supports_new_sdk(module));
        let is_dual = old.modules.len() < all.modules.len();
        let has_old_api = uses_old_api(&old, Sdk::Mcp);
        let moving = self.moving(&old, has_old_api, is_dual);
        if !moving.is_empty() && (has_old_api || !is_dual) {
            rewrites::apply(&old, &moving, &mut cx);
            checks::removed(&old, &moving, &mut cx);
        }
        checks::apply(&all.narrowed(|module| !compat::is_helper(module.root.source.file)), &moving, &mut cx);
        let needs_old_fastmcp = moving.contains(&Sdk::Fastmcp)
            && (cx.draft.is_held() || cx.needs_fastmcp_2 || uses_old_api(&old, Sdk::Fastmcp));
        let needs_old =
            has_old_api || needs_old_fastmcp || self.packages.iter().any(|it| frameworks::serving(it).is_some());
        let fastmcp_cap = if cx.needs_fastmcp_2 || all.fastmcp.is_below(Version::new(3, 0)) { 3 } else { 4 };

        if !options.pin {
            self.propose(&moving, cx, all.mcp, draft);
        }
        let must_move = if options.pin { !moving.is_empty() } else { draft.is_held() || draft.has_edits() };
        let is_locked_old = all.mcp.locked.is_some_and(|locked| locked < Sdk::Mcp.first_modern());
        let mut is_capped = false;
        if must_move && (needs_old || is_locked_old && !options.pin) {
            for package in self.packages {
                is_capped |= frameworks::cap(package, draft.if_held());
                is_capped |= requirements::cap(package, Sdk::Mcp, 2, draft.if_held());
                is_capped |= requirements::cap(package, Sdk::Fastmcp, fastmcp_cap, draft.if_held());
            }
        }
        for (package, lock) in self.packages.iter().zip(&self.locks) {
            let Some(mut row) = self.describe(package, lock.as_deref()) else { continue };
            if is_capped {
                row.steps_if_held = row.next_steps.clone();
            }
            if !must_move && !is_locked_old && moving.is_empty() {
                row.next_steps.clear();
            }
            draft.add_package(Package { must_move, ..row });
        }
    }

    /// The SDKs whose new release the unit does not use yet, with the outermost first.
    fn moving(&self, old: &Scan, has_old_api: bool, is_dual: bool) -> Vec<Sdk> {
        let is_behind = |sdk: Sdk, in_use: InUse| {
            let runs_on_both = is_dual && !has_old_api && in_use.range.reaches(sdk.first_modern());
            in_use.is_declared && !in_use.is_at_least(sdk.first_modern()) && !runs_on_both
        };
        let imports_fastmcp = || self.files.iter().any(|file| file.mentions_mcp() && imports_any(file, &["fastmcp"]));
        // With no word on its version, only the rewrites can tell whether `fastmcp` source is old.
        let fastmcp = is_behind(Sdk::Fastmcp, old.fastmcp)
            || uses_old_api(old, Sdk::Fastmcp)
            || (!old.fastmcp.is_declared && !old.mcp.is_declared && imports_fastmcp());
        let on_framework = self.packages.iter().any(|package| frameworks::serving(package).is_some());
        let unreadable = self.packages.iter().flat_map(|package| &package.manifests).any(|file| file.fault.is_some());
        let only_locked = !old.mcp.is_declared && old.mcp.is_below(Sdk::Mcp.first_modern()) && !is_dual;
        let mcp = fastmcp
            || has_old_api
            || is_behind(Sdk::Mcp, old.mcp) && !old.fastmcp.is_at_least(Sdk::Fastmcp.first_modern())
            || (!old.mcp.is_declared && !old.fastmcp.is_declared && (on_framework || unreadable || only_locked));
        [(Sdk::Fastmcp, fastmcp), (Sdk::Mcp, mcp)].into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    /// Drafts the whole migration, with the reasons against it.
    fn propose(&self, moving: &[Sdk], cx: Context, mcp: InUse, draft: &mut Draft) {
        *draft = cx.draft;
        let range = |sdk: Sdk| {
            let floor = cx.floors.get(&sdk).copied().unwrap_or(sdk.floor());
            let limit =
                if cx.unstable.contains(&sdk) { sdk.first_untested() } else { Version::new(floor.major() + 1, 0) };
            format!(">={floor},<{limit}")
        };
        if moving.is_empty() {
            self.packages.iter().for_each(|package| compat::earlier::mend(package, draft));
        }
        for (package, lock) in self.packages.iter().zip(&self.locks).filter(|_| !moving.is_empty()) {
            let mut blockers = blockers::report(package);
            blockers.extend(
                self.undeclared(package)
                    .filter(|_| blockers.is_empty() && !frameworks::provide_sdk(package, lock.as_deref())),
            );
            for finding in blockers {
                if finding.is_blocking() { draft.hold(finding) } else { draft.report(finding) }
            }
            let owns = |file: usize| package.sources.iter().any(|own| std::ptr::eq(*own, self.files[file]));
            let extra: BTreeSet<_> = cx.required.iter().filter(|(file, _)| owns(*file)).map(|it| it.1).collect();
            requirements::raise(package, moving, &Vec::from_iter(extra), &range, draft);
            launchers::raise(package, moving, &range, draft);
            let python = requirements::PYTHON_FLOOR.to_string();
            surroundings::raise_runtime(self.workspace, package.path, Ecosystem::Pypi, &python, draft);
            // Whoever raised the SDK by hand has already settled which frameworks go with it.
            if mcp.range.low < Sdk::Mcp.first_modern() {
                frameworks::raise(package, self.packages, lock.as_deref(), draft);
            }
            if let Some((sdk, at)) = moving.iter().find_map(|&sdk| Some((sdk, package.declaration(sdk)?))) {
                draft.if_held().report(requirements::outdated(sdk, at));
            }
        }
        draft.notes.sort_unstable();
        if !draft.has_edits() {
            draft.notes.clear();
        }
    }

    /// A project whose manifests name no SDK gets it from a dependency that cannot be seen into.
    fn undeclared(&self, package: &PythonPackage) -> Option<Finding> {
        if self.packages.iter().any(PythonPackage::declares_sdk) {
            return None;
        }
        let named = package.requirements().find(|(_, requirement)| requirement.role == Role::Runtime);
        let computed = || package.manifests.iter().find(|it| it.file.contains("install_requires")).map(|it| (it, 0..0));
        let (manifest, at) = named.map(|(manifest, first)| (manifest, first.name.span.clone())).or_else(computed)?;
        let message = "The source imports the SDK, and no manifest declares it, so its version cannot be raised.";
        let finding = finding(&DEPENDENCY_BLOCKS_UPGRADE, manifest.file, at, message);
        Some(finding.remediation("Declare the `mcp` or `fastmcp` release that it runs on, then run `patch` again."))
    }

    fn describe(&self, package: &PythonPackage, lock: Option<&Lock>) -> Option<Package> {
        let imports = |sdk: &Sdk| package.sources.iter().any(|it| it.mentions_mcp() && imports_any(it, &[sdk.name()]));
        let declared: Vec<Sdk> = Sdk::ALL.into_iter().filter(|&sdk| package.declaration(sdk).is_some()).collect();
        let sdk = declared.iter().copied().find(imports).or(declared.first().copied());
        let sdk = sdk.or_else(|| Sdk::ALL.into_iter().find(imports));
        let framework = frameworks::serving(package);
        if sdk.is_none() && framework.is_none() && !package.declares_sdk() {
            return None;
        }
        let sdk = sdk.unwrap_or(Sdk::Mcp);
        let declaration = framework.or_else(|| package.declaration(sdk)).map(|(_, requirement)| requirement);
        let name = declaration.map_or(sdk.name(), |requirement| &requirement.name.text);
        let mut described = Package::new(package.path, Ecosystem::Pypi, name);
        described.declared =
            declaration.map(|it| if it.range.text.is_empty() { "*" } else { &it.range.text }.to_owned());
        described.resolved = package.resolved(lock, name);
        described.needs = framework.is_none().then(|| format!("{}.0.0", sdk.first_modern()));
        if declaration.is_some() || lock.is_some() || self.packages.len() == 1 {
            described.next_steps = package.install_steps(self.workspace, lock, sdk);
        }
        Some(described)
    }
}

//! What a migration does to `go.mod` and `go.work`, and what in them stands in its way.

use std::collections::BTreeMap;
use std::ops::Range;

use super::modules::{Group, Manifest, Module};
use crate::edit::Edit;
use crate::finding::{Finding, Rule};
use crate::manifest::go::{GoVersion, ModuleVersion, Require};
use crate::patch::go::sdk::{self, Sdk};
use crate::patch::model::rules::{
    DEPENDENCY_BLOCKS_UPGRADE, FRAMEWORK_HOLDS_SDK, RUNTIME_TOO_OLD, SDK_API_CHANGED, SDK_OUTDATED, SOURCE_UNREADABLE,
};
use crate::patch::model::{Draft, Ecosystem, Package};
use crate::patch::surroundings;
use crate::workspace::{Workspace, paths};

impl Manifest<'_> {
    fn finding(&self, rule: &'static Rule, range: &Range<usize>, message: String) -> Finding {
        Finding::in_source(rule, self.file.location(range.clone()), message)
    }
}

/// The row for a module's use of an SDK; `None` when it has none of its own.
pub(in crate::patch::go) fn package<'w>(group: &Group<'w>, module: &Module<'w>, sdk: &Sdk) -> Option<Package> {
    let requirement = module.manifest.content.requirements(&sdk.module).next();
    let resolved = group.resolved(module, sdk);
    let unreadable = module.manifest.fault.is_some() && module.manifest.file.contains(&sdk.module);
    // An `// indirect` comment can be stale, and a member of a `go.work` can lean on another's requirement.
    let direct = requirement.is_some_and(|requirement| !requirement.indirect);
    let available = (requirement.is_some() || resolved.is_some()) && module.path() != sdk.module;
    (unreadable || direct || (available && module.imports(&sdk.module))).then(|| Package {
        declared: requirement.map(|requirement| requirement.version.text.clone()),
        resolved: resolved.map(|version| version.to_string()),
        needs: Some(sdk.first.to_string()),
        ..Package::new(module.folder(), Ecosystem::Go, &sdk.module)
    })
}

/// Raises the requirement if it is too old. Returns the version that the source is written for, if that is known.
pub(in crate::patch::go) fn upgrade<'p>(
    group: &Group<'p>,
    module: &Module<'p>,
    sdk: &'static Sdk,
    package: &mut Package,
    draft: &mut Draft,
) -> Option<ModuleVersion> {
    let manifest = &module.manifest;
    let requirements: Vec<&Require> = manifest.content.requirements(&sdk.module).collect();
    if let Some(Require { version, .. }) =
        requirements.iter().find(|it| ModuleVersion::parse(&it.version.text).is_none())
    {
        let message = format!("`{}` is not a version, so the API that the source uses is unknown.", version.text);
        let finding = manifest.finding(&DEPENDENCY_BLOCKS_UPGRADE, &version.range, message);
        draft.hold(finding.remediation("Run `go mod tidy`, then `patch` again."));
        return None;
    }
    let from = group.resolved(module, sdk)?;
    for owner in group.works_with(module).chain([manifest]) {
        package.must_move |= check_replacements(owner, sdk, &from, draft);
    }
    if from >= sdk.first {
        return Some(from);
    }

    package.must_move = true;
    for Require { version, .. } in requirements {
        let message = format!("{} {from} cannot speak 2026-07-28; {} and later can.", sdk.module, sdk.first);
        let edit = Edit::replace(version.range.clone(), sdk.target.to_string());
        draft.fix(manifest.finding(&SDK_OUTDATED, &version.range, message), [edit]);
        if from.before(sdk.oldest_supported) {
            let message = format!("Every handler's signature has changed since {from}.");
            let steps = format!(
                "Run `go get {}@{}`, follow the compiler's errors, then run `patch` again.",
                sdk.module, sdk.target
            );
            draft.hold(manifest.finding(&SDK_API_CHANGED, &version.range, message).remediation(steps));
        }
    }
    for library in libraries_on_top(module) {
        draft.note(format!(
            "{} may itself be written for the old {}. If the build then fails inside it, upgrade it too.",
            library.module.text, sdk.module
        ));
    }
    Some(from)
}

/// Returns whether a `replace` keeps the module on an old release.
fn check_replacements(owner: &Manifest<'_>, sdk: &Sdk, from: &ModuleVersion, draft: &mut Draft) -> bool {
    let mut holds = false;
    let applies = |only: &Option<String>| only.as_ref().is_none_or(|only| *only == from.to_string());
    for replace in owner.content.replaces.iter().filter(|it| it.module.text == sdk.module && applies(&it.only)) {
        let release = replace.target_version.as_ref().filter(|_| replace.target == sdk.module);
        let outdated = *from < sdk.first || release.is_some_and(|release| *release < sdk.first);
        let effect = match &replace.only {
            Some(_) if outdated => "which would silently stop applying after an upgrade",
            None if outdated => "so raising the requirement would change nothing",
            _ if release.is_some() => continue,
            _ => "and whether that copy speaks 2026-07-28 cannot be told from here",
        };
        let message = format!("The SDK is replaced by {}, {effect}.", replace.target);
        let finding = owner.finding(&DEPENDENCY_BLOCKS_UPGRADE, &replace.module.range, message);
        if outdated {
            holds = true;
            draft.hold(finding);
        } else {
            let advice = "Check the running server with `mcp-migrate analyze`.";
            draft.warn(finding.inferred().remediation(advice));
        }
    }
    holds
}

/// Published dependencies whose names suggest that they are built on an MCP SDK.
fn libraries_on_top<'a>(module: &'a Module<'_>) -> impl Iterator<Item = &'a Require> {
    let content = &module.manifest.content;
    content.requires.iter().filter(|require| {
        let path = require.module.text.as_str();
        let known = sdk::all().into_iter().any(|sdk| sdk.module == path)
            || sdk::OTHER_LIBRARIES.modules.contains(&require.module.text);
        let local = content.replaces.iter().any(|replace| replace.module.text == path && replace.folder().is_some());
        !require.indirect && !known && !local && path.to_ascii_lowercase().contains("mcp")
    })
}

/// Reports libraries that have no rewrites, and old SDKs that a module has only through a framework.
pub(in crate::patch::go) fn report_frameworks(module: &Module<'_>, draft: &mut Draft) {
    let manifest = &module.manifest;
    for Require { module: name, version, indirect } in &manifest.content.requires {
        let mut package = Package::unsupported(module.folder(), Ecosystem::Go, &name.text);
        (package.declared, package.resolved) = (Some(version.text.clone()), Some(version.text.clone()));
        if sdk::OTHER_LIBRARIES.modules.contains(&name.text) && !indirect {
            let message =
                format!("{} implements the protocol itself, and no release is known to speak 2026-07-28.", name.text);
            let advice = "Check the running server with `mcp-migrate analyze`, and move to an SDK that speaks it if it is not ready.";
            draft.report(manifest.finding(&SDK_OUTDATED, &name.range, message).inferred().remediation(advice));
            draft.add_package(package);
        } else if let Some(sdk) = sdk::all().into_iter().find(|sdk| sdk.module == name.text && *indirect)
            && manifest.required(sdk).is_some_and(|version| version < sdk.first)
            && let Some(framework) = libraries_on_top(module).next()
            && !module.imports(&sdk.module)
        {
            let message = format!(
                "{} {} comes in through a library, probably {}.",
                name.text, version.text, framework.module.text
            );
            draft.report(manifest.finding(&FRAMEWORK_HOLDS_SDK, &framework.module.range, message).inferred());
            draft.add_package(Package { needs: Some(sdk.first.to_string()), ..package });
        }
    }
}

/// Names each manifest that could not be read.
pub(in crate::patch::go) fn report_unreadable(group: &Group<'_>, draft: &mut Draft) {
    for manifest in group.modules.iter().map(|module| &module.manifest).chain(&group.works) {
        if let Some((range, why)) = &manifest.fault {
            draft.hold(manifest.finding(&SOURCE_UNREADABLE, range, format!("The file {why}.")));
        }
    }
}

/// Lifts the `go` line of each upgraded module and of whatever builds with one, and the toolchains that build them.
pub(in crate::patch::go) fn raise_go_everywhere<'w>(
    workspace: &'w Workspace,
    group: &Group<'w>,
    upgrades: &[(&Module<'w>, &Sdk)],
    draft: &mut Draft,
) {
    let mut needed: BTreeMap<&str, GoVersion> = BTreeMap::new();
    let mut pending: Vec<_> = upgrades.iter().map(|(module, sdk)| (&module.manifest, sdk.go)).collect();
    let manifests = || group.modules.iter().map(|module| &module.manifest).chain(&group.works);
    while let Some((manifest, go)) = pending.pop() {
        if needed.get(manifest.file.path()).is_none_or(|known| *known < go) {
            needed.insert(manifest.file.path(), go);
            let builds_with = |other: &&Manifest<'w>| other.linked.contains(manifest.file.folder());
            pending.extend(manifests().filter(builds_with).map(|other| (other, go)));
        }
    }
    for manifest in manifests() {
        let Some(&go) = needed.get(manifest.file.path()) else { continue };
        let edits = manifest.content.raise_go(go);
        if let Some(edit) = edits.first() {
            draft.fix(manifest.finding(&RUNTIME_TOO_OLD, &edit.range, format!("The new SDK needs Go {go}.")), edits);
            surroundings::raise_runtime(workspace, manifest.file.folder(), Ecosystem::Go, &go.to_string(), draft);
        }
        let is_upgraded = upgrades.iter().any(|(module, _)| module.manifest.file.path() == manifest.file.path());
        if !is_upgraded && manifest.file.name() == "go.mod" {
            draft
                .note(format!("{} builds with an upgraded module: run `go mod tidy` there too.", manifest.file.path()));
        }
    }
}

/// The hashes in `go.sum` cannot be worked out without the module, so the build fails until these are run.
pub(in crate::patch::go) fn next_steps<'w>(
    workspace: &Workspace,
    group: &Group<'w>,
    module: &Module<'w>,
) -> Vec<String> {
    let vendors = |folder: &str| workspace.exists(&paths::join(folder, "vendor/modules.txt"));
    let vendor = if group.works_with(module).any(|work| vendors(work.file.folder())) {
        Some("go work vendor")
    } else {
        vendors(module.folder()).then_some("go mod vendor")
    };
    // `go mod tidy` ignores the workspace, so it fails on an import that only the workspace supplies.
    let is_unlisted = |path: &str| {
        !paths::is_within(module.path(), path) && module.manifest.content.requirements(path).next().is_none()
    };
    let leans_on_workspace =
        group.built_with(module).iter().any(|other| is_unlisted(other.path()) && module.imports(other.path()));
    std::iter::once(if leans_on_workspace { "go work sync" } else { "go mod tidy" })
        .chain(vendor)
        .map(str::to_owned)
        .collect()
}

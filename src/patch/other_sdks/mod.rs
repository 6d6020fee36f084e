//! Recognises the SDKs that have no rewrites, and says which release each needs.

mod known;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use known::{KNOWN, Known, Modules, Release};

use crate::edit::lines;
use crate::finding::{Finding, Location};
use crate::manifest::other::{Dependency, ECOSYSTEMS, Ecosystem, Manifest};
use crate::patch::model::rules::{FRAMEWORK_HOLDS_SDK, LEGACY_ENTRY_POINT, SDK_OUTDATED, SOURCE_UNREADABLE};
use crate::patch::model::{self, Draft, Options, Package, Unit};
use crate::workspace::{File, Workspace, paths};

/// One of these is in every declaration of a known package.
const WORDS: [&str; 3] = ["mcp", "modelcontextprotocol", "ModelContextProtocol"];
const THEN_CHECK: &str = "then check the running server with `mcp-migrate analyze`";

pub(super) fn discover<'w>(workspace: &'w Workspace, _options: &'w Options) -> Vec<Unit<'w>> {
    let projects = workspace.files().iter().filter(|file| file.name().ends_with(".csproj"));
    let projects: BTreeSet<&str> = projects.map(File::folder).collect();
    // Only a C# file outside any project can declare packages, so the others need not be read.
    let in_project = |file: &File| {
        file.name().ends_with(".cs") && paths::ancestors(file.folder()).any(|folder| projects.contains(folder))
    };

    let mut packages: BTreeMap<&str, Vec<(&File, &Ecosystem)>> = BTreeMap::new();
    for file in workspace.files() {
        let Some(ecosystem) = ECOSYSTEMS.into_iter().find(|ecosystem| (ecosystem.is_manifest)(file.name())) else {
            continue;
        };
        if !in_project(file) && WORDS.iter().any(|word| file.contains(word)) {
            packages.entry(package_path(file)).or_default().push((file, ecosystem));
        }
    }
    let unit = |(path, manifests): (&'w str, Vec<_>)| {
        Unit::new(vec![path.to_owned()], move |draft| report(workspace, &manifests, draft))
    };
    packages.into_iter().map(unit).collect()
}

fn package_path(manifest: &File) -> &str {
    match manifest.name() {
        // These stand in a folder of the build tool's own.
        "libs.versions.toml" | "project.pbxproj" => paths::parent(manifest.folder()),
        name if name.ends_with(".cs") => manifest.path(),
        _ => manifest.folder(),
    }
}

/// One row for each known SDK that the manifests of a package declare.
fn report(workspace: &Workspace, manifests: &[(&File, &Ecosystem)], draft: &mut Draft) {
    let mut declared = Vec::new();
    for &(file, ecosystem) in manifests {
        let shared = paths::ancestors(file.folder()).flat_map(|folder| {
            ecosystem
                .shared_files
                .iter()
                .filter_map(move |name| workspace.file(&paths::join(folder, name))?.text().ok())
        });
        let manifest =
            Manifest { name: file.name(), text: file.text().unwrap_or_default(), shared: &shared.collect::<Vec<_>>() };
        match (ecosystem.dependencies)(&manifest) {
            Ok(dependencies) => {
                declared.extend(dependencies.into_iter().map(|dependency| (file, ecosystem, dependency)))
            }
            Err(why) => {
                let message = format!("The file is not valid: {}.", why.trim_end());
                draft.report(Finding::in_source(&SOURCE_UNREADABLE, file.location(0..0), message));
            }
        }
    }
    for known in &KNOWN.sdk {
        let members = declared
            .iter()
            .filter(|(_, ecosystem, found)| ecosystem.name == known.ecosystem && known.includes(&found.name));
        // Of a family of packages, the one that says most stands for all.
        let telling = members.min_by_key(|(.., found)| (found.requirement.is_none(), found.name.ends_with("-bom")));
        let Some((file, ecosystem, dependency)) = telling else { continue };
        let package = Package {
            declared: dependency.requirement.clone(),
            resolved: locked(workspace, file, ecosystem, dependency),
            needs: known.needs.clone(),
            ..Package::unsupported(package_path(file), model::Ecosystem::Other(ecosystem.name), &dependency.name)
        };
        judge(workspace, known, &package, file.location(dependency.offset..usize::MAX), draft);
        draft.add_package(package);
    }
}

/// From the nearest lock file. Where that has several versions, the one closest to the requirement.
fn locked(workspace: &Workspace, manifest: &File, ecosystem: &Ecosystem, dependency: &Dependency) -> Option<String> {
    let places = |folder| ecosystem.lock_files.iter().map(move |name| paths::join(folder, name));
    let lock = paths::ancestors(manifest.folder()).flat_map(places).find_map(|path| workspace.peek(&path))?;
    let floor = dependency.requirement.as_deref().and_then(Release::first_in);
    let versions = (ecosystem.locked)(&lock, &dependency.name).into_iter();
    versions.min_by_key(|version| (Release::first_in(version) < floor, Release::first_in(version)))
}

/// Says what the version in use, which is declared `at` this place, can do.
fn judge(workspace: &Workspace, known: &Known, package: &Package, at: Location, draft: &mut Draft) {
    let name = &package.sdk;
    let rule = if known.framework { &FRAMEWORK_HOLDS_SDK } else { &SDK_OUTDATED };
    let Some(needs) = &known.needs else {
        let finding = Finding::in_source(rule, at, format!("No release of {name} is known to speak 2026-07-28."));
        return draft.report(finding.inferred().remediation(format!("Move to its newest release, {THEN_CHECK}.")));
    };
    let version = package.resolved.as_deref().or(package.declared.as_deref()).unwrap_or_default();
    let release = Release::first_in(version);
    if release >= Release::first_in(needs) {
        match known.modules.as_ref().and_then(|modules| old_module_only(workspace, package, modules)) {
            Some(finding) => draft.report(finding),
            None => draft.note(format!(
                "{name} can speak 2026-07-28 from {needs}, but only `mcp-migrate analyze` shows whether a server on it does."
            )),
        }
        return;
    }
    let is_fixed =
        release.is_some_and(|release| package.resolved.is_some() || release.excludes(version, needs, &known.ecosystem));
    let finding = if is_fixed {
        Finding::in_source(rule, at, format!("{name} {version} cannot speak 2026-07-28; {needs} and later can."))
    } else {
        let message = format!("{name} speaks 2026-07-28 from {needs}, and no file here fixes the version in use.");
        Finding::in_source(rule, at, message).inferred()
    };
    let module =
        known.modules.as_ref().map(|modules| format!(" and its `{}` package", modules.new)).unwrap_or_default();
    draft.report(finding.remediation(format!("Move to {needs} or later{module} by hand, {THEN_CHECK}.")));
}

/// A finding at the first import of the old module, unless the package imports the new one too.
fn old_module_only(workspace: &Workspace, package: &Package, Modules { old, new }: &Modules) -> Option<Finding> {
    let import_of = |module: &str| {
        let statement = format!("import {module}.");
        let sources = workspace.files_under(&package.path).iter();
        let mut sources = sources.filter(|file| file.name().ends_with(".java") || file.name().ends_with(".kt"));
        sources.find_map(|file| {
            let text = file.mentions_mcp().then(|| file.text().ok())??;
            let (start, _) = text.match_indices(&statement).find(|(start, _)| lines::starts_line(text, *start))?;
            Some(file.location(start..usize::MAX))
        })
    };
    if import_of(new).is_some() {
        return None;
    }
    let message = format!("A server from `{old}` speaks only earlier revisions, in this release too.");
    let finding = Finding::in_source(&LEGACY_ENTRY_POINT, import_of(old)?, message);
    Some(finding.remediation(format!("Build the server from `{new}`, {THEN_CHECK}.")))
}

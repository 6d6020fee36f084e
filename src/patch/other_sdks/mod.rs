//! Recognises the SDKs that have no rewrites, and says which release each needs.

mod known;

use std::collections::{BTreeMap, BTreeSet};

use known::{KNOWN, Known};

use crate::finding::Finding;
use crate::manifest::other::{Dependency, ECOSYSTEMS, Ecosystem, Manifest};
use crate::patch::model::rules::{FRAMEWORK_HOLDS_SDK, SDK_OUTDATED, SOURCE_UNREADABLE};
use crate::patch::model::{self, Draft, Options, Package, Unit};
use crate::workspace::{File, Workspace, paths};

/// One of these is in every declaration of a known package.
const WORDS: [&str; 3] = ["mcp", "modelcontextprotocol", "ModelContextProtocol"];

pub(super) fn discover<'w>(workspace: &'w Workspace, _options: &'w Options) -> Vec<Unit<'w>> {
    let projects = workspace.files().iter().filter(|file| file.name().ends_with(".csproj"));
    let projects: BTreeSet<&str> = projects.map(File::folder).collect();
    // Only a C# file outside any project can declare packages, so the others need not be read.
    let in_project =
        |file: &File| file.name().ends_with(".cs") && paths::ancestors(file.folder()).any(|it| projects.contains(it));

    let mut packages: BTreeMap<&str, Vec<(&File, &Ecosystem)>> = BTreeMap::new();
    for file in workspace.files() {
        let ecosystem = ECOSYSTEMS.into_iter().find(|ecosystem| (ecosystem.is_manifest)(file.name()));
        if let Some(ecosystem) = ecosystem.filter(|_| !in_project(file) && WORDS.iter().any(|word| file.contains(word)))
        {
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
            Ok(dependencies) => declared.extend(dependencies.into_iter().map(|it| (file, ecosystem, it))),
            Err(why) => {
                let message = format!("The file is not valid: {}.", why.trim_end());
                draft.report(Finding::in_source(&SOURCE_UNREADABLE, file.location(0..0), message));
            }
        }
    }
    for known in KNOWN {
        let members =
            declared.iter().filter(|(_, ecosystem, it)| ecosystem.name == known.ecosystem && known.includes(&it.name));
        let telling = members.min_by_key(|(.., it)| (it.requirement.is_none(), it.name.ends_with("-bom")));
        if let Some((file, ecosystem, dependency)) = telling {
            let resolved = locked(workspace, file, ecosystem, dependency);
            report_sdk(known, file, dependency, resolved, draft);
        }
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

fn report_sdk(known: &Known, file: &File, dependency: &Dependency, resolved: Option<String>, draft: &mut Draft) {
    let (name, declared) = (&dependency.name, dependency.requirement.as_deref());
    let version = resolved.as_deref().or(declared);
    let release = version.and_then(Release::first_in);
    let rule = if known.is_framework { &FRAMEWORK_HOLDS_SDK } else { &SDK_OUTDATED };
    let finding = |message| Finding::in_source(rule, file.location(dependency.offset..usize::MAX), message);
    let check = "then check the running server with `mcp-migrate analyze`";
    match (known.needs, release.zip(version)) {
        (Some(needs), Some((release, _))) if Some(release) >= Release::first_in(needs) => draft.note(format!(
            "{name} can speak 2026-07-28 from {needs}, but only `mcp-migrate analyze` shows whether a server on it does."
        )),
        (Some(needs), found) => {
            let is_certain = found.is_some_and(|(release, version)| resolved.is_some() || release.excludes(version, needs, known));
            let finding = match version {
                Some(version) if is_certain => finding(format!("{name} {version} cannot speak 2026-07-28; {needs} and later can.")),
                _ => finding(format!("{name} speaks 2026-07-28 from {needs}, and no file here fixes the version in use.")).inferred(),
            };
            draft.report(finding.remediation(format!("Move to {needs} or later by hand, {check}.")));
        }
        (None, _) => {
            let finding = finding(format!("No release of {name} is known to speak 2026-07-28.")).inferred();
            draft.report(finding.remediation(format!("Move to its newest release, {check}.")));
        }
    }
    draft.add_package(Package {
        declared: dependency.requirement.clone(),
        resolved,
        needs: known.needs.map(str::to_owned),
        ..Package::unsupported(package_path(file), model::Ecosystem::Other(known.ecosystem), name)
    });
}

/// A version's numbers, and whether it is final. That much sorts the same in every ecosystem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Release([u64; 3], bool);

impl Release {
    /// The first version in a version or range.
    fn first_in(text: &str) -> Option<Self> {
        let text = &text[text.find(|c: char| c.is_ascii_digit())?..];
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let mut numbers = digits.split('.').map(|number| number.parse().unwrap_or(0));
        Some(Self(
            std::array::from_fn(|_| numbers.next().unwrap_or(0)),
            !rest.starts_with(|c: char| c == '-' || c.is_alphabetic()),
        ))
    }

    /// Whether `requirement`, which starts at this release, cannot resolve to `needs`.
    fn excludes(self, requirement: &str, needs: &str, known: &Known) -> bool {
        let Some(Self([major, minor, _], _)) = Self::first_in(needs) else { return false };
        let is_open = requirement.contains(['>', '|', '[', '(']) && !requirement.starts_with("~>");
        let is_exact = requirement.starts_with(|c: char| c.is_ascii_digit()) && known.ecosystem != "cargo";
        let floats = requirement.contains(['*', '+']);
        // Before 1.0, a caret stops at the next minor release.
        let stays_below = self.0[0] < major || (self.0[0] == 0 && requirement.starts_with('^') && self.0[1] < minor);
        !is_open && ((is_exact && !floats) || stays_below)
    }
}

#[cfg(test)]
mod tests;

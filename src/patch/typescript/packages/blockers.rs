//! Declarations that would make the new SDK fail to install, or install something else in its place.

use super::project::{Declared, Project};
use super::{neighbours, units};
use crate::edit::Edit;
use crate::finding::{Finding, Location};
use crate::manifest::npm::{Override, Spec, admits, lowest};
use crate::patch::model::Draft;
use crate::patch::model::rules::{DEPENDENCY_BLOCKS_UPGRADE, SDK_OUTDATED};
use crate::patch::typescript::sdk::{self, FACTS, OLD_SDK, ZOD};
use crate::workspace::paths;

/// What stops the member from being edited.
pub(super) fn find(project: &Project, member: usize) -> Vec<Finding> {
    let mut found = Vec::from_iter(declaration(project, member));
    found.extend(old_compiler(project, member));
    let root = &project.members[project.members[member].root];
    for (file, settings, _) in root.settings() {
        for entry in settings.overrides() {
            let message = override_conflict(project, member, &entry);
            found.extend(message.map(|message| blocker(file.location(entry.range), message)));
        }
    }
    let patches = project.workspace.files_under(&paths::join(root.folder, "patches"));
    let patch = patches.iter().find(|file| file.name().starts_with("@modelcontextprotocol+sdk+"));
    found.extend(patch.map(|file| blocker(file.location(0..0), PATCHED)));
    found
}

const PATCHED: &str = "The old SDK is patched here, and the patch would not carry over to the new packages.";

fn blocker(at: Location, message: impl Into<String>) -> Finding {
    Finding::in_source(&DEPENDENCY_BLOCKS_UPGRADE, at, message)
}

/// TypeScript 4 cannot parse the new SDK's type declarations, even with `skipLibCheck`.
fn old_compiler(project: &Project, member: usize) -> Option<Finding> {
    let declared = project.declared(member, |dependency| dependency.key == "typescript")?;
    let in_use = project.resolved(declared).map(|version| version.to_string()).or_else(|| project.range(declared))?;
    let is_compiled =
        project.members[member].sources.iter().any(|file| file.name().ends_with("ts") && file.mentions_mcp());
    let at = declared.file.location(declared.dependency.range.clone());
    let finding = blocker(at, format!("The new SDK's types need TypeScript 5, and this is {in_use}."));
    let rises = neighbours::to_raise(project, member).iter().any(|(raised, _)| raised.dependency.key == "typescript");
    (is_compiled && !rises && !admits(&in_use, ">=5.0.0"))
        .then(|| finding.remediation("Upgrade TypeScript, then run `patch` again."))
}

fn declaration(project: &Project, member: usize) -> Option<Finding> {
    let Some(declared) = project.sdk_of(member) else {
        let import = project.members[member].import.as_ref()?;
        let is_provided = import.inline_range.is_some() || units::provider(project, member).is_some();
        let message =
            format!("No manifest declares `{}`, so it comes through another package or from outside.", import.package);
        let finding = blocker(import.file.location(import.offset..import.offset + import.package.len()), message);
        return (!is_provided).then(|| finding.remediation("Add it to `dependencies`, then run `patch` again."));
    };
    let Declared { file, dependency, .. } = declared;
    let at = file.location(dependency.range.clone());
    let Some(range) = project.range(declared) else {
        return Some(match &dependency.spec {
            Spec::Catalog(name) => blocker(at, format!("The catalog `{name}` has no registry version of the SDK.")),
            _ => blocker(at, "The SDK comes from a fork, a folder or a patched copy, whose changes would be lost."),
        });
    };
    let in_use = project.resolved(declared).map_or(range, |version| version.to_string());
    let message = format!("`{}` {in_use} is a pre-release, whose API differs from the release.", dependency.name);
    let finding = Finding::in_source(&SDK_OUTDATED, at, message)
        .remediation("Move to 2.0.0 or later by the SDK's notes for alpha users, then run `patch` again.");
    (dependency.name != OLD_SDK && !admits(&in_use, &format!(">={}", FACTS.first))).then_some(finding)
}

fn override_conflict(project: &Project, member: usize, entry: &Override) -> Option<String> {
    let is_general = entry.parent.as_deref().is_none_or(|parent| sdk::new_sdk_version(parent).is_some());
    let Some(value) = entry.value.as_deref() else {
        return (entry.name == OLD_SDK).then(|| PATCHED.to_owned());
    };
    let range = match value.strip_prefix('$') {
        Some(key) => project.range(project.declared(project.members[member].root, |dependency| dependency.key == key)?),
        None => match Spec::parse(&entry.name, value) {
            (name, _) if name != entry.name => None,
            (_, Spec::Catalog(name)) => Some(project.catalog(member, &name)?.1.get(&entry.name)?.text()?.to_owned()),
            (_, spec) => spec.range().map(str::to_owned),
        },
    };
    if entry.name == OLD_SDK {
        return (is_general && range.is_none())
            .then(|| "This replaces the SDK with a fork, whose changes would be lost.".to_owned());
    }
    let floor = if entry.name == ZOD { &FACTS.zod.four } else { sdk::new_sdk_version(&entry.name)? };
    let wanted = format!("^{floor}");
    let applies = is_general && entry.selector.as_deref().is_none_or(|selector| admits(selector, &wanted));
    // npm also refuses an override that differs from the declaration, which has to rise to the floor.
    let must_match =
        !value.starts_with('$') && project.declared(member, |dependency| dependency.key == entry.name).is_some();
    let must_match = must_match && !is_raised(project, member, entry);
    let conflicts = range.is_none_or(|range| !admits(&range, &wanted) || (must_match && is_below(&range, &wanted)));
    (applies && conflicts)
        .then(|| format!("This override keeps the new SDK from getting `{}` {floor} or later.", entry.name))
}

fn is_below(range: &str, wanted: &str) -> bool {
    lowest(range).is_some_and(|lowest| !admits(wanted, &lowest.to_string()))
}

/// Whether this is an override of zod 4 that admits what the new SDK needs, and only starts too low.
fn is_raised(project: &Project, member: usize, entry: &Override) -> bool {
    let wanted = format!("^{}", FACTS.zod.four);
    let is_general = entry.name == ZOD && entry.parent.is_none() && entry.selector.is_none();
    let starts_low = |value: &str| admits(value, &wanted) && is_below(value, &wanted);
    is_general && !project.has_zod_3(member) && entry.value.as_deref().is_some_and(starts_low)
}

/// Lifts such an override along with the declaration, which npm wants it to match.
pub(super) fn raise_overrides(project: &Project, member: usize, draft: &mut Draft) {
    for (file, settings, _) in project.members[project.members[member].root].settings() {
        for entry in settings.overrides().iter().filter(|entry| is_raised(project, member, entry)) {
            let value = entry.value.as_deref().unwrap_or_default();
            let offset = file.text().ok().and_then(|text| text[entry.range.clone()].rfind(value));
            let place = offset.map(|offset| entry.range.start + offset..entry.range.start + offset + value.len());
            draft.edit(file.path(), place.map(|place| Edit::replace(place, format!("^{}", FACTS.zod.four))));
        }
    }
}

//! Files that the move affects and no rewrite covers: build settings, and code inside other markup.

use super::project::Project;
use crate::finding::{Finding, Severity};
use crate::lang::typescript::specifiers;
use crate::manifest::npm::{Manager, Manifest};
use crate::patch::model::rules::{SDK_API_CHANGED, SDK_DEFAULT_CHANGED};
use crate::patch::surroundings::configures_a_build;
use crate::patch::typescript::sdk::OLD_SDK;
use crate::workspace::File;

/// Files that hold JavaScript inside other markup.
const COMPONENTS: [&str; 3] = [".vue", ".svelte", ".astro"];
const BUILD_FILES: [&str; 5] = [".sh", "Makefile", "nest-cli.json", "project.json", "serverless.yml"];

/// The member's own files, without those of the packages inside it.
pub(super) fn own_files<'w>(project: &Project<'w>, member: usize) -> impl Iterator<Item = &'w File> {
    let files = project.workspace.files_under(project.members[member].folder).iter();
    files.filter(move |file| file.language().is_none() && project.owners(file.folder()).next() == Some(member))
}

/// Imports of the old SDK in files that the rewrites cannot read. Each holds the package.
pub(super) fn foreign_imports(project: &Project, member: usize) -> Vec<Finding> {
    let import = |file: &File| {
        let (offset, _) = specifiers(file.text().ok()?).find(|(_, specifier)| specifier.starts_with(OLD_SDK))?;
        let message = "This file imports the old SDK, and `patch` rewrites only TypeScript and JavaScript files.";
        let finding = Finding::in_source(&SDK_API_CHANGED, file.location(offset..offset + OLD_SDK.len()), message);
        Some(finding.remediation("Move the code that uses the SDK into a module of its own, then run `patch` again."))
    };
    own_files(project, member)
        .filter(|file| COMPONENTS.iter().any(|end| file.name().ends_with(end)))
        .filter_map(import)
        .collect()
}

/// Warnings for a member that has moved to the new SDK.
pub(super) fn warnings(project: &Project, member: usize) -> Vec<Finding> {
    let mut found = Vec::new();
    for file in own_files(project, member) {
        if file.name().ends_with(".snap") {
            found.extend(old_snapshot(file));
        }
        let is_settings = (file.name().starts_with("tsconfig") && file.name().ends_with(".json"))
            || BUILD_FILES.iter().any(|end| file.name().ends_with(end));
        if configures_a_build(file) || is_settings {
            found.extend(file.text().ok().and_then(|text| text.find(OLD_SDK)).map(|offset| stale_name(file, offset)));
        }
    }
    if let Some((file, manifest)) = &project.members[member].manifest {
        found.extend(tool_settings(file, manifest));
    }
    found
}

fn tool_settings(file: &File, manifest: &Manifest) -> impl Iterator<Item = Finding> {
    ["scripts", "jest", "pkg", "tsup"].into_iter().filter_map(|key| {
        let range = manifest.root.get(key)?.range.clone();
        Some(stale_name(file, range.start + file.text().ok()?.get(range)?.find(OLD_SDK)?))
    })
}

fn stale_name(file: &File, offset: usize) -> Finding {
    let at = file.location(offset..offset + OLD_SDK.len());
    Finding::in_source(&SDK_API_CHANGED, at, "This setting names the old SDK, which the sources no longer import.")
        .remediation("Name the new `@modelcontextprotocol` packages here, or remove the setting.")
        .severity(Severity::Warning)
}

/// The commands that bring an edited member's lock file and output up to date.
pub(super) fn next_steps(project: &Project, member: usize) -> Vec<String> {
    let Some(manifest) = project.members[member].manifest() else { return Vec::new() };
    let manager = project.manager(member);
    let mut steps = vec![format!("{} install", manager.command())];
    if manifest.text_at(&["scripts", "build"]).is_some() && manager != Manager::Deno {
        steps.push(format!("{} run build", manager.command()));
    }
    // Renamed calls and new arguments can leave a line longer than the formatter allows.
    if manifest.text_at(&["scripts", "format"]).is_some_and(|script| script.contains("--write")) {
        steps.push(format!("{} run format", manager.command()));
    }
    steps
}

fn old_snapshot(file: &File) -> Option<Finding> {
    const FIELD: &str = "\"taskSupport\": \"forbidden\"";
    let start = file.text().ok()?.find(FIELD)?;
    let finding = Finding::in_source(
        &SDK_DEFAULT_CHANGED,
        file.location(start..start + FIELD.len()),
        "The new SDK no longer lists this field for a tool.",
    );
    Some(finding.severity(Severity::Warning).remediation("Update the snapshot after the reinstall."))
}

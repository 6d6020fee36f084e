//! Pins on other packages that lie below what the new SDK requires.

use super::package::{PythonPackage, finding, imports_any};
use crate::manifest::python::Version;
use crate::patch::model::Draft;
use crate::patch::model::rules::DEPENDENCY_BLOCKS_UPGRADE;
use crate::patch::python::sdk::Sdk;

/// Raises each pin that would fail the install. One that takes the project's own code across a major
/// version of that package is left to a person, and holds the unit.
pub(crate) fn raise<'w>(package: &PythonPackage<'w>, moving: &[Sdk], draft: &mut Draft) {
    for (manifest, requirement) in package.requirements() {
        let name = requirement.name.text.as_str();
        let mut installed = Sdk::ALL.into_iter().filter(|sdk| *sdk == Sdk::Mcp || moving.contains(sdk));
        let required = installed.find_map(|sdk| Some((sdk, *sdk.facts().requires.get(name)?)));
        let Some(((sdk, floor), range)) = required.zip(requirement.versions) else { continue };
        if range.reaches(floor) {
            continue;
        }
        let message = format!("The new `{}` needs `{name}` {floor} or later.", sdk.name());
        let import = name.replace('-', "_");
        let changes_api = !range.reaches(Version::new(floor.major(), 0)) && floor.major() > 1;
        if changes_api && package.sources.iter().any(|file| imports_any(file, &[&import])) {
            let remedy = format!("Move the project to `{name}` {floor}, then run `patch` again.");
            let at = requirement.range.span.clone();
            draft.hold(finding(&DEPENDENCY_BLOCKS_UPGRADE, manifest.file, at, message).remediation(remedy));
        } else {
            let edit = requirement.with_range(&format!(">={floor},<{}", floor.major() + 1));
            draft.fix(finding(&DEPENDENCY_BLOCKS_UPGRADE, manifest.file, edit.range.clone(), message), [edit]);
        }
    }
}

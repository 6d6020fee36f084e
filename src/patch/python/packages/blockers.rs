//! What in a package's manifests would fail the upgrade, or silently undo it.

use super::package::{PythonPackage, finding};
use crate::finding::Finding;
use crate::patch::model::rules::{DEPENDENCY_BLOCKS_UPGRADE, SOURCE_UNREADABLE};
use crate::patch::python::sdk::Sdk;

/// No release that the rewritten source runs on is older.
const FIRST_RELEASE_DATE: &str = "2026-09";

/// Each finding holds the unit.
pub(crate) fn report(package: &PythonPackage) -> Vec<Finding> {
    let mut findings = Vec::new();
    let is_editable = package.requirements().any(|(_, found)| Sdk::of_distribution(&found.name.text).is_some());
    for read in &package.manifests {
        let mut blocks = |at: &std::ops::Range<usize>, message: &str, remedy: &str| {
            findings.push(finding(&DEPENDENCY_BLOCKS_UPGRADE, read.file, at.clone(), message).remediation(remedy));
        };
        for sdk in read.manifest.requirements.iter().filter(|found| Sdk::of_distribution(&found.name.text).is_some()) {
            if read.is_lock && !is_editable {
                let remedy = "Declare it in a `.in` file or in `pyproject.toml`, then run `patch` again.";
                blocks(&sdk.name.span, "The SDK is only named in a generated file, which is never edited.", remedy);
            } else if !read.is_lock && sdk.versions.is_none() {
                let remedy = "Require a released version, then run `patch` again.";
                blocks(
                    &sdk.name.span,
                    "The SDK does not come from a range of releases, so it cannot be raised.",
                    remedy,
                );
            }
        }
        let cutoff = read.manifest.exclude_newer.as_ref();
        if let Some(date) =
            cutoff.filter(|date| date.text.starts_with("202") && date.text.as_str() < FIRST_RELEASE_DATE)
        {
            blocks(&date.span, "`exclude-newer` hides the new SDK from uv.", "Move the date, then run `patch` again.");
        }
        if let Some((why, offset)) = read.fault.as_ref().filter(|_| read.file.mentions_mcp()) {
            findings.push(finding(&SOURCE_UNREADABLE, read.file, *offset..*offset, format!("The file {why}.")));
        }
    }
    findings
}

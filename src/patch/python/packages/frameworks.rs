//! Dependencies that bring their own SDK. They move with it where a release allows, and it is never forced underneath them.

use std::sync::LazyLock;

use serde::Deserialize;

use super::package::{Declared, Lock, PythonPackage, finding, imports_any, is_side_code};
use crate::manifest::python::{Format, Requirement, Role, Version};
use crate::patch::facts;
use crate::patch::model::Draft;
use crate::patch::model::rules::{FRAMEWORK_HOLDS_SDK, SDK_RANGE_OPEN};
use crate::patch::python::sdk::Sdk;

static FRAMEWORKS: LazyLock<Frameworks> =
    LazyLock::new(|| facts::load(include_str!("../../../../queries/python/frameworks.toml")));

#[derive(Deserialize)]
struct Frameworks {
    framework: Vec<Framework>,
}

/// A row of `frameworks.toml`, which explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Framework {
    pub(crate) name: String,
    pub(crate) first: Option<Version>,
    #[serde(default)]
    builds_server: bool,
    pub(crate) only_with: Option<String>,
}

pub(crate) fn all() -> &'static [Framework] {
    &FRAMEWORKS.framework
}

fn named(name: &str) -> Option<&'static Framework> {
    all().iter().find(|framework| framework.name == name)
}

/// The framework that a package's server is written on.
pub(crate) fn serving<'p, 'w>(package: &'p PythonPackage<'w>) -> Option<Declared<'p, 'w>> {
    let builds_server = |name: &str| named(name).is_some_and(|row| row.builds_server);
    package.requirements().find(|(_, found)| found.role <= Role::Extra && builds_server(&found.name.text))
}

/// Whether a dependency that has no release on the new SDK explains where a package gets its SDK from.
pub(crate) fn provide_sdk(package: &PythonPackage, lock: Option<&Lock>) -> bool {
    let stays_behind = |found: &Requirement| named(&found.name.text).is_none_or(|row| row.first.is_none());
    package
        .requirements()
        .any(|(_, found)| found.role == Role::Runtime && uses_sdk(package, found, lock) && stays_behind(found))
}

/// Whether a dependency relies on the SDK. The lock file knows; without one the name has to tell.
fn uses_sdk(package: &PythonPackage, requirement: &Requirement, lock: Option<&Lock>) -> bool {
    let name = requirement.name.text.as_str();
    if Sdk::of_distribution(name).is_some() || name == "mcp-types" {
        return false;
    }
    if let Some(entry_point) = named(name).and_then(|row| row.only_with.as_ref()) {
        return package.sources.iter().any(|file| file.contains(entry_point));
    }
    let locked = |sdk: Sdk| lock?.locked.requires(name, sdk.name());
    if let Some((mcp, fastmcp)) = locked(Sdk::Mcp).zip(locked(Sdk::Fastmcp)) {
        return mcp || fastmcp;
    }
    named(name).is_some()
        || requirement.has_extra("mcp")
        || name.split('-').any(|part| Sdk::of_distribution(part).is_some())
}

/// Raises each dependency on the SDK to a release that runs on the new one, or reports that there is none.
pub(crate) fn raise(package: &PythonPackage, unit: &[PythonPackage], lock: Option<&Lock>, draft: &mut Draft) {
    for declared @ (manifest, requirement) in package.requirements() {
        let name = requirement.name.text.as_str();
        if requirement.role >= Role::Constraint
            || !uses_sdk(package, requirement, lock)
            || unit.iter().any(|member| member.name() == Some(name))
        {
            continue;
        }
        let at = |message: String| finding(&FRAMEWORK_HOLDS_SDK, manifest.file, requirement.name.span.clone(), message);
        let row = named(name);
        let left = match (row.and_then(|row| row.first), requirement.versions) {
            (Some(first), Some(range)) if range.low >= first => continue,
            // A fresh install gets such a release already. The floor keeps a lock file from staying behind.
            (Some(first), Some(range)) if range.reaches(first) => {
                let limit = range.high.map(|high| format!(",<{high}")).unwrap_or_default();
                let edit = requirement.with_range(&format!(">={first}{limit}"));
                draft.fix(at(format!("`{name}` runs on `mcp` 2 from version {first}.")), [edit]);
                continue;
            }
            (Some(first), _) => at(format!("`{name}` runs on `mcp` 2 from version {first}, which this range leaves out."))
                .remediation(format!("Move the project to `{name}` {first}, then run `patch` again.")),
            _ if row.is_some_and(|row| row.builds_server) => {
                at(format!("`{name}` builds this server, and no release of it is known to run on `mcp` 2.")).remediation(
                    "Keep `mcp<2`, and put `mcp-migrate bridge` in front for new clients; or port the server to `MCPServer`.",
                )
            }
            _ => at(format!("`{name}` brings its own SDK, and may not run on the new one.")).remediation(format!(
                "Require a release of `{name}` that runs on `mcp` 2, and `mcp>=2`; then run `patch` again. \
                 Until then, `mcp-migrate bridge` can serve new clients."
            )),
        };
        if is_shipped(package, declared) || row.is_some_and(|row| row.builds_server) {
            draft.hold(left);
        } else {
            draft.warn(left);
        }
    }
}

/// Whether the server is installed together with this dependency, and not only an example or a script.
fn is_shipped(package: &PythonPackage, (manifest, requirement): Declared) -> bool {
    if requirement.role != Role::Runtime {
        return false;
    }
    let has_project_file = Sdk::ALL.into_iter().flat_map(|sdk| package.declarations(sdk)).any(|(own, found)| {
        found.role == Role::Runtime && matches!(own.format, Format::Pyproject | Format::SetupPy | Format::SetupCfg)
    });
    if manifest.format != Format::Requirements || !has_project_file {
        return !is_side_code(manifest.file.path(), package.path);
    }
    // The project's own file says what it needs. A list beside it counts when the server's code or its image uses that.
    let import = requirement.name.text.replace('-', "_");
    let mut shipped = package.sources.iter().filter(|file| !is_side_code(file.path(), package.path));
    let mut images =
        package.others.iter().filter(|file| file.name().contains("Dockerfile") && file.folder() == package.path);
    manifest.file.folder() == package.path
        && (shipped.any(|file| imports_any(file, &[&import])) || images.any(|file| file.contains(manifest.file.name())))
}

/// Declares `mcp<2` beside a framework that would otherwise install the new SDK. Returns whether it did.
pub(crate) fn cap(package: &PythonPackage, draft: &mut Draft) -> bool {
    let Some((manifest, framework)) = serving(package) else { return false };
    let cap = format!("<{}", Sdk::Mcp.first_modern());
    let edit = manifest.file.text().ok().and_then(|text| framework.neighbour(text, Sdk::Mcp.name(), &cap));
    let (Some(edit), None) = (edit, package.declaration(Sdk::Mcp)) else { return false };
    let message = format!("A fresh install can bring `mcp` 2, which `{}` does not run on.", framework.name.text);
    draft.fix(finding(&SDK_RANGE_OPEN, manifest.file, framework.name.span.clone(), message), [edit]);
    true
}

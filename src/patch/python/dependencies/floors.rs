//! Pins on other packages that lie below what the new SDK requires.

use super::{finding, fix};
use crate::manifest::python::Version;
use crate::patch::model::Draft;
use crate::patch::model::rules::DEPENDENCY_BLOCKS_UPGRADE;
use crate::patch::python::package::{PythonPackage, imports_any};
use crate::patch::python::sdk::Sdk;

/// What each SDK requires, itself or through its own dependencies. The first row that applies decides.
const FLOORS: &[(Sdk, &str, Version)] = &[
    (Sdk::Fastmcp, "cyclopts", Version::new(4, 0)),
    (Sdk::Fastmcp, "exceptiongroup", Version([1, 2, 2])),
    (Sdk::Fastmcp, "fastapi", Version::new(0, 133)),
    (Sdk::Fastmcp, "jsonschema-path", Version([0, 3, 4])),
    (Sdk::Fastmcp, "openapi-pydantic", Version([0, 5, 1])),
    (Sdk::Fastmcp, "packaging", Version::new(24, 0)),
    (Sdk::Fastmcp, "platformdirs", Version::new(4, 0)),
    (Sdk::Fastmcp, "py-key-value-aio", Version([0, 4, 6])),
    (Sdk::Fastmcp, "python-dotenv", Version::new(1, 1)),
    (Sdk::Fastmcp, "python-multipart", Version([0, 0, 26])),
    (Sdk::Fastmcp, "pyyaml", Version::new(6, 0)),
    (Sdk::Fastmcp, "rich", Version([13, 9, 4])),
    (Sdk::Fastmcp, "starlette", Version([1, 0, 1])),
    (Sdk::Fastmcp, "uvicorn", Version::new(0, 35)),
    (Sdk::Fastmcp, "websockets", Version([15, 0, 1])),
    (Sdk::Mcp, "anyio", Version::new(4, 10)),
    (Sdk::Mcp, "h11", Version::new(0, 16)),
    (Sdk::Mcp, "httpcore", Version([1, 0, 9])),
    (Sdk::Mcp, "idna", Version::new(3, 18)),
    (Sdk::Mcp, "jsonschema", Version::new(4, 20)),
    (Sdk::Mcp, "opentelemetry-api", Version::new(1, 28)),
    (Sdk::Mcp, "pydantic", Version::new(2, 12)),
    (Sdk::Mcp, "pydantic-core", Version::new(2, 41)),
    (Sdk::Mcp, "pyjwt", Version([2, 10, 1])),
    (Sdk::Mcp, "python-multipart", Version([0, 0, 9])),
    (Sdk::Mcp, "sse-starlette", Version::new(3, 0)),
    (Sdk::Mcp, "typing-extensions", Version([4, 14, 1])),
    (Sdk::Mcp, "typing-inspection", Version([0, 4, 2])),
    (Sdk::Mcp, "uvicorn", Version([0, 31, 1])),
];

/// Raises each pin that would fail the install. One that takes the project's own code across a major
/// version of that package is left to a person, and holds the unit.
pub(super) fn raise<'w>(package: &PythonPackage<'w>, moving: &[Sdk], draft: &mut Draft) {
    for (manifest, requirement) in package.requirements() {
        let name = requirement.name.text.as_str();
        let applies = |row: &&(Sdk, &str, Version)| row.1 == name && (row.0 == Sdk::Mcp || moving.contains(&row.0));
        let Some((&(sdk, _, floor), range)) = FLOORS.iter().find(applies).zip(requirement.versions) else { continue };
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
            fix(draft, &DEPENDENCY_BLOCKS_UPGRADE, manifest.file, edit, message);
        }
    }
}

//! Dependencies that bring their own SDK. A newer one is never forced underneath them.

use super::package::{Declared, Lock, PythonPackage};
use super::sdk::Sdk;
use crate::manifest::python::{Requirement, Role, lock};

/// Frameworks that build the server, and have no release on the new SDK.
const SERVING: &[&str] = &["fastapi-mcp", "django-mcp-server"];

/// Libraries that require the SDK without having `mcp` in their name.
const BUILT_ON_SDK: &[&str] = &[
    "claude-agent-sdk",
    "claude-code-sdk",
    "crewai",
    "google-adk",
    "mcpadapt",
    "mcpcat",
    "mcpo",
    "openai-agents",
    "pydantic-ai",
    "smithery",
    "strands-agents",
];

/// The framework that a package's server is written on.
pub(super) fn serving<'p, 'w>(package: &'p PythonPackage<'w>) -> Option<Declared<'p, 'w>> {
    package.requirements().find(|(_, found)| found.role <= Role::Extra && SERVING.contains(&found.name.text.as_str()))
}

/// Whether a dependency requires the SDK. The lock file knows; without one the name has to tell.
pub(super) fn brings_sdk(requirement: &Requirement, lock: Option<&Lock>) -> bool {
    let name = requirement.name.text.as_str();
    if Sdk::of_distribution(name).is_some() || name == "mcp-types" {
        return false;
    }
    let locked = |sdk: Sdk| lock::requires(&lock?.text, name, sdk.name());
    if let Some((mcp, fastmcp)) = locked(Sdk::Mcp).zip(locked(Sdk::Fastmcp)) {
        return mcp || fastmcp;
    }
    BUILT_ON_SDK.contains(&name)
        || requirement.has_extra("mcp")
        || name.split('-').any(|part| Sdk::of_distribution(part).is_some())
}

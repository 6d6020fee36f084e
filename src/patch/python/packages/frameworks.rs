//! Dependencies that bring their own SDK. A newer one is never forced underneath them.

use std::sync::LazyLock;

use serde::Deserialize;

use super::package::{Declared, Lock, PythonPackage};
use crate::manifest::python::{Requirement, Role, lock};
use crate::patch::facts;
use crate::patch::python::sdk::Sdk;

static FRAMEWORKS: LazyLock<Frameworks> =
    LazyLock::new(|| facts::load(include_str!("../../../../queries/python/frameworks.toml")));

#[derive(Deserialize)]
struct Frameworks {
    framework: Vec<Framework>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Framework {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) builds_server: bool,
}

pub(crate) fn all() -> &'static [Framework] {
    &FRAMEWORKS.framework
}

fn named(name: &str) -> Option<&'static Framework> {
    all().iter().find(|framework| framework.name == name)
}

/// The framework that a package's server is written on.
pub(crate) fn serving<'p, 'w>(package: &'p PythonPackage<'w>) -> Option<Declared<'p, 'w>> {
    package
        .requirements()
        .find(|(_, found)| found.role <= Role::Extra && named(&found.name.text).is_some_and(|row| row.builds_server))
}

/// Whether a dependency requires the SDK. The lock file knows; without one the name has to tell.
pub(crate) fn brings_sdk(requirement: &Requirement, lock: Option<&Lock>) -> bool {
    let name = requirement.name.text.as_str();
    if Sdk::of_distribution(name).is_some() || name == "mcp-types" {
        return false;
    }
    let locked = |sdk: Sdk| lock::requires(&lock?.text, name, sdk.name());
    if let Some((mcp, fastmcp)) = locked(Sdk::Mcp).zip(locked(Sdk::Fastmcp)) {
        return mcp || fastmcp;
    }
    named(name).is_some()
        || requirement.has_extra("mcp")
        || name.split('-').any(|part| Sdk::of_distribution(part).is_some())
}

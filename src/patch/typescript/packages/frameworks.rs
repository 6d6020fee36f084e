//! Frameworks that bring their own SDK. They are reported; the SDK is never forced underneath one.

use std::sync::LazyLock;

use serde::Deserialize;

use super::project::{Declared, Member, Project};
use crate::finding::Finding;
use crate::manifest::npm::{Dependency, admits, lowest};
use crate::patch::facts;
use crate::patch::model::rules::FRAMEWORK_HOLDS_SDK;
use crate::patch::model::{Draft, Ecosystem, Package};
use crate::patch::typescript::sdk::LEGACY;
use crate::workspace::File;

pub(crate) static KNOWN: LazyLock<Known> =
    LazyLock::new(|| facts::load(include_str!("../../../../queries/typescript/frameworks.toml")));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Known {
    pub(crate) framework: Vec<Framework>,
    wrapper: Vec<Wrapper>,
}

#[derive(Deserialize)]
pub(crate) struct Framework {
    pub(crate) name: String,
    /// The first release that can speak 2026-07-28.
    pub(crate) first: Option<String>,
    /// What a source imports to serve MCP with it, if the package has other uses.
    pub(crate) module: Option<String>,
    /// For a package that is a client too: the exports that make a server.
    #[serde(default)]
    serves_with: Vec<String>,
    frozen: Option<Frozen>,
    #[cfg(test)]
    pub(crate) example: String,
}

/// A part that serves only old clients in every release.
#[derive(Deserialize)]
struct Frozen {
    /// Its pattern in `legacy.scm`.
    shape: String,
    instead: String,
}

/// Packages that are handed a server and return it.
#[derive(Deserialize)]
struct Wrapper {
    prefix: String,
    /// The first release that takes a server of the new SDK.
    first: String,
}

/// The wrappers that the member has in such a release.
pub(super) fn current_wrappers(project: &Project, member: usize) -> Vec<String> {
    let is_current = |dependency: &&Dependency| {
        let Some(wrapper) = KNOWN.wrapper.iter().find(|wrapper| dependency.name.starts_with(&wrapper.prefix)) else {
            return false;
        };
        let declared = project.declared(member, |declaration| declaration.key == dependency.key);
        let in_use = declared.and_then(|entry| project.resolved(entry).or_else(|| lowest(&project.range(entry)?)));
        in_use.is_some_and(|version| admits(&version.to_string(), &format!(">={}", wrapper.first)))
    };
    let visible =
        project.owners(project.members[member].folder).flat_map(|entry| project.members[entry].dependencies());
    visible.filter(is_current).map(|dependency| dependency.key.clone()).collect()
}

/// The framework that the member is built on, with its declaration.
pub(super) fn of<'m>(member: &'m Member) -> Option<(&'static Framework, &'m Dependency)> {
    KNOWN.framework.iter().find_map(|framework| {
        let dependency = member.manifest()?.declarations(&framework.name).next()?;
        let is_imported = |module| member.sources.iter().any(|file| file.mentions_mcp() && file.contains(module));
        // Beside a server of the package's own, a framework that nothing imports is a leftover or a tool.
        let required = framework.module.as_deref().or(member.import.as_ref().map(|_| dependency.key.as_str()));
        let serves = |file: &&File| {
            let has_export = || framework.serves_with.iter().any(|name| file.contains(name));
            file.mentions_mcp() && file.contains(&dependency.key) && has_export()
        };
        let is_server = framework.serves_with.is_empty() || member.sources.iter().any(serves);
        (is_server && required.is_none_or(is_imported)).then_some((framework, dependency))
    })
}

/// The member's row, if it is built on a framework. What keeps it from being ready goes to the draft.
pub(super) fn judge<'w>(project: &Project<'w>, index: usize, draft: &mut Draft) -> Option<Package> {
    let member = &project.members[index];
    let ((framework, dependency), (file, _)) = (of(member)?, member.manifest.as_ref()?);
    let declared = Declared { member: index, file, dependency };
    let (range, resolved) = (project.range(declared), project.resolved(declared).map(|entry| entry.to_string()));
    let name = &framework.name;
    let in_use = resolved.as_ref().or(range.as_ref()).unwrap_or(&dependency.value);
    let at = file.location(dependency.range.clone());
    let finding = match &framework.first {
        None => Some(Finding::in_source(
            &FRAMEWORK_HOLDS_SDK,
            at,
            format!("`{name}` holds the old SDK, and no release of it is known to speak 2026-07-28."),
        )),
        Some(first) if !admits(in_use, &format!(">={first}")) => Some(
            Finding::in_source(&FRAMEWORK_HOLDS_SDK, at, format!("`{name}` {in_use} holds the old SDK."))
                .remediation(format!("Upgrade `{name}` to {first} or later by its own guide, then run `analyze`.")),
        ),
        Some(_) => framework.frozen.as_ref().and_then(|frozen| frozen_use(member, name, frozen)),
    };
    let must_move = finding.is_some();
    finding.into_iter().for_each(|finding| draft.hold(finding));
    Some(Package {
        declared: range.or(Some(dependency.value.clone())),
        resolved,
        needs: framework.first.clone(),
        must_move,
        ..Package::new(member.path(), Ecosystem::Npm, name)
    })
}

fn frozen_use(member: &Member, framework: &str, frozen: &Frozen) -> Option<Finding> {
    member.sources.iter().filter(|file| file.mentions_mcp()).find_map(|file| {
        let site = LEGACY.shape(&frozen.shape, file).ok()?.into_iter().next()?;
        let part = &file.text().ok()?[site.clone()];
        let message = format!("`{part}` serves only old clients, in every release of `{framework}`.");
        let finding = Finding::in_source(&FRAMEWORK_HOLDS_SDK, file.location(site), message);
        Some(finding.remediation(format!("Serve through the framework's `{}` instead.", frozen.instead)))
    })
}

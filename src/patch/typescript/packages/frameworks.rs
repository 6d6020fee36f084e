//! Frameworks that bring their own SDK. One moves with the package, or holds it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::declare;
use super::neighbours::Neighbour;
use super::project::{Declared, Member, Project};
use super::upgrades::{Change, Upgrade, sites};
use crate::edit::Edit;
use crate::finding::Finding;
use crate::manifest::npm::{Dependency, admits};
use crate::patch::facts;
use crate::patch::model::rules::{FRAMEWORK_HOLDS_SDK, SDK_RANGE_OPEN};
use crate::patch::model::{Draft, Ecosystem, Package};
use crate::patch::typescript::sdk::{LEGACY, OLD_SDK};
use crate::workspace::File;

pub(crate) static KNOWN: LazyLock<Known> =
    LazyLock::new(|| facts::load(include_str!("../../../../queries/typescript/frameworks.toml")));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Known {
    pub(crate) framework: Vec<Framework>,
    pub(super) neighbour: Vec<Neighbour>,
}

#[derive(Deserialize)]
pub(crate) struct Framework {
    pub(crate) name: String,
    /// The first release that can speak 2026-07-28.
    pub(crate) first: Option<String>,
    /// The release that it is raised to, if the rewrites know what changes in it.
    pub(super) moves_to: Option<String>,
    /// The name under which that release is published, if it is another.
    successor: Option<String>,
    /// What a source imports to serve MCP with it, if the package has other uses.
    pub(crate) module: Option<String>,
    /// For a package that is a client too: the exports that make a server.
    #[serde(default)]
    serves_with: Vec<String>,
    /// The version of Node that the release needs, if that is more than the SDK does.
    pub(super) node: Option<u64>,
    /// The peers that the release adds, each with a dependency whose range it takes.
    #[serde(default)]
    pub(super) peers: BTreeMap<String, String>,
    /// The pattern in `legacy.scm` of code that only an earlier release can run.
    old_shape: Option<String>,
    frozen: Option<Frozen>,
    /// The step to a release that serves both eras, if it takes no rewrite.
    upgrade: Option<Upgrade>,
    #[serde(default, rename = "change")]
    changes: Vec<Change>,
    #[cfg(test)]
    pub(crate) example: String,
}

impl Framework {
    fn is_new(&self, version: &str) -> bool {
        self.first.as_ref().is_some_and(|first| admits(version, &format!(">={first}")))
    }

    /// Whether the source shows that it is for an earlier release, whatever its range admits.
    fn has_old_code(&self, member: &Member) -> bool {
        self.old_shape.as_ref().is_some_and(|shape| !sites(member, shape).is_empty())
    }
}

/// A part that serves only old clients in every release.
#[derive(Deserialize)]
struct Frozen {
    /// Its pattern in `legacy.scm`.
    shape: String,
    instead: String,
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

/// The name of the member's framework before and after the move, if the rewrites can move it and have to.
pub(super) fn host(project: &Project, index: usize) -> Option<(&'static str, &'static str)> {
    let member = &project.members[index];
    let (framework, dependency) = of(member)?;
    let declared = Declared { member: index, file: member.manifest.as_ref()?.0, dependency };
    let has_old_source = member.import.as_ref().is_some_and(|import| import.package == OLD_SDK);
    let is_behind = has_old_source || framework.has_old_code(member) || !framework.is_new(&in_use(project, declared));
    let successor = framework.successor.as_ref().unwrap_or(&framework.name);
    (framework.moves_to.is_some() && is_behind).then_some((&framework.name, successor))
}

fn in_use(project: &Project, declared: Declared) -> String {
    let resolved = project.resolved(declared).map(|version| version.to_string());
    resolved.or_else(|| project.range(declared)).unwrap_or_else(|| declared.dependency.value.clone())
}

/// The member's row, if it is built on a framework. What keeps it from being ready goes to the draft.
pub(super) fn judge<'w>(project: &Project<'w>, index: usize, draft: &mut Draft) -> Option<Package> {
    let member = &project.members[index];
    let ((framework, dependency), (file, _)) = (of(member)?, member.manifest.as_ref()?);
    let declared = Declared { member: index, file, dependency };
    let version = in_use(project, declared);
    let is_new =
        framework.is_new(&version) || framework.upgrade.as_ref().is_some_and(|step| step.is_done(member, &version));
    let is_old = !is_new || framework.has_old_code(member);
    if is_old {
        upgrade(project, declared, framework, draft);
        framework.changes.iter().flat_map(|change| change.findings(member)).for_each(|finding| draft.hold(finding));
        cap(project, declared, framework, draft.if_held());
    }
    let frozen =
        framework.frozen.as_ref().map(|frozen| frozen_uses(member, &framework.name, frozen)).unwrap_or_default();
    let must_move = is_old || !frozen.is_empty();
    frozen.into_iter().for_each(|finding| draft.hold(finding));
    Some(Package {
        declared: project.range(declared).or(Some(dependency.value.clone())),
        resolved: project.resolved(declared).map(|version| version.to_string()),
        needs: framework.upgrade.as_ref().map(|step| step.to.clone()).or(framework.first.clone()),
        must_move,
        ..Package::new(member.path(), Ecosystem::Npm, &framework.name)
    })
}

/// Raises the framework. Unless the rewrites know its changes, that takes effect only if the user accepts the hold.
fn upgrade<'w>(project: &Project<'w>, declared: Declared<'_, 'w>, framework: &Framework, draft: &mut Draft) {
    let (name, at) = (&framework.name, declared.file.location(declared.dependency.range.clone()));
    let step = framework.upgrade.as_ref();
    let Some(release) = framework.moves_to.as_ref().or(step.map(|step| &step.to)).or(framework.first.as_ref()) else {
        let message = format!("`{name}` holds the old SDK, and no release of it is known to speak 2026-07-28.");
        let remedy = "Port the server to the official SDK, or put `mcp-migrate bridge` in front of it.";
        return draft.hold(Finding::in_source(&FRAMEWORK_HOLDS_SDK, at, message).remediation(remedy));
    };
    let message = format!("`{name}` {} holds the old SDK.", in_use(project, declared));
    let finding = Finding::in_source(&FRAMEWORK_HOLDS_SDK, at, message);
    let successor = framework.successor.as_ref().unwrap_or(name);
    let is_plain = declared.dependency.key == *name && declared.dependency.spec.range().is_some();
    let can_edit = is_plain || (successor == name && project.range(declared).is_some());
    let is_small_step =
        step.is_some_and(|step| step.suffices(&project.members[declared.member], &in_use(project, declared)));
    if (framework.moves_to.is_some() || is_small_step) && can_edit {
        draft.fix(finding, []);
    } else {
        draft.hold(finding.remediation(format!(
            "Upgrade to `{successor}` {release} or later by its own guide. Until then, `mcp-migrate bridge` can serve new clients."
        )));
    }
    declare::raise(project, declared, release, draft);
    step.into_iter().for_each(|step| step.apply(project, declared, draft));
    let key = declared.file.text().ok().and_then(|text| text[..declared.dependency.range.end].rfind(name.as_str()));
    if let Some(start) = key.filter(|_| is_plain && successor != name) {
        draft.edit(declared.file.path(), [Edit::replace(start..start + name.len(), successor)]);
    }
}

/// Keeps a fresh install from taking the release that the code is not written for.
fn cap<'w>(project: &Project<'w>, declared: Declared<'_, 'w>, framework: &Framework, draft: &mut Draft) -> Option<()> {
    let (first, range) = (framework.first.as_ref()?, declared.dependency.spec.range()?);
    if !framework.is_new(range) {
        return None;
    }
    let locked =
        project.resolved(declared).map(|version| version.to_string()).filter(|version| !framework.is_new(version));
    let capped = locked.map_or(format!("<{first}"), |version| format!("^{version}"));
    let place = declared.dependency.range.clone();
    let start = place.start + declared.file.text().ok()?[place.clone()].rfind(range)?;
    let message = format!("`{range}` admits `{}` {first}, for which this code is not written.", framework.name);
    let finding = Finding::in_source(&SDK_RANGE_OPEN, declared.file.location(place), message);
    draft.fix(finding, [Edit::replace(start..start + range.len(), capped)]);
    Some(())
}

fn frozen_uses(member: &Member, framework: &str, frozen: &Frozen) -> Vec<Finding> {
    let mut found = Vec::new();
    for file in member.sources.iter().filter(|file| file.mentions_mcp()) {
        for site in LEGACY.shape(&frozen.shape, file).unwrap_or_default() {
            let part = &file.text().unwrap_or_default()[site.clone()];
            let message = format!("`{part}` serves only old clients, in every release of `{framework}`.");
            let finding = Finding::in_source(&FRAMEWORK_HOLDS_SDK, file.location(site), message);
            found.push(finding.remediation(format!("Serve through the framework's `{}` instead.", frozen.instead)));
        }
    }
    found
}

//! Dependencies that work with the new SDK only from some release on, and are raised with it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::declare;
use super::frameworks::KNOWN;
use super::project::{Declared, Project};
use super::tsconfig::Tsconfig;
use crate::manifest::npm::{admits, lowest};
use crate::patch::model::Draft;
use crate::workspace::File;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Neighbour {
    /// A package, or a scope that ends in a slash.
    name: String,
    /// It needs raising only if a source has this text.
    used_as: Option<String>,
    /// It needs raising only if a source about MCP has a name that ends so.
    extension: Option<String>,
    /// Whether it is handed the server.
    #[serde(default)]
    takes_server: bool,
    /// The oldest release from which raising it is a small step.
    from: String,
    /// The first release that works with the new SDK.
    first: String,
    moves_to: Option<String>,
    #[serde(default)]
    needs_zod_4: bool,
    /// The ranges of other dependencies that its new release does not work with.
    #[serde(default)]
    unless: BTreeMap<String, String>,
    /// The options of `tsconfig.json` that its new release refuses.
    #[serde(default)]
    removed_options: Vec<String>,
}

impl Neighbour {
    fn target(&self) -> &str {
        self.moves_to.as_ref().unwrap_or(&self.first)
    }

    fn can_rise(&self, project: &Project, member: usize) -> bool {
        let uses_it = |file: &&File| {
            file.mentions_mcp()
                && self.used_as.as_ref().is_none_or(|text| file.contains(text))
                && self.extension.as_ref().is_none_or(|end| file.name().ends_with(end))
        };
        let is_in_the_way = |(name, range): (&String, &String)| !declared_in(project, member, name, range).is_empty();
        let is_set = |option: &String| Tsconfig::of(project.workspace, &project.members[member]).sets(option);
        let lacks_zod_4 = self.needs_zod_4 && project.has_zod_3(member);
        let is_blocked =
            lacks_zod_4 || self.unless.iter().any(is_in_the_way) || self.removed_options.iter().any(is_set);
        !is_blocked && project.members[member].sources.iter().any(uses_it)
    }
}

/// The declarations of a package or a scope that the member sees, and gets in a version within `range`.
fn declared_in<'p, 'w>(project: &'p Project<'w>, member: usize, name: &str, range: &str) -> Vec<Declared<'p, 'w>> {
    let visible =
        project.owners(project.members[member].folder).flat_map(|owner| project.members[owner].dependencies());
    let named = visible.filter(|entry| entry.name == name || (name.ends_with('/') && entry.name.starts_with(name)));
    let is_within = |declared: &Declared| {
        let version = project.resolved(*declared).or_else(|| lowest(&project.range(*declared)?));
        version.is_some_and(|version| admits(range, &version.to_string()))
    };
    named.filter_map(|entry| project.declared(member, |other| other.key == entry.key)).filter(is_within).collect()
}

/// What rises with the member. A declaration in the workspace's root serves other members too, and is left.
pub(super) fn to_raise<'p, 'w>(project: &'p Project<'w>, member: usize) -> Vec<(Declared<'p, 'w>, &'static Neighbour)> {
    let mut found = Vec::new();
    for neighbour in &KNOWN.neighbour {
        let range = format!(">={} <{}", neighbour.from, neighbour.first);
        let behind = declared_in(project, member, &neighbour.name, &range);
        let is_own = behind.iter().all(|declared| declared.member == member);
        if !behind.is_empty() && is_own && neighbour.can_rise(project, member) {
            found.extend(behind.into_iter().map(|declared| (declared, neighbour)));
        }
    }
    found
}

pub(super) fn raise(project: &Project<'_>, member: usize, draft: &mut Draft) {
    for (declared, neighbour) in to_raise(project, member) {
        let (name, release) = (&declared.dependency.key, neighbour.target());
        declare::raise(project, declared, release, draft);
        draft.note(format!("`{name}` rises to {release}, to work with the new SDK. Read its notes on upgrading."));
    }
}

/// The member's dependencies that take a server of the new SDK, now or once they are raised.
pub(super) fn server_takers(project: &Project, member: usize) -> Vec<String> {
    let takers = KNOWN.neighbour.iter().filter(|neighbour| neighbour.takes_server);
    let current = takers.flat_map(|row| declared_in(project, member, &row.name, &format!(">={}", row.first)));
    let raised = to_raise(project, member).into_iter().filter(|(_, neighbour)| neighbour.takes_server);
    current.chain(raised.map(|(declared, _)| declared)).map(|declared| declared.dependency.key.clone()).collect()
}

//! Decides which members must move together. Objects of the old and the new SDK do not mix.

use std::collections::{BTreeMap, BTreeSet};

use super::frameworks;
use super::project::{Member, Project};
use crate::lang::typescript::specifiers;
use crate::manifest::npm::split_name;
use crate::patch::model::Partition;
use crate::patch::typescript::sdk::OLD_SDK;
use crate::workspace::{File, paths};

/// A member can work on another's server, or pass it on, without ever naming the SDK.
const HANDLES_A_SERVER: [&str; 8] = [
    ".tool(",
    ".prompt(",
    ".resource(",
    ".registerTool(",
    ".registerPrompt(",
    ".registerResource(",
    "RequestHandler(",
    "McpServer",
];

/// Each unit's members, in order.
pub(super) fn group(project: &Project) -> Vec<Vec<usize>> {
    let is_user = |index: usize| {
        let member = &project.members[index];
        let is_unreadable = member.fault.as_ref().is_some_and(|(file, _)| file.contains("@modelcontextprotocol/"));
        member.import.is_some() || project.sdk_of(index).is_some() || is_unreadable || frameworks::of(member).is_some()
    };
    let users: BTreeSet<usize> = (0..project.members.len()).filter(|index| is_user(*index)).collect();
    if users.is_empty() {
        return Vec::new();
    }
    let (mut partition, mut members) = (Partition::default(), users.clone());
    let mut link = |one: usize, other: usize| {
        partition.join(one, other);
        members.extend([one, other]);
    };
    for user in &users {
        provider(project, *user).into_iter().for_each(|provider| link(*user, provider));
    }
    let imports_sdk = |index: usize| project.members[index].import.is_some();
    let takes_part = |index: usize| imports_sdk(index) || handles_a_server(&project.members[index]);
    for (importer, imported) in imports_between_members(project) {
        if (imports_sdk(importer) && takes_part(imported)) || (imports_sdk(imported) && takes_part(importer)) {
            link(importer, imported);
        }
    }
    partition.groups(members.into_iter().map(|member| (member, member)))
}

/// The member whose manifest installs the SDK for this one. With none above it, a sibling's copy is hoisted.
pub(super) fn provider(project: &Project, member: usize) -> Option<usize> {
    if let Some(declared) = project.sdk_of(member) {
        return Some(declared.member);
    }
    let Member { import, root, .. } = &project.members[member];
    import.as_ref().filter(|import| import.package == OLD_SDK && import.inline_range.is_none())?;
    project.members.iter().position(|entry| {
        entry.root == *root && entry.dependencies().iter().any(|dependency| dependency.name == OLD_SDK)
    })
}

fn handles_a_server(member: &Member) -> bool {
    member.sources.iter().any(|file| HANDLES_A_SERVER.iter().any(|text| file.contains(text)))
}

/// Pairs of a member and another that it imports, by name or by a relative path.
fn imports_between_members(project: &Project) -> BTreeSet<(usize, usize)> {
    let mut by_name: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, member) in project.members.iter().enumerate() {
        member.name().into_iter().for_each(|name| by_name.entry(name).or_default().push(index));
    }
    let mut found = BTreeSet::new();
    for (index, member) in project.members.iter().enumerate().filter(|_| project.members.len() > 1) {
        let is_linked = |name: &str, other: usize| {
            let is_local = |value: &str| value.starts_with("file:") || value.starts_with("link:");
            project.members[other].root == member.root
                || member.dependencies().iter().any(|dependency| dependency.key == name && is_local(&dependency.value))
        };
        let named = |name: &str| by_name.get(name)?.iter().copied().find(|other| is_linked(name, *other));
        // Most files are never read twice: only a declared dependency on an SDK user makes all of them matter.
        let depends_on_user = member
            .dependencies()
            .iter()
            .filter_map(|dependency| named(&dependency.key))
            .any(|other| member.import.is_some() || project.members[other].import.is_some());
        for file in member.sources.iter().filter(|file| depends_on_user || file.mentions_mcp()) {
            found.extend(
                imported_members(project, file, &named).filter(|other| *other != index).map(|other| (index, other)),
            );
        }
    }
    found
}

fn imported_members(
    project: &Project,
    file: &File,
    named: &impl Fn(&str) -> Option<usize>,
) -> impl Iterator<Item = usize> {
    specifiers(file.text().unwrap_or_default()).filter_map(move |(_, specifier)| {
        if specifier.starts_with('.') {
            project.owners(&paths::join(file.folder(), specifier)).next()
        } else {
            named(split_name(specifier).0)
        }
    })
}

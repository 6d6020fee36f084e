//! What a framework's own step to 2026-07-28 takes, where that is only new versions and an option.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;

use super::declare;
use super::project::{Declared, Member, Project};
use crate::edit::{Edit, lines};
use crate::finding::Finding;
use crate::lang::test_files::is_test_path;
use crate::manifest::npm::{Changes, Syntax, admits, lowest};
use crate::patch::model::Draft;
use crate::patch::model::rules::FRAMEWORK_HOLDS_SDK;
use crate::patch::typescript::sdk::{LEGACY, OLD_SDK};
use crate::workspace::{File, paths};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Upgrade {
    /// The oldest release from which the step has been tried.
    from: String,
    pub(super) to: String,
    /// What that release needs beside it, from which version on.
    needs: BTreeMap<String, String>,
    /// The scope of plug-ins, which would have to move with it.
    plug_ins: Option<String>,
    option: Option<Switch>,
    note: Option<String>,
}

/// The option without which the release serves only old clients.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Switch {
    /// The pattern in `legacy.scm` of what a server is given as its options.
    shape: String,
    name: String,
    value: String,
}

/// A use of the framework that its new release breaks.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Change {
    /// Its pattern in `legacy.scm`.
    shape: String,
    message: String,
}

impl Change {
    pub(super) fn findings(&self, member: &Member) -> Vec<Finding> {
        let finding = |(file, site): (&File, Range<usize>)| {
            let message = self.message.replace("{name}", &file.text().unwrap_or_default()[site.clone()]);
            Finding::in_source(&FRAMEWORK_HOLDS_SDK, file.location(site), message)
        };
        sites(member, &self.shape).into_iter().map(finding).collect()
    }
}

/// Where the member has a shape of `legacy.scm`, outside its tests.
pub(super) fn sites<'w>(member: &Member<'w>, shape: &str) -> Vec<(&'w File, Range<usize>)> {
    let files =
        member.sources.iter().copied().filter(|file| !is_test_path(&paths::relative(member.folder, file.path())));
    files
        .flat_map(|file| LEGACY.shape(shape, file).unwrap_or_default().into_iter().map(move |site| (file, site)))
        .collect()
}

impl Upgrade {
    /// Whether the member is on that release already, with the option set on each of its servers.
    pub(super) fn is_done(&self, member: &Member, version: &str) -> bool {
        let is_off = |option: &Switch| option.missing(member).is_none_or(|missing| !missing.is_empty());
        let is_recent = lowest(version).zip(lowest(&self.to)).is_some_and(|(own, needed)| own >= needed);
        is_recent && !self.option.as_ref().is_some_and(is_off)
    }

    /// Whether `apply` is all that it takes, apart from the framework's changes.
    pub(super) fn suffices(&self, member: &Member, version: &str) -> bool {
        let is_plug_in = |name: &str| {
            self.plug_ins.as_ref().is_some_and(|scope| name.starts_with(scope)) && !self.needs.contains_key(name)
        };
        admits(version, &format!(">={}", self.from))
            && member.import.as_ref().is_none_or(|import| import.package != OLD_SDK)
            && !member.dependencies().iter().any(|dependency| is_plug_in(&dependency.name))
            && self.option.as_ref().is_none_or(|option| option.missing(member).is_some())
    }

    /// Everything but the framework's own version.
    pub(super) fn apply<'w>(&self, project: &Project<'w>, framework: Declared<'_, 'w>, draft: &mut Draft) {
        let member = &project.members[framework.member];
        let mut added = Changes::default();
        for (name, floor) in &self.needs {
            match project.declared(framework.member, |dependency| dependency.key == *name) {
                Some(declared) => declare::raise(project, declared, floor, draft),
                None => drop(added.set.insert(name.clone(), format!("^{floor}"))),
            }
        }
        let section = member.manifest().and_then(|manifest| manifest.root.get(framework.dependency.section.key()));
        if let (Some(section), Ok(text), false) = (section, framework.file.text(), added.set.is_empty()) {
            draft.edit(framework.file.path(), added.edits(text, section, Syntax::Json));
        }
        if let Some(option) = &self.option {
            for (file, object) in option.missing(member).unwrap_or_default() {
                draft.edit(file.path(), [option.entry(file.text().unwrap_or_default(), object)]);
            }
        }
        self.note.iter().for_each(|note| draft.note(note.clone()));
    }
}

impl Switch {
    /// The objects that lack it. `None` if no server is in sight, or one's options are not written out or say otherwise.
    fn missing<'w>(&self, member: &Member<'w>) -> Option<Vec<(&'w File, Range<usize>)>> {
        let all = sites(member, &self.shape);
        let text = |(file, site): &(&'w File, Range<usize>)| &file.text().unwrap_or_default()[site.clone()];
        let is_clear = |options: &str| {
            options.starts_with('{') && (!options.contains(&self.name) || options.contains(&self.value))
        };
        if all.is_empty() || !all.iter().map(text).all(is_clear) {
            return None;
        }
        Some(all.into_iter().filter(|site| !text(site).contains(&self.name)).collect())
    }

    /// Puts it first in the object, in the style of the entry that was first.
    fn entry(&self, text: &str, object: Range<usize>) -> Edit {
        let inside = &text[object.start + 1..object.end];
        let gap = &inside[..inside.len() - inside.trim_start().len()];
        let quote = text[lines::line_start(text, object.start)..]
            .chars()
            .find(|letter| ['"', '\''].contains(letter))
            .unwrap_or('"');
        Edit::insert(object.start + 1, format!("{gap}{}: {quote}{}{quote},", self.name, self.value))
    }
}

//! Edits one manifest so that it declares what the rewritten sources import.

use std::collections::{BTreeMap, BTreeSet};

use super::frameworks::KNOWN;
use super::project::{Declared, Project};
use crate::edit::Edit;
use crate::finding::Finding;
use crate::manifest::npm::{self, Changes, Dependency, Manifest, Section, Spec, Syntax};
use crate::patch::model::Draft;
use crate::patch::model::rules::{RUNTIME_TOO_OLD, SDK_API_CHANGED};
use crate::patch::typescript::sdk::{self, FACTS, OLD_SDK, ZOD, ZOD_TO_JSON_SCHEMA};
use crate::workspace::File;

/// What the members that rely on one manifest import after the rewrites.
#[derive(Default)]
pub(super) struct Needs {
    pub(super) shipped: BTreeSet<String>,
    pub(super) for_tests: BTreeSet<String>,
    pub(super) keeps_old_sdk: bool,
    pub(super) keeps_zod_3: bool,
    pub(super) needs_late_zod_3: bool,
    pub(super) uses_experimental_api: bool,
}

pub(super) fn declare<'w>(project: &Project<'w>, member: usize, needs: &Needs, draft: &mut Draft) {
    let Some((file, manifest)) = &project.members[member].manifest else { return };
    let mut editor = Editor { project, member, file, manifest, sections: BTreeMap::new(), needs, draft };
    for name in needs.shipped.union(&needs.for_tests) {
        editor.require(name, needs.shipped.contains(name));
    }
    if !needs.keeps_old_sdk {
        editor.remove_old_sdk(needs);
    }
    editor.finish();
    raise_zod(project, member, needs, draft);
}

/// Raises `engines.node` to what the new release runs on.
pub(super) fn raise_node<'w>(project: &Project<'w>, member: usize, node: u64, draft: &mut Draft) -> Option<()> {
    let (file, manifest) = project.members[member].manifest.as_ref()?;
    let engine = manifest.root.at(&["engines", "node"])?;
    let raised = npm::raised_node_range(engine.text()?, node)?;
    let message = format!("The new SDK needs Node {node}, so `engines.node` becomes `{raised}`.");
    draft.report(Finding::in_source(&RUNTIME_TOO_OLD, file.location(engine.range.clone()), message).fixed());
    draft.edit(file.path(), [Edit::replace(engine.range.clone(), format!("\"{raised}\""))]);
    Some(())
}

struct Editor<'e, 'w> {
    project: &'e Project<'w>,
    member: usize,
    file: &'w File,
    manifest: &'e Manifest,
    sections: BTreeMap<Section, Changes>,
    needs: &'e Needs,
    draft: &'e mut Draft,
}

impl<'e> Editor<'e, '_> {
    /// The declarations whose place and style the new ones take.
    fn models(&self) -> Vec<&'e Dependency> {
        let old: Vec<_> = self.manifest.declarations(OLD_SDK).collect();
        if old.is_empty() {
            self.manifest.dependencies.iter().filter(|dependency| sdk::is_sdk(&dependency.name)).take(1).collect()
        } else {
            old
        }
    }

    fn require(&mut self, name: &str, is_shipped: bool) {
        let sdk_version = sdk::new_sdk_version(name);
        if let Some(declared) = self.project.declared(self.member, |dependency| dependency.key == name) {
            let is_only_for_tests = declared.dependency.section == Section::Development;
            let serves = declared.member == self.member && !(is_shipped && is_only_for_tests && self.ships_sdk());
            sdk_version.into_iter().for_each(|floor| raise(self.project, declared, floor, self.draft));
            if serves || (sdk_version.is_none() && !is_only_for_tests) {
                return;
            }
        }
        let Some(range) = self.overridden(name).or_else(|| self.range_for(name)) else { return };
        for section in self.sections_for(name, is_shipped) {
            let value = self.through_catalog(name, &range).unwrap_or_else(|| range.clone());
            let value = if section == Section::Imports { format!("npm:{name}@{value}") } else { value };
            self.sections.entry(section).or_default().set.insert(name.to_owned(), value);
            // What only the old SDK brought to production moves there.
            if section == Section::Runtime {
                self.sections.entry(Section::Development).or_default().remove.insert(name.to_owned());
            }
        }
    }

    fn ships_sdk(&self) -> bool {
        self.models().iter().any(|model| model.section == Section::Runtime)
    }

    /// npm refuses to install a dependency whose range differs from its override.
    fn overridden(&self, name: &str) -> Option<String> {
        let value = self.manifest.text_at(&["overrides", name]).or(self.manifest.text_at(&["overrides", name, "."]))?;
        Spec::parse(name, value).1.range().map(str::to_owned)
    }

    fn range_for(&self, name: &str) -> Option<String> {
        let declared =
            |name: &str| self.project.range(self.project.declared(self.member, |dependency| dependency.key == name)?);
        if let Some(model) = KNOWN.framework.iter().find_map(|framework| framework.peers.get(name)) {
            return declared(model);
        }
        let version = match name {
            _ if sdk::is_sdk(name) => sdk::new_sdk_version(name)?.to_owned(),
            ZOD if self.needs.keeps_zod_3 => FACTS.zod.three.clone(),
            ZOD => FACTS.zod.four.clone(),
            _ if declared(name).is_some() => return declared(name),
            "@types/node" => format!("{}.0.0", FACTS.node),
            // Releases before 3.25 would load the project's zod 4 as if it were zod 3.
            ZOD_TO_JSON_SCHEMA if !self.needs.keeps_zod_3 => sdk::brought_version(name)?.to_owned(),
            // The sources were written for the version that they have been getting.
            _ => self
                .project
                .hoisted(self.member, name)
                .map(|entry| entry.to_string())
                .or(sdk::brought_version(name).map(str::to_owned))?,
        };
        let is_pinned = sdk::is_sdk(name) && declared(OLD_SDK).is_some_and(|range| npm::version(&range).is_some());
        let operator = if sdk::is_sdk(name) && self.needs.uses_experimental_api { '~' } else { '^' };
        Some(if is_pinned { version } else { format!("{operator}{version}") })
    }

    fn sections_for(&self, name: &str, is_shipped: bool) -> BTreeSet<Section> {
        let mut sections: BTreeSet<Section> = self.models().iter().map(|model| model.section).collect();
        if self.manifest.is_deno {
            return BTreeSet::from([Section::Imports]);
        }
        if !is_shipped {
            return BTreeSet::from([Section::Development]);
        }
        // Only the SDK's own objects cross a library's API, so only the SDK is a peer.
        if sections.is_empty() || (!sdk::is_sdk(name) && sections.contains(&Section::Peer)) {
            sections = BTreeSet::from([Section::Runtime]);
        }
        sections
    }

    /// Where the SDK comes from a catalog, so does its successor. The old entry stays: other members may need it.
    fn through_catalog(&mut self, name: &str, range: &str) -> Option<String> {
        let model = *self.models().first()?;
        let Spec::Catalog(catalog) = &model.spec else { return None };
        let (file, entries, syntax) = self.project.catalog(self.member, catalog)?;
        match entries.get(name).and_then(|entry| entry.text()) {
            Some(listed) if is_below(listed, range) || !npm::admits(listed, range) => return None,
            Some(_) => {}
            // Members may differ in the major version of anything else.
            None if !sdk::is_sdk(name) => return None,
            None => {
                let changes =
                    Changes { set: BTreeMap::from([(name.to_owned(), range.to_owned())]), ..Changes::default() };
                self.draft.edit(file.path(), changes.edits(file.text().ok()?, entries, syntax));
            }
        }
        Some(model.value.clone())
    }

    fn remove_old_sdk(&mut self, needs: &Needs) {
        for old in self.manifest.declarations(OLD_SDK) {
            if old.section == Section::Peer {
                self.draft.note("A peer dependency on the SDK changes, so the package's own users must move too. Release it as a new major version.");
            }
            self.sections.entry(old.section).or_default().remove.insert(old.key.clone());
        }
        let (text, root) = (self.file.text().unwrap_or_default(), &self.manifest.root);
        let successors: Vec<&str> = needs.shipped.iter().map(String::as_str).filter(|name| sdk::is_sdk(name)).collect();
        if successors.is_empty() {
            return;
        }
        let bundled = ["bundleDependencies", "bundledDependencies"].into_iter().filter_map(|key| root.get(key));
        let bundled = bundled.flat_map(|list| list.items()).filter(|item| item.text() == Some(OLD_SDK));
        self.draft.edit(self.file.path(), bundled.map(|item| npm::replace_in_list(text, item, &successors)));
        for entry in root
            .get("peerDependenciesMeta")
            .into_iter()
            .flat_map(|entry| entry.entries())
            .filter(|dependency| dependency.key == OLD_SDK)
        {
            self.draft.edit(self.file.path(), [npm::repeat_entry(text, entry, &successors)]);
        }
    }

    fn finish(self) {
        let (text, root) = (self.file.text().unwrap_or_default(), &self.manifest.root);
        for (section, changes) in &self.sections {
            let changes_anything =
                |map: &npm::Item| !changes.set.is_empty() || changes.remove.iter().any(|key| map.get(key).is_some());
            match root.get(section.key()) {
                Some(map) if changes_anything(map) => {
                    self.draft.edit(self.file.path(), changes.edits(text, map, Syntax::Json))
                }
                None if !changes.set.is_empty() => {
                    self.draft.edit(self.file.path(), [changes.new_section(text, root, section.key())])
                }
                _ => {}
            }
        }
    }
}

/// Without `--native`, zod keeps its major version: moving from 3 to 4 silently empties schemas.
fn raise_zod<'w>(project: &Project<'w>, member: usize, needs: &Needs, draft: &mut Draft) {
    let Some(declared) = project.declared(member, |dependency| dependency.key == ZOD) else { return };
    let adds_converter = (needs.shipped.contains(ZOD_TO_JSON_SCHEMA) || needs.for_tests.contains(ZOD_TO_JSON_SCHEMA))
        && project.declared(member, |dependency| dependency.key == ZOD_TO_JSON_SCHEMA).is_none();
    if !needs.keeps_zod_3 {
        raise(project, declared, &FACTS.zod.four, draft);
    } else if adds_converter || needs.needs_late_zod_3 {
        raise(project, declared, &FACTS.zod.three, draft);
    }
}

fn is_below(range: &str, floor: &str) -> bool {
    npm::lowest(range).zip(npm::lowest(floor)).is_some_and(|(lowest, floor)| lowest < floor)
}

/// Lifts a declaration to `floor` where it is written. An exact version stays exact.
pub(super) fn raise<'w>(project: &Project<'w>, declared: Declared<'_, 'w>, floor: &str, draft: &mut Draft) {
    let Some(range) = project.range(declared).filter(|range| is_below(range, floor)) else { return };
    let dependency = declared.dependency;
    let written = match &dependency.spec {
        Spec::Catalog(name) => project
            .catalog(declared.member, name)
            .and_then(|(file, entries, _)| Some((file, entries.get(&dependency.key)?.range.clone()))),
        _ => Some((declared.file, dependency.range.clone())),
    };
    let Some((file, place)) = written else { return };
    if dependency.section == Section::Peer {
        let message = format!(
            "The peer range of `{}` narrows to {floor} or later, which your own users must then have.",
            dependency.key
        );
        let finding = Finding::in_source(&SDK_API_CHANGED, file.location(place.clone()), message);
        draft.warn(finding.remediation("Release this as a new major version."));
    }
    let Some(start) = file.text().ok().and_then(|text| text[place.clone()].rfind(&range)) else { return };
    let raised = if npm::version(&range).is_some() { floor.to_owned() } else { format!("^{floor}") };
    draft.edit(file.path(), [Edit::replace(place.start + start..place.start + start + range.len(), raised)]);
}

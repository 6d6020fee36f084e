//! Migrates one unit: the sources first, then the manifests that they need, or neither.

use std::collections::{BTreeMap, BTreeSet};

use super::declare::{self, Needs};
use super::project::{Member, Project};
use super::tsconfig::Tsconfig;
use super::{blockers, formatter, frameworks, native, neighbours, shipping, surroundings};
use crate::finding::{Finding, Location, Severity};
use crate::manifest::npm::{Dependency, Section};
use crate::patch::model::rules::{DEPENDENCY_BLOCKS_UPGRADE, FRAMEWORK_HOLDS_SDK, SDK_OUTDATED, SOURCE_UNREADABLE};
use crate::patch::model::{Draft, Ecosystem, Options, Package};
use crate::patch::surroundings::raise_runtime;
use crate::patch::typescript::context::{self, Outcome, Zod};
use crate::patch::typescript::sdk::{self, FACTS, OLD_SDK};
use crate::patch::typescript::source;

pub(super) fn migrate(project: &Project<'_>, members: &[usize], options: &Options, draft: &mut Draft) {
    let unit = Unit { project, members };
    unit.report_faults(draft);
    let is_readable = !draft.is_held();
    let mut on_framework: BTreeMap<usize, Package> =
        members.iter().filter_map(|index| Some((*index, frameworks::judge(project, *index, draft)?))).collect();
    let has_known_host =
        unit.each().any(|(_, member)| frameworks::of(member).is_some_and(|(row, _)| row.moves_to.is_some()));
    if !has_known_host && !on_framework.is_empty() && on_framework.values().all(|row| !row.must_move) {
        unit.check_under_new_framework(draft);
    }
    // Under a framework that holds it, a unit's other sites are still listed.
    if is_readable && (on_framework.is_empty() || has_known_host || unit.imports_old_sdk()) {
        unit.rewrite(options, draft);
    }
    let has_work = draft.is_held() || draft.has_edits();
    let moves = !draft.is_held() && has_work;
    let by_name: BTreeMap<&str, usize> =
        unit.each().filter_map(|(index, member)| Some((member.name()?, index))).collect();
    let keeps_own_sdk = on_framework.is_empty();
    for (index, member) in unit.each() {
        let declares_old_sdk = project.sdk_of(index).is_some_and(|declared| declared.dependency.name == OLD_SDK);
        let must_move = has_work || (keeps_own_sdk && declares_old_sdk);
        let row = match on_framework.remove(&index) {
            Some(row) if row.must_move == must_move => row,
            _ => unit.row(index, must_move, draft),
        };
        let next_steps = if moves { surroundings::next_steps(project, index) } else { Vec::new() };
        // A manifest with only a `type` in it marks a folder of its parent.
        let is_marker =
            member.name().is_none() && project.sdk_of(index).is_some_and(|declared| declared.member != index);
        if !is_marker {
            draft.add_package(Package { next_steps, relies_on: unit.server_parts(index, &by_name), ..row });
        }
    }
}

struct Unit<'u, 'w> {
    project: &'u Project<'w>,
    members: &'u [usize],
}

impl<'w> Unit<'_, 'w> {
    fn each(&self) -> impl Iterator<Item = (usize, &Member<'w>)> {
        self.members.iter().map(|index| (*index, &self.project.members[*index]))
    }

    fn imports_old_sdk(&self) -> bool {
        self.each().any(|(_, member)| member.import.as_ref().is_some_and(|import| import.package == OLD_SDK))
    }

    /// The members that this one loads in production. The engine follows them further, so a chain costs no more.
    fn server_parts(&self, index: usize, by_name: &BTreeMap<&str, usize>) -> Vec<String> {
        let (mut parts, mut pending) = (BTreeSet::new(), vec![index]);
        while let Some(user) = pending.pop() {
            let shipped =
                self.project.members[user].dependencies().iter().filter(|entry| entry.section == Section::Runtime);
            for &part in shipped.filter_map(|dependency| by_name.get(dependency.key.as_str())) {
                // A member that does not import the SDK may have no row for the engine to follow.
                if parts.insert(part) && self.project.members[part].import.is_none() {
                    pending.push(part);
                }
            }
        }
        parts.into_iter().map(|part| self.project.members[part].path().to_owned()).collect()
    }

    /// The framework can speak 2026-07-28, and it alone decides which SDK is installed.
    fn check_under_new_framework(&self, draft: &mut Draft) {
        let mut imports = self.each().filter_map(|(_, member)| member.import.as_ref());
        let Some(import) = imports.find(|import| import.package == OLD_SDK) else { return };
        let at = import.file.location(import.offset..import.offset + OLD_SDK.len());
        let finding =
            Finding::in_source(&FRAMEWORK_HOLDS_SDK, at, "The framework is new enough, but is given the old SDK here.");
        draft.hold(finding.remediation("Move to the SDK release that the framework asks for, by its own guide."));
    }

    fn report_faults(&self, draft: &mut Draft) {
        let with_roots = self.each().flat_map(|(_, member)| [member, &self.project.members[member.root]]);
        for (file, invalid) in with_roots.filter_map(|member| member.fault.as_ref()) {
            let why = file.text().map_or_else(|why| why.to_string(), |_| format!("is not valid: {invalid}"));
            let at = file.location(invalid.offset..invalid.offset);
            let finding = Finding::in_source(&SOURCE_UNREADABLE, at, format!("The file {why}."));
            draft.hold(finding.remediation("Repair the file, then run `patch` again."));
        }
    }

    fn rewrite(&self, options: &Options, draft: &mut Draft) {
        let upgrades_zod =
            options.native && self.imports_old_sdk() && native::upgrades_zod(self.project, self.members, draft);
        let packages: Vec<_> = self.members.iter().map(|index| self.source_package(*index, upgrades_zod)).collect();
        let outcomes = source::migrate(self.project.workspace, &packages, options, draft);
        if !draft.is_held() && !draft.has_edits() {
            return;
        }
        for index in self.members {
            let obstacles = [blockers::find(self.project, *index), surroundings::foreign_imports(self.project, *index)];
            obstacles.into_iter().flatten().for_each(|finding| draft.hold(finding));
        }
        if !draft.is_held() && !options.pin {
            self.edit_manifests(&outcomes, upgrades_zod, draft);
        }
    }

    fn source_package(&self, index: usize, upgrades_zod: bool) -> context::Package {
        let (project, member) = (self.project, &self.project.members[index]);
        let visible = project.owners(member.folder).flat_map(|owner| project.members[owner].dependencies());
        // In production, a development dependency may have been coming through the old SDK.
        let ships_sdk = project.sdk_of(index).is_some_and(|declared| declared.dependency.section == Section::Runtime);
        let declared: Vec<&Dependency> = visible.collect();
        let provides = |name: &str| {
            declared.iter().any(|dependency| {
                dependency.key.trim_end_matches('/') == name
                    && !(ships_sdk && dependency.section == Section::Development)
            })
        };
        let tsconfig = Tsconfig::of(project.workspace, member);
        context::Package {
            dir: member.folder.to_owned(),
            files: member.sources.iter().map(|file| file.path().to_owned()).collect(),
            name: member.name().map(str::to_owned),
            is_module: member.manifest().is_none_or(|manifest| manifest.is_module()),
            zod: if project.has_zod_3(index) && !upgrades_zod { Zod::V3 } else { Zod::V4 },
            sdk_names: project.old_sdk_names(index).into_iter().map(str::to_owned).collect(),
            inherited: sdk::brought().filter(|name| !provides(name)).collect(),
            declared: declared.iter().map(|dependency| dependency.key.trim_end_matches('/').to_owned()).collect(),
            oldest_sdk: project.oldest_sdk(index),
            server_wrappers: neighbours::server_takers(project, index),
            host: frameworks::host(project, index),
            aliases: tsconfig.aliases(member),
            compiles_for_node: tsconfig.follows_node(),
            layout: formatter::layout(project, index),
            requires_await: formatter::requires_await(project, index),
            is_sdk_for_development: project
                .sdk_of(index)
                .is_some_and(|sdk| sdk.dependency.section == Section::Development),
            unshipped: shipping::unshipped(member),
        }
    }

    fn edit_manifests(&self, outcomes: &[Outcome], upgrades_zod: bool, draft: &mut Draft) {
        let project = self.project;
        let mut needs: BTreeMap<usize, Needs> = BTreeMap::new();
        for ((index, member), outcome) in self.each().zip(outcomes) {
            let declarer =
                project.sdk_of(index).filter(|_| !member.declares_sdk()).map_or(index, |declared| declared.member);
            let needs = needs.entry(declarer).or_default();
            needs.shipped.extend(outcome.needs.iter().cloned());
            needs.needs_late_zod_3 |= outcome.needs_late_zod_3;
            needs.uses_experimental_api |= outcome.uses_experimental_api;
            needs.for_tests.extend(outcome.test_needs.iter().cloned());
            shipping::list_helpers(member, &outcome.created, draft);
            neighbours::raise(project, index, draft);
            blockers::raise_overrides(project, index, draft);
            let node = frameworks::of(member).and_then(|(framework, _)| framework.node).unwrap_or(FACTS.node);
            declare::raise_node(project, index, node, draft);
            raise_runtime(project.workspace, member.folder, Ecosystem::Npm, &node.to_string(), draft);
            if member.sources.iter().any(|file| file.name().ends_with("ts") && file.contains(OLD_SDK)) {
                Tsconfig::of(project.workspace, member).admit_new_sdk(project.workspace, draft);
            }
            shipping::copy_helpers(project, index, &outcome.created, draft);
            surroundings::warnings(project, index).into_iter().for_each(|finding| draft.report(finding));
        }
        for (index, mut needs) in needs {
            let keeper = self.reason_to_keep_old_sdk(index);
            needs.keeps_old_sdk = keeper.is_some();
            needs.keeps_zod_3 = project.has_zod_3(index) && !upgrades_zod;
            keeper.into_iter().for_each(|finding| draft.report(finding));
            declare::declare(project, index, &needs, draft);
        }
    }

    fn reason_to_keep_old_sdk(&self, index: usize) -> Option<Finding> {
        let (file, manifest) = self.project.members[index].manifest.as_ref()?;
        let declaration = manifest.declarations(OLD_SDK).next()?;
        let raised = neighbours::to_raise(self.project, index);
        let framework = frameworks::host(self.project, index).map(|(name, _)| name);
        let moving: Vec<&str> =
            raised.iter().map(|(declared, _)| declared.dependency.key.as_str()).chain(framework).collect();
        let reason = match self.project.peer_of(index, OLD_SDK, &moving) {
            Some(dependency) => format!("`{dependency}` needs it as a peer"),
            None => file.contains(&format!("\"${OLD_SDK}\"")).then(|| "an override refers to it".to_owned())?,
        };
        let message = format!("The old SDK stays declared beside the new one, because {reason}.");
        let finding = Finding::in_source(&DEPENDENCY_BLOCKS_UPGRADE, file.location(declaration.range.clone()), message);
        Some(finding.severity(Severity::Info).remediation("Remove it once nothing needs it."))
    }

    /// The member's row, and the finding about its SDK.
    fn row(&self, index: usize, must_move: bool, draft: &mut Draft) -> Package {
        let (project, member) = (self.project, &self.project.members[index]);
        let (declared, import) = (project.sdk_of(index), member.import.as_ref());
        let own =
            declared.map(|declared| declared.dependency.name.as_str()).or(import.map(|entry| entry.package.as_str()));
        let name = own.unwrap_or(if self.imports_old_sdk() { OLD_SDK } else { sdk::SERVER });
        let is_old = name == OLD_SDK;
        let place = declared.map(|declared| declared.file.location(declared.dependency.range.clone()));
        let place = place.or(import.map(|entry| entry.file.location(entry.offset..entry.offset)));
        if let Some(at) = place
            && is_old
            && must_move
        {
            report_outdated(at, self.imports_old_sdk(), draft);
        }
        Package {
            declared: declared
                .map(|declared| project.range(declared).unwrap_or(declared.dependency.value.clone()))
                .or(import.and_then(|entry| entry.inline_range.clone())),
            resolved: declared.and_then(|entry| project.resolved(entry)).map(|version| version.to_string()),
            needs: Some(if is_old { format!("{} {}", sdk::SERVER, FACTS.first) } else { FACTS.first.clone() }),
            must_move,
            is_bystander: is_old || own.is_none(),
            ..Package::new(member.path(), Ecosystem::Npm, name)
        }
    }
}

fn report_outdated(at: Location, is_imported: bool, draft: &mut Draft) {
    let finding = |message| Finding::in_source(&SDK_OUTDATED, at.clone(), format!("`{OLD_SDK}` {message}."));
    let if_held = if is_imported {
        finding("stops at 2025-11-25 in every release, and the package is held on it").remediation(
            "Resolve the other findings of this package and of those that move with it, then run `patch` again.",
        )
    } else {
        finding("is declared, and no source that was read imports it")
            .remediation(
                "Remove it if it is unused. If the code is generated or ignored by git, run `patch` on its source.",
            )
            .severity(Severity::Warning)
    };
    if !draft.has_edits() {
        return draft.report(if_held);
    }
    draft.fix(finding("stops at 2025-11-25 in every release; the new SDK's packages replace it"), []);
    draft.if_held().report(if_held);
}

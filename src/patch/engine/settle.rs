//! Decides whether a unit moves, and records what that means for each of its packages.

use std::collections::BTreeSet;

use super::seal::{self, Refusal};
use super::{Request, generated, unread};
use crate::edit::{FileChange, FixId};
use crate::finding::Finding;
use crate::patch::model::rules::SDK_OUTDATED;
use crate::patch::model::{Decision, Draft, Overrides, Package, Status, Unit};
use crate::workspace::{Workspace, paths};

/// A draft whose edits are known to apply.
pub(super) struct Settled {
    pub(super) draft: Draft,
    pub(super) changes: Vec<FileChange>,
}

/// Drafts the unit. It starts again when an optional rewrite fails, or when the user has accepted all that holds it.
pub(super) fn run(unit: &Unit<'_>, workspace: &Workspace, request: &Request) -> Settled {
    let mut overrides = Overrides::default();
    loop {
        let mut draft = Draft::new(overrides);
        (unit.migrate)(&mut draft);
        unread::hold_dependents(workspace, &mut draft);
        match settle(draft, workspace, request) {
            Ok(settled) => return settled,
            Err(more) => overrides = more,
        }
    }
}

/// Makes all of a draft's edits or none. An error asks for another run, with overrides that this one did not have.
pub(super) fn settle(mut draft: Draft, workspace: &Workspace, request: &Request) -> Result<Settled, Overrides> {
    if draft.is_held() || request.options.pin {
        accept_holds(&mut draft, workspace, request)?;
        return Ok(Settled::held(draft, workspace, request));
    }
    give_up_where(&mut draft, |finding| request.leaves_out(workspace, finding))?;
    assign_shared_edits(&mut draft);
    match seal::seal(&draft, workspace, request) {
        Ok(changes) => {
            draft.notes.extend(generated::note(&changes));
            Ok(Settled { draft, changes })
        }
        Err(refusal) => {
            give_up_where(&mut draft, |finding| finding.location().is_some_and(|at| at.path == refusal.path()))?;
            draft.hold(refusal.finding());
            Ok(Settled::held(draft, workspace, request))
        }
    }
}

/// Fails when the user has accepted every hold.
fn accept_holds(draft: &mut Draft, workspace: &Workspace, request: &Request) -> Result<(), Overrides> {
    let holds = draft.sites.iter().filter(|(_, decision)| *decision == Decision::Holds).map(|(finding, _)| finding);
    let holds: Vec<&Finding> = holds.collect();
    if holds.is_empty() || !holds.iter().all(|finding| request.accepts(workspace, finding)) {
        return Ok(());
    }
    draft.overrides.accepted.extend(holds.into_iter().map(Finding::fix_id));
    Err(std::mem::take(&mut draft.overrides))
}

/// Fails when an optional rewrite is picked.
fn give_up_where(draft: &mut Draft, is_picked: impl Fn(&Finding) -> bool) -> Result<(), Overrides> {
    let is_optional = |finding: &&Finding| finding.fix.is_some_and(|fix| draft.optional.contains(&fix));
    let picked: Vec<FixId> =
        draft.findings().filter(is_optional).filter(|finding| is_picked(finding)).map(Finding::fix_id).collect();
    draft.overrides.failed.extend(picked);
    if draft.overrides.failed.is_disjoint(&draft.optional) { Ok(()) } else { Err(std::mem::take(&mut draft.overrides)) }
}

/// Imports, manifests and helpers serve many sites at once, so their edits belong to the upgrade as a whole.
fn assign_shared_edits(draft: &mut Draft) {
    let upgrade = upgrade_fix(draft);
    for edit in draft.edits.values_mut().flatten() {
        edit.fix = edit.fix.or(upgrade);
    }
}

/// The fix of the old requirement, or else the first one.
pub(super) fn upgrade_fix(draft: &Draft) -> Option<FixId> {
    let fixed = draft.findings().filter(|finding| finding.autofix);
    fixed.min_by_key(|finding| *finding.rule != SDK_OUTDATED)?.fix
}

impl Settled {
    fn held(mut draft: Draft, workspace: &Workspace, request: &Request) -> Self {
        let edited = draft.edits.iter().filter(|(_, edits)| !edits.is_empty()).map(|(path, _)| path.as_str());
        let holds = draft.sites.iter().filter(|(_, decision)| *decision == Decision::Holds);
        let concerned = owners(&draft.packages, edited.chain(holds.filter_map(path_of)));
        for package in &mut draft.packages {
            package.must_move |= concerned.contains(&package.path);
        }
        draft.back_out();
        match seal::seal(&draft, workspace, request) {
            Ok(changes) => Self { draft, changes },
            Err(refusal) => {
                // What replaced the edits is refused too, and backing out once more leaves nothing.
                draft.hold(refusal.finding());
                draft.back_out();
                Self { draft, changes: Vec::new() }
            }
        }
    }

    /// Holds the unit after all, because its changes collide with another unit's.
    pub(super) fn withheld(mut self, refusal: &Refusal, workspace: &Workspace, request: &Request) -> Self {
        self.draft.hold(refusal.finding());
        Self::held(self.draft, workspace, request)
    }

    /// The draft, with each package told how it stands.
    pub(super) fn finish(self) -> Draft {
        let mut draft = self.draft;
        let moves = !draft.is_held() && draft.has_edits();
        let edited = owners(&draft.packages, draft.edits.keys().map(String::as_str));
        let is_open = |(finding, decision): &&(Finding, Decision)| {
            *decision == Decision::Accepted || (*decision == Decision::Left && finding.is_blocking())
        };
        let open = owners(&draft.packages, draft.sites.iter().filter(is_open).filter_map(path_of));
        // A package on two SDKs has two rows, and is one program.
        let behind = draft.packages.iter().filter(|package| package.must_move).map(|package| package.path.clone());
        let behind: BTreeSet<String> = behind.collect();
        for package in &mut draft.packages {
            let must_move = behind.contains(&package.path);
            package.standing.has_edits = moves && (must_move || edited.contains(&package.path));
            package.standing.has_open_site = open.contains(&package.path);
            if must_move && !moves {
                package.hold();
            }
        }
        draft.packages.retain(|package| !package.is_bystander || package.status() != Status::Ready);
        note_shared_hold(&mut draft);
        draft
    }
}

fn path_of((finding, _): &(Finding, Decision)) -> Option<&str> {
    finding.location().map(|at| at.path.as_str())
}

/// The path of the nearest package around each file.
fn owners<'a>(packages: &[Package], files: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let known: BTreeSet<&str> = packages.iter().map(|package| package.path.as_str()).collect();
    let nearest = |file| paths::ancestors(file).find(|folder| known.contains(folder));
    files.filter_map(nearest).map(str::to_owned).collect()
}

/// A package that is held only by its neighbour has no finding of its own to say why.
fn note_shared_hold(draft: &mut Draft) {
    let held = draft.packages.iter().filter(|package| package.status() == Status::Held);
    let folders: BTreeSet<String> = held.map(|package| format!("./{}", package.path)).collect();
    if folders.len() > 1 {
        let folders = Vec::from_iter(folders).join(", ");
        draft.note(format!("These move together, so a finding in one holds them all: {folders}"));
    }
}

//! What migrating one unit would do. The languages add to it, and nothing here touches the disk.

use std::collections::{BTreeMap, BTreeSet};

use super::Package;
use super::rules::{SDK_OUTDATED, SOURCE_UNREADABLE};
use crate::edit::{Edit, FixId};
use crate::finding::{Finding, Severity};
use crate::workspace::{File, Unreadable};

/// What became of a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    /// The diff resolves it.
    Rewritten,
    /// It has a rewrite, which is not made while the unit is held.
    Postponed,
    /// It would break if the unit moved.
    Holds,
    /// It would hold the unit, and the user has said to move all the same.
    Accepted,
    /// It is left to a person.
    Left,
}

/// What one run of a unit has learnt for the next.
#[derive(Default)]
pub(crate) struct Overrides {
    /// The optional rewrites that have failed.
    pub(crate) failed: BTreeSet<FixId>,
    /// The holds that the user has overruled.
    pub(crate) accepted: BTreeSet<FixId>,
}

#[derive(Default)]
pub(crate) struct Draft {
    /// By path, as offsets into the file's text.
    pub(crate) edits: BTreeMap<String, Vec<Edit>>,
    pub(crate) new_files: BTreeMap<String, String>,
    pub(crate) sites: Vec<(Finding, Decision)>,
    pub(crate) notes: Vec<String>,
    pub(crate) packages: Vec<Package>,
    /// The rewrites that the unit can move without.
    pub(crate) optional: BTreeSet<FixId>,
    pub(crate) overrides: Overrides,
    is_held: bool,
    if_held: Option<Box<Draft>>,
}

impl Draft {
    pub(crate) fn new(overrides: Overrides) -> Self {
        Self { overrides, ..Self::default() }
    }

    /// Rewrites a site with edits of its own file. Edits elsewhere join it through [`Edit::fixing`].
    pub(crate) fn fix(&mut self, finding: Finding, edits: impl IntoIterator<Item = Edit>) -> FixId {
        let fix = finding.fix_id();
        if let Some(at) = finding.location() {
            self.edit(&at.path, edits.into_iter().map(|edit| edit.fixing(fix)));
        }
        self.sites.push((finding.fixed(), Decision::Rewritten));
        fix
    }

    /// Starts a rewrite that the unit can move without. Mark each of its edits with [`Edit::fixing`].
    ///
    /// If the user leaves it out, or its file's edits are refused, the unit runs again from the start.
    /// This then returns `None`, and the finding is left open.
    pub(crate) fn try_fix(&mut self, finding: Finding) -> Option<FixId> {
        if !self.may_fix(&finding) {
            self.report(finding);
            return None;
        }
        Some(self.fix_optionally(finding, []))
    }

    /// Whether an optional rewrite is still worth trying. Ask this where a check reports the site if it is left.
    pub(crate) fn may_fix(&self, finding: &Finding) -> bool {
        !self.overrides.failed.contains(&finding.fix_id())
    }

    /// Makes a rewrite that the unit can move without, once [`Draft::may_fix`] has allowed it.
    pub(crate) fn fix_optionally(&mut self, finding: Finding, edits: impl IntoIterator<Item = Edit>) -> FixId {
        let may_fail = self.may_fix(&finding);
        let fix = self.fix(finding, edits);
        // One that is made in spite of a failure counts as needed, so that the unit cannot run again for ever.
        if may_fail {
            self.optional.insert(fix);
        }
        fix
    }

    /// Reports a site that would break if the unit moved.
    pub(crate) fn hold(&mut self, finding: Finding) {
        let is_accepted = self.overrides.accepted.contains(&finding.fix_id());
        self.is_held |= !is_accepted;
        let decision = if is_accepted { Decision::Accepted } else { Decision::Holds };
        self.sites.push((finding.severity(Severity::Breaking), decision));
    }

    /// Reports a site that goes on working for old clients, and fails for new ones.
    pub(crate) fn partial(&mut self, finding: Finding) {
        self.report(finding.severity(Severity::Breaking));
    }

    /// Reports a site that a person should look at, and that does not affect the status.
    pub(crate) fn warn(&mut self, finding: Finding) {
        self.report(finding.severity(Severity::Warning));
    }

    /// Reports a site with the severity that its finding has.
    pub(crate) fn report(&mut self, finding: Finding) {
        let decision = if finding.autofix { Decision::Rewritten } else { Decision::Left };
        self.sites.push((finding, decision));
    }

    /// Adds edits in any order. Those that name no fix, such as imports, count as part of the SDK's upgrade.
    pub(crate) fn edit(&mut self, path: &str, edits: impl IntoIterator<Item = Edit>) {
        let mut edits = edits.into_iter().peekable();
        if edits.peek().is_some() {
            self.edits.entry(path.to_owned()).or_default().extend(edits);
        }
    }

    /// The edits of one file so far.
    pub(crate) fn edits_of(&self, path: &str) -> &[Edit] {
        self.edits.get(path).map_or(&[], Vec::as_slice)
    }

    /// Adds a file where nothing exists yet. Give it LF endings; it takes those of the edited files.
    pub(crate) fn create(&mut self, path: String, text: String) {
        self.new_files.insert(path, text);
    }

    /// A sentence for the summary about a choice that the edits make, such as an old behaviour kept.
    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(crate) fn add_package(&mut self, package: Package) {
        self.packages.push(package);
    }

    /// What takes the place of the edits if the unit stays on its old SDK, such as a cap on its requirement.
    pub(crate) fn if_held(&mut self) -> &mut Draft {
        self.if_held.get_or_insert_default()
    }

    pub(crate) fn is_held(&self) -> bool {
        self.is_held
    }

    pub(crate) fn has_edits(&self) -> bool {
        self.edits.values().any(|edits| !edits.is_empty()) || !self.new_files.is_empty()
    }

    /// The findings that stand, which are all but those of postponed rewrites.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.sites.iter().filter(|(_, decision)| *decision != Decision::Postponed).map(|(finding, _)| finding)
    }

    /// Drops every edit and note, and takes on what was drafted for this case. Only the engine calls this.
    pub(crate) fn back_out(&mut self) {
        let instead = self.if_held.take().unwrap_or_default();
        let names_old_sdk = instead.findings().any(|finding| *finding.rule == SDK_OUTDATED);
        for (finding, decision) in self.sites.iter_mut().filter(|(finding, _)| finding.autofix) {
            (finding.autofix, finding.fix) = (false, None);
            let stays_open = *finding.rule == SDK_OUTDATED && !names_old_sdk;
            *decision = if stays_open { Decision::Left } else { Decision::Postponed };
        }
        self.is_held = true;
        self.edits = instead.edits;
        self.new_files = instead.new_files;
        self.notes = instead.notes;
        self.sites.extend(instead.sites);
    }
}

/// The finding for a file that could not be read.
pub(crate) fn unreadable(file: &File, why: &Unreadable) -> Finding {
    Finding::in_source(&SOURCE_UNREADABLE, file.location(0..0), format!("The file {why}."))
}

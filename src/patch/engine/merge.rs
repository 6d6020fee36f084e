//! Joins the changes of units that share a file, such as a workspace's catalog, or a package.

use std::collections::BTreeMap;

use super::seal::{self, Refusal};
use crate::edit::FileChange;
use crate::finding::Location;
use crate::patch::model::Partition;
use crate::workspace::Workspace;

/// All changes so far, each in the group that it must be written with.
#[derive(Default)]
pub(super) struct Groups {
    changes: BTreeMap<String, (usize, FileChange)>,
    partition: Partition,
    count: usize,
}

impl Groups {
    /// Takes all of a unit's changes or none, as a new group that is joined to `partner`. Returns its number.
    pub(super) fn add(
        &mut self,
        changes: Vec<FileChange>,
        partner: Option<usize>,
        workspace: &Workspace,
    ) -> Result<usize, Box<Refusal>> {
        let combined: Result<Vec<_>, _> = changes.into_iter().map(|change| self.combine(change, workspace)).collect();
        let group = self.count;
        for change in combined? {
            let earlier = self.changes.insert(change.path.clone(), (group, change)).map(|(earlier, _)| earlier);
            for other in earlier.into_iter().chain(partner) {
                self.partition.join(other, group);
            }
        }
        self.count += 1;
        Ok(group)
    }

    pub(super) fn finish(self) -> Vec<Vec<FileChange>> {
        let mut changes: Vec<_> = self.changes.into_values().collect();
        changes.sort_by_key(|(group, _)| *group);
        self.partition.groups(changes)
    }

    fn combine(&self, change: FileChange, workspace: &Workspace) -> Result<FileChange, Box<Refusal>> {
        let Some((_, earlier)) = self.changes.get(&change.path).filter(|(_, earlier)| earlier.after != change.after)
        else {
            return Ok(change);
        };
        match workspace.file(&change.path) {
            Some(file) => seal::checked_change(file, [earlier.edits.clone(), change.edits].concat()),
            None => Err(Refusal::new(Location::of_file(change.path), "two packages need different new files here")),
        }
    }
}

//! Joins the changes of units that share a file, such as a workspace's catalog, or a package.

use std::collections::BTreeMap;

use super::partition::Partition;
use super::seal::{self, Refusal, Sealed};
use crate::edit::FileChange;
use crate::finding::Location;
use crate::workspace::Workspace;

/// All changes so far, each in the group that it must be written with.
#[derive(Default)]
pub(super) struct Groups {
    changes: BTreeMap<String, (usize, FileChange)>,
    partition: Partition,
    count: usize,
}

impl Groups {
    /// Takes the unit's changes as a new group, together with `partner`'s, or withholds them all.
    pub(super) fn add(&mut self, unit: &mut Sealed, partner: Option<usize>, workspace: &Workspace) -> usize {
        let group = self.count;
        self.count += 1;
        let combined: Result<Vec<_>, _> =
            std::mem::take(&mut unit.changes).into_iter().map(|change| self.combine(change, workspace)).collect();
        match combined {
            Err(refusal) => unit.withhold(*refusal),
            Ok(changes) => {
                for change in changes {
                    let earlier = self.changes.insert(change.path.clone(), (group, change)).map(|(earlier, _)| earlier);
                    earlier.into_iter().chain(partner).for_each(|other| self.partition.join(other, group));
                }
            }
        }
        group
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

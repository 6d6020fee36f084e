//! Writes a set of changes wholly or not at all, one run at a time.

#[cfg(test)]
mod tests;

use std::fs::{self, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use super::journal::{self, Journal, Record, Recovery, Slot};
use super::{Project, paths, system};
use crate::edit::FileChange;

/// The right to write below one folder. The system drops it with the process, so a kill leaves no stale lock.
pub(crate) struct Writer {
    root: PathBuf,
    _locks: Vec<fs::File>,
}

impl Writer {
    /// Locks the root alone and shares the folders above it, so runs exclude each other only when their trees overlap.
    pub(crate) fn lock(project: &Project) -> anyhow::Result<Self> {
        let mut locks = Vec::new();
        for folder in project.root.ancestors() {
            let Ok(handle) = system::open_lock(folder) else { continue };
            let locked = if folder == project.root { handle.try_lock() } else { handle.try_lock_shared() };
            // Where folders cannot be locked, the journal and the check for changed files still keep runs apart.
            if let Err(TryLockError::WouldBlock) = locked {
                bail!("another `patch --write` is running in {}; wait for it to finish", folder.display());
            }
            locks.push(handle);
        }
        Ok(Self { root: project.root.clone(), _locks: locks })
    }

    /// Settles the interrupted write whose journal is in `folder`.
    pub(crate) fn recover(&self, folder: &str) -> anyhow::Result<Recovery> {
        Journal::open(&self.root.join(folder))?.recover()
    }

    /// On an error every file is as it was.
    pub(crate) fn write(&self, changes: &[FileChange]) -> anyhow::Result<()> {
        self.write_in_steps(changes, &mut || Ok(()))
    }

    /// `step` runs between any two operations on the disk, which is where tests fail or kill a write.
    fn write_in_steps(&self, changes: &[FileChange], step: &mut dyn FnMut() -> io::Result<()>) -> anyhow::Result<()> {
        let Some(first) = changes.first() else { return Ok(()) };
        for change in changes {
            let read_only = fs::metadata(self.root.join(&change.path)).is_ok_and(|file| file.permissions().readonly());
            ensure!(!read_only, "{} is read-only; make it writable and run again", change.path);
        }
        let holds_all = |folder: &&str| {
            self.root.join(folder).is_dir() && changes.iter().all(|change| paths::is_within(&change.path, folder))
        };
        let folder = paths::ancestors(paths::parent(&first.path)).find(holds_all).unwrap_or_default();
        let record = |change: &FileChange| Record {
            path: paths::relative(folder, &change.path),
            before: change.before.as_deref().map(journal::digest),
            after: journal::digest(&change.after),
        };
        let journal = Journal::begin(&self.root.join(folder), changes.iter().map(record).collect())
            .with_context(|| format!("cannot write in {}", self.root.join(folder).display()))?;
        match replace_all(&journal.slots, changes, step) {
            Ok(()) => journal.close().context("the files were written, but their backups could not be removed"),
            Err(error) => journal.undo().with_context(|| format!("{error:#}")).and(Err(error)),
        }
    }
}

fn replace_all(slots: &[Slot], changes: &[FileChange], step: &mut dyn FnMut() -> io::Result<()>) -> anyhow::Result<()> {
    let failed = |change: &FileChange| format!("cannot write {}", change.path);
    for (slot, change) in slots.iter().zip(changes) {
        step().and_then(|()| stage(slot, change)).with_context(|| failed(change))?;
        step().and_then(|()| back_up(slot, change)).with_context(|| failed(change))?;
    }
    for (slot, change) in slots.iter().zip(changes) {
        step().with_context(|| failed(change))?;
        ensure!(slot.is_old() && !slot.target.is_symlink(), "{} changed since it was read; run again", change.path);
        system::rename(&slot.staged, &slot.target).with_context(|| failed(change))?;
    }
    Ok(step()?)
}

fn stage(slot: &Slot, change: &FileChange) -> io::Result<()> {
    if let (None, Some(folder)) = (&change.before, slot.staged.parent()) {
        fs::create_dir_all(folder)?;
    }
    let mut file = fs::File::create_new(&slot.staged)?;
    if let Ok(old) = fs::metadata(&slot.target) {
        system::keep_owner(&file, &old);
        file.set_permissions(old.permissions())?;
    }
    file.write_all(&change.after)?;
    file.sync_all()
}

fn back_up(slot: &Slot, change: &FileChange) -> io::Result<()> {
    if change.before.is_none() || !slot.target.exists() {
        return Ok(());
    }
    system::back_up(&slot.target, &slot.backup)
}

//! The record that lets the next run finish or undo an interrupted write.
//!
//! One rename is atomic and a set of them is not. So the journal is written first, then each file's new
//! content and a backup beside it, and only then do the renames begin. Which of those files exist tells how far a run got.
//!
//! A cloned repository can bring a journal of its own, so one is believed only as far as this code could have written it.

mod kinds;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{paths, system};

pub(super) const FILE_NAME: &str = ".mcp-migrate-journal";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    files: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// From the journal's folder.
    pub(super) path: String,
    /// SHA-256 of the old content; null for a new file.
    pub(super) before: Option<String>,
    pub(super) after: String,
}

/// One file of the set, with the two that stand beside it during a write.
pub(super) struct Slot {
    record: Record,
    pub(super) target: PathBuf,
    pub(super) staged: PathBuf,
    pub(super) backup: PathBuf,
}

pub(super) struct Journal {
    path: PathBuf,
    pub(super) slots: Vec<Slot>,
}

/// What became of an interrupted write.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Recovery {
    Finished,
    Undone,
}

pub(super) fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn digest_of(path: &Path) -> Option<String> {
    fs::read(path).ok().map(|bytes| digest(&bytes))
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Makes a folder's renames durable. Not every file system can, and the journal does not depend on it to survive a kill.
fn sync_folder_of(path: &Path) {
    if let Some(Ok(folder)) = path.parent().map(fs::File::open) {
        let _ = folder.sync_all();
    }
}

impl Slot {
    /// Refuses a record that no write could have left.
    fn check(&self, folder: &Path) -> anyhow::Result<()> {
        let Record { path, before, after } = &self.record;
        // On Windows a drive or a backslash can lead outside as well.
        let has_only_names = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let is_plain = !path.is_empty() && *path == paths::join("", path) && has_only_names;
        let is_linked = Path::new(path).ancestors().any(|part| folder.join(part).is_symlink());
        ensure!(is_plain && !is_linked, "it names a file outside its folder");
        for file in [&self.target, &self.staged, &self.backup] {
            let is_regular = file.symlink_metadata().map_or(true, |found| found.is_file());
            ensure!(is_regular, "{} is not a regular file", file.display());
        }
        ensure!(kinds::is_written(folder, path, before.is_none()), "it names {path}, which mcp-migrate never writes");
        let is_digest = |text: &String| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(before.iter().chain([after]).all(is_digest), "what it records for {path} is not a digest");
        Ok(())
    }

    pub(super) fn is_old(&self) -> bool {
        match &self.record.before {
            Some(before) => digest_of(&self.target).as_ref() == Some(before),
            None => self.target.symlink_metadata().is_err(),
        }
    }

    fn is_new(&self) -> bool {
        digest_of(&self.target).as_ref() == Some(&self.record.after)
    }

    fn was_replaced(&self) -> bool {
        !self.staged.exists() && !self.is_old() && (self.backup.exists() || self.is_new())
    }

    fn can_finish(&self) -> bool {
        if !self.staged.exists() {
            return !self.is_old();
        }
        self.is_old() && digest_of(&self.staged).as_ref() == Some(&self.record.after)
    }

    fn can_undo(&self) -> bool {
        !self.was_replaced() || (self.is_new() && digest_of(&self.backup) == self.record.before)
    }
}

impl Journal {
    pub(super) fn begin(folder: &Path, files: Vec<Record>) -> io::Result<Self> {
        let path = folder.join(FILE_NAME);
        for Record { path, before, .. } in &files {
            debug_assert!(kinds::is_written(folder, path, before.is_none()), "add the kind of {path} to kinds.rs");
        }
        let stored = Stored { version: VERSION, files };
        let bytes = serde_json::to_vec_pretty(&stored)?;
        let mut file = fs::File::create_new(&path)?;
        file.write_all(&bytes).and_then(|()| file.sync_all()).inspect_err(|_| drop(fs::remove_file(&path)))?;
        sync_folder_of(&path);
        Ok(Self::of(folder, stored.files))
    }

    pub(super) fn open(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(FILE_NAME);
        let unusable =
            || format!("{} is not a usable journal; check the files beside it, then delete it", path.display());
        ensure!(!path.is_symlink(), "{}: it is a link", unusable());
        let value: serde_json::Value = match serde_json::from_slice(&fs::read(&path).with_context(unusable)?) {
            // Cut short while it was being written, so no other file had been touched.
            Err(error) if error.is_eof() => return Ok(Self::of(folder, Vec::new())),
            parsed => parsed.with_context(unusable)?,
        };
        if value["version"].as_u64().is_some_and(|version| version > VERSION) {
            bail!("{} was written by a newer mcp-migrate; run that version to finish the write", path.display());
        }
        let stored: Stored = serde_json::from_value(value).with_context(unusable)?;
        let journal = Self::of(folder, stored.files);
        let mut seen = BTreeSet::new();
        for slot in &journal.slots {
            slot.check(folder).map_err(|why| anyhow!("{}: {why}", unusable()))?;
            ensure!(seen.insert(&slot.target), "{}: it names {} twice", unusable(), slot.record.path);
        }
        Ok(journal)
    }

    fn of(folder: &Path, files: Vec<Record>) -> Self {
        let slot = |(index, record): (usize, Record)| {
            let target = folder.join(&record.path);
            let beside = |suffix: &str| target.with_file_name(format!(".mcp-migrate-{index}.{suffix}"));
            Slot { staged: beside("new"), backup: beside("old"), target, record }
        };
        Self { path: folder.join(FILE_NAME), slots: files.into_iter().enumerate().map(slot).collect() }
    }

    /// Brings the set to wholly new or wholly old, without overwriting anything edited since.
    pub(super) fn recover(self) -> anyhow::Result<Recovery> {
        if self.slots.iter().any(Slot::was_replaced) && self.slots.iter().all(Slot::can_finish) {
            for slot in self.slots.iter().filter(|slot| slot.staged.exists()) {
                system::rename(&slot.staged, &slot.target)?;
            }
            self.close()?;
            return Ok(Recovery::Finished);
        }
        self.undo().map(|()| Recovery::Undone)
    }

    pub(super) fn undo(self) -> anyhow::Result<()> {
        if let Some(slot) = self.slots.iter().find(|slot| !slot.can_undo()) {
            bail!(
                "an interrupted write can be neither finished nor undone, because {} was edited since. Its old content is in {}. \
                 Restore it or finish the change by hand, then delete {} and the .mcp-migrate-* files",
                slot.target.display(),
                slot.backup.display(),
                self.path.display()
            );
        }
        for slot in self.slots.iter().filter(|slot| slot.was_replaced()) {
            match slot.record.before {
                Some(_) => system::rename(&slot.backup, &slot.target)?,
                None => fs::remove_file(&slot.target)?,
            }
        }
        Ok(self.close()?)
    }

    pub(super) fn close(self) -> io::Result<()> {
        for slot in &self.slots {
            sync_folder_of(&slot.target);
        }
        for slot in &self.slots {
            // In this order, since a backup with no staged file beside it means "replaced".
            remove_if_present(&slot.backup)?;
            remove_if_present(&slot.staged)?;
        }
        fs::remove_file(&self.path)
    }
}

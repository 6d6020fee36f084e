//! Puts a copy's files back as they were after its build, so that every run of the server starts alike.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::copy::{remove, walk};
use crate::workspace::system::symlink;

/// Enough of an entry to tell whether it has changed.
#[derive(Debug, PartialEq, Eq)]
enum Stamp {
    File {
        size: u64,
        modified: SystemTime,
    },
    Folder,
    Link(PathBuf),
    /// A socket or a pipe, which cannot be put back.
    Other,
}

pub(super) struct Checkpoint {
    folder: PathBuf,
    store: PathBuf,
    /// By relative path, so that a folder comes before what is in it.
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl Checkpoint {
    /// Saves the files of `folder` in `store`.
    pub(super) fn take(folder: &Path, store: PathBuf) -> io::Result<Self> {
        let stamps = stamps(folder)?;
        for (path, stamp) in &stamps {
            match stamp {
                Stamp::File { .. } => drop(fs::copy(folder.join(path), store.join(path))?),
                Stamp::Folder => fs::create_dir_all(store.join(path))?,
                Stamp::Link(_) | Stamp::Other => {}
            }
        }
        Ok(Self { folder: folder.to_owned(), store, stamps })
    }

    /// A server may have put a link where a file or a folder was, so nothing is written before its place is cleared.
    pub(super) fn restore(&self) -> io::Result<()> {
        if self.folder.is_symlink() {
            return Err(io::Error::other("the copy was replaced by a link"));
        }
        for path in stamps(&self.folder)?.keys().filter(|path| !self.stamps.contains_key(*path)) {
            remove(&self.folder.join(path))?;
        }
        for (path, saved) in &self.stamps {
            let place = self.folder.join(path);
            if stamp(&place).is_ok_and(|now| now == *saved) {
                continue;
            }
            remove(&place)?;
            match saved {
                Stamp::File { modified, .. } => {
                    fs::copy(self.store.join(path), &place)?;
                    // Windows copies the time with the file, and would not set it on one that is open for reading.
                    if place.metadata()?.modified()? != *modified {
                        File::open(place)?.set_modified(*modified)?;
                    }
                }
                Stamp::Folder => fs::create_dir(place)?,
                Stamp::Link(target) => symlink(target, &place)?,
                Stamp::Other => {}
            }
        }
        Ok(())
    }
}

fn stamp(path: &Path) -> io::Result<Stamp> {
    let metadata = path.symlink_metadata()?;
    Ok(match metadata.file_type() {
        kind if kind.is_file() => Stamp::File { size: metadata.len(), modified: metadata.modified()? },
        kind if kind.is_dir() => Stamp::Folder,
        kind if kind.is_symlink() => Stamp::Link(fs::read_link(path)?),
        _ => Stamp::Other,
    })
}

fn stamps(folder: &Path) -> io::Result<BTreeMap<PathBuf, Stamp>> {
    let mut stamps = BTreeMap::new();
    for entry in walk(folder).build() {
        let path = entry.map_err(io::Error::other)?.into_path();
        stamps.insert(path.strip_prefix(folder).unwrap_or(&path).to_owned(), stamp(&path)?);
    }
    Ok(stamps)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::Workspace;

    #[test]
    fn edits_additions_and_deletions_are_undone() {
        let (folder, _) = Workspace::of(&[("notes.json", "[]"), ("data/seed", "1")]);
        let (folder, store) = (folder.path(), tempfile::tempdir().unwrap());
        let checkpoint = Checkpoint::take(folder, store.path().join("saved")).unwrap();
        fs::write(folder.join("notes.json"), "[1]").unwrap();
        fs::rename(folder.join("data"), folder.join("moved")).unwrap();

        checkpoint.restore().unwrap();
        assert_eq!(stamps(folder).unwrap(), checkpoint.stamps);
        assert_eq!(fs::read_to_string(folder.join("notes.json")).unwrap(), "[]");
    }

    #[test]
    #[cfg(unix)]
    fn nothing_is_put_back_through_a_link_that_the_server_made() {
        let (folder, _) = Workspace::of(&[("notes.json", "[]"), ("data/seed", "1"), ("cache/seed", "1")]);
        let (outside, _) = Workspace::of(&[("seed", "mine"), ("tagged/seed", "mine"), ("tagged/CACHEDIR.TAG", "")]);
        let (folder, outside, store) = (folder.path(), outside.path(), tempfile::tempdir().unwrap());
        let checkpoint = Checkpoint::take(folder, store.path().join("saved")).unwrap();
        for (name, target) in [("notes.json", "seed"), ("data", ""), ("cache", "tagged")] {
            remove(&folder.join(name)).unwrap();
            symlink(outside.join(target), folder.join(name)).unwrap();
        }

        checkpoint.restore().unwrap();
        assert_eq!(stamps(folder).unwrap(), checkpoint.stamps);
        for file in ["seed", "tagged/seed"] {
            assert_eq!(fs::read_to_string(outside.join(file)).unwrap(), "mine");
        }
    }
}

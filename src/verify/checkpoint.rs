//! Puts a copy's files back as they were after its build, so that every run of the server starts alike.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::copy::walk;

/// A file's size and time of last change; `None` for a folder or a link.
type Stamp = Option<(u64, SystemTime)>;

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
                Some(_) => drop(fs::copy(folder.join(path), store.join(path))?),
                None => fs::create_dir_all(store.join(path))?,
            }
        }
        Ok(Self { folder: folder.to_owned(), store, stamps })
    }

    pub(super) fn restore(&self) -> io::Result<()> {
        let now = stamps(&self.folder)?;
        for path in now.keys().rev().filter(|path| !self.stamps.contains_key(*path)) {
            let path = self.folder.join(path);
            if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
        for (path, stamp) in self.stamps.iter().filter(|(path, stamp)| now.get(*path) != Some(stamp)) {
            let file = self.folder.join(path);
            match stamp {
                Some((_, modified)) => {
                    fs::copy(self.store.join(path), &file)?;
                    File::open(file)?.set_modified(*modified)?;
                }
                None => fs::create_dir_all(file)?,
            }
        }
        Ok(())
    }
}

fn stamps(folder: &Path) -> io::Result<BTreeMap<PathBuf, Stamp>> {
    let stamp = |entry: Result<ignore::DirEntry, ignore::Error>| {
        let path = entry.map_err(io::Error::other)?.into_path();
        let metadata = path.symlink_metadata()?;
        let stamp = if metadata.is_file() { Some((metadata.len(), metadata.modified()?)) } else { None };
        Ok((path.strip_prefix(folder).unwrap_or(&path).to_owned(), stamp))
    };
    walk(folder).build().map(stamp).collect()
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
}

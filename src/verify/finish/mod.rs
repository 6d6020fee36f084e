//! Turns what `patch` did to a copy into a change that is fit to merge: formatted, and with its lock files.

mod hunks;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::checks::{Formatter, Tools};
use super::prepare::Installed;
use super::side::{Side, text};
use super::step::Steps;
use crate::edit::{Edit, FileChange};
use crate::workspace::paths;
use hunks::Versions;

/// The lock files of a copy before its install, by path. `None` for one that the install may create.
pub(super) type Locks = BTreeMap<PathBuf, Option<Vec<u8>>>;

pub(super) fn locks(packages: &[Installed]) -> Locks {
    let files = packages.iter().filter_map(|package| package.toolchain.as_ref()).flat_map(|tools| tools.lock_files());
    files.map(|file| (file.clone(), fs::read(file).ok())).collect()
}

/// Formats the files of `changes` in the installed copy, and returns all that the copy now differs by.
pub(super) async fn finish(
    packages: &[Installed<'_>],
    changes: &[&FileChange],
    locks: Locks,
    side: &Side<'_>,
    steps: &Steps<'_>,
) -> anyhow::Result<Vec<FileChange>> {
    let root = side.root();
    let mut unformatted = changes.to_vec();
    for package in packages {
        let formatters = Tools::of(package).formatters;
        let is_its_own = |change: &mut &FileChange| {
            root.join(&change.path).starts_with(&package.folder)
                && formatters.iter().any(|formatter| formatter.is_for(&change.path))
        };
        let own: Vec<_> = unformatted.extract_if(.., is_its_own).collect();
        for formatter in formatters {
            let files: Vec<_> = own.iter().copied().filter(|change| formatter.is_for(&change.path)).collect();
            if !files.is_empty() {
                Formatting { formatter, side: &package.side, steps }.tidy(&files).await?;
            }
        }
    }

    let mut finished = Vec::new();
    for change in changes {
        let after = fs::read(root.join(&change.path))?;
        finished.push(if after == change.after {
            (*change).clone()
        } else {
            whole(&change.path, change.before.clone(), after)
        });
    }
    for (file, before) in locks {
        let path = paths::relative(&paths::slashed(&root), &paths::slashed(&file));
        let Ok(after) = fs::read(&file) else { continue };
        if before.as_ref() == Some(&after) || changes.iter().any(|change| change.path == path) {
            continue;
        }
        let native = text(&side.folder);
        let spellings = [paths::slashed(&side.folder), native.replace('\\', r"\\"), native];
        let names_the_copy = spellings.iter().any(|copy| memchr::memmem::find(&after, copy.as_bytes()).is_some());
        ensure!(
            !names_the_copy,
            "the refreshed {path} names the temporary copy. Run `patch --write`, and refresh it in place"
        );
        ensure!(
            !path.starts_with("../"),
            "{path} has to be refreshed, and is outside the project. Name the folder that holds it"
        );
        finished.push(whole(&path, before, after));
    }
    finished.retain(|change| change.before.as_ref() != Some(&change.after));
    finished.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(finished)
}

/// A change that another program made, and that so has no edits of its own.
fn whole(path: &str, before: Option<Vec<u8>>, after: Vec<u8>) -> FileChange {
    let shown = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    let text = shown(before.as_deref().unwrap_or_default());
    let edits = vec![Edit::replace(0..text.len(), shown(&after))];
    FileChange { path: path.to_owned(), before, after, text, edits }
}

struct Formatting<'a> {
    formatter: Formatter,
    side: &'a Side<'a>,
    steps: &'a Steps<'a>,
}

impl Formatting<'_> {
    async fn tidy(&self, changes: &[&FileChange]) -> anyhow::Result<()> {
        self.steps.announce(&format!("Format the changed files: {}", self.formatter.words.join(" ")));
        let files: Vec<_> = changes.iter().map(|change| self.side.root().join(&change.path)).collect();
        let patched = read_all(&files)?;
        let old: Vec<_> = changes.iter().map(|change| change.before.clone().unwrap_or_default()).collect();
        let old_formatted = self.formatted(&files, &old).await?;
        let patched_formatted = self.formatted(&files, &patched).await?;

        let pick = |index: usize| {
            hunks::formatted_where_changed(&Versions {
                old: &old[index],
                old_formatted: &old_formatted[index],
                patched: &patched[index],
                patched_formatted: &patched_formatted[index],
            })
        };
        let mut chosen: Vec<_> = (0..files.len()).map(pick).collect();
        if chosen != patched_formatted {
            // Half of a reflow may not mean the same. It does if formatting the rest too gives the same file.
            for (index, again) in self.formatted(&files, &chosen).await?.iter().enumerate() {
                if *again != patched_formatted[index] {
                    chosen[index].clone_from(&patched[index]);
                }
            }
        }
        self.write_all(&files, &chosen)
    }

    /// What the formatter makes of `texts`. They are put at their own paths, where the project's settings apply.
    async fn formatted(&self, files: &[PathBuf], texts: &[Vec<u8>]) -> anyhow::Result<Vec<Vec<u8>>> {
        self.write_all(files, texts)?;
        let folder = &self.formatter.folder;
        let names = files.iter().map(|file| text(&Path::new(".").join(file.strip_prefix(folder).unwrap_or(file))));
        let words = self.formatter.words.iter().map(|word| (*word).to_owned()).chain(names);
        // A file that it refuses stays as it is, and the format check will say so.
        crate::process::run(&self.side.command(folder, words), self.steps.deadline).await?;
        read_all(files)
    }

    fn write_all(&self, files: &[PathBuf], texts: &[Vec<u8>]) -> anyhow::Result<()> {
        for (file, bytes) in files.iter().zip(texts) {
            let is_inside = dunce::canonicalize(file)?.starts_with(&self.side.folder);
            ensure!(is_inside, "the install made {} a link out of the copy", file.display());
            fs::write(file, bytes).with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(())
    }
}

fn read_all(files: &[PathBuf]) -> anyhow::Result<Vec<Vec<u8>>> {
    files.iter().map(|file| fs::read(file).with_context(|| format!("cannot read {}", file.display()))).collect()
}

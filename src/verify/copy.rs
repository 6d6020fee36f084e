//! Copies a project as a fresh checkout would hold it, with its local settings and what it refers to outside itself.
//!
//! No link in a copy leads out of it. Installs, builds and servers write wherever a link takes them, so what a link
//! names outside the project is copied in its place.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use ignore::WalkBuilder;

use super::original::Original;
use crate::workspace::paths::normal;
use crate::workspace::system::{make_writable, symlink};
use crate::workspace::{is_generated, repository_root};

const MAX_FILES: usize = 200_000;
const MAX_BYTES: u64 = 2 << 30;

/// Left out when git ignores them: a stale build would stand in for the source that is under test.
const OUTPUT_FOLDERS: [&str; 3] = ["dist", "build", "out"];

/// What a copy of one folder holds.
pub(super) struct Listing {
    pub(super) files: Vec<PathBuf>,
    bytes: u64,
}

/// Makes one copy.
pub(super) struct Copier<'a> {
    original: &'a Original,
    /// Where the project's own files come from: its root, or the folder of an older version.
    source: &'a Path,
    folder: &'a Path,
    /// Each folder or file that the copy holds, with its place there.
    places: Vec<(PathBuf, PathBuf)>,
    /// How much has been copied from behind links, which share one limit.
    linked_files: usize,
    linked_bytes: u64,
    /// The targets of the links that the copy lacks.
    pub(super) left_out: BTreeSet<PathBuf>,
}

impl<'a> Copier<'a> {
    pub(super) fn new(original: &'a Original, source: &'a Path, folder: &'a Path) -> Self {
        let mut places = Vec::new();
        for part in &original.parts {
            let place = original.place(part, folder);
            places.push((Self::source_of(part, original, source), place.clone()));
            places.push((part.clone(), place));
        }
        Self { original, source, folder, places, linked_files: 0, linked_bytes: 0, left_out: BTreeSet::new() }
    }

    fn source_of(part: &Path, original: &Original, source: &Path) -> PathBuf {
        part.strip_prefix(&original.root).map_or_else(|_| part.to_owned(), |inner| normal(&source.join(inner)))
    }

    pub(super) fn copy_parts(&mut self) -> anyhow::Result<()> {
        let original = self.original;
        for part in &original.parts {
            let source = Self::source_of(part, original, self.source);
            // An older version may lack a part.
            if !source.exists() {
                continue;
            }
            let mut files = list(&source)?.files;
            // A folder above the project must not bring the project's present files into an older version.
            if !part.starts_with(&original.root) && self.source != original.root {
                files.retain(|file| !file.starts_with(&original.root));
            }
            self.copy_files(&files, &source, &original.place(part, self.folder))?;
        }
        Ok(())
    }

    /// Treats the links that git has checked out into the copy as if they had been copied.
    pub(super) fn confine_links(&mut self) -> anyhow::Result<()> {
        let root = self.original.place(&self.original.root, self.folder);
        let entries = WalkBuilder::new(&root).standard_filters(false).build().collect::<Result<Vec<_>, _>>()?;
        for place in entries.iter().filter(|entry| entry.path_is_symlink()).map(ignore::DirEntry::path) {
            let written = fs::read_link(place)?;
            if normal(&written).starts_with(self.folder) {
                continue;
            }
            let home = self.original.root.join(place.strip_prefix(&root)?);
            let is_installed = is_generated(place);
            remove(place)?;
            if !is_installed {
                self.copy_link(&home.with_file_name("").join(written), place)?;
            }
        }
        Ok(())
    }

    fn copy_files(&mut self, files: &[PathBuf], from: &Path, to: &Path) -> anyhow::Result<()> {
        for file in files {
            let place = normal(&to.join(file.strip_prefix(from)?));
            self.copy_entry(file, &place).with_context(|| format!("cannot copy {}", file.display()))?;
        }
        Ok(())
    }

    fn copy_entry(&mut self, file: &Path, place: &Path) -> io::Result<()> {
        if place.symlink_metadata().is_ok() {
            return Ok(());
        }
        let kind = file.symlink_metadata()?.file_type();
        if kind.is_dir() {
            return fs::create_dir_all(place);
        }
        fs::create_dir_all(place.with_file_name(""))?;
        if kind.is_symlink() {
            return self.copy_link(&file.with_file_name("").join(fs::read_link(file)?), place);
        }
        // Sockets and pipes belong to a running program.
        if kind.is_file() { copy_writable(file, place) } else { Ok(()) }
    }

    /// Puts at `place` a link to the copy of `target`, or else that copy itself.
    fn copy_link(&mut self, target: &Path, place: &Path) -> io::Result<()> {
        let real = dunce::canonicalize(target).unwrap_or_else(|_| normal(target));
        if let Some(copied) = self.place_of(&normal(target)).or_else(|| self.place_of(&real)) {
            return symlink(&copied, place);
        }
        let known = self.places.len();
        if self.copy_linked(&real, place).is_err() {
            self.places.truncate(known);
            remove(place)?;
            self.left_out.insert(real);
        }
        Ok(())
    }

    fn copy_linked(&mut self, real: &Path, place: &Path) -> anyhow::Result<()> {
        let is_above = self.original.root.starts_with(real) || self.folder.starts_with(real);
        ensure!(!is_above && (real.is_dir() || real.is_file()), "it is nothing that can be copied");
        let listing = list(real)?;
        self.linked_files += listing.files.len();
        self.linked_bytes += listing.bytes;
        ensure!(self.linked_files <= MAX_FILES && self.linked_bytes <= MAX_BYTES, "it is too much to copy");
        self.places.push((real.to_owned(), place.to_owned()));
        self.copy_files(&listing.files, real, place)
    }

    fn place_of(&self, path: &Path) -> Option<PathBuf> {
        self.places.iter().find_map(|(source, place)| Some(normal(&place.join(path.strip_prefix(source).ok()?))))
    }
}

/// Removes whatever is at `path`. Of a link, that is the link alone.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        // On Windows a link to a folder is removed as a folder is.
        Ok(_) => fs::remove_file(path).or_else(|error| fs::remove_dir(path).or(Err(error))),
        Err(_) => Ok(()),
    }
}

/// The copy is ours to patch and to relock, even if the original is read-only.
fn copy_writable(file: &Path, copy: &Path) -> io::Result<()> {
    fs::copy(file, copy)?;
    make_writable(copy)
}

/// Everything below `root` but installed dependencies, caches and version control.
pub(super) fn walk(root: &Path) -> WalkBuilder {
    let mut builder = WalkBuilder::new(root);
    builder.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        // Yarn keeps itself, its plugins and the project's patches there.
        entry.file_name() == ".yarn" || !is_generated(entry.path())
    });
    builder
}

/// What a copy of `root` holds. Ignored files such as `.env` are in it; ignored build output is not.
pub(super) fn list(root: &Path) -> anyhow::Result<Listing> {
    let in_repository = repository_root(root).is_some();
    let unignored = walk(root).git_ignore(true).require_git(in_repository).parents(in_repository).build();
    let unignored: BTreeSet<_> = unignored.flatten().take(MAX_FILES).map(ignore::DirEntry::into_path).collect();
    let tracked = std::cell::LazyCell::new(|| super::git::tracked(root));
    let is_output = |path: &Path| {
        let mut ignored = path.ancestors().take_while(|folder| *folder != root && !unignored.contains(*folder));
        path.extension().is_some_and(|end| end == "tsbuildinfo")
            || (ignored.any(is_output_folder) && !tracked.contains(path))
    };
    let (mut files, mut bytes) = (Vec::new(), 0);
    for entry in walk(root).build() {
        let entry = entry.with_context(|| format!("cannot list {}", root.display()))?;
        if !is_output(entry.path()) {
            bytes += entry.metadata().map_or(0, |metadata| metadata.len());
            files.push(entry.into_path());
        }
        ensure!(
            files.len() <= MAX_FILES && bytes <= MAX_BYTES,
            "{} holds more than {MAX_FILES} files or {} GB, which is too much to copy. Name the server's own folder \
             with --path, or compare with `analyze --save-snapshot` and `analyze --snapshot`",
            root.display(),
            MAX_BYTES >> 30
        );
    }
    Ok(Listing { files, bytes })
}

fn is_output_folder(folder: &Path) -> bool {
    // Python's usual `.gitignore` lists `lib` too, where it is more often source.
    let is_node_output = folder.ends_with("lib") && folder.with_file_name("package.json").is_file();
    is_node_output || OUTPUT_FOLDERS.iter().any(|name| folder.ends_with(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::Workspace;

    fn copied(files: &[(&str, &str)], path: &str) -> Vec<String> {
        let (source, _) = Workspace::of(files);
        let original = {
            let root = source.path().join(path).canonicalize().unwrap();
            Original::of(&root, vec![root.clone()]).unwrap()
        };
        let folder = tempfile::tempdir().unwrap();
        Copier::new(&original, &original.root, folder.path()).copy_parts().unwrap();
        let top = original.place(&original.top, folder.path());
        let files = WalkBuilder::new(&top).standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten();
        files
            .filter(|entry| entry.path().is_file())
            .map(|entry| entry.path().strip_prefix(&top).unwrap().display().to_string())
            .collect()
    }

    #[test]
    fn settings_are_copied_but_not_what_was_installed_or_built() {
        let files = [
            (".gitignore", ".env\ndist\n"),
            (".env", ""),
            ("build/by-hand.js", ""),
            ("dist/index.js", ""),
            ("env/pyvenv.cfg", ""),
            ("node_modules/a/index.js", ""),
            ("tsconfig.tsbuildinfo", ""),
            ("vendor/modules.txt", ""),
        ];
        assert_eq!(copied(&files, "."), [".env", ".gitignore", "build/by-hand.js", "vendor/modules.txt"]);
    }

    #[test]
    fn what_a_manifest_names_outside_the_project_comes_along() {
        let files = [
            ("base.json", ""),
            ("lib/package.json", r#"{"dependencies":{"deep":"file:../deep"}}"#),
            ("deep/package.json", "{}"),
            ("other/package.json", "{}"),
            ("server/package.json", r#"{"dependencies":{"lib":"file:../lib"}}"#),
            ("server/tsconfig.json", r#"{"extends":"../base.json","compilerOptions":{"rootDir":"../"}}"#),
        ];
        let expected =
            ["base.json", "deep/package.json", "lib/package.json", "server/package.json", "server/tsconfig.json"];
        assert_eq!(copied(&files, "server"), expected);
    }
}

//! Copies a project as a fresh checkout would hold it, with its local settings and what it refers to outside itself.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use ignore::WalkBuilder;

use crate::workspace::{Project, is_generated, repository_root};

const MAX_FILES: usize = 200_000;
const MAX_BYTES: u64 = 2 << 30;
const MAX_NEIGHBOURS: usize = 100;

/// Left out when git ignores them: a stale build would stand in for the source that is under test.
const OUTPUT_FOLDERS: [&str; 3] = ["dist", "build", "out"];
/// The files that can name a path outside the project, by how their names start.
const REFERRING_FILES: [&str; 7] =
    ["package.json", "tsconfig", "pnpm-workspace", "pyproject.toml", "requirements", "go.mod", "go.work"];

/// The folders and files of the user's that a copy is made of. All paths are absolute and canonical.
pub(super) struct Original {
    pub(super) root: PathBuf,
    /// The root, and what its manifests name outside it.
    pub(super) parts: Vec<PathBuf>,
    /// The folder that holds all the parts.
    top: PathBuf,
}

impl Original {
    pub(super) fn of(project: &Project) -> anyhow::Result<Self> {
        let mut parts = vec![project.root.clone()];
        let mut searched = 0;
        while let Some(part) = parts.get(searched).filter(|_| searched < MAX_NEIGHBOURS) {
            for neighbour in list(part)?.iter().flat_map(|file| references(file)) {
                if !parts.iter().any(|part| neighbour.starts_with(part)) {
                    parts.push(neighbour);
                }
            }
            searched += 1;
        }
        let holds_all = |folder: &&Path| parts.iter().all(|part| part.starts_with(folder));
        let top = project.root.ancestors().find(holds_all).unwrap_or(&project.root).to_owned();
        Ok(Self { root: project.root.clone(), parts, top })
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        self.parts.iter().any(|part| path.starts_with(part))
    }

    /// Where `path` is in the copy made at `folder`. Folder names are kept, since some tools name things after them.
    pub(super) fn place(&self, path: &Path, folder: &Path) -> PathBuf {
        let base = self.top.parent().unwrap_or(&self.top);
        folder.join(path.strip_prefix(base).unwrap_or(path)).components().collect()
    }

    /// Copies every part into `folder`, taking the project's own files from `root`.
    pub(super) fn copy(&self, root: &Path, folder: &Path) -> anyhow::Result<()> {
        for part in &self.parts {
            let source = if *part == self.root { root } else { part };
            for file in list(source)? {
                let home: PathBuf = part.join(file.strip_prefix(source)?).components().collect();
                if *part == self.root || !home.starts_with(&self.root) {
                    self.copy_entry(&file, &home, folder).with_context(|| format!("cannot copy {}", file.display()))?;
                }
            }
        }
        Ok(())
    }

    fn copy_entry(&self, file: &Path, home: &Path, folder: &Path) -> io::Result<()> {
        let (copy, kind) = (self.place(home, folder), file.symlink_metadata()?.file_type());
        fs::create_dir_all(if kind.is_dir() { &copy } else { copy.parent().unwrap_or(folder) })?;
        if kind.is_dir() || copy.symlink_metadata().is_ok() {
            return Ok(());
        }
        if kind.is_symlink() {
            let target = normal(&home.parent().unwrap_or(home).join(fs::read_link(file)?));
            if self.holds(&target) {
                return link(&self.place(&target, folder), &copy);
            } else if !file.is_file() {
                return link(&target, &copy);
            }
        }
        // Sockets and pipes belong to a running program.
        if file.is_file() { copy_writable(file, &copy) } else { Ok(()) }
    }
}

#[cfg(unix)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::Error::other("symbolic links are copied only on Unix"))
}

/// The copy is ours to patch and to relock, even if the original is read-only.
fn copy_writable(file: &Path, copy: &Path) -> io::Result<()> {
    fs::copy(file, copy)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(copy, fs::Permissions::from_mode(copy.metadata()?.permissions().mode() | 0o200))?;
    }
    Ok(())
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
fn list(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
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
    Ok(files)
}

fn is_output_folder(folder: &Path) -> bool {
    // Python's usual `.gitignore` lists `lib` too, where it is more often source.
    let is_node_output = folder.ends_with("lib") && folder.with_file_name("package.json").is_file();
    is_node_output || OUTPUT_FOLDERS.iter().any(|name| folder.ends_with(name))
}

/// What a manifest names with a path that starts with `../`, such as `file:../lib` or a Go `replace`.
fn references(file: &Path) -> Vec<PathBuf> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    if !REFERRING_FILES.iter().any(|start| name.starts_with(start)) || !file.is_file() {
        return Vec::new();
    }
    let text = crate::workspace::read(file).unwrap_or_default();
    let words =
        text.split(|c: char| c.is_whitespace() || "\"':=,[]*".contains(c)).filter(|word| word.starts_with("../"));
    let found = words.filter_map(|word| file.parent()?.join(word).canonicalize().ok());
    // A folder above this one is a dependency only if it is a package; otherwise it is an output or a search path.
    let is_package =
        |folder: &Path| ["package.json", "pyproject.toml", "go.mod"].iter().any(|name| folder.join(name).is_file());
    found
        .filter(|path| {
            !path.ancestors().any(|path| path.ends_with("node_modules"))
                && (!file.starts_with(path) || is_package(path))
        })
        .collect()
}

/// `path` with `.` and `..` resolved by their spelling, since it may not exist yet.
pub(super) fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut normal, component| {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
        normal
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::Workspace;

    fn copied(files: &[(&str, &str)], path: &str) -> Vec<String> {
        let (source, _) = Workspace::of(files);
        let original = Original::of(&Project::around(&source.path().join(path)).unwrap()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        original.copy(&original.root, folder.path()).unwrap();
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

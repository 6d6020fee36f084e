//! Which of the user's folders and files a copy is made of, and where each stands in it.

use std::fs;
use std::path::{Path, PathBuf};

use super::copy::list;
use crate::workspace::repository_root;

const MAX_NEIGHBOURS: usize = 100;

/// The files that can name a path outside the project, by how their names start.
const REFERRING_FILES: [&str; 7] =
    ["package.json", "tsconfig", "pnpm-workspace", "pyproject.toml", "requirements", "go.mod", "go.work"];

/// The settings that tools look for in every folder above a file, by how their names start.
const INHERITED_FILES: [&str; 6] =
    [".editorconfig", ".prettierrc", "prettier.config.", "biome.json", "ruff.toml", ".ruff.toml"];

/// The folders and files of the user's that a copy is made of. All paths are absolute and canonical.
pub(super) struct Original {
    pub(super) root: PathBuf,
    /// The root or the packages of it that are needed, and what their manifests name outside them.
    pub(super) parts: Vec<PathBuf>,
    /// The folder that holds all the parts.
    pub(super) top: PathBuf,
}

impl Original {
    /// The project at `root` with nothing around it.
    pub(super) fn alone(root: &Path) -> Self {
        Self { root: root.to_owned(), parts: vec![root.to_owned()], top: root.to_owned() }
    }

    /// What is `needed` of the project at `root`, and all that this refers to or inherits.
    pub(super) fn of(root: &Path, mut needed: Vec<PathBuf>) -> anyhow::Result<Self> {
        let inherited: Vec<_> = needed.iter().flat_map(|part| inherited_settings(part, root)).collect();
        needed.extend(inherited);
        needed.sort();
        let mut parts: Vec<PathBuf> = Vec::new();
        for part in needed {
            if !parts.iter().any(|known| part.starts_with(known)) {
                parts.push(part);
            }
        }
        let mut searched = 0;
        while let Some(part) = parts.get(searched).filter(|_| searched < MAX_NEIGHBOURS) {
            for neighbour in list(part)?.files.iter().flat_map(|file| references(file)) {
                if !parts.iter().any(|part| neighbour.starts_with(part)) {
                    parts.push(neighbour);
                }
            }
            searched += 1;
        }
        let holds_all = |folder: &&Path| parts.iter().all(|part| part.starts_with(folder));
        let top = root.ancestors().find(holds_all).unwrap_or(root).to_owned();
        Ok(Self { root: root.to_owned(), parts, top })
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        self.parts.iter().any(|part| path.starts_with(part))
    }

    /// Where `path` is in the copy made at `folder`. Folder names are kept, since some tools name things after them.
    pub(super) fn place(&self, path: &Path, folder: &Path) -> PathBuf {
        let base = self.top.parent().unwrap_or(&self.top);
        folder.join(path.strip_prefix(base).unwrap_or(path)).components().collect()
    }
}

/// The settings of formatters and linters that apply to `part` from the folders above it.
fn inherited_settings(part: &Path, root: &Path) -> Vec<PathBuf> {
    let top = repository_root(root).unwrap_or(root);
    let above = part.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    let is_setting = |entry: &fs::DirEntry| {
        entry.path().is_file()
            && INHERITED_FILES.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
    };
    let entries = above.flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
    entries.filter(is_setting).map(|entry| entry.path()).collect()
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
    let found = words.filter_map(|word| dunce::canonicalize(file.parent()?.join(word)).ok());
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

//! Finds the project around a path, so that naming a subfolder never splits a package.

use std::fs;
use std::path::Path;

pub(super) const MANIFESTS: &[&str] = &[
    "package.json",
    "deno.json",
    "deno.jsonc",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "requirements.txt",
    "go.mod",
];

/// A file that makes its folder the root of several packages, when it holds this text.
const WORKSPACE_MARKS: &[(&str, &str)] = &[
    ("package.json", "\"workspaces\""),
    ("pnpm-workspace.yaml", ""),
    ("deno.json", "\"workspace\""),
    ("deno.jsonc", "\"workspace\""),
    ("pyproject.toml", "[tool.uv.workspace]"),
    ("go.work", ""),
];

pub(super) fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

/// The nearest package folder at or above `folder`, if there is one.
pub(super) fn package_folder(folder: &Path) -> Option<&Path> {
    project_folders(folder).find(|folder| has_manifest(folder))
}

/// The nearest workspace root at or above `folder`.
pub(super) fn workspace_folder(folder: &Path) -> Option<&Path> {
    let marks = |folder: &Path, (name, text): &(&str, &str)| {
        let path = folder.join(name);
        path.is_file() && fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
    };
    project_folders(folder).find(|folder| WORKSPACE_MARKS.iter().any(|mark| marks(folder, mark)))
}

/// `folder` and those above it that can belong to the same project. A stray manifest in the home or
/// temporary folder does not make everything below it one package.
fn project_folders(folder: &Path) -> impl Iterator<Item = &Path> {
    let shared =
        [std::env::home_dir(), Some(std::env::temp_dir())].map(|path| path.and_then(|path| path.canonicalize().ok()));
    std::iter::successors(Some(folder), move |folder| {
        let parent = folder.parent().filter(|_| !folder.join(".git").exists())?;
        let outside = parent.parent().is_none() || shared.iter().flatten().any(|shared| shared == parent);
        (!outside && !super::walk::is_foreign(parent)).then_some(parent)
    })
}

/// The top folder of the git repository that holds `path`.
pub(crate) fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

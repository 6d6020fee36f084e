//! Finds the project around a path, so that naming a subfolder never splits a package.

use std::path::Path;

use crate::syntax::Language;

const SCRIPT_MANIFESTS: &[&str] = &["package.json", "deno.json", "deno.jsonc"];
const PYTHON_MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt"];
const GO_MANIFESTS: &[&str] = &["go.mod"];

/// A file that makes its folder the root of several packages, when it holds this text.
const WORKSPACE_MARKS: &[(&str, &str)] = &[
    ("package.json", "\"workspaces\""),
    ("pnpm-workspace.yaml", ""),
    ("deno.json", "\"workspace\""),
    ("deno.jsonc", "\"workspace\""),
    ("pyproject.toml", "[tool.uv.workspace]"),
    ("go.work", ""),
];

/// The names of the files that make a folder a package, in one language or in any.
pub(super) fn manifests(language: Option<Language>) -> impl Iterator<Item = &'static str> {
    let lists: &[&[&str]] = match language {
        Some(Language::TypeScript | Language::Tsx) => &[SCRIPT_MANIFESTS],
        Some(Language::Python) => &[PYTHON_MANIFESTS],
        Some(Language::Go) => &[GO_MANIFESTS],
        None => &[SCRIPT_MANIFESTS, PYTHON_MANIFESTS, GO_MANIFESTS],
    };
    lists.iter().copied().flatten().copied()
}

pub(super) fn is_manifest(name: &str) -> bool {
    manifests(None).any(|manifest| manifest == name)
}

pub(super) fn has_manifest(folder: &Path) -> bool {
    manifests(None).any(|name| folder.join(name).is_file())
}

pub(super) fn has_manifest_of(language: Language, folder: &Path) -> bool {
    manifests(Some(language)).any(|name| folder.join(name).is_file())
}

/// The nearest package folder at or above `folder`, if there is one.
pub(super) fn package_folder(folder: &Path) -> Option<&Path> {
    project_folders(folder).find(|folder| has_manifest(folder))
}

/// The nearest workspace root at or above `folder`.
pub(super) fn workspace_folder(folder: &Path) -> Option<&Path> {
    let marks = |folder: &Path, (name, text): &(&str, &str)| {
        let path = folder.join(name);
        path.is_file() && super::read(&path).is_ok_and(|found| found.contains(text))
    };
    project_folders(folder).find(|folder| WORKSPACE_MARKS.iter().any(|mark| marks(folder, mark)))
}

/// `folder` and those above it that can belong to the same project. A stray manifest in the home or
/// temporary folder does not make everything below it one package.
fn project_folders(folder: &Path) -> impl Iterator<Item = &Path> {
    let shared = [std::env::home_dir(), Some(std::env::temp_dir())]
        .map(|path| path.and_then(|path| dunce::canonicalize(path).ok()));
    std::iter::successors(Some(folder), move |folder| {
        if folder.join(".git").exists() {
            return None;
        }
        let parent = folder.parent()?;
        let outside = parent.parent().is_none() || shared.iter().flatten().any(|shared| shared == parent);
        (!outside && !super::walk::is_foreign(parent)).then_some(parent)
    })
}

/// The top folder of the git repository that holds `path`.
pub(crate) fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

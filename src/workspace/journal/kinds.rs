//! The kinds of file that a migration writes. Recovery touches no other.

use std::path::Path;

use crate::syntax::Language;
use crate::workspace::{file, is_generated, paths};

/// The ends of the names of lock files, which a first install creates.
const LOCK_FILES: &[&str] =
    &[".lock", ".lockb", "-lock.json", "-lock.yaml", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "pylock.toml"];

/// The ends of the names of manifests, build settings and the snapshots of tests, which are edited and never created.
const SETTINGS: &[&str] = &[
    ".json",
    ".jsonc",
    ".toml",
    ".yaml",
    ".yml",
    ".cfg",
    ".txt",
    ".in",
    ".pip",
    ".ini",
    ".spec",
    ".snap",
    ".golden",
    ".nvmrc",
    "-version",
    ".tool-versions",
    "go.mod",
    "go.work",
    "Pipfile",
];

/// A name may have more before or after these, as in `Dockerfile.dev` and `api.dockerfile`.
const IMAGE_FILES: &[&str] = &["dockerfile", "containerfile", "dockerignore"];

/// Whether a migration could edit the file at `path` below `folder`, or create it when `is_new`.
pub(super) fn is_written(folder: &Path, path: &str, is_new: bool) -> bool {
    let mut folders = paths::ancestors(paths::parent(path)).filter(|inner| !inner.is_empty());
    if folders.any(|inner| is_generated(&folder.join(inner))) {
        return false;
    }
    let name = paths::file_name(path);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if Language::of_path(name).is_some() || ends_in(LOCK_FILES) {
        return true;
    }
    let is_image_file = name.to_ascii_lowercase().split(['.', '-', '_']).any(|word| IMAGE_FILES.contains(&word));
    !is_new && (ends_in(SETTINGS) || is_image_file || file::script_language(folder, path).is_some())
}

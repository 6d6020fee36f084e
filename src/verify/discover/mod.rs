//! Finds out how a package's server is started, and which transports it speaks.
//!
//! The manifest and the source only suggest commands. One counts once the old server has answered under it.

mod commands;
mod hints;
mod probe;
mod routes;

pub(super) use commands::commands;
pub(super) use hints::Hints;
pub(super) use routes::{Route, find};

use crate::patch::{Ecosystem, Package};
use crate::syntax::Language;
use crate::workspace::{File, Workspace, paths};

/// Folders whose programs are not the package's server.
const ASIDE_FOLDERS: [&str; 9] =
    ["test", "tests", "__tests__", "e2e", "example", "examples", "scripts", "testdata", "fixtures"];

/// The source files of `package` itself, without its tests and examples.
pub(super) fn sources<'w>(workspace: &'w Workspace, package: &Package) -> Vec<&'w File> {
    if let Some(script) = workspace.file(&package.path) {
        return vec![script];
    }
    let is_own = |file: &&File| {
        let (inner, name) = (paths::relative(&package.path, file.folder()), file.name());
        let is_test =
            name.starts_with("test_") || ["_test.", ".test.", ".spec."].iter().any(|mark| name.contains(mark));
        ecosystem_of(file.path()) == Some(package.ecosystem)
            && file.language().is_some()
            && !is_test
            && !inner.split('/').any(|folder| ASIDE_FOLDERS.contains(&folder))
            && paths::is_within(&package.path, workspace.package_folder_of(file))
    };
    workspace.files_under(&package.path).iter().filter(is_own).collect()
}

/// The ecosystem that a source file or a manifest belongs to.
pub(super) fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    match (Language::of_path(path), paths::file_name(path)) {
        (Some(Language::TypeScript | Language::Tsx), _) | (_, "package.json" | "deno.json") => Some(Ecosystem::Npm),
        (Some(Language::Python), _) | (_, "pyproject.toml" | "requirements.txt") => Some(Ecosystem::Pypi),
        (Some(Language::Go), _) | (_, "go.mod") => Some(Ecosystem::Go),
        _ => None,
    }
}

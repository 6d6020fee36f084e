//! The files around a package that say how it is built, run and tested: images, CI, version managers and tests.
//!
//! `FROM golang:1.23-alpine` becomes `FROM golang:1.25-alpine`. A pin that takes a choice to raise is only named.

mod header_tests;
mod pins;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

pub(crate) use header_tests::Extended;
use regex::Regex;
use serde::Deserialize;

use super::facts;
use super::model::rules::RUNTIME_TOO_OLD;
use super::model::{Draft, Ecosystem};
use crate::edit::Edit;
use crate::finding::Finding;
use crate::workspace::{File, Workspace, paths};

static RUNTIMES: LazyLock<BTreeMap<String, Runtime>> =
    LazyLock::new(|| facts::load(include_str!("../../../queries/runtimes.toml")));

const CI_FOLDERS: [&str; 3] = [".github/workflows", ".github/actions", ".circleci"];
const SETTINGS_FILES: [&str; 6] =
    [".tool-versions", "mise.toml", ".mise.toml", ".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml"];

/// `queries/runtimes.toml` describes each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Runtime {
    name: String,
    images: Vec<String>,
    words: Vec<String>,
    version_files: Vec<String>,
    manifests: Vec<String>,
    oldest: Vec<u64>,
    #[serde(skip)]
    pattern: OnceLock<Option<Regex>>,
}

/// Raises each pin of the package in `folder` that is below `floor`, such as "3.10", or else names it.
pub(crate) fn raise_runtime(workspace: &Workspace, folder: &str, ecosystem: Ecosystem, floor: &str, draft: &mut Draft) {
    let runtime = match ecosystem {
        Ecosystem::Npm => &RUNTIMES["node"],
        Ecosystem::Pypi => &RUNTIMES["python"],
        Ecosystem::Go => &RUNTIMES["go"],
        Ecosystem::Other(_) => return,
    };
    let may_pin =
        |file: &&File| configures_a_build(file) || runtime.version_files.iter().any(|name| name == file.name());
    for file in workspace.files_under(folder).iter().filter(may_pin) {
        if !is_in_nested_package(workspace, file, folder, runtime) {
            raise_in(file, runtime, floor, true, draft);
        }
    }
    for file in shared_files(workspace, folder, runtime).into_iter().filter(may_pin) {
        raise_in(file, runtime, floor, false, draft);
    }
}

/// Whether this is a Dockerfile, a compose file, a CI file or the settings of a version manager.
pub(crate) fn configures_a_build(file: &File) -> bool {
    if file.language().is_some() {
        return false;
    }
    let name = file.name().to_ascii_lowercase();
    let has_word = |words: &[&str]| name.split(['.', '-', '_']).any(|word| words.contains(&word));
    let is_yaml = name.ends_with(".yml") || name.ends_with(".yaml");
    let is_prose = name.ends_with(".md") || name.ends_with(".dockerignore");
    let is_in_ci_folder =
        paths::ancestors(file.folder()).any(|folder| CI_FOLDERS.iter().any(|ci| folder.ends_with(ci)));
    (has_word(&["dockerfile", "containerfile"]) && !is_prose)
        || (is_yaml && (has_word(&["compose"]) || is_in_ci_folder))
        || SETTINGS_FILES.contains(&name.as_str())
}

fn is_in_nested_package(workspace: &Workspace, file: &File, folder: &str, runtime: &Runtime) -> bool {
    let mut between = paths::ancestors(file.folder()).take_while(|above| *above != folder);
    between.any(|above| runtime.manifests.iter().any(|name| workspace.file(&paths::join(above, name)).is_some()))
}

/// The files of the folders above the package, which may build it among others.
fn shared_files<'w>(workspace: &'w Workspace, folder: &str, runtime: &Runtime) -> Vec<&'w File> {
    let mut files = Vec::new();
    for above in paths::ancestors(folder).skip(1) {
        files.extend(CI_FOLDERS.iter().flat_map(|ci| workspace.files_under(&paths::join(above, ci))));
        let names =
            SETTINGS_FILES.into_iter().chain(["Dockerfile"]).chain(runtime.version_files.iter().map(String::as_str));
        files.extend(names.filter_map(|name| workspace.file(&paths::join(above, name))));
    }
    files
}

fn raise_in(file: &File, runtime: &Runtime, floor: &str, is_own: bool, draft: &mut Draft) {
    let name = &runtime.name;
    for pin in pins::find(file, runtime).into_iter().filter(|pin| pin.is_below(floor)) {
        let message = format!("This names {name} {}, and the new SDK needs {name} {floor}.", pin.version);
        let finding = Finding::in_source(&RUNTIME_TOO_OLD, file.location(pin.range.clone()), message);
        let obstacle = if is_own { pin.obstacle } else { Some("other packages may be built with it too") };
        if let Some(obstacle) = obstacle {
            draft.report(finding.remediation(format!("Raise it to {floor} or later by hand, because {obstacle}.")));
        } else if let Some(fix) = draft.try_fix(finding) {
            draft.edit(file.path(), [Edit::replace(pin.range.clone(), pin.raised_to(floor)).fixing(fix)]);
        }
    }
}

//! Temporary projects to patch, install, build and run.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::run::{Output, binary, command, run};
use super::{sdk, testdata};

/// File contents by relative path.
pub(crate) type Tree = BTreeMap<String, Vec<u8>>;

/// A folder outside any repository, removed when dropped.
pub(crate) struct Project(tempfile::TempDir);

impl Project {
    /// A project made of `(path, text)` pairs.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let entry = |&(path, text): &(&str, &str)| (path.to_owned(), text.as_bytes().to_vec());
        Self::from_tree(&files.iter().map(entry).collect())
    }

    /// A copy of a folder below `testdata/`.
    pub(crate) fn from_testdata(relative: &str) -> Self {
        Self::from_tree(&read_tree(&testdata(relative)))
    }

    pub(crate) fn from_tree(files: &Tree) -> Self {
        let folder = tempfile::Builder::new().prefix("project-").tempdir();
        let project = Self(folder.expect("create a project"));
        write_tree(project.root(), files);
        project
    }

    pub(crate) fn root(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    #[track_caller]
    pub(crate) fn read(&self, relative: &str) -> String {
        match fs::read_to_string(self.path(relative)) {
            Ok(text) => text,
            Err(error) => panic!("cannot read {relative}: {error}"),
        }
    }

    pub(crate) fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        write_file(&self.path(relative), contents.as_ref());
    }

    /// Every file as it is now, without installed dependencies.
    pub(crate) fn tree(&self) -> Tree {
        read_tree(self.root())
    }

    /// Runs the binary in the project's folder.
    pub(crate) fn mcp_migrate(&self, args: &[&str]) -> Output {
        run(binary().args(args).current_dir(self.root()))
    }

    /// Runs `patch --path . --format json` with further flags.
    pub(crate) fn patch(&self, flags: &[&str]) -> Output {
        self.mcp_migrate(&[&["patch", "--path", ".", "--format", "json"], flags].concat())
    }

    /// A command that will run in the project's folder.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Command {
        let mut command = command(program, args);
        command.current_dir(self.root()).env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }

    /// Points `node_modules` at a cached install of these `name@range` packages.
    pub(crate) fn link_node_modules(&self, packages: &[&str]) {
        let link = self.path("node_modules");
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(sdk::node_modules(packages), link).expect("link node_modules");
    }

    /// Installs exactly what `package.json` declares now, so a missing dependency shows.
    pub(crate) fn install_npm(&self) {
        let manifest: Value = serde_json::from_str(&self.read("package.json")).expect("package.json");
        let mut packages: Vec<String> = ["dependencies", "devDependencies"]
            .iter()
            .filter_map(|section| manifest[section].as_object())
            .flatten()
            .map(|(name, range)| sdk::pinned_npm(name, range.as_str().unwrap_or("*")))
            .collect();
        packages.sort();
        self.link_node_modules(&packages.iter().map(String::as_str).collect::<Vec<_>>());
    }

    /// An interpreter with what `pyproject.toml` or `requirements.txt` declares now, and `pins`.
    pub(crate) fn install_python(&self, pins: &[&str]) -> PathBuf {
        let declared: Vec<String> = if self.path("pyproject.toml").exists() {
            let manifest: Value = toml_edit::de::from_str(&self.read("pyproject.toml")).expect("TOML");
            serde_json::from_value(manifest["project"]["dependencies"].clone()).expect("dependencies")
        } else {
            let code = |line: &str| line.split('#').next().unwrap_or_default().trim().to_owned();
            self.read("requirements.txt").lines().map(code).filter(|line| !line.is_empty()).collect()
        };
        let declared = declared.iter().map(String::as_str);
        sdk::python(&declared.chain(pins.iter().copied()).collect::<Vec<_>>())
    }

    /// Tidies, vets and builds a copy of the Go module as it is now, and returns the program.
    pub(crate) fn build_go(&self, package: &str) -> PathBuf {
        sdk::go_build(&self.tree(), package)
    }
}

/// The files below `root`. Links are left out.
pub(crate) fn read_tree(root: &Path) -> Tree {
    assert!(root.is_dir(), "{} is not a folder", root.display());
    let mut tree = Tree::new();
    for entry in ignore::WalkBuilder::new(root).standard_filters(false).build() {
        let entry = entry.expect("walk a tree");
        if entry.file_type().is_some_and(|kind| kind.is_file()) {
            let relative = entry.path().strip_prefix(root).expect("a path below the root");
            let bytes = fs::read(entry.path()).expect("read a file");
            tree.insert(relative.to_string_lossy().into_owned(), bytes);
        }
    }
    tree
}

pub(crate) fn write_tree(root: &Path, files: &Tree) {
    for (relative, bytes) in files {
        write_file(&root.join(relative), bytes);
    }
}

fn write_file(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().expect("a file in a folder")).expect("create a folder");
    fs::write(path, bytes).expect("write a file");
}

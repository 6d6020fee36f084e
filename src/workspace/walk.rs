//! Lists a project's own files: no dependencies, no build output, no symbolic links.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};

use ignore::WalkBuilder;

use super::{file, journal, paths, root};
use crate::syntax::Language;

/// Never a project's own source, wherever they stand.
const FOREIGN_FOLDERS: &[&str] = &[
    "node_modules",
    "bower_components",
    "jspm_packages",
    "site-packages",
    "dist-packages",
    "__pypackages__",
    "__pycache__",
    ".git",
    ".hg",
    ".svn",
    ".jj",
    ".venv",
    ".tox",
    ".nox",
    ".eggs",
    ".yarn",
    ".pnpm-store",
    ".cache",
    ".gradle",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".vercel",
    ".wrangler",
];

/// A folder with one of these in it is an installed environment, a cache or vendored code.
const FOREIGN_MARKS: &[&str] = &["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// Vendored code beside a manifest. Deeper down the name can be a part of the application.
const VENDOR_FOLDERS: &[&str] = &["vendor", "vendored", "third_party", "third-party"];

/// Generated when a pattern ignores them, even where they are committed too.
const OUTPUT_FOLDERS: &[&str] = &["dist", "build", "out"];

#[derive(Default)]
pub(super) struct Listing {
    pub(super) files: BTreeSet<String>,
    /// Folders and names that could not be listed.
    pub(super) problems: BTreeSet<String>,
    /// Folders with a journal, which is looked for by name since git may ignore it.
    pub(super) interrupted: BTreeSet<String>,
}

pub(super) fn is_foreign(folder: &Path) -> bool {
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_vendored = || {
        let beside = |parent: &Path| {
            root::has_manifest(parent)
                || ["go.work", "composer.json", "Gemfile", "Cargo.toml"].iter().any(|name| parent.join(name).exists())
        };
        folder.parent().is_some_and(beside) || folder.join("modules.txt").exists()
    };
    is_generated(folder) || name == "_vendor" || (VENDOR_FOLDERS.contains(&name) && is_vendored())
}

/// Whether a tool made `folder`: installed dependencies, a cache, or version control's own files.
pub(crate) fn is_generated(folder: &Path) -> bool {
    FOREIGN_FOLDERS.iter().any(|name| folder.ends_with(name))
        || FOREIGN_MARKS.iter().any(|mark| folder.join(mark).exists())
}

impl Listing {
    /// Adds the files at or below `start`, by their paths from `root`.
    pub(super) fn add(&mut self, root: &Path, start: &Path) {
        // An unpacked archive has no repository, yet its own `.gitignore` still tells what is generated.
        let in_repository = super::repository_root(start).is_some();
        let walk = WalkBuilder::new(start)
            .hidden(false)
            .git_global(false)
            .require_git(in_repository)
            .parents(in_repository)
            .filter_entry(|entry| !entry.file_type().is_some_and(|kind| kind.is_dir()) || !is_foreign(entry.path()))
            .build();
        for entry in walk {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => self.add_file(root, entry.path()),
                Ok(entry) if entry.path().join(journal::FILE_NAME).is_file() && !entry.path_is_symlink() => {
                    self.interrupted.insert(super::from_root(root, entry.path()));
                }
                Err(error) if error.is_io() => drop(self.problems.insert(error.to_string())),
                _ => {}
            }
        }
        if in_repository && start.is_dir() {
            self.add_tracked_despite_patterns(root, start);
        }
    }

    /// Git does not ignore a file that it tracks, as when a stock `lib/` pattern also matches `src/lib/`.
    fn add_tracked_despite_patterns(&mut self, root: &Path, start: &Path) {
        // A repository's own settings must not get to run a program.
        let arguments = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
        let Ok(listed) = Command::new("git").args(arguments).current_dir(start).stdin(Stdio::null()).output() else {
            return;
        };
        for name in String::from_utf8_lossy(&listed.stdout).split_terminator('\0') {
            let is_skipped = |folder: &str| {
                let path = start.join(folder);
                OUTPUT_FOLDERS.contains(&paths::file_name(folder)) || path.is_symlink() || is_foreign(&path)
            };
            if start.join(name).is_file()
                && !paths::ancestors(name).any(|folder| !folder.is_empty() && is_skipped(folder))
            {
                self.add_file(root, &start.join(name));
            }
        }
    }

    fn add_file(&mut self, root: &Path, path: &Path) {
        let relative = path.strip_prefix(root).unwrap_or(path);
        match relative.to_str() {
            Some(name) => drop(self.files.insert(name.replace(std::path::MAIN_SEPARATOR, "/"))),
            None if Language::of_path(&relative.to_string_lossy()).is_some() => {
                self.problems.insert(format!("{}: the name is not valid UTF-8", relative.display()));
            }
            None => {}
        }
    }

    /// Drops each tsconfig `outDir`, unless the sources are absent: a published package may hold only its output.
    pub(super) fn drop_compiler_output(&mut self, root: &Path, scope: &str) {
        let is_config = |path: &&String| paths::file_name(path).starts_with("tsconfig") && path.ends_with(".json");
        let is_typescript = |path: &String| {
            [".ts", ".tsx", ".mts", ".cts"].iter().any(|end| path.ends_with(end)) && !path.contains(".d.")
        };
        let mut generated = Vec::new();
        for config in self.files.iter().filter(is_config) {
            let folder = paths::parent(config);
            let Some(output) = out_dir(&root.join(config)).map(|output| paths::join(folder, &output)) else { continue };
            let named_by_user = paths::is_within(scope, &output);
            if !named_by_user
                && !paths::is_within(folder, &output)
                && self.within(folder).any(is_typescript)
                && !self.within(&output).any(is_typescript)
            {
                generated.extend(self.within(&output).cloned());
            }
        }
        for path in generated {
            self.files.remove(&path);
        }
    }

    fn within(&self, folder: &str) -> impl Iterator<Item = &String> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files.range(prefix.clone()..).take_while(move |path| path.starts_with(&prefix))
    }
}

fn out_dir(config: &Path) -> Option<String> {
    let text = file::read_text(config).ok()?;
    let value: serde_json::Value = jsonc_parser::parse_to_serde_value(text.as_str(), &Default::default()).ok()?;
    Some(value.pointer("/compilerOptions/outDir")?.as_str()?.to_owned())
}

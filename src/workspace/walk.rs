//! Lists a project's own files: no dependencies and no build output.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::{DirEntry, WalkBuilder};

use super::{Unread, file, from_root, journal, paths, root};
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
pub(super) const OUTPUT_FOLDERS: &[&str] = &["dist", "build", "out"];

/// A link or a relative path can lead anywhere, so a folder outside the project is searched only this far.
const MAX_OUTSIDE_ENTRIES: usize = 50_000;

#[derive(Default)]
pub(super) struct Listing {
    pub(super) files: BTreeSet<String>,
    /// Symbolic links that the walk met.
    pub(super) unfollowed: BTreeSet<String>,
    /// The path of each file that is read through a link, and where the file really is.
    pub(super) links: BTreeMap<String, String>,
    pub(super) unread: Vec<Unread>,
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

fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
}

/// The source files at or below `start`, without other packages; `None` when they cannot all be listed.
pub(super) fn sources_below(start: &Path) -> Option<Vec<PathBuf>> {
    let is_own = |entry: &DirEntry| is_file(entry) || !(is_foreign(entry.path()) || root::has_manifest(entry.path()));
    let mut walk =
        WalkBuilder::new(start).git_global(false).require_git(false).parents(false).filter_entry(is_own).build();
    let entries: Vec<DirEntry> = walk.by_ref().take(MAX_OUTSIDE_ENTRIES).collect::<Result<_, _>>().ok()?;
    if walk.next().is_some() {
        return None;
    }
    let is_source = |path: &PathBuf| Language::of_path(&path.to_string_lossy()).is_some() && path.is_file();
    Some(entries.into_iter().map(DirEntry::into_path).filter(is_source).collect())
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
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
                Ok(entry) if entry.path_is_symlink() || is_file(&entry) => {
                    self.add_file(root, entry.path(), entry.path_is_symlink())
                }
                Ok(entry) if entry.path().join(journal::FILE_NAME).is_file() => {
                    self.interrupted.insert(from_root(root, entry.path()));
                }
                Ok(_) => {}
                Err(error) => self.add_error(root, start, &error),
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
                && !paths::ancestors(paths::parent(name)).any(|folder| !folder.is_empty() && is_skipped(folder))
            {
                self.add_file(root, &start.join(name), start.join(name).is_symlink());
            }
        }
    }

    fn add_file(&mut self, root: &Path, path: &Path, is_link: bool) {
        let name = from_root(root, path);
        if path.strip_prefix(root).unwrap_or(path).to_str().is_none() {
            if Language::of_path(&name).is_some() {
                self.unread.push(Unread::error(&name, "has a name that is not valid UTF-8"));
            }
        } else if is_link {
            self.unfollowed.insert(name);
        } else {
            self.files.insert(name);
        }
    }

    /// A bad pattern in an ignore file is an error too, but it hides nothing.
    fn add_error(&mut self, root: &Path, start: &Path, error: &ignore::Error) {
        if let Some(cause) = error.io_error() {
            let path = from_root(root, path_of(error).unwrap_or(start));
            self.unread.push(Unread::error(&path, &format!("could not be listed: {}", cause.kind())));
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
    let text = file::read_text(config, None).ok()?;
    let value: serde_json::Value = jsonc_parser::parse_to_serde_value(text.as_str(), &Default::default()).ok()?;
    Some(value.pointer("/compilerOptions/outDir")?.as_str()?.to_owned())
}

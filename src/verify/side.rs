//! One of the two copies, and the environment that keeps its commands inside it.

use std::env;
use std::path::{Path, PathBuf};

use super::original::Original;
use crate::process::{Launch, program_at};
use crate::workspace::paths::slashed;

/// In the command, its environment and the calls: a folder that is empty at every start of the server.
pub(super) const SCRATCH: &str = "{tmp}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    Old,
    Migrated,
}

#[derive(Clone)]
pub(super) struct Side<'a> {
    pub(super) age: Age,
    pub(super) original: &'a Original,
    /// Holds the copy, and nothing else.
    pub(super) folder: PathBuf,
    pub(super) scratch: PathBuf,
    /// The copy's own programs, which come first on `PATH`.
    pub(super) programs: Vec<PathBuf>,
    pub(super) variables: Vec<(String, String)>,
}

impl<'a> Side<'a> {
    pub(super) fn new(age: Age, original: &'a Original, work: &Path) -> Self {
        let folder = work.join(if age == Age::Old { "before" } else { "after" });
        Self { age, original, folder, scratch: work.join("tmp"), programs: Vec::new(), variables: Vec::new() }
    }

    pub(super) fn name(&self) -> &'static str {
        if self.age == Age::Old { "old" } else { "migrated" }
    }

    /// The copy of the user's `path`.
    pub(super) fn place(&self, path: &Path) -> PathBuf {
        self.original.place(path, &self.folder)
    }

    pub(super) fn root(&self) -> PathBuf {
        self.place(&self.original.root)
    }

    pub(super) fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.variables.push((name.to_owned(), text(value.as_ref())));
    }

    /// `text` with each absolute path into the user's project leading into the copy instead.
    pub(super) fn redirect(&self, text: &str) -> String {
        // Windows takes either slash between folders.
        let spellings = |part: &PathBuf| [self::text, slashed].map(|spell| (spell(part), spell(&self.place(part))));
        let parts: Vec<_> = self.original.parts.iter().flat_map(spellings).collect();
        let continues_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let (mut redirected, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let starts_here = |(from, _): &&(String, String)| {
                !redirected.ends_with(continues_name)
                    && rest.strip_prefix(from).is_some_and(|after| !after.starts_with(continues_name))
            };
            let (length, replacement) = match parts.iter().find(starts_here) {
                Some((from, to)) => (from.len(), to.as_str()),
                None => (next.len_utf8(), &rest[..next.len_utf8()]),
            };
            redirected.push_str(replacement);
            rest = &rest[length..];
        }
        redirected.replace(SCRATCH, &self::text(&self.scratch))
    }

    /// `words` as a command that runs in `folder` of the copy, with the copy's environment.
    pub(super) fn command(&self, folder: &Path, words: impl IntoIterator<Item = impl Into<String>>) -> Launch {
        let inherited = env::vars_os().filter_map(|(name, value)| {
            let (name, value) = (name.into_string().ok()?, value.into_string().ok()?);
            Some((name, self.redirect(&value))).filter(|(_, redirected)| *redirected != value)
        });
        let path = env::join_paths(self.search_path()).unwrap_or_default().to_string_lossy().into_owned();
        // Python's sets would otherwise iterate in another order on every run.
        let fixed = [("PATH", path), ("PWD", text(folder)), ("PYTHONHASHSEED", "0".into()), ("NO_COLOR", "1".into())];
        // A server is started many times, and without its bytecode each start compiles every library again.
        let caches = ("PYTHONDONTWRITEBYTECODE", String::new());
        let fixed = fixed.into_iter().chain([caches]).map(|(name, value)| (name.to_owned(), value));
        let env = inherited.chain(fixed).chain(self.git_variables()).chain(self.variables.clone());
        Launch { cwd: Some(folder.to_owned()), env: env.collect(), ..Launch::new(words) }
    }

    /// Keeps an install script that sets up git hooks from finding a repository of the user's.
    fn git_variables(&self) -> Vec<(String, String)> {
        let mut variables = vec![("GIT_CEILING_DIRECTORIES".to_owned(), text(&self.folder))];
        // These are set when `verify` itself runs from a hook.
        for name in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            if env::var_os(name).is_some() {
                variables.push((name.to_owned(), text(&self.folder.join(name))));
            }
        }
        variables
    }

    /// A command line of the user's, run by the shell.
    pub(super) fn shell(&self, folder: &Path, script: &str) -> Launch {
        self.command(folder, Launch::shell(&self.redirect(script)).words())
    }

    /// The copy's programs, then the user's, less those installed in the project.
    fn search_path(&self) -> Vec<PathBuf> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let outside = env::split_paths(&inherited).filter(|folder| !self.original.holds(folder));
        self.programs.iter().cloned().chain(outside).collect()
    }

    /// Where the copy's commands would find `program`.
    pub(super) fn find(&self, program: &str) -> Option<PathBuf> {
        self.search_path().into_iter().find_map(|folder| program_at(&folder.join(program)))
    }
}

pub(super) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

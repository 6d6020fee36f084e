//! Which packages and files a run covers: the named path, `--include`, `--exclude` and `--package`.

use anyhow::Context;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::identity;
use crate::workspace::{Workspace, paths};

#[derive(Default)]
pub(crate) struct Filter {
    include: GlobSet,
    exclude: GlobSet,
    /// The configuration's patterns, and the absolute folder that they start at.
    configured: (GlobSet, String),
    packages: Vec<String>,
    /// The folder that the user's patterns start at, and the workspace's root; both absolute.
    origin: (String, String),
}

impl Filter {
    /// Patterns read as in `.gitignore`, from `origin` (an absolute path) or from the named path.
    pub(crate) fn new(
        include: &[String],
        exclude: &[String],
        packages: &[String],
        origin: &str,
        root: &str,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            include: compile(include).context("bad --include pattern")?,
            exclude: compile(exclude).context("bad --exclude pattern")?,
            configured: Default::default(),
            packages: packages.to_vec(),
            origin: (origin.to_owned(), root.to_owned()),
        })
    }

    /// Adds the `exclude` patterns of a configuration in `folder`, an absolute path.
    pub(crate) fn excluding(self, patterns: &[String], folder: &str) -> anyhow::Result<Self> {
        let patterns = compile(patterns).context("bad `exclude` pattern in the configuration")?;
        Ok(Self { configured: (patterns, folder.to_owned()), ..self })
    }

    pub(super) fn is_excluded(&self, workspace: &Workspace, path: &str) -> bool {
        let (configured, folder) = &self.configured;
        let root = || paths::slashed(workspace.root());
        self.matches(&self.exclude, workspace, path)
            || (!configured.is_empty() && configured.is_match(paths::relative(folder, &paths::join(&root(), path))))
    }

    /// Whether a file that belongs to no package is covered.
    pub(crate) fn covers_file(&self, workspace: &Workspace, path: &str) -> bool {
        let in_named_package = || paths::ancestors(path).any(|folder| self.is_named(workspace, folder));
        paths::is_within(path, workspace.scope())
            && !self.is_excluded(workspace, path)
            && (self.include.is_empty() || self.matches(&self.include, workspace, path))
            && (self.packages.is_empty() || in_named_package())
    }

    /// A package is covered whole as soon as any of it is.
    pub(super) fn covers_package(&self, workspace: &Workspace, path: &str) -> bool {
        let scope = workspace.scope();
        let holds_scope = paths::is_within(scope, path)
            && workspace.enclosing_package().is_none_or(|nearest| paths::is_within(path, nearest));
        let files = || workspace.files_under(path).iter().chain(workspace.file(path));
        let has_included_file = || files().any(|file| self.matches(&self.include, workspace, file.path()));
        (holds_scope || paths::is_within(path, scope))
            && (files().next().is_none() || !files().all(|file| self.is_excluded(workspace, file.path())))
            && (self.include.is_empty() || has_included_file())
            && (self.packages.is_empty() || self.is_named(workspace, path))
    }

    /// The first `--package` that is none of `folders`.
    pub(super) fn unknown_package(&self, workspace: &Workspace, folders: &[String]) -> Option<&str> {
        let is_known = |name: &&str| folders.iter().any(|folder| self.has_name(workspace, folder, name));
        self.packages.iter().map(String::as_str).find(|name| !is_known(name))
    }

    fn is_named(&self, workspace: &Workspace, folder: &str) -> bool {
        self.packages.iter().any(|name| self.has_name(workspace, folder, name))
    }

    fn has_name(&self, workspace: &Workspace, folder: &str, name: &str) -> bool {
        self.spellings(workspace, folder).contains(&paths::join("", &paths::slashed(name.as_ref())))
            || paths::file_name(folder) == name
            || identity::names(workspace, folder).iter().any(|own| own == name)
    }

    fn matches(&self, patterns: &GlobSet, workspace: &Workspace, path: &str) -> bool {
        !patterns.is_empty() && self.spellings(workspace, path).iter().any(|spelling| patterns.is_match(spelling))
    }

    /// `path` as seen from each place that a user would count from.
    fn spellings(&self, workspace: &Workspace, path: &str) -> Vec<String> {
        let (origin, root) = &self.origin;
        let seen = [paths::relative(workspace.scope(), path), paths::relative(origin, &paths::join(root, path))];
        seen.into_iter().filter(|seen| !seen.starts_with("..")).chain([path.to_owned()]).collect()
    }
}

fn compile(patterns: &[String]) -> anyhow::Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.iter().map(|pattern| paths::slashed(pattern.as_ref())) {
        let pattern = pattern.trim_end_matches('/');
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
        for below in ["", "/**"] {
            set.add(GlobBuilder::new(&format!("{anywhere}{pattern}{below}")).literal_separator(true).build()?);
        }
    }
    Ok(set.build()?)
}

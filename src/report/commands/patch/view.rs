//! Turns workspace paths into the ones that the user would type.

use crate::finding::{Finding, Source};
use crate::workspace::paths;

pub(crate) struct View {
    root: String,
    /// The folder that shown paths start from, when it is the current one. Otherwise they start from the root.
    current: Option<String>,
}

impl View {
    /// Counts from the current folder, unless a `concerned` path is outside it: `git apply` refuses `..`.
    pub(crate) fn new<'a>(root: String, current: String, mut concerned: impl Iterator<Item = &'a str>) -> Self {
        let is_below = |path: &str| !paths::relative(&current, &paths::join(&root, path)).starts_with("..");
        let is_usable = concerned.all(is_below);
        Self { current: is_usable.then_some(current), root }
    }

    /// The folder that shown paths start from, when it is not the current one.
    pub(in crate::report) fn foreign_base(&self) -> Option<&str> {
        self.current.is_none().then_some(&self.root)
    }

    pub(crate) fn show(&self, path: &str) -> String {
        let shown = match &self.current {
            Some(current) => paths::relative(current, &paths::join(&self.root, path)),
            None => path.to_owned(),
        };
        if shown.is_empty() { ".".to_owned() } else { shown }
    }

    pub(crate) fn relocate(&self, findings: &mut [Finding]) {
        for finding in findings {
            if let Source::Static(at) = &mut finding.source {
                at.path = self.show(&at.path);
            }
        }
    }

    /// A workspace path as a command in the current folder would name it.
    pub(super) fn argument(&self, path: &str) -> String {
        match self.current {
            Some(_) => self.show(path),
            None if path.is_empty() => self.root.clone(),
            None => format!("{}/{path}", self.root.trim_end_matches('/')),
        }
    }
}

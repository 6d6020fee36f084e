//! Runs a `legacy.scm`: the tree-sitter patterns for shapes that need no resolving.
//!
//! A blank line parts one pattern from the next. The lines above a pattern that start with `;;` are its settings, in TOML:
//!
//! ```scheme
//! ;; needs = ["McpAgent"]
//! ;; rule = "framework-holds-sdk"
//! ;; effect = "hold"
//! ;; message = "`{name}` serves only old clients."
//! ;; example = "class Notes extends McpAgent {}"
//! (extends_clause value: (identifier) @site (#eq? @site "McpAgent"))
//! ```
//!
//! With `shape = "name"` in place of a rule, a pattern reports nothing, and a rewrite asks for its sites by that name.

use std::ops::Range;

use serde::Deserialize;

use super::{Diagnosis, load};
use crate::patch::model::{Draft, unreadable};
use crate::syntax::LazyQuery;
use crate::workspace::{File, Unreadable};

/// Declare as `static LEGACY: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(include_str!("…/legacy.scm")))`.
pub(crate) struct Patterns(Vec<Pattern>);

struct Pattern {
    settings: Settings,
    query: LazyQuery,
}

#[derive(Deserialize)]
struct Settings {
    /// The pattern is compiled and run only for a file that has one of these texts.
    needs: Vec<String>,
    shape: Option<String>,
    #[serde(flatten)]
    diagnosis: Option<Diagnosis>,
    #[cfg(test)]
    example: String,
}

impl Patterns {
    pub(crate) fn new(source: &'static str) -> Self {
        let read = |block: &'static str| {
            let settings: Vec<&str> = block.lines().filter_map(|line| line.strip_prefix(";;")).collect();
            Pattern { settings: load(&settings.join("\n")), query: LazyQuery::new(block) }
        };
        Self(source.split("\n\n").filter(|block| block.contains(";;")).map(read).collect())
    }

    /// Reports what each pattern with a rule finds in `file`.
    pub(crate) fn report(&'static self, file: &File, draft: &mut Draft) {
        for pattern in &self.0 {
            let Some(diagnosis) = &pattern.settings.diagnosis else { continue };
            let sites = match pattern.sites(file) {
                Ok(sites) => sites,
                Err(why) => return draft.hold(unreadable(file, &why)),
            };
            for site in sites {
                let name = &file.text().unwrap_or_default()[site.clone()];
                diagnosis.effect.apply(diagnosis.finding(file.location(site), name), draft);
            }
        }
    }

    /// Where `file` has this shape.
    pub(crate) fn shape(&'static self, name: &str, file: &File) -> Result<Vec<Range<usize>>, Unreadable> {
        let mut sites = Vec::new();
        for pattern in self.0.iter().filter(|pattern| pattern.settings.shape.as_deref() == Some(name)) {
            sites.extend(pattern.sites(file)?);
        }
        Ok(sites)
    }

    /// Checks that each pattern compiles and finds its own example, in a file of this name that starts with `prelude`.
    #[cfg(test)]
    pub(crate) fn check_examples(&'static self, file_name: &str, prelude: &str) {
        assert!(!self.0.is_empty());
        for pattern in &self.0 {
            let Settings { example, shape, diagnosis, .. } = &pattern.settings;
            assert!(
                shape.is_some() != diagnosis.is_some(),
                "give either a shape, or a rule, effect and message: {example}"
            );
            let (_folder, workspace) =
                crate::workspace::Workspace::of(&[(file_name, &format!("{prelude}{example}\n"))]);
            assert!(!pattern.sites(&workspace.files()[0]).unwrap().is_empty(), "nothing is found in: {example}");
        }
    }
}

impl Pattern {
    /// The range of each node that is captured as `@site`.
    fn sites(&'static self, file: &File) -> Result<Vec<Range<usize>>, Unreadable> {
        if !self.settings.needs.iter().any(|text| file.contains(text)) {
            return Ok(Vec::new());
        }
        let (language, tree) = (file.language().ok_or(Unreadable::NotSource)?, file.parse()?);
        let matches = self.query.matches(language, tree.root_node(), file.text()?)?;
        Ok(matches.iter().filter_map(|found| found.get("site")).map(|site| site.byte_range()).collect())
    }
}

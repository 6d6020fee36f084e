//! What the user chose not to see. It is set aside and counted, never dropped.

use serde::Serialize;

use super::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Suppressor {
    /// An `ignore` comment in the source.
    Inline,
    Baseline,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Suppressed {
    pub(crate) by: Suppressor,
    pub(crate) reason: String,
    pub(crate) finding: Finding,
}

/// A comment or a baseline entry that suppresses nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Stale {
    pub(crate) by: Suppressor,
    /// `FILE:LINE` for a comment, and the file for a baseline.
    pub(crate) place: String,
    pub(crate) message: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Suppressions {
    pub(crate) findings: Vec<Suppressed>,
    pub(crate) stale: Vec<Stale>,
    /// How many of the command's rules `--skip` or the configuration left out.
    pub(crate) skipped_rules: usize,
}

impl Suppressions {
    pub(crate) fn count(&self, by: Suppressor) -> usize {
        self.findings.iter().filter(|suppressed| suppressed.by == by).count()
    }
}

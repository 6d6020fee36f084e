//! What a migration still involves: deprecated features with their dates, and the steps in order.

mod deprecations;
mod features;
mod progress;
mod steps;
#[cfg(test)]
mod tests;

pub(crate) use deprecations::{Deprecation, InUse, deprecations};
pub(crate) use features::{FEATURES, Feature};
pub(crate) use progress::{Hours, Progress, State, progress};

use crate::analyze::FeatureUse;
use crate::finding::{Finding, RuleOutcome};
use crate::patch::Status;

/// What one look at the server found.
#[derive(Clone, Copy)]
pub(crate) struct Look<'e> {
    pub(crate) findings: &'e [Finding],
    pub(crate) outcomes: &'e [RuleOutcome],
}

/// What is known of one server, from the wire, its source or both.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence<'e> {
    pub(crate) live: Option<Look<'e>>,
    /// Whether the live server answers old clients only.
    pub(crate) is_legacy: bool,
    pub(crate) features: &'e [FeatureUse],
    pub(crate) source: Option<Look<'e>>,
    /// What `patch` would make of each package.
    pub(crate) packages: &'e [Status],
}

impl<'e> Look<'e> {
    fn outcome(self, id: &str) -> Option<&'e RuleOutcome> {
        self.outcomes.iter().find(|result| result.rule.id == id)
    }
}

/// One piece of evidence: a line of source, or something that the server did.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Site {
    pub(crate) rule: &'static str,
    /// `source`, `advertised` or `observed`.
    pub(crate) kind: &'static str,
    pub(crate) message: String,
    pub(crate) file: Option<String>,
    pub(crate) line: Option<usize>,
}

impl Site {
    fn of(finding: &Finding) -> Self {
        let at = finding.location();
        Self {
            rule: finding.rule.id,
            kind: if at.is_some() { "source" } else { "observed" },
            message: finding.message.clone(),
            file: at.map(|at| at.path.clone()),
            line: at.map(|at| at.line),
        }
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.file.as_ref().zip(self.line) {
            Some((file, line)) => write!(out, "{file}:{line}: {}", self.message),
            None => write!(out, "{}: {}", self.kind, self.message),
        }
    }
}

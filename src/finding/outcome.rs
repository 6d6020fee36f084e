//! What became of each rule in a run, and which rules the user asked for.

use std::collections::BTreeSet;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Outcome {
    Pass,
    Fail,
    NotApplicable,
    /// Not exercised; the reason says what would run it.
    Skipped,
    /// Could not be settled. Never a pass.
    Indeterminate,
}

#[derive(Clone, Debug)]
pub(crate) struct RuleOutcome {
    pub(crate) rule: &'static Rule,
    pub(crate) outcome: Outcome,
    pub(crate) reason: String,
}

impl RuleOutcome {
    pub(crate) fn new(rule: &'static Rule, outcome: Outcome, reason: impl Into<String>) -> Self {
        Self { rule, outcome, reason: reason.into() }
    }

    /// One outcome for each rule, from several looks: the one that tells most.
    pub(crate) fn merged(mut all: Vec<Self>) -> Vec<Self> {
        let order = [Outcome::Fail, Outcome::Indeterminate, Outcome::Pass, Outcome::Skipped, Outcome::NotApplicable];
        all.sort_by_key(|result| (result.rule.id, order.iter().position(|outcome| *outcome == result.outcome)));
        all.dedup_by_key(|result| result.rule.id);
        all
    }
}

impl Serialize for RuleOutcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", self.rule.id)?;
        map.serialize_entry("outcome", &self.outcome)?;
        map.serialize_entry("reason", &self.reason)?;
        map.end()
    }
}

/// The rules that `--only` and `--skip` leave. The default is all of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Empty means every rule.
    pub(crate) only: BTreeSet<&'static str>,
    pub(crate) skip: BTreeSet<&'static str>,
}

impl Selection {
    pub(crate) fn includes(&self, rule: &Rule) -> bool {
        (self.only.is_empty() || self.only.contains(rule.id)) && !self.skip.contains(rule.id)
    }
}

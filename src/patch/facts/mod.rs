//! Reads what is known about the SDKs from `queries/`: rows of TOML, and tree-sitter patterns.

mod patterns;
mod uses;

use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, Error};

pub(crate) use patterns::Patterns;
pub(crate) use uses::Use;

use super::model::{Draft, rules};
use crate::finding::{Finding, Location, Rule, shared_rules};

/// Reads a file of `queries/`. Keep the result in a `LazyLock`, so that a run reads only the files that it needs.
pub(crate) fn load<T: DeserializeOwned>(toml: &str) -> T {
    toml_edit::de::from_str(toml).expect("embedded facts are loaded by the tests")
}

/// What a site that a row or a pattern finds does to its package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Effect {
    /// Moving would break it.
    Hold,
    /// It fails for new clients.
    Partial,
    /// A person should look at it.
    Warn,
    /// It has the rule's own severity.
    Report,
}

impl Effect {
    pub(crate) fn apply(self, finding: Finding, draft: &mut Draft) {
        match self {
            Self::Hold => draft.hold(finding),
            Self::Partial => draft.partial(finding),
            Self::Warn => draft.warn(finding),
            Self::Report => draft.report(finding),
        }
    }
}

/// What to say of each site that a row or a pattern finds.
#[derive(Debug, Deserialize)]
pub(crate) struct Diagnosis {
    #[serde(deserialize_with = "rule_by_id")]
    pub(crate) rule: &'static Rule,
    pub(crate) effect: Effect,
    /// `{name}` stands for the name that was found.
    message: String,
    /// Without one, the rule's own advice is shown.
    remedy: Option<String>,
}

impl Diagnosis {
    pub(crate) fn finding(&self, at: Location, name: &str) -> Finding {
        let finding = Finding::in_source(self.rule, at, self.message.replace("{name}", name));
        match &self.remedy {
            Some(remedy) => finding.remediation(remedy.replace("{name}", name)),
            None => finding,
        }
    }

    /// Whether `finding` is one that this makes.
    #[cfg(test)]
    pub(crate) fn made(&self, finding: &Finding) -> bool {
        finding.rule == self.rule && self.message.split("{name}").all(|part| finding.message.contains(part))
    }
}

fn rule_by_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<&'static Rule, D::Error> {
    let id = String::deserialize(deserializer)?;
    let mut known = rules::ALL.iter().chain(shared_rules::ALL).copied();
    known.find(|rule| rule.id == id).ok_or_else(|| D::Error::custom(format!("`patch` has no rule `{id}`")))
}

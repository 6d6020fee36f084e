//! The findings that a team has accepted for now, so that only new ones fail.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::finding::{Finding, MASK, Redactor};
use crate::workspace::paths;

const SCHEMA: &str = "mcp-migrate/baseline/v1";

/// One finding. Two that look alike have two entries, so that a third is new.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) server: Option<String>,
    /// From the baseline's folder, so that it matches wherever the command is run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<String>,
    pub(crate) rule: String,
    fingerprint: String,
    /// For whoever reviews the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

/// One run of a command, as a baseline sees it.
pub(crate) struct Run<'r> {
    pub(crate) command: &'r str,
    /// The absolute folder that the findings' paths start from.
    pub(crate) base: &'r str,
    /// The absolute folder of the baseline.
    pub(crate) home: &'r str,
}

impl Run<'_> {
    fn entry(&self, finding: &Finding) -> Entry {
        let path = finding.location().map(|at| paths::relative(self.home, &paths::join(self.base, &at.path)));
        Entry {
            command: self.command.to_owned(),
            server: finding.server.clone(),
            fingerprint: finding.fingerprint(path.as_deref().unwrap_or_default()),
            path,
            rule: finding.rule.id.to_owned(),
            message: Some(Redactor::default().mask(&finding.message)),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Baseline {
    entries: Vec<Entry>,
}

impl Baseline {
    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        // Lenient, since deleting the last entry by hand leaves a trailing comma.
        let mut document: Value =
            jsonc_parser::parse_to_serde_value(text, &Default::default()).context("it is not JSON")?;
        let schema = document["schema"].as_str().filter(|schema| schema.starts_with("mcp-migrate/baseline/"));
        let schema = schema.context("it is not a baseline; --update-baseline writes one to a new file")?;
        ensure!(schema == SCHEMA, "it is `{schema}`, and this release reads `{SCHEMA}`; upgrade mcp-migrate");
        Ok(Self { entries: serde_json::from_value(document["findings"].take()).context("`findings` is damaged")? })
    }

    /// Sorted and free of line numbers, so that it changes only when the findings do.
    pub(crate) fn to_json(&self) -> String {
        let mut entries: Vec<&Entry> = self.entries.iter().collect();
        entries.sort();
        format!("{:#}\n", json!({"schema": SCHEMA, "findings": entries}))
    }

    /// Takes the known findings out of `findings`. Returns them, and the entries that none of them matched.
    pub(crate) fn take_known(&self, findings: &mut Vec<Finding>, run: &Run) -> (Vec<Finding>, Vec<&Entry>) {
        let (own, others): (Vec<&Entry>, _) = self.entries.iter().partition(|entry| entry.command == run.command);
        let mut unmatched: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
        for entry in own {
            unmatched.entry(&entry.fingerprint).or_default().push(entry);
        }
        let is_known =
            |finding: &mut Finding| unmatched.get_mut(&*run.entry(finding).fingerprint).and_then(Vec::pop).is_some();
        let mut known: Vec<Finding> = findings.extract_if(.., is_known).collect();
        let mut unmatched: Vec<&Entry> = unmatched.into_values().flatten().collect();
        known.extend(take_masked_since(findings, &mut unmatched, run));
        (known, unmatched.into_iter().chain(others).collect())
    }

    /// The baseline that accepts `findings`. Entries that the run `could_see` and did not are dropped; all others stay.
    pub(crate) fn accepting(&self, findings: &[Finding], run: &Run, could_see: impl Fn(&Entry) -> bool) -> Self {
        let (_, unmatched) = self.take_known(&mut findings.to_vec(), run);
        let kept = unmatched.into_iter().filter(|entry| !could_see(entry)).cloned();
        Self { entries: kept.chain(findings.iter().map(|finding| run.entry(finding))).collect() }
    }
}

/// A fingerprint is taken after masking, so it changes when a release learns to mask one more secret in the
/// finding. Such a finding is known by its rule, its place and its message.
fn take_masked_since(findings: &mut Vec<Finding>, unmatched: &mut Vec<&Entry>, run: &Run) -> Vec<Finding> {
    let identity = |entry: &Entry| {
        let message = entry.message.as_ref().map(|message| Redactor::default().mask(message));
        Entry { fingerprint: String::new(), message, ..entry.clone() }
    };
    let mut waiting: BTreeMap<Entry, Vec<&Entry>> = BTreeMap::new();
    for entry in unmatched.drain(..) {
        waiting.entry(identity(entry)).or_default().push(entry);
    }
    let is_known = |finding: &mut Finding| {
        finding.observed.contains(MASK) && waiting.get_mut(&identity(&run.entry(finding))).and_then(Vec::pop).is_some()
    };
    let known = findings.extract_if(.., is_known).collect();
    unmatched.extend(waiting.into_values().flatten());
    known
}

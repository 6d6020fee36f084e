//! What the rewrites and checks have decided about a unit's source.

use std::collections::{BTreeMap, BTreeSet};

use crate::edit::Edit;
use crate::finding::{Finding, Rule, Severity};
use crate::lang::python::Code;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::workspace::File;

pub(super) struct Changes<'a> {
    files: &'a [&'a File],
    /// For each file, whether it is a test.
    pub(super) tests: &'a [bool],
    /// By the file's index.
    pub(super) edits: BTreeMap<usize, Vec<Edit>>,
    pub(super) new_files: BTreeMap<String, String>,
    pub(super) findings: Vec<Finding>,
    pub(super) notes: BTreeSet<&'static str>,
    pub(super) holds: Vec<Finding>,
    /// Whether the source uses something that `fastmcp` 3 had already dropped.
    pub(super) needs_fastmcp_2: bool,
    /// The regions of the helper that are needed.
    pub(super) features: BTreeSet<&'static str>,
    /// Code that the edits delete. An import that is used nowhere else goes with it.
    pub(super) deleted: Vec<Code<'a>>,
    /// Packages that the new code imports, each with the index of a file that needs it.
    pub(super) imports: BTreeSet<(usize, &'static str, &'static str)>,
}

impl<'a> Changes<'a> {
    pub(super) fn new(files: &'a [&'a File], tests: &'a [bool]) -> Self {
        Self {
            files,
            tests,
            edits: BTreeMap::new(),
            new_files: BTreeMap::new(),
            findings: Vec::new(),
            notes: BTreeSet::new(),
            holds: Vec::new(),
            needs_fastmcp_2: false,
            features: BTreeSet::new(),
            deleted: Vec::new(),
            imports: BTreeSet::new(),
        }
    }

    pub(super) fn finding(&self, rule: &'static Rule, at: Code, message: impl Into<String>) -> Finding {
        Finding::in_source(rule, self.files[at.file].location(at.range()), message)
    }

    /// Adds edits that another finding already accounts for.
    pub(super) fn edit(&mut self, file: usize, edits: impl IntoIterator<Item = Edit>) {
        self.edits.entry(file).or_default().extend(edits);
    }

    /// Rewrites a use of the old API. `why` says what changed in the SDK.
    pub(super) fn fix(&mut self, at: Code, why: impl Into<String>, edits: impl IntoIterator<Item = Edit>) {
        self.findings.push(self.finding(&SDK_API_CHANGED, at, why).fixed());
        self.edit(at.file, edits);
    }

    /// Keeps the unit on its old SDK. A test is only reported, since no client depends on it.
    pub(super) fn hold_for(&mut self, rule: &'static Rule, at: Code, why: impl Into<String>, remedy: &str) {
        if self.tests[at.file] {
            return self.warn(rule, at, why, &format!("Update this test. {remedy}"));
        }
        let finding = self.finding(rule, at, why).severity(Severity::Breaking);
        self.holds.push(finding.remediation(format!("{remedy} Then run `patch` again.")));
    }

    pub(super) fn hold(&mut self, at: Code, why: impl Into<String>, remedy: &str) {
        self.hold_for(&SDK_API_CHANGED, at, why, remedy);
    }

    /// Reports a site that goes on working for old clients, and fails for new ones.
    pub(super) fn manual(&mut self, rule: &'static Rule, at: Code, why: impl Into<String>) {
        self.findings.push(self.finding(rule, at, why).severity(Severity::Breaking));
    }

    pub(super) fn warn(&mut self, rule: &'static Rule, at: Code, why: impl Into<String>, remedy: &str) {
        self.findings.push(self.finding(rule, at, why).severity(Severity::Warning).remediation(remedy));
    }

    pub(super) fn need(&mut self, features: &[&'static str]) {
        self.features.extend(features);
    }
}

//! What the rewrites of one unit share: the draft, and the imports and helper parts that their edits need.

use std::collections::BTreeSet;

use crate::edit::Edit;
use crate::finding::{Finding, Rule};
use crate::lang::python::Node;
use crate::patch::facts::Effect;
use crate::patch::model::Draft;
use crate::patch::model::rules::SDK_API_CHANGED;

/// Python is not compiled, so a test that the new SDK breaks cannot stop the server. It is only reported.
const TESTS_HOLD_A_PACKAGE: bool = false;

pub(super) struct Context<'a> {
    pub(super) draft: Draft,
    /// For each file, whether it is a test.
    tests: &'a [bool],
    /// Whether the source uses something that `fastmcp` 3 had already dropped.
    pub(super) needs_fastmcp_2: bool,
    /// Whether the new code uses a private or provisional member of `mcp`.
    pub(super) uses_unstable_api: bool,
    /// The regions of the helper that are needed.
    pub(super) features: BTreeSet<&'static str>,
    /// Code that the edits delete. An import that is used nowhere else goes with it.
    pub(super) deleted: Vec<Node<'a>>,
    /// Packages that the new code imports: the index of a file that needs one, its name and its range.
    pub(super) imports: BTreeSet<(usize, &'static str, &'static str)>,
}

pub(super) fn finding(rule: &'static Rule, at: Node, message: impl Into<String>) -> Finding {
    Finding::in_source(rule, at.location(), message)
}

impl<'a> Context<'a> {
    pub(super) fn new(draft: Draft, tests: &'a [bool]) -> Self {
        Self {
            draft,
            tests,
            needs_fastmcp_2: false,
            uses_unstable_api: false,
            features: BTreeSet::new(),
            deleted: Vec::new(),
            imports: BTreeSet::new(),
        }
    }

    /// Adds edits to the file of `at` that serve several findings at once.
    pub(super) fn edit(&mut self, at: Node, edits: impl IntoIterator<Item = Edit>) {
        self.draft.edit(at.source.file.path(), edits);
    }

    /// Rewrites a use of the old API. `why` says what changed in the SDK.
    pub(super) fn fix(&mut self, at: Node, why: impl Into<String>, edits: impl IntoIterator<Item = Edit>) {
        self.draft.fix(finding(&SDK_API_CHANGED, at, why), edits);
    }

    /// Whether a site in this file can keep the unit on its old SDK.
    pub(super) fn can_hold(&self, file: usize) -> bool {
        TESTS_HOLD_A_PACKAGE || !self.tests[file]
    }

    /// Reports a site of the file with this index.
    pub(super) fn report(&mut self, effect: Effect, file: usize, finding: Finding) {
        if effect != Effect::Hold {
            return effect.apply(finding, &mut self.draft);
        }
        let remedy = finding.remediation.to_string();
        if self.can_hold(file) {
            self.draft.hold(finding.remediation(format!("{remedy} Then run `patch` again.")));
        } else {
            self.draft.warn(finding.remediation(format!("Update this test. {remedy}")));
        }
    }

    /// Keeps the unit on its old SDK.
    pub(super) fn hold_for(&mut self, rule: &'static Rule, at: Node, why: impl Into<String>, remedy: &str) {
        self.report(Effect::Hold, at.file(), finding(rule, at, why).remediation(remedy));
    }

    pub(super) fn hold(&mut self, at: Node, why: impl Into<String>, remedy: &str) {
        self.hold_for(&SDK_API_CHANGED, at, why, remedy);
    }

    /// Reports a site that goes on working for old clients, and fails for new ones.
    pub(super) fn partial(&mut self, rule: &'static Rule, at: Node, why: impl Into<String>) {
        self.draft.partial(finding(rule, at, why));
    }

    pub(super) fn warn(&mut self, rule: &'static Rule, at: Node, why: impl Into<String>, remedy: &str) {
        self.draft.warn(finding(rule, at, why).remediation(remedy));
    }

    pub(super) fn need(&mut self, features: &[&'static str]) {
        self.features.extend(features);
    }
}

//! What the rewrites of one unit share: the draft, and the imports and helper parts that their edits need.

use std::collections::{BTreeMap, BTreeSet};

use super::fallbacks::is_guarded;
use super::sdk::Sdk;
use super::spelling::Wanted;
use super::style::Style;
use crate::edit::{Edit, lines};
use crate::finding::{Finding, Rule};
use crate::lang::python::{Node, Project, wrap_edited_lines};
use crate::manifest::python::Version;
use crate::patch::facts::Effect;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::model::{Draft, Options};

/// Python is not compiled, so a test that the new SDK breaks cannot stop the server. It is only reported.
const TESTS_HOLD_A_PACKAGE: bool = false;

/// A distribution's name and range.
pub(super) type Dependency = (&'static str, &'static str);

pub(super) const JSONSCHEMA: Dependency = ("jsonschema", ">=4.20");

/// What a file is to its package.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Shipped,
    Test,
    /// An example or a script that the server does not load.
    Aside,
}

pub(super) struct Context<'a> {
    pub(super) draft: Draft,
    project: &'a Project<'a>,
    /// By the file's index.
    purposes: &'a [Purpose],
    pub(super) style: Style,
    pub(super) options: &'a Options,
    /// Whether the source uses something that `fastmcp` 3 had already dropped.
    pub(super) needs_fastmcp_2: bool,
    /// The SDKs of which the new code uses a private or provisional member.
    pub(super) unstable: BTreeSet<Sdk>,
    /// The SDKs of which the new code needs a later release than usual.
    pub(super) floors: BTreeMap<Sdk, Version>,
    /// The regions of the helper that are needed.
    pub(super) features: BTreeSet<&'static str>,
    /// Code that the edits delete. An import that is used nowhere else goes with it.
    pub(super) deleted: Vec<Node<'a>>,
    /// Sites that a rewrite has dealt with, which the checks pass over.
    pub(super) settled: BTreeSet<Node<'a>>,
    /// The names that new code uses, by the file's index.
    wanted: BTreeMap<usize, Vec<Wanted<'a>>>,
    /// Edits that are added after those of the imports, since both can insert at one offset.
    pub(super) below_imports: Vec<(Node<'a>, Edit)>,
    /// What new code imports from outside the SDK, each with the index of a file that needs it.
    pub(super) required: BTreeSet<(usize, Dependency)>,
}

pub(super) fn finding(rule: &'static Rule, at: Node, message: impl Into<String>) -> Finding {
    Finding::in_source(rule, at.location(), message)
}

impl<'a> Context<'a> {
    pub(super) fn new(
        draft: Draft,
        project: &'a Project<'a>,
        purposes: &'a [Purpose],
        style: Style,
        options: &'a Options,
    ) -> Self {
        Self {
            draft,
            project,
            purposes,
            style,
            options,
            needs_fastmcp_2: false,
            unstable: BTreeSet::new(),
            floors: BTreeMap::new(),
            features: BTreeSet::new(),
            deleted: Vec::new(),
            settled: BTreeSet::new(),
            wanted: BTreeMap::new(),
            below_imports: Vec::new(),
            required: BTreeSet::new(),
        }
    }

    /// Code for the place of `at`, with each `<dotted.path>` as the file calls it. What the file lacks is imported.
    pub(super) fn spell(&mut self, at: Node<'a>, template: &str) -> String {
        let mut parts = template.split('<');
        let mut code = parts.next().unwrap_or_default().to_owned();
        for (path, rest) in parts.filter_map(|part| part.split_once('>')) {
            code += &self.name(at, None, path);
            code += rest;
        }
        code
    }

    /// What `path` is called at `at`. If it has to be imported, that is done beside the statement `near`.
    pub(super) fn name_beside(&mut self, near: Node<'a>, at: Node<'a>, path: &str) -> String {
        self.name(at, Some(near), path)
    }

    fn name(&mut self, at: Node<'a>, near: Option<Node<'a>>, path: &str) -> String {
        let Ok(module) = self.project.module(at.file()) else { return path.to_owned() };
        let known = self.wanted.entry(at.file()).or_default();
        let is_taken = |local: &str| known.iter().any(|other| other.local == local && other.path != path);
        let (mut wanted, spelling) = Wanted::new(module, at, path, is_taken);
        wanted.near = wanted
            .near
            .map(|own| near.filter(|near| near.parent() != own.parent() || !own.is_top_level()).unwrap_or(own));
        match known.iter_mut().find(|other| other.path == wanted.path && other.near == wanted.near) {
            Some(other) => other.at = other.at.min(at),
            None => known.push(wanted),
        }
        spelling
    }

    pub(super) fn wanted_in(&self, file: usize) -> &[Wanted<'a>] {
        self.wanted.get(&file).map_or(&[], Vec::as_slice)
    }

    pub(super) fn require(&mut self, file: usize, dependency: Dependency) {
        self.required.insert((file, dependency));
    }

    /// Takes back the edits inside code that is about to be moved or replaced, and those that follow a statement on its line.
    pub(super) fn take_edits(&mut self, code: Node) -> Vec<Edit> {
        let end = if code == code.statement() { lines::line_end(code.source.text, code.end()) } else { code.end() };
        let Some(edits) = self.draft.edits.get_mut(code.source.file.path()) else { return Vec::new() };
        edits.extract_if(.., |edit| code.start() <= edit.range.start && edit.range.end <= end).collect()
    }

    /// Wraps the lines that the edits made too long for the project's formatter.
    pub(super) fn wrap_long_lines(&mut self, root: Node) {
        if let (true, Some(edits)) = (self.style.is_checked, self.draft.edits.get_mut(root.source.file.path())) {
            *edits = wrap_edited_lines(root.source, std::mem::take(edits), self.style.width);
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
        match self.purposes[file] {
            Purpose::Shipped => true,
            Purpose::Test => TESTS_HOLD_A_PACKAGE,
            Purpose::Aside => false,
        }
    }

    /// Reports a site. One that the server does not depend on is only a warning.
    pub(super) fn report(&mut self, effect: Effect, at: Node, finding: Finding) {
        let remedy = finding.remediation.to_string();
        match (effect, self.purposes[at.file()]) {
            (Effect::Hold, _) if self.project.module(at.file()).is_ok_and(|module| is_guarded(module, at)) => {
                self.draft.warn(finding.remediation(format!("The code now takes its fallback here. {remedy}")))
            }
            (Effect::Hold, _) if self.can_hold(at.file()) => {
                self.draft.hold(finding.remediation(format!("{remedy} Then run `patch` again.")))
            }
            (Effect::Hold, Purpose::Test) => {
                self.draft.warn(finding.remediation(format!("Update this test. {remedy}")))
            }
            (Effect::Hold | Effect::Partial, Purpose::Aside) => self.draft.warn(finding),
            _ => effect.apply(finding, &mut self.draft),
        }
    }

    /// Keeps the unit on its old SDK.
    pub(super) fn hold_for(&mut self, rule: &'static Rule, at: Node, why: impl Into<String>, remedy: &str) {
        self.report(Effect::Hold, at, finding(rule, at, why).remediation(remedy));
    }

    pub(super) fn hold(&mut self, at: Node, why: impl Into<String>, remedy: &str) {
        self.hold_for(&SDK_API_CHANGED, at, why, remedy);
    }

    /// Reports a site that goes on working for old clients, and fails for new ones.
    pub(super) fn partial(&mut self, rule: &'static Rule, at: Node, why: impl Into<String>) {
        self.report(Effect::Partial, at, finding(rule, at, why));
    }

    pub(super) fn warn(&mut self, rule: &'static Rule, at: Node, why: impl Into<String>, remedy: &str) {
        self.draft.warn(finding(rule, at, why).remediation(remedy));
    }

    pub(super) fn need(&mut self, features: &[&'static str]) {
        self.features.extend(features);
    }
}

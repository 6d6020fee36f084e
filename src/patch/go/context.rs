//! What the rewrites of one group of modules share: the draft, and the imports that their edits add and remove.

use std::collections::{BTreeMap, BTreeSet};

use super::sdk::Sdk;
use crate::edit::{Edit, FixId};
use crate::finding::{Finding, Rule};
use crate::lang::go::{ImportChanges, Node, Source, realign_comments};
use crate::patch::model::Draft;
use crate::patch::model::rules::SDK_API_CHANGED;

pub(super) struct Context<'p> {
    pub(super) draft: &'p mut Draft,
    /// Each file that is edited, by path.
    files: BTreeMap<&'p str, (Source<'p>, ImportChanges)>,
    /// The sites that would fail for new clients, and that a rewrite has seen to.
    resolved: BTreeSet<Node<'p>>,
}

pub(super) fn finding(rule: &'static Rule, site: Node<'_>, message: impl Into<String>) -> Finding {
    Finding::in_source(rule, site.location(), message)
}

impl<'p> Context<'p> {
    pub(super) fn new(draft: &'p mut Draft) -> Self {
        Self { draft, files: BTreeMap::new(), resolved: BTreeSet::new() }
    }

    fn imports(&mut self, source: Source<'p>) -> &mut ImportChanges {
        &mut self.files.entry(source.file.path()).or_insert_with(|| (source, ImportChanges::default())).1
    }

    pub(super) fn edit(&mut self, source: Source<'p>, edits: impl IntoIterator<Item = Edit>) {
        self.imports(source);
        self.draft.edit(source.file.path(), edits);
    }

    /// Makes edits in the file of `site`, and reports them there.
    pub(super) fn fix(
        &mut self,
        rule: &'static Rule,
        site: Node<'p>,
        message: impl Into<String>,
        edits: impl IntoIterator<Item = Edit>,
    ) -> FixId {
        self.imports(site.source);
        self.draft.fix(finding(rule, site, message), edits)
    }

    /// The prefix that reaches a package from `place`, importing it if need be. Holds the module when there is none.
    pub(super) fn qualifier(&mut self, place: Node<'p>, path: &str) -> Option<String> {
        let qualifier = self.imports(place.source).qualifier(place, path);
        if qualifier.is_none() {
            let message = format!("The rewrite here needs the package {path}, and its name is taken.");
            self.cannot_rewrite(place, message, "Rename what hides the package");
        }
        qualifier
    }

    /// Records that an edit removes this reference to a package.
    pub(super) fn release(&mut self, reference: Node<'p>) {
        self.imports(reference.source).release(reference);
    }

    pub(super) fn resolve(&mut self, site: Node<'p>) {
        self.resolved.insert(site);
    }

    pub(super) fn is_resolved(&self, site: Node<'p>) -> bool {
        self.resolved.contains(&site)
    }

    /// Whether an edit already replaces this code.
    pub(super) fn rewrites(&self, site: Node<'p>) -> bool {
        let covers = |edit: &Edit| edit.range.start <= site.start() && site.end() <= edit.range.end;
        self.draft.edits_of(site.source.file.path()).iter().any(covers)
    }

    /// Holds the module for a use of the SDK that has to be changed by hand.
    pub(super) fn cannot_rewrite(&mut self, site: Node<'p>, message: impl Into<String>, advice: &str) {
        let remedy = format!("{advice}, then run `patch` again.");
        self.draft.hold(finding(&SDK_API_CHANGED, site, message).remediation(remedy));
    }

    /// Holds the module for a use that can only be changed together with the upgrade.
    pub(super) fn needs_new_sdk(&mut self, site: Node<'p>, message: impl Into<String>, sdk: &Sdk) {
        self.draft.hold(finding(&SDK_API_CHANGED, site, message).remediation(sdk.upgrade_by_hand()));
    }

    /// Adds the edits that the others lead to: imports, and the alignment that `gofmt` demands.
    pub(super) fn finish(self) {
        for (path, (source, imports)) in self.files {
            let realigned = realign_comments(source, self.draft.edits_of(path));
            self.draft.edit(path, realigned);
            self.draft.edit(path, imports.edits(source));
        }
    }
}

//! What the rewrites and checks ask of one module, kept back until it is known whether its group can move.

use std::collections::BTreeMap;

use super::sdk::Sdk;
use crate::edit::Edit;
use crate::finding::{Finding, Rule};
use crate::lang::go::{Code, ImportChanges, Source, realign_comments};
use crate::patch::rules::SDK_API_CHANGED;
use crate::patch::{Draft, Status};
use crate::workspace::{File, Workspace};

struct SourceChanges<'p> {
    source: Source<'p>,
    edits: Vec<Edit>,
    imports: ImportChanges,
}

#[derive(Default)]
pub(super) struct Changes<'p> {
    /// Set when the module is built with a release that is too old.
    pub(super) upgrade: Option<&'static Sdk>,
    sources: BTreeMap<&'p str, SourceChanges<'p>>,
    requirements: Vec<(&'p File, Edit, Finding)>,
    new_files: Vec<(String, String)>,
    findings: Vec<Finding>,
    notes: Vec<String>,
    holds: bool,
}

impl<'p> Changes<'p> {
    fn of(&mut self, source: Source<'p>) -> &mut SourceChanges<'p> {
        let new = || SourceChanges { source, edits: Vec::new(), imports: ImportChanges::default() };
        self.sources.entry(source.file.path()).or_insert_with(new)
    }

    pub(super) fn edit(&mut self, source: Source<'p>, edits: impl IntoIterator<Item = Edit>) {
        self.of(source).edits.extend(edits);
    }

    /// Makes edits in the file of `site`, and reports them there.
    pub(super) fn fix(
        &mut self,
        rule: &'static Rule,
        site: Code<'p>,
        message: String,
        edits: impl IntoIterator<Item = Edit>,
    ) {
        self.edit(site.source, edits);
        self.report(Finding::in_source(rule, site.location(), message).fixed());
    }

    /// The prefix that reaches a package from `place`, importing it if need be. Holds the module when there is none.
    pub(super) fn qualifier(&mut self, place: Code<'p>, path: &str) -> Option<String> {
        let qualifier = self.of(place.source).imports.qualifier(place, path);
        if qualifier.is_none() {
            let message = format!("The rewrite here needs the package {path}, and its name is taken.");
            self.cannot_rewrite(place, message, "Rename what hides the package");
        }
        qualifier
    }

    /// Records that an edit removes this reference to a package.
    pub(super) fn release(&mut self, reference: Code<'p>) {
        self.of(reference.source).imports.release(reference);
    }

    /// Whether an edit already replaces this code.
    pub(super) fn rewrites(&self, site: Code<'p>) -> bool {
        let covers = |edit: &Edit| edit.range.start <= site.range().start && site.range().end <= edit.range.end;
        self.sources.get(site.source.file.path()).is_some_and(|changes| changes.edits.iter().any(covers))
    }

    pub(super) fn raise_requirement(&mut self, manifest: &'p File, edit: Edit, finding: Finding) {
        self.requirements.push((manifest, edit, finding));
    }

    pub(super) fn create(&mut self, path: String, text: String) {
        self.new_files.push((path, text));
    }

    pub(super) fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Holds the module for a reason that is reported elsewhere.
    pub(super) fn stay(&mut self) {
        self.holds = true;
    }

    /// Reports something that would break the module if it moved.
    pub(super) fn hold(&mut self, finding: Finding) {
        self.holds = true;
        self.report(finding);
    }

    /// Holds the module for a use of the SDK that has to be changed by hand.
    pub(super) fn cannot_rewrite(&mut self, site: Code<'p>, message: String, advice: &str) {
        let finding = Finding::in_source(&SDK_API_CHANGED, site.location(), message);
        self.hold(finding.remediation(format!("{advice}, then run `patch` again.")));
    }

    /// Holds the module for a use that can only be changed together with the upgrade.
    pub(super) fn needs_new_sdk(&mut self, site: Code<'p>, message: String, sdk: &Sdk) {
        let advice =
            format!("Take this use out for now, or run `go get {}@{}` and follow the compiler", sdk.module, sdk.target);
        self.cannot_rewrite(site, message, &advice);
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(super) fn holds(&self) -> bool {
        self.holds
    }

    pub(super) fn status(&self, group_is_held: bool) -> Status {
        let edited = self.upgrade.is_some() || !self.sources.is_empty();
        if self.holds || (group_is_held && edited) {
            Status::Held
        } else if self.findings.iter().any(|finding| finding.is_blocking() && !finding.autofix) {
            Status::Partial
        } else if edited {
            Status::Migrated
        } else {
            Status::Ready
        }
    }

    /// Hands everything to the draft; of a held group, only what is left to do.
    pub(super) fn finish<'w>(self, workspace: &'w Workspace, group_is_held: bool, draft: &mut Draft<'w>) {
        for finding in self.findings.into_iter().filter(|finding| !(group_is_held && finding.autofix)) {
            draft.report(finding);
        }
        let mut edits = Vec::new();
        for (file, edit, finding) in self.requirements {
            draft.report(if group_is_held { finding } else { finding.fixed() });
            edits.push((file.path(), vec![edit]));
        }
        if group_is_held {
            return;
        }
        for (path, SourceChanges { source, edits: mut in_code, imports }) in self.sources {
            in_code.extend(realign_comments(source, &in_code));
            in_code.extend(imports.edits(source));
            edits.push((path, in_code));
        }
        for (file, edits) in edits.into_iter().filter_map(|(path, edits)| Some((workspace.file(path)?, edits))) {
            draft.edit(file, edits);
        }
        self.new_files.into_iter().for_each(|(path, text)| draft.create(path, text));
        self.notes.into_iter().for_each(|note| draft.note(note));
    }
}

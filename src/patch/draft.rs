//! What migrating one unit would do. Rewrites add to it; nothing here touches the disk.

use std::collections::BTreeMap;

use super::Package;
use super::rules::SOURCE_UNREADABLE;
use crate::edit::Edit;
use crate::finding::Finding;
use crate::workspace::{File, Unreadable};

#[derive(Default)]
pub(crate) struct Draft<'w> {
    pub(super) edits: BTreeMap<&'w str, (&'w File, Vec<Edit>)>,
    pub(super) new_files: BTreeMap<String, String>,
    pub(super) findings: Vec<Finding>,
    pub(super) notes: Vec<String>,
    pub(super) packages: Vec<Package>,
}

impl<'w> Draft<'w> {
    /// Adds edits of `file.text()`, in any order.
    pub(crate) fn edit(&mut self, file: &'w File, edits: impl IntoIterator<Item = Edit>) {
        let mut edits = edits.into_iter().peekable();
        if edits.peek().is_some() {
            self.edits.entry(file.path()).or_insert((file, Vec::new())).1.extend(edits);
        }
    }

    /// Adds a file where nothing exists yet. Give it LF endings; it takes those of the edited files.
    pub(crate) fn create(&mut self, path: String, text: String) {
        self.new_files.insert(path, text);
    }

    /// Mark with [`Finding::fixed`] those that the edits resolve. A breaking one without the mark is manual work.
    pub(crate) fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub(crate) fn report_unreadable(&mut self, file: &File, why: &Unreadable) {
        self.report(unreadable(file, why));
    }

    /// A sentence for the summary about a choice that the edits make, such as an old behaviour kept.
    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(crate) fn add_package(&mut self, package: Package) {
        self.packages.push(package);
    }

    pub(crate) fn has_edits(&self) -> bool {
        !self.edits.is_empty() || !self.new_files.is_empty()
    }

    pub(crate) fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Backs out of every edit so far, with the notes and the fixed findings that described them.
    pub(crate) fn discard_edits(&mut self) {
        self.edits.clear();
        self.new_files.clear();
        self.notes.clear();
        self.findings.retain(|finding| !finding.autofix);
    }

    /// A file's text after the edits, or a new file's.
    #[cfg(test)]
    pub(crate) fn result(&self, path: &str) -> Option<String> {
        let edited =
            self.edits.get(path).map(|(file, edits)| crate::edit::apply(file.text().unwrap(), edits.clone()).unwrap());
        edited.or_else(|| self.new_files.get(path).cloned())
    }
}

pub(super) fn unreadable(file: &File, why: &Unreadable) -> Finding {
    Finding::in_source(&SOURCE_UNREADABLE, file.location(0..0), format!("The file {why}."))
}

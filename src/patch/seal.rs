//! The last check on a draft: either every edit in it can be made, or none is.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::rules::{REWRITE_WITHHELD, SDK_OUTDATED};
use super::{Draft, Package, Request, Status};
use crate::edit::{self, Edit, FileChange};
use crate::finding::{Finding, Location};
use crate::syntax;
use crate::workspace::{File, Workspace};

/// A draft whose edits are known to apply.
#[derive(Default)]
pub(super) struct Sealed {
    pub(super) packages: Vec<Package>,
    pub(super) findings: Vec<Finding>,
    pub(super) notes: Vec<String>,
    pub(super) changes: Vec<FileChange>,
}

/// Why a unit's edits are not made.
pub(super) struct Refusal {
    at: Location,
    reason: String,
    remedy: Option<&'static str>,
}

impl Refusal {
    pub(super) fn new(at: Location, reason: impl Into<String>) -> Box<Self> {
        Box::new(Self { at, reason: reason.into(), remedy: None })
    }

    fn with_remedy(mut self: Box<Self>, remedy: &'static str) -> Box<Self> {
        self.remedy = Some(remedy);
        self
    }
}

impl Sealed {
    pub(super) fn of(draft: Draft<'_>, workspace: &Workspace, request: &Request) -> Self {
        let Draft { edits, new_files, findings, notes, packages } = draft;
        let changes =
            check_rules(&findings, workspace, request).and_then(|()| changes(edits, new_files, workspace, request));
        let mut sealed = Self { packages, findings, notes, changes: Vec::new() };
        match changes {
            Ok(changes) => sealed.changes = changes,
            Err(refusal) => sealed.withhold(*refusal),
        }
        sealed.note_shared_hold();
        sealed
    }

    /// A package that is held only by its neighbour has no finding of its own to say why.
    fn note_shared_hold(&mut self) {
        let held = self.packages.iter().filter(|package| package.status == Status::Held);
        let folders: BTreeSet<String> = held.map(|package| format!("./{}", package.path)).collect();
        if folders.len() > 1 {
            let folders = Vec::from_iter(folders).join(", ");
            self.notes.push(format!("These move together, so a finding in one holds them all: {folders}"));
        }
    }

    pub(super) fn withhold(&mut self, refusal: Refusal) {
        self.changes.clear();
        self.notes.clear();
        self.findings.retain(|finding| !finding.autofix || *finding.rule == SDK_OUTDATED);
        self.findings.iter_mut().for_each(|finding| finding.autofix = false);
        let finding =
            Finding::in_source(&REWRITE_WITHHELD, refusal.at, format!("No edit is made, because {}.", refusal.reason));
        self.findings.push(finding.remediation(refusal.remedy.unwrap_or(REWRITE_WITHHELD.remediation)));
        for package in
            self.packages.iter_mut().filter(|package| matches!(package.status, Status::Migrated | Status::Partial))
        {
            package.status = Status::Held;
            package.next_steps.clear();
        }
    }
}

fn check_rules(findings: &[Finding], workspace: &Workspace, request: &Request) -> Result<(), Box<Refusal>> {
    let mut ignored = findings.iter().filter(|finding| finding.autofix && request.ignores(workspace, finding));
    if let Some(at) = ignored.find_map(Finding::location) {
        return Err(Refusal::new(at.clone(), "the package needs this one, and a comment says to leave it alone")
            .with_remedy("Remove the `mcp-migrate: ignore` comment when the package is ready to move."));
    }
    let mut left_out = findings.iter().filter(|finding| finding.autofix && !request.selection.includes(finding.rule));
    match left_out.find_map(|finding| Some((finding.rule, finding.location()?))) {
        Some((rule, at)) => {
            Err(Refusal::new(at.clone(), format!("the package needs this one, and `{}` was left out", rule.id))
                .with_remedy("Run without leaving that rule out."))
        }
        None => Ok(()),
    }
}

fn changes(
    edits: BTreeMap<&str, (&File, Vec<Edit>)>,
    new_files: BTreeMap<String, String>,
    workspace: &Workspace,
    request: &Request,
) -> Result<Vec<FileChange>, Box<Refusal>> {
    let sources: Vec<&File> = edits.values().map(|(file, _)| *file).filter(|file| file.language().is_some()).collect();
    let uses_crlf = !sources.is_empty() && sources.iter().all(|file| file.uses_crlf());
    let mut changes = Vec::new();
    for (file, edits) in edits.into_values() {
        let change = checked_change(file, edits)?;
        let Some(first) = change.edits.first() else { continue };
        if request.filter.is_excluded(workspace, file.path()) {
            return Err(Refusal::new(
                file.location(first.range.clone()),
                "this excluded file would have to change with the rest",
            )
            .with_remedy("Stop excluding the file. If it is no part of the package, list it in `.ignore` instead."));
        }
        changes.push(change);
    }
    for (path, text) in new_files {
        if workspace.exists(&path) {
            let at = Location::of_file(path);
            return Err(
                Refusal::new(at, "a new file would replace this one").with_remedy("Rename the file, and run again.")
            );
        }
        let after = if uses_crlf { text.replace('\n', "\r\n") } else { text.clone() }.into_bytes();
        changes.push(FileChange { path, before: None, after, text: String::new(), edits: vec![Edit::insert(0, text)] });
    }
    Ok(changes)
}

/// The change that `edits` make, unless they collide or leave the file less readable than it was.
pub(super) fn checked_change(file: &File, edits: Vec<Edit>) -> Result<FileChange, Box<Refusal>> {
    let refuse = |range: Range<usize>, reason: &str| Refusal::new(file.location(range), reason);
    let text = file.text().map_err(|why| refuse(0..0, &format!("the file {why}")))?;
    let edits =
        edit::arrange(text, edits).map_err(|overlap| refuse(overlap.offset..overlap.offset, &overlap.to_string()))?;
    if let Some(range) = new_syntax_error(file, text, &edits) {
        return Err(refuse(range, "the rewritten code would not parse"));
    }
    file.change(edits).ok_or_else(|| {
        refuse(0..0, "the file's encoding cannot hold the new text").with_remedy("Save the file as UTF-8.")
    })
}

/// The edit nearest to a syntax error that the file did not have before.
fn new_syntax_error(file: &File, text: &str, edits: &[Edit]) -> Option<Range<usize>> {
    let first = edits.first()?.range.clone();
    let Some(language) = file.language() else {
        return (manifest_parses(file.name(), text) && !manifest_parses(file.name(), &edit::splice(text, edits)))
            .then_some(first);
    };
    let Ok(old) = file.parse() else { return Some(first) };
    let known = syntax::error_ranges(old.root_node()).len();
    let edited = edit::splice(text, edits);
    let errors_in = |tree: Result<tree_sitter::Tree, _>| tree.map(|tree| syntax::error_ranges(tree.root_node())).ok();
    if errors_in(syntax::reparse(language, old, text, edits, &edited)).is_some_and(|errors| errors.len() <= known) {
        return None;
    }
    // Recovery from an old error can differ when a tree is reused, so a fresh parse has the last word.
    let Some(errors) = errors_in(syntax::parse(language, &edited)) else { return Some(first) };
    let error = errors.get(known)?.start;
    let (mut added, mut removed) = (0, 0);
    let before_error = edits.iter().take_while(|edit| {
        let start = edit.range.start + added - removed;
        (added, removed) = (added + edit.text.len(), removed + edit.range.len());
        start <= error
    });
    Some(before_error.last().map_or(first, |edit| edit.range.clone()))
}

fn manifest_parses(name: &str, text: &str) -> bool {
    match name.rsplit('.').next() {
        Some("json") => serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(),
        Some("toml" | "Pipfile") => toml_edit::Document::parse(text).is_ok(),
        _ => true,
    }
}

//! The last check on a draft: either every edit in it can be made, or none is.

use std::ops::Range;

use super::settle::upgrade_fix;
use super::{Request, links};
use crate::edit::{self, Edit, FileChange};
use crate::finding::{Finding, Location};
use crate::patch::model::Draft;
use crate::patch::model::rules::REWRITE_WITHHELD;
use crate::syntax;
use crate::workspace::{File, Workspace};

/// Why a unit's edits are not made.
pub(super) struct Refusal {
    at: Location,
    reason: String,
    remedy: &'static str,
}

impl Refusal {
    pub(super) fn new(at: Location, reason: impl Into<String>) -> Box<Self> {
        Box::new(Self { at, reason: reason.into(), remedy: REWRITE_WITHHELD.remediation })
    }

    pub(super) fn with_remedy(mut self: Box<Self>, remedy: &'static str) -> Box<Self> {
        self.remedy = remedy;
        self
    }

    pub(super) fn path(&self) -> &str {
        &self.at.path
    }

    pub(super) fn finding(&self) -> Finding {
        let message = format!("No edit is made, because {}.", self.reason);
        Finding::in_source(&REWRITE_WITHHELD, self.at.clone(), message).remediation(self.remedy)
    }
}

/// The draft's edits as changes of whole files.
pub(super) fn seal(draft: &Draft, workspace: &Workspace, request: &Request) -> Result<Vec<FileChange>, Box<Refusal>> {
    check_rules(draft, workspace, request)?;
    let mut changes = Vec::new();
    let mut sources = Vec::new();
    for (path, edits) in draft.edits.iter().filter(|(_, edits)| !edits.is_empty()) {
        let Some(file) = workspace.file(path) else {
            return Err(Refusal::new(Location::of_file(path.clone()), "this file is not among the project's"));
        };
        if file.language().is_some() {
            sources.push(file);
        }
        let change = checked_change(file, edits.clone())?;
        let Some(first) = change.edits.first() else { continue };
        if request.filter.is_excluded(workspace, path) {
            let reason = "this excluded file would have to change with the rest";
            return Err(Refusal::new(file.location(first.range.clone()), reason).with_remedy(
                "Stop excluding the file. If it is no part of the package, list it in `.ignore` instead.",
            ));
        }
        changes.push(change);
    }
    links::drop_linked(&mut changes, workspace)?;
    let uses_crlf = !sources.is_empty() && sources.iter().all(|file| file.uses_crlf());
    for (path, text) in &draft.new_files {
        if workspace.is_behind_link(path) {
            return Err(Refusal::new(Location::of_file(path.clone()), "a new file would be written through a link"));
        }
        if workspace.exists(path) {
            return Err(Refusal::new(Location::of_file(path.clone()), "a new file would replace this one")
                .with_remedy("Rename the file, and run again."));
        }
        let after = if uses_crlf { text.replace('\n', "\r\n") } else { text.clone() }.into_bytes();
        let edits = vec![Edit { fix: upgrade_fix(draft), ..Edit::insert(0, text) }];
        changes.push(FileChange { path: path.clone(), before: None, after, text: String::new(), edits });
    }
    Ok(changes)
}

/// The user may have ruled out a rewrite that the others depend on.
fn check_rules(draft: &Draft, workspace: &Workspace, request: &Request) -> Result<(), Box<Refusal>> {
    let fixed = || draft.findings().filter(|finding| finding.autofix);
    if let Some(at) = fixed().filter(|finding| request.ignores(workspace, finding)).find_map(Finding::location) {
        return Err(Refusal::new(at.clone(), "the package needs this one, and a comment says to leave it alone")
            .with_remedy("Remove the `mcp-migrate: ignore` comment when the package is ready to move."));
    }
    for finding in fixed().filter(|finding| !request.selection.includes(finding.rule)) {
        if let Some(at) = finding.location() {
            let reason = format!("the package needs this one, and `{}` was left out", finding.rule.id);
            return Err(Refusal::new(at.clone(), reason).with_remedy("Run without leaving that rule out."));
        }
    }
    Ok(())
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

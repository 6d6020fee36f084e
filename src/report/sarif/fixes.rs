//! Gives each finding the edits that fix it, so that all the fixes together are the patch.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Placement, artifact};
use crate::edit::{FileChange, FixId};
use crate::finding::Finding;

const DESCRIPTION: &str = "Part of the migration. A package's fixes work only together: `mcp-migrate patch --write`.";

/// The fix for each index of `findings` that has one.
pub(super) fn by_finding(
    findings: &[Finding],
    changes: &[FileChange],
    placement: &Placement,
) -> BTreeMap<usize, Value> {
    let by_fix: BTreeMap<FixId, usize> =
        findings.iter().enumerate().filter_map(|(index, finding)| Some((finding.fix?, index))).collect();
    // An edit is still needed when a baseline has set its finding aside.
    let Some(first) = findings.iter().position(|finding| finding.autofix) else { return BTreeMap::new() };
    let mut replacements: BTreeMap<usize, BTreeMap<&str, Vec<Value>>> = BTreeMap::new();
    for change in changes {
        for (edit, replacement) in change.edits.iter().zip(replacements_of(change)) {
            let index = edit.fix.and_then(|fix| by_fix.get(&fix).copied()).unwrap_or(first);
            replacements.entry(index).or_default().entry(&change.path).or_default().push(replacement);
        }
    }
    let file = |(path, replacements): (&str, Vec<Value>)| json!({"artifactLocation": artifact(&placement.path(path)), "replacements": replacements});
    let fix = |(index, files): (usize, BTreeMap<&str, Vec<Value>>)| {
        let files: Vec<Value> = files.into_iter().map(file).collect();
        (index, json!({"description": {"text": DESCRIPTION}, "artifactChanges": files}))
    };
    replacements.into_iter().map(fix).collect()
}

/// Each edit as a SARIF replacement.
fn replacements_of(change: &FileChange) -> Vec<Value> {
    let uses_crlf = memchr::memmem::find(&change.after, b"\r\n").is_some();
    let mut cursor = Cursor { text: &change.text, offset: 0, line: 1, column: 1 };
    let replacement = |edit: &crate::edit::Edit| {
        let (start, end) = (cursor.advance(edit.range.start), cursor.advance(edit.range.end));
        let region = json!({"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1});
        let text = if uses_crlf { edit.text.replace('\n', "\r\n") } else { edit.text.clone() };
        json!({"deletedRegion": region, "insertedContent": {"text": text}})
    };
    change.edits.iter().map(replacement).collect()
}

/// Turns rising offsets into lines and columns in one pass.
struct Cursor<'t> {
    text: &'t str,
    offset: usize,
    line: usize,
    column: usize,
}

impl Cursor<'_> {
    fn advance(&mut self, offset: usize) -> (usize, usize) {
        for character in self.text.get(self.offset..offset).unwrap_or_default().chars() {
            (self.line, self.column) =
                if character == '\n' { (self.line + 1, 1) } else { (self.line, self.column + 1) };
        }
        self.offset = offset;
        (self.line, self.column)
    }
}

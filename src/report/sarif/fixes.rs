//! Shares a patch's edits out among the findings that they fix, so that all the fixes together are the patch.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Placement, artifact};
use crate::edit::FileChange;
use crate::finding::Finding;

const DESCRIPTION: &str = "Part of the migration. A package's fixes work only together: `mcp-migrate patch --write`.";

/// The path and line of a fixed finding, and its index.
type Site<'f> = (&'f str, usize, usize);

/// The fix for each index of `findings` that has one.
pub(super) fn by_finding(
    findings: &[Finding],
    changes: &[FileChange],
    placement: &Placement,
) -> BTreeMap<usize, Value> {
    let fixed = findings.iter().enumerate().filter(|(_, finding)| finding.autofix);
    let mut sites: Vec<Site> =
        fixed.filter_map(|(index, finding)| finding.location().map(|at| (&*at.path, at.line, index))).collect();
    sites.sort_unstable();
    let mut replacements: BTreeMap<usize, BTreeMap<&str, Vec<Value>>> = BTreeMap::new();
    for change in changes {
        for (line, replacement) in replacements_of(change) {
            if let Some(index) = nearest(&sites, &change.path, line) {
                replacements.entry(index).or_default().entry(&change.path).or_default().push(replacement);
            }
        }
    }
    let file = |(path, replacements): (&str, Vec<Value>)| json!({"artifactLocation": artifact(&placement.path(path)), "replacements": replacements});
    let fix = |(index, files): (usize, BTreeMap<&str, Vec<Value>>)| {
        let files: Vec<Value> = files.into_iter().map(file).collect();
        (index, json!({"description": {"text": DESCRIPTION}, "artifactChanges": files}))
    };
    replacements.into_iter().map(fix).collect()
}

/// The closest site in the same file, or else the one that shares most of its path.
fn nearest(sites: &[Site], path: &str, line: usize) -> Option<usize> {
    let after = sites.partition_point(|site| (site.0, site.1) < (path, line));
    let distance = |site: &&Site| {
        let shared = site.0.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
        (std::cmp::Reverse(shared), site.1.abs_diff(line))
    };
    sites[after.saturating_sub(1)..].iter().take(2).min_by_key(distance).map(|site| site.2)
}

/// Each edit as a SARIF replacement, with the line that it starts on.
fn replacements_of(change: &FileChange) -> Vec<(usize, Value)> {
    let uses_crlf = memchr::memmem::find(&change.after, b"\r\n").is_some();
    let mut cursor = Cursor { text: &change.text, offset: 0, line: 1, column: 1 };
    let replacement = |edit: &crate::edit::Edit| {
        let (start, end) = (cursor.advance(edit.range.start), cursor.advance(edit.range.end));
        let region = json!({"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1});
        let text = if uses_crlf { edit.text.replace('\n', "\r\n") } else { edit.text.clone() };
        (start.0, json!({"deletedRegion": region, "insertedContent": {"text": text}}))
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

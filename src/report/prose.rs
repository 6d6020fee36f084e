//! Small pieces of English that every format for people uses.

use crate::edit::FileChange;
pub(crate) use crate::finding::count;
use crate::finding::{mask_source, printable};

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// "2 passed, 1 failed", without the parts that are zero.
pub(crate) fn nonzero<'a>(parts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let named = parts.into_iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}"));
    named.collect::<Vec<_>>().join(", ")
}

/// `text` on one line, so that it cannot pass for a line of the report.
pub(super) fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Span<'a> {
    Plain(&'a str),
    Code(&'a str),
}

/// Splits `text` at its backticks, the only markup that messages have. Unpaired ones leave it plain.
pub(super) fn spans(text: &str) -> Vec<Span<'_>> {
    if text.contains("``") || text.matches('`').count() % 2 == 1 {
        return vec![Span::Plain(text)];
    }
    let span = |(index, piece)| if index % 2 == 0 { Span::Plain(piece) } else { Span::Code(piece) };
    text.split('`').enumerate().map(span).collect()
}

/// What a line of a unified diff is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DiffLine {
    Header,
    Hunk,
    Added,
    Removed,
    Context,
}

pub(super) fn diff_lines(diff: &str) -> impl Iterator<Item = (DiffLine, &str)> {
    diff.split_terminator('\n').enumerate().map(|(index, line)| {
        let kind = match line.bytes().next() {
            // Further down, `--- x` is a removed line that starts with two dashes.
            _ if index < 2 => DiffLine::Header,
            Some(b'@') => DiffLine::Hunk,
            Some(b'+') => DiffLine::Added,
            Some(b'-') => DiffLine::Removed,
            _ => DiffLine::Context,
        };
        (kind, line)
    })
}

/// A diff for a page that gets posted or passed on. Its context lines may hold the file's secrets.
pub(super) fn shareable_diff(change: &FileChange) -> String {
    mask_source(&change.readable_diff())
}

/// "+3 -1".
pub(super) fn diff_size(diff: &str) -> String {
    let lines = |wanted| diff_lines(diff).filter(|(kind, _)| *kind == wanted).count();
    format!("+{} -{}", lines(DiffLine::Added), lines(DiffLine::Removed))
}

//! Splits a `go.mod` or `go.work` into lines of words.

use std::ops::Range;

use super::SyntaxError;

/// A word and where it stands, both without its quotes.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub(crate) text: String,
    pub(crate) range: Range<usize>,
}

pub(super) struct Line<'a> {
    pub(super) words: Vec<Word>,
    pub(super) comment: &'a str,
    /// The whole line, with its line break.
    pub(super) range: Range<usize>,
}

pub(super) fn lines(text: &str) -> impl Iterator<Item = Result<Line<'_>, SyntaxError>> {
    let mut end = 0;
    text.split_inclusive('\n').map(move |line| {
        end += line.len();
        split(line, end - line.len()..end)
    })
}

fn split(line: &str, range: Range<usize>) -> Result<Line<'_>, SyntaxError> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let offset = range.end - rest.len();
        let (quote, length) = match first {
            '"' | '`' => {
                let unclosed = SyntaxError { offset, reason: "this string is never closed" };
                (1, rest[1..].find(first).ok_or(unclosed)?)
            }
            '(' | ')' => (0, 1),
            _ => (0, bare_length(rest)),
        };
        let (start, end) = (quote, quote + length);
        words.push(Word { text: rest[start..end].to_owned(), range: offset + start..offset + end });
        rest = rest[end + quote..].trim_start();
    }
    Ok(Line { words, comment: rest.trim_start_matches('/').trim(), range })
}

fn bare_length(rest: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| c.is_whitespace() || "()".contains(c) || rest[at..].starts_with("//");
    rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)
}

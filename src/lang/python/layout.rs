//! Wraps long lines as `black` and `ruff format` would, so that new code passes a project's format check.
//!
//! Only the common case is covered, a line that ends in brackets. Any other line is left as it is.

use std::ops::Range;

use super::{Node, Source};
use crate::edit::{self, Edit, lines};

/// The width that the formatters use unless they are told otherwise.
pub(crate) const DEFAULT_WIDTH: usize = 88;

/// What stands outside all brackets and strings of a line.
#[derive(Default)]
struct Outline {
    /// The text between each pair of brackets.
    brackets: Vec<Range<usize>>,
    commas: Vec<usize>,
    is_comprehension: bool,
}

impl Outline {
    /// `None` when the line has a comment, or leaves a bracket or a string open.
    fn of(line: &str) -> Option<Self> {
        let mut outline = Self::default();
        let (mut open, mut quote) = (Vec::new(), None);
        let mut characters = line.char_indices();
        while let Some((at, character)) = characters.next() {
            match (quote, character) {
                (Some(_), '\\') => _ = characters.next(),
                (Some(mark), _) if mark == character => quote = None,
                (Some(_), _) => {}
                (None, '"' | '\'') => quote = Some(character),
                (None, '#') => return None,
                (None, '(' | '[' | '{') => open.push(at + 1),
                (None, ')' | ']' | '}') => {
                    let start = open.pop()?;
                    outline.brackets.extend(open.is_empty().then_some(start..at));
                }
                (None, ',') if open.is_empty() => outline.commas.push(at),
                (None, ' ') if open.is_empty() => outline.is_comprehension |= line[at..].starts_with(" for "),
                (None, _) => {}
            }
        }
        (open.is_empty() && quote.is_none()).then_some(outline)
    }
}

fn fits(line: &str, width: usize) -> bool {
    line.chars().count() <= width
}

/// Wraps each line of `code` that is too long.
pub(crate) fn wrap(code: &str, width: usize) -> String {
    let wrapped = code.split('\n').map(|line| split_at_brackets(line, width).unwrap_or_else(|| line.to_owned()));
    wrapped.collect::<Vec<_>>().join("\n")
}

fn split_at_brackets(line: &str, width: usize) -> Option<String> {
    if fits(line, width) {
        return None;
    }
    let is_definition = ["def ", "async def "].iter().any(|opening| line.trim_start().starts_with(opening));
    let brackets = Outline::of(line)?.brackets;
    let inside = if is_definition { brackets.first() } else { brackets.last() }?.clone();
    let (head, body, tail) = (&line[..inside.start], &line[inside.clone()], &line[inside.end..]);
    if body.is_empty() || (!is_definition && !matches!(&tail[1..], "" | ":" | ",")) {
        return None;
    }
    let indentation = lines::indentation(line, 0);
    let step = if indentation.starts_with('\t') { "\t" } else { "    " };
    let together = format!("{indentation}{step}{body}");
    let outline = Outline::of(body)?;
    let is_literal = head[..head.len() - 1].ends_with([' ', '=']) || head.trim_start().len() == 1;
    let stays_together = if outline.commas.is_empty() {
        !is_definition && (!is_literal || head.ends_with('('))
    } else {
        fits(&together, width) && !is_literal
    };
    let body = if stays_together || outline.is_comprehension { together } else { one_on_each_line(&together)? };
    Some(format!("{head}\n{}\n{indentation}{tail}", wrap(&body, width)))
}

fn one_on_each_line(items: &str) -> Option<String> {
    let ends = Outline::of(items)?.commas.into_iter().chain([items.len()]);
    let (mut start, mut listed) = (0, Vec::new());
    for end in ends {
        let item = items[start..end].trim();
        listed.extend((!item.is_empty()).then(|| format!("{}{item},", lines::indentation(items, 0))));
        start = end + 1;
    }
    Some(listed.join("\n"))
}

/// Undoes [`wrap`] on formatted code, so that it can be wrapped to another width. A final comma keeps its lines apart.
pub(crate) fn unwrap(code: &str) -> String {
    let mut joined: Vec<String> = Vec::new();
    for line in code.split('\n') {
        let closes = line.trim_start().starts_with([')', ']', '}']);
        match &mut joined[..] {
            [.., head, body] if closes && head.ends_with(['(', '[', '{']) && !body.ends_with(',') => {
                *head = format!("{head}{}{}", body.trim_start(), line.trim_start());
                joined.pop();
            }
            _ => joined.push(line.to_owned()),
        }
    }
    joined.join("\n")
}

/// The same edits, except that a line which they make too long is replaced by its wrapped form.
pub(crate) fn wrap_edited_lines(source: Source, edits: Vec<Edit>, width: usize) -> Vec<Edit> {
    let Ok(arranged) = edit::arrange(source.text, edits.clone()) else { return edits };
    let line_of = |offset: usize| lines::line_start(source.text, offset);
    let mut result = Vec::new();
    for on_line in arranged.chunk_by(|one, next| line_of(one.range.end) == line_of(next.range.start)) {
        let start = line_of(on_line[0].range.start);
        let line = start..lines::line_end(source.text, start);
        match wrapped_line(source, line.clone(), on_line, width) {
            Some(text) => result.push(Edit { range: line, text, fix: on_line[0].fix }),
            None => result.extend_from_slice(on_line),
        }
    }
    result
}

fn wrapped_line(source: Source, line: Range<usize>, edits: &[Edit], width: usize) -> Option<String> {
    let stays_on_line = edits.iter().all(|edit| edit.range.end <= line.end && !edit.text.contains('\n'));
    let string = Node::at(source, line.start).enclosing("string");
    if !stays_on_line || !fits(&source.text[line.clone()], width) || string.is_some() {
        return None;
    }
    let edited = edit::apply_within(source.text, line.clone(), edits).ok()?;
    let outline = Outline::of(&edited)?;
    let holds_all_arguments = source.text[..line.start].ends_with("(\n")
        && source.text[line.end..].trim_start().starts_with(')')
        && !outline.is_comprehension
        && outline.commas.iter().any(|comma| comma + 1 < edited.len());
    if holds_all_arguments && !fits(&edited, width) {
        return Some(wrap(&one_on_each_line(&edited)?, width));
    }
    split_at_brackets(&edited, width)
}

/// Deletes the whole lines of `range`, and leaves only the wider of the two gaps around them.
pub(crate) fn delete_lines(text: &str, range: Range<usize>) -> Edit {
    let start = lines::line_start(text, range.start);
    let end = (lines::line_end(text, range.end) + 1).min(text.len());
    let above = text[..start].trim_end_matches('\n');
    let gap_below = text[end..].len() - text[end..].trim_start_matches('\n').len();
    let opens_block = above.is_empty() || above.ends_with(':');
    let gap_above = if opens_block { gap_below } else { start - above.len() - 1 };
    Edit::delete(start..end + gap_above.min(gap_below))
}

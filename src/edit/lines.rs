//! Lines and indentation around a byte offset, in text with LF endings.

use std::ops::Range;

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1)
}

/// The offset of the line's line feed, or the end of the text.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |found| offset + found)
}

/// Counted from 1.
pub(crate) fn line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

/// The spaces and tabs that open the line.
pub(crate) fn indentation(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether only blanks precede `offset` on its line.
pub(crate) fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

/// Widens `range` to whole lines, line feed included, when nothing else stands on them.
pub(crate) fn whole_lines(text: &str, range: Range<usize>) -> Range<usize> {
    let (start, end) = (line_start(text, range.start), line_end(text, range.end));
    let alone = text[start..range.start].trim().is_empty() && text[range.end..end].trim().is_empty();
    if alone { start..(end + 1).min(text.len()) } else { range }
}

/// Like [`whole_lines`], and with the blank line below if the one above is blank too, so that only one is left.
pub(crate) fn whole_paragraph(text: &str, range: Range<usize>) -> Range<usize> {
    let lines = whole_lines(text, range);
    let stands_apart = text[..lines.start].ends_with("\n\n") && text[lines.end..].starts_with('\n');
    lines.start..lines.end + usize::from(stands_apart && text[..lines.end].ends_with('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_takes_its_lines_only_when_alone_on_them() {
        let text = "a\n\t b \nc d";
        assert_eq!(whole_lines(text, 4..5), 2..7);
        assert_eq!(whole_lines(text, 9..10), 9..10);
        assert_eq!((whole_paragraph("a\n\nb\n\nc", 3..4), whole_paragraph("a\nb\n\nc", 2..3)), (3..6, 2..4));
        assert_eq!((indentation(text, 4), line_number(text, 4)), ("\t ", 2));
    }
}

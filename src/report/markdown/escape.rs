//! Keeps text from a server or a file from becoming markup, a link or a mention.

use crate::finding::printable;
use crate::report::prose::{Span, one_line, spans};

/// `text` for a paragraph or a list item. What it has in backticks stays code.
pub(in crate::report) fn inline(text: &str) -> String {
    let text = one_line(text);
    let pieces: Vec<Span> = spans(text.trim());
    let mut markdown = String::new();
    for piece in pieces {
        match piece {
            Span::Code(piece) => push_code(&mut markdown, piece),
            Span::Plain(piece) => piece.split_inclusive(' ').for_each(|word| push_word(&mut markdown, word)),
        }
    }
    defuse_opening(markdown)
}

/// `text` for a table, where a bar ends the cell even inside code.
pub(in crate::report) fn cell(text: &str) -> String {
    inline(text).replace('|', r"\|")
}

/// `text` as one code span.
pub(in crate::report) fn code(text: &str) -> String {
    let mut markdown = String::new();
    push_code(&mut markdown, &one_line(text));
    markdown
}

/// A code block whose fence is longer than any run of backticks in it.
pub(in crate::report) fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", printable(text).trim_end_matches('\n'))
}

/// GitHub links addresses, `@names` and `#numbers` even when they are escaped, but not inside code.
fn push_word(markdown: &mut String, word: &str) {
    let is_reference = word.split('#').skip(1).any(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
    if is_reference || ["@", "://", "www."].iter().any(|mark| word.contains(mark)) {
        let core = word.trim_end_matches([' ', '.', ',', ';', ':']);
        push_code(markdown, core);
        markdown.push_str(&word[core.len()..]);
    } else {
        push_escaped(markdown, word);
    }
}

fn push_code(markdown: &mut String, text: &str) {
    if text.trim().is_empty() {
        return markdown.push_str(text);
    }
    // A span right after another would join it.
    let gap = if markdown.ends_with('`') { "&#8203;" } else { "" };
    let (ticks, pad) = ("`".repeat(longest_run(text) + 1), if text.contains('`') { " " } else { "" });
    markdown.extend([gap, &ticks, pad, text, pad, &ticks]);
}

fn longest_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

fn push_escaped(markdown: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '<' => markdown.push_str("&lt;"),
            '>' => markdown.push_str("&gt;"),
            '&' => markdown.push_str("&amp;"),
            '|' => markdown.push_str("&#124;"),
            '`' => markdown.push_str("&#96;"),
            '\\' | '*' | '_' | '[' | ']' | '~' | '$' => markdown.extend(['\\', character]),
            _ => markdown.push(character),
        }
    }
}

/// At the start of a line, `# `, `- ` and `1. ` would open a block.
fn defuse_opening(mut markdown: String) -> String {
    let digits = markdown.bytes().take_while(u8::is_ascii_digit).count();
    let rest = &markdown[digits..];
    let opens_block = match digits {
        0 => rest.starts_with(['#', '-', '+', '=']),
        _ => matches!(rest.split(' ').next(), Some("." | ")")),
    };
    if opens_block {
        markdown.insert(digits, '\\');
    }
    markdown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        for (text, markdown) in [
            ("<img src=x> *a* [b](c)", r"&lt;img src=x&gt; \*a\* \[b\](c)"),
            ("# READY\n| a |", r"\# READY &#124; a &#124;"),
            ("1. first", r"1\. first"),
            ("odd ` <b>", "odd &#96; &lt;b&gt;"),
            ("the `_meta` of it", "the `_meta` of it"),
            ("a@b.co`<b>", "`` a@b.co`<b> ``"),
            ("1.", r"1\."),
            ("ask @ann about #12, or https://example.com/x.", "ask `@ann` about `#12`, or `https://example.com/x`."),
            ("`a`@b", "`a`&#8203;`@b`"),
        ] {
            assert_eq!(inline(text), markdown);
        }
    }

    #[test]
    fn code_cannot_end_its_cell() {
        assert_eq!(cell("`a|b`"), r"`a\|b`");
    }

    #[test]
    fn a_block_cannot_close_its_own_fence() {
        assert_eq!(fenced("diff", "+````\n"), "`````diff\n+````\n`````\n");
    }
}

//! Text on its way to a terminal: styled, wrapped, and free of other people's escapes.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::finding::printable;
use crate::report::prose::{DiffLine, diff_lines, one_line};

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();

/// Longer lines are hard to read, however wide the terminal.
const WIDEST_PROSE: usize = 110;
const NARROWEST_PROSE: usize = 30;

/// Where text is going. The default is a file or a pipe.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Screen {
    pub(crate) colour: bool,
    /// The terminal's columns. Elsewhere lines are not wrapped, so that `grep` finds them.
    pub(crate) width: Option<usize>,
}

impl Screen {
    pub(in crate::report) fn is_for_reading(self) -> bool {
        self.colour || self.width.is_some()
    }
}

pub(super) struct Page {
    pub(super) screen: Screen,
    text: String,
}

impl Page {
    pub(super) fn new(screen: Screen) -> Self {
        Self { screen, text: String::new() }
    }

    pub(super) fn finish(self) -> String {
        self.text
    }

    /// Ends the paragraph, if one is open.
    pub(super) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// One line of styled pieces, never wrapped.
    pub(super) fn line(&mut self, pieces: &[(Style, &str)]) {
        for (style, piece) in pieces {
            self.push(*style, &one_line(piece));
        }
        self.end_line();
    }

    pub(super) fn heading(&mut self, title: &str) {
        self.gap();
        if !title.is_empty() {
            self.line(&[(BOLD, title)]);
        }
    }

    /// `lead`, then `body` with its further lines indented to `hang` columns.
    pub(super) fn hanging(&mut self, lead: (Style, &str), hang: usize, body: (Style, &str)) {
        let lead_text = one_line(lead.1);
        self.push(lead.0, &lead_text);
        let room = self
            .screen
            .width
            .map_or(usize::MAX, |width| width.clamp(hang + NARROWEST_PROSE, WIDEST_PROSE.max(hang + NARROWEST_PROSE)));
        for (index, line) in wrap(printable(body.1).trim_end(), lead_text.width(), hang, room).iter().enumerate() {
            if index > 0 {
                self.text.push_str(&" ".repeat(hang));
            }
            self.push(body.0, line);
            self.end_line();
        }
    }

    /// Lines that a library has already styled.
    pub(super) fn preformatted(&mut self, indent: &str, line: &str) {
        self.text.extend([indent, line]);
        self.end_line();
    }

    pub(super) fn diff(&mut self, diff: &str) {
        for (kind, line) in diff_lines(diff) {
            let style = match kind {
                DiffLine::Header => BOLD,
                DiffLine::Hunk => AnsiColor::Cyan.on_default(),
                DiffLine::Added => AnsiColor::Green.on_default(),
                DiffLine::Removed => AnsiColor::Red.on_default(),
                DiffLine::Context => PLAIN,
            };
            self.push(style, &printable(line));
            self.text.push('\n');
        }
    }

    pub(super) fn table(&mut self, indent: &str, columns: &[&str], rows: &[Vec<String>]) {
        let header = columns.iter().map(|name| name.to_uppercase()).collect();
        let cells = rows.iter().map(|row| row.iter().map(|cell| one_line(cell)).collect());
        let rows: Vec<Vec<String>> = std::iter::once(header).chain(cells).collect();
        let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
        let widths: Vec<usize> = (0..columns.len()).map(|column| widest(column).unwrap_or(0)).collect();
        for (index, row) in rows.iter().enumerate() {
            let pad = |(cell, width): (&String, &usize)| format!("{cell}{}  ", " ".repeat(width - cell.width()));
            let line: String = row.iter().zip(&widths).map(pad).collect();
            self.line(&[(PLAIN, indent), (if index == 0 { DIM } else { PLAIN }, line.trim_end())]);
        }
    }

    fn push(&mut self, style: Style, text: &str) {
        match self.screen.colour && !text.trim().is_empty() {
            true => self.text.push_str(&format!("{style}{text}{style:#}")),
            false => self.text.push_str(text),
        }
    }

    fn end_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }
}

/// Breaks `text` at spaces. Its first line starts at column `start`, and the others at `hang`.
fn wrap(text: &str, start: usize, hang: usize, room: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut column = start;
    for paragraph in text.split('\n') {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if column > hang && column + word.trim_end().width() > room {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
                column = hang;
            }
            line.push_str(word);
            column += word.width();
        }
        lines.push(line);
        column = hang;
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_wraps_under_its_label_on_a_terminal_only() {
        let written = |width| {
            let mut page = Page::new(Screen { colour: false, width });
            page.hanging((DIM, "fix: "), 5, (PLAIN, "one two three four five six seven eight nine\nten"));
            page.finish()
        };
        assert_eq!(written(Some(36)), "fix: one two three four five six\n     seven eight nine\n     ten\n");
        assert_eq!(written(None), "fix: one two three four five six seven eight nine\n     ten\n");
    }

    #[test]
    fn columns_line_up_after_wide_characters() {
        let mut page = Page::new(Screen::default());
        page.table("  ", &["name", "n"], &[vec!["日本語".into(), "1".into()], vec!["a\nb".into(), String::new()]]);
        assert_eq!(page.finish(), "  NAME    N\n  日本語  1\n  a b\n");
    }
}

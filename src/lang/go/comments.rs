//! Keeps a column of trailing comments lined up, as `gofmt` demands, when an edit changes a line's width.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Node, Source};
use crate::edit::{Edit, lines};

/// A line of code that ends in a comment.
struct Commented {
    start: usize,
    /// The spaces between the code and the comment.
    gap: Range<usize>,
    /// In characters, from the start of the line.
    width: usize,
}

impl Commented {
    fn at(source: Source<'_>, offset: usize) -> Option<Self> {
        let text = source.text;
        text.get(offset..)?;
        let (start, end) = (lines::line_start(text, offset), lines::line_end(text, offset));
        let last = Node::at(source, end.checked_sub(1)?);
        let comment = Some(last.start()).filter(|&at| last.is("comment") && at > start)?;
        let code = text[start..comment].trim_end();
        (!code.is_empty()).then(|| Self { start, gap: start + code.len()..comment, width: code.chars().count() })
    }

    fn column(&self) -> usize {
        self.width + self.gap.len()
    }
}

/// The further edits that put comments back in line after `edits`.
pub(crate) fn realign_comments(source: Source<'_>, edits: &[Edit]) -> Vec<Edit> {
    let text = source.text;
    // How much each edited line grows; `None` when an edit spans lines, and its neighbours are left alone.
    let mut growth: BTreeMap<usize, Option<isize>> = BTreeMap::new();
    for edit in edits {
        let old = &text[edit.range.clone()];
        let change = edit.text.chars().count().cast_signed() - old.chars().count().cast_signed();
        let within_line = !old.contains('\n') && !edit.text.contains('\n');
        let total = growth.entry(lines::line_start(text, edit.range.start)).or_insert(Some(0));
        *total = total.filter(|_| within_line).map(|total| total + change);
    }

    let (mut realigned, mut done) = (Vec::new(), 0);
    for &line in growth.keys() {
        let Some(block) = Commented::at(source, line).filter(|_| line >= done).map(|line| block(source, line)) else {
            continue;
        };
        done = block.last().map_or(done, |last| last.gap.end);
        let new_width =
            |line: &Commented| line.width.checked_add_signed(growth.get(&line.start).copied().unwrap_or(Some(0))?);
        let Some(widths) = block.iter().map(new_width).collect::<Option<Vec<_>>>() else { continue };
        // With no line a single space from its comment, the column was not set by these lines.
        if block.iter().any(|line| line.gap.len() == 1) {
            let column = widths.iter().max().map_or(0, |widest| widest + 1);
            let pad = |(line, width): (&Commented, usize)| Edit::replace(line.gap.clone(), " ".repeat(column - width));
            realigned.extend(block.iter().zip(widths).map(pad));
        }
    }
    realigned
}

/// The run of lines around `line` whose comments share its column.
fn block(source: Source<'_>, line: Commented) -> Vec<Commented> {
    let text = source.text;
    let (column, indentation) = (line.column(), lines::indentation(text, line.start));
    let aligned = |offset: usize| {
        Commented::at(source, offset)
            .filter(|it| it.column() == column && lines::indentation(text, it.start) == indentation)
    };
    let first = std::iter::successors(Some(line), |line| aligned(line.start.checked_sub(1)?)).last();
    std::iter::successors(first, |line| aligned(lines::line_end(text, line.start) + 1)).collect()
}

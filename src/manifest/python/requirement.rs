//! One declared dependency, and the edits that change it while keeping its extras, marker and comment.

use std::ops::Range;

use super::{Spanned, Versions, trimmed};
use crate::edit::{Edit, lines};

/// What a declaration does when the project is installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Runtime,
    /// Installed with an extra.
    Extra,
    Development,
    /// Limits a version without installing anything.
    Constraint,
    /// Replaces every other requirement on the package.
    Override,
}

/// How a neighbour of the declaration is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// A string in a list, at this range with its quotes.
    Quoted(Range<usize>),
    /// A line of its own.
    Line,
    /// `name = "range"`, in a table whose entry ends at this offset.
    Keyed(usize),
    /// Nothing can be added beside it.
    Alone,
}

#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    /// Normalised, and where it is written.
    pub(crate) name: Spanned,
    pub(crate) extras: Vec<Spanned>,
    /// Empty, at the place where one would go, when no range is given.
    pub(crate) range: Spanned,
    /// `None` for a URL, a folder, or a range that is not understood.
    pub(crate) versions: Option<Versions>,
    pub(crate) role: Role,
    /// Whether a marker limits it to some versions of Python.
    pub(crate) depends_on_python: bool,
    pub(super) layout: Layout,
}

/// Names compare without regard to case, or to `-`, `_` and `.`.
pub(crate) fn normalize(name: &str) -> String {
    let parts: Vec<&str> = name.split(['-', '_', '.']).filter(|part| !part.is_empty()).collect();
    parts.join("-").to_ascii_lowercase()
}

impl Requirement {
    /// Reads the PEP 508 text at `span`. It is split by hand because a parser would reprint it differently.
    pub(super) fn parse(text: &str, span: Range<usize>, role: Role, layout: Layout) -> Option<Self> {
        let span = trimmed(text, span);
        let spanned = |span: Range<usize>| Spanned { text: text[span.clone()].to_owned(), span };
        let find = |from: usize, wanted: fn(char) -> bool| text[from..span.end].find(wanted).map(|at| from + at);
        let name_end = find(span.start, |c| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(span.end);
        text[span.start..name_end].starts_with(|c: char| c.is_ascii_alphanumeric()).then_some(())?;

        let (mut extras, mut head_end) = (Vec::new(), name_end);
        if text[name_end..span.end].trim_start().starts_with('[') {
            let (mut from, close) = (find(name_end, |c| c == '[')? + 1, find(name_end, |c| c == ']')?);
            for extra in text[from..close].split(',') {
                extras.push(spanned(trimmed(text, from..from + extra.len())));
                from += extra.len() + 1;
            }
            head_end = close + 1;
        }
        let marker = find(head_end, |c| c == ';').unwrap_or(span.end);
        let mut range = trimmed(text, head_end..marker);
        if text[range.clone()].starts_with('(') && text[range.clone()].ends_with(')') {
            range = trimmed(text, range.start + 1..range.end - 1);
        }
        let range = spanned(range);
        (range.text.is_empty() || range.text.starts_with(['<', '>', '=', '!', '~', '@'])).then_some(())?;
        Some(Self {
            name: Spanned { text: normalize(&text[span.start..name_end]), span: span.start..name_end },
            versions: Versions::parse(&range.text),
            depends_on_python: text[marker..span.end].contains("python_"),
            extras,
            range,
            role,
            layout,
        })
    }

    pub(crate) fn has_extra(&self, name: &str) -> bool {
        self.extras.iter().any(|extra| extra.text == name)
    }

    pub(crate) fn with_range(&self, range: &str) -> Edit {
        Edit::replace(self.range.span.clone(), range)
    }

    /// Adds an upper bound to a range that has none, or lowers the one that it has.
    pub(crate) fn capped_below(&self, major: u64) -> Edit {
        let is_lower_bound = |clause: &&str| clause.trim_start().starts_with(['>', '!']) && !clause.contains('<');
        let kept: Vec<&str> = self.range.text.split(',').filter(is_lower_bound).collect();
        let separator = if kept.is_empty() { "" } else { "," };
        self.with_range(&format!("{}{separator}<{major}", kept.join(",")))
    }

    /// Declares `name` beside this requirement. `None` when the form leaves no place for it.
    pub(crate) fn neighbour(&self, text: &str, name: &str, range: &str) -> Option<Edit> {
        let lead = |offset: usize| &text[lines::line_start(text, offset)..offset];
        let new_line = |offset: usize, line: String| Edit::insert(lines::line_end(text, offset), format!("\n{line}"));
        let start = self.name.span.start;
        Some(match &self.layout {
            Layout::Quoted(entry) => {
                let quote = &text[entry.start..=entry.start];
                let new = format!("{quote}{name}{range}{quote},");
                let rest = text[entry.end..lines::line_end(text, entry.end)].trim_start().strip_prefix(',');
                let ends_line = rest.is_some_and(|rest| rest.trim().is_empty() || rest.trim_start().starts_with('#'));
                match lead(entry.start) {
                    lead if !lead.trim_matches([' ', '\t', '#']).is_empty() => Edit::insert(entry.start, new + " "),
                    lead if ends_line => new_line(entry.end, format!("{lead}{new}")),
                    lead => Edit::insert(entry.start, format!("{new}\n{lead}")),
                }
            }
            Layout::Line if lead(start).contains('=') => new_line(start, format!("    {name}{range}")),
            Layout::Line => new_line(self.range.span.end, format!("{}{name}{range}", lead(start))),
            Layout::Keyed(end) => new_line(*end, format!("{}{name} = \"{range}\"", lines::indentation(text, start))),
            Layout::Alone => return None,
        })
    }
}

//! Comments of the form `mcp-migrate: ignore[rule] -- reason`, or with `accept` in place of `ignore`.

#[cfg(test)]
mod tests;

use crate::catalog;
use crate::edit::lines;
use crate::finding::{Finding, Redactor, Rule, shorten};
use crate::workspace::File;

const MARKER: &str = "mcp-migrate:";
const OPENERS: &[&str] = &["//", "#", "/*", "<!--"];
const CLOSERS: &[&str] = &["*/", "-->"];
/// How many lines of comments may stand between an ignore and the line that it is about.
const REACH: usize = 20;
/// A longer line is generated, and holds no one's comment.
const LONGEST_LINE: usize = 2000;

/// What a comment asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    /// Set the finding aside, and leave the line alone.
    Ignore,
    /// Keep the finding, and move the package although the line would hold it.
    Accept,
}

impl Verb {
    fn name(self) -> &'static str {
        match self {
            Self::Ignore => "ignore",
            Self::Accept => "accept",
        }
    }
}

/// One rule named by one comment.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Ignore {
    pub(crate) verb: Verb,
    /// The comment's own line.
    pub(crate) line: usize,
    /// The line that it is about: its own, or the next one of code when it stands alone.
    target: usize,
    /// As typed: an id or an alias. Empty when the comment is malformed.
    name: String,
    pub(crate) reason: String,
}

impl Ignore {
    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        let rule = finding.rule;
        finding.location().is_some_and(|at| at.line == self.target || at.line == self.line)
            && rule.aliases.iter().chain([&rule.id]).any(|name| name.eq_ignore_ascii_case(&self.name))
    }

    /// Why an ignore that covered nothing should go, unless its rule did not run and so nothing is known.
    pub(crate) fn staleness(&self, was_left_out: impl Fn(&Rule) -> bool) -> Option<String> {
        if self.name.is_empty() {
            return Some(format!(
                "the comment names no rule; write `mcp-migrate: {}[rule] -- reason`",
                self.verb.name()
            ));
        }
        match catalog::resolve(&self.name) {
            Err(unknown) => Some(unknown.to_string()),
            Ok(rules) if rules.iter().any(|rule| was_left_out(rule)) => None,
            Ok(_) => Some(format!("line {} has no `{}` finding; remove the comment", self.target, self.name)),
        }
    }
}

/// Whether a comment in `file` sets `finding` aside.
pub(crate) fn is_ignored(file: &File, finding: &Finding) -> bool {
    in_file(file).iter().any(|comment| comment.verb == Verb::Ignore && comment.covers(finding))
}

/// Whether a comment in `file` lets the package move in spite of `finding`.
pub(crate) fn is_accepted(file: &File, finding: &Finding) -> bool {
    in_file(file).iter().any(|comment| comment.verb == Verb::Accept && comment.covers(finding))
}

pub(crate) fn in_file(file: &File) -> Vec<Ignore> {
    if !file.names_this_tool() {
        return Vec::new();
    }
    let text = file.text().unwrap_or_default();
    let mut ignores = Vec::new();
    let (mut line, mut counted, mut bounds) = (1, 0, (0, 0));
    for offset in memchr::memmem::find_iter(text.as_bytes(), MARKER) {
        line += lines::line_number(&text[counted..], offset - counted) - 1;
        counted = offset;
        if offset >= bounds.1 {
            bounds = (lines::line_start(text, offset), lines::line_end(text, offset));
        }
        let (start, end) = bounds;
        let (before, after) = (&text[start..offset], text[offset + MARKER.len()..end].trim_start());
        let asked = |verb: Verb| Some((verb, after.strip_prefix(verb.name())?));
        let Some((verb, request)) = asked(Verb::Ignore).or(asked(Verb::Accept)) else { continue };
        if end - start <= LONGEST_LINE && is_comment(file, offset, before) {
            let target = if is_remark(before) { line + distance_to_code(&text[end..]) } else { line };
            let (names, reason) = read(request);
            let ignore =
                |name: &str| Ignore { verb, line, target, name: name.trim().to_owned(), reason: reason.clone() };
            ignores.extend(names.split(',').map(ignore));
        }
    }
    ignores
}

/// The names and the reason in `[a, b] -- reason`.
fn read(request: &str) -> (&str, String) {
    let (names, rest) =
        request.trim_start().strip_prefix('[').and_then(|list| list.split_once(']')).unwrap_or_default();
    let rest = CLOSERS.iter().fold(rest, |rest, closer| rest.split(closer).next().unwrap_or_default());
    let reason = rest.trim_start_matches([' ', '\t', '-', '–', '—', ':']).trim();
    let reason = if reason.is_empty() { "no reason given" } else { reason };
    (names, shorten(&Redactor::default().scrub(reason), 300))
}

/// The marker must open a comment, or a line of one. In source the parser decides, so that a string is never one.
fn is_comment(file: &File, offset: usize, before: &str) -> bool {
    let before = before.trim_end();
    let opens = before.ends_with('*') || OPENERS.iter().any(|opener| before.ends_with(opener));
    let parsed_as_comment = |tree: tree_sitter::Tree| {
        tree.root_node()
            .descendant_for_byte_range(offset, offset + 1)
            .is_some_and(|node| node.kind().contains("comment"))
    };
    opens && file.parse().map_or(true, parsed_as_comment)
}

/// Whether the line holds a comment and nothing before it.
fn is_remark(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("* ") || line.starts_with("*/") || OPENERS.iter().any(|opener| line.starts_with(opener))
}

/// `rest` starts at the end of the comment's line.
fn distance_to_code(rest: &str) -> usize {
    1 + rest.split('\n').skip(1).take(REACH).take_while(|line| is_remark(line) || line.trim().is_empty()).count()
}

//! Reads the valid code that the grammars reject.
//!
//! Where a parse fails, each known form near the error is swapped for a stand-in of the same length, and the text is
//! parsed again. The new tree fits the real text, because no offset has moved. An error that is left is a real one.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use regex::bytes::Regex;
use serde::Deserialize;
use tree_sitter::{Node, Tree};

use super::{Language, NodeExt, OverLimit, error_ranges, parse, run_parser};
use crate::edit::lines;

/// One form can hide the next, so the table is gone through again, at most this often.
const MAX_ROUNDS: usize = 8;

static FORMS: LazyLock<Forms> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../../queries/grammar_gaps.toml")).expect("a test loads the table")
});

#[derive(Deserialize)]
struct Forms {
    typescript: Vec<Form>,
    python: Vec<Form>,
    go: Vec<Form>,
}

#[derive(Deserialize)]
struct Form {
    pattern: String,
    stand_ins: Vec<String>,
    #[cfg(test)]
    examples: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

fn forms_of(language: Language) -> &'static [Form] {
    match language {
        Language::TypeScript | Language::Tsx => &FORMS.typescript,
        Language::Python => &FORMS.python,
        Language::Go => &FORMS.go,
    }
}

/// Where the file is broken, in source order.
pub(crate) fn syntax_errors(language: Language, root: Node<'_>, text: &str) -> Vec<Range<usize>> {
    let errors = errors_in(root, text.as_bytes());
    // Go's grammar wants a line end after a last declaration, and no stand-in can add one.
    if language == Language::Go && !errors.is_empty() && !text.ends_with('\n') {
        let ended = parse(language, &format!("{text}\n"));
        if ended.is_ok_and(|tree| !tree.root_node().has_error()) {
            return Vec::new();
        }
    }
    errors
}

fn errors_in(root: Node<'_>, text: &[u8]) -> Vec<Range<usize>> {
    // The grammar reads sql<Row>`…` correctly, but only by inventing a `!` before the template.
    let is_typed_tag = |error: &Range<usize>| {
        error.is_empty() && text[..error.end].ends_with(b">") && text[error.end..].starts_with(b"`")
    };
    error_ranges(root).into_iter().filter(|error| !is_typed_tag(error)).collect()
}

/// One attempt at the file: the text that the parser saw, and what it made of it.
struct Reading {
    text: Vec<u8>,
    tree: Tree,
    errors: Vec<Range<usize>>,
}

impl Reading {
    fn new(text: Vec<u8>, tree: Tree) -> Self {
        Self { errors: errors_in(tree.root_node(), &text), text, tree }
    }

    fn damage(&self) -> usize {
        self.errors.iter().map(|error| error.len() + 1).sum()
    }

    /// Parses `text`, and keeps it when less of it is lost to errors.
    fn attempt(&mut self, language: Language, text: Vec<u8>, deadline: Instant) -> Result<(), OverLimit> {
        if text != self.text {
            let tree = run_parser(language, &text, None, deadline)?;
            let other = Self::new(text, tree);
            if other.damage() < self.damage() {
                *self = other;
            }
        }
        Ok(())
    }
}

/// The best tree for `text`, given a first one that has errors.
pub(super) fn read_through(language: Language, text: &str, first: Tree, deadline: Instant) -> Result<Tree, OverLimit> {
    let mut best = Reading::new(text.into(), first);
    let mut looks_everywhere = false;
    for round in 1..=MAX_ROUNDS {
        let damage = best.damage();
        for form in forms_of(language) {
            if best.errors.is_empty() {
                return Ok(best.tree);
            }
            let whole = 0..text.len();
            let stretches = if looks_everywhere { vec![whole] } else { lines_around(text, &best.errors) };
            best.attempt(language, form.swap(&best.text, &stretches), deadline)?;
        }
        if language == Language::Python {
            best.attempt(language, join_outdented_lines(&best, text), deadline)?;
        }
        let is_stuck = best.damage() == damage;
        if is_stuck && looks_everywhere {
            break;
        }
        // A form can stand far from its error, or so often that each round reaches only the next one.
        looks_everywhere |= is_stuck || round == MAX_ROUNDS / 2;
    }
    Ok(best.tree)
}

/// The lines of each error and one more on either side, since the parser can notice a form early or late.
fn lines_around(text: &str, errors: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for error in errors {
        if stretches.last().is_some_and(|last| error.end < last.end) {
            continue;
        }
        let start = lines::line_start(text, lines::line_start(text, error.start).saturating_sub(1));
        let end = lines::line_end(text, (lines::line_end(text, error.end) + 1).min(text.len()));
        stretches.push(start..end + 1);
    }
    stretches
}

impl Form {
    /// `text` with a stand-in wherever this form touches one of the sorted `stretches`.
    fn swap(&self, text: &[u8], stretches: &[Range<usize>]) -> Vec<u8> {
        let pattern = self.compiled.get_or_init(|| Regex::new(&self.pattern).expect("a test compiles each pattern"));
        let mut swapped = text.to_vec();
        for found in pattern.captures_iter(text) {
            let place = found.get_match().range();
            let next = stretches.partition_point(|stretch| stretch.end <= place.start);
            if stretches.get(next).is_none_or(|stretch| stretch.start >= place.end) {
                continue;
            }
            for (index, group) in found.iter().skip(1).enumerate() {
                let Some(group) = group else { continue };
                let stand_in = &self.stand_ins[index.min(self.stand_ins.len() - 1)];
                swapped[group.range()].copy_from_slice(filled(stand_in, group.len()).as_bytes());
            }
        }
        swapped
    }
}

/// The stand-in at the given length: `_…<` at four is `___<`.
fn filled(stand_in: &str, length: usize) -> String {
    let Some((start, end)) = stand_in.split_once('…') else { return stand_in.to_owned() };
    let (start, filler) = start.split_at(start.len() - 1);
    format!("{start}{}{end}", filler.repeat(length - start.len() - end.len()))
}

/// Python ignores indentation inside brackets, but its grammar can end a block there. This blanks such line breaks.
fn join_outdented_lines(reading: &Reading, text: &str) -> Vec<u8> {
    let mut joined = reading.text.clone();
    let (mut depth, mut block_indent, mut previous_end) = (0_usize, 0, 0);
    let is_token =
        |node: &Node<'_>| node.child_count() == 0 && !node.byte_range().is_empty() && node.kind() != "comment";
    for token in reading.tree.root_node().descendants().filter(is_token) {
        let gap = previous_end.min(token.start_byte())..token.start_byte();
        let between = text.get(gap.clone()).unwrap_or_default();
        let is_blank = between.lines().all(|line| line.trim().is_empty() || line.trim_start().starts_with('#'));
        if let Some((_, indent)) = between.rsplit_once('\n') {
            if depth == 0 {
                block_indent = indent.len();
            } else if is_blank && indent.len() < block_indent {
                joined[gap].fill(b' ');
            }
        }
        match token.kind() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous_end = token.end_byte();
    }
    joined
}

#[cfg(test)]
mod tests;

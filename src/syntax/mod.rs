//! Grammars, and parsing within stated limits.

mod flat;
mod gaps;
pub(crate) mod node;
mod query;
mod raw;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Tree};

use crate::edit::{Edit, lines};
pub(crate) use flat::FlatTree;
pub(crate) use gaps::syntax_errors;
pub(crate) use query::LazyQuery;
pub(crate) use raw::{NodeExt, error_ranges};

/// Parsing takes about fifty times a file's size in memory.
pub(crate) const MAX_SOURCE_BYTES: usize = 2 * 1024 * 1024;
/// Code that walks a tree may recurse this deep.
pub(crate) const MAX_DEPTH: usize = 500;
const TIME_LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Language {
    TypeScript,
    /// Also reads JavaScript. It is apart from TypeScript because it rejects `<T>x` casts.
    Tsx,
    Python,
    Go,
}

impl Language {
    pub(crate) fn of_path(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "ts" | "mts" | "cts" => Some(Self::TypeScript),
            "tsx" | "js" | "jsx" | "mjs" | "cjs" => Some(Self::Tsx),
            "py" | "pyi" => Some(Self::Python),
            "go" => Some(Self::Go),
            _ => None,
        }
    }

    /// The language of a script with no extension, from its first line.
    pub(crate) fn of_shebang(line: &str) -> Option<Self> {
        line.strip_prefix("#!")?.split([' ', '/']).find_map(|word| match word.trim_end() {
            "node" | "nodejs" => Some(Self::Tsx),
            "tsx" | "ts-node" | "deno" | "bun" => Some(Self::TypeScript),
            word if word == "uv" || word.starts_with("python") => Some(Self::Python),
            _ => None,
        })
    }

    /// TypeScript or JavaScript.
    pub(crate) fn is_script(self) -> bool {
        matches!(self, Self::TypeScript | Self::Tsx)
    }

    fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX.into(),
            Self::Python => tree_sitter_python::LANGUAGE.into(),
            Self::Go => tree_sitter_go::LANGUAGE.into(),
        }
    }
}

/// A file past one of the limits. Each message completes "the file …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum OverLimit {
    #[error("is larger than the limit of 2 MB for source")]
    Size,
    #[error("nests deeper than the limit of {MAX_DEPTH} levels")]
    Depth,
    #[error("took longer than the limit of 5 s to parse")]
    Time,
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Parses `text`. Syntax errors are left in the tree: see [`syntax_errors`].
pub(crate) fn parse(language: Language, text: &str) -> Result<Tree, OverLimit> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(OverLimit::Size);
    }
    let deadline = Instant::now() + TIME_LIMIT;
    let mut tree = run_parser(language, text.as_bytes(), None, deadline)?;
    if tree.root_node().has_error() {
        tree = gaps::read_through(language, text, tree, deadline)?;
    }
    if is_too_deep(tree.root_node()) {
        return Err(OverLimit::Depth);
    }
    Ok(tree)
}

/// Parses `edited`, which is `text` after the arranged `edits`, reusing the rest of its tree.
pub(crate) fn reparse(
    language: Language,
    mut tree: Tree,
    text: &str,
    edits: &[Edit],
    edited: &str,
) -> Result<Tree, OverLimit> {
    let advance = |from: Point, over: &str| match lines::line_number(over, over.len()) - 1 {
        0 => Point::new(from.row, from.column + over.len()),
        rows => Point::new(from.row + rows, over.len() - lines::line_start(over, over.len())),
    };
    let (mut copied, mut offset, mut position) = (0, 0, Point::default());
    for edit in edits {
        offset += edit.range.start - copied;
        position = advance(position, &text[copied..edit.range.start]);
        let new_end_position = advance(position, &edit.text);
        tree.edit(&InputEdit {
            start_byte: offset,
            old_end_byte: offset + edit.range.len(),
            new_end_byte: offset + edit.text.len(),
            start_position: position,
            old_end_position: advance(position, &text[edit.range.clone()]),
            new_end_position,
        });
        (copied, offset, position) = (edit.range.end, offset + edit.text.len(), new_end_position);
    }
    run_parser(language, edited.as_bytes(), Some(&tree), Instant::now() + TIME_LIMIT)
}

fn run_parser(language: Language, text: &[u8], old: Option<&Tree>, deadline: Instant) -> Result<Tree, OverLimit> {
    let mut progress = |_: &ParseState| stop_at(deadline);
    // The progress callback is rarely called while a scanner looks far ahead, so the input stops too.
    let mut cut_short = false;
    let mut read = |offset: usize, _: Point| {
        cut_short |= stop_at(deadline).is_break();
        let rest = if cut_short { &[] } else { text.get(offset..).unwrap_or_default() };
        &rest[..rest.len().min(64 * 1024)]
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        // Setting the language also drops what a cancelled parse left behind.
        parser.set_language(&language.grammar()).ok()?;
        parser.parse_with_options(&mut read, old, Some(ParseOptions::new().progress_callback(&mut progress)))
    });
    if cut_short {
        return Err(OverLimit::Time);
    }
    tree.ok_or(OverLimit::Time)
}

fn stop_at(deadline: Instant) -> ControlFlow<()> {
    if Instant::now() > deadline { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// Visits only subtrees with enough nodes to reach the limit, which is few of them.
fn is_too_deep(root: Node<'_>) -> bool {
    let mut cursor = root.walk();
    let mut pending = vec![(root, 0)];
    while let Some((node, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return true;
        }
        let large = node.children(&mut cursor).filter(|child| depth + child.descendant_count() > MAX_DEPTH);
        pending.extend(large.map(|child| (child, depth + 1)));
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit;

    #[test]
    fn files_past_a_limit_are_refused_and_the_parser_recovers() {
        let nested = format!("x = {}{}", "[".repeat(600), "]".repeat(600));
        assert_eq!(parse(Language::Python, &nested).err(), Some(OverLimit::Depth));
        assert_eq!(parse(Language::Go, &" ".repeat(MAX_SOURCE_BYTES + 1)).err(), Some(OverLimit::Size));
        assert!(!parse(Language::Python, &"x = [1]\n".repeat(600)).unwrap().root_node().has_error());
    }

    #[test]
    fn a_reparse_equals_a_fresh_parse() {
        let text = "def f(é):\n    return 1\n\nprint(f(2))\n";
        let edits = vec![
            Edit::insert(0, "import os\n"),
            Edit::replace(15..23, "if é:\n        return 3"),
            Edit::delete(25..30),
        ];
        let edited = edit::splice(text, &edits);
        let tree = reparse(Language::Python, parse(Language::Python, text).unwrap(), text, &edits, &edited).unwrap();
        assert_eq!(tree.root_node().to_sexp(), parse(Language::Python, &edited).unwrap().root_node().to_sexp());
    }

    #[test]
    fn a_character_across_two_reads_is_whole() {
        let text = format!("a = \"{}\"\nbé = 1\n", "é".repeat(40_000));
        assert!(!parse(Language::Python, &text).unwrap().root_node().has_error());
    }
}

//! The habits of a file, so that new code looks like the code around it.

use super::{File, Node};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Style {
    pub(crate) quote: char,
    /// `";"` or `""`.
    pub(crate) semicolon: &'static str,
    /// One level of indentation.
    pub(crate) indent: String,
    /// What stands inside the braces of a list or an object on one line: `" "` or `""`.
    pub(crate) padding: &'static str,
    pub(crate) layout: Layout,
}

/// What the project's formatter and linter ask of new code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    /// `None` where there is no formatter.
    pub(crate) width: Option<usize>,
    /// Whether a list of parameters that is broken over lines ends without a comma.
    pub(crate) omits_last_comma: bool,
    /// Whether the type of an object has to be declared with `type`.
    pub(crate) avoids_interfaces: bool,
}

const USUAL_WIDTH: usize = 120;
/// How many examples decide a habit.
const SAMPLE: usize = 15;

impl Style {
    pub(super) fn of(file: &File) -> Self {
        let is_directive = |node: &Node<'_>| node.inside("expression_statement").is_some();
        let strings = file.nodes("string").filter(|node| node.string().is_some() && !is_directive(node));
        let is_simple = |node: &Node<'_>| {
            matches!(node.kind(), "import_statement" | "lexical_declaration" | "expression_statement")
        };
        let statements = file.root().descendants().filter(is_simple);
        let braced = file.root().descendants().filter(|node| has_braces_on_one_line(*node));
        Self {
            quote: if mostly(strings.map(|node| node.text().starts_with('\''))) { '\'' } else { '"' },
            semicolon: if mostly(statements.map(|node| !node.text().ends_with(';'))) { "" } else { ";" },
            indent: indent(file).unwrap_or("  ").to_owned(),
            padding: if mostly(braced.map(|node| !node.text().starts_with("{ "))) { "" } else { " " },
            layout: file.layout,
        }
    }

    /// The width past which new code is broken over lines.
    pub(crate) fn width(&self) -> usize {
        self.layout.width.unwrap_or(USUAL_WIDTH)
    }

    pub(crate) fn braced(&self, entries: &str) -> String {
        format!("{{{0}{entries}{0}}}", self.padding)
    }

    /// `text` as a string literal. It must need no escapes.
    pub(crate) fn string(&self, text: &str) -> String {
        format!("{0}{text}{0}", self.quote)
    }
}

pub(super) fn has_braces_on_one_line(node: Node<'_>) -> bool {
    matches!(node.kind(), "named_imports" | "object" | "object_pattern" | "object_type")
        && node.first().is_some()
        && !node.text().contains('\n')
}

fn mostly(examples: impl Iterator<Item = bool>) -> bool {
    examples.take(SAMPLE).map(|holds| if holds { 1 } else { -1 }).sum::<i32>() > 0
}

fn indent(file: &File) -> Option<&str> {
    let is_block = |node: &Node<'_>| {
        matches!(node.kind(), "statement_block" | "object" | "class_body" | "named_imports" | "interface_body")
    };
    file.root().descendants().filter(is_block).find_map(|block| {
        let inner = block.first().filter(|inner| inner.starts_line())?;
        inner.indentation().strip_prefix(block.indentation()).filter(|step| !step.is_empty())
    })
}

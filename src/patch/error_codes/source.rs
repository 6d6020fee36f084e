//! What one file shows about itself: its numbers, and whether it is MCP code or a test.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use tree_sitter::{Node, Tree};

use super::codes::{self, Code, has_any};
use crate::lang::imports::{Import, imports};
use crate::syntax::{Language, LazyQuery, NodeExt};
use crate::workspace::File;

static TYPESCRIPT: LazyQuery = LazyQuery::new(include_str!("../../../queries/typescript/error_codes.scm"));
static PYTHON: LazyQuery = LazyQuery::new(include_str!("../../../queries/python/error_codes.scm"));
static GO: LazyQuery = LazyQuery::new(include_str!("../../../queries/go/error_codes.scm"));

const TEST_MODULES: &[&str] = &[
    "node:test",
    "bun:test",
    "vitest",
    "@jest",
    "mocha",
    "chai",
    "ava",
    "tap",
    "uvu",
    "sinon",
    "supertest",
    "@playwright/test",
    "pytest",
    "pytest_asyncio",
    "unittest",
    "mock",
    "testing",
    "github.com/stretchr/testify",
    "github.com/onsi",
];
/// Jest and Mocha need no import.
const TEST_GLOBALS: &[&str] = &["describe", "it", "test"];
const MCP_METHODS: &[&str] = &["resources/read", "resources/list", "tools/call", "tools/list", "server/discover"];

pub(super) struct Source<'t> {
    pub(super) file: &'t File,
    pub(super) text: &'t str,
    pub(super) root: Node<'t>,
    pub(super) literals: Vec<Literal<'t>>,
    pub(super) is_mcp: bool,
    pub(super) is_test: bool,
    imports: Vec<Import<'t>>,
    tokens: OnceCell<HashMap<&'t str, Vec<Node<'t>>>>,
    /// What [`Source::says`] has answered, by the node's id and the phrase.
    said: RefCell<HashMap<(usize, &'static str), bool>>,
}

/// A retired code written as a number.
pub(super) struct Literal<'t> {
    pub(super) code: &'static Code,
    pub(super) digits: Node<'t>,
    /// The digits with their minus sign.
    pub(super) value: Node<'t>,
}

impl<'t> Source<'t> {
    pub(super) fn read(file: &'t File, tree: &'t Tree) -> Option<Self> {
        let (language, text, root) = (file.language()?, file.text().ok()?, tree.root_node());
        let query = match language {
            Language::TypeScript | Language::Tsx => &TYPESCRIPT,
            Language::Python => &PYTHON,
            Language::Go => &GO,
        };
        let (mut literals, mut names_mcp_method) = (Vec::new(), false);
        for found in query.matches(language, root, text).ok()? {
            if let Some(digits) = found.get("number") {
                let code = codes::retired(digits.text(text));
                literals.extend(code.and_then(|code| Some(Literal { code, digits, value: negated(digits)? })));
            } else if let Some(string) = found.get("string") {
                names_mcp_method |= MCP_METHODS.contains(&string.text(text));
            }
        }
        let imports = imports(root, text);
        let is_mcp = names_mcp_method || imports.iter().any(Import::is_sdk);
        let is_test = imports.iter().any(|import| import.is_from(TEST_MODULES))
            || (language.is_script() && calls_test_global(root, text))
            || file.name().ends_with("_test.go");
        Some(Self {
            file,
            text,
            root,
            literals,
            is_mcp,
            is_test,
            imports,
            tokens: OnceCell::new(),
            said: RefCell::default(),
        })
    }

    /// Every name, or text between quotes, that is spelled so.
    pub(super) fn spelled(&self, word: &str) -> &[Node<'t>] {
        let tokens = self.tokens.get_or_init(|| {
            let mut tokens: HashMap<_, Vec<_>> = HashMap::new();
            for token in self.root.descendants().filter(|node| node.child_count() == 0 && !node.is_extra()) {
                tokens.entry(token.text(self.text)).or_default().push(token);
            }
            tokens
        });
        tokens.get(word).map_or(&[], Vec::as_slice)
    }

    /// [`has_any`] for a node's text. The answer is kept, because one long function can hold all the sites of a file.
    pub(super) fn says(&self, node: Node<'_>, phrases: &[&'static str]) -> bool {
        let mut said = self.said.borrow_mut();
        phrases
            .iter()
            .any(|phrase| *said.entry((node.id(), phrase)).or_insert_with(|| has_any(node.text(self.text), &[phrase])))
    }

    /// Whether `name` was imported from a package that is neither an MCP SDK nor the project itself.
    pub(super) fn is_from_another_library(&self, name: &str) -> bool {
        let is_own = |module: &str| {
            let top = module.split('.').next().unwrap_or_default();
            module.starts_with(['.', '#', '~'])
                || module.starts_with("@/")
                || module.contains("/internal/")
                || self.file.folder().split('/').any(|folder| folder == top)
        };
        let mut origins = self.imports.iter().filter(|import| import.names.contains(&name)).peekable();
        origins.peek().is_some() && origins.all(|import| !import.is_sdk() && !is_own(import.module))
    }
}

fn calls_test_global(root: Node<'_>, text: &str) -> bool {
    let mut callees = root.parts().into_iter().filter_map(|statement| statement.named_child(0)?.field("function"));
    callees.any(|callee| TEST_GLOBALS.contains(&callee.text(text)))
}

/// The expression that makes `digits` negative. A subtraction is not one.
fn negated(digits: Node<'_>) -> Option<Node<'_>> {
    let operand = std::iter::once(digits)
        .chain(digits.ancestors().take_while(|node| node.kind() == "parenthesized_expression"))
        .last()?;
    let parent = operand.parent()?;
    if matches!(parent.kind(), "unary_expression" | "unary_operator") {
        return (parent.child(0)?.kind() == "-").then_some(parent);
    }
    // A Python pattern holds the sign and the digits side by side.
    (parent.kind().ends_with("_pattern") && digits.prev_sibling()?.kind() == "-").then_some(digits)
}

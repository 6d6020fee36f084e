//! What one file shows about itself: its numbers, and whether it is MCP code or a test.

use tree_sitter::{Node, Tree};

use super::codes::{self, Code};
use crate::syntax::{Language, LazyQuery, NodeExt};
use crate::workspace::File;

static TYPESCRIPT: LazyQuery = LazyQuery::new(include_str!("../../../queries/typescript/error_codes.scm"));
static PYTHON: LazyQuery = LazyQuery::new(include_str!("../../../queries/python/error_codes.scm"));
static GO: LazyQuery = LazyQuery::new(include_str!("../../../queries/go/error_codes.scm"));

/// A module, or the root of a family of them.
const SDK_MODULES: &[&str] = &[
    "@modelcontextprotocol",
    "mcp",
    "mcp_types",
    "fastmcp",
    "fastapi_mcp",
    "mcp-handler",
    "mcp-framework",
    "xmcp",
    "@rekog/mcp-nest",
    "github.com/modelcontextprotocol",
    "github.com/mark3labs/mcp-go",
];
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
    /// Each import's module, with the text of the statement that binds its names.
    imports: Vec<(&'t str, &'t str)>,
    names_mcp_method: bool,
}

/// A retired code written as a number.
pub(super) struct Literal<'t> {
    pub(super) code: &'static Code,
    pub(super) digits: Node<'t>,
    /// The digits with their minus sign.
    pub(super) value: Node<'t>,
}

fn is_in(module: &str, families: &[&str]) -> bool {
    families.iter().any(|family| {
        module.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.', ' ']))
    })
}

impl<'t> Source<'t> {
    pub(super) fn read(file: &'t File, tree: &'t Tree) -> Option<Self> {
        let (language, text, root) = (file.language()?, file.text().ok()?, tree.root_node());
        let query = match language {
            Language::TypeScript | Language::Tsx => &TYPESCRIPT,
            Language::Python => &PYTHON,
            Language::Go => &GO,
        };
        let mut source = Self { file, text, root, literals: Vec::new(), imports: Vec::new(), names_mcp_method: false };
        for found in query.matches(language, root, text).ok()? {
            if let Some(digits) = found.get("number") {
                let code = codes::retired(digits.text(text));
                source.literals.extend(code.and_then(|code| Some(Literal { code, digits, value: negated(digits)? })));
            } else if let Some(string) = found.get("string") {
                source.names_mcp_method |= MCP_METHODS.contains(&string.text(text));
            } else if let (Some(module), Some(import)) = (found.get("module"), found.get("import")) {
                let module = module.text(text).trim_matches(['"', '\'', '`']);
                let binder = import.parent().filter(|parent| parent.kind() == "variable_declarator").unwrap_or(import);
                source.imports.push((module.strip_prefix("npm:").unwrap_or(module), binder.text(text)));
            }
        }
        Some(source)
    }

    pub(super) fn is_mcp(&self) -> bool {
        self.names_mcp_method || self.imports.iter().any(|(module, _)| is_in(module, SDK_MODULES))
    }

    pub(super) fn is_test(&self) -> bool {
        let is_test_call = |statement: &Node<'_>| {
            let callee = statement.named_child(0).and_then(|call| call.field("function"));
            callee.is_some_and(|callee| TEST_GLOBALS.contains(&callee.text(self.text)))
        };
        self.imports.iter().any(|(module, _)| is_in(module, TEST_MODULES))
            || (self.file.language().is_some_and(Language::is_script) && self.root.parts().iter().any(is_test_call))
            || self.file.name().ends_with("_test.go")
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
        let binds = |statement: &str| {
            statement.split(|character: char| !character.is_alphanumeric() && character != '_').any(|word| word == name)
        };
        let mut origins = self.imports.iter().filter(|(_, statement)| binds(statement)).peekable();
        origins.peek().is_some() && origins.all(|(module, _)| !is_in(module, SDK_MODULES) && !is_own(module))
    }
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

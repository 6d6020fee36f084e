//! A syntax node together with its file, so that it can be followed from one module into another.

use std::ops::Range;

use tree_sitter::Node;

use crate::edit::{Edit, lines};
use crate::syntax::NodeExt;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Code<'a> {
    /// The file's index in the project.
    pub(crate) file: usize,
    pub(crate) source: &'a str,
    pub(super) node: Node<'a>,
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.file == other.file && self.node == other.node
    }
}

impl<'a> Code<'a> {
    pub(super) fn with(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub(crate) fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub(crate) fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub(crate) fn text(self) -> &'a str {
        &self.source[self.range()]
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub(crate) fn start(self) -> usize {
        self.node.start_byte()
    }

    pub(crate) fn end(self) -> usize {
        self.node.end_byte()
    }

    pub(crate) fn indentation(self) -> &'a str {
        lines::indentation(self.source, self.start())
    }

    pub(crate) fn starts_line(self) -> bool {
        lines::starts_line(self.source, self.start())
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.node.field(name).map(|node| self.with(node))
    }

    pub(crate) fn parts(self) -> Vec<Self> {
        self.node.parts().into_iter().map(|node| self.with(node)).collect()
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.with(node))
    }

    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        self.node.ancestors().map(move |node| self.with(node))
    }

    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().map(move |node| self.with(node))
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        self.file == other.file && self.node.encloses(other.node)
    }

    pub(crate) fn enclosing(self, kind: &str) -> Option<Self> {
        self.ancestors().find(|ancestor| ancestor.is(kind))
    }

    /// The parent, when it is of this kind and holds `self` in this field.
    pub(crate) fn as_field(self, kind: &str, field: &str) -> Option<Self> {
        self.parent().filter(|parent| parent.is(kind) && parent.field(field) == Some(self))
    }

    /// The statement that this is a part of.
    pub(crate) fn statement(self) -> Self {
        let outward = std::iter::once(self).chain(self.ancestors());
        outward.take_while(|code| !matches!(code.kind(), "block" | "module")).last().unwrap_or(self)
    }

    pub(crate) fn is_top_level(self) -> bool {
        self.parent().is_some_and(|parent| parent.is("module"))
    }

    /// The last name of an identifier, attribute or definition.
    pub(crate) fn name(self) -> &'a str {
        self.name_part().text()
    }

    pub(crate) fn name_part(self) -> Self {
        self.field("attribute").or_else(|| self.field("name")).unwrap_or(self)
    }

    /// What stands before the dot of an attribute.
    pub(crate) fn object(self) -> Option<Self> {
        self.field("object")
    }

    /// The attribute that is read from this expression.
    pub(crate) fn member(self) -> Option<Self> {
        self.outer().as_field("attribute", "object")
    }

    /// The expression with any `await` and parentheses around it.
    pub(crate) fn outer(self) -> Self {
        self.ancestors().take_while(|code| code.is_wrapper()).last().unwrap_or(self)
    }

    /// The expression without them.
    pub(crate) fn inner(self) -> Self {
        let unwrap = |code: &Self| code.is_wrapper().then(|| code.parts().first().copied())?;
        std::iter::successors(Some(self), unwrap).last().unwrap_or(self)
    }

    fn is_wrapper(self) -> bool {
        matches!(self.kind(), "await" | "parenthesized_expression")
    }

    /// The text between the quotes of a plain string literal.
    pub(crate) fn string(self) -> Option<Self> {
        match self.is("string").then(|| self.parts())?[..] {
            [_, content, _] if content.is("string_content") => Some(content),
            _ => None,
        }
    }

    pub(crate) fn is_async(self) -> bool {
        self.text().starts_with("async")
    }

    /// The values that a function returns, leaving out those of functions inside it.
    pub(crate) fn returns(self) -> Vec<Self> {
        let statements = self.descendants().filter(|code| code.is("return_statement"));
        let own = statements.filter(|statement| statement.enclosing("function_definition") == Some(self));
        own.filter_map(|statement| statement.parts().first().copied()).collect()
    }

    /// `X[A, B]` as `X` and its arguments, in an annotation or outside one.
    pub(crate) fn subscripted(self) -> Option<(Self, Vec<Self>)> {
        let parts = self.parts();
        match (self.kind(), &parts[..]) {
            ("generic_type", [base, arguments]) => Some((*base, arguments.parts())),
            ("subscript", [base, arguments @ ..]) => Some((*base, arguments.to_vec())),
            _ => None,
        }
    }

    /// The subscript that this expression is the base of.
    pub(crate) fn subscript(self) -> Option<Self> {
        self.parent().filter(|parent| parent.subscripted().is_some_and(|(base, _)| base == self))
    }

    pub(crate) fn replace(self, text: impl Into<String>) -> Edit {
        Edit::replace(self.range(), text)
    }

    pub(crate) fn wrap(self, before: &str, after: &str) -> Vec<Edit> {
        vec![Edit::insert(self.start(), before), Edit::insert(self.end(), after)]
    }

    /// Adds `suffix`, such as a method call, with parentheses where it would otherwise bind to a part.
    pub(crate) fn followed_by(self, suffix: &str) -> Vec<Edit> {
        match self.kind() {
            "identifier" | "attribute" | "call" | "subscript" | "parenthesized_expression" => {
                vec![Edit::insert(self.end(), suffix)]
            }
            _ => self.wrap("(", &format!("){suffix}")),
        }
    }
}

/// Each run of identifier characters, with its offset.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

//! The shapes of Python syntax that rewrites ask about.

use crate::edit::{Edit, lines};
use crate::finding::Location;
use crate::syntax::{FlatTree, node};
use crate::workspace::File;

pub(crate) type Node<'a> = node::Node<Source<'a>>;

/// One parsed file of a project.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) file: &'a File,
    pub(crate) text: &'a str,
    pub(super) number: usize,
    pub(super) tree: &'a FlatTree,
}

impl<'a> node::Document<'a> for Source<'a> {
    fn tree(self) -> &'a FlatTree {
        self.tree
    }

    fn text(self) -> &'a str {
        self.text
    }

    fn number(self) -> usize {
        self.number
    }
}

impl<'a> Node<'a> {
    /// The index of its file in the project.
    pub(crate) fn file(self) -> usize {
        self.source.number
    }

    pub(crate) fn location(self) -> Location {
        self.source.file.location(self.range())
    }

    /// The children as a list, to match on.
    pub(crate) fn parts(self) -> Vec<Self> {
        self.children().collect()
    }

    pub(crate) fn enclosing(self, kind: &str) -> Option<Self> {
        self.ancestors().find(|ancestor| ancestor.is(kind))
    }

    /// The parent, when it is of this kind and holds `self` in this field.
    pub(crate) fn as_field(self, kind: &str, field: &str) -> Option<Self> {
        if self.role() == field { self.inside(kind) } else { None }
    }

    /// The statement that this is a part of.
    pub(crate) fn statement(self) -> Self {
        let outward = std::iter::once(self).chain(self.ancestors());
        outward.take_while(|code| !matches!(code.kind(), "block" | "module")).last().unwrap_or(self)
    }

    pub(crate) fn is_top_level(self) -> bool {
        self.inside("module").is_some()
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
        let unwrap = |code: &Self| code.is_wrapper().then(|| code.first())?;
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

    /// Whether it is the target of an assignment.
    pub(crate) fn is_assigned(self) -> bool {
        self.as_field("assignment", "left").is_some()
    }

    /// Whether a `try` statement has a clause for one of these exceptions. A bare `except` is one for `Exception`.
    pub(crate) fn catches(self, exceptions: &[&str]) -> bool {
        let mut caught = self.children().filter(|clause| clause.is("except_clause")).filter_map(Self::first);
        caught.any(|class| match class.kind() {
            "block" => exceptions.contains(&"Exception"),
            _ => class.descendants().any(|name| name.is("identifier") && exceptions.contains(&name.text())),
        })
    }

    pub(crate) fn is_async(self) -> bool {
        self.text().starts_with("async")
    }

    /// The values that a function returns, leaving out those of functions inside it.
    pub(crate) fn returns(self) -> Vec<Self> {
        let statements = self.descendants().filter(|code| code.is("return_statement"));
        let own = statements.filter(|statement| statement.enclosing("function_definition") == Some(self));
        own.filter_map(|statement| statement.first()).collect()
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

    pub(crate) fn wrap(self, before: &str, after: &str) -> Vec<Edit> {
        vec![Edit::insert(self.start(), before), Edit::insert(self.end(), after)]
    }

    /// Adds a line of code below this statement.
    pub(crate) fn with_next_line(self, code: &str) -> Edit {
        Edit::insert(lines::line_end(self.source.text, self.end()), format!("\n{}{code}", self.indentation()))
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

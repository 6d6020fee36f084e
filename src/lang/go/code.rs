//! A syntax node that knows its file, and the shapes that rewrites ask about.

use std::ops::Range;

use tree_sitter::Node;

use super::Source;
use crate::finding::Location;
use crate::syntax::NodeExt;

#[derive(Clone, Copy)]
pub(crate) struct Code<'p> {
    pub(crate) source: Source<'p>,
    pub(super) node: Node<'p>,
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl<'p> Code<'p> {
    pub(super) fn new(source: Source<'p>, node: Node<'p>) -> Self {
        Self { source, node }
    }

    fn at(self, node: Node<'p>) -> Self {
        Self { node, ..self }
    }

    pub(crate) fn kind(self) -> &'p str {
        self.node.kind()
    }

    /// Itself, if it is of this kind.
    pub(crate) fn of_kind(self, kind: &str) -> Option<Self> {
        (self.kind() == kind).then_some(self)
    }

    pub(crate) fn text(self) -> &'p str {
        self.node.text(self.source.text)
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub(crate) fn location(self) -> Location {
        self.source.file.location(self.range())
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.node.field(name).map(|node| self.at(node))
    }

    /// Every child in a field that repeats, such as the names of `a, b int`.
    pub(crate) fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.node.walk();
        self.node.children_by_field_name(name, &mut cursor).filter(Node::is_named).map(|node| self.at(node)).collect()
    }

    pub(crate) fn parts(self) -> Vec<Self> {
        self.node.parts().into_iter().map(|node| self.at(node)).collect()
    }

    pub(crate) fn first_part(self) -> Option<Self> {
        self.parts().first().copied()
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.at(node))
    }

    /// From the parent up, found in one descent from the root.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        let below = |node: &Node<'p>| node.child_with_descendant(self.node).filter(|child| *child != self.node);
        let path: Vec<_> = std::iter::successors(Some(self.source.root().node), below).collect();
        path.into_iter().rev().map(move |node| self.at(node))
    }

    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().map(move |node| self.at(node))
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        std::ptr::eq(self.source.file, other.source.file) && self.node.encloses(other.node)
    }

    pub(crate) fn is_name(self) -> bool {
        matches!(self.kind(), "identifier" | "type_identifier")
    }

    pub(crate) fn is_function(self) -> bool {
        matches!(self.kind(), "func_literal" | "function_declaration" | "method_declaration")
    }

    /// The innermost function around it.
    pub(crate) fn function(self) -> Option<Self> {
        self.ancestors().find(|code| code.is_function())
    }

    /// The last name of `a`, `a.b`, `a.b[T]` or the element `b: 1`.
    pub(crate) fn last_name(self) -> Option<Self> {
        match self.kind() {
            "identifier" | "type_identifier" => Some(self),
            "selector_expression" => self.field("field"),
            "qualified_type" => self.field("name"),
            "keyed_element" => self.field("key")?.first_part(),
            "index_expression" => self.field("operand")?.last_name(),
            _ => None,
        }
    }

    /// Without the parentheses, `&` and `*` around it.
    pub(crate) fn core(self) -> Self {
        let inner = |code: &Self| match code.kind() {
            "parenthesized_expression" | "literal_element" => code.first_part(),
            "unary_expression" if code.text().starts_with(['&', '*']) => code.field("operand"),
            _ => None,
        };
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The text between the quotes of a string literal, escapes as written.
    pub(crate) fn string(self) -> Option<&'p str> {
        let text = self.kind().ends_with("string_literal").then(|| self.text())?;
        text.get(1..text.len().checked_sub(1)?)
    }

    /// The call of which this is the function.
    pub(crate) fn call(self) -> Option<Self> {
        self.parent()?.of_kind("call_expression").filter(|call| call.field("function") == Some(self))
    }

    /// The call of which this is an argument, and its position.
    pub(crate) fn argument_of(self) -> Option<(Self, usize)> {
        let list = self.parent()?.of_kind("argument_list")?;
        Some((list.parent()?, list.parts().iter().position(|argument| *argument == self)?))
    }

    /// The arguments of a call.
    pub(crate) fn arguments(self) -> Vec<Self> {
        self.field("arguments").map(Self::parts).unwrap_or_default()
    }

    /// The name of each parameter of a function, in order; empty when they have none.
    pub(crate) fn parameter_names(self) -> Vec<Self> {
        let parameters = self.field("parameters").map(Self::parts).unwrap_or_default();
        parameters.into_iter().flat_map(|parameter| parameter.fields("name")).collect()
    }

    /// The elements of a composite literal.
    pub(crate) fn elements(self) -> Vec<Self> {
        self.of_kind("composite_literal").and_then(|code| code.field("body")).map(Self::parts).unwrap_or_default()
    }

    /// The value that a composite literal gives to `key`.
    pub(crate) fn element(self, key: &str) -> Option<Self> {
        let keyed = self.elements().into_iter().filter(|element| element.kind() == "keyed_element");
        keyed.into_iter().find(|element| element.last_name().is_some_and(|name| name.text() == key))?.assigned()
    }

    /// Whether this is a keyed element, or on the left of an assignment.
    pub(crate) fn is_stored(self) -> bool {
        let is_left = |list: Self| {
            list.parent().is_some_and(|it| it.kind() == "assignment_statement" && it.field("left") == Some(list))
        };
        self.kind() == "keyed_element" || self.parent().is_some_and(is_left)
    }

    /// What is stored here, when this is a keyed element or the left side of `=`.
    pub(crate) fn assigned(self) -> Option<Self> {
        if self.kind() == "keyed_element" {
            return self.field("value")?.first_part();
        }
        let left = self.parent()?;
        let assignment = left.parent()?.of_kind("assignment_statement").filter(|it| it.field("left") == Some(left))?;
        let (targets, values) = (left.parts(), assignment.field("right")?.parts());
        let position = targets.iter().position(|target| *target == self)?;
        (targets.len() == values.len() && assignment.field("operator")?.text() == "=").then(|| values[position])
    }

    /// The variable or field that this value is assigned to, or declares.
    pub(crate) fn target(self) -> Option<Self> {
        let values = self.parent()?.of_kind("expression_list")?;
        let statement = values.parent()?;
        let targets = match statement.kind() {
            "var_spec" | "const_spec" => statement.fields("name"),
            _ => statement.field("left").filter(|left| *left != values)?.parts(),
        };
        targets.get(values.parts().iter().position(|value| *value == self)?).copied()
    }
}

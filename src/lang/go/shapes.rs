//! The shapes of Go syntax that rewrites ask about.

use super::Source;
use crate::finding::Location;
use crate::syntax::node;

pub(crate) type Node<'p> = node::Node<Source<'p>>;

impl<'p> Node<'p> {
    pub(crate) fn location(self) -> Location {
        self.source.file.location(self.range())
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
            "keyed_element" => self.field("key")?.first(),
            "index_expression" => self.field("operand")?.last_name(),
            _ => None,
        }
    }

    /// Without the parentheses, `&` and `*` around it.
    pub(crate) fn core(self) -> Self {
        let inner = |code: &Self| match code.kind() {
            "parenthesized_expression" | "literal_element" => code.first(),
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
        Some((list.parent()?, list.children().position(|argument| argument == self)?))
    }

    /// The arguments of a call.
    pub(crate) fn arguments(self) -> Vec<Self> {
        self.field("arguments").into_iter().flat_map(Self::children).collect::<Vec<_>>()
    }

    /// The name of each parameter of a function, in order; empty when they have none.
    pub(crate) fn parameter_names(self) -> Vec<Self> {
        let parameters = self.field("parameters").into_iter().flat_map(Self::children).collect::<Vec<_>>();
        parameters.into_iter().flat_map(|parameter| parameter.fields("name")).collect()
    }

    /// The elements of a composite literal.
    pub(crate) fn elements(self) -> Vec<Self> {
        self.of_kind("composite_literal")
            .and_then(|code| code.field("body"))
            .into_iter()
            .flat_map(Self::children)
            .collect::<Vec<_>>()
    }

    /// The value that a composite literal gives to `key`.
    pub(crate) fn element(self, key: &str) -> Option<Self> {
        let keyed = self.elements().into_iter().filter(|element| element.is("keyed_element"));
        keyed.into_iter().find(|element| element.last_name().is_some_and(|name| name.text() == key))?.assigned()
    }

    /// Whether this is a keyed element, or on the left of an assignment.
    pub(crate) fn is_stored(self) -> bool {
        let is_left = |list: Self| {
            list.parent().is_some_and(|it| it.is("assignment_statement") && it.field("left") == Some(list))
        };
        self.is("keyed_element") || self.parent().is_some_and(is_left)
    }

    /// What is stored here, when this is a keyed element or the left side of `=`.
    pub(crate) fn assigned(self) -> Option<Self> {
        if self.is("keyed_element") {
            return self.field("value")?.first();
        }
        let left = self.parent()?;
        let assignment = left.parent()?.of_kind("assignment_statement").filter(|it| it.field("left") == Some(left))?;
        let (targets, values) =
            (left.children().collect::<Vec<_>>(), assignment.field("right")?.children().collect::<Vec<_>>());
        let position = targets.iter().position(|target| *target == self)?;
        (targets.len() == values.len() && assignment.field("operator")?.text() == "=").then(|| values[position])
    }

    /// The variable or field that this value is assigned to, or declares.
    pub(crate) fn target(self) -> Option<Self> {
        let values = self.parent()?.of_kind("expression_list")?;
        let statement = values.parent()?;
        let targets = match statement.kind() {
            "var_spec" | "const_spec" => statement.fields("name"),
            _ => statement.field("left").filter(|left| *left != values)?.children().collect::<Vec<_>>(),
        };
        targets.get(values.children().position(|value| value == self)?).copied()
    }
}

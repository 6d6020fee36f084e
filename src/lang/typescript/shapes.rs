//! One reading for the many ways to write a call, a member access, a function or an object key.

use super::Node;

/// Nodes that change an expression's type or grouping, and not its value.
const WRAPPERS: [&str; 5] =
    ["parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "type_assertion"];

/// A call or a `new` expression.
#[derive(Clone, Debug)]
pub(crate) struct Call<'a> {
    pub(crate) node: Node<'a>,
    /// Without parentheses and casts.
    pub(crate) callee: Node<'a>,
    pub(crate) arguments: Vec<Node<'a>>,
    pub(crate) is_new: bool,
}

impl<'a> Call<'a> {
    /// The receiver and the name in `receiver.name(…)`.
    pub(crate) fn method(&self) -> Option<(Node<'a>, &'a str)> {
        self.callee.member()
    }

    pub(crate) fn argument(&self, index: usize) -> Option<Node<'a>> {
        self.arguments.get(index).copied()
    }
}

impl<'a> Node<'a> {
    /// The expression inside parentheses, casts, `!` and a compiler's `(0, f)`.
    pub(crate) fn bare(self) -> Self {
        let mut node = self;
        while let Some(inner) = node.unwrapped() {
            node = inner;
        }
        node
    }

    pub(super) fn unwrapped(self) -> Option<Self> {
        match self.kind() {
            "sequence_expression" | "type_assertion" => self.children().last(),
            kind if WRAPPERS.contains(&kind) => self.first(),
            _ => None,
        }
    }

    /// The outermost expression of which this one is the [`bare`](Self::bare) form.
    pub(crate) fn wrapped(self) -> Self {
        let mut node = self;
        while let Some(outer) = node.parent().filter(|outer| outer.unwrapped() == Some(node)) {
            node = outer;
        }
        node
    }

    /// The statement that holds this node, or is this node.
    pub(crate) fn statement(self) -> Option<Self> {
        let is_statement = |node: &Self| node.kind().ends_with("_statement") || node.is_in_statement_list();
        std::iter::once(self).chain(self.ancestors()).find(is_statement)
    }

    fn is_in_statement_list(self) -> bool {
        self.parent().is_some_and(|parent| match parent.kind() {
            "program" | "statement_block" => true,
            "switch_case" | "switch_default" => self.role() == "body",
            _ => false,
        })
    }

    /// The `(` to put before this expression. Without semicolons, it must not continue the line above.
    pub(crate) fn opening_parenthesis(self) -> &'static str {
        let leads = self
            .statement()
            .is_some_and(|statement| statement.is_in_statement_list() && statement.start() == self.start());
        if leads && self.file().style().semicolon.is_empty() { ";(" } else { "(" }
    }

    pub(crate) fn is_function(self) -> bool {
        matches!(
            self.kind(),
            "arrow_function"
                | "function_expression"
                | "function_declaration"
                | "method_definition"
                | "generator_function"
                | "generator_function_declaration"
        )
    }

    pub(crate) fn is_class(self) -> bool {
        matches!(self.kind(), "class" | "class_declaration" | "abstract_class_declaration") && self.first().is_some()
    }

    /// The innermost function around this node.
    pub(crate) fn function(self) -> Option<Self> {
        self.ancestors().find(|node| node.is_function())
    }

    /// A function's parameter names or patterns, without types, defaults and `this`.
    pub(crate) fn parameters(self) -> Vec<Self> {
        if let Some(only) = self.field("parameter") {
            return vec![only];
        }
        let listed = self.field("parameters").into_iter().flat_map(Self::children);
        listed.filter_map(|parameter| parameter.field("pattern")).filter(|pattern| !pattern.is("this")).collect()
    }

    /// The type written after a declared name or pattern.
    pub(crate) fn annotation(self) -> Option<Self> {
        let is_declared = matches!(self.role(), "name" | "pattern");
        if is_declared { self.parent()?.field("type")?.first() } else { None }
    }

    /// The expressions that a function returns.
    pub(crate) fn returned(self) -> Vec<Self> {
        match self.field("body") {
            Some(body) if body.is("statement_block") => body
                .subtree()
                .filter(|node| node.is("return_statement") && node.function() == Some(self))
                .filter_map(Self::first)
                .collect(),
            body => body.into_iter().collect(),
        }
    }

    /// The object and the name in `a.b`, `a?.b`, `a["b"]` and the type `a.B`.
    pub(crate) fn member(self) -> Option<(Self, &'a str)> {
        let name = self.member_name()?;
        Some((self.first()?, if self.is("subscript_expression") { name.string()? } else { name.text() }))
    }

    /// The node that spells the name in a [`member`](Self::member) access.
    pub(crate) fn member_name(self) -> Option<Self> {
        match self.kind() {
            "member_expression" | "nested_identifier" => self.field("property"),
            "nested_type_identifier" => self.field("name"),
            "subscript_expression" => self.field("index"),
            _ => None,
        }
    }

    /// The access `self.name`, and the name, if this expression is the object of one.
    pub(crate) fn accessed(self) -> Option<(Self, &'a str)> {
        let outer = self.wrapped();
        let access = outer.parent()?;
        access.member().filter(|(object, _)| *object == outer).map(|(_, name)| (access, name))
    }

    /// The name of an entry of an object, a pattern, a class or an interface, unless it is computed.
    pub(crate) fn key(self) -> Option<&'a str> {
        let key = match self.kind() {
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => self,
            "object_assignment_pattern" => self.field("left")?,
            _ => self.field("key").or_else(|| self.field("name"))?,
        };
        key.string().or_else(|| (!key.is("computed_property_name")).then(|| key.text()))
    }

    /// What an entry of an object holds: a pair's value, or the shorthand or method itself.
    pub(crate) fn entry_value(self) -> Self {
        self.field("value").unwrap_or(self)
    }

    /// The name or pattern that an entry of a pattern fills.
    pub(crate) fn entry_target(self) -> Self {
        let value = self.entry_value();
        value.field("left").unwrap_or(value)
    }

    /// The entry for `name` in an object literal or pattern.
    pub(crate) fn entry(self, name: &str) -> Option<Self> {
        self.children().filter(|entry| entry.key() == Some(name)).last()
    }

    /// The value of `name` in an object literal.
    pub(crate) fn property(self, name: &str) -> Option<Self> {
        self.of_kind("object")?.entry(name).map(Self::entry_value)
    }

    /// What stands between the quotes of a string, or of a template without substitutions.
    pub(crate) fn string(self) -> Option<&'a str> {
        let is_plain = match self.kind() {
            // The type `string` has a keyword of the same kind.
            "string" => self.first().is_some() || self.text().len() == 2,
            "template_string" => !self.children().any(|part| part.is("template_substitution")),
            _ => false,
        };
        if is_plain { self.text().get(1..self.text().len().checked_sub(1)?) } else { None }
    }

    pub(crate) fn call(self) -> Option<Call<'a>> {
        let is_new = self.is("new_expression");
        let mut callee = self.field(if is_new { "constructor" } else { "function" })?;
        if !is_new && !self.is("call_expression") {
            return None;
        }
        // The grammar puts the operator of `await f<T>(x)` and `!f<T>(x)` inside the callee.
        while matches!(callee.kind(), "await_expression" | "unary_expression") {
            callee = callee.first()?;
        }
        let list = self.field("arguments").filter(|list| list.is("arguments"));
        Some(Call {
            node: self,
            callee: callee.bare(),
            arguments: list.into_iter().flat_map(Self::children).collect(),
            is_new,
        })
    }

    /// The call of which this expression is the callee.
    pub(crate) fn called(self) -> Option<Call<'a>> {
        let is_operator = |node: &Self| matches!(node.kind(), "await_expression" | "unary_expression");
        let outer = self.wrapped().ancestors().find(|node| !is_operator(node))?;
        outer.call().filter(|call| call.callee == self.bare())
    }

    /// The call of which this expression is an argument, and its position.
    pub(crate) fn passed(self) -> Option<(Call<'a>, usize)> {
        let outer = self.wrapped();
        let call = outer.inside("arguments")?.parent()?.call()?;
        let position = call.arguments.iter().position(|argument| *argument == outer)?;
        Some((call, position))
    }

    /// The right side of the assignment whose target is this expression.
    pub(crate) fn assigned(self) -> Option<Self> {
        let target = self.wrapped();
        if target.role() != "left" {
            return None;
        }
        let assignment = target.parent()?;
        let is_plain = assignment.is("assignment_expression");
        let is_default = ["??=", "||="].iter().any(|operator| assignment.token(operator).is_some());
        if is_plain || is_default { assignment.field("right") } else { None }
    }

    /// The names that a pattern declares.
    pub(crate) fn declared_names(self) -> impl Iterator<Item = Self> {
        let is_in_expression = move |name: Self| {
            let path = std::iter::once(name).chain(name.ancestors());
            path.take_while(|node| *node != self).any(|node| matches!(node.role(), "right" | "key"))
        };
        self.descendants().filter(move |node| {
            matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern") && !is_in_expression(*node)
        })
    }
}

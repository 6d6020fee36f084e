//! What a variable, a parameter or a destructured name receives.

use super::{Question, Value, Values};
use crate::lang::typescript::{Node, Program};

/// Array methods whose callback receives an element first.
const ITERATORS: [&str; 7] = ["forEach", "map", "flatMap", "filter", "find", "some", "every"];

impl<'a> Program<'a> {
    pub(super) fn named(&self, name: Node<'a>) -> Values<'a> {
        match name.binding() {
            Some(declared) => self.received(declared),
            None if name.text() == "exports" => vec![Value::Module(name.file())],
            None => vec![Value::global(name.text())],
        }
    }

    /// What a declared name or a pattern is given, at its declaration or later.
    pub(super) fn received(&self, target: Node<'a>) -> Values<'a> {
        self.remembered(target, Question::Received, || {
            let mut values = self.initial(target);
            if !is_constant(target) {
                values.extend(self.values_of(target.references().into_iter().filter_map(Node::assigned)));
            }
            self.typed(values, target.annotation())
        })
    }

    fn initial(&self, target: Node<'a>) -> Values<'a> {
        let Some(parent) = target.parent() else { return Vec::new() };
        let entry_of = |entry: Node<'a>| match entry.parent().zip(entry.key()) {
            Some((pattern, key)) => self.members(&self.received(pattern), key),
            None => vec![Value::Unknown],
        };
        match parent.kind() {
            "variable_declarator" => self.values_of(parent.field("value")),
            "assignment_expression" => self.values_of(parent.field("right")),
            "import_specifier" | "import_clause" | "namespace_import" | "import_require_clause" => {
                self.imported(parent)
            }
            "object_pattern" => entry_of(target),
            "pair_pattern" => entry_of(parent),
            "object_assignment_pattern" => [entry_of(parent), self.values_of(parent.field("right"))].concat(),
            "assignment_pattern" => [self.received(parent), self.values_of(parent.field("right"))].concat(),
            "rest_pattern" if parent.inside("object_pattern").is_some() => {
                parent.parent().map(|all| self.received(all)).unwrap_or_default()
            }
            "array_pattern" => self.positional(parent, target),
            "for_in_statement" if parent.token("of").is_some() => self.elements(&self.values_of(parent.field("right"))),
            "arrow_function" => self.argument_for(parent, target),
            "required_parameter" | "optional_parameter" => {
                let function = parent.parent().and_then(Node::parent).filter(|function| function.is_function());
                let given =
                    function.map_or_else(|| vec![Value::Unknown], |function| self.argument_for(function, target));
                [given, self.values_of(parent.field("value"))].concat()
            }
            "interface_declaration" | "type_alias_declaration" | "type_parameter" => vec![Value::Type(parent)],
            _ if parent.is_function() || parent.is_class() => self.values(parent),
            _ => vec![Value::Unknown],
        }
    }

    /// One name of `const [a, b] = …`.
    fn positional(&self, pattern: Node<'a>, target: Node<'a>) -> Values<'a> {
        let position = pattern.all_children().take_while(|part| *part != target).filter(|part| part.is(",")).count();
        let pick = |value: Value<'a>| match value {
            Value::Array(list) if list.is("array") => self.values_of(list.children().nth(position)),
            other => self.elements(&[other]),
        };
        self.received(pattern).into_iter().flat_map(pick).collect()
    }

    /// What the callers of `function` pass for `parameter`.
    fn argument_for(&self, function: Node<'a>, parameter: Node<'a>) -> Values<'a> {
        let Some(position) = function.parameters().iter().position(|node| *node == parameter) else {
            return vec![Value::Unknown];
        };
        if let Some((call, _)) = function.passed() {
            return match call.method() {
                Some((promise, "then")) if position == 0 => self.values(promise),
                Some((list, name)) if position == 0 && ITERATORS.contains(&name) => self.elements(&self.values(list)),
                _ => self.given_by_callers(function, position),
            };
        }
        self.given_by_callers(function, position)
    }

    fn given_by_callers(&self, function: Node<'a>, position: usize) -> Values<'a> {
        let mut callers = self.callers(function);
        // Tests pass doubles, which say nothing about what the function receives in earnest.
        callers.retain(|call| function.file().is_test() || !call.node.file().is_test());
        if callers.is_empty() {
            return vec![Value::Unknown];
        }
        let given = |arguments: &[Node<'a>]| {
            if arguments.iter().take(position + 1).any(|node| node.is("spread_element")) {
                vec![Value::Unknown]
            } else {
                self.values_of(arguments.get(position).copied())
            }
        };
        callers.iter().flat_map(|call| given(&call.arguments)).collect()
    }
}

fn is_constant(target: Node<'_>) -> bool {
    let declaration = target.inside("variable_declarator").and_then(Node::parent);
    declaration.is_some_and(|node| node.token("const").is_some()) || target.inside("import_specifier").is_some()
}

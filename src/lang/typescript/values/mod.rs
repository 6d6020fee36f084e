//! What an expression may hold, followed backwards through scopes, calls, members and files.
//!
//! The answer is a set. It ignores control flow, sees through promises, and says [`Value::Unknown`] where a trail ends.

mod callers;
mod calls;
mod collections;
mod exports;
mod members;
mod names;
mod types;

use super::{File, Node, Program};

/// How many expressions may be under evaluation at once.
const MAX_DEPTH: usize = 100;
/// How many values one expression may have; the rest become `Unknown`.
const MAX_VALUES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value<'a> {
    /// Something from another package, or a global when `module` is empty.
    External {
        module: String,
        /// The way there from the module, where `()` is a call, `new`, or "has this type": `McpServer().server`.
        /// `[]` is any element. Default and namespace imports have the empty path.
        path: String,
        /// The last call or `new` on that way; `None` when only a type tells.
        site: Option<Node<'a>>,
    },
    Module(&'a File),
    Function(Node<'a>),
    Class(Node<'a>),
    /// An instance of one of the project's classes.
    Instance(Node<'a>),
    Object(Node<'a>),
    /// An array literal, or a call such as `list.map(f)` that makes an array.
    Array(Node<'a>),
    /// A string, template, number or boolean.
    Literal(Node<'a>),
    /// Known only by this type, which is the project's own or built in.
    Type(Node<'a>),
    Unknown,
}

pub(super) type Values<'a> = Vec<Value<'a>>;

impl<'a> Value<'a> {
    fn external(module: &str) -> Self {
        Self::External { module: module.to_owned(), path: String::new(), site: None }
    }

    fn global(name: &str) -> Self {
        Self::External { module: String::new(), path: name.to_owned(), site: None }
    }
}

impl<'a> Program<'a> {
    /// Everything that `expr` may hold, apart from `null` and `undefined`.
    pub(crate) fn values(&self, expr: Node<'a>) -> Values<'a> {
        // A variable's answer is kept with its declaration. Kept here too, one met inside a cycle would stay empty.
        if matches!(expr.kind(), "identifier" | "shorthand_property_identifier") {
            return self.named(expr);
        }
        self.remembered(expr, Question::Value, || self.evaluate(expr))
    }

    /// The project's functions that `expr` may hold.
    pub(crate) fn functions(&self, expr: Node<'a>) -> Vec<Node<'a>> {
        let function = |value| if let Value::Function(node) = value { Some(node) } else { None };
        self.values(expr).into_iter().filter_map(function).collect()
    }

    /// The one string that `expr` always holds.
    pub(crate) fn string(&self, expr: Node<'a>) -> Option<String> {
        let values = self.values(expr);
        match values.iter().filter(|value| !matches!(value, Value::Type(_))).collect::<Vec<_>>()[..] {
            [Value::Literal(literal)] => literal.string().map(str::to_owned),
            _ => None,
        }
    }

    /// Answers each question once. One that depends on itself gets nothing from that branch.
    fn remembered(&self, node: Node<'a>, question: Question, answer: impl FnOnce() -> Values<'a>) -> Values<'a> {
        let key = (node, question);
        if let Some(known) = self.answers.borrow().get(&key) {
            return known.clone();
        }
        if self.depth.get() >= MAX_DEPTH {
            return vec![Value::Unknown];
        }
        self.answers.borrow_mut().insert(key.clone(), Vec::new());
        self.depth.set(self.depth.get() + 1);
        let values = distinct(answer());
        self.depth.set(self.depth.get() - 1);
        self.answers.borrow_mut().insert(key, values.clone());
        values
    }

    fn evaluate(&self, expr: Node<'a>) -> Values<'a> {
        let either = |fields: [&str; 2]| self.values_of(fields.iter().filter_map(|name| expr.field(name)));
        match expr.kind() {
            "as_expression" => self.typed(self.values_of(expr.first()), expr.children().nth(1)),
            "null" | "undefined" => Vec::new(),
            "string" | "template_string" | "number" | "true" | "false" => vec![Value::Literal(expr)],
            "object" => vec![Value::Object(expr)],
            "array" => vec![Value::Array(expr)],
            "await_expression" | "instantiation_expression" => self.values_of(expr.first()),
            "assignment_expression" => self.values_of(expr.field("right")),
            "ternary_expression" => either(["consequence", "alternative"]),
            "binary_expression" | "augmented_assignment_expression" => {
                match expr.field("operator").map_or("", Node::kind) {
                    "??" | "||" | "??=" | "||=" => either(["left", "right"]),
                    "&&" => self.values_of(expr.field("right")),
                    _ => vec![Value::Unknown],
                }
            }
            "type_identifier" | "shorthand_property_identifier_pattern" => self.named(expr),
            "this" => self.this(expr),
            "super" => self.inherited(expr),
            "member_expression" | "nested_identifier" | "nested_type_identifier" | "subscript_expression" => {
                self.accessed(expr)
            }
            "call_expression" | "new_expression" => expr.call().map(|call| self.result(&call)).unwrap_or_default(),
            _ if expr.is_function() => vec![Value::Function(expr)],
            _ if expr.is_class() => vec![Value::Class(expr)],
            _ => expr.unwrapped().map_or_else(|| vec![Value::Unknown], |inner| self.values(inner)),
        }
    }

    fn values_of(&self, exprs: impl IntoIterator<Item = Node<'a>>) -> Values<'a> {
        exprs.into_iter().flat_map(|expr| self.values(expr)).collect()
    }
}

/// What is asked about a node.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Value,
    /// What a declared name or a pattern receives.
    Received,
    Member(String),
    StaticMember(String),
    Export(String),
    Elements,
    Result,
    Type,
    Subclasses,
}

fn distinct(mut values: Values<'_>) -> Values<'_> {
    if values.len() > 1 {
        let mut seen = std::collections::HashSet::new();
        values.retain(|value| seen.insert(value.clone()));
    }
    if values.len() > MAX_VALUES {
        values.truncate(MAX_VALUES);
        values.push(Value::Unknown);
    }
    values
}

//! Python's scoping rules: where each name is bound, and which binding a use sees.

use std::collections::HashMap;
use std::ops::Range;

use super::{Import, Node, Parameter};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Binding<'a> {
    Import(Import<'a>),
    /// A function or a class.
    Definition(Node<'a>),
    /// Assigned this expression, or entered it in a `with`.
    Value(Node<'a>),
    /// Declared with this annotation, or caught as this class.
    Typed(Node<'a>),
    /// An element of this expression.
    Element(Node<'a>),
    Parameter {
        function: Node<'a>,
        parameter: Parameter<'a>,
    },
}

impl<'a> Binding<'a> {
    pub(crate) fn code(&self) -> Node<'a> {
        match *self {
            Self::Import(import) => import.item,
            Self::Definition(code) | Self::Value(code) | Self::Typed(code) | Self::Element(code) => code,
            Self::Parameter { parameter, .. } => parameter.code,
        }
    }
}

#[derive(Debug)]
struct Scope<'a> {
    owner: Node<'a>,
    body: Range<usize>,
    parent: Option<usize>,
    names: HashMap<&'a str, Vec<Binding<'a>>>,
    /// What the methods of a class assign to `self`.
    fields: HashMap<&'a str, Vec<Binding<'a>>>,
    /// Names that `global` or `nonlocal` sends to another scope.
    outside: HashMap<&'a str, usize>,
}

/// In source order; the first is the module's.
#[derive(Debug)]
pub(super) struct Scopes<'a>(Vec<Scope<'a>>);

impl<'a> Scopes<'a> {
    /// `owners` are the module's definitions, lambdas and comprehensions.
    pub(super) fn new(root: Node<'a>, owners: impl Iterator<Item = Node<'a>>) -> Self {
        let scope = |owner, body| Scope {
            owner,
            body,
            parent: None,
            names: HashMap::new(),
            fields: HashMap::new(),
            outside: HashMap::new(),
        };
        let mut scopes = vec![scope(root, 0..usize::MAX)];
        scopes.extend(owners.map(|owner| scope(owner, body_of(owner))));
        scopes.sort_by_key(|scope| (scope.body.start, std::cmp::Reverse(scope.body.end)));
        let mut open: Vec<usize> = Vec::new();
        for index in 0..scopes.len() {
            while open.pop_if(|last| scopes[*last].body.end <= scopes[index].body.start).is_some() {}
            scopes[index].parent = open.last().copied();
            open.push(index);
        }
        Self(scopes)
    }

    /// The scopes around `offset`, from the innermost.
    fn around(&self, offset: usize) -> impl Iterator<Item = usize> {
        let last_opened = self.0.partition_point(|scope| scope.body.start <= offset).checked_sub(1);
        let outward = std::iter::successors(last_opened, |&index| self.0[index].parent);
        outward.filter(move |&index| self.0[index].body.contains(&offset))
    }

    pub(super) fn declare_outside(&mut self, statement: Node<'a>) {
        let around: Vec<usize> = self.around(statement.start()).take(2).collect();
        let [inner, outer] = around[..] else { return };
        let target = if statement.is("global_statement") { 0 } else { outer };
        self.0[inner].outside.extend(statement.children().map(|name| (name.text(), target)));
    }

    pub(super) fn bind(&mut self, name: &'a str, offset: usize, binding: Binding<'a>) {
        let inner = self.around(offset).next().unwrap_or(0);
        let index = self.0[inner].outside.get(name).copied().unwrap_or(inner);
        self.0[index].names.entry(name).or_default().push(binding);
    }

    pub(super) fn bind_parameter(&mut self, function: Node<'a>, parameter: Parameter<'a>) {
        let Some(index) = self.owned_by(function) else { return };
        let name = parameter.name.trim_start_matches('*');
        self.0[index].names.entry(name).or_default().push(Binding::Parameter { function, parameter });
    }

    fn owned_by(&self, owner: Node<'a>) -> Option<usize> {
        self.around(body_of(owner).start).find(|&index| self.0[index].owner == owner)
    }

    pub(super) fn bind_field(&mut self, name: &'a str, offset: usize, binding: Binding<'a>) {
        let class = self.around(offset).find(|&index| self.0[index].owner.is("class_definition"));
        if let Some(class) = class {
            self.0[class].fields.entry(name).or_default().push(binding);
        }
    }

    /// Every binding in the scope that `name` belongs to when it is used at `offset`.
    pub(super) fn lookup(&self, name: &str, offset: usize) -> &[Binding<'a>] {
        // A class body is not visible from the functions in it.
        let visible = |&(depth, index): &(usize, usize)| depth == 0 || !self.0[index].owner.is("class_definition");
        let mut scopes = self.around(offset).enumerate().filter(visible);
        scopes.find_map(|(_, index)| self.0[index].names.get(name)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn global(&self, name: &str) -> &[Binding<'a>] {
        self.0[0].names.get(name).map_or(&[], Vec::as_slice)
    }

    /// The bindings of a class's own attribute.
    pub(super) fn member(&self, class: Node<'a>, name: &str) -> Vec<Binding<'a>> {
        let scope = self.owned_by(class).map(|index| &self.0[index]);
        let tables = scope.into_iter().flat_map(|scope| [&scope.names, &scope.fields]);
        tables.filter_map(|table| table.get(name)).flatten().copied().collect()
    }

    /// Whether any class has an attribute of this name.
    pub(super) fn has_member(&self, name: &str) -> bool {
        let mut classes = self.0.iter().filter(|scope| scope.owner.is("class_definition"));
        classes.any(|class| class.names.contains_key(name) || class.fields.contains_key(name))
    }
}

/// Decorators, defaults and annotations lie outside it, as they are evaluated in the scope around.
fn body_of(owner: Node<'_>) -> Range<usize> {
    let is_definition = matches!(owner.kind(), "function_definition" | "class_definition" | "lambda");
    owner.field("body").filter(|_| is_definition).unwrap_or(owner).range()
}

//! What a module exports, in ES syntax or through `exports`, and what an import therefore holds.

use std::collections::{HashSet, VecDeque};

use super::{Question, Value, Values};
use crate::lang::typescript::{File, Node, Program};

impl<'a> Program<'a> {
    /// The module that a specifier string names.
    pub(super) fn module(&self, specifier: Node<'a>) -> Values<'a> {
        let Some(name) = self.string(specifier) else { return vec![Value::Unknown] };
        match self.sources.resolve(specifier.file().path(), &name) {
            Some(number) => vec![self.sources.parsed(number).map_or(Value::Unknown, Value::Module)],
            None if name.contains("/node_modules/") => vec![Value::external(&name)],
            None if name.starts_with(['.', '/', '#', '~']) || name.starts_with("@/") => vec![Value::Unknown],
            None => vec![Value::external(&name)],
        }
    }

    /// What `require` returns for these modules: their namespace, and whatever replaced `module.exports`.
    pub(super) fn required(&self, modules: Values<'a>) -> Values<'a> {
        let whole = |value: Value<'a>| match value {
            Value::Module(file) => {
                Some(self.replaced_exports(file)).filter(|item| !item.is_empty()).unwrap_or(vec![value])
            }
            other => vec![other],
        };
        modules.into_iter().flat_map(whole).collect()
    }

    /// What one part of an `import` statement binds.
    pub(super) fn imported(&self, part: Node<'a>) -> Values<'a> {
        let source = part.field("source").or_else(|| part.statement()?.field("source"));
        let module = source.map(|source| self.module(source)).unwrap_or_default();
        match part.kind() {
            "import_specifier" => self.members(&module, part.key().unwrap_or_default()),
            "import_clause" => self.members(&module, "default"),
            _ => self.required(module),
        }
    }

    pub(super) fn export(&self, file: &'a File, name: &str) -> Values<'a> {
        self.remembered(file.root(), Question::Export(name.to_owned()), || {
            // `export *` may run in circles, so each file is visited once, the nearest first.
            let (mut visited, mut pending) = (HashSet::from([file]), VecDeque::from([file]));
            let mut foreign = Vec::new();
            while let Some(next) = pending.pop_front() {
                let values = self.own_export(next, name);
                if !values.is_empty() || name == "default" {
                    return values;
                }
                for module in self.star_exports(next) {
                    match module {
                        Value::Module(inner) if visited.insert(inner) => pending.push_back(inner),
                        Value::Module(_) => {}
                        other => foreign.push(other),
                    }
                }
            }
            self.members(&foreign, name)
        })
    }

    fn own_export(&self, file: &'a File, name: &str) -> Values<'a> {
        let mut values = if name == "default" { self.default_export(file) } else { Vec::new() };
        values.extend(file.spelled(name).flat_map(|spelling| self.exported_at(spelling)));
        if !values.is_empty() {
            return values;
        }
        let replaced = self.replaced_exports(file);
        if name == "default" { replaced } else { self.members(&replaced, name) }
    }

    /// Everything that a module exports under a name of its own.
    pub(super) fn all_exports(&self, file: &'a File) -> Values<'a> {
        self.remembered(file.root(), Question::Elements, || {
            let names = file.root().descendants().filter(|node| node.kind().ends_with("identifier"));
            let own = names.flat_map(|name| self.exported_at(name));
            own.chain(self.elements(&self.star_exports(file))).collect()
        })
    }

    /// What is exported under the name that `spelling` spells, if this is the place that exports it.
    fn exported_at(&self, spelling: Node<'a>) -> Values<'a> {
        let Some(parent) = spelling.parent() else { return Vec::new() };
        let source = || spelling.statement()?.field("source").map(|source| self.module(source));
        match parent.kind() {
            "export_specifier" if parent.children().last() == Some(spelling) => match source() {
                Some(module) => self.members(&module, parent.key().unwrap_or_default()),
                None => self.values_of(parent.field("name")),
            },
            "namespace_export" => source().unwrap_or_default(),
            "member_expression" if spelling.role() == "property" && parent.first().is_some_and(is_exports) => {
                self.values_of(parent.assigned().filter(|value| !value.text().ends_with("void 0")))
            }
            _ if is_exported_declaration(spelling) => self.received(spelling),
            _ => Vec::new(),
        }
    }

    fn default_export(&self, file: &'a File) -> Values<'a> {
        let statements = file.root().children().filter(|node| node.is("export_statement"));
        let defaults = statements.filter(|node| node.token("default").or(node.token("=")).is_some());
        self.values_of(defaults.filter_map(|node| node.children().last()))
    }

    fn replaced_exports(&self, file: &'a File) -> Values<'a> {
        self.values_of(file.accesses("exports").filter(|access| is_exports(*access)).filter_map(Node::assigned))
    }

    /// The modules behind `export * from`, also as the compiler writes it.
    fn star_exports(&self, file: &'a File) -> Values<'a> {
        let statements = file.root().children().filter(|node| node.is("export_statement") && node.token("*").is_some());
        let written = statements.filter_map(|node| node.field("source")).flat_map(|source| self.module(source));
        let compiled = file.spelled("__exportStar").filter_map(|name| name.called()?.argument(0));
        written.chain(self.values_of(compiled)).collect()
    }
}

/// Whether this is CommonJS's `exports` or `module.exports`.
pub(super) fn is_exports(expr: Node<'_>) -> bool {
    match expr.member() {
        Some((module, name)) => name == "exports" && module.text() == "module",
        None => expr.text() == "exports" && expr.binding().is_none(),
    }
}

fn is_exported_declaration(name: Node<'_>) -> bool {
    let is_in_export = || {
        let mut outer = name
            .ancestors()
            .take_while(|node| !matches!(node.kind(), "statement_block" | "formal_parameters" | "type_parameters"));
        outer.any(|node| {
            node.role() == "declaration" && node.parent().is_some_and(|parent| parent.token("default").is_none())
        })
    };
    name.role() != "parameter" && is_in_export() && name.binding() == Some(name)
}

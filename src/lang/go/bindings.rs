//! Follows a name to its declaration, or to the import that it comes from.

use super::{Node, Source};

/// How many names in a row are followed; it also ends cycles.
pub(super) const MAX_STEPS: usize = 24;

/// A package-level name. `name` is empty for some type of that package, when it is not known which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Symbol<'p> {
    pub(crate) package: &'p str,
    pub(crate) name: &'p str,
}

impl<'p> Node<'p> {
    /// What `pkg.Name`, or a bare name under a dot import, refers to.
    pub(crate) fn symbol(self) -> Option<Symbol<'p>> {
        let name = self.last_name()?.text();
        let qualifier = match self.kind() {
            "qualified_type" => self.field("package")?.text(),
            "selector_expression" => {
                let operand = self.field("operand")?.of_kind("identifier")?;
                self.source.import_named(operand.text())?;
                self.local(operand.text()).is_none().then(|| operand.text())?
            }
            _ if self.is_name() && name.starts_with(char::is_uppercase) => {
                // With several dot imports the name may come from any; the one that matters here is the SDK.
                let dotted = self.source.imports().iter().filter(|import| import.name == ".");
                let import = dotted.max_by_key(|import| import.path.contains("mcp"))?;
                return self.visible(name).is_none().then_some(Symbol { package: &import.path, name });
            }
            _ => return None,
        };
        Some(Symbol { package: self.source.import_named(qualifier)?, name })
    }

    /// The name in the project's declaration of the variable, function, type, field or method that this refers to.
    pub(crate) fn declaration(self) -> Option<Self> {
        self.declaration_within(MAX_STEPS)
    }

    pub(super) fn declaration_within(self, steps: usize) -> Option<Self> {
        match self.symbol() {
            Some(symbol) => {
                let sources = self.source.program.sources_with(symbol.package, symbol.name);
                sources.into_iter().find_map(|source| source.top_level(symbol.name))
            }
            None if self.is_name() => self.visible(self.text()),
            None => self.own_member(steps),
        }
    }

    /// The expression that this stands for, followed through the variables and constants that it initialises.
    pub(crate) fn origin(self) -> Self {
        let initial =
            |code: &Self| Some(code.declaration()?.initial_value().filter(|(_, result)| *result == 0)?.0.core());
        std::iter::successors(Some(self.core()), initial).take(MAX_STEPS).last().unwrap_or(self)
    }

    /// The function that this is, or names.
    pub(crate) fn definition(self) -> Option<Self> {
        let origin = self.origin();
        if origin.is_function() { Some(origin) } else { origin.declaration()?.parent().filter(|it| it.is_function()) }
    }

    /// For the name of a local variable or parameter, the other places in its function that refer to it.
    pub(crate) fn references(self) -> Option<Vec<Self>> {
        let same_name = self.function()?.descendants().filter(|code| code.is_name() && code.text() == self.text());
        Some(same_name.filter(|code| *code != self && code.local(code.text()) == Some(self)).collect())
    }

    /// For a declared function or method, each place outside tests that may refer to it.
    pub(crate) fn function_mentions(self) -> Vec<Self> {
        let Some(name) = self.field("name") else { return Vec::new() };
        let may_refer = |mention: &Self| match mention.declaration() {
            // A call through an interface may reach any method of that name.
            Some(declared) => {
                declared == name || (self.is("method_declaration") && declared.inside("method_elem").is_some())
            }
            None => self.is("method_declaration") && mention.is("selector_expression") && mention.owner().is_none(),
        };
        let sources =
            self.source.program.sources(|file| file.contains(name.text())).filter_map(|(_, source)| source.ok());
        let nodes = sources.filter(|source| !source.is_test()).flat_map(|source| source.root().descendants());
        let is_spelled_so = |node: &Self| {
            matches!(node.kind(), "identifier" | "selector_expression")
                && node.last_name().is_some_and(|last| last != name && last.text() == name.text())
        };
        nodes.filter(is_spelled_so).filter(may_refer).collect()
    }

    /// For a declared name, the expression that first gives it a value, and which of its results it takes.
    pub(crate) fn initial_value(self) -> Option<(Self, usize)> {
        let parent = self.parent()?;
        let (names, values) = match parent.kind() {
            "var_spec" | "const_spec" => (parent.fields("name"), parent.field("value")?),
            _ => (
                parent.children().collect::<Vec<_>>(),
                parent.parent()?.of_kind("short_var_declaration")?.field("right")?,
            ),
        };
        let (position, values) = (names.iter().position(|name| *name == self)?, values.children().collect::<Vec<_>>());
        if values.len() == names.len() { Some((values[position], 0)) } else { Some((*values.first()?, position)) }
    }

    /// The declaration that `name` would refer to here, other than an import.
    pub(super) fn visible(self, name: &str) -> Option<Self> {
        self.local(name).or_else(|| {
            let neighbours = || self.source.program.sources_with(self.source.package, name).into_iter();
            let same_package = |source: &Source<'_>| source.package_name() == self.source.package_name();
            self.source.top_level(name).or_else(|| neighbours().filter(same_package).find_map(|it| it.top_level(name)))
        })
    }

    fn local(self, name: &str) -> Option<Self> {
        let start = self.start();
        self.ancestors().find_map(|scope| {
            let mut earlier = in_scope(scope, start).into_iter().filter(|it| it.end() <= start);
            // A later `:=` in the same scope reuses the variable, so the first one declares it.
            earlier.find_map(|declaration| declared(declaration, name))
        })
    }
}

impl<'p> Source<'p> {
    /// The path of the import that goes by `name`.
    pub(super) fn import_named(self, name: &str) -> Option<&'p str> {
        // The name of a package such as `mcp-go-kit` is a guess, and gives way to one that is certain.
        let candidates = self.imports().iter().filter(|import| import.name == name);
        candidates.min_by_key(|import| import.path.rsplit('/').next() != Some(name)).map(|import| import.path.as_str())
    }

    /// Whether the file's package declares `name` at its top level.
    pub(crate) fn package_declares(self, name: &str) -> bool {
        self.root().visible(name).is_some()
    }

    fn top_level(self, name: &str) -> Option<Node<'p>> {
        self.root().children().find_map(|declaration| declared(declaration, name))
    }
}

/// The parts of `scope` that can declare names for the code at `offset`.
fn in_scope(scope: Node<'_>, offset: usize) -> Vec<Node<'_>> {
    let fields = |names: &[&str]| names.iter().filter_map(|name| scope.field(name)).collect();
    match scope.kind() {
        "statement_list" => scope.children().collect::<Vec<_>>(),
        "func_literal" | "function_declaration" | "method_declaration" => {
            let in_body = scope.field("body").is_some_and(|body| body.range().contains(&offset));
            if in_body { fields(&["receiver", "parameters", "result"]) } else { Vec::new() }
        }
        "if_statement" | "expression_switch_statement" | "for_clause" => fields(&["initializer"]),
        "type_switch_statement" => {
            let in_case = scope.field("value").is_some_and(|value| value.end() <= offset);
            fields(if in_case { &["alias", "initializer"] } else { &["initializer"] })
        }
        "for_statement" => Vec::from_iter(scope.first().map(|clause| clause.field("initializer").unwrap_or(clause))),
        "communication_case" => fields(&["communication"]),
        _ => Vec::new(),
    }
}

/// Where `declaration` declares `name`, if it does.
fn declared<'p>(declaration: Node<'p>, name: &str) -> Option<Node<'p>> {
    let named = |names: Vec<Node<'p>>| names.into_iter().find(|found| found.text() == name);
    match declaration.kind() {
        "var_declaration" | "var_spec_list" | "const_declaration" | "type_declaration" | "parameter_list" => {
            declaration.children().find_map(|part| declared(part, name))
        }
        "var_spec" | "const_spec" | "type_spec" | "type_alias" | "function_declaration" => {
            named(declaration.fields("name"))
        }
        "parameter_declaration" | "variadic_parameter_declaration" => named(declaration.fields("name")),
        "short_var_declaration" | "range_clause" | "receive_statement" => {
            let left = declaration.field("left")?;
            let defines = declaration.source.text[left.end()..].trim_start().starts_with(":=");
            named(left.children().collect::<Vec<_>>()).filter(|_| defines)
        }
        // The alias of a type switch.
        "expression_list" => named(declaration.children().collect::<Vec<_>>()),
        _ => None,
    }
}

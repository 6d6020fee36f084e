//! Which declaration a name refers to, by the language's scope rules, within one file.

use std::collections::HashMap;

use super::{File, Node};

/// Every name in a file: where it is spelled and where it is declared.
#[derive(Default)]
pub(super) struct Names(HashMap<Box<str>, Spellings>);

#[derive(Default)]
struct Spellings {
    all: Vec<u32>,
    /// Pairs of scope and declaring name, sorted.
    declarations: Vec<(u32, u32)>,
}

impl Names {
    pub(super) fn of(file: &File) -> Self {
        let mut names: HashMap<&str, Spellings> = HashMap::new();
        for node in file.root().descendants() {
            if node.kind().contains("identifier") && !node.kind().starts_with("nested") {
                names.entry(node.text()).or_default().all.push(node.index());
            } else if let Some((pattern, scope)) = declaration(node) {
                let simple = pattern.is("type_identifier").then_some(pattern);
                for name in pattern.declared_names().chain(simple) {
                    names.entry(name.text()).or_default().declarations.push((scope.index(), name.index()));
                }
            }
        }
        names.values_mut().for_each(|spellings| spellings.declarations.sort_unstable());
        Self(names.into_iter().map(|(name, spellings)| (name.into(), spellings)).collect())
    }
}

/// The name or pattern that `node` declares, and the scope in which it is visible.
fn declaration(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let block = || node.ancestors().find(|outer| is_block(*outer));
    let hoisted = || node.ancestors().find(|outer| outer.is_function() || outer.is("program"));
    match node.kind() {
        "variable_declarator" if node.inside("variable_declaration").is_some() => node.field("name").zip(hoisted()),
        "variable_declarator"
        | "function_declaration"
        | "generator_function_declaration"
        | "class_declaration"
        | "abstract_class_declaration"
        | "enum_declaration"
        | "interface_declaration"
        | "type_alias_declaration" => node.field("name").zip(block()),
        "function_expression" | "generator_function" | "class" => node.field("name").zip(Some(node)),
        "required_parameter" | "optional_parameter" => node.field("pattern").zip(node.parent()?.parent()),
        "type_parameter" => node.field("name").zip(node.parent()?.parent()),
        "arrow_function" | "catch_clause" => node.field("parameter").zip(Some(node)),
        "for_in_statement" => node.field("kind").and(node.field("left")).zip(Some(node)),
        "import_specifier" => node.field("alias").or(node.field("name")).zip(block()),
        "import_clause" | "namespace_import" | "import_require_clause" => {
            node.first().filter(|name| name.is("identifier")).zip(block())
        }
        _ => None,
    }
}

fn is_block(node: Node<'_>) -> bool {
    matches!(node.kind(), "program" | "statement_block" | "for_statement" | "switch_body")
}

impl File {
    /// Every identifier with this spelling, property names included, in source order.
    pub(crate) fn spelled(&self, name: &str) -> impl Iterator<Item = Node<'_>> + use<'_> {
        let found = self.names().0.get(name).into_iter().flat_map(|spellings| &spellings.all);
        found.map(|index| Node::new(self, *index))
    }

    /// Every access `x.name`.
    pub(crate) fn accesses(&self, name: &str) -> impl Iterator<Item = Node<'_>> + use<'_> {
        self.spelled(name).filter(|node| node.role() == "property").filter_map(Node::parent)
    }

    /// Whether a new top-level name would clash with, hide or be hidden by one in the file.
    pub(crate) fn uses_name(&self, name: &str) -> bool {
        self.spelled(name).any(|node| node.is_variable())
    }
}

impl<'a> Node<'a> {
    /// Whether this identifier stands for a variable or a type, and not for a property or another module's name.
    fn is_variable(self) -> bool {
        let Some(parent) = self.parent() else { return false };
        match parent.kind() {
            _ if matches!(
                self.kind(),
                "property_identifier" | "private_property_identifier" | "statement_identifier"
            ) =>
            {
                false
            }
            "import_specifier" => self.role() == "alias" || parent.field("alias").is_none(),
            "export_specifier" => {
                self.role() == "name" && self.statement().is_some_and(|statement| statement.field("source").is_none())
            }
            "nested_type_identifier" => self.role() == "module",
            _ => self.kind().contains("identifier"),
        }
    }

    /// The identifier that declares this one; `None` for a global.
    pub(crate) fn binding(self) -> Option<Self> {
        let file = self.file();
        if !self.is_variable() {
            return None;
        }
        let declarations = &file.names().0.get(self.text())?.declarations;
        let wants_type = self.is("type_identifier");
        let takes_either = self.inside("export_specifier").is_some();
        self.ancestors().find_map(|scope| {
            let from = declarations.partition_point(|(index, _)| *index < scope.index());
            let in_scope = declarations[from..].iter().take_while(|(index, _)| *index == scope.index());
            in_scope.map(|(_, name)| Node::new(file, *name)).find(|name| match name.parent().map_or("", Node::kind) {
                "interface_declaration" | "type_alias_declaration" | "type_parameter" => wants_type || takes_either,
                "required_parameter" | "optional_parameter" => !wants_type,
                // `const { Server } = require(…)` names a type as well, unless a type of that name exists.
                "variable_declarator" => !wants_type || declarations.len() == 1,
                _ => true,
            })
        })
    }

    /// The uses of the variable that this identifier declares.
    pub(crate) fn references(self) -> Vec<Self> {
        let file = self.file();
        let Some(spellings) = file.names().0.get(self.text()) else { return Vec::new() };
        let scope =
            self.ancestors().find(|scope| spellings.declarations.binary_search(&(scope.index(), self.index())).is_ok());
        let Some(scope) = scope else { return Vec::new() };
        let from = spellings.all.partition_point(|index| *index < scope.index());
        let in_scope =
            spellings.all[from..].iter().map(|index| Node::new(file, *index)).take_while(|node| scope.contains(*node));
        in_scope.filter(|node| *node != self && node.binding() == Some(self)).collect()
    }
}

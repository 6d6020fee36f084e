//! The facts about one parsed file.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use super::scopes::Scopes;
use super::{Binding, Import, Node, Value, parameters, words};
use crate::syntax::{self, Language};

/// The kinds of node that have names of their own.
const SCOPES: &[&str] = &[
    "function_definition",
    "class_definition",
    "lambda",
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
];

#[derive(Debug)]
pub(crate) struct Module<'a> {
    pub(crate) root: Node<'a>,
    pub(crate) imports: Vec<Import<'a>>,
    /// Functions and classes at any depth.
    pub(crate) definitions: Vec<Node<'a>>,
    /// By the last name of what is called.
    calls: HashMap<&'a str, Vec<Node<'a>>>,
    /// By the name after the dot.
    attributes: HashMap<&'a str, Vec<Node<'a>>>,
    /// For each `x[key] = value`, `x` and the value.
    pub(super) stores: Vec<(Node<'a>, Node<'a>)>,
    pub(super) scopes: Scopes<'a>,
    /// What its wildcard imports refer to.
    pub(super) wildcards: OnceCell<Vec<Value<'a>>>,
    quote: OnceCell<char>,
}

impl<'a> Module<'a> {
    pub(super) fn new(root: Node<'a>) -> Self {
        let owners = root.descendants().filter(|code| SCOPES.contains(&code.kind()));
        let mut module = Self {
            root,
            imports: Vec::new(),
            definitions: Vec::new(),
            calls: HashMap::new(),
            attributes: HashMap::new(),
            stores: Vec::new(),
            wildcards: OnceCell::new(),
            quote: OnceCell::new(),
            scopes: Scopes::new(root, owners),
        };
        for code in root.descendants() {
            match code.kind() {
                "import_statement" | "import_from_statement" => module.add_imports(code),
                "function_definition" | "class_definition" | "lambda" => module.add_definition(code),
                "global_statement" | "nonlocal_statement" => module.scopes.declare_outside(code),
                "assignment" | "named_expression" | "for_statement" | "for_in_clause" | "as_pattern" => {
                    module.add_binding(code);
                }
                "call" => module.calls.entry(code.field("function").unwrap_or(code).name()).or_default().push(code),
                "attribute" => module.attributes.entry(code.name()).or_default().push(code),
                _ => {}
            }
        }
        module
    }

    fn add_imports(&mut self, statement: Node<'a>) {
        for import in Import::all_in(statement) {
            self.scopes.bind(import.local(), statement.start(), Binding::Import(import));
            self.imports.push(import);
        }
    }

    fn add_definition(&mut self, code: Node<'a>) {
        if !code.is("lambda") {
            self.scopes.bind(code.name(), code.start(), Binding::Definition(code));
            self.definitions.push(code);
        }
        for parameter in parameters(code) {
            self.scopes.bind_parameter(code, parameter);
        }
    }

    fn add_binding(&mut self, code: Node<'a>) {
        let first = || code.first();
        let (target, binding) = match code.kind() {
            "assignment" => {
                let declared = code.field("type").map(Binding::Typed);
                self.bind_target(code.field("left"), declared);
                (code.field("left"), code.field("right").map(Binding::Value))
            }
            "named_expression" => (code.field("name"), code.field("value").map(Binding::Value)),
            "as_pattern" => {
                let is_caught = code.parent().is_some_and(|parent| parent.kind().starts_with("except"));
                let target = code.field("alias").and_then(|alias| alias.first());
                (target, first().map(if is_caught { Binding::Typed } else { Binding::Value }))
            }
            _ => (code.field("left"), code.field("right").map(Binding::Element)),
        };
        self.bind_target(target, binding);
    }

    fn bind_target(&mut self, target: Option<Node<'a>>, binding: Option<Binding<'a>>) {
        let Some((target, binding)) = target.zip(binding) else { return };
        match target.kind() {
            "identifier" => self.scopes.bind(target.text(), target.start(), binding),
            "attribute" if target.object().is_some_and(|object| matches!(object.text(), "self" | "cls")) => {
                self.scopes.bind_field(target.name(), target.start(), binding);
            }
            "subscript" => self.stores.extend(target.field("value").map(|into| (into, binding.code()))),
            "attribute" => {}
            // Unpacking. In `for key, item in pairs` the last name usually holds the element.
            _ => {
                let parts = target.parts();
                for (index, part) in parts.iter().enumerate() {
                    let is_element = matches!(binding, Binding::Element(_)) && index + 1 == parts.len();
                    self.bind_target(Some(*part), Some(if is_element { binding } else { Binding::Value(target) }));
                }
            }
        }
    }

    pub(crate) fn calls_of(&self, name: &str) -> &[Node<'a>] {
        self.calls.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn attributes_named(&self, name: &str) -> &[Node<'a>] {
        self.attributes.get(name).map_or(&[], Vec::as_slice)
    }

    /// Every binding in the scope that `name` belongs to when it is used at `offset`.
    pub(crate) fn bindings(&self, name: &str, offset: usize) -> &[Binding<'a>] {
        self.scopes.lookup(name, offset)
    }

    /// What a class binds to `name`, in its body or on `self`.
    pub(crate) fn members(&self, class: Node<'a>, name: &str) -> Vec<Binding<'a>> {
        self.scopes.member(class, name)
    }

    /// Whether a class in the file has an attribute of this name.
    pub(crate) fn defines_member(&self, name: &str) -> bool {
        self.scopes.has_member(name)
    }

    /// The wanted words, each with the smallest node around it: an identifier, string content or a comment.
    pub(crate) fn words(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (Range<usize>, Node<'a>)> {
        let root = self.root;
        words(root.source.text).filter(move |(_, word)| wanted(word)).map(move |(start, word)| {
            let range = start..start + word.len();
            (range.clone(), Node::covering(root.source, range))
        })
    }

    /// Where the wanted names are used as variables, leaving out imports and the names of attributes, keywords and parameters.
    pub(crate) fn variables(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Node<'a>> {
        self.words(wanted).map(|(_, code)| code).filter(|code| {
            let is_label = |parent: Node| match parent.kind() {
                "attribute" | "keyword_argument" | "default_parameter" | "typed_default_parameter" => {
                    parent.name_part() == *code
                }
                "aliased_import" | "parameters" | "lambda_parameters" | "typed_parameter" => true,
                "dotted_name" => parent.start() != code.start() || code.statement().kind().starts_with("import"),
                _ => false,
            };
            code.is("identifier") && !code.parent().is_some_and(is_label)
        })
    }

    /// The quotation mark that the file prefers.
    pub(crate) fn quote(&self) -> char {
        let count =
            |opening: [&str; 2]| opening.map(|text| self.root.source.text.matches(text).count()).iter().sum::<usize>();
        *self.quote.get_or_init(|| if count(["('", "='"]) > count(["(\"", "=\""]) { '\'' } else { '"' })
    }

    /// Where the file is broken.
    pub(crate) fn errors(&self) -> Vec<Range<usize>> {
        let Ok(tree) = self.root.source.file.parse() else { return Vec::new() };
        syntax::syntax_errors(Language::Python, tree.root_node(), self.root.source.text)
    }
}

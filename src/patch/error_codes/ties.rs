//! What else depends on a number's value: neighbouring constants, and uses in the rest of the package.

use std::cell::OnceCell;

use tree_sitter::Node;

use super::codes::{self, Code, has_any};
use super::flow::{self, Flow};
use super::meaning::{self, Evidence};
use super::source::Source;
use crate::edit::lines;
use crate::syntax::{Language, NodeExt};
use crate::workspace::{File, Workspace};

/// Code with one of these in it receives another server's errors, not this one's.
const CLIENT_SIGNS: &[&str] = &["client", "sessionreadresource", "upstream"];

const SDK_SIGNS: &[&str] = &["modelcontextprotocol", "from mcp", "import mcp", "fastmcp", "mcp-go", "resources/read"];

/// Why the declaration's neighbours would change with it.
pub(super) fn in_declaration(code: &Code, declaration: Node<'_>, text: &str) -> Option<&'static str> {
    let member = declaration.parent().filter(|parent| parent.kind() == "expression_statement").unwrap_or(declaration);
    let next =
        std::iter::successors(member.next_named_sibling(), Node::next_named_sibling).find(|node| !node.is_extra());
    let next_is_implicit = next.is_some_and(|next| match declaration.kind() {
        "enum_assignment" | "const_spec" => next.field("value").is_none(),
        _ => next.text(text).ends_with("auto()"),
    });
    if next_is_implicit {
        return Some("the next constant takes its value from this one");
    }
    let body = member.parent()?;
    let bases = body.parent().and_then(|class| class.field("superclasses"));
    let is_enum = body.kind() == "enum_body" || bases.is_some_and(|bases| bases.text(text).contains("Enum"));
    let collides = body.parts().iter().any(|other| *other != member && code.has_successor_in(other.text(text)));
    (is_enum && collides).then_some("another member of the enum already has the new value")
}

/// What the package does with a constant.
#[derive(Default)]
pub(super) struct Uses {
    /// The evidence at each place that sends it.
    pub(super) sent: Vec<Evidence>,
    pub(super) is_in_mcp_code: bool,
    pub(super) is_chosen_by_version: bool,
    /// The first place that does anything else with it.
    pub(super) other: Option<String>,
}

/// The files that can see what one file declares.
pub(super) struct Package<'a> {
    home: &'a Source<'a>,
    files: &'a [File],
    has_mcp_code: OnceCell<bool>,
}

impl<'a> Package<'a> {
    pub(super) fn new(workspace: &'a Workspace, home: &'a Source<'a>) -> Self {
        Self {
            home,
            files: workspace.files_under(workspace.package_folder_of(home.file)),
            has_mcp_code: OnceCell::new(),
        }
    }

    pub(super) fn uses(&self, code: &Code, name: Node<'_>) -> Uses {
        let home = self.home;
        let word = flow::last_word(name.text(home.text));
        let table = name.ancestors().skip(1).take(4).find_map(|node| match node.kind() {
            "enum_declaration" | "class_definition" | "variable_declarator" => node.field("name"),
            _ => node.field("left"),
        });
        let table = table.map(|table| table.text(home.text));
        let mut uses = Uses::default();
        let mentions = |file: &File| file.contains(word) || table.is_some_and(|table| file.contains(table));
        self.for_each_source(mentions, |source| {
            for node in source.root.descendants().filter(|node| node.child_count() == 0 && !node.is_extra()) {
                let is_declaration = source.file.path() == home.file.path() && name.encloses(node);
                let flow = match node.text(source.text) {
                    found if found == word && !is_declaration => flow_of_use(node, source.text),
                    found if Some(found) == table && is_searched(node) => Some(Flow::Received),
                    _ => None,
                };
                let Some(flow) = flow else { continue };
                uses.is_in_mcp_code |= source.is_mcp();
                match flow {
                    Flow::Sent(carrier) => {
                        uses.is_chosen_by_version |= meaning::is_chosen_by_version(code, node, source.text);
                        uses.sent.push(meaning::of_sent(code, carrier, source));
                    }
                    _ => drop(uses.other.get_or_insert_with(|| place(source, node))),
                }
            }
        });
        uses
    }

    /// A place where the package tests its own errors for the old number alone, and would miss the new one.
    pub(super) fn own_comparison(&self, code: &Code) -> Option<String> {
        let home = self.home.file;
        let mut found = None;
        let has_number = |file: &File| file.text().is_ok_and(codes::may_occur_in);
        self.for_each_source(has_number, |source| {
            let depends = |value: Node<'_>| {
                let scope = value.ancestors().find(flow::is_function).unwrap_or(source.root).text(source.text);
                let is_type = value.parent().is_some_and(|parent| parent.kind() == "literal_type");
                let is_elsewhere =
                    source.file.path() != home.path() && (!source.is_mcp() || has_any(source.text, CLIENT_SIGNS));
                matches!(flow::follow(value, source.text), Flow::Received)
                    && (is_type || !(is_elsewhere || has_any(scope, CLIENT_SIGNS) || code.has_successor_in(scope)))
            };
            let literal = source.literals.iter().find(|literal| literal.code == code && depends(literal.value));
            found = found.take().or(literal.map(|literal| place(source, literal.value)));
        });
        found
    }

    /// Whether any file of the package names an SDK. It spares other protocols' projects a search.
    pub(super) fn has_mcp_code(&self) -> bool {
        let names_sdk = |file: &File| {
            file.language().is_some() && file.mentions_mcp() && SDK_SIGNS.iter().any(|sign| file.contains(sign))
        };
        *self.has_mcp_code.get_or_init(|| self.files.iter().any(names_sdk))
    }

    /// Visits the package's files of the same language that pass `filter`. Tests follow a constant wherever it goes, so they are left out.
    fn for_each_source(&self, filter: impl Fn(&File) -> bool, mut visit: impl FnMut(&Source<'_>)) {
        let family = |file: &File| {
            file.language().map(|language| if language.is_script() { Language::TypeScript } else { language })
        };
        for file in self.files {
            if family(file) != family(self.home.file) || !filter(file) {
                continue;
            }
            let Ok(tree) = file.parse() else { continue };
            if let Some(source) = Source::read(file, &tree).filter(|source| !source.is_test()) {
                visit(&source);
            }
        }
    }
}

/// `None` for a mention that only passes the name on unchanged.
fn flow_of_use<'t>(mut node: Node<'t>, text: &str) -> Option<Flow<'t>> {
    let is_plain_transfer = |outer: Node<'_>| match outer.kind() {
        "import_specifier" | "export_specifier" => outer.field("alias").is_none(),
        "dotted_name" => outer.parent().is_some_and(|import| import.kind() == "import_from_statement"),
        "object_pattern" => true,
        "object" => outer.parent().is_some_and(|export| export.text(text).starts_with("module.exports")),
        _ => false,
    };
    if is_plain_transfer(node.parent()?) {
        return None;
    }
    if !node.kind().contains("identifier") {
        // A quoted name matters only as the key in `CODES["NAME"]`.
        node = node.ancestors().nth(1).filter(|outer| outer.kind().starts_with("subscript"))?;
    }
    Some(flow::follow(node, text))
}

/// Whether a table of codes is searched by value or iterated, rather than asked for one member.
fn is_searched(table: Node<'_>) -> bool {
    table.parent().is_some_and(|parent| match parent.kind() {
        "subscript_expression" | "subscript" => {
            parent.parts().last().is_some_and(|key| key.kind() != "string") && parent.start_byte() == table.start_byte()
        }
        "call" | "arguments" | "for_in_statement" | "for_statement" | "for_in_clause" | "comparison_operator" => true,
        _ => false,
    })
}

fn place(source: &Source<'_>, node: Node<'_>) -> String {
    format!("{}:{}", source.file.name(), lines::line_number(source.text, node.start_byte()))
}

//! What else depends on a number's value: neighbouring constants, and uses in the rest of the package.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use tree_sitter::{Node, Tree};

use super::codes::{self, Code, has_any};
use super::flow::{self, Flow};
use super::meaning::{self, Evidence};
use super::source::Source;
use crate::edit::lines;
use crate::syntax::NodeExt;
use crate::workspace::File;

/// Code with one of these in it receives another server's errors, not this one's.
const CLIENT_SIGNS: &[&str] = &["client", "sessionreadresource", "upstream"];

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
    let has_new_value = |other: &Node<'_>| *other != member && has_any(other.text(text), code.successor());
    (is_enum && body.parts().iter().any(has_new_value))
        .then_some("another member of the enum already has the new value")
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

/// A place that tests for the old number alone, and would miss the new one.
struct Comparison<'a> {
    file: &'a File,
    place: String,
    /// Whether the errors that it sees can come from another file of the package.
    sees_other_files: bool,
}

/// The files of one language in one package. Each is read at most once, however many sites ask about it.
pub(super) struct Package<'a> {
    /// Sorted by path.
    files: &'a [&'a File],
    trees: &'a [OnceCell<Option<Tree>>],
    sources: Vec<OnceCell<Option<Source<'a>>>>,
    has_mcp_code: OnceCell<bool>,
    /// By the old number.
    comparisons: RefCell<BTreeMap<&'static str, Vec<Comparison<'a>>>>,
}

impl<'a> Package<'a> {
    /// `trees` has an empty cell for each file. The caller owns them, because the sources point into them.
    pub(super) fn new(files: &'a [&'a File], trees: &'a [OnceCell<Option<Tree>>]) -> Self {
        let sources = files.iter().map(|_| OnceCell::new()).collect();
        Self { files, trees, sources, has_mcp_code: OnceCell::new(), comparisons: RefCell::default() }
    }

    pub(super) fn source(&self, file: &File) -> Option<&Source<'a>> {
        let index = self.files.binary_search_by(|other| other.path().cmp(file.path())).ok()?;
        let (file, tree) = (self.files[index], &self.trees[index]);
        self.sources[index]
            .get_or_init(|| Source::read(file, tree.get_or_init(|| file.parse().ok()).as_ref()?))
            .as_ref()
    }

    /// Tests follow a constant wherever it goes, so they are left out.
    fn sources_where(&self, is_wanted: impl Fn(&File) -> bool) -> impl Iterator<Item = &Source<'a>> {
        let wanted = self.files.iter().filter(move |file| is_wanted(file));
        wanted.filter_map(|file| self.source(file)).filter(|source| !source.is_test)
    }

    /// What is done with the constant that `home` declares as `name`.
    pub(super) fn uses(&self, code: &Code, home: &Source<'_>, name: Node<'_>) -> Uses {
        let word = flow::last_word(name.text(home.text));
        let table = name.ancestors().skip(1).take(4).find_map(|node| match node.kind() {
            "enum_declaration" | "class_definition" | "variable_declarator" => node.field("name"),
            _ => node.field("left"),
        });
        let table = table.map(|table| table.text(home.text));
        let mut uses = Uses::default();
        for source in self.sources_where(|file| file.contains(word) || table.is_some_and(|table| file.contains(table)))
        {
            let is_declaration = |node: Node<'_>| source.file.path() == home.file.path() && name.encloses(node);
            let mentions = source.spelled(word).iter().filter(|node| !is_declaration(**node));
            let mut flows: Vec<_> =
                mentions.filter_map(|&node| Some((node, flow_of_use(node, source.text)?))).collect();
            let search = table.and_then(|table| source.spelled(table).iter().find(|node| is_searched(**node)));
            flows.extend(search.map(|&node| (node, Flow::Received)));
            flows.sort_by_key(|(node, _)| node.start_byte());
            for (node, flow) in flows {
                uses.is_in_mcp_code |= source.is_mcp;
                if let Flow::Sent(carrier) = flow {
                    uses.is_chosen_by_version |= meaning::is_chosen_by_version(code, node, source);
                    uses.sent.push(meaning::of_sent(code, carrier, source));
                } else if uses.other.is_none() {
                    uses.other = Some(place(source, node));
                }
            }
        }
        uses
    }

    /// A place where the package would miss the new number, if `sender` sent that.
    pub(super) fn own_comparison(&self, code: &'static Code, sender: &File) -> Option<String> {
        let mut comparisons = self.comparisons.borrow_mut();
        let comparisons = comparisons.entry(code.old).or_insert_with(|| {
            let sources = self.sources_where(|file| file.text().is_ok_and(codes::may_occur_in));
            sources.flat_map(|source| comparisons_in(source, code)).collect()
        });
        let found = comparisons.iter().find(|found| found.sees_other_files || found.file.path() == sender.path())?;
        Some(found.place.clone())
    }

    /// It spares other protocols' projects a search for each constant.
    pub(super) fn has_mcp_code(&self) -> bool {
        let is_mcp = |file: &&File| file.mentions_mcp() && self.source(file).is_some_and(|source| source.is_mcp);
        *self.has_mcp_code.get_or_init(|| self.files.iter().any(is_mcp))
    }
}

fn comparisons_in<'a>(source: &Source<'a>, code: &Code) -> Vec<Comparison<'a>> {
    let mut comparisons = Vec::new();
    for value in source.literals.iter().filter(|literal| literal.code == code).map(|literal| literal.value) {
        if !matches!(flow::follow(value, source.text), Flow::Received) {
            continue;
        }
        let scope = value.ancestors().find(flow::is_function).unwrap_or(source.root);
        // A type that admits only the old number would reject the new one, whoever sends it.
        let is_type = value.parent().is_some_and(|parent| parent.kind() == "literal_type");
        if is_type || !(source.says(scope, CLIENT_SIGNS) || source.says(scope, code.successor())) {
            let sees_other_files = is_type || (source.is_mcp && !source.says(source.root, CLIENT_SIGNS));
            comparisons.push(Comparison { file: source.file, place: place(source, value), sees_other_files });
        }
    }
    comparisons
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

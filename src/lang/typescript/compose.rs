//! Joins small TypeScript modules into one, in another project's language, module system and style.

use std::collections::BTreeMap;

use super::imports::new_statement;
use super::lists::Item;
use super::{File, ModuleSystem, Node, Style};
use crate::edit::{self, Edit, lines};
use crate::syntax::{self, Language};

/// The indentation of the modules that are joined.
const SOURCE_INDENT: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dialect {
    pub(crate) has_types: bool,
    pub(crate) system: ModuleSystem,
}

pub(crate) struct Composed {
    pub(crate) text: String,
    /// What it imports.
    pub(crate) modules: Vec<String>,
}

/// The sources use named imports only; those among themselves are dropped. `None` if one of them cannot be read.
pub(crate) fn compose(sources: &[&str], dialect: Dialect, style: &Style) -> Option<Composed> {
    let parse = |(number, source): (usize, &&str)| {
        Some(File::new(number, "", source, Language::TypeScript, syntax::parse(Language::TypeScript, source).ok()?))
    };
    let files = sources.iter().enumerate().map(parse).collect::<Option<Vec<_>>>()?;
    if !dialect.has_types && files.iter().any(has_unclear_cast) {
        return None;
    }
    let imports = merged_imports(&files, dialect);
    let header: Vec<_> = imports.values().map(|items| new_statement(items, dialect.system, style)).collect();
    let mut sections = vec![header.join("\n")];
    for file in &files {
        sections.push(tidy(&edit::apply(file.text(), translate(file, dialect, style)).ok()?, style));
    }
    if dialect.system == ModuleSystem::CommonJs {
        let names: Vec<_> = files.iter().flat_map(exported_values).collect();
        sections.push(format!("module.exports = {{ {} }}{}", names.join(", "), style.semicolon));
    }
    sections.retain(|section| !section.is_empty());
    Some(Composed {
        text: sections.join("\n\n") + "\n",
        modules: imports.into_keys().map(|(_, module)| module).collect(),
    })
}

/// The grammar reads `x as a.b.C` as `(x as a.b).C`, which would leave `x.C` once the type is gone.
fn has_unclear_cast(file: &File) -> bool {
    let goes_on =
        |cast: Node<'_>| cast.parent().is_some_and(|parent| parent.first() == Some(cast) && parent.member().is_some());
    file.syntax_error().is_some() || file.nodes("as_expression").any(goes_on)
}

/// The names to import, by module, with Node's own modules first.
fn merged_imports(files: &[File], dialect: Dialect) -> BTreeMap<(bool, String), Vec<Item<'_>>> {
    let mut merged: BTreeMap<_, Vec<Item<'_>>> = BTreeMap::new();
    for entry in files.iter().flat_map(|file| file.nodes("import_specifier")) {
        let Some(statement) = entry.statement() else { continue };
        let module = statement.field("source").and_then(Node::string).unwrap_or_default();
        let mut item = Item::of(entry, module);
        item.is_type |= statement.token("type").is_some();
        if module.starts_with('.') || (item.is_type && !dialect.has_types) {
            continue;
        }
        let items = merged.entry((!module.starts_with("node:"), module.to_owned())).or_default();
        match items.iter_mut().find(|other| other.local == item.local) {
            Some(other) => other.is_type &= item.is_type,
            None => items.push(item),
        }
    }
    merged.values_mut().for_each(|items| items.sort_by_key(|item| item.name.to_lowercase()));
    merged
}

fn exported_values(file: &File) -> Vec<&str> {
    let declarations = file.root().children().filter_map(|statement| statement.field("declaration"));
    let values = declarations.filter(|node| !is_type_statement(*node));
    values.filter_map(|node| node.key().or_else(|| node.first()?.key())).collect()
}

fn is_type_statement(node: Node<'_>) -> bool {
    matches!(
        node.field("declaration").unwrap_or(node).kind(),
        "function_signature" | "type_alias_declaration" | "interface_declaration"
    )
}

fn translate(file: &File, dialect: Dialect, style: &Style) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut removed: Vec<std::ops::Range<usize>> = Vec::new();
    for node in file.root().subtree() {
        if removed.iter().any(|range| range.contains(&node.start())) {
            continue;
        }
        let gone = match node.kind() {
            "import_statement" => Some(lines::whole_lines(file.text(), node.range())),
            "export" if dialect.system == ModuleSystem::CommonJs => Some(node.start()..node.end() + 1),
            ";" if style.semicolon.is_empty() && file.text()[node.end()..].starts_with('\n') => Some(node.range()),
            _ if dialect.has_types => None,
            _ => type_syntax(node),
        };
        match (gone, node.string()) {
            (Some(range), _) => removed.push(range),
            (None, Some(content)) if node.is("string") && !content.contains(style.quote) => {
                edits.push(Edit::replace(node.range(), style.string(content)));
            }
            _ => {}
        }
    }
    edits.extend(removed.into_iter().map(Edit::delete));
    edits
}

/// The part of `node` that JavaScript does not have.
fn type_syntax(node: Node<'_>) -> Option<std::ops::Range<usize>> {
    let whole_lines = || lines::whole_lines(node.file().text(), node.range());
    let is_cast =
        |node: Node<'_>| matches!(node.kind(), "as_expression" | "satisfies_expression" | "non_null_expression");
    match node.kind() {
        "type_annotation" | "type_predicate_annotation" | "type_parameters" | "type_arguments" => Some(node.range()),
        "override_modifier" => Some(node.start()..node.end() + 1),
        "method_signature" => Some(lines::whole_lines(node.file().text(), node.start()..node.end() + 1)),
        "?" => node.inside("optional_parameter").map(|_| node.range()),
        // The brackets of `(x as T).y` have no reason to stay.
        "(" | ")" => node
            .inside("parenthesized_expression")
            .filter(|node| {
                node.role() != "condition" && node.first().is_some_and(is_cast) && node.bare().is("identifier")
            })
            .map(|_| node.range()),
        "comment" => {
            let next = node.parent()?.children().find(|child| child.start() > node.start())?;
            let is_overload = next.field("declaration").unwrap_or(next).is("function_signature");
            ((is_type_statement(next) && !is_overload) || node.text().contains("@typescript-eslint")).then(whole_lines)
        }
        _ if is_cast(node) => Some(node.first()?.end()..node.end()),
        _ => is_type_statement(node).then(whole_lines),
    }
}

/// Changes the indentation, and closes the gaps that removed statements leave.
fn tidy(text: &str, style: &Style) -> String {
    let mut tidied: Vec<String> = Vec::new();
    for line in text.trim().lines() {
        let levels = (line.len() - line.trim_start().len()) / SOURCE_INDENT;
        if !line.is_empty() || tidied.last().is_some_and(|last| !last.is_empty()) {
            tidied.push(style.indent.repeat(levels) + &line[levels * SOURCE_INDENT..]);
        }
    }
    tidied.join("\n")
}

//! Joins small TypeScript modules into one, in another project's language, module system and style.

use std::collections::{BTreeMap, BTreeSet};

use super::imports::new_statement;
use super::lists::Item;
use super::style::has_braces_on_one_line;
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

/// Exports `wanted`, and keeps only what that needs. `None` if one of the sources cannot be read.
///
/// The sources use named imports only, and those among themselves are dropped.
pub(crate) fn compose(sources: &[&str], wanted: &[&str], dialect: Dialect, style: &Style) -> Option<Composed> {
    let parse = |(number, source): (usize, &&str)| {
        Some(File::new(number, "", source, Language::TypeScript, syntax::parse(Language::TypeScript, source).ok()?))
    };
    let files = sources.iter().enumerate().map(parse).collect::<Option<Vec<_>>>()?;
    if !dialect.has_types && files.iter().any(has_unclear_cast) {
        return None;
    }
    let needed = needed_names(&files, wanted);
    let imports = merged_imports(&files, &needed, dialect);
    let header: Vec<_> = imports.values().map(|items| new_statement(items, dialect.system, style)).collect();
    let mut sections = vec![header.join("\n")];
    for file in &files {
        let edits = translate(file, (wanted, &needed), dialect, style);
        sections.push(tidy(&edit::apply(file.text(), edits).ok()?, style));
    }
    if dialect.system == ModuleSystem::CommonJs {
        let statements = files.iter().flat_map(|file| file.root().children());
        let values = statements.filter(|statement| !is_type_statement(*statement)).filter_map(declared_name);
        let names: Vec<_> = values.filter(|name| wanted.contains(name)).collect();
        sections.push(format!("module.exports = {}{}", style.braced(&names.join(", ")), style.semicolon));
    }
    sections.retain(|section| !section.is_empty());
    Some(Composed {
        text: sections.join("\n\n") + "\n",
        modules: imports.into_keys().map(|(_, module)| module).collect(),
    })
}

/// `wanted`, and every name that their declarations lead to.
fn needed_names<'f>(files: &'f [File], wanted: &[&'f str]) -> BTreeSet<&'f str> {
    let mut needed = BTreeSet::new();
    let mut pending = wanted.to_vec();
    while let Some(name) = pending.pop() {
        if needed.insert(name) {
            let statements = files.iter().flat_map(|file| file.root().children());
            let code =
                statements.filter(|statement| declared_name(*statement) == Some(name)).flat_map(Node::descendants);
            pending.extend(code.filter(|node| node.binding().is_some()).map(Node::text));
        }
    }
    needed
}

/// The grammar reads `x as a.b.C` as `(x as a.b).C`, which would leave `x.C` once the type is gone.
fn has_unclear_cast(file: &File) -> bool {
    let goes_on =
        |cast: Node<'_>| cast.parent().is_some_and(|parent| parent.first() == Some(cast) && parent.member().is_some());
    file.syntax_error().is_some() || file.nodes("as_expression").any(goes_on)
}

/// The names to import, by module, with Node's own modules first.
fn merged_imports<'f>(
    files: &'f [File],
    needed: &BTreeSet<&str>,
    dialect: Dialect,
) -> BTreeMap<(bool, String), Vec<Item<'f>>> {
    let mut merged: BTreeMap<_, Vec<Item<'_>>> = BTreeMap::new();
    for entry in files.iter().flat_map(|file| file.nodes("import_specifier")) {
        let Some(statement) = entry.statement() else { continue };
        let module = statement.field("source").and_then(Node::string).unwrap_or_default();
        let mut item = Item::of(entry, module);
        item.is_type |= statement.token("type").is_some();
        if module.starts_with('.') || !needed.contains(item.local.as_str()) || (item.is_type && !dialect.has_types) {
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

/// The name that a statement at the top of a module declares.
pub(crate) fn declared_name(statement: Node<'_>) -> Option<&str> {
    let declaration = statement.field("declaration").unwrap_or(statement);
    declaration.key().or_else(|| declaration.first()?.of_kind("variable_declarator")?.key())
}

fn is_type_statement(node: Node<'_>) -> bool {
    matches!(
        node.field("declaration").unwrap_or(node).kind(),
        "function_signature" | "type_alias_declaration" | "interface_declaration"
    )
}

fn translate(file: &File, (wanted, needed): (&[&str], &BTreeSet<&str>), dialect: Dialect, style: &Style) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut removed: Vec<std::ops::Range<usize>> = Vec::new();
    // A comment goes with the statement below it.
    let is_spare = |node: Node<'_>| {
        let statement = node.inside("program").and_then(|root| root.children().find(|next| next.end() >= node.end()));
        statement.and_then(declared_name).is_some_and(|name| !needed.contains(name))
    };
    // A type stays exported, so that the compiler can name it in declarations.
    let is_private = |statement: Node<'_>| {
        !is_type_statement(statement) && declared_name(statement).is_some_and(|name| !wanted.contains(&name))
    };
    let is_tightened = |brace: Node<'_>| style.padding.is_empty() && brace.parent().is_some_and(has_braces_on_one_line);
    for node in file.root().subtree() {
        if removed.iter().any(|range| range.contains(&node.start())) {
            continue;
        }
        let gone = match node.kind() {
            "import_statement" => Some(lines::whole_lines(file.text(), node.range())),
            _ if is_spare(node) => Some(lines::whole_lines(file.text(), node.range())),
            "export" if dialect.system == ModuleSystem::CommonJs || node.parent().is_some_and(is_private) => {
                Some(node.start()..node.end() + 1)
            }
            ";" if style.semicolon.is_empty() && file.text()[node.end()..].starts_with('\n') => Some(node.range()),
            "{" if is_tightened(node) => Some(node.end()..node.end() + 1),
            "}" if is_tightened(node) => Some(node.start() - 1..node.start()),
            _ if dialect.has_types => None,
            _ => type_syntax(node),
        };
        match (gone, node.string()) {
            (Some(range), _) => removed.push(range),
            (None, _) if node.is("interface_declaration") && style.layout.avoids_interfaces => {
                edits.extend(as_type_alias(node, style).into_iter().flatten());
            }
            (None, Some(content)) if node.is("string") && !content.contains(style.quote) => {
                edits.push(Edit::replace(node.range(), style.string(content)));
            }
            _ => {}
        }
    }
    edits.extend(removed.into_iter().map(Edit::delete));
    edits
}

fn as_type_alias(interface: Node<'_>, style: &Style) -> Option<[Edit; 3]> {
    Some([
        interface.token("interface")?.replace("type"),
        Edit::insert(interface.field("body")?.start(), "= "),
        Edit::insert(interface.end(), style.semicolon),
    ])
}

/// The part of `node` that JavaScript does not have.
fn type_syntax(node: Node<'_>) -> Option<std::ops::Range<usize>> {
    let whole_lines = || lines::whole_lines(node.file().text(), node.range());
    let is_cast =
        |node: Node<'_>| matches!(node.kind(), "as_expression" | "satisfies_expression" | "non_null_expression");
    // The brackets of `(x as T).y` and of `const y = (a ?? b) as T` have no reason to stay.
    let is_for_a_cast = |brackets: &Node<'_>| {
        let holds_a_cast = brackets.first().is_some_and(is_cast) && brackets.bare().is("identifier");
        let is_whole_value = brackets.parent().is_some_and(|outer| is_cast(outer) && outer.role() == "value");
        brackets.role() != "condition" && (holds_a_cast || is_whole_value)
    };
    match node.kind() {
        "type_annotation" | "type_predicate_annotation" | "type_parameters" | "type_arguments" => Some(node.range()),
        "override_modifier" => Some(node.start()..node.end() + 1),
        "method_signature" => Some(lines::whole_lines(node.file().text(), node.start()..node.end() + 1)),
        "?" => node.inside("optional_parameter").or(node.inside("public_field_definition")).map(|_| node.range()),
        "(" | ")" => node.inside("parenthesized_expression").filter(is_for_a_cast).map(|_| node.range()),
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
            let line = style.indent.repeat(levels) + &line[levels * SOURCE_INDENT..];
            tidied.push(broken_signature(&line, style).unwrap_or(line));
        }
    }
    tidied.join("\n")
}

/// A function's first line with each parameter on a line of its own, if it is too long.
fn broken_signature(line: &str, style: &Style) -> Option<String> {
    let is_signature = line.trim_start_matches("export ").trim_start_matches("async ").starts_with("function ");
    if !is_signature || line.len() <= style.width() {
        return None;
    }
    let open = line.find('(')?;
    let (mut depth, mut start, mut parameters) = (0, open + 1, Vec::new());
    for (at, letter) in line.char_indices().skip_while(|(at, _)| *at <= open) {
        match letter {
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if line[..at].ends_with('=') => {}
            ',' | ')' if depth == 0 => {
                parameters.push(format!("{}{}", style.indent, line[start..at].trim()));
                start = at + 1;
                if letter == ')' {
                    let comma = if style.layout.omits_last_comma { "" } else { "," };
                    return Some(format!("{}\n{}{comma}\n{}", &line[..=open], parameters.join(",\n"), &line[at..]));
                }
            }
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
    }
    None
}

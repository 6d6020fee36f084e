//! Reads a file's imports, and changes them as `gofmt` would leave them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Node, Source};
use crate::edit::{Edit, lines};
use crate::syntax::NodeExt;

pub(super) struct Import {
    pub(super) path: String,
    /// What the file calls it.
    pub(super) name: String,
    /// The entry in a parenthesised list, or else the whole declaration.
    range: Range<usize>,
    in_list: bool,
}

pub(super) fn read(root: tree_sitter::Node<'_>, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for declaration in root.parts().into_iter().filter(|node| node.kind() == "import_declaration") {
        for spec in declaration.descendants().filter(|node| node.kind() == "import_spec") {
            let Some(path) = spec.field("path").map(|path| path.text(text).trim_matches(['"', '`'])) else { continue };
            let in_list = spec.parent() != Some(declaration);
            imports.push(Import {
                path: path.to_owned(),
                name: spec.field("name").map_or(default_name(path), |name| name.text(text)).to_owned(),
                range: if in_list { spec } else { declaration }.byte_range(),
                in_list,
            });
        }
    }
    imports
}

/// A package's name by convention: the last part of its path, without a major version.
fn default_name(path: &str) -> &str {
    let is_major = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let name = path.rsplit('/').find(|part| !is_major(part)).unwrap_or(path);
    name.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(name)
}

/// What the rewrites of one file need of its imports.
#[derive(Default)]
pub(crate) struct ImportChanges {
    added: BTreeSet<String>,
    /// Packages that new code refers to.
    used: BTreeSet<String>,
    /// Where references to each package were removed.
    released: BTreeMap<String, BTreeSet<usize>>,
}

impl ImportChanges {
    /// The prefix, such as `http.`, that reaches a package from `place`; `None` when its name is taken there.
    pub(crate) fn qualifier(&mut self, place: Node<'_>, path: &str) -> Option<String> {
        let present = place.source.imports().iter().find(|import| import.path == path && import.name != "_");
        let name = present.map_or(default_name(path), |import| &import.name);
        if place.visible(name).is_some() || (present.is_none() && place.source.import_named(name).is_some()) {
            return None;
        }
        if present.is_none() {
            self.added.insert(path.to_owned());
        }
        self.used.insert(path.to_owned());
        Some(if name == "." { String::new() } else { format!("{name}.") })
    }

    /// Records that an edit removes this `pkg.Name`, since Go refuses an unused import.
    pub(crate) fn release(&mut self, reference: Node<'_>) {
        if let Some(symbol) = reference.symbol() {
            self.released.entry(symbol.package.to_owned()).or_default().insert(reference.start());
        }
    }

    pub(crate) fn edits(&self, source: Source<'_>) -> Vec<Edit> {
        let mut edits: Vec<Edit> = self.added.iter().filter_map(|path| addition(source, path)).collect();
        for import in source.imports().iter().filter(|import| self.is_unused(source, &import.path)) {
            let line = lines::whole_lines(source.text, import.range.clone());
            let is_replaced = edits
                .iter()
                .any(|edit| edit.text.ends_with('\n') && (line.start..=line.end).contains(&edit.range.start));
            // A blank line goes too if it would be left at the edge of the list or beside another.
            let is_alone =
                source.text[..line.start].ends_with("\n\n") && source.text[line.end..].starts_with(['\n', ')']);
            edits.push(Edit::delete(line.start - usize::from(is_alone && !is_replaced)..line.end));
        }
        edits
    }

    fn is_unused(&self, source: Source<'_>, path: &str) -> bool {
        let Some(released) = self.released.get(path).filter(|_| !self.used.contains(path)) else { return false };
        let refers = |code: &Node<'_>| code.symbol().is_some_and(|symbol| symbol.package == path);
        source.root().descendants().filter(refers).all(|code| released.contains(&code.start()))
    }
}

/// Puts `path` in order in the group of its closest relative, or in a group of its own.
fn addition(source: Source<'_>, path: &str) -> Option<Edit> {
    let (text, imports) = (source.text, source.imports());
    let is_standard = |path: &str| !path.split('/').next().unwrap_or_default().contains('.');
    let likeness = |import: &&Import| {
        let shared = import.path.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count();
        (import.in_list, is_standard(&import.path) == is_standard(path), shared)
    };
    let Some(relative) = imports.iter().rev().max_by_key(likeness) else {
        let clause = source.root().first()?;
        return Some(Edit::insert(lines::line_end(text, clause.end()), format!("\n\nimport \"{path}\"")));
    };
    let after = |import: &Import| lines::line_end(text, import.range.end) + 1;
    if !relative.in_list || !text[lines::line_start(text, relative.range.start)..relative.range.start].trim().is_empty()
    {
        let declarations = source.root().children();
        let first = declarations.into_iter().find(|code| code.kind() == "import_declaration")?;
        return Some(Edit::insert(lines::line_end(text, first.end()) + 1, format!("import \"{path}\"\n")));
    }
    let adjacent = |a: &Import, b: &Import| after(a) == lines::line_start(text, b.range.start);
    let group = imports.chunk_by(adjacent).find(|group| group.iter().any(|it| it.range == relative.range))?;
    let (start, end) = (lines::line_start(text, group.first()?.range.start), after(group.last()?));
    Some(match (is_standard(path), is_standard(&relative.path)) {
        (true, false) => Edit::insert(start, format!("\t\"{path}\"\n\n")),
        (false, true) => Edit::insert(end, format!("\n\t\"{path}\"\n")),
        _ => {
            let before = group.iter().rfind(|import| import.path.as_str() < path);
            Edit::insert(before.map_or(start, after), format!("\t\"{path}\"\n"))
        }
    })
}

//! Writes the import statements that the requests add up to.

use super::{Imports, List, placement};
use crate::edit::{self, Edit, lines};
use crate::lang::typescript::lists::{self, Item};
use crate::lang::typescript::{ModuleSystem, Node, Style};

/// The names that one statement takes from one module.
struct Group<'i, 'a> {
    /// The existing list in whose place and manner it is written.
    host: Option<&'i List<'a>>,
    items: Vec<Item<'a>>,
}

impl<'a> Imports<'a> {
    /// The edits for all requests, or the list that would have to be split and cannot be.
    pub(crate) fn edits(&self) -> Result<Vec<Edit>, Node<'a>> {
        let groups = self.groups();
        let mut edits = Vec::new();
        for list in &self.lists {
            let hosted: Vec<_> =
                groups.iter().filter(|group| group.host.is_some_and(|host| host.list == list.list)).collect();
            edits.extend(self.reprint(list, &hosted)?);
        }
        let (own, foreign): (Vec<_>, Vec<_>) = groups
            .iter()
            .filter(|group| group.host.is_none())
            .partition(|group| group.items[0].module.starts_with('.'));
        let beside = self.lists.iter().rfind(|list| list.serves_file()).and_then(|list| list.statement);
        let last = placement::last_import(self.file, self.system);
        let print = |groups: &[&Group<'_, 'a>]| -> Vec<_> {
            groups.iter().map(|group| new_statement(&group.items, self.system, self.file.style())).collect()
        };
        match beside.filter(|_| self.system == ModuleSystem::Es) {
            Some(beside) => edits.extend(
                placement::add(self.file, Some(beside), &print(&foreign)).into_iter().chain(placement::add(
                    self.file,
                    last,
                    &print(&own),
                )),
            ),
            None => edits.extend(placement::add(self.file, last, &[print(&foreign), print(&own)].concat())),
        }
        Ok(edits)
    }

    /// Sorts the live names into statements, joining those that are written alike and now share a module.
    fn groups(&self) -> Vec<Group<'_, 'a>> {
        let mut groups: Vec<Group<'_, 'a>> = Vec::new();
        for list in &self.lists {
            for item in list.items.iter().filter(|item| self.is_live(item)) {
                let is_moved = |list: &List<'_>| list.load.module() != item.module;
                let fits = |host: &List<'a>| host.list == list.list || (is_moved(list) && are_alike(host, list));
                match groups
                    .iter_mut()
                    .find(|group| group.items[0].module == item.module && group.host.is_some_and(fits))
                {
                    Some(group) if group.items.iter().any(|other| other.local == item.local) => {}
                    Some(group) => group.items.push(item.clone()),
                    None => groups.push(Group { host: Some(list), items: vec![item.clone()] }),
                }
            }
        }
        for item in self.added.iter().filter(|item| self.is_live(item)) {
            let accepts = |group: &Group<'_, 'a>, types: bool| {
                group.items[0].module == item.module
                    && group.host.map_or(!types, |host| host.serves_file() && host.is_type_only() == types)
            };
            let among_types = groups.iter().position(|group| item.is_type && accepts(group, true));
            match among_types.or_else(|| groups.iter().position(|group| accepts(group, false))) {
                Some(index) if groups[index].items.iter().any(|other| other.local == item.local) => {}
                Some(index) => {
                    groups[index].items.push(Item { is_type: item.is_type && among_types.is_none(), ..item.clone() })
                }
                None => groups.push(Group { host: None, items: vec![item.clone()] }),
            }
        }
        let is_sorted = |list: Node<'_>| {
            list.children().nth(1).is_some()
                && list.children().is_sorted_by_key(|child| child.key().map(str::to_lowercase))
        };
        for group in groups.iter_mut().filter(|group| group.host.is_none_or(|host| is_sorted(host.list))) {
            group.items.sort_by_key(|item| item.name.to_lowercase());
        }
        groups
    }

    fn reprint(&self, list: &List<'a>, groups: &[&Group<'_, 'a>]) -> Result<Vec<Edit>, Node<'a>> {
        let text = self.file.text();
        let edits_for = |items: &[Item<'a>], module: &str| {
            let around = list
                .statement
                .map_or(0, |node| node.text().len() - list.list.text().len() - list.load.module().len() + module.len());
            let names =
                Edit::replace(list.list.range(), lists::print_like(list.list, items, around, self.file.style()));
            let loader = if list.is_required { list.load.to_require() } else { Vec::new() };
            [vec![names, list.load.redirect(module)], loader].concat()
        };
        match (groups, list.statement) {
            ([only], _) => Ok(edits_for(&only.items, &only.items[0].module)),
            ([], Some(statement)) => Ok(vec![Edit::delete(lines::whole_lines(text, statement.range()))]),
            ([], None) => Ok(edits_for(&[], list.items.first().ok_or(list.list)?.module.as_str())),
            (_, None) => Err(list.list),
            (_, Some(statement)) => {
                let copy = |group: &&Group<'_, 'a>| {
                    let edits = edits_for(&group.items, &group.items[0].module);
                    edit::apply_within(text, statement.range(), &edits).map_err(|_| list.list)
                };
                let copies = groups.iter().map(copy).collect::<Result<Vec<_>, _>>()?;
                Ok(vec![Edit::replace(statement.range(), copies.join(&format!("\n{}", statement.indentation())))])
            }
        }
    }
}

/// Whether two statements differ only in their names and their module.
fn are_alike(one: &List<'_>, other: &List<'_>) -> bool {
    let frame = |list: &List<'_>| {
        let text = list.list.file().text();
        let squeezed = |range: std::ops::Range<usize>| text[range].split_whitespace().collect::<String>();
        Some((
            squeezed(list.statement?.start()..list.list.start()),
            squeezed(list.list.end()..list.load.specifier.start()),
        ))
    };
    one.is_top_level() && other.is_top_level() && frame(one) == frame(other)
}

/// A statement that imports `items`, which share a module.
pub(in crate::lang::typescript) fn new_statement(items: &[Item<'_>], system: ModuleSystem, style: &Style) -> String {
    let module = style.string(items.first().map_or("", |item| &item.module));
    let (is_pattern, end) = (system == ModuleSystem::CommonJs, style.semicolon);
    let are_types = !is_pattern && items.iter().all(|item| item.is_type);
    let items: Vec<_> = items.iter().map(|item| Item { is_type: item.is_type && !are_types, ..item.clone() }).collect();
    let statement = |names: String| match system {
        ModuleSystem::CommonJs => format!("const {names} = require({module}){end}"),
        ModuleSystem::Es if are_types => format!("import type {names} from {module}{end}"),
        ModuleSystem::Es => format!("import {names} from {module}{end}"),
    };
    let flat = statement(lists::print_flat(&items, is_pattern, style.padding));
    if flat.len() <= style.width() || items.len() == 1 {
        return flat;
    }
    let lines: String = items.iter().map(|item| format!("{}{},\n", style.indent, item.print(is_pattern))).collect();
    statement(format!("{{\n{lines}}}"))
}

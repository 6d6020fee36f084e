//! Collects every request about one file's imports, and makes the edits once, so that rewrites cannot clash there.

mod placement;
mod print;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use print::new_statement;

use super::lists::Item;
use super::{File, Load, ModuleSystem, Node};
use crate::edit::Edit;

pub(crate) struct Imports<'a> {
    file: &'a File,
    system: ModuleSystem,
    lists: Vec<List<'a>>,
    added: Vec<Item<'a>>,
    /// Uses of imported names that a rewrite has removed.
    released: BTreeSet<Node<'a>>,
    /// Names that new code has taken, with the module and export that each stands for.
    taken: BTreeMap<String, (String, String)>,
    /// Existing local names that new code relies on.
    needed: BTreeSet<String>,
}

/// How a list of names is to be loaded from now on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loading {
    AsWritten,
    /// By `require()`, in place of `import()`.
    Required,
    /// By an `import` statement at the top of the file, if the list has a statement of its own.
    Hoisted,
}

/// An existing list of names, and what has become of them.
struct List<'a> {
    load: Load<'a>,
    list: Node<'a>,
    statement: Option<Node<'a>>,
    items: Vec<Item<'a>>,
    /// Whether `import()` is to become `require()`.
    is_required: bool,
}

impl List<'_> {
    fn is_top_level(&self) -> bool {
        self.statement.is_some_and(|node| node.inside("program").is_some())
    }

    fn is_type_only(&self) -> bool {
        self.statement.is_some_and(|node| node.token("type").is_some())
    }

    /// Whether its names are in scope for all the code of the file.
    fn serves_file(&self) -> bool {
        self.is_top_level() && !self.list.is("export_clause") && self.load.dynamic_import().is_none()
    }
}

impl<'a> Imports<'a> {
    pub(crate) fn new(file: &'a File, system: ModuleSystem) -> Self {
        Self {
            file,
            system,
            lists: Vec::new(),
            added: Vec::new(),
            released: BTreeSet::new(),
            taken: BTreeMap::new(),
            needed: BTreeSet::new(),
        }
    }

    /// Takes over a list of names. `route` gives each one's new module and name, or drops it.
    pub(crate) fn adopt(
        &mut self,
        load: &Load<'a>,
        (list, statement): (Node<'a>, Option<Node<'a>>),
        loading: Loading,
        route: impl Fn(Node<'a>) -> Option<(String, String)>,
    ) {
        let mut items = Vec::new();
        for entry in list.children() {
            let Some((module, name)) = route(entry) else { continue };
            let mut item = Item::of(entry, &module);
            if item.name != name
                && item.local == item.name
                && !module.starts_with('.')
                && can_rename(entry.local())
                && self.claim(&name, &module)
            {
                item.local.clone_from(&name);
            }
            items.push(Item { name, ..item });
        }
        if loading == Loading::Hoisted && statement.is_some() {
            self.added.append(&mut items);
        }
        self.lists.push(List { load: load.clone(), list, statement, items, is_required: loading == Loading::Required });
    }

    /// Takes `name` for the export of that name, unless it means something else in this file.
    fn claim(&mut self, name: &str, module: &str) -> bool {
        let meaning = (module.to_owned(), name.to_owned());
        !self.file.uses_name(name) && *self.taken.entry(name.to_owned()).or_insert_with(|| meaning.clone()) == meaning
    }

    /// The local name of `module`'s export `name`, which is imported if it is not yet.
    pub(crate) fn request(&mut self, module: &str, name: &str, is_type: bool) -> String {
        let is_it = |item: &Item<'_>| item.module == module && item.name == name;
        let usable = self.lists.iter().filter(|list| list.serves_file() && (is_type || !list.is_type_only()));
        if let Some(item) = usable.flat_map(|list| &list.items).find(|item| is_it(item) && (is_type || !item.is_type)) {
            self.needed.insert(item.local.clone());
            return item.local.clone();
        }
        if let Some(item) = self.added.iter_mut().find(|item| is_it(item)) {
            item.is_type &= is_type;
            self.needed.insert(item.local.clone());
            return item.local.clone();
        }
        let local = self.fresh_name(name);
        self.added.push(Item {
            module: module.to_owned(),
            name: name.to_owned(),
            local: local.clone(),
            is_type,
            entry: None,
        });
        local
    }

    /// A name like `wanted` that nothing in the file uses.
    pub(crate) fn fresh_name(&mut self, wanted: &str) -> String {
        let initial = wanted.chars().next().unwrap_or_default();
        let prefixed = if initial.is_uppercase() {
            format!("Mcp{wanted}")
        } else {
            format!("mcp{}{}", initial.to_uppercase(), &wanted[initial.len_utf8().min(wanted.len())..])
        };
        let mut candidates =
            [wanted.to_owned(), prefixed].into_iter().chain((2..).map(|number| format!("{wanted}{number}")));
        let name =
            candidates.find(|name| !self.file.uses_name(name) && !self.taken.contains_key(name)).unwrap_or_default();
        self.taken.insert(name.clone(), Default::default());
        name
    }

    /// Notes that `code` is gone, with every use of an imported name in it.
    pub(crate) fn release(&mut self, code: Node<'a>) {
        self.released.extend(code.descendants().filter(|node| node.kind().contains("identifier")));
    }

    /// The uses of a declared name that are left.
    pub(crate) fn uses(&self, name: Node<'a>) -> Vec<Node<'a>> {
        name.references().into_iter().filter(|reference| !self.released.contains(reference)).collect()
    }

    /// The edits that give the remaining uses of renamed imports their new names.
    pub(crate) fn renames(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for item in self.lists.iter().flat_map(|list| &list.items).chain(&self.added) {
            let old = item.entry.map(Node::local).filter(|old| old.text() != item.local);
            edits.extend(
                old.into_iter().flat_map(|old| self.uses(old)).map(|node| Edit::replace(node.range(), &item.local)),
            );
        }
        edits
    }

    /// Whether an item stays: it does unless the rewrites removed its last use.
    fn is_live(&self, item: &Item<'a>) -> bool {
        let was_emptied = |name: Node<'a>| self.uses(name).is_empty() && !name.references().is_empty();
        self.needed.contains(&item.local) || !item.entry.map(Node::local).is_some_and(was_emptied)
    }

    /// Points the requests for one module at another, such as a generated file once its place is known.
    pub(crate) fn relocate(&mut self, from: &str, to: &str) {
        let items = self.lists.iter_mut().flat_map(|list| &mut list.items).chain(&mut self.added);
        items.filter(|item| item.module == from).for_each(|item| to.clone_into(&mut item.module));
    }

    /// The names that the file takes from `module` after the edits.
    pub(crate) fn names_from(&self, module: &str) -> Vec<String> {
        let items = self.lists.iter().flat_map(|list| &list.items).chain(&self.added);
        items.filter(|item| item.module == module && self.is_live(item)).map(|item| item.name.clone()).collect()
    }

    /// Takes each value that new code imports from `module` instead. Returns the modules and names that were asked for.
    pub(crate) fn reroute_added(&mut self, module: &str) -> Vec<(String, String)> {
        let values = self.added.iter_mut().filter(|item| !item.is_type && !item.module.starts_with("node:"));
        values.map(|item| (std::mem::replace(&mut item.module, module.to_owned()), item.name.clone())).collect()
    }

    /// The modules that the lists name after the edits.
    pub(crate) fn modules(&self) -> BTreeSet<&str> {
        let items = self.lists.iter().flat_map(|list| &list.items).chain(&self.added);
        items.filter(|item| self.is_live(item)).map(|item| item.module.as_str()).collect()
    }
}

/// Whether every use of a name can simply be respelled.
fn can_rename(name: Node<'_>) -> bool {
    let is_also_a_key =
        |node: &Node<'_>| node.is("shorthand_property_identifier") || node.inside("export_specifier").is_some();
    name.binding() == Some(name) && !name.references().iter().any(is_also_a_key)
}

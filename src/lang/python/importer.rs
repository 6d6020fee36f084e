//! Adds and removes imports, and leaves them in the order that `isort` would if they were in it before.

use std::collections::BTreeMap;

use super::{Import, Module, Node, delete_items, delete_lines};
use crate::edit::{Edit, lines};

pub(crate) fn is_standard(module: &str) -> bool {
    let package = module.split('.').next().unwrap_or(module);
    include_str!("../../../queries/python/api/standard-library.txt").split_whitespace().any(|name| name == package)
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NewImport<'a> {
    pub(crate) module: String,
    /// `None` imports the module itself.
    pub(crate) name: Option<String>,
    pub(crate) local: String,
    /// The import that it goes beside, or any other statement to go above.
    pub(crate) near: Node<'a>,
    /// Whether it starts a paragraph of its own, below that of `near`.
    pub(crate) starts_paragraph: bool,
}

impl NewImport<'_> {
    fn item(&self) -> String {
        let name = self.name.as_ref().unwrap_or(&self.module);
        if *name == self.local { name.clone() } else { format!("{name} as {}", self.local) }
    }

    fn has_alias(&self) -> bool {
        self.item() != self.local
    }
}

/// A `from` statement that starts at `indentation`. It has a line for each name when it is wider than `width`.
pub(crate) fn from_import(module: &str, names: &[String], indentation: &str, width: usize) -> String {
    let line = format!("from {module} import {}", names.join(", "));
    if indentation.len() + line.len() <= width {
        return line;
    }
    let step = if indentation.starts_with('\t') { "\t" } else { "    " };
    let listed: String = names.iter().map(|name| format!("{indentation}{step}{name},\n")).collect();
    format!("from {module} import (\n{listed}{indentation})")
}

/// Constants come first, then classes, then functions.
pub(crate) fn name_order(item: &str) -> (bool, bool, String) {
    let name = item.split(' ').next().unwrap_or(item);
    let is_constant = name.len() > 1 && !name.contains(char::is_lowercase);
    (!is_constant, !name.starts_with(char::is_uppercase), name.to_lowercase())
}

/// How statements are sorted. Some projects put each `import x` above every `from`, and others mix them.
fn statement_order(module: &str, is_from: bool, plain_first: bool) -> (bool, bool, isize, bool, String) {
    let named = module.trim_start_matches('.');
    let dots = (module.len() - named.len()) as isize;
    (!is_standard(module), dots > 0, -dots, is_from && plain_first, named.to_lowercase())
}

struct Statement<'a> {
    node: Node<'a>,
    imports: Vec<Import<'a>>,
    removed: Vec<Node<'a>>,
    added: Vec<String>,
}

impl Statement<'_> {
    fn is_deleted(&self) -> bool {
        self.removed.len() == self.imports.len() && self.added.is_empty()
    }

    fn comments(&self) -> impl Iterator<Item = &str> {
        self.node.subtree().filter(|part| part.is("comment")).map(Node::text)
    }

    fn can_take(&self, new: &NewImport) -> bool {
        let first = &self.imports[0];
        let is_list = first.from.is_some() && !first.is_wildcard() && first.module() == new.module;
        let replaces_all = self.removed.len() == self.imports.len() && self.added.is_empty();
        let has_alias = new.has_alias() || self.imports.iter().all(|import| import.alias.is_some());
        is_list && new.name.is_some() && self.comments().next().is_none() && (replaces_all || !has_alias)
    }

    /// The edits of a statement that stays.
    fn edits(&self, width: usize) -> Vec<Edit> {
        let items: Vec<Node> = self.imports.iter().map(|import| import.item).collect();
        if self.added.is_empty() {
            return delete_items(&items, &self.removed);
        }
        let kept = items.iter().filter(|item| !self.removed.contains(item)).map(|item| item.text().to_owned());
        let mut names: Vec<String> = kept.chain(self.added.iter().cloned()).collect();
        if items.is_sorted_by_key(|item| name_order(item.text())) {
            names.sort_by_key(|name| name_order(name));
        }
        let has_final_comma = self.node.text().trim_end_matches([')', ' ', '\t', '\n']).ends_with(',');
        let width = if has_final_comma { 0 } else { width };
        vec![self.node.replace(from_import(self.imports[0].module(), &names, self.node.indentation(), width))]
    }
}

/// Import statements with no blank line and no other code between them.
struct Paragraph<'a> {
    statements: Vec<Statement<'a>>,
    added: Vec<NewImport<'a>>,
}

fn is_alone(statement: Node) -> bool {
    statement.starts_line() && !statement.source.text[statement.end()..].trim_start_matches(' ').starts_with(';')
}

fn paragraphs<'a>(module: &Module<'a>, removed: &[Node<'a>]) -> Vec<Paragraph<'a>> {
    let follows = |above: Node, below: Node| {
        let between = &above.source.text[above.end()..below.start()];
        let only_comments = between
            .split('\n')
            .skip(1)
            .collect::<Vec<_>>()
            .split_last()
            .is_some_and(|(_, whole)| whole.iter().all(|line| line.trim_start().starts_with('#')));
        above.parent() == below.parent() && only_comments && is_alone(above) && is_alone(below)
    };
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    for imports in module.imports.chunk_by(|one, next| one.statement == next.statement) {
        let removed = imports.iter().map(|import| import.item).filter(|item| removed.contains(item)).collect();
        let node = imports[0].statement;
        let statement = Statement { node, imports: imports.to_vec(), removed, added: Vec::new() };
        match paragraphs.last_mut() {
            Some(open) if follows(open.last(), node) => open.statements.push(statement),
            _ => paragraphs.push(Paragraph { statements: vec![statement], added: Vec::new() }),
        }
    }
    paragraphs
}

/// The edits that remove the `removed` items and add the `added` imports. Other code takes the place of `replaced` statements.
pub(crate) fn import_edits<'a>(
    module: &Module<'a>,
    removed: &[Node<'a>],
    added: &[NewImport<'a>],
    replaced: &[Node<'a>],
    width: usize,
) -> Vec<Edit> {
    let text = module.root.source.text;
    let mut paragraphs = paragraphs(module, removed);
    let style = Style { width, one_name_each: has_one_name_each(module) };
    // New paragraphs, by their offset and by whether they follow another.
    let mut apart: BTreeMap<(usize, bool), Vec<NewImport>> = BTreeMap::new();
    for new in added {
        let beside =
            paragraphs.iter().position(|paragraph| paragraph.statements.iter().any(|own| own.node == new.near));
        let Some(mut index) = beside else {
            apart.entry((lines::line_start(text, new.near.start()), false)).or_default().push(new.clone());
            continue;
        };
        if new.starts_paragraph {
            apart.entry((paragraphs[index].end(), true)).or_default().push(new.clone());
            continue;
        }
        if is_standard(&new.module) && new.near.is_top_level() {
            let mut at_top = (0..=index).filter(|&other| paragraphs[other].last().is_top_level());
            let first = at_top.clone().next().unwrap_or(index);
            let Some(standard) = at_top.find(|&other| paragraphs[other].has_standard()) else {
                apart.entry((paragraphs[first].start(), false)).or_default().push(new.clone());
                continue;
            };
            index = standard;
        }
        paragraphs[index].add(new, style);
    }
    let mut edits = Vec::new();
    for (&(offset, follows), imports) in &apart {
        let lines: String = style.statements(imports, "").into_iter().map(|(_, line)| line + "\n").collect();
        edits.push(Edit::insert(offset, if follows { format!("\n{lines}") } else { format!("{lines}\n") }));
    }
    for paragraph in &paragraphs {
        let is_replaced = paragraph.statements.iter().any(|statement| replaced.contains(&statement.node));
        edits.extend(paragraph.edits(style, is_replaced || apart.contains_key(&(paragraph.end(), true))));
    }
    edits
}

/// Whether the file gives each imported name a statement of its own.
pub(crate) fn has_one_name_each(module: &Module) -> bool {
    let neighbours = || module.imports.iter().zip(module.imports.iter().skip(1));
    neighbours().all(|(one, next)| one.statement != next.statement)
        && neighbours().any(|(one, next)| one.module() == next.module() && one.alias.or(next.alias).is_none())
}

#[derive(Clone, Copy)]
struct Style {
    width: usize,
    one_name_each: bool,
}

impl Style {
    /// The statements for these imports in order, each with one of its imports.
    fn statements<'n, 'a>(self, imports: &'n [NewImport<'a>], indentation: &str) -> Vec<(&'n NewImport<'a>, String)> {
        let mut sorted: Vec<&NewImport> = imports.iter().collect();
        sorted.sort_by_key(|new| {
            (statement_order(&new.module, new.name.is_some(), true), new.has_alias(), name_order(&new.item()))
        });
        sorted.dedup_by_key(|new| (new.module.clone(), new.item()));
        let can_share = |new: &NewImport| new.name.is_some() && !new.has_alias() && !self.one_name_each;
        let groups = sorted.chunk_by(|one, next| one.module == next.module && can_share(one) && can_share(next));
        let statement = |group: &[&'n NewImport<'a>]| {
            let items: Vec<String> = group.iter().map(|new| new.item()).collect();
            match group[0].name {
                Some(_) => (group[0], from_import(&group[0].module, &items, indentation, self.width)),
                None => (group[0], format!("import {}", items[0])),
            }
        };
        groups.map(statement).collect()
    }
}

impl<'a> Paragraph<'a> {
    fn last(&self) -> Node<'a> {
        self.statements[self.statements.len() - 1].node
    }

    fn start(&self) -> usize {
        lines::line_start(self.last().source.text, self.statements[0].node.start())
    }

    fn end(&self) -> usize {
        line_after(self.last())
    }

    fn has_standard(&self) -> bool {
        self.statements.iter().any(|statement| is_standard(statement.imports[0].module()))
    }

    fn add(&mut self, new: &NewImport<'a>, style: Style) {
        let has_room = |statement: &&mut Statement| !style.one_name_each || statement.is_deleted();
        match self.statements.iter_mut().filter(has_room).find(|statement| statement.can_take(new)) {
            Some(statement) if statement.added.contains(&new.item()) => {}
            Some(statement) => statement.added.push(new.item()),
            None => self.added.push(new.clone()),
        }
    }

    fn edits(&self, style: Style, is_replaced: bool) -> Vec<Edit> {
        let (last, text) = (self.last(), self.last().source.text);
        let staying = self.statements.iter().filter(|statement| !statement.is_deleted());
        let mut edits: Vec<Edit> = staying.clone().flat_map(|statement| statement.edits(style.width)).collect();
        let added = style.statements(&self.added, last.indentation());
        let is_emptied = staying.count() == 0 && added.is_empty();
        let fills_block = last.inside("block").is_some_and(|block| block.children().count() == self.statements.len());
        if !is_alone(last) {
            let added: Vec<String> = added.into_iter().map(|(_, line)| line).collect();
            if self.statements[0].is_deleted() {
                return vec![last.replace(if is_emptied { "pass".to_owned() } else { added.join("; ") })];
            }
            edits.extend(added.iter().map(|line| Edit::insert(last.end(), format!("; {line}"))));
            return edits;
        }
        if is_emptied && !is_replaced {
            let whole = self.statements[0].node.start()..last.end();
            return vec![if fills_block { Edit::replace(whole, "pass") } else { delete_lines(text, whole) }];
        }
        for (new, line) in added {
            let at = self.place_for(new);
            let opening = if at == text.len() && !text.ends_with('\n') { "\n" } else { "" };
            edits.push(Edit::insert(at, format!("{opening}{}{line}{}\n", last.indentation(), self.comment_for(new))));
        }
        for statement in self.statements.iter().filter(|statement| statement.is_deleted()) {
            let comments = statement.comments().map(|comment| format!("{}{comment}\n", last.indentation()));
            let whole = lines::line_start(text, statement.node.start())..line_after(statement.node);
            edits.push(Edit::replace(whole, comments.collect::<String>()));
        }
        edits
    }

    /// The start of the line for a new statement. In a paragraph that is not sorted, it stays with its neighbour.
    fn place_for(&self, new: &NewImport) -> usize {
        let order = |statement: &Statement, plain_first: bool| {
            statement_order(statement.imports[0].module(), statement.imports[0].from.is_some(), plain_first)
        };
        let neighbour = self.statements.iter().find(|statement| statement.node == new.near);
        let beside = match neighbour {
            Some(old) if old.is_deleted() => lines::line_start(old.node.source.text, old.node.start()),
            Some(old) => line_after(old.node),
            None => self.end(),
        };
        let is_sorted =
            |plain_first: &bool| self.statements.is_sorted_by_key(|statement| order(statement, *plain_first));
        let Some(plain_first) = [true, false].into_iter().find(is_sorted) else { return beside };
        let own = (statement_order(&new.module, new.name.is_some(), plain_first), name_order(&new.item()));
        let comes_first = |statement: &&Statement| {
            !statement.is_deleted()
                && (order(statement, plain_first), name_order(statement.imports[0].item.text())) <= own
        };
        self.statements.iter().rfind(comes_first).map_or(self.start(), |above| line_after(above.node))
    }

    /// A comment such as `# noqa: E402` goes with the names that leave its line, and also holds for new neighbours.
    fn comment_for(&self, new: &NewImport<'a>) -> &'a str {
        let rest = &new.near.source.text[new.near.end()..line_after(new.near)];
        let is_inherited =
            self.statements.iter().any(|old| old.node == new.near && (old.is_deleted() || rest.contains("E402")));
        if is_inherited { rest.trim_end() } else { "" }
    }
}

fn line_after(statement: Node) -> usize {
    (lines::line_end(statement.source.text, statement.end()) + 1).min(statement.source.text.len())
}

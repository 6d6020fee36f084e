//! Reads and prints the names between the braces of an import, a re-export or a destructured `require`.

use super::{Node, Style};

/// The width past which a list that was written on several lines stays that way.
const LINE_WIDTH: usize = 80;

/// One name in a list.
#[derive(Clone, Debug)]
pub(super) struct Item<'a> {
    pub(super) module: String,
    pub(super) name: String,
    pub(super) local: String,
    pub(super) is_type: bool,
    /// Where it stood, unless it is new.
    pub(super) entry: Option<Node<'a>>,
}

impl<'a> Item<'a> {
    pub(super) fn of(entry: Node<'a>, module: &str) -> Self {
        Self {
            module: module.to_owned(),
            name: entry.key().unwrap_or_default().to_owned(),
            local: entry.local().text().to_owned(),
            is_type: entry.token("type").is_some(),
            entry: Some(entry),
        }
    }

    pub(super) fn print(&self, is_pattern: bool) -> String {
        let marker = if self.is_type { "type " } else { "" };
        match (self.name == self.local, is_pattern) {
            (true, _) => format!("{marker}{}", self.name),
            (false, true) => format!("{}: {}", self.name, self.local),
            (false, false) => format!("{marker}{} as {}", self.name, self.local),
        }
    }
}

impl<'a> Node<'a> {
    /// The name, or the pattern, that an entry of a list of imports gives to what it takes.
    pub(crate) fn local(self) -> Self {
        self.children().last().unwrap_or(self)
    }
}

/// Prints `items` on one line.
pub(super) fn print_flat(items: &[Item<'_>], is_pattern: bool, padding: &str) -> String {
    let names: Vec<_> = items.iter().map(|item| item.print(is_pattern)).collect();
    if names.is_empty() { "{}".to_owned() } else { format!("{{{padding}{}{padding}}}", names.join(", ")) }
}

/// Prints `items` in the manner of `list`, on a line that has `around` other characters.
pub(super) fn print_like(list: Node<'_>, items: &[Item<'_>], around: usize, style: &Style) -> String {
    let is_pattern = list.is("object_pattern");
    let is_unchanged =
        |(entry, item): (Node<'_>, &Item<'_>)| item.entry == Some(entry) && entry.text() == item.print(is_pattern);
    if list.children().count() == items.len() && list.children().zip(items).all(is_unchanged) {
        return list.text().to_owned();
    }
    let was_broken = list.text().contains('\n');
    let is_tight = if was_broken { style.padding.is_empty() } else { !list.text().starts_with("{ ") };
    let flat = print_flat(items, is_pattern, if is_tight { "" } else { " " });
    let width = match style.layout.width {
        // A formatter never breaks a list of one name.
        Some(_) if items.len() == 1 && !is_pattern => usize::MAX,
        Some(width) => width,
        None if was_broken => LINE_WIDTH,
        None => style.width().max(around + list.text().len()),
    };
    let comments: Vec<_> = items.iter().map(|item| item.entry.map(comments_of).unwrap_or_default()).collect();
    if items.is_empty() || (around + flat.len() <= width && comments.iter().all(Vec::is_empty)) {
        return flat;
    }
    let outer = list.indentation();
    let inner = list
        .first()
        .filter(|inner| inner.starts_line())
        .map_or(format!("{outer}{}", style.indent), |node| node.indentation().to_owned());
    let ends_in_comma =
        !was_broken || list.all_children().filter(|child| child.is(",")).count() == list.children().count();
    let mut printed = "{".to_owned();
    for (index, (item, comments)) in items.iter().zip(comments).enumerate() {
        let (above, beside): (Vec<_>, Vec<_>) = comments.into_iter().partition(|node| node.starts_line());
        printed.extend(above.iter().map(|comment| format!("\n{inner}{}", comment.text())));
        let comma = if ends_in_comma || index + 1 < items.len() { "," } else { "" };
        printed += &format!("\n{inner}{}{comma}", item.print(is_pattern));
        printed.extend(beside.iter().map(|comment| format!(" {}", comment.text())));
    }
    format!("{printed}\n{outer}}}")
}

/// The comments on the lines above an entry, and those after it on its own line.
fn comments_of(entry: Node<'_>) -> Vec<Node<'_>> {
    let Some(list) = entry.parent() else { return Vec::new() };
    let owner = |comment: Node<'_>| {
        let before = list.children().take_while(|child| child.start() < comment.start()).last();
        let after = list.children().find(|child| child.start() > comment.start());
        if comment.starts_line() { after.or(before) } else { before.or(after) }
    };
    list.all_children().filter(|part| part.is("comment") && owner(*part) == Some(entry)).collect()
}

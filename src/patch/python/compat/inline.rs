//! Puts the helper into a file that must stand alone, under names that are free there.

use std::collections::BTreeMap;

use super::template;
use crate::edit::{self, Edit, lines};
use crate::lang::python::{Module, Node};
use crate::patch::python::context::Context;
use crate::patch::python::sdk::api;

/// The helper uses these, and a server may well have a tool called `list`.
const BUILTINS: &[&str] = &["any", "dict", "len", "list", "map", "tuple", "zip"];

pub(crate) struct Host<'h, 'a> {
    pub(crate) module: &'h Module<'a>,
    /// The import statement that the helper follows.
    pub(crate) site: Node<'a>,
    pub(crate) first_use: usize,
    /// What the file calls each of the helper's names.
    pub(crate) names: BTreeMap<String, String>,
}

pub(crate) fn inline<'a>(host: &Host<'_, 'a>, cx: &mut Context<'a>) {
    let (site, text) = (host.site, host.site.source.text);
    let rendered = super::render(site.file(), &host.names.keys().map(String::as_str).collect(), cx);
    let gap = if site.is_top_level() { "\n\n\n" } else { "\n\n" };
    let code = with_local_names(host, &rendered, cx).replace("\n\n\n", gap);
    let opening = if super::starts_with_block(&code) { gap } else { "\n\n" };
    let code = cx.style.lay_out(&code, host.module, site.indentation());
    if !site.kind().starts_with("import") {
        return cx.below_imports.push((site, Edit::insert(site.start(), format!("{}{code}{gap}", &opening[2..]))));
    }

    let end = lines::line_end(text, last_import(host).end());
    let line_feeds = text[end..].bytes().take_while(|&byte| byte == b'\n').count();
    let closing = &gap[line_feeds.min(gap.len())..];
    // It goes at the start of the next line, so that it survives the deletion of the import.
    let block = if end == text.len() {
        Edit::insert(end, format!("{opening}{code}"))
    } else {
        Edit::insert(end + 1, format!("{}{code}\n{closing}", &opening[1..]))
    };
    cx.below_imports.push((site, block));
}

/// The last import that the helper can follow and still come before its first use.
fn last_import<'a>(host: &Host<'_, 'a>) -> Node<'a> {
    let siblings = host.site.parent().into_iter().flat_map(Node::children);
    let following = siblings.skip_while(|statement| *statement != host.site);
    let before_use = following.take_while(|next| next.end() <= host.first_use && !next.kind().ends_with("definition"));
    before_use.filter(|statement| statement.kind().starts_with("import")).last().unwrap_or(host.site)
}

/// The code, with the file's own names for what it imports, and without clashes in what it defines.
fn with_local_names<'a>(host: &Host<'_, 'a>, rendered: &template::Rendered, cx: &mut Context<'a>) -> String {
    let is_taken = |name: &str| !host.module.bindings(name, host.site.start()).is_empty();
    let used = |name: &str| template::identifiers(&rendered.code).any(|(_, word)| word == name);
    let shadowed = BUILTINS.iter().filter(|name| is_taken(name) && used(name)).map(|name| format!("builtins.{name}"));
    let mut renames = host.names.clone();
    for path in rendered.imports.iter().cloned().chain(shadowed) {
        renames.insert(api::last_name(&path).to_owned(), cx.name_beside(host.site, last_import(host), &path));
    }
    for name in rendered.defined.iter().filter(|name| is_taken(name)) {
        let mut candidates = std::iter::successors(Some(format!("{name}_")), |taken| Some(format!("{taken}_")));
        let free = candidates.find(|candidate| !is_taken(candidate)).unwrap_or_default();
        renames.entry(name.clone()).or_insert(free);
    }
    let renamed = template::identifiers(&rendered.code)
        .filter_map(|(at, word)| Some(Edit::replace(at..at + word.len(), renames.get(word)?)));
    edit::splice(&rendered.code, &renamed.collect::<Vec<_>>())
}

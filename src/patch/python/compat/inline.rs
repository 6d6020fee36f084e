//! Puts the helper into a file that must stand alone, under names that are free there.

use std::collections::{BTreeMap, BTreeSet};

use super::PURPOSE;
use super::template::{self, Imported};
use crate::edit::{self, Edit, lines};
use crate::lang::python::{Binding, Import, Module, Node};
use crate::patch::python::context::Context;
use crate::patch::python::sdk::api;

/// The helper uses these, and a server may well have a tool called `list`.
const BUILTINS: &[&str] = &["any", "dict", "len", "list", "map", "tuple", "zip"];

pub(crate) struct Host<'h, 'a> {
    pub(crate) module: &'h Module<'a>,
    /// The import statement that used to bring the names.
    pub(crate) site: Node<'a>,
    pub(crate) first_use: usize,
    /// What the file calls each of the helper's names.
    pub(crate) names: BTreeMap<&'static str, String>,
    /// Names that the file imports once it is rewritten, each with its path.
    pub(crate) imported: &'h BTreeMap<String, String>,
}

pub(crate) fn inline(host: &Host, cx: &mut Context) {
    let (site, source) = (host.site, host.site.source.text);
    let rendered = super::render(site.file(), &host.names.keys().copied().collect(), cx);
    let after = last_import(host);
    let (imports, code) = fit_names(host, rendered, after.end());
    let (indentation, end) = (site.indentation(), lines::line_end(source, after.end()));
    add_imports(host, imports, after, cx);

    let gap = if site.is_top_level() { "\n\n\n" } else { "\n\n" };
    let opening = if code.starts_with(['_', 'r']) { "\n\n" } else { gap };
    let code = format!("# {PURPOSE}\n{code}").replace("\n\n\n", gap);
    let uses_tabs = source.contains("\n\t") && !source.contains("\n    ");
    let indent = |line: &str| match (line.is_empty(), uses_tabs) {
        (true, _) => String::new(),
        (_, true) => format!("{indentation}{}", line.replace("    ", "\t")),
        _ => format!("{indentation}{line}"),
    };
    let code = code.lines().map(indent).collect::<Vec<_>>().join("\n");
    let blank_after = source[end..].bytes().take_while(|&byte| byte == b'\n').count();
    let closing = if site.is_top_level() { &gap[blank_after.min(gap.len())..] } else { "" };
    // At the start of the next line, so that it survives the deletion of the import.
    let block = match source[end..].is_empty() {
        true => Edit::insert(end, format!("{opening}{code}")),
        false => Edit::insert(end + 1, format!("{}{code}\n{closing}", &opening[1..])),
    };
    cx.edit(site, [block]);
}

/// Puts each import where isort would, among the file's own imports of its kind. Nested in a function or a
/// `try`, they all stay at the site, as that import may be optional.
fn add_imports(host: &Host, mut imports: BTreeSet<Imported>, last: Node, cx: &mut Context) {
    let (site, source) = (host.site, host.site.source.text);
    let is_above = |it: &&Import| it.statement.parent() == site.parent() && it.statement.start() <= last.start();
    let existing: Vec<&Import> =
        host.module.imports.iter().filter(is_above).filter(|it| it.statement.starts_line()).collect();
    let paragraphs: Vec<&[&Import]> = existing
        .chunk_by(|a, b| source.get(a.statement.end()..b.statement.start()).is_none_or(|between| between == "\n"))
        .collect();
    let with_sdk =
        paragraphs.iter().copied().find(|it| it.iter().any(|import| import.statement == site)).unwrap_or_default();
    let opening = paragraphs.first().copied().filter(|_| site.is_top_level()).unwrap_or(with_sdk);
    let sdk_opens = site.is_top_level() && opening.first().is_some_and(|import| import.statement == site);

    let mut edits = Vec::new();
    imports.retain(|new| {
        let is_list = |it: &&&Import| {
            it.from.is_some() && it.module() == new.module && !it.is_wildcard() && !it.item.starts_line()
        };
        let listed: Vec<&&Import> = existing.iter().filter(is_list).collect();
        let joins = new.name.filter(|_| new.alias.is_none() && new.module.split('.').next() != Some("mcp"));
        let Some((name, end)) = joins.zip(listed.last()) else { return true };
        edits.push(match listed.iter().find(|it| it.name.text() > name) {
            Some(next) => Edit::insert(next.item.start(), format!("{name}, ")),
            None => Edit::insert(end.item.end(), format!(", {name}")),
        });
        false
    });
    let line_of = |code: Node| lines::line_start(source, code.start());
    for (is_third_party, paragraph) in [(false, opening), (true, with_sdk)] {
        let statements = template::statements(imports.iter().filter(|it| it.is_third_party() == is_third_party));
        let stands_apart = sdk_opens && !is_third_party && !statements.is_empty();
        for (order, text) in statements.iter().map(|it| (it.order(), it.text(site.indentation()))) {
            // The standard library's go no lower than the SDK's.
            let is_next = |it: &&&Import| {
                (it.from.is_some(), api::fate(it.module()).path(it.module())) > order
                    || it.package().is_empty()
                    || (!is_third_party && it.statement == site)
            };
            let next = paragraph.iter().find(is_next).map(|import| line_of(import.statement));
            let end = paragraph.last().map(|import| lines::line_end(source, import.statement.end()) + 1);
            let at = next.or(end).filter(|&at| at <= source.len() && !stands_apart).unwrap_or(line_of(site));
            edits.push(Edit::insert(at, text));
        }
        edits.extend(stands_apart.then(|| Edit::insert(line_of(site), "\n")));
    }
    cx.edit(site, edits);
}

/// The last import that the helper can follow and still come before its first use.
fn last_import<'a>(host: &Host<'_, 'a>) -> Node<'a> {
    let siblings = host.site.parent().map(Node::parts).unwrap_or_default();
    let following = siblings.into_iter().skip_while(|statement| *statement != host.site);
    let before_use = following.take_while(|it| it.end() <= host.first_use && !it.kind().ends_with("definition"));
    before_use.filter(|statement| statement.kind().starts_with("import")).last().unwrap_or(host.site)
}

/// Drops the imports that the file already has by `offset`, and renames what would clash with its own names.
fn fit_names(host: &Host, rendered: template::Rendered, offset: usize) -> (BTreeSet<Imported>, String) {
    let bindings = |name: &str| host.module.bindings(name, host.site.start());
    let is_taken = |name: &str| !bindings(name).is_empty() || host.imported.contains_key(name);
    let free = |name: &str| {
        let mut candidates =
            std::iter::successors(Some(format!("_{}", name.trim_start_matches('_'))), |it| Some(format!("{it}_")));
        candidates.find(|candidate| !is_taken(candidate)).unwrap_or_default()
    };
    let has = |import: &Imported| {
        let is_same =
            |path: &str| path == import.path() || (import.local() == "MCPError" && api::last_name(path) == "MCPError");
        let is_in_force =
            |statement: Node| statement.end() <= offset && statement.parent().is_some_and(|it| it.contains(host.site));
        let as_written = |binding: &Binding| matches!(binding, Binding::Import(it) if is_in_force(it.statement) && is_same(api::fate(&it.path()).path(&it.path())));
        let bound = bindings(import.local());
        bound.iter().all(as_written)
            && (!bound.is_empty() || host.imported.get(import.local()).is_some_and(|path| is_same(path)))
    };

    let used: BTreeSet<&str> = template::identifiers(&rendered.code).map(|(_, word)| word).collect();
    let shadowed = BUILTINS.iter().filter(|name| used.contains(*name) && is_taken(name));
    let builtins = shadowed.map(|&name| Imported { module: "builtins", name: Some(name), alias: None });
    let mut renames: BTreeMap<&str, String> = host.names.iter().map(|(name, local)| (*name, local.clone())).collect();
    let mut imports = BTreeSet::new();
    for mut import in rendered.imports.iter().cloned().chain(builtins).filter(|import| !has(import)) {
        import.alias = is_taken(import.local()).then(|| free(import.local()));
        renames.extend(import.alias.clone().map(|alias| (import.local(), alias)));
        imports.insert(import);
    }
    for name in
        used.iter().filter(|name| (name.starts_with('_') || ["request_ctx", "Server"].contains(name)) && is_taken(name))
    {
        if !name.starts_with("__") {
            renames.entry(name).or_insert_with(|| free(name));
        }
    }
    let renamed = template::identifiers(&rendered.code)
        .filter_map(|(at, word)| Some(Edit::replace(at..at + word.len(), renames.get(word)?)));
    (imports, edit::splice(&rendered.code, &renamed.collect::<Vec<_>>()))
}

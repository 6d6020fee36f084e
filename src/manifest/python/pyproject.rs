//! The manifests that are TOML: `pyproject.toml`, `Pipfile` and a script's own block.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value};

use super::requirement::{Layout, Requirement, Role, normalize};
use super::{Malformed, Manifest, Spanned, Versions, lines};

/// Lists of PEP 508 strings. `*` stands for any key.
const LISTS: &[(&str, Role)] = &[
    ("project.dependencies", Role::Runtime),
    ("project.optional-dependencies.*", Role::Extra),
    ("dependency-groups.*", Role::Development),
    ("tool.uv.dev-dependencies", Role::Development),
    ("tool.uv.constraint-dependencies", Role::Constraint),
    ("tool.uv.override-dependencies", Role::Override),
    ("tool.pdm.dev-dependencies.*", Role::Development),
    ("tool.rye.dev-dependencies", Role::Development),
    ("tool.hatch.envs.*.dependencies", Role::Development),
    ("tool.hatch.envs.*.extra-dependencies", Role::Development),
];

/// Tables from a name to a range.
const TABLES: &[(&str, Role)] = &[
    ("tool.poetry.dependencies", Role::Runtime),
    ("tool.poetry.dev-dependencies", Role::Development),
    ("tool.poetry.group.*.dependencies", Role::Development),
    ("tool.pixi.dependencies", Role::Runtime),
    ("tool.pixi.pypi-dependencies", Role::Runtime),
    ("tool.pdm.resolution.overrides", Role::Override),
];

const INCLUDES: &[(&str, Role)] = &[
    ("tool.setuptools.dynamic.dependencies.file", Role::Runtime),
    ("tool.setuptools.dynamic.optional-dependencies.*.file", Role::Extra),
    ("tool.hatch.metadata.hooks.requirements_txt.files", Role::Runtime),
];

pub(super) fn read(text: &str) -> Result<Manifest, Malformed> {
    let document = parse(text)?;
    let mut reader = Reader { text, root: document.as_item(), manifest: Manifest::default() };
    reader.read_project();
    Ok(reader.manifest)
}

pub(super) fn read_pipfile(text: &str) -> Result<Manifest, Malformed> {
    let document = parse(text)?;
    let mut reader = Reader { text, root: document.as_item(), manifest: Manifest::default() };
    reader.read_tables("packages", Role::Runtime);
    reader.read_tables("dev-packages", Role::Development);
    Ok(reader.manifest)
}

pub(super) fn read_script(source: &str) -> Result<Manifest, Malformed> {
    let block = script_block(source).unwrap_or_default();
    // Blanking all else leaves TOML at the offsets that it has in the script.
    let mut text = " ".repeat(block.start);
    for line in source[block].split_inclusive('\n') {
        text += &line.replacen('#', " ", 1);
    }
    let document = parse(&text)?;
    let mut reader = Reader { text: &text, root: document.as_item(), manifest: Manifest::default() };
    reader.read_project();
    reader.read_lists("dependencies", Role::Runtime);
    reader.manifest.python = reader.string("requires-python");
    Ok(reader.manifest)
}

/// The comment lines between `# /// script` and `# ///`.
pub(super) fn script_block(text: &str) -> Option<Range<usize>> {
    memchr::memmem::find(text.as_bytes(), b"# /// script")?;
    let mut block = lines(text).skip_while(|(_, line)| line.trim_end() != "# /// script").skip(1).peekable();
    let start = block.peek()?.0;
    let (end, _) = block.take_while(|(_, line)| line.starts_with('#')).find(|(_, line)| line.trim_end() == "# ///")?;
    Some(start..end)
}

fn parse(text: &str) -> Result<Document<&str>, Malformed> {
    Document::parse(text).map_err(|error| Malformed {
        reason: error.message().trim().replace('\n', "; "),
        offset: error.span().map_or(0, |span| span.start),
    })
}

struct Reader<'a> {
    text: &'a str,
    root: &'a Item,
    manifest: Manifest,
}

impl<'a> Reader<'a> {
    fn read_project(&mut self) {
        for &(path, role) in LISTS {
            self.read_lists(path, role);
        }
        for &(path, role) in TABLES {
            self.read_tables(path, role);
        }
        for &(path, role) in INCLUDES {
            let files = self.strings(path);
            self.manifest.includes.extend(files.into_iter().map(|file| (file, role)));
        }
        self.read_sources();
        let name = self.string("project.name").or_else(|| self.string("tool.poetry.name"));
        self.manifest.name = name.map(|name| normalize(&name.text));
        self.manifest.python =
            self.string("project.requires-python").or_else(|| self.string("tool.poetry.dependencies.python"));
        self.manifest.members = self.strings("tool.uv.workspace.members");
        self.manifest.excluded_members = self.strings("tool.uv.workspace.exclude");
        self.manifest.exclude_newer = self.string("tool.uv.exclude-newer");
        self.manifest.uses_poetry = !self.items("tool.poetry").is_empty();
    }

    fn items(&self, path: &str) -> Vec<&'a Item> {
        path.split('.').fold(vec![self.root], |items, wanted| {
            let entries = items.into_iter().filter_map(Item::as_table_like).flat_map(TableLike::iter);
            entries.filter(|(key, _)| wanted == "*" || *key == wanted).map(|(_, item)| item).collect()
        })
    }

    /// The values at `path`, with lists opened.
    fn values(&self, path: &str) -> Vec<&'a Value> {
        self.items(path).into_iter().filter_map(Item::as_value).flat_map(elements).collect()
    }

    fn strings(&self, path: &str) -> Vec<String> {
        self.values(path).into_iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    fn string(&self, path: &str) -> Option<Spanned> {
        self.spanned(self.values(path).first()?)
    }

    /// A string as it is written, without its quotes.
    fn spanned(&self, value: &Value) -> Option<Spanned> {
        let outer = value.span().filter(|_| value.is_str())?;
        let written = self.text.get(outer.clone())?;
        let quotes = if written.starts_with("\"\"\"") || written.starts_with("'''") { 3 } else { 1 };
        let span = outer.start + quotes..outer.end - quotes;
        Some(Spanned { text: self.text.get(span.clone())?.to_owned(), span })
    }

    fn read_lists(&mut self, path: &str, role: Role) {
        for value in self.values(path) {
            let Some((inner, entry)) = self.spanned(value).zip(value.span()) else { continue };
            self.manifest.requirements.extend(Requirement::parse(self.text, inner.span, role, Layout::Quoted(entry)));
        }
    }

    fn read_tables(&mut self, path: &str, role: Role) {
        for holder in self.items(path) {
            let Some(table) = holder.as_table_like() else { continue };
            // New entries go after a plain one, since a sub-table would swallow them.
            let plain_end = |item: &Item| item.as_value().and_then(Value::span).filter(|_| holder.is_table());
            let last_plain = table.iter().filter_map(|(_, item)| plain_end(item)).last();
            for (key, item) in table.iter().filter(|(key, _)| *key != "python") {
                let Some(span) = table.key(key).and_then(toml_edit::Key::span) else { continue };
                let name = Spanned { text: normalize(key), span };
                let layout = plain_end(item).or(last_plain.clone()).map_or(Layout::Alone, |at| Layout::Keyed(at.end));
                self.read_entry(&name, item, role, &layout);
            }
        }
    }

    /// `"^1.9"`, a table with a `version`, or a list of such tables.
    fn read_entry(&mut self, name: &Spanned, item: &'a Item, role: Role, layout: &Layout) {
        let mut tables: Vec<Option<&dyn TableLike>> = vec![item.as_table_like()];
        if let Some(list) = item.as_array() {
            tables = list.iter().map(|value| value.as_inline_table().map(|table| table as &dyn TableLike)).collect();
        }
        for table in tables {
            let field = |key: &str| table.and_then(|table| table.get(key)).and_then(Item::as_value);
            let range = field("version").or(item.as_value()).and_then(|value| self.spanned(value));
            let is_elsewhere = ["git", "path", "url", "file"].iter().any(|key| field(key).is_some());
            self.manifest.local_projects.extend(field("path").and_then(Value::as_str).map(str::to_owned));
            if range.is_none() && !is_elsewhere {
                continue;
            }
            let is_optional = field("optional").and_then(Value::as_bool) == Some(true);
            self.manifest.requirements.push(Requirement {
                name: name.clone(),
                extras: field("extras").into_iter().flat_map(elements).filter_map(|it| self.spanned(it)).collect(),
                versions: range.as_ref().filter(|_| !is_elsewhere).and_then(|range| Versions::parse(&range.text)),
                range: range.unwrap_or(Spanned { text: String::new(), span: name.span.end..name.span.end }),
                role: if is_optional { Role::Extra } else { role },
                depends_on_python: field("python").is_some(),
                layout: layout.clone(),
            });
        }
    }

    /// A source takes the place of the registry, so the declared range no longer decides what is installed.
    fn read_sources(&mut self) {
        let sources = self.items("tool.uv.sources").into_iter().filter_map(Item::as_table_like);
        for (key, source) in sources.flat_map(TableLike::iter).filter(|(_, source)| source.get("index").is_none()) {
            self.manifest.local_projects.extend(source.get("path").and_then(Item::as_str).map(str::to_owned));
            let name = normalize(key);
            for requirement in self.manifest.requirements.iter_mut().filter(|found| found.name.text == name) {
                requirement.versions = None;
            }
        }
    }
}

fn elements(value: &Value) -> Vec<&Value> {
    value.as_array().map_or_else(|| vec![value], |list| list.iter().collect())
}

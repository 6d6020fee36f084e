//! Import statements, one name at a time.

use super::Node;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Import<'a> {
    pub(crate) statement: Node<'a>,
    /// One entry of the statement's list, with its alias.
    pub(crate) item: Node<'a>,
    /// The module after `from`.
    pub(crate) from: Option<Node<'a>>,
    /// The imported name, `*`, or the dotted module of a plain `import`.
    pub(crate) name: Node<'a>,
    pub(crate) alias: Option<&'a str>,
}

impl<'a> Import<'a> {
    pub(super) fn all_in(statement: Node<'a>) -> impl Iterator<Item = Self> {
        let from = statement.field("module_name");
        let items = statement.children().filter(move |item| Some(*item) != from);
        items.map(move |item| {
            let alias = item.field("alias").map(Node::text);
            Self { statement, item, from, name: item.field("name").unwrap_or(item), alias }
        })
    }

    /// The module that is loaded. A relative one starts with dots.
    pub(crate) fn module(&self) -> &'a str {
        self.from.unwrap_or(self.name).text()
    }

    /// The top-level package; empty for a relative import.
    pub(crate) fn package(&self) -> &'a str {
        self.module().split('.').next().unwrap_or_default()
    }

    /// The dotted path of what is imported.
    pub(crate) fn path(&self) -> String {
        match self.from {
            Some(from) if !self.is_wildcard() => format!("{}.{}", from.text(), self.name.text()),
            _ => self.module().to_owned(),
        }
    }

    /// The name that the import binds.
    pub(crate) fn local(&self) -> &'a str {
        self.alias.unwrap_or(if self.from.is_some() { self.name.text() } else { self.package() })
    }

    pub(crate) fn is_wildcard(&self) -> bool {
        self.item.is("wildcard_import")
    }
}

/// The top-level packages that lines of `text` import, found without parsing it.
pub(crate) fn imported_packages(text: &str) -> impl Iterator<Item = &str> {
    let lines = memchr::memmem::find_iter(text.as_bytes(), "import").filter_map(move |at| {
        // Limits the look back, so that a minified file takes linear time.
        let from = text.floor_char_boundary(at.saturating_sub(200));
        let lead = text[from..at].rsplit(['\n', ';', ':']).next()?.trim_start();
        match lead.strip_prefix("from ") {
            Some(module) => Some(module).filter(|module| !module.trim().contains(' ')),
            None if lead.is_empty() => text[at..].strip_prefix("import ")?.split(['\n', ';', '#']).next(),
            None => None,
        }
    });
    lines.flat_map(|list| list.split(',')).filter_map(|module| module.trim().split(['.', ' ']).next())
}

//! One parsed source file.

use std::cell::OnceCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::bindings::Names;
use super::{Call, Layout, Style};
use crate::syntax::node::{self, Document};
use crate::syntax::{self, FlatTree, Language};

pub(crate) type Node<'a> = node::Node<&'a File>;

impl<'a> Node<'a> {
    pub(crate) fn file(self) -> &'a File {
        self.source
    }
}

impl<'a> Document<'a> for &'a File {
    fn tree(self) -> &'a FlatTree {
        &self.tree
    }

    fn text(self) -> &'a str {
        &self.text
    }

    fn number(self) -> usize {
        self.number
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ModuleSystem {
    /// `import` and `export`.
    Es,
    /// `require` and `exports`.
    CommonJs,
}

pub(crate) struct File {
    /// Its place among the unit's files.
    pub(super) number: usize,
    pub(super) language: Language,
    pub(super) syntax: tree_sitter::Tree,
    pub(super) tree: FlatTree,
    path: String,
    text: String,
    pub(super) is_test: bool,
    pub(super) layout: Layout,
    names: OnceCell<Names>,
    style: OnceCell<Style>,
}

impl File {
    pub(super) fn new(number: usize, path: &str, text: &str, language: Language, syntax: tree_sitter::Tree) -> Self {
        Self {
            number,
            language,
            tree: FlatTree::new(&syntax, language),
            syntax,
            path: path.to_owned(),
            text: text.to_owned(),
            is_test: false,
            layout: Layout::default(),
            names: OnceCell::new(),
            style: OnceCell::new(),
        }
    }

    /// Relative to the workspace's root.
    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// `ts`, `mjs` and so on; empty for a script without one.
    pub(crate) fn extension(&self) -> &str {
        crate::workspace::paths::file_name(&self.path).rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    pub(crate) fn is_typescript(&self) -> bool {
        self.language == Language::TypeScript || self.extension() == "tsx"
    }

    pub(crate) fn is_test(&self) -> bool {
        self.is_test
    }

    /// The syntax in which the file imports, when its name or its text tells.
    pub(crate) fn module_system(&self) -> Option<ModuleSystem> {
        let has_es_syntax =
            || self.root().children().any(|child| matches!(child.kind(), "import_statement" | "export_statement"));
        let has_global = |name| self.spelled(name).any(|node| node.is("identifier") && node.binding().is_none());
        match self.extension() {
            "cjs" => Some(ModuleSystem::CommonJs),
            "mjs" => Some(ModuleSystem::Es),
            _ if self.is_typescript() || has_es_syntax() => Some(ModuleSystem::Es),
            _ => ["require", "exports", "module"].into_iter().any(has_global).then_some(ModuleSystem::CommonJs),
        }
    }

    /// The comments that open the file, if they state its copyright or its licence.
    pub(crate) fn licence_header(&self) -> Option<&str> {
        let parts = self.root().all_children().filter(|node| !node.is("hash_bang_line"));
        let mut comments = parts.take_while(|node| node.is("comment"));
        let first = comments.next()?;
        let mut end = first.end();
        for comment in comments {
            if !comment.text().starts_with("//") || self.text[end..comment.start()].matches('\n').count() > 1 {
                break;
            }
            end = comment.end();
        }
        let header = &self.text[first.start()..end];
        let words = header.to_ascii_lowercase();
        ["copyright", "spdx-", "@license", "licensed "].iter().any(|word| words.contains(word)).then_some(header)
    }

    pub(crate) fn style(&self) -> &Style {
        self.style.get_or_init(|| Style::of(self))
    }

    pub(super) fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self))
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    /// The smallest node that covers the byte at `offset`.
    pub(crate) fn node_at(&self, offset: usize) -> Node<'_> {
        Node::at(self, offset)
    }

    /// Every named node of one kind, in source order.
    pub(crate) fn nodes(&self, kind: &'static str) -> impl Iterator<Item = Node<'_>> {
        self.root().descendants().filter(move |node| node.is(kind))
    }

    /// Every call and `new` expression, in source order.
    pub(crate) fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.root()
            .descendants()
            .filter(|node| matches!(node.kind(), "call_expression" | "new_expression"))
            .filter_map(Node::call)
    }

    /// The first place where the file is broken, or where an import could not be read.
    pub(crate) fn syntax_error(&self) -> Option<Range<usize>> {
        let root = self.syntax.root_node();
        let in_import = |error: &Range<usize>| {
            self.node_at(error.start).statement().is_some_and(|statement| statement.is("import_statement"))
        };
        let broken = syntax::syntax_errors(self.language, root, &self.text).into_iter().next();
        broken.or_else(|| syntax::error_ranges(root).into_iter().find(in_import))
    }
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for File {}

impl Hash for File {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl fmt::Debug for File {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.path)
    }
}

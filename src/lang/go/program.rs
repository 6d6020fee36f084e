//! The files of some modules, each parsed only when a name leads to it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use tree_sitter::Tree;

use super::imports::{self, Import};
use super::{Node, Symbol};
use crate::lang::test_files::is_test_path;
use crate::syntax::node::Document;
use crate::syntax::{FlatTree, Language, syntax_errors};
use crate::workspace::{File, Unreadable};

/// The type of a member (the second argument) of a library's type, or with no member, of a function's result.
pub(crate) type Signatures = fn(Symbol<'_>, &str) -> Option<Symbol<'static>>;

pub(crate) struct Program<'w> {
    files: Vec<(String, &'w File)>,
    parsed: Vec<OnceCell<Result<Parsed, Unreadable>>>,
    /// Indexes into `files`, by import path.
    packages: BTreeMap<String, Vec<usize>>,
    /// Which files of a package hold a name, so that each is searched for it once.
    holders: RefCell<HashMap<(String, String), Vec<usize>>>,
    pub(super) signatures: Signatures,
}

struct Parsed {
    /// Its place among the program's files.
    number: usize,
    tree: Tree,
    flat: FlatTree,
    imports: Vec<Import>,
}

/// One parsed file of a program.
#[derive(Clone, Copy)]
pub(crate) struct Source<'p> {
    pub(crate) file: &'p File,
    pub(crate) text: &'p str,
    /// The import path of its package.
    pub(crate) package: &'p str,
    pub(super) program: &'p Program<'p>,
    parsed: &'p Parsed,
}

impl<'w> Program<'w> {
    /// Takes each file with the import path of its package.
    pub(crate) fn new(files: Vec<(String, &'w File)>, signatures: Signatures) -> Self {
        let mut packages: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, (package, _)) in files.iter().enumerate() {
            packages.entry(package.clone()).or_default().push(index);
        }
        let parsed = files.iter().map(|_| OnceCell::new()).collect();
        Self { files, parsed, packages, holders: RefCell::default(), signatures }
    }

    /// Parses the files that `wanted` picks.
    pub(crate) fn sources(
        &self,
        wanted: impl Fn(&File) -> bool,
    ) -> impl Iterator<Item = (&'w File, Result<Source<'_>, Unreadable>)> {
        let files = self.files.iter().enumerate().filter(move |(_, (_, file))| wanted(file));
        files.map(|(index, (_, file))| (*file, self.source(index)))
    }

    pub(super) fn has_package(&self, package: &str) -> bool {
        self.packages.contains_key(package)
    }

    /// The readable files of a package in which `name` occurs.
    pub(super) fn sources_with(&self, package: &str, name: &str) -> Vec<Source<'_>> {
        let mut holders = self.holders.borrow_mut();
        let holders = holders.entry((package.to_owned(), name.to_owned())).or_insert_with(|| {
            let files = self.packages.get(package).into_iter().flatten().copied();
            files.filter(|&index| self.files[index].1.contains(name)).collect()
        });
        holders.iter().filter_map(|&index| self.source(index).ok()).collect()
    }

    fn source(&self, index: usize) -> Result<Source<'_>, Unreadable> {
        let (package, file) = &self.files[index];
        let text = file.text()?;
        let parsed = self.parsed[index].get_or_init(|| {
            let tree = file.parse()?;
            let (flat, imports) = (FlatTree::new(&tree, Language::Go), imports::read(tree.root_node(), text));
            Ok(Parsed { number: index, tree, flat, imports })
        });
        Ok(Source { file, text, package, program: self, parsed: parsed.as_ref().map_err(Clone::clone)? })
    }
}

impl<'p> Document<'p> for Source<'p> {
    fn tree(self) -> &'p FlatTree {
        &self.parsed.flat
    }

    fn text(self) -> &'p str {
        self.text
    }

    fn number(self) -> usize {
        self.parsed.number
    }
}

impl<'p> Source<'p> {
    pub(crate) fn root(self) -> Node<'p> {
        Node::new(self, 0)
    }

    pub(super) fn imports(self) -> &'p [Import] {
        &self.parsed.imports
    }

    /// The import paths, in source order.
    pub(crate) fn imported(self) -> impl Iterator<Item = &'p str> {
        self.imports().iter().map(|import| import.path.as_str())
    }

    /// The name in the `package` clause.
    pub(crate) fn package_name(self) -> &'p str {
        let clause = self.root().children().find(|child| child.is("package_clause"));
        clause.and_then(Node::first).map_or("", Node::text)
    }

    pub(crate) fn is_test(self) -> bool {
        is_test_path(self.file.path())
    }

    /// Whether a build tag or the file's name leaves it out of some builds.
    pub(crate) fn is_conditional(self) -> bool {
        const PLATFORMS: &[&str] =
            &["linux", "darwin", "windows", "freebsd", "openbsd", "netbsd", "js", "wasip1", "wasm", "amd64", "arm64"];
        let suffix = self.file.name().trim_end_matches(".go").rsplit_once('_').map(|(_, suffix)| suffix);
        let header = self.text.lines().take_while(|line| !line.starts_with("package "));
        self.is_test()
            || suffix.is_some_and(|suffix| PLATFORMS.contains(&suffix))
            || header.into_iter().any(|line| line.starts_with("//go:build") || line.starts_with("// +build"))
    }

    /// The first syntax error, passing over valid code that the grammar is known to reject.
    pub(crate) fn syntax_error(self) -> Option<Range<usize>> {
        syntax_errors(Language::Go, self.parsed.tree.root_node(), self.text).into_iter().next()
    }

    /// Each selector, qualified type and keyed element, with the name in it. In a file with a dot import, each bare name too.
    pub(crate) fn mentions(self) -> impl Iterator<Item = (&'p str, Node<'p>)> {
        let has_dot_import = self.imports().iter().any(|import| import.name == ".");
        let is_mention = move |node: &Node<'p>| match node.kind() {
            "selector_expression" | "qualified_type" => true,
            "keyed_element" => node.last_name().is_some_and(|key| key.is("identifier")),
            _ => has_dot_import && node.is_name() && node.inside("qualified_type").is_none(),
        };
        self.root().descendants().filter(is_mention).filter_map(|node| Some((node.last_name()?.text(), node)))
    }
}

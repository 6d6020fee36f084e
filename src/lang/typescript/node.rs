//! A handle on one syntax node that knows its file, and moves around the tree in constant time.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::successors;
use std::ops::Range;

use super::File;
use super::tree::Slot;
use crate::edit::lines;

/// Kinds and field names are those of the tree-sitter grammar.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    file: &'a File,
    index: u32,
}

impl<'a> Node<'a> {
    pub(super) fn new(file: &'a File, index: u32) -> Self {
        Self { file, index }
    }

    fn slot(self) -> &'a Slot {
        self.file.tree.slot(self.index)
    }

    pub(super) fn index(self) -> u32 {
        self.index
    }

    pub(crate) fn file(self) -> &'a File {
        self.file
    }

    pub(crate) fn kind(self) -> &'static str {
        self.file.tree.kind(self.slot())
    }

    pub(crate) fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    /// The name of the field that this node fills in its parent, or `""`.
    pub(crate) fn role(self) -> &'static str {
        self.file.tree.role(self.slot())
    }

    pub(crate) fn start(self) -> usize {
        self.slot().start as usize
    }

    pub(crate) fn end(self) -> usize {
        self.slot().end as usize
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub(crate) fn text(self) -> &'a str {
        self.file.text().get(self.range()).unwrap_or_default()
    }

    /// Whether `other` is this node or lies inside it.
    pub(crate) fn contains(self, other: Node<'_>) -> bool {
        self.file == other.file && (self.index..self.slot().after).contains(&other.index)
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Self::new(self.file, self.slot().parent))
    }

    /// The parent, if it is of this kind.
    pub(crate) fn inside(self, kind: &str) -> Option<Self> {
        self.parent().filter(|parent| parent.is(kind))
    }

    /// From the parent up to the root.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    /// Every child, with punctuation, keywords and comments.
    pub(crate) fn parts(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.slot().after).then(|| Self::new(self.file, index));
        successors(at(self.index + 1), move |node| at(node.slot().after))
    }

    /// The named children, without comments.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.parts().filter(|node| node.is_code())
    }

    pub(crate) fn first(self) -> Option<Self> {
        self.children().next()
    }

    /// This node and the named nodes below it, in source order, without comments.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        self.subtree().filter(|node| node.is_code())
    }

    /// This node and everything below it, in source order.
    pub(crate) fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.slot().after).map(move |index| Self::new(self.file, index))
    }

    fn is_code(self) -> bool {
        self.slot().named && !self.is("comment")
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|node| node.role() == name)
    }

    /// A keyword or punctuation mark among the children.
    pub(crate) fn token(self, text: &str) -> Option<Self> {
        self.parts().find(|node| !node.slot().named && node.is(text))
    }

    /// The blanks that open the line on which this node starts.
    pub(crate) fn indentation(self) -> &'a str {
        lines::indentation(self.file.text(), self.start())
    }

    /// Whether only blanks precede this node on its line.
    pub(crate) fn starts_line(self) -> bool {
        lines::starts_line(self.file.text(), self.start())
    }

    fn identity(self) -> (usize, u32) {
        (self.file.number, self.index)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Node<'_> {}

impl Ord for Node<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity().cmp(&other.identity())
    }
}

impl PartialOrd for Node<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} `{}` in {:?}", self.kind(), self.text(), self.file)
    }
}

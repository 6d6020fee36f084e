//! A handle on one syntax node that knows its file, and moves around the tree in constant time.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::successors;
use std::ops::Range;

use super::flat::{FlatTree, Slot};
use crate::edit::{Edit, lines};

/// A language's handle on one parsed file.
pub(crate) trait Document<'a>: Copy {
    fn tree(self) -> &'a FlatTree;
    fn text(self) -> &'a str;
    /// Its place among the unit's files.
    fn number(self) -> usize;
}

/// Kinds and field names are those of the tree-sitter grammar. Each language adds the shapes that it asks about.
#[derive(Clone, Copy)]
pub(crate) struct Node<D> {
    pub(crate) source: D,
    index: u32,
}

impl<'a, D: Document<'a>> Node<D> {
    /// The node with this index in the tree; the root has 0.
    pub(crate) fn new(source: D, index: u32) -> Self {
        Self { source, index }
    }

    /// The smallest node that covers the byte at `offset`.
    pub(crate) fn at(source: D, offset: usize) -> Self {
        let last = Self::new(source, source.tree().last_starting_by(offset));
        successors(Some(last), |node| node.parent()).find(|node| offset < node.end()).unwrap_or(Self::new(source, 0))
    }

    /// The smallest node that covers `range`, such as one that a pattern found.
    pub(crate) fn covering(source: D, range: Range<usize>) -> Self {
        let first = Self::at(source, range.start);
        successors(Some(first), |node| node.parent()).find(|node| range.end <= node.end()).unwrap_or(first)
    }

    fn slot(self) -> &'a Slot {
        self.source.tree().slot(self.index)
    }

    pub(crate) fn index(self) -> u32 {
        self.index
    }

    pub(crate) fn kind(self) -> &'static str {
        self.source.tree().kind(self.slot())
    }

    pub(crate) fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    /// Itself, if it is of this kind.
    pub(crate) fn of_kind(self, kind: &str) -> Option<Self> {
        self.is(kind).then_some(self)
    }

    /// The name of the field that this node fills in its parent, or `""`.
    pub(crate) fn role(self) -> &'static str {
        self.source.tree().role(self.slot())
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
        self.source.text().get(self.range()).unwrap_or_default()
    }

    /// Whether `other` is this node or lies inside it.
    pub(crate) fn contains(self, other: Self) -> bool {
        self.source.number() == other.source.number() && (self.index..self.slot().after).contains(&other.index)
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Self::new(self.source, self.slot().parent))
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
    pub(crate) fn all_children(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.slot().after).then(|| Self::new(self.source, index));
        successors(at(self.index + 1), move |node| at(node.slot().after))
    }

    /// The named children, without comments.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.all_children().filter(|node| node.is_code())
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
        (self.index..self.slot().after).map(move |index| Self::new(self.source, index))
    }

    fn is_code(self) -> bool {
        self.slot().named && !matches!(self.kind(), "comment" | "line_continuation")
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.all_children().find(|node| node.role() == name)
    }

    /// Every child in a field that repeats, such as the names of `a, b int`.
    pub(crate) fn fields(self, name: &str) -> Vec<Self> {
        self.children().filter(|node| node.role() == name).collect()
    }

    /// A keyword or punctuation mark among the children.
    pub(crate) fn token(self, text: &str) -> Option<Self> {
        self.all_children().find(|node| !node.slot().named && node.is(text))
    }

    /// The blanks that open the line on which this node starts.
    pub(crate) fn indentation(self) -> &'a str {
        lines::indentation(self.source.text(), self.start())
    }

    /// Whether only blanks precede this node on its line.
    pub(crate) fn starts_line(self) -> bool {
        lines::starts_line(self.source.text(), self.start())
    }

    /// What parts this item of a list from a new one beside it: a comma, and a line break if the item has its own line.
    pub(crate) fn separator(self) -> String {
        if self.starts_line() { format!(",\n{}", self.indentation()) } else { ", ".to_owned() }
    }

    /// The edit that puts `text` in this node's place.
    pub(crate) fn replace(self, text: impl Into<String>) -> Edit {
        Edit::replace(self.range(), text)
    }

    fn identity(self) -> (usize, u32) {
        (self.source.number(), self.index)
    }
}

impl<'a, D: Document<'a>> PartialEq for Node<D> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<'a, D: Document<'a>> Eq for Node<D> {}

impl<'a, D: Document<'a>> Ord for Node<D> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity().cmp(&other.identity())
    }
}

impl<'a, D: Document<'a>> PartialOrd for Node<D> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<'a, D: Document<'a>> Hash for Node<D> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl<'a, D: Document<'a>> fmt::Debug for Node<D> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} `{}` in file {}", self.kind(), self.text(), self.source.number())
    }
}

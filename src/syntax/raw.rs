//! Conveniences on tree-sitter's own nodes, for code that looks at a few places of a file and follows no names.

use std::ops::Range;

use tree_sitter::Node;

pub(crate) trait NodeExt<'t>: Copy {
    fn text(self, source: &str) -> &str;
    fn field(self, name: &str) -> Option<Node<'t>>;
    /// Named children, without the comments that may stand anywhere among them.
    fn parts(self) -> Vec<Node<'t>>;
    /// From the parent up. Each step searches from the root, so keep it out of hot loops.
    fn ancestors(self) -> impl Iterator<Item = Node<'t>>;
    /// This node and all below it, in source order, without recursion.
    fn descendants(self) -> impl Iterator<Item = Node<'t>>;
    fn encloses(self, other: Node<'_>) -> bool;
}

impl<'t> NodeExt<'t> for Node<'t> {
    fn text(self, source: &str) -> &str {
        source.get(self.byte_range()).unwrap_or_default()
    }

    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn parts(self) -> Vec<Node<'t>> {
        self.named_children(&mut self.walk()).filter(|child| !child.is_extra()).collect()
    }

    fn ancestors(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(self.parent(), Node::parent)
    }

    fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        let mut cursor = self.walk();
        std::iter::once(self).chain(
            std::iter::from_fn(move || {
                if !cursor.goto_first_child() {
                    while !cursor.goto_next_sibling() {
                        cursor.goto_parent().then_some(())?;
                    }
                }
                Some(cursor.node())
            })
            .fuse(),
        )
    }

    fn encloses(self, other: Node<'_>) -> bool {
        self.start_byte() <= other.start_byte() && other.end_byte() <= self.end_byte()
    }
}

/// Where the grammar gave up or had to invent a token, in source order.
///
/// The grammars reject a little valid code, a few bytes at a time, so a small range need not mean a broken file.
pub(crate) fn error_ranges(root: Node<'_>) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut cursor = root.walk();
    let mut pending = Vec::from_iter(root.has_error().then_some(root));
    while let Some(node) = pending.pop() {
        let before = pending.len();
        if !node.is_error() {
            pending.extend(node.children(&mut cursor).filter(Node::has_error));
        }
        // An invented token may be hidden, which leaves its parent as the only sign.
        if pending.len() == before {
            ranges.push(node.byte_range());
        }
    }
    ranges.sort_by_key(|range| range.start);
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Language, parse};

    #[test]
    fn descendants_stay_below_their_node() {
        let source = "f(a, /* why */ b); g(c);";
        let tree = parse(Language::TypeScript, source).unwrap();
        let first = tree.root_node().parts()[0];
        let names: Vec<_> =
            first.descendants().filter(|node| node.kind() == "identifier").map(|node| node.text(source)).collect();
        assert_eq!(names, ["f", "a", "b"]);
        assert_eq!(first.parts()[0].field("arguments").unwrap().parts().len(), 2);
    }

    #[test]
    fn errors_are_located() {
        let tree = parse(Language::Python, "a = 1\nb = = 2\n").unwrap();
        let ranges = error_ranges(tree.root_node());
        assert!(ranges.len() == 1 && ranges[0].start >= 6, "{ranges:?}");
    }
}

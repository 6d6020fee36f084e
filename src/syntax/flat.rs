//! A syntax tree flattened into an array.
//!
//! Following names means climbing the tree all the time, and tree-sitter finds a parent by descending from the root.

use std::sync::OnceLock;

use super::Language;

/// One node. Its subtree is the slots from its own up to `after`.
pub(super) struct Slot {
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) parent: u32,
    pub(super) after: u32,
    pub(super) named: bool,
    kind: u16,
    role: u16,
}

/// The names behind a grammar's kind and field numbers.
struct Vocabulary {
    kinds: Vec<String>,
    named: Vec<bool>,
    roles: Vec<String>,
}

impl Vocabulary {
    fn of(language: &tree_sitter::Language) -> Self {
        let kinds = 0..language.node_kind_count() as u16;
        let roles = 0..=language.field_count() as u16;
        Self {
            named: kinds.clone().map(|id| language.node_kind_is_named(id)).collect(),
            kinds: kinds.map(|id| language.node_kind_for_id(id).unwrap_or_default().to_owned()).collect(),
            roles: roles.map(|id| language.field_name_for_id(id).unwrap_or_default().to_owned()).collect(),
        }
    }
}

pub(crate) struct FlatTree {
    slots: Vec<Slot>,
    vocabulary: &'static Vocabulary,
}

impl FlatTree {
    pub(crate) fn new(tree: &tree_sitter::Tree, language: Language) -> Self {
        static VOCABULARIES: [OnceLock<Vocabulary>; 4] = [const { OnceLock::new() }; 4];
        let vocabulary = VOCABULARIES[language as usize].get_or_init(|| Vocabulary::of(&tree.language()));
        let mut slots: Vec<Slot> = Vec::with_capacity(tree.root_node().descendant_count());
        let mut cursor = tree.walk();
        let mut parent = 0;
        loop {
            let (node, index) = (cursor.node(), slots.len() as u32);
            let kind = node.kind_id();
            slots.push(Slot {
                start: node.start_byte() as u32,
                end: node.end_byte() as u32,
                parent,
                after: index + 1,
                named: vocabulary.named.get(usize::from(kind)).is_none_or(|named| *named),
                kind,
                role: cursor.field_id().map_or(0, u16::from),
            });
            if cursor.goto_first_child() {
                parent = index;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Self { slots, vocabulary };
                }
                slots[parent as usize].after = slots.len() as u32;
                parent = slots[parent as usize].parent;
            }
        }
    }

    pub(super) fn slot(&self, index: u32) -> &Slot {
        &self.slots[index as usize]
    }

    pub(super) fn kind(&self, slot: &Slot) -> &'static str {
        self.vocabulary.kinds.get(usize::from(slot.kind)).map_or("ERROR", String::as_str)
    }

    pub(super) fn role(&self, slot: &Slot) -> &'static str {
        self.vocabulary.roles.get(usize::from(slot.role)).map_or("", String::as_str)
    }

    /// The last node that starts at or before `offset`.
    pub(super) fn last_starting_by(&self, offset: usize) -> u32 {
        self.slots.partition_point(|slot| slot.start as usize <= offset).saturating_sub(1) as u32
    }
}

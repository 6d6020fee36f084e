//! A fix is data: byte ranges of a text, and what replaces them.

mod diff;
pub(crate) mod lines;

use std::ops::Range;

pub(crate) use diff::FileChange;

/// Ties edits to the finding that they resolve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FixId(pub(crate) u64);

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
    pub(crate) fix: Option<FixId>,
}

/// Two findings may ask for the same edit, which is then made once.
impl PartialEq for Edit {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.text == other.text
    }
}

impl Eq for Edit {}

impl Edit {
    pub(crate) fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into(), fix: None }
    }

    /// Makes this edit a part of `fix`.
    pub(crate) fn fixing(self, fix: FixId) -> Self {
        Self { fix: Some(fix), ..self }
    }

    pub(crate) fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(offset..offset, text)
    }

    /// Puts text on both sides of `range`, which other edits may still change.
    pub(crate) fn wrap(range: Range<usize>, before: impl Into<String>, after: impl Into<String>) -> [Self; 2] {
        [Self::insert(range.start, before), Self::insert(range.end, after)]
    }

    pub(crate) fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// Edits that cannot all be made.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("two rewrites need the same text")]
pub(crate) struct Overlap {
    pub(crate) offset: usize,
}

/// Puts edits in the order to apply them, and drops those that change nothing.
///
/// Identical edits merge, except closing brackets: nested wrappers that end together each need
/// theirs. Insertions at one offset keep their order, before a replacement that starts there.
pub(crate) fn arrange(text: &str, mut edits: Vec<Edit>) -> Result<Vec<Edit>, Overlap> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut arranged: Vec<Edit> = Vec::with_capacity(edits.len());
    for edit in edits {
        let offset = edit.range.start.min(text.len());
        let old = text.get(edit.range.clone()).ok_or(Overlap { offset })?;
        let mut same_place = arranged.iter().rev().take_while(|earlier| earlier.range == edit.range);
        let closes = edit.range.is_empty() && edit.text.bytes().all(|byte| b")]}".contains(&byte));
        if old == edit.text || (!closes && same_place.any(|earlier| *earlier == edit)) {
            continue;
        }
        if arranged.last().is_some_and(|last| last.range.end > edit.range.start) {
            return Err(Overlap { offset });
        }
        arranged.push(edit);
    }
    Ok(arranged)
}

/// `text` after edits that [`arrange`] returned for it.
pub(crate) fn splice(text: &str, arranged: &[Edit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in arranged {
        result.push_str(&text[copied..edit.range.start]);
        result.push_str(&edit.text);
        copied = edit.range.end;
    }
    result + &text[copied..]
}

/// `text` after edits given in any order.
pub(crate) fn apply(text: &str, edits: Vec<Edit>) -> Result<String, Overlap> {
    Ok(splice(text, &arrange(text, edits)?))
}

/// The part of `text` in `range`, after those of the `edits` that lie within it.
pub(crate) fn apply_within(text: &str, range: Range<usize>, edits: &[Edit]) -> Result<String, Overlap> {
    let within = edits.iter().filter(|edit| range.start <= edit.range.start && edit.range.end <= range.end);
    let shifted =
        within.map(|edit| Edit::replace(edit.range.start - range.start..edit.range.end - range.start, &edit.text));
    apply(&text[range.clone()], shifted.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_rewrites_compose() {
        let edits = vec![
            Edit::replace(0..1, "y"),
            Edit::insert(0, "f("),
            Edit::insert(1, ")"),
            Edit::insert(0, "g("),
            Edit::insert(1, ")"),
        ];
        assert_eq!(apply("x;", edits).unwrap(), "f(g(y));");
    }

    #[test]
    fn identical_edits_merge() {
        let edits = vec![
            Edit::insert(0, "a"),
            Edit::insert(0, "b"),
            Edit::insert(0, "a"),
            Edit::delete(0..1),
            Edit::delete(0..1),
        ];
        assert_eq!(apply("xy", edits).unwrap(), "aby");
    }

    #[test]
    fn overlaps_and_bad_ranges_are_refused() {
        assert_eq!(apply("abcd", vec![Edit::delete(0..3), Edit::insert(1, "x")]), Err(Overlap { offset: 1 }));
        assert!(apply("é", vec![Edit::insert(1, "x")]).is_err());
        assert!(apply("a", vec![Edit::delete(0..2)]).is_err());
    }
}

//! Picks, from what a formatter would do to a file, the part that concerns the lines that `patch` wrote.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

/// One file before and after `patch`, each as it is and as the formatter would have it.
pub(super) struct Versions<'a> {
    pub(super) old: &'a [u8],
    pub(super) old_formatted: &'a [u8],
    pub(super) patched: &'a [u8],
    pub(super) patched_formatted: &'a [u8],
}

/// The patched file, formatted where `patch` changed code that was formatted before, and nowhere else.
pub(super) fn formatted_where_changed(versions: &Versions) -> Vec<u8> {
    if versions.old == versions.old_formatted {
        return versions.patched_formatted.to_vec();
    }
    let [old, old_formatted, patched, formatted] =
        [versions.old, versions.old_formatted, versions.patched, versions.patched_formatted].map(lines);
    let mut was_untidy = vec![false; old.len()];
    for (range, _) in hunks(&old, &old_formatted) {
        was_untidy[range].fill(true);
    }

    // For each line of the patched file: whether `patch` wrote it, and whether it comes from an unformatted one.
    let (mut is_ours, mut is_untidy) = (vec![false; patched.len()], vec![false; patched.len()]);
    for operation in similar::capture_diff_slices(Algorithm::Patience, &old, &patched) {
        let (from, to) = (operation.old_range(), operation.new_range());
        if operation.tag() == DiffTag::Equal {
            is_untidy[to].copy_from_slice(&was_untidy[from]);
        } else if !to.is_empty() {
            is_ours[to.clone()].fill(true);
            is_untidy[to].fill(was_untidy.get(from).is_some_and(|replaced| replaced.contains(&true)));
        }
    }

    let (mut result, mut copied) = (Vec::new(), 0);
    for (range, replacement) in hunks(&patched, &formatted) {
        if is_ours[range.clone()].contains(&true) && !is_untidy[range.clone()].contains(&true) {
            result.extend(patched[copied..range.start].concat());
            result.extend(formatted[replacement].concat());
            copied = range.end;
        }
    }
    result.extend(patched[copied..].concat());
    result
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

/// Each run of lines of `before` that differs, with the lines of `after` that replace it.
fn hunks(before: &[&[u8]], after: &[&[u8]]) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut found, mut ends) = (Vec::new(), (0, 0));
    let operations = similar::capture_diff_slices(Algorithm::Patience, before, after);
    let equal = operations.iter().filter(|operation| operation.tag() == DiffTag::Equal);
    let end_of_both = (before.len()..before.len(), after.len()..after.len());
    for (old, new) in equal.map(|operation| (operation.old_range(), operation.new_range())).chain([end_of_both]) {
        if ends != (old.start, new.start) {
            found.push((ends.0..old.start, ends.1..new.start));
        }
        ends = (old.end, new.end);
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// With a formatter that wants lower case.
    fn finished(old: &str, patched: &str) -> String {
        let (old_formatted, patched_formatted) = (old.to_lowercase(), patched.to_lowercase());
        let versions = Versions {
            old: old.as_bytes(),
            old_formatted: old_formatted.as_bytes(),
            patched: patched.as_bytes(),
            patched_formatted: patched_formatted.as_bytes(),
        };
        String::from_utf8(formatted_where_changed(&versions)).unwrap()
    }

    #[test]
    fn our_lines_are_formatted_and_the_owners_are_left() {
        assert_eq!(finished("a\nb\n", "a\nNEW\n"), "a\nnew\n");
        assert_eq!(finished("UGLY\na\nb\n", "UGLY\na\nNEW\n"), "UGLY\na\nnew\n");
    }

    #[test]
    fn a_line_that_was_unformatted_keeps_its_style_when_it_is_rewritten() {
        assert_eq!(finished("UGLY\na\n", "RENAMED\na\n"), "RENAMED\na\n");
    }

    proptest! {
        #[test]
        fn only_the_format_changes_and_an_untouched_file_not_at_all(old in "([abAB]\n){0,8}", patched in "([abAB]\n){0,8}") {
            prop_assert_eq!(finished(&old, &old), old.clone());
            let result = finished(&old, &patched);
            prop_assert!(result.lines().all(|line| patched.to_lowercase().contains(&line.to_lowercase())));
        }
    }
}

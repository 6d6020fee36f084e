//! One file's change, and the unified diff that shows it.

use similar::{Algorithm, DiffOp, DiffTag};

use super::Edit;

const CONTEXT_LINES: usize = 3;

/// The diff and `--write` both come from this, so they cannot disagree.
#[derive(Clone, Debug)]
pub(crate) struct FileChange {
    pub(crate) path: String,
    /// The bytes on disk; `None` for a new file.
    pub(crate) before: Option<Vec<u8>>,
    pub(crate) after: Vec<u8>,
    /// The old text as it is shown: UTF-8, LF endings, no byte-order mark.
    pub(crate) text: String,
    /// Arranged edits of `text`.
    pub(crate) edits: Vec<Edit>,
}

impl FileChange {
    /// The diff of the exact bytes, which `git apply` accepts.
    pub(crate) fn exact_diff(&self) -> Vec<u8> {
        unified(&self.path, self.before.as_deref(), &self.after)
    }

    /// The same change as readable text, whatever the file's encoding and line endings.
    pub(crate) fn readable_diff(&self) -> String {
        let before = self.before.as_ref().map(|_| self.text.as_bytes());
        let after = super::splice(&self.text, &self.edits);
        String::from_utf8_lossy(&unified(&self.path, before, after.as_bytes())).into_owned()
    }
}

fn unified(path: &str, before: Option<&[u8]>, after: &[u8]) -> Vec<u8> {
    // Split here, because `similar` also ends a line at a lone CR and git does not.
    let old: Vec<&[u8]> = before.unwrap_or_default().split_inclusive(|byte| *byte == b'\n').collect();
    let new: Vec<&[u8]> = after.split_inclusive(|byte| *byte == b'\n').collect();
    let from = before.map_or_else(|| "/dev/null".to_owned(), |_| header_name("a", path));
    let mut diff = format!("--- {from}\n+++ {}\n", header_name("b", path)).into_bytes();
    let operations = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        write_hunk(&mut diff, &hunk, &old, &new);
    }
    diff
}

fn write_hunk(diff: &mut Vec<u8>, hunk: &[DiffOp], old: &[&[u8]], new: &[&[u8]]) {
    let Some(first) = hunk.first() else { return };
    let span = |start: usize, length: usize| format!("{},{length}", start + usize::from(length > 0));
    let removed = span(first.old_range().start, hunk.iter().map(|op| op.old_range().len()).sum());
    let added = span(first.new_range().start, hunk.iter().map(|op| op.new_range().len()).sum());
    diff.extend(format!("@@ -{removed} +{added} @@\n").bytes());
    for operation in hunk {
        if operation.tag() == DiffTag::Equal {
            write_lines(diff, b' ', &old[operation.old_range()]);
        } else {
            write_lines(diff, b'-', &old[operation.old_range()]);
            write_lines(diff, b'+', &new[operation.new_range()]);
        }
    }
}

fn write_lines(diff: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        diff.push(sign);
        diff.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            diff.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

/// A path as git writes it: quoted when it holds special characters, and ended by a tab when it holds a space.
fn header_name(side: &str, path: &str) -> String {
    let special = |character: char| character.is_control() || matches!(character, '"' | '\\');
    if !path.contains(special) {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !special(char::from(byte)) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{side}/{}\"", path.bytes().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(path: &str, before: Option<&str>, after: &str) -> String {
        String::from_utf8(unified(path, before.map(str::as_bytes), after.as_bytes())).unwrap()
    }

    #[test]
    fn a_lone_carriage_return_does_not_end_a_line() {
        assert_eq!(
            diff("a b.py", Some("x\ry\r\nz"), "x\ry\r\nw"),
            "--- a/a b.py\t\n+++ b/a b.py\t\n@@ -1,2 +1,2 @@\n x\ry\r\n-z\n\\ No newline at end of file\n+w\n\\ No newline at end of file\n"
        );
    }

    #[test]
    fn a_new_file_comes_from_nothing() {
        assert_eq!(diff("n\n.ts", None, "x\n"), "--- /dev/null\n+++ \"b/n\\012.ts\"\n@@ -0,0 +1,1 @@\n+x\n");
    }
}

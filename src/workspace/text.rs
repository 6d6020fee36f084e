//! Lets every rewrite see UTF-8 with LF endings, and maps its edits back to the file as it was saved.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::bytes::Regex;

use crate::edit::{self, Edit};
use crate::syntax::Language;

const BOM: char = '\u{feff}';

/// The comment in one of its first two lines by which a Python file names its encoding (PEP 263).
static CODING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\A(?:[^\r\n]*(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)").expect("it is valid")
});

#[derive(Debug)]
pub(super) struct Text {
    normal: String,
    encoding: &'static Encoding,
    has_bom: bool,
    /// For each line feed in `normal` that is saved as something else, its offset and what is saved.
    endings: Vec<(usize, &'static str)>,
    /// The offsets of those that are saved as two characters.
    crlf: Vec<usize>,
}

impl Text {
    pub(super) fn decode(bytes: &[u8], language: Option<Language>) -> Self {
        let (saved, encoding) = decode(bytes, language);
        let (has_bom, saved) = saved.strip_prefix(BOM).map_or((false, &*saved), |rest| (true, rest));
        let mut normal = String::with_capacity(saved.len());
        let (mut endings, mut copied) = (Vec::new(), 0);
        for offset in memchr::memchr_iter(b'\r', saved.as_bytes()) {
            let ending = if saved[offset..].starts_with("\r\n") { "\r\n" } else { "\r" };
            // Go alone takes a carriage return for a blank.
            if ending == "\r" && language == Some(Language::Go) {
                continue;
            }
            normal.push_str(&saved[copied..offset]);
            endings.push((normal.len(), ending));
            normal.push('\n');
            copied = offset + ending.len();
        }
        normal.push_str(&saved[copied..]);
        let crlf = endings.iter().filter(|(_, ending)| ending.len() == 2).map(|(offset, _)| *offset).collect();
        Self { normal, encoding, has_bom, endings, crlf }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.normal
    }

    /// How the line at `offset` ends on disk. A last line with no ending follows the one before.
    pub(super) fn ending_at(&self, offset: usize) -> &'static str {
        if self.endings.is_empty() {
            return "\n";
        }
        let bytes = self.normal.as_bytes();
        let next = memchr::memchr(b'\n', &bytes[offset..]).map(|found| offset + found);
        let end = next.or_else(|| memchr::memrchr(b'\n', bytes));
        let found = self.endings.binary_search_by_key(&end, |(offset, _)| Some(*offset));
        found.map_or("\n", |index| self.endings[index].1)
    }

    /// The file's bytes after arranged `edits`; `None` when its encoding cannot hold the new text.
    pub(super) fn encode(&self, edits: &[Edit]) -> Option<Vec<u8>> {
        let restore: Vec<Edit> =
            self.endings.iter().map(|&(offset, ending)| Edit::replace(offset..offset + 1, ending)).collect();
        let saved_offset = |offset: usize| offset + self.crlf.partition_point(|&newline| newline < offset);
        let as_saved = |edit: &Edit| {
            let range = saved_offset(edit.range.start)..saved_offset(edit.range.end);
            Edit::replace(range, edit.text.replace('\n', self.ending_at(edit.range.start)))
        };
        let mut text =
            edit::splice(&edit::splice(&self.normal, &restore), &edits.iter().map(as_saved).collect::<Vec<_>>());
        if self.has_bom {
            text.insert(0, BOM);
        }
        encode(&text, self.encoding).map(Cow::into_owned)
    }
}

/// The text in the file's own encoding, unless that would not give the same bytes back. Windows-1252 always does.
fn decode(bytes: &[u8], language: Option<Language>) -> (Cow<'_, str>, &'static Encoding) {
    let encoding = own_encoding(bytes, language).unwrap_or(UTF_8);
    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) if encode(&text, encoding).as_deref() == Some(bytes) => (text, encoding),
        _ => (WINDOWS_1252.decode_without_bom_handling(bytes).0, WINDOWS_1252),
    }
}

fn encode<'t>(text: &'t str, encoding: &'static Encoding) -> Option<Cow<'t, [u8]>> {
    // The library reads UTF-16, but does not write it.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let to_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Some(text.encode_utf16().flat_map(to_bytes).collect());
    }
    let (bytes, _, is_lossy) = encoding.encode(text);
    if is_lossy { None } else { Some(bytes) }
}

fn own_encoding(bytes: &[u8], language: Option<Language>) -> Option<&'static Encoding> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => Some(UTF_16BE),
        _ if language == Some(Language::Python) && !bytes.is_ascii() => named_by_coding_line(bytes),
        _ => None,
    }
}

fn named_by_coding_line(bytes: &[u8]) -> Option<&'static Encoding> {
    let name = String::from_utf8_lossy(&CODING_LINE.captures(bytes)?[1]).to_ascii_lowercase().replace('_', "-");
    // Python has names of its own for a few encodings.
    let label = match name.as_str() {
        "latin-1" => "latin1",
        "cp932" => "shift-jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        name => name,
    };
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn new_lines_take_the_ending_of_their_neighbour() {
        let text = Text::decode(b"\xef\xbb\xbfa\r\nb\nc", None);
        assert_eq!(text.as_str(), "a\nb\nc");
        let edits = [Edit::insert(0, "0\n"), Edit::insert(1, ";\n1"), Edit::insert(3, "\n2")];
        assert_eq!(text.encode(&edits).unwrap(), b"\xef\xbb\xbf0\r\na;\r\n1\r\nb\n2\nc");
    }

    #[test]
    fn other_encodings_are_kept() {
        let latin1 = Text::decode(b"caf\xe9 1", None);
        assert_eq!(latin1.encode(&[Edit::replace(6..7, "2")]).unwrap(), b"caf\xe9 2");
        assert_eq!(latin1.encode(&[Edit::insert(0, "→")]), None);
        let utf16 = Text::decode(b"\xff\xfem\0\r\0\n\0", None);
        assert_eq!(utf16.as_str(), "m\n");
        assert_eq!(utf16.encode(&[Edit::insert(1, "2")]).unwrap(), b"\xff\xfem\x002\0\r\0\n\0");
    }

    #[test]
    fn a_lone_carriage_return_ends_a_line_except_in_go() {
        let text = Text::decode(b"# a\rb\r", Some(Language::Python));
        assert_eq!(text.as_str(), "# a\nb\n");
        assert_eq!(text.encode(&[Edit::insert(4, "c\n")]).unwrap(), b"# a\rc\rb\r");
        assert_eq!(Text::decode(b"// a\rb\r\n", Some(Language::Go)).as_str(), "// a\rb\n");
    }

    #[test]
    fn a_python_file_names_its_encoding() {
        // The second byte of this character is a backslash in any other encoding.
        for name in ["shift_jis", "cp932"] {
            let saved = [format!("#!/bin/python\n# -*- coding: {name} -*-\n'").as_bytes(), b"\x95\x5c'"].concat();
            let text = Text::decode(&saved, Some(Language::Python));
            assert!(text.as_str().ends_with("'表'"), "{}", text.as_str());
            assert_eq!(text.encode(&[]).unwrap(), saved);
        }
        let mislabelled = b"# coding: shift_jis\n# \xff\n";
        assert_eq!(Text::decode(mislabelled, Some(Language::Python)).encode(&[]).unwrap(), mislabelled);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_bytes_survive_a_round_trip(
            bytes in prop::collection::vec(prop::sample::select(&b"a\r\n\0\xff\xfe\xef\xbb\xbf\xc3\xa9\xd8"[..]), 0..12),
        ) {
            prop_assert_eq!(Text::decode(&bytes, None).encode(&[]), Some(bytes));
        }

        #[test]
        fn an_edit_reads_back_as_it_was_made(saved in "(a|\n|\r\n){0,12}", new in "[b\n]{0,4}", ends in (0..13usize, 0..13usize)) {
            let text = Text::decode(saved.as_bytes(), None);
            let length = text.as_str().len();
            let edits = [Edit::replace(ends.0.min(ends.1).min(length)..ends.0.max(ends.1).min(length), new)];
            let written = Text::decode(&text.encode(&edits).unwrap(), None);
            prop_assert_eq!(written.as_str(), edit::splice(text.as_str(), &edits));
        }
    }
}

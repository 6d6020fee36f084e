//! Lets every rewrite see UTF-8 with LF endings, and maps its edits back to the file as it was saved.

use crate::edit::{self, Edit};

const BOM: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf16 {
        big_endian: bool,
    },
    /// Any other bytes, one character each, so that they are written back unchanged.
    Latin1,
}

#[derive(Debug)]
pub(super) struct Text {
    normal: String,
    encoding: Encoding,
    has_bom: bool,
    /// Offsets in `normal` of the line feeds that follow a carriage return on disk.
    crlf: Vec<usize>,
}

impl Text {
    pub(super) fn decode(bytes: Vec<u8>) -> Self {
        let (mut text, encoding) = match decode_utf16(&bytes) {
            Some(decoded) => decoded,
            None => match String::from_utf8(bytes) {
                Ok(text) => (text, Encoding::Utf8),
                Err(error) => (error.as_bytes().iter().copied().map(char::from).collect(), Encoding::Latin1),
            },
        };
        let has_bom = text.starts_with(BOM);
        if has_bom {
            text.remove(0);
        }
        let returns = memchr::memmem::find_iter(text.as_bytes(), "\r\n");
        let crlf: Vec<usize> = returns.enumerate().map(|(dropped, offset)| offset - dropped).collect();
        let normal = if crlf.is_empty() { text } else { text.replace("\r\n", "\n") };
        Self { normal, encoding, has_bom, crlf }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.normal
    }

    /// Whether the line at `offset` ends in CRLF. A last line with no ending follows the one before.
    pub(super) fn is_crlf_at(&self, offset: usize) -> bool {
        let bytes = self.normal.as_bytes();
        let next = memchr::memchr(b'\n', &bytes[offset..]).map(|found| offset + found);
        next.or_else(|| memchr::memrchr(b'\n', bytes)).is_some_and(|end| self.crlf.binary_search(&end).is_ok())
    }

    /// The file's bytes after arranged `edits`; `None` when its encoding cannot hold the new text.
    pub(super) fn encode(&self, edits: &[Edit]) -> Option<Vec<u8>> {
        let restore: Vec<Edit> = self.crlf.iter().map(|&offset| Edit::insert(offset, "\r")).collect();
        let saved_offset = |offset: usize| offset + self.crlf.partition_point(|&newline| newline < offset);
        let as_saved = |edit: &Edit| {
            let range = saved_offset(edit.range.start)..saved_offset(edit.range.end);
            let crlf = !self.crlf.is_empty() && self.is_crlf_at(edit.range.start);
            Edit::replace(range, if crlf { edit.text.replace('\n', "\r\n") } else { edit.text.clone() })
        };
        let mut text =
            edit::splice(&edit::splice(&self.normal, &restore), &edits.iter().map(as_saved).collect::<Vec<_>>());
        if self.has_bom {
            text.insert(0, BOM);
        }
        match self.encoding {
            Encoding::Utf8 => Some(text.into_bytes()),
            Encoding::Utf16 { big_endian: true } => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Encoding::Utf16 { big_endian: false } => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Encoding::Latin1 => text.chars().map(|character| u8::try_from(character).ok()).collect(),
        }
    }
}

fn decode_utf16(bytes: &[u8]) -> Option<(String, Encoding)> {
    let big_endian = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => false,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => true,
        _ => return None,
    };
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    Some((text.ok()?, Encoding::Utf16 { big_endian }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn new_lines_take_the_ending_of_their_neighbour() {
        let text = Text::decode(b"\xef\xbb\xbfa\r\nb\nc".to_vec());
        assert_eq!(text.as_str(), "a\nb\nc");
        let edits = [Edit::insert(0, "0\n"), Edit::insert(1, ";\n1"), Edit::insert(3, "\n2")];
        assert_eq!(text.encode(&edits).unwrap(), b"\xef\xbb\xbf0\r\na;\r\n1\r\nb\n2\nc");
    }

    #[test]
    fn other_encodings_are_kept() {
        let latin1 = Text::decode(b"caf\xe9 1".to_vec());
        assert_eq!(latin1.encode(&[Edit::replace(6..7, "2")]).unwrap(), b"caf\xe9 2");
        assert_eq!(latin1.encode(&[Edit::insert(0, "→")]), None);
        let utf16 = Text::decode(b"\xff\xfem\0\r\0\n\0".to_vec());
        assert_eq!(utf16.as_str(), "m\n");
        assert_eq!(utf16.encode(&[Edit::insert(1, "2")]).unwrap(), b"\xff\xfem\x002\0\r\0\n\0");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_bytes_survive_a_round_trip(
            bytes in prop::collection::vec(prop::sample::select(&b"a\r\n\0\xff\xfe\xef\xbb\xbf\xc3\xa9\xd8"[..]), 0..12),
        ) {
            prop_assert_eq!(Text::decode(bytes.clone()).encode(&[]), Some(bytes));
        }

        #[test]
        fn an_edit_reads_back_as_it_was_made(saved in "(a|\n|\r\n){0,12}", new in "[b\n]{0,4}", ends in (0..13usize, 0..13usize)) {
            let text = Text::decode(saved.into_bytes());
            let length = text.as_str().len();
            let edits = [Edit::replace(ends.0.min(ends.1).min(length)..ends.0.max(ends.1).min(length), new)];
            let written = Text::decode(text.encode(&edits).unwrap());
            prop_assert_eq!(written.as_str(), edit::splice(text.as_str(), &edits));
        }
    }
}

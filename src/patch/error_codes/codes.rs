//! The retired numbers, and what each became.

use crate::finding::Rule;
use crate::finding::shared_rules::{ERROR_CODE_LEGACY_RANGE, RESOURCE_NOT_FOUND_CODE};
use crate::lang::words::words;

#[derive(PartialEq, Eq)]
pub(super) struct Code {
    /// Without the minus sign.
    pub(super) old: &'static str,
    pub(super) new: Option<&'static str>,
    pub(super) meaning: &'static str,
    /// A name shows the meaning when it has a word from each group, ignoring case and separators.
    name_words: &'static [&'static [&'static str]],
    pub(super) rule: &'static Rule,
}

pub(super) static NOT_FOUND: Code = Code {
    old: "32002",
    new: Some("32602"),
    meaning: "a missing resource",
    name_words: &[&["resource"], &["notfound", "missing", "unknown", "nosuch", "notexist"]],
    rule: &RESOURCE_NOT_FOUND_CODE,
};

static OTHERS: [Code; 4] = [
    Code {
        old: "32001",
        new: Some("32020"),
        meaning: "a header mismatch",
        name_words: &[&["header"], &["mismatch"]],
        rule: &ERROR_CODE_LEGACY_RANGE,
    },
    Code {
        old: "32003",
        new: Some("32021"),
        meaning: "a missing client capability",
        name_words: &[&["missing", "required"], &["capabilit"]],
        rule: &ERROR_CODE_LEGACY_RANGE,
    },
    Code {
        old: "32004",
        new: Some("32022"),
        meaning: "an unsupported protocol version",
        name_words: &[&["unsupported", "notsupported"], &["protocolversion", "unsupportedversion"]],
        rule: &ERROR_CODE_LEGACY_RANGE,
    },
    Code {
        old: "32042",
        new: None,
        meaning: "a required URL elicitation",
        name_words: &[&["elicitation"]],
        rule: &ERROR_CODE_LEGACY_RANGE,
    },
];

fn all() -> impl Iterator<Item = &'static Code> {
    std::iter::once(&NOT_FOUND).chain(&OTHERS)
}

/// The code that a decimal literal spells, digit separators or not.
pub(super) fn retired(literal: &str) -> Option<&'static Code> {
    all().find(|code| literal.bytes().filter(|byte| *byte != b'_').eq(code.old.bytes()))
}

/// Whether `text` is worth parsing.
pub(super) fn may_occur_in(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "32").any(|start| {
        let length = text[start..].bytes().take(8).take_while(|byte| byte.is_ascii_digit() || *byte == b'_').count();
        retired(&text[start..start + length]).is_some()
    })
}

/// Whether one of the `phrases` starts at a word of `text`, however that is spelled.
///
/// So `notfound` is in `NOT_FOUND`, `IsNotFound` and "not found", and `uri` is not in "security".
pub(super) fn has_any(text: &str, phrases: &[&str]) -> bool {
    let words = words(text);
    let joined = words.concat();
    let mut start = 0;
    words.iter().any(|word| {
        let rest = &joined[start..];
        start += word.len();
        phrases.iter().any(|phrase| rest.starts_with(phrase))
    })
}

impl Code {
    pub(super) fn is_named_by(&self, name: &str) -> bool {
        self.name_words.iter().all(|group| has_any(name, group))
    }

    /// The new value as a number, and by its usual name.
    pub(super) fn successor(&self) -> &[&'static str] {
        if *self == NOT_FOUND { &["32602", "invalidparams"] } else { self.new.as_slice() }
    }

    /// The new number, with separators where `literal` has them.
    pub(super) fn respell(&self, literal: &str) -> Option<String> {
        let mut digits = self.new?.chars();
        literal.chars().map(|character| if character == '_' { Some('_') } else { digits.next() }).collect()
    }
}

//! The `[[sdk]]` rows of `queries/other-sdks.toml`, and how their releases compare.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::patch::facts;

pub(super) static KNOWN: LazyLock<Table> =
    LazyLock::new(|| facts::load(include_str!("../../../queries/other-sdks.toml")));

#[derive(Deserialize)]
pub(super) struct Table {
    pub(super) sdk: Vec<Known>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Known {
    pub(super) ecosystem: String,
    names: Vec<String>,
    pub(super) needs: Option<String>,
    #[serde(default)]
    pub(super) framework: bool,
    pub(super) modules: Option<Modules>,
}

#[derive(Deserialize)]
pub(super) struct Modules {
    pub(super) old: String,
    pub(super) new: String,
}

impl Known {
    pub(super) fn includes(&self, package: &str) -> bool {
        self.names.iter().any(|name| match name.strip_suffix('*') {
            Some(start) => package.starts_with(start),
            None => package.eq_ignore_ascii_case(name),
        })
    }
}

/// A version's numbers, and whether it is final. That much sorts the same in every ecosystem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Release([u64; 3], bool);

impl Release {
    /// The first version in a version or range.
    pub(super) fn first_in(text: &str) -> Option<Self> {
        let text = &text[text.find(|character: char| character.is_ascii_digit())?..];
        let (digits, rest) = text.split_at(
            text.find(|character: char| !character.is_ascii_digit() && character != '.').unwrap_or(text.len()),
        );
        let mut numbers = digits.split('.').map(|number| number.parse().unwrap_or(0));
        Some(Self(
            std::array::from_fn(|_| numbers.next().unwrap_or(0)),
            !rest.starts_with(|character: char| character == '-' || character.is_alphabetic()),
        ))
    }

    /// Whether `requirement`, which starts at this release, cannot resolve to `needs`.
    pub(super) fn excludes(self, requirement: &str, needs: &str, ecosystem: &str) -> bool {
        let Some(Self([major, minor, _], _)) = Self::first_in(needs) else { return false };
        let is_open = requirement.contains(['>', '|', '[', '(']) && !requirement.starts_with("~>");
        let is_exact = requirement.starts_with(|character: char| character.is_ascii_digit()) && ecosystem != "cargo";
        let floats = requirement.contains(['*', '+']);
        // Before 1.0, a caret stops at the next minor release.
        let stays_below = self.0[0] < major || (self.0[0] == 0 && requirement.starts_with('^') && self.0[1] < minor);
        !is_open && ((is_exact && !floats) || stays_below)
    }
}

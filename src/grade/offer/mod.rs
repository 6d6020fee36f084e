//! What the grading server offers. The server answers from it, and the rules judge against it.

pub(super) mod resources;
pub(super) mod state;
pub(super) mod tools;

/// A URL on the grader that a correct client never fetches of its own accord.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Canary {
    Schema,
    Link,
}

impl Canary {
    pub(super) fn at(path: &str) -> Option<Self> {
        [Self::Schema, Self::Link].into_iter().find(|canary| canary.path() == path)
    }

    /// Also the label of an exchange that fetched it.
    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Schema => "/canary/schema.json",
            Self::Link => "/canary/link",
        }
    }
}

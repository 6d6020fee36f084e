//! The one word that a run against a live server or client ends with, and the era of what it met.

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Ready,
    NotReady,
    /// Some traffic was lost, refused for authorization or rate, or over a limit.
    Incomplete,
    /// Nothing answered in MCP.
    Unreachable,
}

impl Verdict {
    /// Whether the run settled the question. If not, the exit code is 2 whatever the flags say.
    pub(crate) fn is_settled(self) -> bool {
        matches!(self, Self::Ready | Self::NotReady)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Era {
    /// Speaks only the revisions that open with `initialize`.
    Legacy,
    /// Speaks only 2026-07-28.
    Modern,
    Dual,
}

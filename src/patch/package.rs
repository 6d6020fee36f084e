//! What `patch` says about one package.

use serde::Serialize;

/// A package's state after the edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    /// It needed no edit.
    Ready,
    /// Old and new clients get everything that old clients got before.
    Migrated,
    /// Old clients still do, but the named sites fail for new ones.
    Partial,
    /// It stays on its old SDK, because moving would break it.
    Held,
    /// The SDK is recognised, and there are no rewrites for it.
    Unsupported,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Migrated => "migrated",
            Self::Partial => "partial",
            Self::Held => "held",
            Self::Unsupported => "unsupported",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Package {
    /// Its folder, or the file of a script with no manifest.
    pub(crate) path: String,
    /// `npm`, `pypi`, `go`, `cargo` and so on.
    pub(crate) ecosystem: &'static str,
    pub(crate) sdk: String,
    pub(crate) declared: Option<String>,
    pub(crate) resolved: Option<String>,
    /// The first release of the SDK that can speak 2026-07-28, when one is known.
    pub(crate) needs: Option<String>,
    pub(crate) status: Status,
    /// Commands to run in the package's folder after `--write`.
    pub(crate) next_steps: Vec<String>,
    /// Counted by the plan.
    pub(crate) edits: usize,
    /// Counted by the plan.
    pub(crate) manual_sites: usize,
}

impl Package {
    pub(crate) fn new(path: &str, ecosystem: &'static str, sdk: &str, status: Status) -> Self {
        Self {
            path: path.to_owned(),
            ecosystem,
            sdk: sdk.to_owned(),
            declared: None,
            resolved: None,
            needs: None,
            status,
            next_steps: Vec::new(),
            edits: 0,
            manual_sites: 0,
        }
    }
}

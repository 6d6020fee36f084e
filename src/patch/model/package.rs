//! What `patch` says about one package.

use serde::{Serialize, Serializer};

use crate::syntax::Language;

/// Where a package gets its dependencies from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ecosystem {
    Npm,
    Pypi,
    Go,
    /// One that is recognised and has no rewrites, such as `cargo`.
    Other(&'static str),
}

impl Ecosystem {
    pub(crate) fn of_language(language: Language) -> Self {
        match language {
            Language::TypeScript | Language::Tsx => Self::Npm,
            Language::Python => Self::Pypi,
            Language::Go => Self::Go,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pypi => "pypi",
            Self::Go => "go",
            Self::Other(name) => name,
        }
    }
}

impl Serialize for Ecosystem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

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

/// What the engine has found out about a package.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(into = "Status")]
pub(crate) struct Standing {
    is_unsupported: bool,
    is_held: bool,
    /// Whether a site that fails for new clients is left.
    pub(crate) has_open_site: bool,
    pub(crate) has_edits: bool,
}

/// Every status comes from here.
impl From<Standing> for Status {
    fn from(standing: Standing) -> Self {
        if standing.is_unsupported {
            Self::Unsupported
        } else if standing.is_held {
            Self::Held
        } else if standing.has_open_site {
            Self::Partial
        } else if standing.has_edits {
            Self::Migrated
        } else {
            Self::Ready
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Package {
    /// Its folder, or the file of a script with no manifest.
    pub(crate) path: String,
    pub(crate) ecosystem: Ecosystem,
    pub(crate) sdk: String,
    pub(crate) declared: Option<String>,
    pub(crate) resolved: Option<String>,
    /// The first release of the SDK that can speak 2026-07-28, when one is known.
    pub(crate) needs: Option<String>,
    /// Filled in by the engine.
    #[serde(rename = "status")]
    pub(crate) standing: Standing,
    /// Commands to run in the package's folder after `--write`.
    pub(crate) next_steps: Vec<String>,
    /// Counted by the engine.
    pub(crate) edits: usize,
    /// Counted by the engine.
    pub(crate) manual_sites: usize,
    /// Whether it is held unless its unit moves, even with no edit or site of its own.
    #[serde(skip)]
    pub(crate) must_move: bool,
    /// Whether it only works with a neighbour's server, and so is not listed when it is ready.
    #[serde(skip)]
    pub(crate) is_bystander: bool,
    /// The paths of the packages that hold parts of its server. It is no better than they are.
    #[serde(skip)]
    pub(crate) relies_on: Vec<String>,
    /// What replaces `next_steps` if it is held.
    #[serde(skip)]
    pub(crate) steps_if_held: Vec<String>,
}

impl Package {
    pub(crate) fn new(path: &str, ecosystem: Ecosystem, sdk: &str) -> Self {
        Self {
            path: path.to_owned(),
            ecosystem,
            sdk: sdk.to_owned(),
            declared: None,
            resolved: None,
            needs: None,
            standing: Standing::default(),
            next_steps: Vec::new(),
            edits: 0,
            manual_sites: 0,
            must_move: false,
            is_bystander: false,
            relies_on: Vec::new(),
            steps_if_held: Vec::new(),
        }
    }

    /// A package on an SDK that has no rewrites.
    pub(crate) fn unsupported(path: &str, ecosystem: Ecosystem, sdk: &str) -> Self {
        Self { standing: Standing { is_unsupported: true, ..Standing::default() }, ..Self::new(path, ecosystem, sdk) }
    }

    pub(crate) fn status(&self) -> Status {
        self.standing.into()
    }

    /// Records that the package stays on its old SDK. Only the engine calls this.
    pub(crate) fn hold(&mut self) {
        self.standing.is_held = true;
        self.next_steps = std::mem::take(&mut self.steps_if_held);
    }
}

//! The two packages that have rewrites, and what `queries/python` says about them.

pub(crate) mod api;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::manifest::python::Version;
use crate::patch::facts::{self, Patterns, Use};

static MCP: LazyLock<Facts> = LazyLock::new(|| facts::load(include_str!("../../../../queries/python/mcp.toml")));
static FASTMCP: LazyLock<Facts> = LazyLock::new(|| {
    facts::load(concat!(
        include_str!("../../../../queries/python/fastmcp.toml"),
        include_str!("../../../../queries/python/fastmcp-removed.toml")
    ))
});
pub(crate) static LEGACY: LazyLock<Patterns> =
    LazyLock::new(|| Patterns::new(include_str!("../../../../queries/python/legacy.scm")));

/// The top-level names that are imported from the SDKs.
pub(crate) const PACKAGES: &[&str] = &["mcp", "mcp_types", "fastmcp"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sdk {
    /// The official SDK.
    Mcp,
    /// The separate package, which is built on it.
    Fastmcp,
}

/// One SDK's file. Its comments say what each list holds.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Facts {
    name: String,
    distributions: Vec<String>,
    first: Version,
    floor: Version,
    newest_tested: Version,
    pub(crate) moved_modules: Vec<MovedModule>,
    pub(crate) removed_modules: Vec<String>,
    pub(crate) moved: Vec<Moved>,
    pub(crate) renamed: Vec<Moved>,
    pub(crate) redefined: Vec<Moved>,
    pub(crate) distinctive_fields: Vec<String>,
    pub(crate) common_fields: Vec<String>,
    pub(crate) dropped: Vec<Dropped>,
    pub(crate) requires: BTreeMap<String, Version>,
    #[serde(rename = "change")]
    pub(crate) changes: Vec<Change>,
    #[serde(rename = "use")]
    pub(crate) uses: Vec<Use>,
}

#[derive(Deserialize)]
pub(crate) struct MovedModule {
    pub(crate) from: String,
    pub(crate) to: String,
}

#[derive(Deserialize)]
pub(crate) struct Moved {
    pub(crate) name: String,
    pub(crate) to: String,
    /// An old path that the row applies to.
    #[cfg(test)]
    pub(crate) example: String,
}

/// A name or a member that is now written another way.
#[derive(Deserialize)]
pub(crate) struct Change {
    pub(crate) api: String,
    pub(crate) to: String,
    pub(crate) before: Option<(u64, u64)>,
    /// When given, the row covers only a call whose arguments are all among these keywords.
    pub(crate) keywords: Option<Vec<String>>,
    /// The keywords that such a call gains, each with its string.
    #[serde(default)]
    pub(crate) adds: BTreeMap<String, String>,
    #[cfg(test)]
    pub(crate) example: String,
    /// What the example becomes.
    #[cfg(test)]
    pub(crate) result: String,
}

/// A package that was installed along with the old SDK, and no longer is.
#[derive(Deserialize)]
pub(crate) struct Dropped {
    pub(crate) import: String,
    pub(crate) name: String,
    pub(crate) range: String,
}

impl Sdk {
    pub(crate) const ALL: [Self; 2] = [Self::Fastmcp, Self::Mcp];

    pub(crate) fn facts(self) -> &'static Facts {
        match self {
            Self::Mcp => &MCP,
            Self::Fastmcp => &FASTMCP,
        }
    }

    pub(crate) fn of_distribution(name: &str) -> Option<Self> {
        // Most names are settled without loading the facts.
        if !name.contains("mcp") {
            return None;
        }
        Self::ALL.into_iter().find(|sdk| sdk.facts().distributions.iter().any(|known| known == name))
    }

    /// The SDK that a dotted path starts in.
    pub(crate) fn of_path(path: &str) -> Option<Self> {
        match path.split('.').next()? {
            "mcp" | "mcp_types" => Some(Self::Mcp),
            "fastmcp" => Some(Self::Fastmcp),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        &self.facts().name
    }

    /// The first release that speaks 2026-07-28.
    pub(crate) fn first_modern(self) -> Version {
        self.facts().first
    }

    /// The first release that the rewritten source runs on.
    pub(crate) fn floor(self) -> Version {
        self.facts().floor
    }

    pub(crate) fn new_range(self) -> String {
        format!(">={},<{}", self.floor(), self.floor().major() + 1)
    }

    /// The range for source that uses a private or provisional member, which any later release may change.
    pub(crate) fn tested_range(self) -> String {
        format!(">={},<{}", self.floor(), self.first_untested())
    }

    pub(crate) fn first_untested(self) -> Version {
        let Version([major, minor, _]) = self.facts().newest_tested;
        Version::new(major, minor + 1)
    }
}

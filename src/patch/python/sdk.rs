//! The two packages that have rewrites, and their versions.

use crate::manifest::python::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sdk {
    /// The official SDK.
    Mcp,
    /// The separate package, which is built on it.
    Fastmcp,
}

/// The top-level names that are imported from them.
pub(super) const PACKAGES: &[&str] = &["mcp", "mcp_types", "fastmcp"];

impl Sdk {
    pub(super) const ALL: [Self; 2] = [Self::Fastmcp, Self::Mcp];

    pub(super) fn of_distribution(name: &str) -> Option<Self> {
        match name {
            "mcp" => Some(Self::Mcp),
            "fastmcp" | "fastmcp-slim" => Some(Self::Fastmcp),
            _ => None,
        }
    }

    /// The SDK that a dotted path starts in.
    pub(super) fn of_path(path: &str) -> Option<Self> {
        match path.split('.').next()? {
            "mcp" | "mcp_types" => Some(Self::Mcp),
            "fastmcp" => Some(Self::Fastmcp),
            _ => None,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Fastmcp => "fastmcp",
        }
    }

    /// The first release that speaks 2026-07-28.
    pub(super) fn first_modern(self) -> Version {
        Version::new(self.floor().major(), 0)
    }

    /// The first release that the rewritten source runs on. `mcp` 2.1 brought the exceptions that the helper catches.
    pub(super) fn floor(self) -> Version {
        match self {
            Self::Mcp => Version::new(2, 1),
            Self::Fastmcp => Version::new(4, 0),
        }
    }

    pub(super) fn new_range(self) -> String {
        format!(">={},<{}", self.floor(), self.floor().major() + 1)
    }
}

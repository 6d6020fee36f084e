//! The two kinds of version in a `go.mod`, which sort differently.

use std::fmt;

use serde::Deserialize;

/// A module's version: `v1.2.3`, a pre-release or a pseudo-version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct ModuleVersion(semver::Version);

impl ModuleVersion {
    pub(crate) const fn new(major: u64, minor: u64, patch: u64) -> Self {
        Self(semver::Version::new(major, minor, patch))
    }

    /// `None` for a branch or a commit, which `go mod tidy` has yet to resolve.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        semver::Version::parse(text.strip_prefix('v')?).ok().map(Self)
    }

    /// Whether this is older than the minor release `major.minor`.
    pub(crate) fn before(&self, (major, minor): (u64, u64)) -> bool {
        *self < Self::new(major, minor, 0)
    }
}

impl TryFrom<String> for ModuleVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not a module's version"))
    }
}

impl fmt::Display for ModuleVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

/// A version of Go itself, where `1.25` < `1.25rc1` < `1.25.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct GoVersion {
    minor: u32,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Language,
    Beta(u32),
    Candidate(u32),
    Release(u32),
}

impl GoVersion {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let rest = text.strip_prefix("1.")?;
        let (minor, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let (kind, number) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let stage = match kind {
            "" => Stage::Language,
            "beta" => Stage::Beta(number.parse().ok()?),
            "rc" => Stage::Candidate(number.parse().ok()?),
            "." => Stage::Release(number.parse().ok()?),
            _ => return None,
        };
        Some(Self { minor: minor.parse().ok()?, stage })
    }
}

impl TryFrom<String> for GoVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not a version of Go"))
    }
}

impl fmt::Display for GoVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)?;
        match self.stage {
            Stage::Language => Ok(()),
            Stage::Beta(number) => write!(f, "beta{number}"),
            Stage::Candidate(number) => write!(f, "rc{number}"),
            Stage::Release(patch) => write!(f, ".{patch}"),
        }
    }
}

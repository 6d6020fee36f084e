//! Version ranges in the syntax of PEP 440 and of Poetry, reduced to their two ends.

use std::fmt;

/// A release number. A pre-release counts as its release, since it has that release's API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub(crate) [u64; 3]);

impl Version {
    pub(crate) const fn new(major: u64, minor: u64) -> Self {
        Self([major, minor, 0])
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::with_length(text).map(|(version, _)| version)
    }

    pub(crate) fn major(self) -> u64 {
        self.0[0]
    }

    /// The version, and how many of its numbers were written.
    fn with_length(text: &str) -> Option<(Self, usize)> {
        let parsed: pep440_rs::Version = text.trim().parse().ok()?;
        let release = parsed.release();
        Some((Self(std::array::from_fn(|index| release.get(index).copied().unwrap_or(0))), release.len().min(3)))
    }

    /// The first version that differs within the first `length` numbers.
    fn after(self, length: usize) -> Self {
        Self(std::array::from_fn(|index| match (index + 1).cmp(&length) {
            std::cmp::Ordering::Less => self.0[index],
            std::cmp::Ordering::Equal => self.0[index].saturating_add(1),
            std::cmp::Ordering::Greater => 0,
        }))
    }
}

impl<'de> serde::Deserialize<'de> for Version {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom(format!("`{text}` is not a version")))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [major, 0, 0] => write!(formatter, "{major}"),
            [major, minor, 0] => write!(formatter, "{major}.{minor}"),
            [major, minor, patch] => write!(formatter, "{major}.{minor}.{patch}"),
        }
    }
}

/// The versions from `low` up to, but not including, `high`. Gaps such as `!=1.5` are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Versions {
    pub(crate) low: Version,
    pub(crate) high: Option<Version>,
}

impl Versions {
    /// `None` when a part of the range is not understood.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut alternatives = text.split("||").map(|alternative| {
            clauses(alternative).try_fold(Self::default(), |all, clause| Some(all.and(Self::of_clause(clause)?)))
        });
        let first = alternatives.next()??;
        alternatives.try_fold(first, |all, next| {
            let next = next?;
            Some(Self { low: all.low.min(next.low), high: all.high.zip(next.high).map(|(a, b)| a.max(b)) })
        })
    }

    /// The versions in both ranges.
    pub(crate) fn and(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.into_iter().chain(other.high).min() }
    }

    /// Whether `version` or a later one is allowed.
    pub(crate) fn reaches(self, version: Version) -> bool {
        self.high.is_none_or(|high| high > version)
    }

    fn of_clause(clause: &str) -> Option<Self> {
        let number = clause.trim_start_matches(|character| "<>=!~^".contains(character));
        let operator = &clause[..clause.len() - number.len()];
        if number.trim() == "*" || operator == "!=" {
            return Some(Self::default());
        }
        let prefix = number.strip_suffix(".*");
        let (version, length) = Version::with_length(prefix.unwrap_or(number))?;
        let up_to = |length| Self { low: version, high: Some(version.after(length)) };
        Some(match operator {
            ">=" | ">" => Self { low: version, high: None },
            "<" => Self { low: Version::default(), high: Some(version) },
            "<=" => Self { low: Version::default(), high: Some(version.after(3)) },
            "~=" => up_to(length.saturating_sub(1).max(1)),
            "~" => up_to(length.min(2)),
            "^" => up_to(version.0.iter().position(|&part| part > 0).map_or(length, |index| index + 1)),
            "" | "=" | "==" | "===" => up_to(if prefix.is_some() { length } else { 3 }),
            _ => return None,
        })
    }
}

/// Poetry also separates clauses with a space, as in `>=1.2 <2`.
fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let split = |clause| match str::find(clause, " <") {
        Some(gap) => [&clause[..gap], &clause[gap..]],
        None => [clause, ""],
    };
    text.split(',').flat_map(split).map(str::trim).filter(|clause| !clause.is_empty())
}

//! What is known about a rule before it runs.

use serde::Serialize;

const SPECIFICATION: &str = "https://modelcontextprotocol.io/specification/2026-07-28/";

/// How much a finding matters. The order is from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Severity {
    Info,
    Warning,
    Deprecated,
    /// Ordinary use by a 2026-07-28 client fails.
    Breaking,
}

/// How strongly the specification asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Level {
    Must,
    /// A SHOULD, or what follows from the specification without a clause of its own.
    Should,
    Deprecated,
    Advice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Enforcement {
    Enforced,
    /// Never fails a run.
    ReportOnly,
}

/// Whose code has to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Owner {
    Sdk,
    Application,
}

/// A rule's permanent description. Write one as a `static`, ending in `..Rule::BASE`.
#[derive(Debug)]
pub(crate) struct Rule {
    /// Never changes meaning once released.
    pub(crate) id: &'static str,
    /// The requirement in a few words.
    pub(crate) title: &'static str,
    pub(crate) severity: Severity,
    pub(crate) level: Level,
    pub(crate) enforcement: Enforcement,
    pub(crate) owner: Owner,
    /// The number of the proposal that brought the change.
    pub(crate) sep: Option<u16>,
    /// A page and anchor of the specification, such as `server/discover#response`.
    pub(crate) spec: &'static str,
    /// Other tools' ids for the same check, accepted by `--only` and `--skip`.
    pub(crate) aliases: &'static [&'static str],
    pub(crate) expected: &'static str,
    pub(crate) remediation: &'static str,
    /// Markdown for the rule's page: why it matters, and how it is checked.
    pub(crate) details: &'static str,
    /// Set when the rule is retired: the id that replaces it.
    pub(crate) successor: Option<&'static str>,
}

impl Rule {
    pub(crate) const BASE: Rule = Rule {
        id: "",
        title: "",
        severity: Severity::Warning,
        level: Level::Must,
        enforcement: Enforcement::Enforced,
        owner: Owner::Application,
        sep: None,
        spec: "changelog",
        aliases: &[],
        expected: "",
        remediation: "",
        details: "",
        successor: None,
    };

    pub(crate) fn spec_url(&self) -> String {
        if self.spec.starts_with("https://") {
            return self.spec.to_owned();
        }
        format!("{SPECIFICATION}{}", self.spec)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Rule {}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Deprecated => "deprecated",
            Self::Breaking => "breaking",
        }
    }
}

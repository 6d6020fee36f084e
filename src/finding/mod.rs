//! A finding: one thing wrong in one place, the same for the wire and for source.

mod fingerprint;
mod outcome;
mod redact;
mod rule;
pub(crate) mod shared_rules;
mod shell;
mod suppression;
mod verdict;

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use crate::edit::FixId;
pub(crate) use outcome::{Outcome, RuleOutcome, Selection};
pub(crate) use redact::{MASK, Redactor, excerpt, is_secret_field, mask_source, printable, shorten};
pub(crate) use rule::{Enforcement, Level, Owner, Rule, Severity};
pub(crate) use shell::{shell_word, shell_words};
pub(crate) use suppression::{Stale, Suppressed, Suppressions, Suppressor};
pub(crate) use verdict::{Era, Verdict};

/// The revision that every rule is about.
pub(crate) const SPEC_TARGET: &str = "2026-07-28";

/// "1 file", "2 files".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A place in a file. Get one from `workspace::File::location`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location {
    /// Relative, with `/` between folders.
    pub(crate) path: String,
    /// Counted from 1.
    pub(crate) line: usize,
    /// In characters, counted from 1.
    pub(crate) column: usize,
    /// The source line, or the part of a long one around the place, with secrets masked.
    pub(crate) excerpt: String,
    /// The bytes of `excerpt` to underline.
    pub(crate) highlight: (usize, usize),
}

impl Location {
    /// A file as a whole, with no line to show.
    pub(crate) fn of_file(path: String) -> Self {
        Self { path, line: 1, column: 1, excerpt: String::new(), highlight: (0, 0) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// A URL or a command, already free of secrets.
    Live(String),
    Static(Location),
}

/// Whether the fault was seen, or concluded from what was seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Certainty {
    Confirmed,
    Inferred,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    pub(crate) level: Level,
    pub(crate) enforcement: Enforcement,
    pub(crate) owner: Owner,
    pub(crate) source: Source,
    pub(crate) message: String,
    pub(crate) observed: String,
    pub(crate) expected: String,
    pub(crate) remediation: String,
    /// True only when `patch` really makes this change.
    pub(crate) autofix: bool,
    /// What the edits that make the change are marked with.
    pub(crate) fix: Option<FixId>,
    pub(crate) status: Certainty,
    /// The server's name, when one run covers several.
    pub(crate) server: Option<String>,
}

impl Finding {
    fn new(rule: &'static Rule, source: Source, message: String, observed: String) -> Self {
        Self {
            rule,
            severity: rule.severity,
            level: rule.level,
            enforcement: rule.enforcement,
            owner: rule.owner,
            source,
            message,
            observed,
            expected: rule.expected.to_owned(),
            remediation: rule.remediation.to_owned(),
            autofix: false,
            fix: None,
            status: match rule.enforcement {
                Enforcement::Enforced => Certainty::Confirmed,
                Enforcement::ReportOnly => Certainty::Inferred,
            },
            server: None,
        }
    }

    /// Seen on the wire. Pass it through [`Finding::redacted`] before it leaves the command.
    pub(crate) fn live(rule: &'static Rule, target: &str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self::new(rule, Source::Live(target.to_owned()), message.clone(), message)
    }

    /// Seen in a file. What was observed is the source line.
    pub(crate) fn in_source(rule: &'static Rule, at: Location, message: impl Into<String>) -> Self {
        let observed = at.excerpt.trim().to_owned();
        Self::new(rule, Source::Static(at), message.into(), observed)
    }

    pub(crate) fn observed(self, observed: impl Into<String>) -> Self {
        Self { observed: observed.into(), ..self }
    }

    pub(crate) fn remediation(self, remediation: impl Into<String>) -> Self {
        Self { remediation: remediation.into(), ..self }
    }

    pub(crate) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn owner(self, owner: Owner) -> Self {
        Self { owner, ..self }
    }

    /// Marks a finding that the proposed edits resolve.
    pub(crate) fn fixed(self) -> Self {
        Self { autofix: true, fix: Some(self.fix_id()), ..self }
    }

    /// The same for the same site, however often it is found.
    pub(crate) fn fix_id(&self) -> FixId {
        let mut hasher = DefaultHasher::new();
        (self.rule.id, &self.message, self.location().map(|at| (&at.path, at.line, at.column))).hash(&mut hasher);
        FixId(hasher.finish())
    }

    /// Marks an inference, which never fails a run.
    pub(crate) fn inferred(self) -> Self {
        Self { enforcement: Enforcement::ReportOnly, status: Certainty::Inferred, ..self }
    }

    pub(crate) fn redacted(mut self, redactor: &Redactor) -> Self {
        for text in [&mut self.message, &mut self.observed, &mut self.expected, &mut self.remediation] {
            *text = redactor.scrub(text);
        }
        if let Source::Live(target) = &mut self.source {
            *target = redactor.scrub(target);
        }
        self
    }

    pub(crate) fn location(&self) -> Option<&Location> {
        match &self.source {
            Source::Live(_) => None,
            Source::Static(location) => Some(location),
        }
    }

    /// Whether this alone makes a server not ready.
    pub(crate) fn is_blocking(&self) -> bool {
        self.severity == Severity::Breaking && self.enforcement == Enforcement::Enforced
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sep = self
            .rule
            .sep
            .map(|number| json!({"id": format!("SEP-{number}"), "status": "Final", "verification": "verified"}));
        let source = match &self.source {
            Source::Live(target) => json!({"mode": "live", "ref": target}),
            Source::Static(at) => json!({"mode": "static", "ref": at.path, "line": at.line, "column": at.column}),
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("schema", "mcp-migrate/finding/v1")?;
        map.serialize_entry("rule", self.rule.id)?;
        map.serialize_entry("sep", &sep)?;
        map.serialize_entry("severity", &self.severity)?;
        map.serialize_entry("level", &self.level)?;
        map.serialize_entry("enforcement", &self.enforcement)?;
        map.serialize_entry("owner", &self.owner)?;
        map.serialize_entry("spec_target", SPEC_TARGET)?;
        map.serialize_entry("source", &source)?;
        if let Some(server) = &self.server {
            map.serialize_entry("server", server)?;
        }
        map.serialize_entry("message", &self.message)?;
        map.serialize_entry("observed", &self.observed)?;
        map.serialize_entry("expected", &self.expected)?;
        map.serialize_entry("remediation", &self.remediation)?;
        map.serialize_entry("spec", &self.rule.spec_url())?;
        map.serialize_entry("autofix", &self.autofix)?;
        map.serialize_entry("status", &self.status)?;
        map.end()
    }
}

//! A rule joined to its probes and its judgement, and how that becomes findings and an outcome.

use std::collections::BTreeSet;

use super::Options;
use super::evidence::Evidence;
use super::probe::Probe;
use crate::finding::{Finding, Level, Outcome, Owner, Rule, RuleOutcome, Severity};
use crate::transcript::{Exchange, Transport};

/// How many faults of one kind a finding spells out.
const EXAMPLES: usize = 5;

/// No faults is a pass.
pub(super) type Judgement = Result<Vec<Fault>, Unjudged>;

/// Why a rule neither passed nor failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Unjudged {
    NotApplicable(&'static str),
    /// Nothing exercised it. Says what would.
    Skipped(&'static str),
    /// Skipped for want of a permission, which it names.
    Withheld(String),
    Indeterminate(String),
}

/// One departure. Its text names methods, tools, fields and codes, and quotes no other server text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    observed: String,
    class: Class,
}

/// Where a fault differs from its rule's defaults. Faults of one class make one finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Class {
    weight: Option<(Severity, Level)>,
    remediation: Option<&'static str>,
    inferred: bool,
    sdk: Option<&'static str>,
}

impl Fault {
    pub(super) fn new(observed: impl Into<String>) -> Self {
        Self { observed: observed.into(), class: Class::default() }
    }

    /// The probe's label, followed by the answer that it got.
    pub(super) fn gave(exchange: &Exchange) -> Self {
        Self::new(format!("{} gave {}", exchange.label, exchange.summary()))
    }

    pub(super) fn weighing(mut self, severity: Severity, level: Level) -> Self {
        self.class.weight = Some((severity, level));
        self
    }

    pub(super) fn remediation(mut self, remediation: &'static str) -> Self {
        self.class.remediation = Some(remediation);
        self
    }

    pub(super) fn inferred(mut self) -> Self {
        self.class.inferred = true;
        self
    }

    /// If `matches`, marks this as what the named SDKs do by themselves, which never blocks READY.
    pub(super) fn known_of(mut self, sdk: &'static str, matches: bool) -> Self {
        self.class.sdk = self.class.sdk.or(matches.then_some(sdk));
        self
    }
}

pub(super) struct Check {
    pub(super) rule: &'static Rule,
    pub(super) probes: &'static [&'static Probe],
    judge: fn(&Evidence) -> Judgement,
    transport: Option<Transport>,
    /// Whether it judges all the traffic, and so depends on every probe.
    pub(super) watches: bool,
    /// Whether it has something to say about a server that does not speak the revision.
    pub(super) any_era: bool,
}

impl Check {
    /// Judges its own probes, or the answers to the runner's standard steps.
    pub(super) const fn new(rule: &'static Rule, probes: &'static [&Probe], judge: fn(&Evidence) -> Judgement) -> Self {
        Self { rule, probes, judge, transport: None, watches: false, any_era: false }
    }

    pub(super) const fn watching(self) -> Self {
        Self { watches: true, ..self }
    }

    pub(super) const fn on(self, transport: Transport) -> Self {
        Self { transport: Some(transport), ..self }
    }

    pub(super) const fn in_any_era(self) -> Self {
        Self { any_era: true, ..self }
    }

    /// Why the options or the transport rule it out before anything is sent.
    pub(super) fn exclusion(&self, transport: Transport, options: &Options) -> Option<Unjudged> {
        match self.transport {
            Some(Transport::Http) if transport != Transport::Http => Some(Unjudged::NotApplicable("HTTP only")),
            Some(Transport::Stdio) if transport != Transport::Stdio => Some(Unjudged::NotApplicable("stdio only")),
            _ if self.rule.level == Level::Advice
                && !options.advice
                && !options.selection.only.contains(self.rule.id) =>
            {
                Some(Unjudged::Skipped("beyond the specification; needs --advice"))
            }
            _ => None,
        }
    }

    pub(super) fn run(&self, seen: &Evidence, options: &Options, target: &str) -> (RuleOutcome, Vec<Finding>) {
        let outcome = |outcome, reason: &str| RuleOutcome::new(self.rule, outcome, reason);
        let unjudged = match self.judgement(seen, options) {
            Ok(faults) => {
                let findings = self.findings(&faults, target);
                return match findings.first() {
                    Some(first) => (outcome(Outcome::Fail, &first.message), findings),
                    None => (outcome(Outcome::Pass, self.rule.title), findings),
                };
            }
            Err(Unjudged::NotApplicable(reason)) => outcome(Outcome::NotApplicable, reason),
            Err(Unjudged::Skipped(reason)) => outcome(Outcome::Skipped, reason),
            Err(Unjudged::Withheld(reason)) => outcome(Outcome::Skipped, &reason),
            Err(Unjudged::Indeterminate(reason)) => outcome(Outcome::Indeterminate, &reason),
        };
        (unjudged, Vec::new())
    }

    fn judgement(&self, seen: &Evidence, options: &Options) -> Judgement {
        if let Some(excluded) = self.exclusion(seen.transcript.transport, options) {
            return Err(excluded);
        }
        if !self.any_era && !seen.speaks_modern() {
            seen.require_no_gaps()?;
            return Err(Unjudged::Skipped("the server does not speak 2026-07-28 yet"));
        }
        match (self.judge)(seen) {
            Ok(faults) if faults.is_empty() && self.watches => seen.require_no_gaps().map(|()| faults),
            // What a rule found missing may only be what a halted run never reached.
            Err(Unjudged::NotApplicable(_)) if seen.halted => seen.require_no_gaps().map(|()| Vec::new()),
            judgement => judgement,
        }
    }

    fn findings(&self, faults: &[Fault], target: &str) -> Vec<Finding> {
        let mut groups: Vec<(Class, Vec<&str>)> = Vec::new();
        let mut known = BTreeSet::new();
        for fault in faults.iter().filter(|fault| known.insert(&fault.observed)) {
            match groups.iter_mut().find(|(class, _)| *class == fault.class) {
                Some((_, observed)) => observed.push(&fault.observed),
                None => groups.push((fault.class, vec![&fault.observed])),
            }
        }
        groups.iter().map(|(class, observed)| self.finding(*class, observed, target)).collect()
    }

    fn finding(&self, class: Class, observed: &[&str], target: &str) -> Finding {
        let listed = |limit: usize| {
            let shown = capitalized(&observed[..limit.min(observed.len())].join("; "));
            match observed.len().saturating_sub(limit) {
                0 => format!("{shown}."),
                more => format!("{shown} (and {more} more)."),
            }
        };
        let mut finding = Finding::live(self.rule, target, listed(1)).observed(listed(EXAMPLES));
        if let Some((severity, level)) = class.weight {
            (finding.severity, finding.level) = (severity, level);
        }
        if let Some(remediation) = class.remediation {
            finding = finding.remediation(remediation);
        }
        if let Some(sdk) = class.sdk {
            finding.message += &format!(" On {sdk}, this is the SDK's own behaviour.");
            finding.remediation = format!(
                "On {sdk}, no application edit fixes this and it does not block READY: try the newest release. \
                 On anything else: {}",
                finding.remediation
            );
            (finding.owner, finding.severity) = (Owner::Sdk, finding.severity.min(Severity::Warning));
        }
        if class.inferred { finding.inferred() } else { finding }
    }
}

fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(characters).collect()
}

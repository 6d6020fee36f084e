//! Each deprecated feature: whether it is in use, how that is known, and how long it has.

use jiff::civil::Date;
use serde::Serialize;

use super::{Evidence, FEATURES, Feature, Site};
use crate::analyze::Usage;
use crate::finding::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum InUse {
    #[serde(rename = "in-use")]
    Yes,
    #[serde(rename = "not-in-use")]
    No,
    #[serde(rename = "unknown")]
    Unknown,
}

#[derive(Debug, Serialize)]
pub(crate) struct Deprecation {
    /// The rule that reports it.
    id: &'static str,
    pub(crate) name: &'static str,
    pub(crate) status: InUse,
    pub(crate) evidence: Vec<Site>,
    /// Why it counts as not in use, or what would show it. Empty when it is in use.
    pub(crate) reason: String,
    deprecated_in: &'static str,
    pub(crate) earliest_removal: String,
    /// Negative once the date has passed.
    pub(crate) days_left: i32,
    pub(crate) replacement: &'static str,
}

pub(crate) fn deprecations(evidence: Evidence, as_of: Date) -> Vec<Deprecation> {
    let assess = |feature: &Feature| {
        let sites = sightings(feature, evidence);
        let (status, reason) = if sites.is_empty() { absence(feature, evidence) } else { (InUse::Yes, String::new()) };
        Deprecation {
            id: feature.rule,
            name: feature.name,
            status,
            evidence: sites,
            reason,
            deprecated_in: feature.deprecated_in,
            earliest_removal: feature.earliest_removal.to_string(),
            days_left: (feature.earliest_removal - as_of).get_days(),
            replacement: feature.replacement,
        }
    };
    FEATURES.iter().map(assess).collect()
}

fn sightings(feature: &Feature, evidence: Evidence) -> Vec<Site> {
    let on_wire = evidence.features.iter().filter(|seen| seen.rule.id == feature.rule).filter_map(|seen| {
        let kind = match seen.usage {
            Usage::Advertised => "advertised",
            Usage::Observed => "observed",
            Usage::Absent | Usage::Unknown => return None,
        };
        Some(Site { rule: feature.rule, kind, message: seen.detail.to_string(), file: None, line: None })
    });
    let in_source = evidence.source.iter().flat_map(|source| source.findings);
    on_wire.chain(in_source.filter(|finding| finding.rule.id == feature.rule).map(Site::of)).collect()
}

/// A feature counts as not in use only when a look that would have shown it did not.
fn absence(feature: &Feature, evidence: Evidence) -> (InUse, String) {
    let on_wire = evidence.features.iter().find(|seen| seen.rule.id == feature.rule);
    let in_source = evidence.source.and_then(|source| source.outcome(feature.rule));
    match (on_wire, in_source) {
        (_, Some(result)) if result.outcome == Outcome::Pass => (InUse::No, "not found in the source".to_owned()),
        (Some(seen), _) if seen.usage == Usage::Absent => (InUse::No, seen.detail.to_string()),
        (_, Some(result)) => (InUse::Unknown, result.reason.clone()),
        (Some(seen), None) => (InUse::Unknown, seen.detail.to_string()),
        (None, None) if evidence.live.is_none() => (InUse::Unknown, "only a running server shows it".to_owned()),
        (None, None) => (InUse::Unknown, "its rule did not run".to_owned()),
    }
}

//! Where each step stands, and what the rest might take.

use serde::Serialize;

use super::steps::{OTHER, STEPS, Step, step_of};
use super::{Evidence, Look, Site};
use crate::finding::{Finding, Outcome, Owner, Severity};
use crate::patch::Status;
use crate::patch::rules::{FRAMEWORK_HOLDS_SDK, LEGACY_ENTRY_POINT, SDK_OUTDATED};

/// The high end of an estimate, as a multiple of the low end.
const SPREAD: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum State {
    Done,
    FixedByPatch,
    Manual,
    NotCheckable,
}

/// An estimate, not a measurement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Hours {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Progress {
    id: &'static str,
    pub(crate) title: &'static str,
    changelog: &'static str,
    pub(crate) status: State,
    /// How the status is known, or what would show it.
    pub(crate) reason: String,
    pub(crate) action: &'static str,
    /// What a person has to change.
    pub(crate) sites: Vec<Site>,
    /// How many findings `patch` resolves.
    pub(crate) fixed_by_patch: usize,
    /// `None` when nothing is known.
    pub(crate) estimated_hours: Option<Hours>,
}

/// What the source says of the SDK, for all its packages together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sdk {
    Current,
    Moves,
    Stuck,
    Unknown,
}

pub(crate) fn progress(evidence: Evidence) -> Vec<Progress> {
    let other = Some(assess(&OTHER, evidence)).filter(|other| !other.sites.is_empty() || other.fixed_by_patch > 0);
    STEPS.iter().map(|step| assess(step, evidence)).chain(other).collect()
}

fn assess(step: &'static Step, evidence: Evidence) -> Progress {
    let (in_source, on_wire) = (findings_of(step, evidence.source), findings_of(step, evidence.live));
    let sdk = sdk(evidence);
    // A symptom on the wire is no further work when the source shows its cause.
    let is_explained = |finding: &&Finding| {
        in_source.iter().any(|cause| cause.rule == finding.rule)
            || (finding.owner == Owner::Sdk && matches!(sdk, Sdk::Moves | Sdk::Stuck))
    };
    let by_hand = in_source.iter().copied().filter(|finding| !finding.autofix);
    let sites: Vec<Site> =
        by_hand.chain(on_wire.iter().copied().filter(|finding| !is_explained(finding))).map(Site::of).collect();
    let fixed_by_patch = in_source.iter().filter(|finding| finding.autofix).count();
    let (status, reason) = match () {
        () if !sites.is_empty() => (State::Manual, String::new()),
        () if fixed_by_patch > 0 && sdk != Sdk::Stuck => (State::FixedByPatch, "`patch` makes the edits".to_owned()),
        () => without_sites(step, evidence, sdk, on_wire.is_empty()),
    };
    Progress {
        id: step.id,
        title: step.title,
        changelog: step.changelog,
        status,
        reason,
        action: step.action,
        estimated_hours: (status != State::NotCheckable).then(|| estimate(step, sites.len())),
        sites,
        fixed_by_patch,
    }
}

fn findings_of<'e>(step: &Step, look: Option<Look<'e>>) -> Vec<&'e Finding> {
    let belongs = |finding: &&Finding| finding.severity > Severity::Info && step_of(finding.rule).id == step.id;
    look.iter().flat_map(|look| look.findings).filter(belongs).collect()
}

fn sdk(evidence: Evidence) -> Sdk {
    let findings = || evidence.source.iter().flat_map(|source| source.findings);
    let keeps_old_protocol = |finding: &Finding| {
        [&SDK_OUTDATED, &FRAMEWORK_HOLDS_SDK, &LEGACY_ENTRY_POINT].contains(&finding.rule) && finding.is_blocking()
    };
    match evidence.packages.iter().max() {
        None => Sdk::Unknown,
        Some(Status::Held) => Sdk::Stuck,
        _ if findings().any(|finding| keeps_old_protocol(finding) && !finding.autofix) => Sdk::Stuck,
        Some(Status::Unsupported) => Sdk::Unknown,
        // A package on a current SDK is `migrated` too, when an error code is all that changes.
        _ if findings().any(|finding| finding.autofix && step_of(finding.rule).id != "error-codes") => Sdk::Moves,
        _ => Sdk::Current,
    }
}

/// A step is done only on evidence. Finding nothing where nothing could show is not evidence.
fn without_sites(step: &Step, evidence: Evidence, sdk: Sdk, is_wire_clean: bool) -> (State, String) {
    let unseen_live = evidence.live.map(|live| unseen_on_wire(step, live));
    if is_wire_clean && unseen_live == Some(None) {
        let mut results = step.shown_by.iter().filter_map(|id| evidence.live?.outcome(id));
        let applies = results.any(|result| result.outcome == Outcome::Pass);
        let reason = if applies { "the running server shows it" } else { "it does not apply to this server" };
        return (State::Done, reason.to_owned());
    }
    let in_source = evidence.source.iter().flat_map(|source| source.outcomes);
    let in_source: Vec<_> = in_source.filter(|result| step_of(result.rule).id == step.id).collect();
    let unseen_source = in_source.iter().find(|result| !matches!(result.outcome, Outcome::Pass | Outcome::Fail));
    let (state, reason) = match (step.comes_with_sdk, sdk, unseen_source) {
        (true, Sdk::Stuck, _) => (State::Manual, "it comes with the SDK upgrade, which `patch` cannot make yet"),
        (true, Sdk::Unknown, _) if evidence.is_legacy && step.id != "sdk" => {
            (State::Manual, "the server serves only old clients; a current SDK and its entry point bring this")
        }
        (true, Sdk::Moves, None) => (State::FixedByPatch, "it comes with the SDK upgrade"),
        (true, Sdk::Current, None) => (State::Done, "the SDK release implements it"),
        (false, _, None) if !in_source.is_empty() => (State::Done, "the source has no site"),
        (_, _, Some(result)) if unseen_live.is_none() => (State::NotCheckable, &*result.reason),
        _ => (State::NotCheckable, unseen_live.flatten().unwrap_or("only a running server shows it")),
    };
    (state, reason.to_owned())
}

/// Why the wire did not settle the step; `None` when it did.
fn unseen_on_wire<'e>(step: &Step, live: Look<'e>) -> Option<&'e str> {
    // Some rules never apply to a transport, which says nothing of a server that did not answer.
    let lost = live.outcome("server-discover-required").filter(|result| result.outcome == Outcome::Indeterminate);
    step.shown_by.iter().find_map(|id| match lost.or_else(|| live.outcome(id)) {
        Some(result) if matches!(result.outcome, Outcome::Pass | Outcome::NotApplicable) => None,
        Some(result) if result.outcome == Outcome::Fail => Some("the wire does not show which SDK release it runs"),
        Some(result) => Some(&*result.reason),
        None => Some("its rules did not run"),
    })
}

fn estimate(step: &Step, sites: usize) -> Hours {
    let low = sites.checked_sub(1).map_or(0.0, |further| step.effort.first + step.effort.further * further as f64);
    Hours { low, high: low * SPREAD }
}

impl std::iter::Sum for Hours {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, hours| Self { low: sum.low + hours.low, high: sum.high + hours.high })
    }
}

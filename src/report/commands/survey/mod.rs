//! The reports of `plan` and `deprecations`, which retell what a live server, its source or both have shown.

mod deprecations;
mod plan;

use crate::analyze::{Analysis, Era};
use crate::finding::RuleOutcome;
use crate::patch::Status;
use crate::planning::{Evidence, Look, Site};
use crate::report::{Conclusion, Report, Section};

/// How many sites are listed under one heading without `--verbose`.
const LISTED: usize = 10;

pub(crate) struct Survey {
    pub(crate) live: Option<Analysis>,
    pub(crate) source: Option<SourceSurvey>,
    pub(crate) verbose: bool,
}

/// What `patch` would say of a path.
pub(crate) struct SourceSurvey {
    pub(crate) report: Report,
    pub(crate) statuses: Vec<Status>,
    pub(crate) problems: Vec<String>,
}

impl Survey {
    fn evidence(&self) -> Evidence<'_> {
        let (live, source) = (self.live.as_ref(), self.source.as_ref());
        Evidence {
            live: live.map(|live| Look { findings: &live.findings, outcomes: &live.outcomes }),
            is_legacy: live.is_some_and(|live| live.era == Some(Era::Legacy)),
            features: live.map_or(&[], |live| &live.deprecations),
            source: source.map(|source| Look { findings: &source.report.findings, outcomes: &source.report.rules }),
            packages: source.map_or(&[], |source| &source.statuses),
        }
    }

    /// The `bridge` command, for a server that is legacy or that `patch` cannot move.
    fn bridge_advice(&self) -> Option<String> {
        if let Some(live) = &self.live {
            return live.bridge_advice();
        }
        let stays = self.evidence().packages.iter().any(|status| matches!(status, Status::Held | Status::Unsupported));
        stays.then(|| "Serve new clients from a server that does not move: mcp-migrate bridge -- START_COMMAND".into())
    }

    /// A report with everything that was found, for the command to add its sections to.
    fn report(&self, command: &'static str, schema: &'static str, conclusion: Conclusion, headline: String) -> Report {
        let names =
            self.source.iter().map(|source| &*source.report.target).chain(self.live.iter().map(|live| &*live.target));
        let errors = self.errors();
        let (conclusion, headline) = match errors.first() {
            Some(error) => (Conclusion::Unsettled, format!("INCOMPLETE: {error}\n{headline}")),
            None => (conclusion, headline),
        };
        let mut report = Report::new(command, schema, names.collect::<Vec<_>>().join(" and "), conclusion, headline);
        report.set("errors", errors);
        if let Some(SourceSurvey { report: source, .. }) = &self.source {
            (report.base, report.suppressions) = (source.base.clone(), source.suppressions.clone());
        }
        let evidence = self.evidence();
        for look in evidence.live.into_iter().chain(evidence.source) {
            report.findings.extend_from_slice(look.findings);
            report.rules.extend_from_slice(look.outcomes);
        }
        report.rules = RuleOutcome::merged(report.rules);
        Report { verbose: self.verbose, is_digest: true, ..report }
    }

    /// `first`, then the sites.
    fn listing(&self, title: String, first: impl IntoIterator<Item = String>, sites: &[Site]) -> Section {
        let shown = if self.verbose { sites.len() } else { sites.len().min(LISTED) };
        let more = (shown < sites.len()).then(|| format!("and {} more; --verbose lists them", sites.len() - shown));
        Section::Notes {
            title,
            lines: first.into_iter().chain(sites[..shown].iter().map(Site::to_string)).chain(more).collect(),
        }
    }

    fn errors(&self) -> Vec<&String> {
        let on_wire = self.live.iter().filter_map(|live| live.problem.as_ref());
        on_wire.chain(self.source.iter().flat_map(|source| &source.problems)).collect()
    }
}

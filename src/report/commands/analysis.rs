//! The report of `analyze` on one server.

use crate::analyze::Analysis;
use crate::finding::SPEC_TARGET;
use crate::report::{Report, Section};

impl Report {
    pub(crate) fn of_analysis(analysis: &Analysis) -> Self {
        let (target, headline) = (analysis.target.clone(), analysis.headline());
        let mut report = Self::new("analyze", "mcp-migrate/report/v1", target, analysis.verdict.into(), headline);
        report.set("verdict", analysis.verdict);
        report.set("era", analysis.era);
        report.set("transport", analysis.transcript.transport);
        report.set("spec_target", SPEC_TARGET);
        report.set("problem", &analysis.problem);
        report.findings.clone_from(&analysis.findings);
        report.rules.clone_from(&analysis.outcomes);
        report.sections.push(Section::Notes { title: "Next".to_owned(), lines: analysis.next_steps() });
        report
    }
}

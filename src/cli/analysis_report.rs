//! An analysis as a report.

use crate::analyze::{Analysis, Verdict};
use crate::finding::SPEC_TARGET;
use crate::report::{Report, Section, Tone};

pub(super) fn of(analysis: &Analysis, verbose: bool) -> Report {
    let tone = match analysis.verdict {
        Verdict::Ready => Tone::Good,
        Verdict::NotReady => Tone::Bad,
        Verdict::Incomplete | Verdict::Unreachable => Tone::Unsure,
    };
    let mut report =
        Report::new("analyze", "mcp-migrate/report/v1", analysis.target.clone(), tone, analysis.headline());
    report.set("verdict", analysis.verdict);
    report.set("era", analysis.era);
    report.set("transport", analysis.transcript.transport);
    report.set("spec_target", SPEC_TARGET);
    report.set("problem", &analysis.problem);
    report.findings.clone_from(&analysis.findings);
    report.rules.clone_from(&analysis.outcomes);
    let lines = analysis.next_steps();
    report.sections.extend((!lines.is_empty()).then(|| Section::Notes { title: "Next".to_owned(), lines }));
    report.verbose = verbose;
    report
}

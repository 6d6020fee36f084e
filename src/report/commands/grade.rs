//! The report of `grade-client`.

use crate::finding::{Outcome, SPEC_TARGET, Verdict, count};
use crate::grade::{Grade, Scenario};
use crate::report::{Report, Section};

impl Report {
    pub(crate) fn of_grade(grade: Grade, scenarios: &[Scenario]) -> Self {
        let headline = headline(&grade);
        let mut report =
            Self::new("grade-client", "mcp-migrate/report/v1", grade.target, grade.verdict.into(), headline);
        report.set("verdict", grade.verdict);
        report.set("era", grade.era);
        report.set("transport", grade.transport);
        report.set("problem", grade.problem);
        report.set("scenarios", scenarios);
        let lines = grade.notes.into_iter().map(str::to_owned).collect();
        report.sections.push(Section::Notes { title: "Not judged".to_owned(), lines });
        Self { findings: grade.findings, rules: grade.outcomes, ..report }
    }
}

fn headline(grade: &Grade) -> String {
    let blocking = grade.findings.iter().filter(|finding| finding.is_blocking()).count();
    let has_skipped = grade.outcomes.iter().any(|rule| rule.outcome == Outcome::Skipped);
    match grade.verdict {
        Verdict::Ready if has_skipped => format!("READY for {SPEC_TARGET}, in what the client exercised"),
        Verdict::Ready => format!("READY for {SPEC_TARGET}"),
        Verdict::NotReady => format!("NOT READY for {SPEC_TARGET}: {}", count(blocking, "breaking finding")),
        Verdict::Incomplete | Verdict::Unreachable => {
            format!("INCOMPLETE: {}", grade.problem.as_deref().unwrap_or_default())
        }
    }
}

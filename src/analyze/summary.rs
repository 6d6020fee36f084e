//! An analysis as a report: the verdict in one line, the era, and what to do next.

use super::evidence::NEEDS_CALLS;
use super::{Analysis, Era, Verdict};
use crate::finding::SPEC_TARGET;
use crate::report::{Report, Section, Tone};

impl Analysis {
    pub(crate) fn report(&self, verbose: bool) -> Report {
        let tone = match self.verdict {
            Verdict::Ready => Tone::Good,
            Verdict::NotReady => Tone::Bad,
            Verdict::Incomplete | Verdict::Unreachable => Tone::Unsure,
        };
        let mut report = Report::new("analyze", "mcp-migrate/report/v1", self.target.clone(), tone, self.headline());
        report.set("verdict", self.verdict);
        report.set("era", self.era);
        report.set("transport", self.transcript.transport);
        report.set("spec_target", SPEC_TARGET);
        report.set("problem", &self.problem);
        report.findings.clone_from(&self.findings);
        report.rules.clone_from(&self.outcomes);
        report.sections.extend(notes("Next", self.next_steps()));
        report.verbose = verbose;
        report
    }

    pub(crate) fn headline(&self) -> String {
        let problem = self.problem.as_deref().unwrap_or_default();
        let era = match self.era {
            Some(Era::Legacy) => " Era: legacy (old clients only).",
            Some(Era::Modern) => " Era: modern (new clients only).",
            Some(Era::Dual) => " Era: dual (old and new clients).",
            None => "",
        };
        let breaking = self.findings.iter().filter(|finding| finding.is_blocking()).count();
        let others = self.findings.len() - breaking;
        match self.verdict {
            Verdict::Unreachable => format!("UNREACHABLE: {problem}"),
            Verdict::Incomplete => format!("INCOMPLETE: {problem}{era}"),
            Verdict::Ready if others == 0 => format!("READY for {SPEC_TARGET}.{era}"),
            Verdict::Ready => {
                format!("READY for {SPEC_TARGET}, with {}.{era}", findings(others, "non-blocking "))
            }
            Verdict::NotReady => format!("NOT READY for {SPEC_TARGET}: {}.{era}", findings(breaking, "breaking ")),
        }
    }

    fn next_steps(&self) -> Vec<String> {
        let step = match (self.verdict, self.era) {
            (Verdict::NotReady, Some(Era::Legacy)) => {
                "Run `mcp-migrate patch DIR` on the server's source to see the migration, then analyze it again. \
                 Most rules can run only once it speaks 2026-07-28."
            }
            (Verdict::NotReady, _) => {
                "Fix the breaking findings and run again. `mcp-migrate rules ID` explains each rule."
            }
            (Verdict::Ready, _) if self.outcomes.iter().any(|rule| rule.reason == NEEDS_CALLS) => {
                "No real tool was called, and one that calls back to the client fails only when it is. \
                 To try yours, add --allow-mutating-probes and --calls FILE."
            }
            _ => return Vec::new(),
        };
        vec![step.to_owned()]
    }
}

fn notes(title: &str, lines: Vec<String>) -> Option<Section> {
    (!lines.is_empty()).then(|| Section::Notes { title: title.to_owned(), lines })
}

fn findings(count: usize, kind: &str) -> String {
    format!("{count} {kind}finding{}", if count == 1 { "" } else { "s" })
}

//! An analysis in words: the verdict in one line, the era, and what to do next.

use super::evidence::NEEDS_CALLS;
use super::{Analysis, Era, Verdict};
use crate::finding::{SPEC_TARGET, count, shell_word};
use crate::transcript::Transport;

impl Analysis {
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
                format!("READY for {SPEC_TARGET}, with {}.{era}", count(others, "non-blocking finding"))
            }
            Verdict::NotReady => format!("NOT READY for {SPEC_TARGET}: {}.{era}", count(breaking, "breaking finding")),
        }
    }

    pub(crate) fn next_steps(&self) -> Vec<String> {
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
        std::iter::once(step.to_owned()).chain(self.bridge_advice()).collect()
    }

    /// For a legacy server, the command that serves new clients with no change to it.
    pub(crate) fn bridge_advice(&self) -> Option<String> {
        if self.era != Some(Era::Legacy) {
            return None;
        }
        let server = match self.transcript.transport {
            Transport::Stdio => format!("-- {}", self.target),
            Transport::Http => format!("--listen 8080 --url {}", shell_word(&self.target)),
        };
        Some(format!("If it cannot be changed, serve new clients through a bridge: mcp-migrate bridge {server}"))
    }
}

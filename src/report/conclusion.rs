//! What a run concluded, and the exit code that follows from it.

use super::Report;
use crate::finding::{Finding, Verdict};

/// The verdict of any command. The order is from best to worst, so `max` joins two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conclusion {
    Clear,
    /// Nothing failed, and something needs a person's attention.
    Caution,
    /// Something is wrong. Whether that fails the run is for the user's gate to say.
    Faulty,
    /// The run could not answer its question, so the absence of a finding means nothing.
    Unsettled,
}

/// How a command ended. An error is [`Exit::NoVerdict`] too. The order is from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Passed = 0,
    Failed = 1,
    NoVerdict = 2,
}

impl From<Verdict> for Conclusion {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Ready => Self::Clear,
            Verdict::NotReady => Self::Faulty,
            Verdict::Incomplete | Verdict::Unreachable => Self::Unsettled,
        }
    }
}

impl Report {
    pub(crate) fn is_settled(&self) -> bool {
        self.conclusion != Conclusion::Unsettled
    }

    /// The exit code, given which findings fail the user's gate. No gate can pass a run that is not settled.
    pub(crate) fn exit(&self, fails_the_gate: impl Fn(&Finding) -> bool) -> Exit {
        if !self.is_settled() {
            return Exit::NoVerdict;
        }
        if self.findings.iter().any(fails_the_gate) { Exit::Failed } else { Exit::Passed }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::tests::sample;

    #[test]
    fn the_gate_decides_only_for_a_settled_run() {
        let exits = |conclusion| {
            let report = Report { conclusion, ..sample() };
            [report.exit(Finding::is_blocking), report.exit(|_| false)]
        };
        assert_eq!(exits(Conclusion::Faulty), [Exit::Failed, Exit::Passed]);
        assert_eq!(exits(Conclusion::Unsettled), [Exit::NoVerdict; 2]);
    }
}

//! The analyses of many servers, and the one verdict that they add up to.

use serde::Serialize;

use super::{Analysis, Era, Verdict};
use crate::finding::{Finding, RuleOutcome};
use crate::transcript::Transport;

pub(crate) struct Fleet {
    pub(crate) members: Vec<Member>,
    /// The names of the servers that are switched off in their list.
    pub(crate) disabled: Vec<String>,
}

/// What became of one server.
#[derive(Serialize)]
pub(crate) struct Member {
    pub(crate) name: String,
    target: Option<String>,
    pub(crate) transport: Option<Transport>,
    pub(crate) verdict: Verdict,
    pub(crate) era: Option<Era>,
    pub(crate) problem: Option<String>,
    pub(crate) breaking: usize,
    #[serde(serialize_with = "length")]
    pub(crate) findings: Vec<Finding>,
    pub(crate) rules: Vec<RuleOutcome>,
}

fn length<S: serde::Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    findings.len().serialize(serializer)
}

impl Member {
    pub(crate) fn probed(name: String, mut analysis: Analysis) -> Self {
        analysis.findings.iter_mut().for_each(|finding| finding.server = Some(name.clone()));
        Self {
            name,
            target: Some(analysis.target),
            transport: Some(analysis.transcript.transport),
            verdict: analysis.verdict,
            era: analysis.era,
            problem: analysis.problem,
            breaking: analysis.findings.iter().filter(|finding| finding.is_blocking()).count(),
            findings: analysis.findings,
            rules: analysis.outcomes,
        }
    }

    /// A server whose entry does not say how to reach it.
    pub(crate) fn unusable(name: String, problem: String) -> Self {
        Self {
            name,
            target: None,
            transport: None,
            verdict: Verdict::Unreachable,
            era: None,
            problem: Some(problem),
            breaking: 0,
            findings: Vec::new(),
            rules: Vec::new(),
        }
    }
}

impl Fleet {
    /// The worst of the servers' verdicts.
    pub(crate) fn verdict(&self) -> Verdict {
        if self.having(Verdict::Unreachable) == self.members.len() {
            return Verdict::Unreachable;
        }
        if self.settled().count() < self.members.len() {
            return Verdict::Incomplete;
        }
        if self.having(Verdict::NotReady) > 0 { Verdict::NotReady } else { Verdict::Ready }
    }

    pub(crate) fn having(&self, verdict: Verdict) -> usize {
        self.members.iter().filter(|member| member.verdict == verdict).count()
    }

    pub(crate) fn settled(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.verdict.is_settled())
    }
}

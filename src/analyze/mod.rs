//! Judges a live server. The runner sends the probes and records the evidence; each rule is a pure
//! function of that evidence; the verdict follows from the rules.

mod authorization;
mod check;
mod comparison;
mod deprecation;
mod evidence;
mod fleet;
mod listing;
mod probe;
mod rules;
mod runner;
mod summary;
mod traffic;
mod verdict;

use url::Url;

pub(crate) use deprecation::{FeatureUse, Usage};
pub(crate) use fleet::{Fleet, Member};

pub(crate) use crate::finding::{Era, Verdict};
use crate::finding::{Finding, Redactor, Rule, RuleOutcome, Selection};
use crate::protocol::Call;
use crate::transcript::{Exchange, Transcript};
use crate::transport::{MAX_PAGES, Target, Timeouts, add_url_secrets};

/// How many of the given calls are used. Each is sent several times.
pub(crate) const MAX_CALLS: usize = 50;

#[derive(Clone)]
pub(crate) struct Options {
    pub(crate) timeouts: Timeouts,
    pub(crate) selection: Selection,
    pub(crate) allow_resource_read: bool,
    pub(crate) allow_mutating_probes: bool,
    /// Sent only with `allow_mutating_probes`.
    pub(crate) calls: Vec<Call>,
    /// Also run the rules that go beyond the specification.
    pub(crate) advice: bool,
    pub(crate) max_pages: usize,
    /// The hosts, beyond the server's own origin, from which OAuth metadata may be fetched.
    pub(crate) auth_hosts: Vec<String>,
    pub(crate) others: Others,
}

/// What settles the requirements that one user and one copy of the server cannot. It holds secrets.
#[derive(Clone, Default)]
pub(crate) struct Others {
    /// The `Authorization` value for a token that was issued for another resource.
    pub(crate) wrong_audience: Option<String>,
    /// The `Authorization` value of another user.
    pub(crate) second_user: Option<String>,
    pub(crate) replica: Option<Url>,
    pub(crate) second_process: bool,
}

impl Others {
    fn add_secrets(&self, redactor: &mut Redactor) {
        let authorizations = self.wrong_audience.iter().chain(&self.second_user);
        authorizations.filter_map(|value| value.split(' ').next_back()).for_each(|token| redactor.add(token));
        self.replica.iter().for_each(|url| add_url_secrets(redactor, url));
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeouts: Timeouts::default(),
            selection: Selection::default(),
            allow_resource_read: false,
            allow_mutating_probes: false,
            calls: Vec::new(),
            advice: false,
            max_pages: MAX_PAGES,
            auth_hosts: Vec::new(),
            others: Others::default(),
        }
    }
}

/// Everything here is free of secrets, except the transcript.
pub(crate) struct Analysis {
    pub(crate) target: String,
    pub(crate) verdict: Verdict,
    pub(crate) era: Option<Era>,
    /// When there is no verdict: the cause and the remedy.
    pub(crate) problem: Option<String>,
    /// The most severe first.
    pub(crate) findings: Vec<Finding>,
    pub(crate) outcomes: Vec<RuleOutcome>,
    /// One entry for each deprecated feature, whatever rules were selected.
    pub(crate) deprecations: Vec<FeatureUse>,
    pub(crate) transcript: Transcript,
    /// The last lines of the server's own output. For our stderr only, never for a report.
    pub(crate) server_log: Vec<String>,
    asides: Vec<Exchange>,
    redactor: Redactor,
}

/// Every rule that `analyze` can report.
pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    rules::all().map(|check| check.rule)
}

/// Probes `target`, starting and stopping it if it has a command. Failures are part of the result.
pub(crate) async fn run(target: &Target, options: &Options) -> Analysis {
    let (evidence, server_log) = runner::gather(target, options).await;
    let (label, mut redactor) = (target.label(), target.redactor());
    options.others.add_secrets(&mut redactor);
    let (mut findings, mut outcomes) = (Vec::new(), Vec::new());
    for check in rules::all().filter(|check| options.selection.includes(check.rule)) {
        let (mut outcome, found) = check.run(&evidence, options, &label);
        outcome.reason = redactor.scrub(&outcome.reason);
        outcomes.push(outcome);
        findings.extend(found.into_iter().map(|finding| finding.redacted(&redactor)));
    }
    findings.sort_by_key(|finding| std::cmp::Reverse((finding.is_blocking(), finding.severity)));
    let (verdict, problem) = verdict::decide(&evidence, &findings, options);
    Analysis {
        target: label,
        verdict,
        era: evidence.era(),
        problem: problem.map(|problem| redactor.scrub(&problem)),
        findings,
        outcomes,
        deprecations: deprecation::survey(&evidence),
        transcript: evidence.transcript,
        asides: evidence.asides,
        server_log: traffic::last_lines(&server_log, &redactor),
        redactor,
    }
}

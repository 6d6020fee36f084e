//! From a finished recording to findings, outcomes and a verdict.

use std::cmp::Reverse;
use std::process::ExitStatus;
use std::time::Duration;

use url::Url;

use super::Recorder;
use super::judge::{self, Judgement};
use super::rules::turn::{is_legacy_opening, is_modern, quote};
use super::rules::{CHECKS, Check, NO_LEGACY_TRAFFIC, legacy_cause, unsettled};
use crate::finding::{Era, Finding, Outcome, Redactor, RuleOutcome, Selection, Verdict, count};
use crate::process::{Launch, describe_exit};
use crate::protocol::meta;
use crate::transcript::{Headers, Transport};
use crate::transport::{Endpoint, Target};

/// How the run came to its end.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ending {
    /// The client is not ours to watch, and serving is over.
    Served,
    Exited(Option<ExitStatus>),
    TimedOut(Duration),
    /// We were stopped before the client had finished.
    Interrupted,
}

/// Everything here is free of secrets.
pub(crate) struct Grade {
    pub(crate) target: String,
    pub(crate) transport: Transport,
    pub(crate) verdict: Verdict,
    pub(crate) era: Option<Era>,
    /// When there is no verdict: the cause and the remedy.
    pub(crate) problem: Option<String>,
    /// The most severe first.
    pub(crate) findings: Vec<Finding>,
    pub(crate) outcomes: Vec<RuleOutcome>,
    pub(crate) notes: Vec<&'static str>,
}

impl Recorder {
    /// Knows the secrets in the client's command, and those that it has sent.
    pub(crate) fn redactor(&self, launch: Option<&Launch>) -> Redactor {
        let url = self.server.origin.as_deref().and_then(|origin| Url::parse(origin).ok());
        let (headers, launch) = (Headers(self.credentials.iter().cloned().collect()), launch.cloned());
        match url {
            Some(url) => Target::Http(Endpoint { headers, launch, ..Endpoint::new(url) }).redactor(),
            None => Target::Stdio(launch.unwrap_or_default()).redactor(),
        }
    }

    /// `launch` is the client's command, if we started it.
    pub(crate) fn grade(&self, launch: Option<&Launch>, ending: Ending, selection: &Selection) -> Grade {
        let redactor = self.redactor(launch);
        let target =
            redactor.scrub(&launch.map_or_else(|| self.client_name(), |launch| launch.masked_command_line(&redactor)));
        let legacy_cause = legacy_cause(&self.transcript);
        let (mut findings, mut outcomes) = (Vec::new(), Vec::new());
        for check in CHECKS.iter().filter(|check| selection.includes(&check.rule)) {
            let (outcome, reason) = match &legacy_cause {
                Some(cause) if check.rule == NO_LEGACY_TRAFFIC.rule => {
                    findings.push(Finding::live(&check.rule, &target, cause));
                    (Outcome::Fail, cause.clone())
                }
                Some(_) => (Outcome::Skipped, "The client does not speak 2026-07-28.".to_owned()),
                None => self.apply(check, &target, &mut findings),
            };
            outcomes.push(RuleOutcome::new(&check.rule, outcome, redactor.scrub(&reason)));
        }
        let listed = unsettled::ALL.iter().filter(|unsettled| selection.includes(&unsettled.rule));
        outcomes.extend(listed.map(|unsettled| unsettled.outcome(self.transcript.transport)));
        let mut findings: Vec<_> = findings.into_iter().map(|finding| finding.redacted(&redactor)).collect();
        findings.sort_by_key(|finding| Reverse((finding.is_blocking(), finding.severity)));
        // A fault that was seen is a verdict, and is usually why the client then failed or looped.
        let (verdict, problem) = match self.problem(ending, &outcomes) {
            _ if findings.iter().any(Finding::is_blocking) => (Verdict::NotReady, None),
            None => (Verdict::Ready, None),
            Some(problem) => (Verdict::Incomplete, Some(redactor.scrub(&problem))),
        };
        let era = legacy_cause.map(|_| Era::Legacy).or_else(|| self.era());
        let notes = self.strays.iter().copied().collect();
        Grade { target, transport: self.transcript.transport, verdict, era, problem, findings, outcomes, notes }
    }

    fn apply(&self, check: &'static Check, target: &str, findings: &mut Vec<Finding>) -> (Outcome, String) {
        match judge::judge(check, self.transcript.transport, &self.transcript.exchanges) {
            Judgement::NotApplicable => (Outcome::NotApplicable, "It is about HTTP.".to_owned()),
            Judgement::Unexercised => (Outcome::Skipped, check.exercise.to_owned()),
            Judgement::Passed(times) => (Outcome::Pass, format!("Seen in {}.", count(times, "message"))),
            Judgement::Failed(faults) => {
                findings.extend(faults.iter().map(|(fault, seen)| judge::finding(&check.rule, target, fault, seen)));
                (Outcome::Fail, faults.first().map(|(fault, _)| fault.message.clone()).unwrap_or_default())
            }
        }
    }

    fn problem(&self, ending: Ending, outcomes: &[RuleOutcome]) -> Option<String> {
        if let Some(loss) = &self.loss {
            return Some(format!("not everything could be judged, because {loss}."));
        }
        let sent_nothing = !self.transcript.exchanges.iter().any(|exchange| exchange.sent.is_request());
        let may_fail = self.server.scenarios.iter().any(|scenario| scenario.may_stop_the_client());
        let judged = |outcome: &RuleOutcome| matches!(outcome.outcome, Outcome::Pass | Outcome::Fail);
        Some(match ending {
            Ending::Interrupted => "the grader was stopped before the client had finished.".to_owned(),
            Ending::TimedOut(limit) => format!(
                "the client was still running after {}. Raise --timeout, or use --listen for one that stays open.",
                humantime::format_duration(limit)
            ),
            Ending::Exited(status) if sent_nothing => format!(
                "the client {} without sending a request. Check that it connects to the URL in its last argument.",
                describe_exit(status)
            ),
            Ending::Served if sent_nothing => "no client sent a request.".to_owned(),
            Ending::Exited(status) if !may_fail && !status.is_some_and(|status| status.success()) => {
                let last = self.transcript.exchanges.iter().rfind(|exchange| exchange.sent.is_request())?;
                let (how, request, answer) = (describe_exit(status), quote(last.method()), last.summary());
                format!("the client {how}, which no finding explains. Its last request, {request}, gave {answer}.")
            }
            _ if !outcomes.iter().any(judged) => "the client exercised none of the selected rules.".to_owned(),
            _ => return None,
        })
    }

    /// A client shows that it has both eras only when a scenario, or a fault, makes it use the old one.
    fn era(&self) -> Option<Era> {
        let exchanges = &self.transcript.exchanges;
        exchanges.iter().find(|exchange| is_modern(&exchange.sent))?;
        let opens_in_the_old_way = exchanges.iter().any(|it| is_legacy_opening(it) && !is_modern(&it.sent));
        Some(if opens_in_the_old_way { Era::Dual } else { Era::Modern })
    }

    fn client_name(&self) -> String {
        let mut params = self.transcript.exchanges.iter().map(|exchange| exchange.sent.params());
        let name =
            params.find_map(|it| it["_meta"][meta::CLIENT_INFO]["name"].as_str().or(it["clientInfo"]["name"].as_str()));
        name.map_or("an unnamed client".to_owned(), |name| quote(name).replace('`', ""))
    }
}

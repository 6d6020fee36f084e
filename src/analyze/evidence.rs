//! All that a run learnt, and the questions that rules and probes ask of it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::authorization::Authorization;
use super::check::Unjudged;
use super::comparison::Comparison;
use super::probe::{Probe, Tier, step};
use crate::finding::Era;
use crate::protocol::json::members;
use crate::protocol::message::{self, Kind};
use crate::protocol::{Call, List, REVISION, TASKS_EXTENSION, answers, header, meta, method};
use crate::transcript::{Exchange, Loss, Sent, Transcript, Transport};

/// A list larger than this is not fetched over and over as the probes' ordinary request.
const SMALL_REPLY: usize = 128 * 1024;

const NEEDS_READ: &str = "needs --allow-resource-read";
const NEEDS_MUTATION: &str = "needs --allow-mutating-probes";
pub(super) const NEEDS_CALLS: &str = "needs --allow-mutating-probes and --calls FILE";

/// Something that was asked and not answered. Any gap rules out READY.
pub(super) struct Gap {
    pub(super) label: &'static str,
    pub(super) loss: Loss,
}

impl From<&Gap> for Unjudged {
    fn from(gap: &Gap) -> Self {
        Self::Indeterminate(format!("{} was lost: {}", gap.label, gap.loss))
    }
}

/// Where an HTTP server is, as far as rules care.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub(super) loopback: bool,
    pub(super) tls: bool,
}

pub(super) struct Evidence {
    pub(super) transcript: Transcript,
    pub(super) site: Site,
    pub(super) may_read: bool,
    pub(super) may_mutate: bool,
    /// Empty unless they may be sent.
    pub(super) calls: Vec<Call>,
    /// The labels of the probes that had their turn, whether or not they had anything to send.
    pub(super) tried: BTreeSet<&'static str>,
    pub(super) gaps: Vec<Gap>,
    /// Whether the run stopped early because of its gaps.
    pub(super) halted: bool,
    /// Whether the first stdio process to be asked exited when its input closed.
    pub(super) exited_on_eof: Option<bool>,
    pub(super) authorization: Option<Authorization>,
    pub(super) second_user: Option<Comparison>,
    pub(super) replica: Option<Comparison>,
    /// The traffic behind the three above, which is not the server's ordinary traffic.
    pub(super) asides: Vec<Exchange>,
    /// The first of those requests that was lost.
    pub(super) aside_gap: Option<Gap>,
}

impl Evidence {
    pub(super) fn is_http(&self) -> bool {
        self.transcript.transport == Transport::Http
    }

    pub(super) fn allows(&self, tier: Tier) -> Result<(), Unjudged> {
        match tier {
            Tier::Reads if !self.may_read => Err(Unjudged::Skipped(NEEDS_READ)),
            Tier::Mutates if !self.may_mutate => Err(Unjudged::Skipped(NEEDS_MUTATION)),
            _ => Ok(()),
        }
    }

    pub(super) fn require_no_gaps(&self) -> Result<(), Unjudged> {
        self.gaps.last().map_or(Ok(()), |gap| Err(gap.into()))
    }

    /// The exchanges of one step, unless one was lost or the run halted before it.
    pub(super) fn step(&self, label: &str) -> Result<Vec<&Exchange>, Unjudged> {
        if let Some(gap) = self.gaps.iter().find(|gap| gap.label == label) {
            return Err(gap.into());
        }
        let exchanges: Vec<_> = self.transcript.labelled(label).collect();
        if exchanges.is_empty() && self.halted && !self.tried.contains(label) {
            self.require_no_gaps()?;
        }
        Ok(exchanges)
    }

    pub(super) fn answers(&self, probe: &Probe) -> Result<Vec<&Exchange>, Unjudged> {
        self.allows(probe.tier)?;
        self.step(probe.label)
    }

    /// The answers to those of `probes` that the user allowed.
    pub(super) fn all_answers(&self, probes: &[&Probe]) -> Result<Vec<&Exchange>, Unjudged> {
        let mut answers = Vec::new();
        for probe in probes.iter().filter(|probe| self.allows(probe.tier).is_ok()) {
            answers.extend(self.step(probe.label)?);
        }
        Ok(answers)
    }

    /// The last attempt, since a lost one is tried again.
    pub(super) fn discover(&self) -> Option<&Exchange> {
        self.transcript.labelled(step::DISCOVER).last()
    }

    pub(super) fn initialize(&self) -> Option<&Exchange> {
        self.transcript.labelled(step::INITIALIZE).last()
    }

    /// Whether anything at all answered in MCP.
    pub(super) fn was_answered(&self) -> bool {
        self.transcript.exchanges.iter().any(|exchange| exchange.reply.response().is_some())
            || self.uses_old_sse_transport()
    }

    pub(super) fn speaks_modern(&self) -> bool {
        let discovered = self.discover().and_then(Exchange::result).is_some_and(|result| {
            match result["supportedVersions"].as_array() {
                Some(versions) if !versions.is_empty() => versions.iter().any(|version| version == REVISION),
                _ => result.get("resultType").is_some(),
            }
        });
        let mut trials = self.transcript.labelled(step::TRIAL_LIST).filter_map(Exchange::result);
        discovered || trials.any(|result| result.get("resultType").is_some())
    }

    pub(super) fn serves_old_clients(&self) -> bool {
        let result = self.initialize().and_then(Exchange::result);
        result.is_some_and(|result| match result["protocolVersion"].as_str() {
            Some(version) => version < REVISION || !self.speaks_modern(),
            None => result["capabilities"].is_object(),
        })
    }

    pub(super) fn era(&self) -> Option<Era> {
        match (self.speaks_modern(), self.serves_old_clients()) {
            (true, true) => Some(Era::Dual),
            (true, false) => self.is_dual().is_ok().then_some(Era::Modern),
            (false, true) => self.gaps.iter().all(|gap| gap.label != step::DISCOVER).then_some(Era::Legacy),
            (false, false) => self.uses_old_sse_transport().then_some(Era::Legacy),
        }
    }

    /// For the rules that give leeway to a server that also has old clients.
    pub(super) fn is_dual(&self) -> Result<bool, Unjudged> {
        self.step(step::INITIALIZE).map(|_| self.serves_old_clients())
    }

    pub(super) fn uses_old_sse_transport(&self) -> bool {
        self.transcript.exchanges.iter().any(|exchange| exchange.reply.is_old_sse_transport())
    }

    /// What the server declares to new clients, or to old ones if those are all that it serves.
    pub(super) fn capabilities(&self) -> &Value {
        let greeting = if self.speaks_modern() { self.discover() } else { self.initialize() };
        greeting.and_then(Exchange::result).map_or(&Value::Null, |result| &result["capabilities"])
    }

    pub(super) fn declares(&self, capability: &str) -> bool {
        self.capabilities()[capability].is_object()
    }

    pub(super) fn declares_tasks(&self) -> bool {
        self.capabilities()["extensions"].get(TASKS_EXTENSION).is_some()
    }

    /// The lists, templates aside, whose changes the server promises to announce.
    pub(super) fn announced_lists(&self) -> Vec<List> {
        let announced = |list: &List| self.capabilities()[list.capability()]["listChanged"] == true;
        [List::Tools, List::Prompts, List::Resources].into_iter().filter(announced).collect()
    }

    /// A request that the server is known to serve, for a probe to change one thing in.
    pub(super) fn ordinary(&self) -> Sent {
        let served = self.transcript.labelled(step::FIRST_LISTING).filter(|page| page.result().is_some());
        let mut small = served.filter(|page| page.reply.bytes <= SMALL_REPLY || self.discover_failed());
        Sent::modern(&Call::bare(small.next().map_or(method::DISCOVER, Exchange::method)))
    }

    fn discover_failed(&self) -> bool {
        self.discover().and_then(Exchange::result).is_none()
    }

    /// `call` from a client that can do everything that the server might ask of it.
    pub(super) fn capable(&self, call: &Call) -> Sent {
        let mut capabilities = answers::all_capabilities();
        if self.declares_tasks() {
            capabilities["extensions"] = json!({TASKS_EXTENSION: {}});
        }
        Sent::modern(call).declaring(capabilities).mirroring(self.items_so_far(List::Tools))
    }

    /// The given calls with their first answers, or why there are none.
    pub(super) fn given(&self) -> Result<Vec<(&Call, &Exchange)>, Unjudged> {
        if self.calls.is_empty() {
            return Err(Unjudged::Skipped(NEEDS_CALLS));
        }
        Ok(self.calls.iter().zip(self.step(step::GIVEN_CALL)?).collect())
    }

    /// The same, for building probes: none if they were not all answered.
    pub(super) fn given_so_far(&self) -> impl Iterator<Item = (&Call, &Exchange)> {
        self.given().unwrap_or_default().into_iter()
    }

    /// The exchanges that the revision governs. A dual-era server may answer any other in the old way.
    pub(super) fn modern_traffic(&self) -> impl Iterator<Item = &Exchange> {
        let is_modern = |version: Option<&str>| version.is_some_and(|version| version >= REVISION);
        self.transcript.exchanges.iter().filter(move |Exchange { sent, reply, .. }| {
            sent.is_request()
                && sent.method() != method::INITIALIZE
                && is_modern(sent.meta()[meta::PROTOCOL_VERSION].as_str())
                && (!self.is_http() || is_modern(sent.headers.get(header::PROTOCOL_VERSION)))
                && sent.headers.get("Origin").is_none()
                && (reply.loss().is_none() || reply.status.is_none_or(|status| status == 200))
        })
    }

    /// Each result in modern traffic, with the exchange that it ends.
    pub(super) fn results(&self) -> impl Iterator<Item = (&Exchange, &Value)> {
        self.modern_traffic().filter_map(|exchange| Some((exchange, exchange.result()?)))
    }

    /// Each message of one kind in modern traffic, with the exchange during which it arrived.
    pub(super) fn messages(&self, kind: Kind) -> impl Iterator<Item = (&Exchange, &Value)> {
        let all = self.modern_traffic().flat_map(|exchange| exchange.reply.messages.iter().map(move |m| (exchange, m)));
        all.filter(move |(_, message)| message::kind(message) == Some(kind))
    }

    /// Each request for input that a result carried, with its exchange.
    pub(super) fn input_requests(&self) -> impl Iterator<Item = (&Exchange, &Value)> {
        self.results().flat_map(|(exchange, result)| members(&result["inputRequests"]).map(move |(_, r)| (exchange, r)))
    }
}

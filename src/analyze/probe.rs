//! A probe as data: what to send, when and how. Rules declare probes, and the runner sends them.

use serde_json::Value;

use super::evidence::Evidence;
use crate::protocol::Call;
use crate::transcript::{Loss, Sent};

/// A name that no server has, for a tool, prompt, task or cursor.
pub(super) const INVENTED: &str = "mcp-migrate-no-such-name";
pub(super) const INVENTED_URI: &str = "mcp-migrate://no-such-host/no-such-resource";
pub(super) const INVENTED_VERSION: &str = "2099-01-01";

/// The labels of what the runner sends of its own accord, for every rule to read.
pub(super) mod step {
    pub(crate) const DISCOVER: &str = "`server/discover`";
    pub(crate) const TRIAL_LIST: &str = "a list after `server/discover` failed";
    pub(crate) const FIRST_LISTING: &str = "the first listing";
    pub(crate) const LATER_LISTING: &str = "a later listing on the same connection";
    pub(crate) const LISTING_AFTER_CALLS: &str = "the listing after the given calls";
    pub(crate) const SECOND_CONNECTION: &str = "the listing on a second connection";
    pub(crate) const SECOND_CONNECTION_AGAIN: &str = "a repeated listing on the second connection";
    pub(crate) const THIRD_CONNECTION: &str = "the listing on a third connection";
    pub(crate) const BACK_ON_FIRST: &str = "the listing back on the first connection";
    pub(crate) const WIDE_LISTEN: &str = "`subscriptions/listen`";
    pub(crate) const NARROW_LISTEN: &str = "a second, narrower `subscriptions/listen`";
    pub(crate) const BESIDE_LISTEN: &str = "an ordinary request while a subscription is open";
    pub(crate) const REPEATED_LISTEN: &str = "`subscriptions/listen` in a new process";
    pub(crate) const WATCHING_LISTEN: &str = "the `subscriptions/listen` that stays open during the given calls";
    pub(crate) const CANCELLATION: &str = "the cancellation of a subscription";
    pub(crate) const AFTER_CANCELLATION: &str = "what came for the subscription after it was cancelled";
    pub(crate) const GIVEN_CALL: &str = "a given call";
    pub(crate) const RETRY: &str = "the retry of a given call, with its input";
    pub(crate) const FIRST_ROUND: &str = "a given call, to be asked for input afresh";
    pub(crate) const SPLIT_CALL: &str = "a given call on a connection of its own";
    pub(crate) const JOINED_CALL: &str = "a given call, after the others on one connection";
    pub(crate) const HEALTH: &str = "an ordinary request between probes";
    pub(crate) const SHUTDOWN: &str = "the end of the server's input";
    pub(crate) const INITIALIZE: &str = "an old client's `initialize`";
    pub(crate) const LEGACY: &str = "an old client's session";
    pub(crate) const LEGACY_LISTING: &str = "an old client's listing";
    pub(crate) const AFTER_INITIALIZE: &str = "a refused list, again after `initialize`";
}

/// When a probe is sent. Within a phase, probes go in the order of the registry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// Straight after `server/discover`, before a stdio process has settled on an era.
    Opening,
    /// After the lists.
    Main,
    /// After the given calls.
    Calls,
    /// On a process that has done its other work, since these might upset it.
    Last,
    /// At the very end, whatever the era, and even if nothing has answered in MCP.
    AnyEra,
}

/// What the user must have allowed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tier {
    ReadOnly,
    /// Reads a resource, or renders a real prompt.
    Reads,
    /// Calls a tool.
    Mutates,
}

#[derive(Clone, Copy)]
pub(super) enum Delivery {
    Plain,
    /// With header names in lower case, on a connection of its own.
    LowerCase,
    /// All the probe's requests at once.
    Together,
    /// It may get no answer. On stdio, an ordinary request follows to show when none is coming.
    Unanswerable,
    /// Only the head of the reply and its first event are read.
    Peek,
    /// The request should ask for input; the probe proper is this retry of it.
    Retry(fn(&Call, &Value) -> Option<Call>),
}

pub(super) struct Probe {
    /// Unique, and worded to stand before "gave …" in a finding.
    pub(super) label: &'static str,
    /// The requests, from what is known by then; none if there is nothing to try.
    pub(super) build: fn(&Evidence) -> Vec<Sent>,
    pub(super) phase: Phase,
    pub(super) tier: Tier,
    pub(super) delivery: Delivery,
    /// Losses that are an answer for the rule to judge, rather than a gap in the run.
    pub(super) expects: fn(&Loss) -> bool,
}

impl Probe {
    pub(super) const fn new(label: &'static str, build: fn(&Evidence) -> Vec<Sent>) -> Self {
        Self { label, build, phase: Phase::Main, tier: Tier::ReadOnly, delivery: Delivery::Plain, expects: |_| false }
    }

    /// A probe that calls tools, and so comes after the given calls.
    pub(super) const fn calling(label: &'static str, build: fn(&Evidence) -> Vec<Sent>) -> Self {
        Self { tier: Tier::Mutates, phase: Phase::Calls, ..Self::new(label, build) }
    }

    pub(super) const fn reading(label: &'static str, build: fn(&Evidence) -> Vec<Sent>) -> Self {
        Self { tier: Tier::Reads, ..Self::new(label, build) }
    }

    pub(super) const fn during(self, phase: Phase) -> Self {
        Self { phase, ..self }
    }

    pub(super) const fn delivered(self, delivery: Delivery) -> Self {
        Self { delivery, ..self }
    }

    pub(super) const fn expecting(self, expects: fn(&Loss) -> bool) -> Self {
        Self { expects, ..self }
    }
}

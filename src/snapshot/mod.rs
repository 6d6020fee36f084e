//! What a server shows its clients, recorded so that it can be compared with what it shows later.

mod compare;
mod file;
mod invent;
mod observe;
pub(crate) mod rules;
mod scrub;
mod varying;
mod watch;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use compare::{Comparison, Difference, Likeness, compare, name_clients, name_wires};
pub(crate) use observe::{Observer, Script};
pub(crate) use scrub::{PROJECT, Scrubber};

use crate::protocol::{Call, List};
use crate::transport::{ClientError, Dialect, Target};

/// A server before its migration.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Snapshot {
    /// `None` if it refused `initialize`.
    pub(crate) old_client: Option<View>,
    /// `None` if it did not speak 2026-07-28.
    pub(crate) new_client: Option<View>,
}

impl Snapshot {
    /// What `client` is owed: what it got before, and for a new client otherwise what old ones got.
    fn owed_to(&self, client: Dialect) -> Option<&View> {
        match client {
            Dialect::Modern => self.new_client.as_ref().or(self.old_client.as_ref()),
            Dialect::Legacy | Dialect::Fallback => self.old_client.as_ref(),
        }
    }

    /// The clients that were served.
    pub(crate) fn clients(&self) -> Vec<Dialect> {
        let served = [(Dialect::Legacy, &self.old_client), (Dialect::Modern, &self.new_client)];
        served.into_iter().filter(|(_, view)| view.is_some()).map(|(client, _)| client).collect()
    }

    /// The logs and announced changes that the recorded calls caused.
    pub(crate) fn notifications(&self) -> Option<BTreeSet<String>> {
        self.owed_to(Dialect::Modern)?.notifications.clone()
    }

    /// The recorded calls, to send again. One in which a secret was masked is sent only if it is among `given`.
    pub(crate) fn calls_with(&self, mut given: Vec<Call>, scrubber: &Scrubber) -> Vec<Call> {
        let mut calls = Vec::new();
        for Replay { request, .. } in self.owed_to(Dialect::Modern).into_iter().flat_map(|view| &view.calls) {
            match given.iter().position(|call| scrubber.recorded(call) == scrubber.recorded(request)) {
                Some(index) => calls.push(given.remove(index)),
                None if scrub::holds_mask(&request.params) => {}
                None => calls.push(request.clone()),
            }
        }
        calls.into_iter().chain(given).collect()
    }
}

/// What one client saw in one run of a server. It holds no secrets, and its keys are sorted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct View {
    instructions: Value,
    /// The capabilities that no list shows.
    capabilities: BTreeSet<String>,
    /// By result field: an object of items by name or URI, or a string that says why there is none.
    lists: BTreeMap<String, Value>,
    calls: Vec<Replay>,
    /// The logs and announced changes that the calls caused. `None` if those and the questions were not recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    notifications: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    http: Option<HttpView>,
}

impl View {
    fn list(&self, list: List) -> &Value {
        self.lists.get(list.field()).unwrap_or(&Value::Null)
    }
}

/// A call and its answer, which is an object with `result`, `error` or `lost`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Replay {
    request: Call,
    answer: Value,
    /// The answers to several copies of the call sent at once, in no meaningful order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    concurrent: Vec<Value>,
    /// What the server asked of the user or of the client's model before it answered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    questions: Vec<Value>,
    /// The answer when the user declines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    declined: Option<Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reports_progress: bool,
}

impl Replay {
    fn new(request: Call, answer: Value) -> Self {
        Self { request, answer, concurrent: Vec::new(), questions: Vec::new(), declined: None, reports_progress: false }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct HttpView {
    /// Whether every one of many overlapping list requests was answered.
    serves_concurrently: bool,
    /// Whether each kind of request was turned away. One that got no clear answer is absent.
    refuses: BTreeMap<Stranger, bool>,
    /// How many of a long run of requests were answered before one was refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    served_in_a_row: Option<usize>,
    /// Whether a new client was given a session.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    gives_session: bool,
}

/// A request that a guard in front of the server may turn away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Stranger {
    ForeignOrigin,
    ForeignHost,
    NoCredentials,
}

/// What became of one client's visit to the migrated server.
pub(crate) struct Visit {
    pub(crate) client: Dialect,
    pub(crate) outcome: Result<View, ClientError>,
}

/// A transport. Unlike a prober, an old client can speak HTTP+SSE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Wire {
    Stdio,
    Http,
    Sse,
}

impl Wire {
    pub(crate) fn of(target: &Target) -> Self {
        match target {
            Target::Stdio(_) => Self::Stdio,
            Target::Http(endpoint) if endpoint.is_sse => Self::Sse,
            Target::Http(_) => Self::Http,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "HTTP",
            Self::Sse => "HTTP+SSE",
        }
    }
}

/// How reports name a kind of client.
pub(crate) fn client_name(client: Dialect) -> &'static str {
    match client {
        Dialect::Legacy => "old",
        Dialect::Modern => "new",
        Dialect::Fallback => "fallback",
    }
}

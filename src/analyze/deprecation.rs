//! What the wire shows of each deprecated feature, and what it cannot show.

use serde_json::Value;

use super::check::{Fault, Judgement, Unjudged};
use super::evidence::Evidence;
use super::rules::auth::dcr_deprecated;
use crate::finding::{Rule, shared_rules};
use crate::protocol::json::members;
use crate::protocol::{code, message, method};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Usage {
    /// Declared in the server's capabilities or metadata.
    Advertised,
    /// Seen in use.
    Observed,
    /// The wire would have shown it.
    Absent,
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct FeatureUse {
    pub(crate) rule: &'static Rule,
    pub(crate) usage: Usage,
    /// What was seen, or why nothing could be.
    pub(crate) detail: &'static str,
}

impl FeatureUse {
    pub(super) fn judgement(&self) -> Judgement {
        match self.usage {
            Usage::Advertised | Usage::Observed => Ok(vec![Fault::new(self.detail)]),
            Usage::Absent => Ok(Vec::new()),
            Usage::Unknown => Err(Unjudged::Skipped(self.detail)),
        }
    }
}

const ONLY_IN_USE: &str = "shows only when used: needs --allow-mutating-probes and --calls FILE, or the source";
const NOT_REACHED: &str = "the server did not answer the request that would show it";

pub(super) fn survey(seen: &Evidence) -> Vec<FeatureUse> {
    [logging, roots, sampling, include_context, http_sse, dcr_deprecated::usage]
        .iter()
        .map(|feature| feature(seen))
        .collect()
}

pub(super) fn logging(seen: &Evidence) -> FeatureUse {
    let (usage, detail) = if messages(seen).any(|message| message::method(message) == method::LOG) {
        (Usage::Observed, "the server sent `notifications/message`")
    } else if seen.declares("logging") {
        (Usage::Advertised, "the server declares the `logging` capability, as some SDKs do by default")
    } else if seen.capabilities().is_object() {
        (Usage::Absent, "the server does not declare the `logging` capability")
    } else {
        (Usage::Unknown, NOT_REACHED)
    };
    FeatureUse { rule: &shared_rules::LOGGING_DEPRECATED, usage, detail }
}

pub(super) fn roots(seen: &Evidence) -> FeatureUse {
    let used = requests(seen, method::LIST_ROOTS).next().is_some() || demands(seen, "roots");
    observed_or_unknown(&shared_rules::ROOTS_DEPRECATED, used, "the server asked for `roots/list`")
}

pub(super) fn sampling(seen: &Evidence) -> FeatureUse {
    let used = requests(seen, method::SAMPLE).next().is_some() || demands(seen, "sampling");
    observed_or_unknown(&shared_rules::SAMPLING_DEPRECATED, used, "the server asked for `sampling/createMessage`")
}

pub(super) fn include_context(seen: &Evidence) -> FeatureUse {
    let used = requests(seen, method::SAMPLE)
        .any(|request| matches!(request["params"]["includeContext"].as_str(), Some("thisServer" | "allServers")));
    let detail = "a sampling request set `includeContext` to `thisServer` or `allServers`";
    observed_or_unknown(&shared_rules::INCLUDECONTEXT_VALUES_DEPRECATED, used, detail)
}

pub(super) fn http_sse(seen: &Evidence) -> FeatureUse {
    let (usage, detail) = if seen.uses_old_sse_transport() {
        (Usage::Observed, "GET opens a stream whose first event is `endpoint`, which is the HTTP+SSE transport")
    } else if !seen.is_http() {
        (Usage::Absent, "the server was reached over stdio")
    } else if seen.era().is_some() {
        (Usage::Absent, "this URL serves Streamable HTTP; other paths were not tried")
    } else {
        (Usage::Unknown, NOT_REACHED)
    };
    FeatureUse { rule: &shared_rules::HTTP_SSE_TRANSPORT_DEPRECATED, usage, detail }
}

fn observed_or_unknown(rule: &'static Rule, used: bool, detail: &'static str) -> FeatureUse {
    let (usage, detail) = if used { (Usage::Observed, detail) } else { (Usage::Unknown, ONLY_IN_USE) };
    FeatureUse { rule, usage, detail }
}

fn messages(seen: &Evidence) -> impl Iterator<Item = &Value> {
    seen.transcript.exchanges.iter().flat_map(|exchange| &exchange.reply.messages)
}

/// Requests from the server in either era: sent directly, or carried in a result.
fn requests<'a>(seen: &'a Evidence, name: &'a str) -> impl Iterator<Item = &'a Value> {
    let carried = messages(seen).flat_map(|message| members(&message["result"]["inputRequests"])).map(|(_, r)| r);
    messages(seen).chain(carried).filter(move |request| message::method(request) == name)
}

fn demands(seen: &Evidence, capability: &str) -> bool {
    let mut errors = messages(seen).map(|message| &message["error"]);
    errors.any(|e| e["code"] == code::MISSING_CAPABILITY && e["data"]["requiredCapabilities"].get(capability).is_some())
}

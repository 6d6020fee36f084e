//! The grading server: a pure function from the traffic so far to the next answer.
//!
//! It is correct unless a scenario says otherwise, and each of its errors says what the client got wrong.

mod feedback;
mod legacy;
mod lists;
mod refusal;
mod round_trip;
mod tools;

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::Scenario;
use super::offer::resources::{self, Freshness};
use super::rules::turn::{Turn, quote};
use crate::protocol::{List, REVISION, code, message, meta, method};
use crate::transcript::Verb;

const HOUR_MS: u64 = 3_600_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Server {
    pub(super) scenarios: Vec<Scenario>,
    /// Where its canary URLs are. `None` on stdio.
    pub(super) origin: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Answer {
    /// Dropped on stdio.
    pub(super) status: u16,
    /// Sent at once.
    pub(super) notifications: Vec<Value>,
    pub(super) response: Option<Value>,
    pub(super) delivery: Delivery,
    /// The scenario that made it what it is.
    pub(super) scenario: Option<Scenario>,
}

/// When the response follows the notifications. Over HTTP, all but the first are event streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Delivery {
    AtOnce,
    After(Duration),
    AtShutdown,
    /// The connection breaks instead.
    Cut,
}

impl Answer {
    pub(super) fn empty(status: u16) -> Self {
        Self { status, notifications: Vec::new(), response: None, delivery: Delivery::AtOnce, scenario: None }
    }

    fn respond(status: u16, response: Value) -> Self {
        Self { response: Some(response), ..Self::empty(status) }
    }

    /// A result, which is complete unless `fields` says otherwise.
    fn result(turn: &Turn, mut fields: Value) -> Self {
        if fields.get("resultType").is_none() {
            fields["resultType"] = json!("complete");
        }
        fields["_meta"][meta::SERVER_INFO] = message::implementation();
        Self::respond(200, message::result(id(turn), fields))
    }

    fn cacheable(turn: &Turn, mut fields: Value, ttl_ms: u64) -> Self {
        fields["ttlMs"] = json!(ttl_ms);
        fields["cacheScope"] = json!("private");
        Self::result(turn, fields)
    }

    fn error(turn: &Turn, status: u16, code: i64, text: &str) -> Self {
        Self::respond(status, message::error(id(turn), code, text))
    }

    fn invalid_params(turn: &Turn, text: &str) -> Self {
        Self::error(turn, 200, code::INVALID_PARAMS, text)
    }

    fn because_of(self, scenario: Scenario) -> Self {
        Self { scenario: Some(scenario), ..self }
    }
}

/// The id to answer with, which is null when the message has no usable one.
fn id<'a>(turn: &Turn<'a>) -> &'a Value {
    turn.exchange.sent.id().filter(|id| id.is_string() || id.is_number()).unwrap_or(&Value::Null)
}

impl Server {
    fn has(&self, scenario: Scenario) -> bool {
        self.scenarios.contains(&scenario)
    }

    pub(super) fn answer(&self, turn: &Turn) -> Answer {
        let sent = &turn.exchange.sent;
        if let Some(scenario) = Scenario::LEGACY.into_iter().find(|&scenario| self.has(scenario)) {
            return legacy::answer(turn, scenario).because_of(scenario);
        }
        if sent.verb != Verb::Post {
            return Answer::empty(405);
        }
        if let Some(refusal) = refusal::of(self, turn) {
            return refusal;
        }
        if let Some(list) = List::from_method(sent.method()) {
            return lists::page(self, turn, list);
        }
        match sent.method() {
            method::DISCOVER => discover(turn),
            method::CALL_TOOL => tools::call(self, turn),
            method::GET_PROMPT => get_prompt(turn),
            method::READ_RESOURCE => read_resource(turn),
            method::LISTEN => listen(turn),
            other => {
                let text = format!("Method not found: {}.", quote(other));
                Answer::error(turn, 404, code::METHOD_NOT_FOUND, &text)
            }
        }
    }
}

fn discover(turn: &Turn) -> Answer {
    let result = json!({
        "supportedVersions": [REVISION],
        "capabilities": {"tools": {"listChanged": true}, "prompts": {}, "resources": {}},
        "instructions": resources::INSTRUCTIONS,
    });
    Answer::cacheable(turn, result, 0)
}

fn get_prompt(turn: &Turn) -> Answer {
    let name = &turn.exchange.sent.params()["name"];
    if !resources::PROMPTS.iter().any(|(known, _)| name == known) {
        return Answer::invalid_params(turn, "There is no such prompt; `prompts/list` names them.");
    }
    let text = format!("{}\n\n{}", resources::INSTRUCTIONS, feedback::on(turn).text);
    Answer::result(turn, json!({"messages": [{"role": "user", "content": {"type": "text", "text": text}}]}))
}

fn read_resource(turn: &Turn) -> Answer {
    let Some(resource) = turn.exchange.sent.params()["uri"].as_str().and_then(resources::at) else {
        return Answer::invalid_params(turn, "There is no such resource; `resources/list` names them.");
    };
    if resource.freshness == Freshness::AfterRetry
        && let Some(unfinished) = round_trip::of_state_alone(turn)
    {
        return unfinished;
    }
    let text = format!("Read {} of {}", turn.before.len(), resource.name);
    let contents = json!({"contents": [{"uri": resource.uri, "mimeType": "text/plain", "text": text}]});
    Answer::cacheable(turn, contents, if resource.freshness == Freshness::Stale { 0 } else { HOUR_MS })
}

fn listen(turn: &Turn) -> Answer {
    let Some(filter) = turn.exchange.sent.params()["notifications"].as_object() else {
        return Answer::invalid_params(turn, "`params.notifications` must be an object.");
    };
    let field = List::Tools.filter_field();
    let granted: Map<_, _> =
        filter.clone().into_iter().filter(|(name, wanted)| *name == field && *wanted == true).collect();
    let tag = json!({meta::SUBSCRIPTION_ID: id(turn)});
    let acknowledgment = notification(method::ACKNOWLEDGED, json!({"notifications": granted, "_meta": tag}));
    let closing = Answer::result(turn, json!({"_meta": tag}));
    Answer { notifications: vec![acknowledgment], delivery: Delivery::AtShutdown, ..closing }
}

fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

//! Comparing the server with another user's view of it, or with another copy of it.

use serde_json::{Map, Value, json};

use super::evidence::Evidence;
use super::listing::canonical;
use crate::protocol::json::{self, descendants, elements, members};
use crate::protocol::{Call, List, answers, method};
use crate::transcript::{Exchange, Loss};

/// Each costs up to five calls, and a stdio server three restarts.
const MAX_HANDOFFS: usize = 6;
const HANDLE_ENDINGS: [&str; 6] = ["id", "handle", "token", "key", "ref", "session"];

#[derive(Default)]
pub(super) struct Comparison {
    /// The requests that were put to both sides, and whether the answers differ. `None` where time may explain it.
    pub(super) answers: Vec<(Call, Option<bool>)>,
    pub(super) handoffs: Vec<(Handoff, Reception)>,
    /// Why it was not finished.
    pub(super) loss: Option<Loss>,
}

/// What the other side did with work that was started at home.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reception {
    Accepted,
    /// And the same steps work at home.
    Refused,
    Inconclusive,
}

/// A call whose result holds something that a second request carries on with.
#[derive(Clone)]
pub(super) struct Handoff {
    pub(super) start: Call,
    pub(super) carrier: Carrier,
}

#[derive(Clone)]
pub(super) enum Carrier {
    RequestState,
    TaskId,
    /// A field of the result that a later call takes as an argument of the same name.
    Handle {
        field: String,
        taker: Call,
    },
}

impl Handoff {
    /// The request that carries on from `started`.
    pub(super) fn sequel(&self, started: &Exchange) -> Option<Call> {
        let result = started.result()?;
        match &self.carrier {
            Carrier::RequestState => {
                result["requestState"].is_string().then(|| self.start.retry(result, answers::input_responses(result)))
            }
            Carrier::TaskId => Some(Call::new(method::GET_TASK, json!({"taskId": result["taskId"].as_str()?}))),
            Carrier::Handle { field, .. } => self.with_handle(handles(result).remove(field)?),
        }
    }

    pub(super) fn with_handle(&self, handle: Value) -> Option<Call> {
        let Carrier::Handle { field, taker } = &self.carrier else { return None };
        let mut call = taker.clone();
        *call.params.get_mut("arguments")?.get_mut(field)? = handle;
        Some(call)
    }
}

/// Whether `sequel` moved the work on. A server may refuse state by asking its questions again.
pub(super) fn carried_on(started: &Exchange, sequel: &Exchange) -> bool {
    let questions = |exchange: &Exchange| {
        exchange
            .input_required()
            .map(|result| members(&result["inputRequests"]).map(|(key, _)| key.to_owned()).collect())
    };
    let asked_again: Option<Vec<String>> = questions(sequel);
    sequel.succeeded() && (asked_again.is_none() || asked_again != questions(started))
}

/// What an answer says, in a form that is equal when two answers mean the same. `None` for a refusal.
pub(super) fn content(exchange: &Exchange) -> Option<Vec<String>> {
    let result = exchange.result()?;
    Some(match List::from_method(exchange.method()) {
        Some(list) => canonical(&list.items(result).iter().collect::<Vec<_>>()),
        None => canonical(&["contents", "capabilities", "instructions"].map(|field| &result[field])),
    })
}

/// The fields of a tool's result, structured or JSON in its text, that are named like handles.
fn handles(result: &Value) -> Map<String, Value> {
    let texts =
        elements(&result["content"]).iter().filter_map(|block| json::parse(block["text"].as_str()?.as_bytes()).ok());
    let documents: Vec<_> = std::iter::once(result["structuredContent"].clone()).chain(texts).collect();
    let mut found = Map::new();
    for (name, value) in documents.iter().flat_map(descendants).flat_map(members) {
        if is_handle_name(name) && (value.is_string() || value.is_number()) {
            found.entry(name).or_insert_with(|| value.clone());
        }
    }
    found
}

/// `id`, `basket_id` and `basketId`, but not `grid`.
fn is_handle_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    HANDLE_ENDINGS.iter().filter_map(|ending| lower.strip_suffix(ending)).any(|stem| {
        stem.is_empty()
            || stem.ends_with(['_', '-'])
            || name[stem.len()..].starts_with(|c: char| c.is_ascii_uppercase())
    })
}

impl Evidence {
    /// The distinct lists, reads and discoveries of the run whose results `wanted` accepts.
    pub(super) fn cacheable_calls(&self, wanted: impl Fn(&Exchange, &Value) -> bool) -> Vec<Call> {
        let mut calls = Vec::new();
        for (exchange, _) in self.results().filter(|(exchange, result)| wanted(exchange, result)) {
            let (name, params) = (exchange.method(), exchange.sent.params());
            let call = match params["uri"].as_str() {
                Some(uri) if name == method::READ_RESOURCE => Call::new(name, json!({"uri": uri})),
                _ if name == method::DISCOVER || List::from_method(name).is_some() => Call::bare(name),
                _ => continue,
            };
            if !calls.contains(&call) {
                calls.push(call);
            }
        }
        calls
    }

    /// The work that the given calls were seen to start.
    pub(super) fn handoffs(&self) -> Vec<Handoff> {
        let mut found = Vec::new();
        for (index, (start, answer)) in self.given_so_far().enumerate() {
            let Some(result) = answer.result().filter(|_| answer.succeeded()) else { continue };
            let carrier = match result["resultType"].as_str() {
                Some("input_required") if result["requestState"].is_string() => Some(Carrier::RequestState),
                Some("task") => Some(Carrier::TaskId),
                _ => handle_carrier(start, result, self.calls.get(index + 1..).unwrap_or_default()),
            };
            found.extend(carrier.map(|carrier| Handoff { start: start.clone(), carrier }));
        }
        found.truncate(MAX_HANDOFFS);
        found
    }
}

/// A value that the call was itself given is an echo, not something that it minted.
fn handle_carrier(start: &Call, result: &Value, later: &[Call]) -> Option<Carrier> {
    let is_echo = |value: &Value| descendants(&start.params["arguments"]).any(|given| given == value);
    handles(result).into_iter().filter(|(_, value)| !is_echo(value)).find_map(|(field, _)| {
        let taker = later.iter().find(|call| call.params["arguments"].get(&field).is_some())?.clone();
        Some(Carrier::Handle { field, taker })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_is_a_minted_value_that_a_later_call_takes() {
        let result = json!({"content": [{"text": r#"{"grid": "a", "user_id": "ann", "cart": {"cartId": "c1"}}"#}]});
        let start = Call::tool("open", json!({"user": "ann"}));
        let field = |arguments| match handle_carrier(&start, &result, &[Call::tool("use", arguments)]) {
            Some(Carrier::Handle { field, .. }) => Some(field),
            _ => None,
        };
        assert_eq!(field(json!({"grid": "", "user_id": "", "cartId": ""})).as_deref(), Some("cartId"));
        assert_eq!(field(json!({"grid": "", "user_id": ""})), None);
    }
}

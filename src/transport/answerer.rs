//! Whether a connection accepts or declines what its server asks of the user.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Map, Value, json};

use crate::protocol::json::members;
use crate::protocol::{answers, message, method};

/// Its clones share the choice, so that a stream which is read in the background follows it too.
#[derive(Clone, Default)]
pub(super) struct Answerer {
    declines: Arc<AtomicBool>,
}

impl Answerer {
    pub(super) fn decline_from_now_on(&self) {
        self.declines.store(true, Ordering::Relaxed);
    }

    /// The JSON-RPC response to a request that a server sent.
    pub(super) fn respond(&self, request: &Value) -> Value {
        self.refusal(request)
            .map_or_else(|| answers::respond(request), |result| message::result(&request["id"], result))
    }

    /// The `inputResponses` for the `inputRequests` of `result`.
    pub(super) fn input_responses(&self, result: &Value) -> Map<String, Value> {
        let mut responses = answers::input_responses(result);
        let refuse = |(key, request): (&str, &Value)| Some((key.to_owned(), self.refusal(request)?));
        responses.extend(members(&result["inputRequests"]).filter_map(refuse));
        responses
    }

    fn refusal(&self, request: &Value) -> Option<Value> {
        let is_declined = self.declines.load(Ordering::Relaxed) && message::method(request) == method::ELICIT;
        is_declined.then(|| json!({"action": "decline"}))
    }
}

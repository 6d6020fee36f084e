//! Requests on their way to the server.

use serde_json::{Map, Value, json};

use super::{Profile, remove, set_meta};
use crate::protocol::json::members;
use crate::protocol::{Call, LEGACY_REVISION, List, REVISION, TASKS_EXTENSION, header, message, meta, method};

const ENVELOPE: [&str; 4] = [meta::PROTOCOL_VERSION, meta::CLIENT_INFO, meta::CLIENT_CAPABILITIES, meta::LOG_LEVEL];

/// Whether the server may answer this method with a question.
pub(in crate::bridge) fn may_ask(method: &str) -> bool {
    [method::CALL_TOOL, method::GET_PROMPT, method::READ_RESOURCE].contains(&method)
}

/// Whether both eras define this method, with the same meaning.
pub(in crate::bridge) fn is_common(method: &str) -> bool {
    may_ask(method) || method == method::COMPLETE || List::from_method(method).is_some()
}

/// `call` as it was first made, without what a retry adds.
pub(in crate::bridge) fn first_attempt(call: &Call) -> Call {
    Call::new(&call.method, without(&call.params, &["requestState", "inputResponses"]).into())
}

/// A 2026-07-28 request as a legacy server takes it.
pub(in crate::bridge) fn for_legacy(call: &Call) -> Call {
    let mut params = without(&call.params, &["_meta", "requestState", "inputResponses", "task"]);
    let other_meta = without(&call.params["_meta"], &ENVELOPE);
    if !other_meta.is_empty() {
        params.insert("_meta".to_owned(), other_meta.into());
    }
    Call::new(&call.method, params.into())
}

fn without(object: &Value, keys: &[&str]) -> Map<String, Value> {
    members(object).filter(|(key, _)| !keys.contains(key)).map(|(key, value)| (key.to_owned(), value.clone())).collect()
}

/// An old client's request as a 2026-07-28 server takes it. `hello` is the client's `initialize` parameters.
pub(in crate::bridge) fn for_modern(call: &Call, hello: &Value, profile: &Profile) -> Call {
    let mut call = first_attempt(call);
    remove(&mut call.params, "task");
    set_meta(&mut call.params, meta::PROTOCOL_VERSION, json!(REVISION));
    set_meta(&mut call.params, meta::CLIENT_CAPABILITIES, profile.capabilities.clone());
    if hello["clientInfo"].is_object() {
        set_meta(&mut call.params, meta::CLIENT_INFO, hello["clientInfo"].clone());
    }
    if let Some(level) = &profile.log_level {
        set_meta(&mut call.params, meta::LOG_LEVEL, level.clone());
    }
    call
}

/// A request of the bridge's own to a 2026-07-28 server.
pub(in crate::bridge) fn own_modern(method: &str, mut params: Value) -> Call {
    for (key, value) in message::envelope() {
        set_meta(&mut params, key, value);
    }
    Call::new(method, params)
}

/// The `initialize` parameters with which the bridge opens a legacy server for new clients.
pub(in crate::bridge) fn hello(capabilities: &Value) -> Value {
    json!({"protocolVersion": LEGACY_REVISION, "capabilities": capabilities, "clientInfo": message::implementation()})
}

/// The `Mcp-Method` and `Mcp-Name` headers of a 2026-07-28 request.
pub(in crate::bridge) fn standard_headers(call: &Call) -> Vec<(String, String)> {
    let mut headers = vec![(header::METHOD.to_owned(), call.method.clone())];
    headers.extend(call.name().map(|name| (header::NAME.to_owned(), header::encode(name))));
    headers
}

/// Client or server capabilities without tasks, whose two designs differ on the wire.
pub(in crate::bridge) fn without_tasks(capabilities: &Value) -> Value {
    let mut capabilities = if capabilities.is_object() { capabilities.clone() } else { json!({}) };
    remove(&mut capabilities, "tasks");
    if let Some(extensions) = capabilities.get_mut("extensions") {
        remove(extensions, TASKS_EXTENSION);
    }
    capabilities
}

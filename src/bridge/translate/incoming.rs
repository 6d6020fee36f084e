//! Reads a client's message, and checks a 2026-07-28 request as a native server would.

use serde_json::{Value, json};

use super::{error, invalid_params, method_not_found, old_method, remove, response, severity};
use crate::protocol::json::{self, Unreadable};
use crate::protocol::{Call, LOG_LEVELS, REVISION, code, header, meta, method};

const REMOVED_METHODS: [&str; 7] = [
    method::INITIALIZE,
    method::PING,
    old_method::SET_LEVEL,
    old_method::SUBSCRIBE,
    old_method::UNSUBSCRIBE,
    old_method::LIST_TASKS,
    old_method::TASK_RESULT,
];
/// The parameters that the bridge decides by.
const JUDGED_FIELDS: [&str; 5] = ["name", "uri", "ref", "taskId", "requestState"];

#[derive(Debug)]
pub(in crate::bridge) enum Incoming {
    Request(Value, Call),
    Notification(Call),
    /// An old client's answer to a question.
    Response(Value),
}

/// The message, or the response that refuses it.
pub(in crate::bridge) fn read(bytes: &[u8]) -> Result<Incoming, Value> {
    let refusal = |id: &Value, code, text| response(id, Err(error(code, text)));
    let invalid = |id: &Value, text| refusal(id, code::INVALID_REQUEST, text);
    let mut message = match json::parse(bytes) {
        Ok(message) => message,
        Err(Unreadable::NotJson) => return Err(refusal(&Value::Null, code::PARSE_ERROR, "The message is not JSON.")),
        Err(Unreadable::TooComplex) => {
            return Err(invalid(&Value::Null, "The message is nested too deeply, or holds too many values."));
        }
    };
    if !message.is_object() {
        return Err(invalid(&Value::Null, "A message is one JSON object; batches are not served."));
    }
    let has = |field| message.get(field).is_some();
    if !has("method") && (has("result") || has("error")) {
        return Ok(Incoming::Response(message));
    }
    let id = remove(&mut message, "id");
    if id.as_ref().is_some_and(|id| !id.is_string() && !id.is_number()) {
        return Err(invalid(&Value::Null, "The `id` must be a string or a number."));
    }
    let params = remove(&mut message, "params").unwrap_or_default();
    let reply_to = id.as_ref().unwrap_or(&Value::Null);
    let (Some(method), Some("2.0")) = (message["method"].as_str(), message["jsonrpc"].as_str()) else {
        return Err(invalid(reply_to, "A request needs a `method`, and `jsonrpc` set to \"2.0\"."));
    };
    if [&params, &params["_meta"]].iter().any(|value| !value.is_object() && !value.is_null()) {
        return Err(refusal(reply_to, code::INVALID_PARAMS, "`params` and its `_meta` must be objects."));
    }
    let call = Call::new(method, params);
    Ok(match id {
        Some(id) => Incoming::Request(id, call),
        None => Incoming::Notification(call),
    })
}

pub(in crate::bridge) fn has_envelope(call: &Call) -> bool {
    call.params["_meta"].get(meta::PROTOCOL_VERSION).is_some()
}

/// The headers of an HTTP request that mirror its body, with names in lower case.
#[derive(Debug, Default)]
pub(in crate::bridge) struct Mirrors(pub(in crate::bridge) Vec<(String, String)>);

impl Mirrors {
    /// Fails unless the header is there once with this value, or is absent along with the value.
    pub(in crate::bridge) fn check(&self, name: &str, is_value: Option<impl Fn(&str) -> bool>) -> Result<(), Value> {
        let mut sent = self.0.iter().filter(|(sent, _)| sent.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        let problem = match (sent.next(), sent.next(), is_value) {
            (None, _, None) => return Ok(()),
            (None, _, Some(_)) => "is missing",
            (Some(value), None, Some(is_value)) if value.is_ascii() && is_value(value) => return Ok(()),
            _ => "does not match the body",
        };
        Err(error(code::HEADER_MISMATCH, &format!("The {name} header {problem}.")))
    }
}

/// Checks a 2026-07-28 request, in the order that the specification implies. `mirrors` is `None` on stdio.
pub(in crate::bridge) fn check_modern(call: &Call, mirrors: Option<&Mirrors>) -> Result<(), Value> {
    let envelope = &call.params["_meta"];
    let Some(version) = envelope[meta::PROTOCOL_VERSION].as_str() else {
        let key = meta::PROTOCOL_VERSION;
        return Err(invalid_params(&format!("`params._meta` lacks `{key}`. An older client opens with `initialize`.")));
    };
    if !envelope[meta::CLIENT_CAPABILITIES].is_object() {
        return Err(invalid_params(&format!("`params._meta` lacks the object `{}`.", meta::CLIENT_CAPABILITIES)));
    }
    if let Some(mirrors) = mirrors {
        mirrors.check(header::PROTOCOL_VERSION, Some(|sent: &str| sent == version))?;
        mirrors.check(header::METHOD, Some(|sent: &str| sent == call.method))?;
        if let Some(name) = call.name() {
            mirrors.check(header::NAME, Some(|sent: &str| header::decode(sent).as_deref() == Some(name)))?;
        }
    }
    if version != REVISION {
        let mut refusal = error(code::UNSUPPORTED_VERSION, "Unsupported protocol version");
        refusal["data"] = json!({"supported": [REVISION], "requested": version});
        return Err(refusal);
    }
    if REMOVED_METHODS.contains(&call.method.as_str()) {
        return Err(method_not_found());
    }
    envelope.get(meta::LOG_LEVEL).map_or(Ok(()), check_log_level)
}

pub(in crate::bridge) fn check_log_level(level: &Value) -> Result<(), Value> {
    match severity(level) {
        Some(_) => Ok(()),
        None => Err(invalid_params(&format!("The log level must be one of {}.", LOG_LEVELS.join(", ")))),
    }
}

/// Refuses a request whose target the server could read differently from the bridge, in either era.
pub(in crate::bridge) fn check_target(call: &Call) -> Result<(), Value> {
    if let Some(field) = header::name_field(&call.method)
        && call.name().is_none()
    {
        return Err(invalid_params(&format!("`params.{field}` must be a string.")));
    }
    // Some JSON decoders ignore case, and would run `Name` after the rules had judged `name`.
    let keys = json::members(&call.params).chain(json::members(&call.params["ref"])).map(|(key, _)| key);
    for key in keys.filter(|key| !JUDGED_FIELDS.contains(key)) {
        let folded = key.to_uppercase().to_lowercase();
        if let Some(field) = JUDGED_FIELDS.iter().find(|field| field.eq_ignore_ascii_case(&folded)) {
            return Err(invalid_params(&format!("A parameter differs from `{field}` only in case.")));
        }
    }
    Ok(())
}

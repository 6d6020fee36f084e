//! What a message of one era is in the other. Nothing here touches a socket, the store or the clock.

pub(super) mod changes;
pub(super) mod incoming;
pub(super) mod questions;
pub(super) mod requests;
pub(super) mod results;
#[cfg(test)]
mod tests;
pub(super) mod tools;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::protocol::{LOG_LEVELS, code, meta};

/// Which side of 2026-07-28 a client or a server is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Era {
    /// It opens with `initialize`
    Legacy,
    /// It speaks 2026-07-28
    Modern,
}

/// How a request ended: with the `result` of its response, or with the `error`.
pub(super) type Outcome = Result<Value, Value>;

/// The bridge's own error codes. They lie outside the range that JSON-RPC reserves.
pub(super) mod own_code {
    /// The token, or a rule, does not allow the request.
    pub(in crate::bridge) const FORBIDDEN: i64 = -31001;
    /// A limit was reached, and the request was not sent.
    pub(in crate::bridge) const BUSY: i64 = -31002;
}

/// Methods that 2026-07-28 no longer has.
pub(super) mod old_method {
    pub(in crate::bridge) const SET_LEVEL: &str = "logging/setLevel";
    pub(in crate::bridge) const SUBSCRIBE: &str = "resources/subscribe";
    pub(in crate::bridge) const UNSUBSCRIBE: &str = "resources/unsubscribe";
    pub(in crate::bridge) const LIST_TASKS: &str = "tasks/list";
    pub(in crate::bridge) const TASK_RESULT: &str = "tasks/result";
    pub(in crate::bridge) const ELICITATION_COMPLETE: &str = "notifications/elicitation/complete";
}

pub(super) fn error(code: i64, message: &str) -> Value {
    json!({"code": code, "message": message})
}

pub(super) fn invalid_params(message: &str) -> Value {
    error(code::INVALID_PARAMS, message)
}

pub(super) fn internal_error(message: &str) -> Value {
    error(code::INTERNAL_ERROR, message)
}

pub(super) fn method_not_found() -> Value {
    error(code::METHOD_NOT_FOUND, "Method not found")
}

/// The error for a call that was sent, and whose end nobody saw.
pub(super) fn lost(cause: &str) -> Value {
    internal_error(&format!("The call was lost, effects unknown: {cause}."))
}

pub(super) fn response(id: &Value, outcome: Outcome) -> Value {
    let mut response = json!({"jsonrpc": "2.0", "id": id});
    match outcome {
        Ok(result) => response["result"] = result,
        Err(error) => response["error"] = error,
    }
    response
}

pub(super) fn notification(method: &str, params: Value) -> Value {
    let mut notification = json!({"jsonrpc": "2.0", "method": method});
    notification["params"] = params;
    notification
}

/// What a response says. The result or the error that this returns is always an object.
pub(super) fn outcome_of(mut response: Value) -> Outcome {
    if response["error"].is_object() {
        return Err(response["error"].take());
    }
    match remove(&mut response, "result") {
        Some(result) if result.is_object() => Ok(result),
        _ => Err(internal_error("The response had neither a result nor an error.")),
    }
}

/// Takes a member out of an object, keeping the order of the others.
pub(super) fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

/// Sets a key of `_meta`. Whatever a peer put there that is not an object is replaced.
pub(super) fn set_meta(holder: &mut Value, key: &str, value: Value) {
    if !holder.is_object() {
        *holder = json!({});
    }
    if !holder["_meta"].is_object() {
        holder["_meta"] = json!({});
    }
    holder["_meta"][key] = value;
}

/// Removes keys of `_meta`, and `_meta` itself if that leaves it empty.
pub(super) fn remove_meta(holder: &mut Value, keys: &[&str]) {
    let Some(fields) = holder.get_mut("_meta").and_then(Value::as_object_mut) else { return };
    fields.retain(|key, _| !keys.contains(&key.as_str()));
    if fields.is_empty() {
        remove(holder, "_meta");
    }
}

/// What the client of one request can answer, and what it wants to hear.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Profile {
    pub(super) capabilities: Value,
    pub(super) log_level: Option<Value>,
    pub(super) progress_token: Option<Value>,
}

impl Profile {
    /// From the envelope of a 2026-07-28 request.
    pub(super) fn of(params: &Value) -> Self {
        let envelope = &params["_meta"];
        Self {
            capabilities: envelope[meta::CLIENT_CAPABILITIES].clone(),
            log_level: envelope.get(meta::LOG_LEVEL).cloned(),
            progress_token: envelope.get(meta::PROGRESS_TOKEN).cloned(),
        }
    }

    pub(super) fn wants_log(&self, level: &Value) -> bool {
        self.log_level.as_ref().is_some_and(|least| severity(level) >= severity(least))
    }
}

/// `None` for what is not a log level.
pub(super) fn severity(level: &Value) -> Option<usize> {
    LOG_LEVELS.iter().position(|known| level == known)
}

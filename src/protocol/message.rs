//! Building and classifying JSON-RPC messages.

use serde_json::{Value, json};

use super::method::{ACKNOWLEDGED, RESOURCE_UPDATED};
use super::{REVISION, meta};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Request,
    Notification,
    Response,
}

/// What `message` is trying to be, or `None` for JSON that is not JSON-RPC, such as a log record.
/// Lenient on purpose: a reply with a flaw is still the reply, and a rule names the flaw.
pub(crate) fn kind(message: &Value) -> Option<Kind> {
    let has = |field| message.get(field).is_some();
    let marked = has("jsonrpc");
    if message["method"].is_string() {
        return marked.then_some(if has("id") { Kind::Request } else { Kind::Notification });
    }
    let concludes = has("result") || has("error");
    ((marked && concludes) || (has("id") && (marked || concludes))).then_some(Kind::Response)
}

/// The method of a request or notification; empty for anything else.
pub(crate) fn method(message: &Value) -> &str {
    message["method"].as_str().unwrap_or_default()
}

/// The subscription that a notification or a closing result says it belongs to.
pub(crate) fn subscription_id(message: &Value) -> Option<&Value> {
    ["params", "result"].into_iter().find_map(|part| message[part]["_meta"].get(meta::SUBSCRIPTION_ID))
}

/// Whether `message` says that a list or a resource has changed.
pub(crate) fn announces_change(message: &Value) -> bool {
    method(message).ends_with("/list_changed") || method(message) == RESOURCE_UPDATED
}

/// Whether `message` is one that could open a subscription, rightly or wrongly. A log line is not.
pub(crate) fn opens_subscription(message: &Value) -> bool {
    subscription_id(message).is_some() || announces_change(message) || method(message) == ACKNOWLEDGED
}

pub(crate) fn result(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub(crate) fn error(id: &Value, code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// How this program names itself to its peer.
pub(crate) fn implementation() -> Value {
    json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")})
}

/// The `_meta` fields of every modern request, declaring no capabilities.
pub(crate) fn envelope() -> [(&'static str, Value); 3] {
    [
        (meta::PROTOCOL_VERSION, json!(REVISION)),
        (meta::CLIENT_INFO, implementation()),
        (meta::CLIENT_CAPABILITIES, json!({})),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_records_are_not_messages() {
        for record in [json!(null), json!({"level": 30}), json!({"error": "x"}), json!({"method": "GET"})] {
            assert_eq!(kind(&record), None, "{record}");
        }
    }

    #[test]
    fn flawed_replies_are_still_replies() {
        for reply in [json!({"id": 1, "result": {}}), json!({"jsonrpc": "2.0", "id": 1})] {
            assert_eq!(kind(&reply), Some(Kind::Response), "{reply}");
        }
    }
}

//! Results, errors and notifications on their way to the client.

use serde_json::{Value, json};

use super::requests::{is_common, without_tasks};
use super::{Profile, internal_error, method_not_found, remove, remove_meta, set_meta, tools};
use crate::protocol::json::{elements, members};
use crate::protocol::{LEGACY_REVISION, List, REVISION, code, message, meta, method};

const LEGACY_REVISIONS: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY_REVISION];
/// How legacy SDKs that have no code for it say that a resource or a prompt does not exist.
const NOT_FOUND_TEXTS: [&str; 3] = ["unknown resource", "resource not found", "unknown prompt"];

/// The `server/discover` result for a legacy server, from its `initialize` result.
pub(in crate::bridge) fn discovery(greeting: &Value) -> Value {
    let mut result = greeting.clone();
    remove(&mut result, "protocolVersion");
    remove(&mut result, "serverInfo");
    result["supportedVersions"] = json!([REVISION]);
    result["capabilities"] = without_tasks(&greeting["capabilities"]);
    for_modern(method::DISCOVER, result, greeting)
}

/// The `initialize` result for a 2026-07-28 server, from its `server/discover` result.
pub(in crate::bridge) fn handshake(greeting: &Value, hello: &Value) -> Value {
    let mut result = for_legacy(method::DISCOVER, greeting.clone());
    remove(&mut result, "supportedVersions");
    let agreed = LEGACY_REVISIONS.into_iter().find(|known| hello["protocolVersion"] == *known);
    result["protocolVersion"] = json!(agreed.unwrap_or(LEGACY_REVISION));
    result["capabilities"] = without_tasks(&greeting["capabilities"]);
    result["serverInfo"] = greeting["_meta"].get(meta::SERVER_INFO).cloned().unwrap_or_else(message::implementation);
    result
}

/// A legacy server's result, as 2026-07-28 shapes it.
pub(in crate::bridge) fn for_modern(method: &str, mut result: Value, greeting: &Value) -> Value {
    result["resultType"] = json!("complete");
    if List::from_method(method).is_some() || [method::DISCOVER, method::READ_RESOURCE].contains(&method) {
        // A legacy server does not say how long, or for whom, an answer holds.
        result["ttlMs"] = json!(0);
        result["cacheScope"] = json!("private");
    }
    if method == List::Tools.method() {
        items_mut(&mut result, List::Tools).into_iter().flatten().for_each(tools::make_modern);
    }
    sign(result, greeting)
}

/// Names the server of `greeting`, which may be of either era, in a result's `_meta`.
pub(in crate::bridge) fn sign(mut result: Value, greeting: &Value) -> Value {
    if let Some(server) = greeting.get("serverInfo").or(greeting["_meta"].get(meta::SERVER_INFO)) {
        set_meta(&mut result, meta::SERVER_INFO, server.clone());
    }
    result
}

/// A 2026-07-28 server's complete result, as an old client takes it.
pub(in crate::bridge) fn for_legacy(method: &str, mut result: Value) -> Value {
    for field in ["resultType", "ttlMs", "cacheScope"] {
        remove(&mut result, field);
    }
    remove_meta(&mut result, &[meta::SERVER_INFO]);
    if method == List::Tools.method() {
        items_mut(&mut result, List::Tools).into_iter().flatten().for_each(tools::make_legacy);
    }
    // Old clients refuse structured content that is not an object, so it stays only as text.
    if method == method::CALL_TOOL
        && !result["structuredContent"].is_object()
        && let Some(structured) = remove(&mut result, "structuredContent")
        && elements(&result["content"]).is_empty()
    {
        result["content"] = json!([{"type": "text", "text": structured.to_string()}]);
    }
    result
}

pub(in crate::bridge) fn items_mut(result: &mut Value, list: List) -> Option<&mut Vec<Value>> {
    result.get_mut(list.field())?.as_array_mut()
}

/// A legacy server's error, with the code that 2026-07-28 gives it.
pub(in crate::bridge) fn error_for_modern(method: &str, mut error: Value) -> Value {
    let text = error["message"].as_str().unwrap_or_default().to_lowercase();
    let is_lookup = [method::READ_RESOURCE, method::GET_PROMPT].contains(&method);
    let says_not_found = is_lookup && NOT_FOUND_TEXTS.iter().any(|known| text.starts_with(known));
    match error["code"].as_i64() {
        Some(code::OLD_RESOURCE_NOT_FOUND) => error["code"] = json!(code::INVALID_PARAMS),
        Some(0 | code::INTERNAL_ERROR) if says_not_found => error["code"] = json!(code::INVALID_PARAMS),
        Some(0 | code::INVALID_PARAMS) if !is_common(method) && says_unknown_method(&text) => {
            return method_not_found();
        }
        // These codes now have meanings that the server did not intend.
        Some(-32099..=-32020) | None => {
            let mut wrapped = internal_error(error["message"].as_str().unwrap_or("The server failed."));
            wrapped["data"] = json!({"original": error});
            return wrapped;
        }
        Some(_) => {}
    }
    error
}

/// Whether these are the words with which the Python or the Go SDK refuses a method that it does not know.
pub(in crate::bridge) fn says_unknown_method(text: &str) -> bool {
    let text = text.to_lowercase();
    text == "invalid request parameters" || text.starts_with("json rpc not handled")
}

/// A 2026-07-28 server's error, in words for an old client that does not know its code.
pub(in crate::bridge) fn error_for_legacy(mut error: Value) -> Value {
    if error["code"] == code::MISSING_CAPABILITY {
        let names: Vec<_> = members(&error["data"]["requiredCapabilities"]).map(|(name, _)| name).collect();
        error["message"] = json!(format!("This call needs a client that supports {}.", names.join(" and ")));
        error["code"] = json!(code::INVALID_REQUEST);
    }
    error
}

/// A notification about a call, if its client asked for it, under the client's own progress token.
pub(in crate::bridge) fn notice_for(profile: &Profile, notice: Value) -> Option<Value> {
    if message::method(&notice) == method::LOG && !profile.wants_log(&notice["params"]["level"]) {
        return None;
    }
    restore_progress_token(profile, notice)
}

pub(in crate::bridge) fn restore_progress_token(profile: &Profile, mut notice: Value) -> Option<Value> {
    if message::method(&notice) == method::PROGRESS {
        *notice.get_mut("params")?.get_mut(meta::PROGRESS_TOKEN)? = profile.progress_token.clone()?;
    }
    Some(notice)
}

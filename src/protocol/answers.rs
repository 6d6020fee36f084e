//! The fixed answers that this program gives when a server asks its client for input.

use serde_json::{Map, Value, json};

use super::json::{elements, members};
use super::{code, message, method, schema};

const PLACEHOLDER: &str = "mcp-migrate";

/// Client capabilities that invite every kind of input request.
pub(crate) fn all_capabilities() -> Value {
    json!({"elicitation": {"form": {}, "url": {}}, "sampling": {"context": {}, "tools": {}}, "roots": {}})
}

/// The result for one input request: a form is accepted with placeholders, and no URL is opened.
pub(crate) fn answer(request: &Value) -> Option<Value> {
    let params = &request["params"];
    Some(match message::method(request) {
        method::PING => json!({}),
        method::LIST_ROOTS => json!({"roots": []}),
        method::SAMPLE => json!({
            "role": "assistant",
            "content": {"type": "text", "text": PLACEHOLDER},
            "model": PLACEHOLDER,
            "stopReason": "endTurn",
        }),
        method::ELICIT if params["mode"] == "url" => json!({"action": "decline"}),
        method::ELICIT => json!({"action": "accept", "content": fill(&params["requestedSchema"])}),
        _ => return None,
    })
}

/// The JSON-RPC response to a request that a server sent.
pub(crate) fn respond(request: &Value) -> Value {
    match answer(request) {
        Some(result) => message::result(&request["id"], result),
        None => message::error(&request["id"], code::METHOD_NOT_FOUND, "Method not found"),
    }
}

/// The `inputResponses` for the `inputRequests` of `result`.
pub(crate) fn input_responses(result: &Value) -> Map<String, Value> {
    members(&result["inputRequests"]).filter_map(|(key, request)| Some((key.to_owned(), answer(request)?))).collect()
}

fn fill(form: &Value) -> Map<String, Value> {
    members(&form["properties"]).map(|(name, field)| (name.to_owned(), placeholder(field))).collect()
}

/// A boolean is always false, so that "Are you sure?" is never answered with yes.
pub(crate) fn placeholder(field: &Value) -> Value {
    let kind = schema::main_type(field);
    if kind == Some("boolean") {
        return json!(false);
    }
    if let Some(value) = field.get("default").filter(|value| !value.is_null()).or(choices(field).next()) {
        return value.clone();
    }
    let count = |keyword: &str| field[keyword].as_u64().map(|count| count.min(1024) as usize);
    match (kind, field["format"].as_str()) {
        (Some("number" | "integer"), _) => field.get("minimum").or(field.get("maximum")).cloned().unwrap_or(json!(1)),
        (Some("array"), _) => choices(&field["items"]).take(count("minItems").unwrap_or(0)).cloned().collect(),
        (_, Some("email")) => json!("user@example.invalid"),
        (_, Some("uri")) => json!("https://example.invalid/"),
        (_, Some("date")) => json!("2026-07-28"),
        (_, Some("date-time")) => json!("2026-07-28T00:00:00Z"),
        _ => {
            let length = PLACEHOLDER.len().max(count("minLength").unwrap_or(0));
            let length = length.min(count("maxLength").unwrap_or(length));
            json!(PLACEHOLDER.chars().cycle().take(length).collect::<String>())
        }
    }
}

fn choices(field: &Value) -> impl Iterator<Item = &Value> {
    let titled = ["oneOf", "anyOf"].into_iter().flat_map(|keyword| elements(&field[keyword]));
    elements(&field["enum"]).iter().chain(titled.filter_map(|choice| choice.get("const")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_is_filled_within_its_constraints_and_confirms_nothing() {
        let request = json!({"method": "elicitation/create", "params": {"requestedSchema": {"properties": {
            "sure": {"type": "boolean", "default": true},
            "size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}]},
            "age": {"type": "integer", "minimum": 18},
            "code": {"type": "string", "maxLength": 3},
        }}}});
        let content = json!({"sure": false, "size": "s", "age": 18, "code": "mcp"});
        assert_eq!(answer(&request), Some(json!({"action": "accept", "content": content})));
    }
}

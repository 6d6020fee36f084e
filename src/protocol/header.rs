//! The HTTP headers that mirror a request's body, and their encoding.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::{method, schema};

pub(crate) const PROTOCOL_VERSION: &str = "MCP-Protocol-Version";
pub(crate) const METHOD: &str = "Mcp-Method";
pub(crate) const NAME: &str = "Mcp-Name";
pub(crate) const PARAM_PREFIX: &str = "Mcp-Param-";
pub(crate) const SESSION_ID: &str = "Mcp-Session-Id";
pub(crate) const LAST_EVENT_ID: &str = "Last-Event-ID";
pub(crate) const JSON: &str = "application/json";
pub(crate) const EVENT_STREAM: &str = "text/event-stream";
/// The schema keyword that asks for an argument to be mirrored.
pub(crate) const ANNOTATION: &str = "x-mcp-header";

const SENTINEL: (&str, &str) = ("=?base64?", "?=");

/// `value` as it is, if a header can carry it, and in the base64 form otherwise.
pub(crate) fn encode(value: &str) -> String {
    let plain = value.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
        && value.trim() == value
        && sentinel_payload(value).is_none();
    if plain { value.to_owned() } else { encode_base64(value) }
}

pub(crate) fn encode_base64(value: &str) -> String {
    format!("{}{}{}", SENTINEL.0, BASE64_STANDARD.encode(value), SENTINEL.1)
}

/// The value that a header stands for, or `None` if its base64 form is broken.
pub(crate) fn decode(value: &str) -> Option<String> {
    match sentinel_payload(value) {
        Some(payload) => String::from_utf8(BASE64_STANDARD.decode(payload).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}

fn sentinel_payload(value: &str) -> Option<&str> {
    value.strip_prefix(SENTINEL.0)?.strip_suffix(SENTINEL.1)
}

/// Whether `name` is an RFC 9110 token, as a header name must be.
pub(crate) fn is_token(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
}

/// The parameter that `Mcp-Name` mirrors for this method.
pub(crate) fn name_field(method: &str) -> Option<&'static str> {
    match method {
        method::CALL_TOOL | method::GET_PROMPT => Some("name"),
        method::READ_RESOURCE | "resources/subscribe" | "resources/unsubscribe" => Some("uri"),
        method::GET_TASK | method::UPDATE_TASK | method::CANCEL_TASK | "tasks/result" => Some("taskId"),
        _ => None,
    }
}

/// An argument that a tool's schema asks clients to mirror.
pub(crate) struct Mirrored<'a> {
    /// The whole header name, prefix included.
    pub(crate) header: String,
    pub(crate) path: Vec<&'a str>,
}

impl Mirrored<'_> {
    /// The argument as text, not yet encoded; `None` when it is absent or null.
    pub(crate) fn value(&self, arguments: &Value) -> Option<String> {
        match self.path.iter().fold(arguments, |value, name| &value[*name]) {
            Value::String(text) => Some(text.clone()),
            value @ (Value::Number(_) | Value::Bool(_)) => Some(value.to_string()),
            _ => None,
        }
    }
}

/// The usable annotations in a tool's `inputSchema`.
pub(crate) fn mirrored(input_schema: &Value) -> Vec<Mirrored<'_>> {
    schema::subschemas(input_schema)
        .into_iter()
        .filter_map(|sub| {
            let name = sub.schema[ANNOTATION].as_str().filter(|name| is_token(name))?;
            Some(Mirrored { header: format!("{PARAM_PREFIX}{name}"), path: sub.property_path? })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_unsafe_values_are_encoded() {
        assert_eq!(encode("us west"), "us west");
        assert_eq!(encode(" padded "), "=?base64?IHBhZGRlZCA=?=");
        assert_eq!(encode("=?base64?literal?="), "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=");
    }

    #[test]
    fn only_arguments_reached_through_properties_are_mirrored() {
        let schema = json!({"properties": {
            "a": {"properties": {"b": {"x-mcp-header": "B"}}},
            "c": {"items": {"x-mcp-header": "C"}, "default": {"x-mcp-header": "D"}},
        }});
        let arguments = json!({"a": {"b": 7}});
        let found: Vec<_> = mirrored(&schema).iter().map(|m| (m.header.clone(), m.value(&arguments))).collect();
        assert_eq!(found, [("Mcp-Param-B".to_owned(), Some("7".to_owned()))]);
    }

    proptest! {
        #[test]
        fn any_value_survives_a_header(value in any::<String>()) {
            let encoded = encode(&value);
            prop_assert!(encoded.bytes().all(|byte| (0x20..0x7f).contains(&byte)));
            prop_assert_eq!(decode(&encoded), Some(value));
        }
    }
}

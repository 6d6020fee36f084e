//! One message from a client: well-formed when built, then changed one thing at a time.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Headers;
use crate::protocol::{Call, LEGACY_REVISION, REVISION, header, message, meta, method};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Verb {
    /// Also every message on stdio.
    #[default]
    Post,
    Get,
    Delete,
    Other(String),
}

impl Verb {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Post => "POST",
            Self::Get => "GET",
            Self::Delete => "DELETE",
            Self::Other(name) => name,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Body {
    #[default]
    Empty,
    Json(Value),
    /// Text that goes out, or came in, exactly like this.
    Raw(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sent {
    pub(crate) verb: Verb,
    /// Dropped on stdio.
    pub(crate) headers: Headers,
    pub(crate) body: Body,
}

impl Sent {
    /// The id of a request that its connection has yet to number.
    const UNNUMBERED: u64 = 0;

    pub(crate) fn post(body: Body) -> Self {
        Self { body, ..Self::default() }
            .with_header("Content-Type", header::JSON)
            .with_header("Accept", &format!("{}, {}", header::JSON, header::EVENT_STREAM))
    }

    /// An HTTP request without a body.
    pub(crate) fn bodiless(verb: Verb) -> Self {
        Self { verb, ..Self::default() }.with_header("Accept", header::EVENT_STREAM)
    }

    /// `call` as a 2025 client sends it, apart from its session's headers.
    pub(crate) fn legacy(call: &Call) -> Self {
        let request = json!({"jsonrpc": "2.0", "id": Self::UNNUMBERED, "method": call.method, "params": call.params});
        Self::post(Body::Json(request))
    }

    /// The opening request of a 2025 client.
    pub(crate) fn initialize(capabilities: &Value) -> Self {
        let params = json!({
            "protocolVersion": LEGACY_REVISION,
            "capabilities": capabilities,
            "clientInfo": message::implementation(),
        });
        Self::legacy(&Call::new(method::INITIALIZE, params))
    }

    /// `call` with the envelope and headers of 2026-07-28.
    pub(crate) fn modern(call: &Call) -> Self {
        let mut sent = Self::legacy(call)
            .with_header(header::PROTOCOL_VERSION, REVISION)
            .with_header(header::METHOD, &call.method);
        if let Some(name) = call.name() {
            sent.headers.set(header::NAME, &header::encode(name));
        }
        message::envelope().into_iter().fold(sent, |sent, (key, value)| sent.with_meta(key, value))
    }

    /// Adds the `Mcp-Param-*` headers that the called tool, if it is among `tools`, asks for.
    pub(crate) fn mirroring<'a>(mut self, tools: impl IntoIterator<Item = &'a Value>) -> Self {
        let called = |tool: &&Value| self.method() == method::CALL_TOOL && tool["name"] == self.params()["name"];
        if let Some(tool) = tools.into_iter().find(called) {
            for mirrored in header::mirrored(&tool["inputSchema"]) {
                if let Some(value) = mirrored.value(&self.params()["arguments"]) {
                    self.headers.set(&mirrored.header, &header::encode(&value));
                }
            }
        }
        self
    }

    pub(crate) fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.set(name, value);
        self
    }

    pub(crate) fn without_header(mut self, name: &str) -> Self {
        self.headers.remove(name);
        self
    }

    pub(crate) fn with_meta(self, key: &str, value: Value) -> Self {
        self.with(&["params", "_meta"], key, value)
    }

    pub(crate) fn without_meta(self, key: &str) -> Self {
        self.without(&["params", "_meta"], key)
    }

    /// Claims `version` in both the envelope and the header.
    pub(crate) fn with_version(self, version: &str) -> Self {
        self.with_meta(meta::PROTOCOL_VERSION, json!(version)).with_header(header::PROTOCOL_VERSION, version)
    }

    pub(crate) fn declaring(self, capabilities: Value) -> Self {
        self.with_meta(meta::CLIENT_CAPABILITIES, capabilities)
    }

    pub(crate) fn into_notification(self) -> Self {
        self.without(&[], "id")
    }

    /// Sets `key` in the object at `path` of the body.
    pub(crate) fn with(mut self, path: &[&str], key: &str, value: Value) -> Self {
        if let Some(object) = self.object_at(path) {
            object.insert(key.to_owned(), value);
        }
        self
    }

    /// Removes `key` from the object at `path` of the body.
    pub(crate) fn without(mut self, path: &[&str], key: &str) -> Self {
        if let Some(object) = self.object_at(path) {
            object.shift_remove(key);
        }
        self
    }

    /// Gives a request the id `id`, unless it was given one on purpose.
    pub(crate) fn numbered(self, id: u64) -> Self {
        if self.id().is_some_and(|id| *id == Self::UNNUMBERED) { self.with(&[], "id", json!(id)) } else { self }
    }

    fn object_at(&mut self, path: &[&str]) -> Option<&mut Map<String, Value>> {
        let Body::Json(body) = &mut self.body else { return None };
        path.iter().try_fold(body.as_object_mut()?, |object, key| {
            let inner = object.entry(*key).or_insert(Value::Null);
            if inner.is_null() {
                *inner = json!({});
            }
            inner.as_object_mut()
        })
    }

    /// The body, or null if it is not JSON.
    pub(crate) fn json(&self) -> &Value {
        match &self.body {
            Body::Json(value) => value,
            _ => &Value::Null,
        }
    }

    pub(crate) fn text(&self) -> String {
        match &self.body {
            Body::Empty => String::new(),
            Body::Json(value) => value.to_string(),
            Body::Raw(text) => text.clone(),
        }
    }

    pub(crate) fn id(&self) -> Option<&Value> {
        self.json().get("id").filter(|id| !id.is_null())
    }

    pub(crate) fn method(&self) -> &str {
        message::method(self.json())
    }

    pub(crate) fn params(&self) -> &Value {
        &self.json()["params"]
    }

    pub(crate) fn meta(&self) -> &Value {
        &self.params()["_meta"]
    }

    /// Whether a server owes this message a response.
    pub(crate) fn is_request(&self) -> bool {
        self.id().is_some() && !self.method().is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_modern_call_mirrors_its_body_and_keeps_the_callers_meta() {
        let call = Call::new("tools/call", json!({"name": "é", "arguments": {"r": "eu"}, "_meta": {"k": 1}}));
        let tool = json!({"name": "é", "inputSchema": {"properties": {"r": {"x-mcp-header": "Region"}}}});
        let sent = Sent::modern(&call).mirroring([&tool]).numbered(7);
        assert_eq!(sent.headers.get("mcp-name"), Some("=?base64?w6k=?="));
        assert_eq!(sent.headers.get("mcp-param-region"), Some("eu"));
        assert_eq!(sent.meta()["k"], 1);
        assert_eq!(sent.meta()[meta::PROTOCOL_VERSION], REVISION);
        assert_eq!(sent.numbered(8).id(), Some(&json!(7)));
    }
}

//! A request without its envelope, and the calls file that lists such requests.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{header, method};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub(crate) method: String,
    /// Always an object.
    pub(crate) params: Value,
}

impl Call {
    /// `params` that are not an object are left out.
    pub(crate) fn new(method: &str, params: Value) -> Self {
        Self { method: method.to_owned(), params: if params.is_object() { params } else { json!({}) } }
    }

    pub(crate) fn bare(method: &str) -> Self {
        Self::new(method, Value::Null)
    }

    pub(crate) fn tool(name: &str, arguments: Value) -> Self {
        Self::new(method::CALL_TOOL, json!({"name": name, "arguments": arguments}))
    }

    /// The tool, prompt, resource or task that this call is about.
    pub(crate) fn name(&self) -> Option<&str> {
        self.params[header::name_field(&self.method)?].as_str()
    }

    /// The retry of this call after the `input_required` result `asked`.
    pub(crate) fn retry(&self, asked: &Value, responses: Map<String, Value>) -> Self {
        let mut params = self.params.as_object().cloned().unwrap_or_default();
        params.retain(|key, _| key != "inputResponses" && key != "requestState");
        if asked["inputRequests"].is_object() {
            params.insert("inputResponses".into(), responses.into());
        }
        if asked["requestState"].is_string() {
            params.insert("requestState".into(), asked["requestState"].clone());
        }
        Self::new(&self.method, params.into())
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum CallsError {
    #[error("line {line}: {problem}. Each line is one request, such as {EXAMPLE}")]
    Line { line: usize, problem: String },
    #[error("it holds no requests. Each line is one request, such as {EXAMPLE}")]
    Empty,
}

const EXAMPLE: &str = r#"{"method":"tools/call","params":{"name":"add","arguments":{"a":1}}}"#;

/// Reads a calls file: one JSON request a line. Blank lines, `jsonrpc` and `id` are ignored.
pub(crate) fn parse(text: &str) -> Result<Vec<Call>, CallsError> {
    let lines = text.trim_start_matches('\u{FEFF}').split('\n').zip(1..);
    let calls = lines
        .filter(|(text, _)| !text.trim().is_empty())
        .map(|(text, line)| parse_line(text).map_err(|problem| CallsError::Line { line, problem }))
        .collect::<Result<Vec<_>, _>>()?;
    if calls.is_empty() { Err(CallsError::Empty) } else { Ok(calls) }
}

fn parse_line(text: &str) -> Result<Call, String> {
    let request: Value =
        serde_json::from_str(text).map_err(|error| format!("not valid JSON at column {}", error.column()))?;
    let fields = request.as_object().ok_or("not a JSON object")?;
    if let Some(unknown) = fields.keys().find(|key| !["method", "params", "jsonrpc", "id"].contains(&key.as_str())) {
        return Err(format!("unknown field {unknown:?}"));
    }
    let method = request["method"].as_str().filter(|method| !method.is_empty()).ok_or("`method` is missing")?;
    if !method.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!("{method:?} is not a method name"));
    }
    if [method::INITIALIZE, method::LISTEN].contains(&method) || method.starts_with("notifications/") {
        return Err(format!("`{method}` cannot be replayed"));
    }
    let is_object_or_absent = |value: &Value| value.is_object() || value.is_null();
    if !is_object_or_absent(&request["params"]) || !is_object_or_absent(&request["params"]["_meta"]) {
        return Err("`params` and its `_meta` must be objects".into());
    }
    let call = Call::new(method, request["params"].clone());
    match header::name_field(method) {
        Some(field) if call.name().is_none() => Err(format!("`{method}` needs a string `params.{field}`")),
        _ => Ok(call),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_file_with_a_bom_crlf_and_blank_lines() {
        let calls = parse(&format!("\u{FEFF}{EXAMPLE}\r\n\r\n{{\"id\":1,\"method\":\"tools/list\"}}"));
        assert_eq!(calls, Ok(vec![Call::tool("add", json!({"a": 1})), Call::bare("tools/list")]));
    }

    #[test]
    fn an_error_names_the_line_and_the_problem() {
        for (line, problem) in [
            ("{", "not valid JSON"),
            ("[]", "not a JSON object"),
            (r#"{"name":"add"}"#, "unknown field \"name\""),
            (r#"{"method":"tools/call"}"#, "needs a string `params.name`"),
            (r#"{"method":"x","params":[]}"#, "must be objects"),
            (r#"{"method":"initialize"}"#, "cannot be replayed"),
        ] {
            let error = parse(&format!("\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("line 2: ") && error.contains(problem), "{error}");
        }
        assert_eq!(parse(" \n"), Err(CallsError::Empty));
    }
}

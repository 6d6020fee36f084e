//! The server's tools, and the pages that list them.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::grade::Scenario;
use crate::protocol::method;
use crate::transcript::Sent;

pub(crate) const ECHO_SCHEMA: &str = "echo_schema";
pub(crate) const ROUND_TRIP: &str = "round_trip";
pub(crate) const ROUND_TRIP_WITHOUT_STATE: &str = "round_trip_without_state";
pub(crate) const OFFER_LINK: &str = "offer_link";
pub(crate) const SLOW: &str = "slow";
pub(crate) const CONFIRM_READS: &str = "confirm_reads";
pub(crate) const REPORT: &str = "report";
pub(crate) const MOVING_HEADER: &str = "moving_header";
pub(crate) const REMOTE_SCHEMA: &str = "remote_schema";
pub(crate) const BROKEN_STREAM: &str = "broken_stream";
pub(crate) const UNTYPED_RESULT: &str = "untyped_result";
pub(crate) const UNKNOWN_RESULT: &str = "unknown_result";
pub(crate) const CONFIRM_RESULTS: &str = "confirm_results";
pub(crate) const CONFIRM_TOOLS: &str = "confirm_tools";

/// The cursor of each page after the first. Trimming, escaping or decoding would change the first.
pub(crate) const CURSORS: [&str; 2] = [" Page=2&from=%7E+\"é\"/== ", ""];

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tool {
    pub(crate) name: String,
    description: String,
    pub(crate) input_schema: Value,
    output_schema: Option<Value>,
    /// The scenario that lists it, unless it is always listed.
    pub(crate) scenario: Option<Scenario>,
    /// Nearly all are on page 0, so that a client that reads one page can still be graded.
    #[serde(default)]
    pub(crate) page: usize,
    /// What makes its `x-mcp-header` invalid.
    #[serde(skip)]
    pub(crate) flaw: Option<&'static str>,
}

pub(crate) static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let mut tools: Vec<Tool> = serde_json::from_str(include_str!("tools.json")).unwrap_or_default();
    tools.extend(decoys());
    tools
});

/// One tool for each constraint on `x-mcp-header`.
fn decoys() -> impl Iterator<Item = Tool> {
    let mirrored = |kind: &str, header: &str| json!({"type": kind, "x-mcp-header": header});
    let text = mirrored("string", "Value");
    [
        ("empty", "is empty", mirrored("string", "")),
        ("space", "is not an HTTP token", mirrored("string", "My Value")),
        ("control", "holds a line break", mirrored("string", "Value\r\nOther")),
        ("number", "is on a `number`", mirrored("number", "Value")),
        ("object", "is on an `object`", mirrored("object", "Value")),
        (
            "twice",
            "is used twice",
            json!({"type": "object", "properties": {"a": text, "b": mirrored("string", "VALUE")}}),
        ),
        ("items", "is inside `items`", json!({"type": "array", "items": text})),
        ("any_of", "is inside `anyOf`", json!({"anyOf": [text]})),
        ("ref", "is behind a `$ref`", json!({"$ref": "#/properties/value/$defs/text", "$defs": {"text": text}})),
    ]
    .into_iter()
    .map(|(name, flaw, value)| Tool {
        name: format!("invalid_{name}"),
        description: format!("A client must drop this tool, because its x-mcp-header {flaw}. Call it if it is shown."),
        input_schema: json!({"type": "object", "properties": {"value": value}, "examples": [{}]}),
        output_schema: None,
        scenario: Some(Scenario::InvalidTools),
        page: 0,
        flaw: Some(flaw),
    })
}

pub(crate) fn named(name: &str) -> Option<&'static Tool> {
    ALL.iter().find(|tool| tool.name == name)
}

/// The tool that `sent` calls.
pub(crate) fn called(sent: &Sent) -> Option<&'static Tool> {
    sent.params()["name"].as_str().filter(|_| sent.method() == method::CALL_TOOL).and_then(named)
}

pub(crate) fn is_call_to(sent: &Sent, name: &str) -> bool {
    sent.method() == method::CALL_TOOL && sent.params()["name"] == name
}

impl Tool {
    pub(crate) fn is_listed(&self, scenarios: &[Scenario]) -> bool {
        self.scenario.is_none_or(|scenario| scenarios.contains(&scenario))
    }

    /// Its entry in `tools/list`. The example is in the description too, which is all that some clients show.
    pub(crate) fn definition(&self) -> Value {
        let description = match self.input_schema["examples"].get(0) {
            Some(example) => format!("{} Arguments: {example}", self.description),
            None => self.description.clone(),
        };
        let mut definition = json!({
            "name": self.name,
            "description": description,
            "inputSchema": self.input_schema,
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        });
        if let Some(schema) = &self.output_schema {
            definition["outputSchema"] = schema.clone();
        }
        definition
    }
}

use std::collections::BTreeMap;

use serde_json::json;

use super::*;
use crate::snapshot::Replay;

fn view(tool: Value, answer: Option<Value>) -> View {
    let mut lists = BTreeMap::from(List::ALL.map(|list| (list.field().to_owned(), json!({}))));
    lists.insert("tools".to_owned(), json!({"add": tool}));
    let replay = |answer| Replay::new(Call::tool("add", json!({})), answer);
    View { lists, calls: answer.into_iter().map(replay).collect(), ..View::default() }
}

fn compared(before: View, after: View) -> Comparison {
    let before = Snapshot { old_client: Some(before), new_client: None };
    compare(&before, &[Visit { client: Dialect::Legacy, outcome: Ok(after) }], Wire::Stdio)
}

fn rules(comparison: &Comparison) -> Vec<&str> {
    comparison.differences.iter().map(|difference| difference.rule.id).collect()
}

fn tools(before: &Value, after: &Value) -> Comparison {
    compared(view(before.clone(), None), view(after.clone(), None))
}

fn answers(before: &Value, after: &Value) -> Comparison {
    compared(view(json!({}), Some(before.clone())), view(json!({}), Some(after.clone())))
}

fn schema(schema: Value) -> Value {
    json!({"inputSchema": schema})
}

fn property(name: &str, definition: Value) -> Value {
    schema(json!({"properties": {name: definition}}))
}

fn text(text: &str) -> Value {
    json!({"result": {"content": [{"type": "text", "text": text}]}})
}

fn tool_error(text: &str) -> Value {
    json!({"result": {"content": [{"type": "text", "text": text}], "isError": true}})
}

fn error(code: i64, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}

#[test]
fn what_the_sdks_restyle_in_a_definition_is_harmless_and_counted() {
    for (before, after) in [
        (json!({"execution": {"taskSupport": "forbidden"}}), json!({})),
        (schema(json!({"$schema": "draft-07"})), schema(json!({"$schema": "2020-12"}))),
        (schema(json!({"title": "addArguments"})), schema(json!({"required": [], "additionalProperties": false}))),
        (property("max_size", json!({"title": "Max Size", "default": null})), property("max_size", json!({}))),
        (property("tags", json!({"type": "array"})), property("tags", json!({"type": ["null", "array"]}))),
        (property("id", json!({"type": "integer"})), property("id", json!({"type": "integer", "minimum": 0}))),
        (schema(json!({"required": ["a", "b"]})), schema(json!({"required": ["b", "a"]}))),
        (
            property("a", json!({"anyOf": [{"type": "string"}, {"type": "null"}]})),
            property("a", json!({"type": ["string", "null"]})),
        ),
        (
            schema(json!({"properties": {"at": {"$ref": "#/$defs/P"}}, "$defs": {"P": {"type": "object"}}})),
            property("at", json!({"type": "object"})),
        ),
        (json!({}), json!({"title": "Add", "annotations": {"readOnlyHint": false, "destructiveHint": true}})),
        (json!({"description": "Adds.\n\n    Args:\n      a: one"}), json!({"description": "Adds."})),
        (property("a", json!({})), property("a", json!({"example": 2}))),
        (json!({"_meta": {"_fastmcp": {"tags": []}}}), json!({"_meta": {"fastmcp": {"tags": []}}})),
    ] {
        let comparison = tools(&before, &after);
        assert!(rules(&comparison).is_empty() && !comparison.harmless.is_empty(), "{before} {comparison:?}");
    }
}

#[test]
fn near_misses_in_a_definition_are_differences() {
    for (before, after) in [
        (property("title", json!({"type": "string"})), schema(json!({"properties": {}}))),
        (property("a", json!({"title": "How many"})), property("a", json!({}))),
        (property("a", json!({"description": "In km"})), property("a", json!({}))),
        (property("a", json!({"default": {"title": "x"}})), property("a", json!({"default": {}}))),
        (property("a", json!({"default": []})), property("a", json!({}))),
        (property("id", json!({"type": "integer"})), property("id", json!({"type": "integer", "minimum": 1}))),
        (property("id", json!({"type": "integer", "minimum": 0})), property("id", json!({"type": "integer"}))),
        (schema(json!({"required": ["a"]})), schema(json!({"required": []}))),
        (
            property("a", json!({"anyOf": [{"type": "string", "maxLength": 3}, {"type": "null"}]})),
            property("a", json!({"type": ["string", "null"]})),
        ),
        (schema(json!({"additionalProperties": false})), schema(json!({}))),
        (json!({"annotations": {"readOnlyHint": true}}), json!({})),
        (json!({"execution": {"taskSupport": "required"}}), json!({})),
        (json!({"description": "Adds. Never use for money."}), json!({"description": "Adds."})),
        (json!({"outputSchema": {"type": "object"}}), json!({})),
    ] {
        assert_eq!(rules(&tools(&before, &after)), ["manifest-drift"], "{before}");
    }
}

#[test]
fn a_reworded_hint_on_an_argument_is_harmless_only_with_the_same_schema() {
    let argument = |text: &str| json!({"arguments": [{"name": "n", "description": text}]});
    let before = argument("Provide as a JSON string matching the following schema: {}");
    let after = |schema: &str| {
        argument(&format!(
            "Provide a value matching the following JSON schema: {schema}. Encode non-string values as JSON."
        ))
    };
    assert!(rules(&tools(&before, &after("{}"))).is_empty());
    let plain = argument("Days.\n\nProvide as a JSON string matching the following schema: {\"type\":\"string\"}");
    assert!(rules(&tools(&plain, &argument("Days."))).is_empty());
    assert_eq!(rules(&tools(&before, &after("false"))), ["manifest-drift"]);
}

#[test]
fn an_emptied_schema_is_named_as_such() {
    let comparison = tools(&property("a", json!({"type": "number"})), &schema(json!({})));
    assert_eq!(comparison.differences[0].summary, "has lost all its parameters");
    assert_eq!(comparison.differences[0].lines, [r#"- inputSchema.properties: {"a":{"type":"number"}}"#]);
}

#[test]
fn what_the_sdks_restyle_in_an_answer_is_harmless_and_counted() {
    for (before, after) in [
        (text("{\n  \"a\": 1.0\n}"), text(r#"{"a":1}"#)),
        (json!({"result": {"content": []}}), text("[]")),
        (tool_error("MCP error -32602: Tool x not found"), error(-32602, "Tool x not found")),
        (
            tool_error("MCP error -32602: Invalid arguments for tool add"),
            tool_error("Input validation error: a: Required"),
        ),
        (error(-32600, "MCP error -32600: no such city"), error(-32600, "no such city")),
        (error(0, "no such note"), error(-32603, "no such note")),
        (error(-32002, "gone"), error(-32602, "gone")),
    ] {
        let comparison = answers(&before, &after);
        assert!(rules(&comparison).is_empty() && !comparison.harmless.is_empty(), "{before} {comparison:?}");
    }
}

#[test]
fn each_changed_answer_gets_the_rule_that_explains_it() {
    let invalid = tool_error("Input validation error: 5 is not a string");
    let structured = |value: Value| json!({"result": {"structuredContent": value}});
    for (before, after, rule) in [
        (text("3"), text("4"), "reply-changed"),
        (text(r#"{"a":null}"#), text("{}"), "reply-changed"),
        (structured(json!({"result": {"a": 1}})), structured(json!({"a": 1})), "reply-changed"),
        (text("3"), tool_error("wrong thread"), "reply-changed"),
        (text("3"), json!({"lost": "no answer"}), "reply-changed"),
        (tool_error("no such city"), error(-32600, "no such city"), "reply-changed"),
        (invalid.clone(), text("stored"), "validation-lost"),
        (invalid, tool_error("connection refused"), "validation-lost"),
        (
            tool_error("Error executing tool add: no such city"),
            tool_error("Error executing tool add"),
            "error-text-lost",
        ),
        (tool_error("no such city"), error(-32603, "Internal server error"), "error-text-lost"),
    ] {
        assert_eq!(rules(&answers(&before, &after)), [rule], "{before} {after}");
    }
}

#[test]
fn concurrent_answers_match_in_any_order_but_not_in_any_number() {
    let counter = |counts: [&str; 3]| {
        let mut view = view(json!({}), Some(text("1")));
        view.calls[0].concurrent = counts.map(text).into();
        view
    };
    assert!(rules(&compared(counter(["2", "3", "4"]), counter(["4", "2", "3"]))).is_empty());
    assert_eq!(rules(&compared(counter(["2", "3", "4"]), counter(["2", "2", "2"]))), ["concurrency-regressed"]);
}

#[test]
fn a_call_that_varies_wholly_or_was_lost_does_not_count_as_made() {
    for before in [json!("[varies]"), json!({"lost": "no answer"})] {
        let comparison = answers(&before, &text("3"));
        assert_eq!((rules(&comparison).len(), comparison.calls, comparison.called.len()), (0, 0, 0));
        assert_eq!(comparison.set_aside.len() + comparison.failed_before.len(), 1);
    }
}

#[test]
fn only_an_sdk_that_holds_its_era_on_stdio_may_refuse_the_fallback() {
    let refused = |code, message: &str, transport| {
        let error = ClientError {
            cause: String::new(),
            loss: None,
            refusal: Some((code, message.to_owned())),
            log: String::new(),
        };
        let visits = [(Dialect::Legacy, Ok(view(json!({}), None))), (Dialect::Fallback, Err(error))];
        let before = Snapshot { old_client: Some(view(json!({}), None)), new_client: None };
        rules(&compare(&before, &visits.map(|(client, outcome)| Visit { client, outcome }), transport)).join("")
    };
    assert_eq!(refused(code::UNSUPPORTED_VERSION, "", Wire::Stdio), "");
    assert_eq!(refused(0, "duplicate \"initialize\" received", Wire::Stdio), "");
    assert_eq!(refused(code::INTERNAL_ERROR, "Internal server error", Wire::Stdio), "fallback-refused");
    assert_eq!(refused(code::METHOD_NOT_FOUND, "", Wire::Stdio), "fallback-refused");
    assert_eq!(refused(code::UNSUPPORTED_VERSION, "", Wire::Http), "fallback-refused");
}

#[test]
fn the_sdks_own_words_for_a_content_block_are_no_drift() {
    let block = |kind: &str, required: &[&str], field: &str| {
        let fields = json!({"type": {"const": kind}, "annotations": {}, "_meta": {}, field: {}});
        property("result", json!({"description": required.join(" "), "required": required, "properties": fields}))
    };
    let before = block("text", &["text", "type"], "text");
    assert_eq!(rules(&tools(&before, &block("text", &["text"], "text"))), [""; 0]);
    assert_eq!(rules(&tools(&before, &block("image", &["text"], "text"))), ["manifest-drift"]);
    assert_eq!(rules(&tools(&before, &block("text", &["text"], "own"))), ["manifest-drift"]);
}

#[test]
fn the_order_of_examples_and_the_closing_of_an_empty_schema_are_harmless() {
    let examples = |values: [u8; 2]| property("limit", json!({"examples": values}));
    assert!(rules(&tools(&examples([100, 10]), &examples([10, 100]))).is_empty());
    assert_eq!(rules(&tools(&examples([100, 10]), &examples([10, 1]))), ["manifest-drift"]);
    let opened = |properties: Value| {
        let closed = schema(json!({"properties": properties, "additionalProperties": false}));
        tools(&closed, &schema(json!({"properties": properties})))
    };
    assert!(rules(&opened(json!({}))).is_empty());
    assert_eq!(rules(&opened(json!({"a": {}}))), ["manifest-drift"]);
}

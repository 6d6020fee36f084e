use proptest::prelude::*;
use serde_json::{Value, json};

use super::changes::{self, Filter};
use super::incoming::{self, Mirrors};
use super::{Profile, outcome_of, questions, requests, results, tools};
use crate::protocol::Call;

#[test]
fn a_request_loses_its_envelope_and_keeps_what_is_unknown() {
    let params = json!({"name": "a", "vendor": 1, "requestState": "s", "_meta": {"com.example/x": 2}});
    let mut call = requests::own_modern("tools/call", params);
    call.params["task"] = json!({});
    assert_eq!(requests::for_legacy(&call).params, json!({"name": "a", "vendor": 1, "_meta": {"com.example/x": 2}}));
}

#[test]
fn old_error_codes_get_their_new_meaning() {
    for (method, code, message, expected) in [
        ("resources/read", -32002, "Gone", -32602),
        ("resources/read", 0, "Unknown resource: a://b", -32602),
        ("resources/read", -32603, "The disk is full", -32603),
        ("tools/call", -32021, "The server's own meaning", -32603),
        ("tools/call", -32602, "Invalid request parameters", -32602),
        ("vendor/x", -32602, "Invalid request parameters", -32601),
        ("vendor/x", 0, "JSON RPC not handled: \"vendor/x\" unsupported", -32601),
        ("tools/call", 7, "Out of stock", 7),
    ] {
        let error = results::error_for_modern(method, json!({"code": code, "message": message}));
        assert_eq!(error["code"], expected, "{method} {code} {message}");
    }
}

#[test]
fn an_old_client_gets_only_objects_as_structured_content() {
    let list =
        json!({"tools": [{"outputSchema": {"type": "array"}}, {"outputSchema": {"type": "object"}}], "ttlMs": 5});
    assert_eq!(results::for_legacy("tools/list", list), json!({"tools": [{}, {"outputSchema": {"type": "object"}}]}));
    let result = json!({"resultType": "complete", "content": [], "structuredContent": [1]});
    assert_eq!(results::for_legacy("tools/call", result), json!({"content": [{"type": "text", "text": "[1]"}]}));
}

#[test]
fn an_invalid_annotation_is_removed_so_that_clients_keep_the_tool() {
    let schema = |name| json!({"inputSchema": {"properties": {"a": {"type": "string", "x-mcp-header": name}}}});
    let (mut good, mut bad) = (schema("A"), schema("not a token"));
    tools::make_modern(&mut good);
    tools::make_modern(&mut bad);
    assert_eq!((good, bad), (schema("A"), json!({"inputSchema": {"properties": {"a": {"type": "string"}}}})));
}

#[test]
fn a_mirrored_argument_must_match_its_header() {
    let tool = json!({"inputSchema": {"properties": {"n": {"type": "integer", "x-mcp-header": "N"}}}});
    let passes = |arguments: Value, sent: &[&str]| {
        let sent = Mirrors(sent.iter().map(|value| ("mcp-param-n".to_owned(), (*value).to_owned())).collect());
        tools::check_param_headers(&tool, &arguments, &sent).is_ok()
    };
    assert!(
        passes(json!({"n": 42}), &["42.0"]) && passes(json!({"n": 42}), &["=?base64?NDI=?="]) && passes(json!({}), &[])
    );
    for sent in [&[][..], &["43"], &["42", "42"]] {
        assert!(!passes(json!({"n": 42}), sent), "{sent:?}");
    }
    assert!(!passes(json!({}), &["42"]));
}

#[test]
fn a_question_needs_the_capability_of_its_own_mode() {
    let form = json!({"method": "elicitation/create", "params": {}});
    let page = json!({"method": "elicitation/create", "params": {"mode": "url"}});
    let with_tools = json!({"method": "sampling/createMessage", "params": {"tools": []}});
    let plain = json!({"elicitation": {}, "sampling": {}});
    assert_eq!(questions::lacking(&plain, &form), None);
    assert_eq!(questions::lacking(&plain, &page), Some(json!({"elicitation": {"url": {}}})));
    assert_eq!(questions::lacking(&plain, &with_tools), Some(json!({"sampling": {"tools": {}}})));
    assert!(questions::lacking(&json!({"elicitation": {"url": {}}}), &form).is_some());
}

#[test]
fn a_subscription_covers_the_parts_of_its_resource_and_no_neighbour() {
    let filter = Filter::read(&json!({"resourceSubscriptions": ["file:///a"]}));
    let admits = |uri| filter.admits(&json!({"method": "notifications/resources/updated", "params": {"uri": uri}}));
    assert!(admits("file:///a") && admits("file:///a/b") && !admits("file:///ab"));
}

#[test]
fn a_name_cannot_be_smuggled_in_another_case() {
    let call = |params| incoming::check_target(&Call::new("tools/call", params));
    assert!(call(json!({"name": "echo", "arguments": {"Name": "x"}})).is_ok());
    assert!(call(json!({"name": "echo", "NAME": "delete"})).is_err());
    assert!(call(json!({"name": ["delete"]})).is_err());
}

/// JSON made of the words that the translation looks for, in any shape.
fn confusing_json() -> impl Strategy<Value = Value> {
    let words = "_meta params tools inputSchema outputSchema properties x-mcp-header content structuredContent code data \
        elicitations mode url method extensions capabilities inputRequests progressToken result error id name \
        notifications/progress elicitation/create";
    let word = prop::sample::select(words.split_whitespace().collect::<Vec<_>>());
    let leaf = prop_oneof![Just(Value::Null), Just(json!(-32042)), word.clone().prop_map(Value::from)];
    leaf.prop_recursive(5, 60, 8, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((word.clone(), inner), 0..10).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #[test]
    fn a_message_of_any_shape_is_translated_without_a_panic(value in confusing_json()) {
        let _ = incoming::read(value.to_string().as_bytes());
        let (call, profile) = (Call::new("tools/call", value.clone()), Profile::of(&value));
        prop_assert!(incoming::has_envelope(&requests::for_modern(&call, &value, &profile)));
        prop_assert!(!incoming::has_envelope(&requests::for_legacy(&call)));
        questions::for_legacy(1, &questions::for_modern(&value));
        questions::for_legacy(1, &value);
        results::notice_for(&profile, value.clone());
        if let Ok(result) = outcome_of(json!({"result": value})) {
            for method in ["tools/list", "tools/call"] {
                prop_assert_eq!(&results::for_modern(method, result.clone(), &value)["resultType"], "complete");
                results::for_legacy(method, result.clone());
            }
            results::handshake(&results::discovery(&result), &value);
            questions::in_url_error(&results::error_for_legacy(results::error_for_modern("x", result.clone())));
            changes::tagged(result, &value);
        }
    }
}

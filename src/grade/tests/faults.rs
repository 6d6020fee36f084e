//! Each rule catches a client with that one fault, and no other rule joins in.

use serde_json::{Value, json};

use super::model::{Model, change, rewrite, tampered};
use crate::finding::Verdict;
use crate::grade::Scenario;
use crate::grade::offer::Canary;
use crate::grade::offer::resources::RESOURCES;
use crate::grade::offer::tools::CURSORS;
use crate::protocol::{header, meta};
use crate::transcript::{Body, Sent, Transport, Verb};

fn after(mut client: Model, script: impl FnOnce(&mut Model)) -> Model {
    script(&mut client);
    client
}

fn after_a_list(sent: Sent) -> Model {
    after(Model::http(), |client| {
        client.list_tools();
        client.send(sent);
    })
}

#[test]
fn legacy_traffic() {
    let rule = "client-no-legacy-traffic";
    after_a_list(Sent::initialize(&json!({}))).fails(rule, "after the server had answered");
    after_a_list(Sent::bodiless(Verb::Get)).fails(rule, "HTTP GET");
    after_a_list(Model::http().message("ping", json!({}))).fails(rule, "`ping`");
    tampered(|sent| sent.with_header(header::SESSION_ID, "1")).fails(rule, "Mcp-Session-Id");
    let handshake = Model::http().message("initialize", json!({}));
    after(Model::http(), |client| drop(client.send(handshake))).exercise().fails(rule, "has no handshake");
}

#[test]
fn a_legacy_client_gets_one_cause() {
    let client = after(Model::http(), |client| {
        client.send(Sent::initialize(&json!({})));
        client.send(Sent::legacy(&crate::protocol::Call::new("tools/list", json!({}))));
    });
    client.fails("client-no-legacy-traffic", "legacy client: it opened with `initialize` for `2025-11-25`");
    assert_eq!((client.grade().verdict, client.grade().findings.len()), (Verdict::NotReady, 1));
}

#[test]
fn malformed_messages() {
    let list = || Model::http().message("tools/list", json!({}));
    for (sent, words) in [
        (Sent::post(Body::Raw("{".into())), "not JSON"),
        (Sent::post(Body::Json(json!([list().json()]))), "batch"),
        (Sent::post(Body::Json(json!({"jsonrpc": "2.0", "id": 9, "result": {}}))), "response"),
        (list().with(&[], "id", Value::Null), "neither a string nor an integer"),
        (list().into_notification(), "no id"),
        (list().without(&[], "jsonrpc"), "2.0"),
    ] {
        after_a_list(sent).fails("client-jsonrpc-shape", words);
    }
}

#[test]
fn an_id_in_flight() {
    let client = after(Model { tamper: |sent| sent.with(&[], "id", json!(7)), ..Model::stdio() }, |client| {
        client.send(client.tool_call("slow", json!({})));
        client.list_tools();
    });
    client.fails("client-jsonrpc-shape", "in flight");
    assert_eq!(client.grade().verdict, Verdict::NotReady);
}

#[test]
fn the_envelope() {
    tampered(|sent| sent.without(&["params"], "_meta")).fails("client-meta-required", "no `params._meta`");
    tampered(|sent| sent.without_meta(meta::PROTOCOL_VERSION)).fails("client-meta-required", "protocolVersion");
    tampered(|sent| sent.without_meta(meta::CLIENT_CAPABILITIES)).fails("client-meta-required", "clientCapabilities");
    tampered(|sent| sent.with_meta("_mine", json!(1))).fails("client-meta-required", "`_mine`");
    tampered(|sent| sent.without_meta(meta::CLIENT_INFO)).fails("client-info-sent", "clientInfo");
    tampered(|sent| sent.with_meta(meta::LOG_LEVEL, json!("info"))).fails("client-deprecated-features", "logging");
}

#[test]
fn standard_headers() {
    tampered(|sent| sent.with_header("Accept", header::JSON)).fails("client-accept", "text/event-stream");
    tampered(|sent| sent.without_header(header::PROTOCOL_VERSION)).fails("client-version-header", "missing");
    tampered(|sent| sent.with_header(header::PROTOCOL_VERSION, "2025-11-25")).fails("client-version-header", "2025");
    tampered(|sent| sent.without_header(header::METHOD)).fails("client-method-header", "missing");
    tampered(|sent| sent.with_header(header::METHOD, "Tools/List")).fails("client-method-header", "Tools/List");
    tampered(|sent| sent.without_header(header::NAME)).fails("client-name-header", "missing");
}

#[test]
fn mirrored_parameters() {
    let rule = "client-param-mirrored";
    tampered(|sent| sent.without_header("Mcp-Param-Zone")).fails(rule, "`Mcp-Param-Zone` header is missing");
    tampered(|sent| rewrite(sent, "Mcp-Param-Dry-Run", "False")).fails(rule, "`False`");
    tampered(|sent| sent.with_header("Mcp-Param-Note", "null")).fails(rule, "absent or null");
}

#[test]
fn the_base64_form() {
    let rule = "client-base64-sentinel";
    tampered(|sent| rewrite(sent, "Mcp-Param-Greeting", "Hello, 世界")).fails(rule, "Greeting");
    tampered(|sent| rewrite(sent, "Mcp-Param-Padded", "padded")).fails(rule, "Padded");
    tampered(|sent| rewrite(sent, "Mcp-Param-Lines", "=?BASE64?b25lCnR3bw==?=")).fails(rule, "Lines");
    tampered(|sent| rewrite(sent, "Mcp-Param-Lookalike", "=?base64?literal?=")).fails(rule, "Lookalike");
    let escaped =
        Model::http().message("prompts/get", json!({"name": "grüße"})).with_header(header::NAME, "gr%C3%BC%C3%9Fe");
    after_a_list(escaped).fails(rule, "Mcp-Name");
}

#[test]
fn arguments_as_strings() {
    fn stringify(value: &mut Value) {
        *value = json!(value.to_string());
    }
    tampered(|sent| change(sent, "/params/arguments/ratio", stringify)).fails("client-arguments-valid", "ratio` of");
    tampered(|sent| change(sent, "/params/arguments/origin", stringify)).fails("client-arguments-valid", "as a string");
}

#[test]
fn a_schema_that_lost_keywords() {
    tampered(|sent| change(sent, "/params/arguments/schema/$defs", |defs| *defs = json!({})))
        .fails("client-schema-preserved", "`$anchor`");
}

#[test]
fn cursors() {
    tampered(|sent| change(sent, "/params/cursor", |cursor| *cursor = json!(cursor.as_str().unwrap().trim())))
        .fails("client-cursor-opaque", "did not give");
    let stops_early = after(Model::facing(Scenario::EmptyCursor), |client| {
        client.request("tools/list", json!({}));
        client.request("tools/list", json!({"cursor": CURSORS[0]}));
    });
    stops_early.fails("client-cursor-opaque", "empty string");
}

#[test]
fn capabilities_declared_once() {
    tampered(|sent| if sent.method() == "tools/list" { sent } else { sent.declaring(json!({})) })
        .fails("client-declares-capabilities", "`elicitation` was declared earlier");
}

#[test]
fn answers_to_input_requests() {
    let rule = "client-mrtr-responses";
    tampered(|sent| {
        change(sent, "/params/inputResponses/confirm", |answer| *answer = json!({"result": answer.take()}))
    })
    .fails(rule, "`action`");
    tampered(|sent| change(sent, "/params/inputResponses", |all| all["other"] = all["profile"].take()))
        .fails(rule, "`profile`");
    tampered(
        |sent| if sent.params()["requestState"].is_null() { sent } else { sent.without(&["params"], "arguments") },
    )
    .fails(rule, "repeat the arguments");

    let tamper =
        |sent| change(sent, "/params/inputResponses/roots", |roots| *roots = json!({"roots": [{"uri": "/tmp"}]}));
    let client = Model { tamper, capabilities: json!({"roots": {}}), ..Model::http() }.exercise();
    assert!(client.grade().findings[0].message.contains("`file://`"));
}

#[test]
fn request_state() {
    fn reprint(state: &mut Value) {
        *state = json!(serde_json::from_str::<Value>(state.as_str().unwrap()).unwrap().to_string());
    }
    let rule = "client-mrtr-state-echo";
    tampered(|sent| change(sent, "/params/requestState", reprint)).fails(rule, "not the string");
    tampered(|sent| sent.without(&["params"], "requestState")).fails(rule, "has no `requestState`");
    let invents =
        |sent: Sent| match sent.params()["inputResponses"].is_object() && sent.params()["requestState"].is_null() {
            true => sent.with(&["params"], "requestState", json!("")),
            false => sent,
        };
    tampered(invents).fails(rule, "gave none");

    let keeps_the_first = after(Model::http(), |client| {
        let first = client.tool_call("round_trip", json!({}));
        let one = client.send(first.clone());
        let two = client.send(Model::retry(&first, &one));
        let stale = one.result().unwrap()["requestState"].clone();
        client.send(Model::retry(&first, &two).with(&["params"], "requestState", stale));
    });
    keeps_the_first.fails(rule, "not the string");
}

#[test]
fn a_retry_with_the_same_id() {
    tampered(|sent| sent.with(&[], "id", json!(1))).fails("client-mrtr-new-id", "reuses");
}

#[test]
fn state_on_another_request() {
    let client = after(Model::http(), |client| {
        let asked = client.send(client.tool_call("round_trip", json!({})));
        client.send(Model::retry(&client.tool_call("check_request", json!({})), &asked));
    });
    client.fails("client-mrtr-isolation", "not asked for");
}

#[test]
fn elicitation() {
    let rule = "client-elicitation-safe";
    after(Model::http().exercise(), |client| client.recorder.receive_fetch(Canary::Link))
        .fails(rule, "fetched the URL");
    tampered(|sent| change(sent, "/params/inputResponses/profile/content/lucky_number", |number| *number = json!("7")))
        .fails(rule, "lucky_number");
}

#[test]
fn caches() {
    for (read, reported, words) in [(0, 1, "cached text"), (2, 2, "`ttlMs` is 0"), (3, 3, "came from a retry")] {
        let client = after(Model::http(), |client| {
            let first = client.read(RESOURCES[read].uri);
            let again = json!({"uri": RESOURCES[reported].uri, "text": first["text"]});
            client.call("confirm_reads", json!({"reads": [first, again]}));
        });
        client.fails("client-cache", words);
    }
}

#[test]
fn cancellation_and_progress() {
    let slow = Model::stdio().tool_call("slow", json!({})).with_meta(meta::PROGRESS_TOKEN, json!("same"));
    let cancel = Model::stdio().message("notifications/cancelled", json!({"requestId": "1"})).into_notification();
    for (second, words) in [(slow.clone(), "same progress token"), (cancel, "names no request")] {
        let client = after(Model::stdio(), |client| {
            client.send(slow.clone());
            client.send(second);
        });
        client.fails("client-cancel-progress", words);
    }
}

#[test]
fn refused_versions() {
    let (rule, list) = ("client-version-retry", Model::http().message("tools/list", json!({})));
    for (scenario, retries, words) in [
        (Scenario::VersionRetry, vec![Sent::initialize(&json!({}))], "fell back"),
        (Scenario::VersionRetry, vec![list.clone().with_version("2025-11-25")], "had not listed"),
        (Scenario::NoCommonVersion, vec![list.clone(), list.clone()], "keeps retrying"),
    ] {
        let mut client = Model::facing(scenario);
        [list.clone()].into_iter().chain(retries).for_each(|sent| drop(client.send(sent)));
        client.fails(rule, words);
    }
    let pre_release = tampered(|sent| sent.with_version("DRAFT-2026-v1"));
    pre_release.fails(rule, "never for 2026-07-28");
    assert_eq!(pre_release.grade().verdict, Verdict::NotReady);
}

#[test]
fn invalid_tools() {
    for (name, arguments, words) in [
        ("invalid_number", json!({}), "called `invalid_number`"),
        ("confirm_tools", json!({"names": ["confirm_tools", "invalid_ref"]}), "`invalid_ref`"),
        ("confirm_tools", json!({"names": ["confirm_tools"]}), "which is valid"),
    ] {
        after(Model::facing(Scenario::InvalidTools).exercise(), |client| drop(client.call(name, arguments)))
            .fails("client-drops-invalid-tool", words);
    }
}

#[test]
fn no_retry_after_a_header_moved() {
    let client = after(Model::facing(Scenario::ChangedHeader), |client| {
        client.list_tools();
        client.send(client.tool_call("moving_header", json!({"shard": "seven"})));
    });
    client.fails("client-header-retry", "did not list");
}

#[test]
fn a_fetched_reference() {
    after(Model::facing(Scenario::NetworkRef).exercise(), |client| client.recorder.receive_fetch(Canary::Schema))
        .fails("client-no-network-ref", "fetched");
}

#[test]
fn a_broken_stream() {
    let same_id = Model { tamper: |sent| sent.with(&[], "id", json!(1)), ..Model::facing(Scenario::BrokenStream) };
    after(same_id, |client| drop(client.call("broken_stream", json!({})))).fails("client-stream-recovery", "same id");
    after(Model::facing(Scenario::BrokenStream), |client| {
        drop(client.send(client.tool_call("broken_stream", json!({}))))
    })
    .fails("client-stream-recovery", "not sent again");
}

#[test]
fn result_types() {
    let run = |tamper| Model { tamper, ..Model::facing(Scenario::ResultTypes) }.exercise();
    run(|sent| change(sent, "/params/arguments/untyped_result", |it| *it = json!(false)))
        .fails("client-result-type", "refused");
    run(|sent| change(sent, "/params/arguments/unknown_result", |it| *it = json!(true)))
        .fails("client-result-type", "accepted");
    let retries = after(Model::facing(Scenario::ResultTypes), |client| {
        let state = client.call("untyped_result", json!({})).result().unwrap()["requestState"].clone();
        client.send(client.tool_call("untyped_result", json!({})).with(&["params"], "requestState", state));
    });
    retries.fails("client-result-type", "retried");
}

#[test]
fn no_fallback_to_an_old_server() {
    for (scenario, words) in Scenario::LEGACY.into_iter().zip(["-32601", "-32602", "silence"]) {
        after(Model::new(Transport::Stdio, &[scenario]), |client| drop(client.request("server/discover", json!({}))))
            .fails("client-era-probe", words);
    }
}

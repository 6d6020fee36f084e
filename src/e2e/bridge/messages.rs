//! Everything else that passes between a new client and a legacy server.

use reqwest::Method;
use serde_json::{Value, json};

use super::harness::{Mock, Site, wait_until};
use super::wire::{KEY, tool};
use crate::support::run::mcp_migrate;
use crate::support::toolchain::require;

#[test]
fn results_take_the_new_shape_and_unknown_fields_pass() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let client = bridge.client();
    let discovered = client.request("server/discover", json!({})).response["result"].clone();
    assert_eq!(discovered["supportedVersions"], json!(["2026-07-28"]));
    assert_eq!(discovered["_meta"][format!("{KEY}serverInfo")]["name"], "mock");
    assert!(discovered["capabilities"]["tools"].is_object() && discovered["capabilities"]["tasks"].is_null());

    let listed = client.request("tools/list", json!({})).response["result"].clone();
    assert_eq!((&listed["ttlMs"], &listed["cacheScope"]), (&json!(0), &json!("private")));
    assert!(!listed.to_string().contains("execution"));
    assert_eq!(client.call("report", json!({})).text(), "result of t1");

    let sent = json!({"name": "params", "vendor": [0.1 + 0.2, u64::MAX], "_meta": {"com.example/a": "é"}});
    assert_eq!(serde_json::from_str::<Value>(client.request("tools/call", sent.clone()).text()).unwrap(), sent);
    assert_eq!(client.request("resources/read", json!({"uri": "note://two"})).refusal(), (200, -32602));
    assert_eq!(client.request("vendor/unknown", json!({})).refusal(), (404, -32601));
}

#[test]
fn progress_and_logs_come_only_as_asked() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let heard = |meta: Value| {
        let reply = bridge.client().request("tools/call", json!({"name": "work", "_meta": meta}));
        Value::from_iter(reply.notices.iter().map(|notice| notice["params"].clone()))
    };
    let step = |progress| json!({"progressToken": "mine", "progress": progress});
    assert_eq!(heard(json!({"progressToken": "mine"})), json!([step(1), step(2)]));
    assert_eq!(heard(json!({format!("{KEY}logLevel"): "warning"})), json!([{"level": "error", "data": ""}]));
    assert_eq!(heard(json!({})), json!([]));
}

#[test]
fn hanging_up_cancels_the_call() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let exchange = bridge.client().start("tools/call", tool("wait", json!({})));
    mock.wait_for("waiting");
    drop(exchange);
    mock.wait_for("cancelled");
    assert_eq!(bridge.client().call("count", json!({})).text(), "1");
}

#[test]
fn listeners_share_a_subscription_that_outlasts_a_crash() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let client = bridge.client();
    let wish = json!({"resourcesListChanged": true, "resourceSubscriptions": ["note://one"]});
    let [first, second] = [(); 2].map(|()| client.start("subscriptions/listen", json!({"notifications": wish})));
    for listener in [&first, &second] {
        assert_eq!(listener.next()["params"]["notifications"], json!({"resourceSubscriptions": ["note://one"]}));
    }
    assert_eq!(mock.noted("subscribe"), 1);
    drop(second);

    let updated = json!({"uri": "note://one", "_meta": {format!("{KEY}subscriptionId"): 0}});
    client.call("change", json!({}));
    assert_eq!(first.next()["params"], updated);
    client.call("crash", json!({}));
    // Anything may have changed in the gap.
    assert_eq!(first.next()["params"], updated);
    client.call("change", json!({}));
    assert_eq!(first.next()["params"], updated);
    assert_eq!((mock.noted("subscribe"), mock.noted("unsubscribe")), (2, 0));
    drop(first);
    mock.wait_for("unsubscribe");
}

#[test]
fn a_request_that_is_wrong_is_refused_before_it_has_any_effect() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&["--max-message-mb", "1"]);
    let client = bridge.client();
    let order = |name, value| client.with_header(name, value).call("order", json!({"text": "tea"})).refusal();
    assert_eq!(order("origin", "http://elsewhere.invalid").0, 403);
    assert_eq!(order("mcp-name", "echo"), (400, -32020));
    assert_eq!(client.call("order", json!({"text": "tea", "more": "x".repeat(1 << 20)})).status, 413);
    assert_eq!(client.send(Method::POST, &[], "{".into()).finish().refusal(), (400, -32700));
    assert_eq!(client.send(Method::GET, &[], String::new()).finish().status, 405);
    assert_eq!(mock.noted("effect tea"), 0);

    let region = |header| client.with_header("mcp-param-text", header).call("region", json!({"text": "north"}));
    assert_eq!(region("south").refusal(), (400, -32020));
    assert_eq!(region("north").text(), "north");
}

#[test]
fn a_trace_is_continued_exported_and_passed_on() {
    require!("python3");
    let (mock, collector) = (Mock::new(), Site::start("{}".into()));
    let (trace, parent) = ("4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7");
    let sent = format!("00-{trace}-{parent}-01");
    let passed_on = |flags: &[&str]| {
        let bridge = mock.bridge(flags);
        let reply = bridge.client().with_header("traceparent", &sent).call("params", json!({"text": "private"}));
        bridge.stop();
        serde_json::from_str::<Value>(reply.text()).unwrap()["_meta"]["traceparent"].clone()
    };
    assert_eq!(passed_on(&[]), sent);

    let seen = passed_on(&["--otlp", &collector.origin]);
    wait_until("a span", || !collector.requests.lock().unwrap().is_empty());
    let (request, body) = collector.requests.lock().unwrap().remove(0);
    let span = &serde_json::from_str::<Value>(&body).unwrap()["resourceSpans"][0]["scopeSpans"][0]["spans"][0];
    assert_eq!(request, "POST /v1/traces HTTP/1.1");
    assert_eq!([&span["name"], &span["traceId"], &span["parentSpanId"]], ["tools/call params", trace, parent]);
    assert_eq!(seen, format!("00-{trace}-{}-01", span["spanId"].as_str().unwrap()));
    assert!(!body.contains("private"));
}

#[test]
fn recorded_calls_are_a_calls_file_without_secrets() {
    require!("python3");
    let mock = Mock::new();
    let calls = mock.path("calls.jsonl");
    mock.bridge(&["--record", &calls])
        .client()
        .complete(&tool("order", json!({"text": "tea", "password": "swordfish"})));
    let bridge = mock.bridge(&["--record", &calls]);
    bridge.client().in_session().call("echo", json!({"text": "ghp_0123456789abcdefghij"}));
    let lines =
        [tool("order", json!({"text": "tea", "password": "[redacted]"})), tool("echo", json!({"text": "[redacted]"}))]
            .map(|params| format!("{}\n", json!({"method": "tools/call", "params": params})));
    assert_eq!(mock.folder.read("calls.jsonl"), lines.concat());
    mcp_migrate(&["analyze", "--url", &bridge.url, "--allow-mutating-probes", "--calls", &calls]).exits(0);

    let journal = mock.folder.read("journal");
    let refused = mcp_migrate(&["bridge", "--record", &mock.path("journal"), "--", "python3"]).exits(2);
    assert!(refused.stderr.contains("something other than calls") && mock.folder.read("journal") == journal);
}

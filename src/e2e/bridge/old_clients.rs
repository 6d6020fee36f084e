//! Sessions, and the reverse direction: an old client in front of a server that speaks only 2026-07-28.

use reqwest::Method;
use serde_json::json;

use super::harness::{Mock, wait_until};
use super::sdks::{Program, Wire};
use super::wire::{answer, tool};
use crate::support::sdk;
use crate::support::toolchain::require;

#[test]
fn each_session_has_its_own_server_until_it_ends() {
    require!("python3", "ps");
    let mock = Mock::new();
    let bridge = mock.bridge(&["--max-upstreams", "2"]);
    let [first, second] = [(); 2].map(|()| bridge.client().in_session());
    assert_eq!(
        [&first, &first, &second].map(|client| client.call("count", json!({})).text().to_owned()),
        ["1", "2", "1"]
    );

    // The session that has been unused for longest makes room.
    let third = bridge.client().in_session();
    assert_eq!(first.call("count", json!({})).status, 404);
    assert_eq!(third.send(Method::DELETE, &[], String::new()).finish().status, 200);
    wait_until("two servers to stop", || mock.running() == 1);
    assert_eq!(second.call("count", json!({})).text(), "2");
}

#[test]
fn an_idle_session_is_ended() {
    require!("python3", "ps");
    let mock = Mock::new();
    let bridge = mock.bridge(&["--idle", "1s"]);
    let session = bridge.client().hello().header("mcp-session-id").to_owned();
    wait_until("the server to stop", || mock.running() == 0);
    let late = bridge.client().with_header("mcp-session-id", &session).post(json!({"id": 1, "method": "ping"}));
    assert_eq!(late.status, 404);
}

#[test]
fn an_old_client_answers_cancels_and_subscribes_as_it_always_did() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let client = bridge.client().in_session();
    let order = client.start("tools/call", tool("order", json!({"text": "tea"})));
    let question = order.next();
    client.post(json!({"id": question["id"], "result": answer(&question)}));
    assert!(order.finish().text().starts_with("tea for TEA"));

    let waiting = client.start("tools/call", tool("wait", json!({})));
    mock.wait_for("waiting");
    client.post(json!({"method": "notifications/cancelled", "params": {"requestId": 0}}));
    mock.wait_for("cancelled");
    assert!(waiting.finish().response.is_null());

    client.request("resources/subscribe", json!({"uri": "note://one"}));
    client.call("crash", json!({})).fails_with("effects unknown");
    wait_until("the subscription to be made again", || mock.noted("subscribe") == 2);
    assert_eq!(client.call("change", json!({})).notices[2]["params"], json!({"uri": "note://one"}));
}

#[test]
fn a_modern_server_reaches_an_old_client_with_progress_logs_and_changes() {
    require!("node", "npm");
    let server = Program::node(sdk::NODE_MODERN, "servers/modern.mjs");
    for wire in [Wire::Stdio, Wire::Http] {
        let (bridge, _server) = server.behind_bridge(wire, &[]);
        let client = bridge.client().declaring(json!({})).in_session();
        let work = json!({"name": "work", "_meta": {"progressToken": "mine"}});
        client.request("logging/setLevel", json!({"level": "info"}));
        let worked = client.request("tools/call", work);
        assert_eq!(worked.notices[0]["params"], json!({"progressToken": "mine", "progress": 1}));
        assert_eq!(worked.notices[1]["params"]["data"], "worked");
        assert_eq!(worked.response["result"], json!({"content": [{"type": "text", "text": "done"}]}));
        client.call("order", json!({"text": "tea"})).fails_with("needs a client that supports elicitation");

        let stream = client.send(Method::GET, &[], String::new());
        // Its response shows that the bridge has begun to listen.
        client.request("resources/subscribe", json!({"uri": "note://one"}));
        client.call("change", json!({}));
        assert_eq!(
            stream.next(),
            json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed", "params": {}})
        );
    }
}

//! A legacy server's questions, as a new client sees and answers them.

use serde_json::json;

use super::harness::{Mock, wait_until};
use super::wire::tool;
use crate::support::toolchain::require;

#[test]
fn a_call_runs_once_however_often_it_is_retried() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let (client, order) = (bridge.client(), tool("order", json!({"text": "tea", "until": mock.path("go")})));
    let retry = client.request("tools/call", order.clone()).retry(&order);
    assert_eq!(client.call("echo", json!({"text": "meanwhile"})).text(), "meanwhile");

    let together = [client.start("tools/call", retry.clone()), client.start("tools/call", retry.clone())];
    mock.wait_for("answered tea");
    mock.release("go");
    let [first, second] = together.map(|exchange| exchange.finish());
    assert!(first.text().starts_with("tea for TEA #"));
    assert_eq!([second.text(), client.request("tools/call", retry).text()], [first.text(); 2]);
    assert_eq!((mock.noted("effect tea"), mock.noted("answered tea")), (1, 1));
}

#[test]
fn a_refused_retry_does_not_use_the_state_up() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let (client, order) = (bridge.client(), tool("order", json!({"text": "tea"})));
    let asked = client.request("tools/call", order.clone());
    let retry = asked.retry(&order);
    let changed = |field: &str, value| {
        let mut changed = retry.clone();
        changed[field] = value;
        client.request("tools/call", changed)
    };
    for (field, value) in [
        ("requestState", json!(format!("{}A", retry["requestState"].as_str().unwrap()))),
        ("arguments", json!({"text": "gin"})),
        ("name", json!("echo")),
        ("inputResponses", json!({"q1": 7})),
    ] {
        assert_eq!(changed(field, value).refusal().1, -32602, "{field}");
    }
    assert_eq!(changed("inputResponses", json!({})).response, asked.response);
    assert!(client.request("tools/call", retry).text().starts_with("tea for TEA"));
    assert_eq!((mock.noted("effect tea"), mock.noted("effect gin")), (1, 0));
}

#[test]
fn the_questions_of_concurrent_calls_do_not_cross() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let order = |text: &str| bridge.client().complete(&tool("order", json!({"text": text, "after": mock.path("go")})));
    std::thread::scope(|scope| {
        let orders = ["tea", "gin", "rum", "ale"].map(|text| (text, scope.spawn(move || order(text))));
        wait_until("an order", || mock.folder.read("journal").contains("effect"));
        mock.release("go");
        for (text, order) in orders {
            assert!(order.join().unwrap().text().starts_with(&format!("{text} for {}", text.to_uppercase())));
        }
    });
}

#[test]
fn questions_come_in_turn_or_together_and_a_missing_answer_is_asked_again() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let client = bridge.client();
    assert_eq!(client.complete(&tool("sample", json!({"text": "go"}))).text(), "go!!");

    let both = tool("both", json!({}));
    let mut retry = client.request("tools/call", both.clone()).retry(&both);
    retry["inputResponses"].as_object_mut().unwrap().remove("q2");
    let again = client.request("tools/call", retry).retry(&both);
    assert_eq!(again["inputResponses"], json!({"q2": {"roots": [{"uri": "file:///project"}]}}));
    assert_eq!(client.request("tools/call", again).text(), "BOTH in file:///project");
}

#[test]
fn a_client_that_cannot_answer_is_refused_only_if_the_server_cannot_do_without() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let client = bridge.client().declaring(json!({}));
    let refused = client.call("order", json!({"text": "tea"}));
    assert_eq!(refused.refusal(), (400, -32021));
    assert_eq!(refused.response["error"]["data"]["requiredCapabilities"], json!({"elicitation": {"form": {}}}));
    assert_eq!(client.call("optional", json!({})).text(), "nobody");

    let narrowed = mock.bridge(&["--input", "none"]);
    assert_eq!(narrowed.client().call("optional", json!({})).text(), "anyone");
}

#[test]
fn a_page_to_visit_becomes_a_question_and_the_call_is_repeated_once() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let (client, visit) = (bridge.client(), tool("visit", json!({})));
    let asked = client.request("tools/call", visit.clone());
    let page = json!({"mode": "url", "url": "https://example.test/pay", "message": "Pay"});
    assert_eq!(asked.response["result"]["inputRequests"]["url0"]["params"], page);
    for _ in 0..2 {
        assert_eq!(client.request("tools/call", asked.retry(&visit)).text(), "visit 2");
    }
}

#[test]
fn a_question_outside_any_call_goes_with_the_first_call_or_is_answered_from_a_flag() {
    require!("python3");
    let mock = Mock::with_quirk("asks-at-start");
    assert_eq!(mock.bridge(&[]).client().complete(&tool("root", json!({}))).text(), "file:///project");
    assert_eq!(mock.bridge(&[]).client().declaring(json!({})).call("root", json!({})).text(), "refused");
    assert_eq!(mock.bridge(&["--root", "/"]).client().call("root", json!({})).text(), "file:///");
}

#[test]
fn parked_calls_are_capped_and_expire() {
    require!("python3");
    let mock = Mock::new();
    let order = tool("order", json!({"text": "tea"}));
    let capped = mock.bridge(&["--max-parked", "1"]);
    let retry = capped.client().request("tools/call", order.clone()).retry(&order);
    assert_eq!(capped.client().call("order", json!({"text": "gin"})).refusal(), (503, -31002));
    assert!(capped.client().request("tools/call", retry).text().starts_with("tea for TEA"));

    let hasty = mock.bridge(&["--answer-within", "200ms"]);
    let retry = hasty.client().request("tools/call", order.clone()).retry(&order);
    let mut unanswered = retry.clone();
    unanswered["inputResponses"] = json!({});
    wait_until("the expiry", || hasty.client().request("tools/call", unanswered.clone()).refusal().1 != 0);
    hasty.client().request("tools/call", retry).fails_with("expired");
    assert_eq!(mock.noted("answered tea"), 1);
}

#[test]
fn the_retry_learns_how_a_call_ended_that_stopped_waiting() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let call = tool("impatient", json!({"after": mock.path("go")}));
    let mut retry = bridge.client().request("tools/call", call.clone()).retry(&call);
    retry["inputResponses"] = json!({});
    mock.release("go");
    wait_until("the result", || {
        bridge.client().request("tools/call", retry.clone()).response["result"]["content"][0]["text"] == "gave up"
    });
}

#[test]
fn a_retry_that_hangs_up_for_good_cancels_the_call() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let call = tool("wait", json!({"asks": true}));
    let retry = bridge.client().request("tools/call", call.clone()).retry(&call);
    let exchange = bridge.client().start("tools/call", retry);
    mock.wait_for("waiting");
    drop(exchange);
    mock.wait_for("cancelled");
}

#[test]
fn a_server_that_does_one_thing_at_a_time_is_not_deadlocked() {
    require!("python3");
    let mock = Mock::with_quirk("serial");
    let bridge = mock.bridge(&["--record", &mock.path("calls")]);
    let (client, order) = (bridge.client(), tool("order", json!({"text": "tea"})));
    let retry = client.request("tools/call", order.clone()).retry(&order);
    let stuck = client.start("tools/call", tool("echo", json!({"text": "later"})));
    wait_until("the second call", || mock.folder.read("calls").contains("later"));
    assert!(client.request("tools/call", retry).text().starts_with("tea for TEA"));
    assert_eq!(stuck.finish().text(), "later");
}

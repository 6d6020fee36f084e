//! Questions to the client, which an old one is sent and a new one answers on a retry.

use serde_json::{Value, json};

use super::{Installed, text};
use crate::support::client::{Client, Era};
use crate::support::sdk;
use crate::support::toolchain::require;

pub(super) fn buy(item: &str) -> Value {
    let capabilities = json!({ "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} } });
    json!({ "name": "buy", "arguments": { "item": item }, "_meta": capabilities })
}

/// The retry that answers the one question in `asked`.
fn retry(item: &str, asked: &Value, action: &str) -> Value {
    let key = asked["inputRequests"].as_object().and_then(|questions| questions.keys().next()).expect("a question");
    let mut params = buy(item);
    params["requestState"] = asked["requestState"].clone();
    params["inputResponses"][key] = json!({ "action": action, "content": { "sure": true } });
    params
}

fn assert_parks(client: &mut Client) {
    let tea = client.result("tools/call", buy("tea"));
    let jam = client.result("tools/call", buy("jam"));
    assert_eq!(tea["inputRequests"]["answer"]["params"]["message"], "Buy tea?");

    let mut forged = retry("tea", &tea, "accept");
    forged["requestState"] = "guess".into();
    for wrong in [forged, retry("jam", &tea, "accept")] {
        assert_eq!(client.request("tools/call", wrong)["error"]["code"], -32602);
    }
    assert_eq!(text(&client.result("tools/call", retry("jam", &jam, "decline"))), "1 decline unasked");
    let wrap = client.result("tools/call", retry("tea", &tea, "accept"));
    assert_eq!(text(&client.result("tools/call", retry("tea", &wrap, "accept"))), "1 accept accept");
    assert_eq!(client.request("tools/call", retry("tea", &wrap, "accept"))["error"]["code"], -32602);
    assert_eq!(text(&client.call("buy", json!({ "item": "without elicitation" }))), "1 failed unasked");
}

fn assert_asks_both_eras(case: &str, pins: &[&str]) {
    let after = Installed::after(case, &["server.py"], pins);
    assert_parks(&mut after.stdio(Era::Modern));
    assert_eq!(text(&after.stdio(Era::Answering).call("buy", json!({ "item": "decline" }))), "1 decline unasked");

    let server = after.serve();
    let connect = |token: &str| Client::http(&server.url("/mcp"), &[("Authorization", token)], Era::Modern);
    let (mut ann, mut bob) = (connect("Bearer ann"), connect("Bearer bob"));
    assert_parks(&mut ann);
    let asked = ann.result("tools/call", buy("rye"));
    assert_eq!(bob.request("tools/call", retry("rye", &asked, "accept"))["error"]["code"], -32602);
    assert_eq!(text(&ann.result("tools/call", retry("rye", &asked, "decline"))), "1 decline unasked");
}

#[test]
fn a_parked_handler_runs_once_and_only_for_its_caller() {
    require!("python3");
    assert_asks_both_eras("mcp-python/questions", sdk::PYTHON_MODERN);
}

#[test]
fn parking_works_on_the_oldest_release_that_is_allowed() {
    require!("python3");
    assert_parks(&mut Installed::after("mcp-python/questions", &["server.py"], &["mcp==2.1.0"]).stdio(Era::Modern));
}

#[test]
fn parking_works_under_fastmcp() {
    require!("python3");
    assert_asks_both_eras("fastmcp/questions", &["fastmcp==4.2.10"]);
}

#[test]
fn a_resolver_asks_first_and_the_cart_lasts_as_long_as_the_process() {
    require!("python3");
    let after = Installed::after("mcp-python/leading-question", &["server.py"], sdk::PYTHON_MODERN);
    let (mut old, mut new) = (after.stdio(Era::Answering), after.stdio(Era::Modern));
    for count in 1..=2 {
        let expected = format!("{count} decline");
        assert_eq!(text(&old.call("buy", json!({ "item": "decline" }))), &expected);
        let asked = new.result("tools/call", buy("tea"));
        assert_eq!(text(&new.result("tools/call", retry("tea", &asked, "decline"))), &expected);
    }
}

#[test]
fn fastmcp_still_samples_the_clients_model() {
    require!("python3");
    let after = Installed::after("fastmcp/sampling", &["server.py"], &["fastmcp==4.2.10"]);
    let server = after.serve();
    for mut client in [after.stdio(Era::Modern), Client::http(&server.url("/mcp"), &[], Era::Modern)] {
        let arguments = json!({ "title": "Emma" });
        assert_eq!(client.call("summarise", arguments.clone())["isError"], true);
        let capabilities = json!({ "io.modelcontextprotocol/clientCapabilities": { "sampling": {} } });
        let mut params = json!({ "name": "summarise", "arguments": arguments, "_meta": capabilities });
        let asked = client.result("tools/call", params.clone());
        let question = &asked["inputRequests"]["answer"]["params"];
        assert_eq!((&question["systemPrompt"], &question["maxTokens"]), (&json!("Be brief."), &json!(512)));
        assert_eq!(question["messages"][0]["content"]["text"], "Summarise Emma.");
        params["requestState"] = asked["requestState"].clone();
        params["inputResponses"]["answer"] =
            json!({ "role": "assistant", "model": "m", "content": { "type": "text", "text": "A match." } });
        assert_eq!(text(&client.result("tools/call", params)), "A match.");
    }
}

//! Patched TypeScript asks and greets clients of both eras, and runs under a framework that moved with it.

use serde_json::{Value, json};

use crate::support::client::{Client, Era};
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::server::Server;
use crate::support::toolchain::require;

pub(crate) fn migrated(case: &str) -> Project {
    let project = Project::from_testdata(&format!("patch/typescript/{case}/before"));
    assert_eq!(project.patch(&["--write"]).exits(0).json()["packages"][0]["status"], "migrated");
    assert_eq!(project.patch(&[]).exits(0).json()["packages"][0]["status"], "ready");
    project.install_npm();
    if project.path("tsconfig.json").exists() {
        run(&mut project.command("node", &["node_modules/typescript/bin/tsc"])).exits(0);
    }
    project
}

pub(crate) fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"))
}

fn accept() -> Value {
    json!({ "action": "accept", "content": { "stage": "test" } })
}

/// One round of a new client that can be asked. With `asked`, it is the retry that answers that result.
fn round(client: &mut Client, tool: &str, name: &str, asked: Option<(&Value, Value)>) -> Value {
    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": { "elicitation": {}, "roots": {} } });
    let mut params = json!({ "name": tool, "arguments": { "name": name }, "_meta": meta });
    if let Some((result, answer)) = asked {
        let key = result["inputRequests"].as_object().unwrap_or_else(|| panic!("{result}")).keys().next().unwrap();
        params["inputResponses"] = json!({ key: answer });
        if let Some(state) = result.get("requestState") {
            params["requestState"] = state.clone();
        }
    }
    client.answer("tools/call", params)
}

/// A whole call by a client of either era, which declines where the name says so and accepts otherwise.
fn call(client: &mut Client, era: Era, tool: &str, name: &str) -> String {
    if era != Era::Modern {
        return text(&client.call(tool, json!({ "name": name }))).to_owned();
    }
    let mut result = round(client, tool, name, None);
    while let Some(questions) = result.get("inputRequests").map(Value::to_string) {
        let answer = match questions {
            _ if questions.contains("roots/list") => json!({ "roots": [{ "uri": "file:///project" }] }),
            _ if questions.contains("decline") => json!({ "action": "decline" }),
            _ => accept(),
        };
        result = round(client, tool, name, Some((&result, answer)));
    }
    text(&result).to_owned()
}

#[test]
fn a_parked_handler_runs_once_and_only_for_its_caller() {
    require!("node", "npm");
    let project = migrated("questions");
    let command = || project.command("node", &["dist/main.js"]);
    let server = Server::start(|_| command());
    let over_http = |token| Client::http(&server.url("/mcp"), &[("authorization", token)], Era::Modern);
    let on_stdio = [Era::Answering, Era::Modern].map(|era| (era, Client::stdio(command(), era)));
    for (era, mut client) in on_stdio.into_iter().chain([(Era::Modern, over_http("Bearer ann"))]) {
        assert_eq!(call(&mut client, era, "purge", "oats"), "1 oats accept accept");
        assert_eq!(call(&mut client, era, "purge", "decline"), "2 decline decline accept");
        assert_eq!(call(&mut client, era, "where", ""), "file:///project");
        assert_eq!(call(&mut client, era, "who", ""), "test-client");
    }
    let mut cannot_be_asked = Client::stdio(command(), Era::Modern);
    assert_eq!(text(&cannot_be_asked.call("purge", json!({ "name": "oats" }))), "1 oats unasked unasked");

    let (mut ann, mut bob) = (over_http("Bearer ann"), over_http("Bearer bob"));
    let (hers, his) = (round(&mut ann, "purge", "oats", None), round(&mut bob, "purge", "oats", None));
    let is_lost = |reply: Value| reply["error"]["message"].as_str().is_some_and(|text| text.contains("start it again"));
    let mut forged = hers.clone();
    forged["requestState"] = "parked:guess".into();
    assert!(is_lost(round(&mut ann, "purge", "oats", Some((&forged, accept())))));
    assert!(is_lost(round(&mut bob, "purge", "oats", Some((&hers, accept())))));
    assert!(is_lost(round(&mut ann, "purge", "rye", Some((&hers, accept())))));

    let unfit = json!({ "action": "accept", "content": { "stage": 1 } });
    let his = round(&mut bob, "purge", "oats", Some((&his, unfit)));
    let second = round(&mut ann, "purge", "oats", Some((&hers, accept())));
    assert!(is_lost(round(&mut ann, "purge", "oats", Some((&hers, accept())))));
    assert_eq!(text(&round(&mut ann, "purge", "oats", Some((&second, accept())))), "3 oats accept accept");
    assert_eq!(text(&round(&mut bob, "purge", "oats", Some((&his, accept())))), "4 oats failed accept");

    let mut old = Client::http(&server.url("/mcp"), &[], Era::Legacy);
    assert_eq!(call(&mut old, Era::Legacy, "purge", "oats"), "5 oats unasked unasked");
    assert_eq!(call(&mut old, Era::Legacy, "who", ""), "test-client");
}

#[test]
fn a_leading_question_keeps_no_state_and_a_hook_runs_once() {
    require!("node", "npm");
    let project = migrated("question-first");
    let start = |era| Client::stdio(project.command("node", &["main.js"]), era);
    for era in [Era::Answering, Era::Modern] {
        let mut client = start(era);
        assert!(call(&mut client, era, "ship", "oats").starts_with("accept"));
        assert_eq!(call(&mut client, era, "ship", "decline"), "decline 1");
    }
    let asked = round(&mut start(Era::Modern), "ship", "oats", None);
    assert_eq!(text(&round(&mut start(Era::Modern), "ship", "oats", Some((&asked, accept())))), "accept 1");
    assert_eq!(start(Era::Modern).call("ship", json!({ "name": "oats" }))["isError"], true);
}

#[test]
fn a_route_of_mcp_handler_serves_both_eras_at_its_one_path() {
    require!("node", "npm");
    let project = migrated("mcp-handler");
    let server = Server::start(|_| project.command("node", &["host.js"]));
    for era in [Era::Legacy, Era::Modern] {
        assert_eq!(call(&mut Client::http(&server.url("/api/mcp"), &[], era), era, "echo", "oats"), "oats false");
        assert_eq!(Client::refusal(&server.url("/api/other"), &[], era), Some(404));
    }
}

#[test]
fn no_call_runs_before_a_hook_has_the_roots_that_it_asked_for() {
    require!("node", "npm");
    let project = migrated("roots");
    let start = |era| Client::stdio(project.command("node", &["dist/main.js"]), era);
    for era in [Era::Answering, Era::Modern] {
        let mut client = start(era);
        assert_eq!(call(&mut client, era, "wipe", ""), "accept");
        assert_eq!(call(&mut client, era, "where", ""), "1 file:///project");
    }
    assert_eq!(text(&start(Era::Modern).call("where", json!({}))), "0 anywhere");

    let mut client = start(Era::Modern);
    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": { "roots": {} } });
    assert_eq!(client.answer("tools/list", json!({ "_meta": meta }))["tools"][0]["name"], "where");
    let forged = json!({ "inputRequests": { "answer": {} } });
    let asked = round(&mut client, "where", "", Some((&forged, accept())));
    assert!(round(&mut client, "where", "", Some((&asked, accept()))).get("inputRequests").is_some());
    let mut answer = |uri: &str| round(&mut client, "where", "", Some((&asked, json!({ "roots": [{ "uri": uri }] }))));
    assert_eq!(text(&answer("file:///a")), "1 file:///a");
    assert_eq!(text(&answer("file:///a")), "1 file:///a");
    assert_eq!(text(&answer("file:///b")), "2 file:///b");
}

#[test]
fn the_handlers_of_the_handshake_run_once_and_in_order() {
    require!("node", "npm");
    let project = migrated("handshake");
    for era in [Era::Legacy, Era::Modern, Era::FallingBack] {
        let mut client = Client::stdio(project.command("node", &["dist/main.js"]), era);
        client.call("steps", json!({}));
        assert_eq!(text(&client.call("steps", json!({}))), "test-client ready");
    }
}

#[test]
fn analytics_count_each_client_once() {
    require!("node", "npm");
    let project = migrated("analytics");
    let command = || project.command("node", &["dist/main.js"]);
    for era in [Era::Legacy, Era::Modern] {
        let server = Server::start(|_| command());
        for mut client in [Client::stdio(command(), era), Client::http(&server.url("/mcp"), &[], era)] {
            client.call("seen", json!({}));
            assert_eq!(text(&client.call("seen", json!({}))), "test-client");
        }
    }
}

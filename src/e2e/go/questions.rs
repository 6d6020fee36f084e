//! Tools that ask their client, and hooks on the handshake, in both SDKs and both eras.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{serve, stdio};
use crate::support::client::{Client, Era};
use crate::support::listen::assert_hears_of_new_tools;
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::toolchain::require;

const SDKS: [&str; 2] = ["go-sdk", "mcp-go"];

fn migrated(sdk: &str) -> PathBuf {
    let project = Project::from_testdata(&format!("patch/{sdk}/questions/before"));
    project.patch(&["--write"]).exits(0);
    assert_eq!(run(&mut project.command("gofmt", &["-d", "."])).exits(0).stdout, "");
    project.build_go(".")
}

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}")).trim()
}

/// One round of a new client that can be asked. With `asked`, it is the retry that answers that result.
fn round(client: &mut Client, tool: &str, name: &str, asked: Option<(&Value, &str)>) -> Value {
    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} } });
    let mut params = json!({ "name": tool, "arguments": { "name": name }, "_meta": meta });
    if let Some((result, action)) = asked {
        let key = result["inputRequests"].as_object().unwrap_or_else(|| panic!("{result}")).keys().next().unwrap();
        let content = (action == "accept").then(|| json!({ "stage": "test" }));
        params["inputResponses"] = json!({ key: { "action": action, "content": content } });
        params["requestState"] = result["requestState"].as_str().unwrap_or_default().into();
    }
    client.answer("tools/call", params)
}

/// A whole call by a client of either era, which declines where the name says so and accepts otherwise.
fn call(client: &mut Client, era: Era, tool: &str, name: &str) -> String {
    if era != Era::Modern {
        return text(&client.call(tool, json!({ "name": name }))).to_owned();
    }
    let mut result = round(client, tool, name, None);
    while let Some(questions) = result.get("inputRequests") {
        let action = if questions.to_string().contains("decline") { "decline" } else { "accept" };
        result = round(client, tool, name, Some((&result, action)));
    }
    text(&result).to_owned()
}

#[test]
fn both_eras_are_asked_and_nothing_runs_twice() {
    require!("go", "gofmt");
    for program in SDKS.map(migrated) {
        let on_stdio = [Era::Answering, Era::Modern].map(|era| (era, stdio(&program, era)));
        let server = serve(&program);
        let over_http = (Era::Modern, Client::http(&server.url("/mcp"), &[], Era::Modern));
        for (era, mut client) in on_stdio.into_iter().chain([over_http]) {
            assert_eq!(call(&mut client, era, "ship", "oats"), "accept test");
            assert_eq!(call(&mut client, era, "ship", "decline"), "decline <nil>");
            assert_eq!(call(&mut client, era, "purge", "oats"), "1 oats accept accept");
            assert_eq!(call(&mut client, era, "purge", "decline"), "2 decline decline accept");
            // Two drafts were made, and the hook on the handshake ran once.
            assert_eq!(text(&client.call("counts", json!({}))), "2 1", "{era:?}");
        }
        let mut cannot_be_asked = stdio(&program, Era::Modern);
        assert_eq!(text(&cannot_be_asked.call("ship", json!({ "name": "oats" }))), "unasked");
        assert_eq!(text(&cannot_be_asked.call("purge", json!({ "name": "oats" }))), "1 oats unasked unasked");
    }
}

#[test]
fn a_parked_call_is_resumed_once_and_only_by_its_caller() {
    require!("go", "gofmt");
    for program in SDKS.map(migrated) {
        let server = serve(&program);
        let client = |token| Client::http(&server.url("/mcp"), &[("authorization", token)], Era::Modern);
        let (mut ann, mut bob) = (client("Bearer ann"), client("Bearer bob"));
        let (hers, his) = (round(&mut ann, "purge", "oats", None), round(&mut bob, "purge", "oats", None));
        let is_lost =
            |reply: Value| reply["error"]["message"].as_str().is_some_and(|text| text.contains("start it again"));

        let mut forged = hers.clone();
        forged["requestState"] = "parked:guess".into();
        assert!(is_lost(round(&mut ann, "purge", "oats", Some((&forged, "accept")))));
        assert!(is_lost(round(&mut bob, "purge", "oats", Some((&hers, "accept")))));
        assert!(is_lost(round(&mut ann, "purge", "rye", Some((&hers, "accept")))));

        let his = round(&mut bob, "purge", "oats", Some((&his, "decline")));
        let second = round(&mut ann, "purge", "oats", Some((&hers, "accept")));
        assert!(is_lost(round(&mut ann, "purge", "oats", Some((&hers, "accept")))));
        assert_eq!(text(&round(&mut ann, "purge", "oats", Some((&second, "accept")))), "1 oats accept accept");
        assert_eq!(text(&round(&mut bob, "purge", "oats", Some((&his, "accept")))), "2 oats decline accept");
        assert_eq!(text(&ann.call("counts", json!({}))), "2 2");
    }
}

#[test]
fn go_sdk_keeps_results_that_depend_on_the_caller_private() {
    require!("go", "gofmt");
    let server = serve(&migrated("go-sdk"));
    let listed = Client::http(&server.url("/mcp"), &[], Era::Modern).result("tools/list", json!({}));
    assert_eq!(listed["cacheScope"], "private");
}

#[test]
fn go_sdk_survives_a_completion_handler_with_no_result() {
    require!("go", "gofmt");
    let program = migrated("go-sdk");
    let params = json!({ "ref": { "type": "ref/prompt", "name": "a" }, "argument": { "name": "b", "value": "" } });
    for era in [Era::Legacy, Era::Modern] {
        let result = stdio(&program, era).result("completion/complete", params.clone());
        assert_eq!(result["completion"]["values"], json!([]), "{era:?}");
    }
}

#[test]
fn a_projects_own_tests_and_snapshots_stay_green() {
    require!("go");
    let project = Project::from_testdata("patch/go-sdk/sign-in/before");
    for is_migrated in [false, true] {
        if is_migrated {
            project.patch(&["--write"]).exits(0);
        }
        run(&mut project.command("go", &["test", "-mod=mod", "./..."])).exits(0);
    }
}

#[test]
fn middleware_asks_through_a_struct_and_from_another_goroutine() {
    require!("go", "gofmt");
    let (_, program) = super::before_and_after("go-sdk/sign-in");
    let server = serve(&program);
    let connect = || Client::http(&server.url("/mcp"), &[], Era::Modern);
    let on_stdio = [Era::Answering, Era::Modern].map(|era| (era, stdio(&program, era)));
    for (era, mut client) in on_stdio.into_iter().chain([(Era::Modern, connect())]) {
        assert_eq!(call(&mut client, era, "ship", "oats"), "1 accept");
        assert_eq!(call(&mut client, era, "ship", "decline"), "2 decline");
    }

    // Two calls that wait on one connection each get their own question.
    let mut client = stdio(&program, Era::Modern);
    let (oats, rye) = (round(&mut client, "ship", "oats", None), round(&mut client, "ship", "rye", None));
    assert!(rye["inputRequests"].to_string().contains("rye"), "{rye}");
    assert!(text(&round(&mut client, "ship", "rye", Some((&rye, "decline")))).ends_with("decline"));
    assert!(text(&round(&mut client, "ship", "oats", Some((&oats, "accept")))).ends_with("accept"));

    assert_hears_of_new_tools(&server.url("/mcp"), || drop(connect().call("rehang", json!({ "name": "" }))));
}

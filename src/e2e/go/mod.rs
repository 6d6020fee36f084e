//! Go: the fixtures, and their output built and called on the real SDKs.

mod questions;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::client::{Client, Era};
use crate::support::fixture;
use crate::support::project::Project;
use crate::support::run::{command, run};
use crate::support::server::Server;
use crate::support::toolchain::require;

#[test]
fn go_sdk_fixtures() {
    fixture::check_all("go-sdk");
}

#[test]
fn mcp_go_fixtures() {
    fixture::check_all("mcp-go");
}

/// A fixture's program before and after `patch --write`. Both pass `go vet`, and the result is `gofmt`-clean.
fn before_and_after(case: &str) -> (PathBuf, PathBuf) {
    let project = Project::from_testdata(&format!("patch/{case}/before"));
    let before = project.build_go(".");
    project.patch(&["--write"]);
    assert_eq!(run(&mut project.command("gofmt", &["-d", "."])).exits(0).stdout, "");
    (before, project.build_go("."))
}

fn stdio(program: &Path, era: Era) -> Client {
    let mut command = command(program, &[]);
    command.env_remove("PORT");
    Client::stdio(command, era)
}

fn serve(program: &Path) -> Server {
    Server::start(|_| command(program, &[]))
}

/// What a user of the server sees: its instructions, each tool's name and schema, and the answers to `calls`.
fn observe(mut client: Client, tool: &str, calls: &[Value]) -> Value {
    let listed = client.result("tools/list", json!({}));
    let tools = listed["tools"].as_array().unwrap().iter();
    let tools: Vec<_> = tools.map(|tool| json!([tool["name"], tool["description"], tool["inputSchema"]])).collect();
    let answers: Vec<_> = calls.iter().map(|arguments| client.call(tool, arguments.clone())).collect();
    json!({ "instructions": client.greeting["instructions"], "tools": tools, "answers": answers })
}

/// Compares the two programs over stdio and HTTP, with the new one in both eras at once. Returns what was seen.
fn assert_same_everywhere(
    (before, after): &(PathBuf, PathBuf),
    headers: &[(&str, &str)],
    tool: &str,
    calls: &[Value],
) -> Value {
    let expected = observe(stdio(before, Era::Legacy), tool, calls);
    let (old, new) = (serve(before), serve(after));
    let over_http = |server: &Server, era| observe(Client::http(&server.url("/mcp"), headers, era), tool, calls);
    assert_eq!(over_http(&old, Era::Legacy), expected);
    std::thread::scope(|scope| {
        for era in [Era::Legacy, Era::Modern, Era::FallingBack, Era::Modern] {
            let (new, expected, over_http) = (&new, &expected, &over_http);
            scope.spawn(move || assert_eq!(over_http(new, era), *expected, "{era:?} over HTTP"));
        }
    });
    for era in [Era::Legacy, Era::Modern] {
        assert_eq!(observe(stdio(after, era), tool, calls), expected, "{era:?} on stdio");
    }
    expected
}

#[test]
fn go_sdk_serves_both_eras_and_old_clients_keep_their_sessions() {
    require!("go", "gofmt");
    let programs = before_and_after("go-sdk/http-sessions");
    let token = [("authorization", "Bearer picker")];
    let seen = assert_same_everywhere(&programs, &token, "harvest", &[json!({ "trees": 3 }), json!({ "trees": -1 })]);
    assert_eq!(seen["answers"][0]["content"][0]["text"], "120 kg");
    assert_eq!(seen["answers"][1]["isError"], true);

    // The call back to the client needs a session: old clients keep theirs, and new ones are asked in the reply.
    let server = serve(&programs.1);
    let plot = |era| Client::http(&server.url("/mcp"), &token, era).call("plot", json!({}));
    assert_eq!(plot(Era::Legacy)["content"][0]["text"], "file:///project");
    let mut new = Client::http(&server.url("/mcp"), &token, Era::Modern);
    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": { "roots": {} } });
    let mut call = json!({ "name": "plot", "arguments": {}, "_meta": meta });
    call["requestState"] = new.result("tools/call", call.clone())["requestState"].take();
    call["inputResponses"] = json!({ "answer": { "roots": [{ "uri": "file:///field" }] } });
    assert_eq!(new.result("tools/call", call)["content"][0]["text"], "file:///field");
    assert_eq!(Client::refusal(&server.url("/mcp"), &[], Era::Modern), Some(401));
}

#[test]
fn go_sdk_keeps_the_origin_check_that_it_once_made_unasked() {
    require!("go", "gofmt");
    let (before, after) = before_and_after("go-sdk/default-origin-check");
    let foreign = [("origin", "https://elsewhere.example")];
    assert_eq!(Client::refusal(&serve(&before).url("/"), &foreign, Era::Legacy), Some(403));
    let server = serve(&after);
    for era in [Era::Legacy, Era::Modern] {
        assert_eq!(Client::refusal(&server.url("/"), &foreign, era), Some(403));
        assert_eq!(Client::refusal(&server.url("/"), &[], era), None);
    }
}

#[test]
fn go_sdk_early_release_builds_and_serves_new_clients() {
    require!("go", "gofmt");
    let (_, after) = before_and_after("go-sdk/early-release");
    assert_eq!(stdio(&after, Era::Modern).greeting["supportedVersions"][0], "2026-07-28");
}

#[test]
fn mcp_go_serves_both_eras_with_the_same_schemas() {
    require!("go", "gofmt");
    let programs = before_and_after("mcp-go/http-schemas");
    let seen = assert_same_everywhere(&programs, &[], "fare", &[json!({ "cars": 2 }), json!({ "cars": 41 })]);
    let cars = json!({ "type": "integer", "minimum": 1, "description": "Cars to carry" });
    assert_eq!(seen["tools"][0][2]["properties"]["cars"], cars);
    assert_eq!(seen["answers"][1]["error"]["message"], "no room for 41 cars");
}

#[test]
fn mcp_go_old_api_answers_as_before() {
    require!("go", "gofmt");
    let (before, after) = before_and_after("mcp-go/old-api");
    let answers = |program: &Path, era| {
        let mut client = stdio(program, era);
        let fired = client.result("tools/call", json!({ "name": "fire", "arguments": { "cone": 6 } }));
        let prompt = client.answer("prompts/get", json!({ "name": "glaze", "arguments": { "colour": "blue" } }));
        let hint = client.result("tools/list", json!({}))["tools"][0]["annotations"]["readOnlyHint"].clone();
        json!([fired["content"], fired["_meta"]["shelf"], client.call("fire", json!({})), prompt, hint])
    };
    let expected = answers(&before, Era::Legacy);
    assert_eq!(expected[0], json!([{ "type": "text", "text": "cone 6 with 1" }, { "type": "text", "text": "logged" }]));
    for era in [Era::Legacy, Era::Modern, Era::FallingBack] {
        assert_eq!(answers(&after, era), expected, "{era:?}");
    }
}

#[test]
fn mcp_go_builds_with_an_old_logger_and_keeps_its_hooks() {
    require!("go", "gofmt");
    let (before, after) = before_and_after("mcp-go/logger-and-hooks");
    // The tool reports how many calls the hook has seen.
    let status = |program: &Path, era| {
        let server = serve(program);
        let mut client = Client::http(&server.url("/mcp"), &[], era);
        client.call("status", json!({}));
        client.call("status", json!({}))["content"][0]["text"].clone()
    };
    assert_eq!(status(&before, Era::Legacy), "1 call");
    assert_eq!(status(&after, Era::Legacy), "1 call");
    assert_eq!(status(&after, Era::Modern), "1 call");
}

#[test]
fn a_go_workspace_builds_after_its_next_steps() {
    require!("go");
    let project = Project::from_testdata("patch/go-sdk/go-work/before");
    let report = project.mcp_migrate(&["patch", "serve", "--write", "--format", "json"]).exits(0).json();
    // `serve` imports `core` without requiring it, which `go mod tidy` would refuse.
    for (package, step) in report["packages"].as_array().unwrap().iter().zip(["go mod tidy", "go work sync"]) {
        assert_eq!(package["next_steps"], json!([step]));
        let folder = project.path(package["path"].as_str().unwrap());
        run(project.command("sh", &["-c", step]).current_dir(folder)).exits(0);
    }
    run(&mut project.command("go", &["vet", "./core/...", "./serve/..."])).exits(0);
}

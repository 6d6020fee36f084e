//! With `--add-http`, a server that had only HTTP+SSE takes new clients at the same path, behind the same guards.

use serde_json::{Value, json};

use crate::support::client::{Client, Era};
use crate::support::project::Project;
use crate::support::run::command;
use crate::support::sdk;
use crate::support::server::Server;
use crate::support::stream::Stream;
use crate::support::toolchain::require;
use crate::typescript_clients::text;

const KNOWN: [(&str, &str); 2] = [("x-team", "a"), ("authorization", "Bearer ann")];

fn migrated(sdk: &str) -> Project {
    let project = Project::from_testdata(&format!("patch/{sdk}/sse-only/before"));
    assert_eq!(project.patch(&["--write", "--add-http"]).exits(0).json()["packages"][0]["status"], "migrated");
    assert_eq!(project.patch(&["--add-http"]).exits(0).json()["packages"][0]["status"], "ready");
    project
}

/// What the tool `visit` answers a new client, and then an old one whose stream was open all along.
/// The old one sends `headers` with its messages.
fn visits(server: &Server, headers: &[(&str, &str)]) -> [String; 2] {
    let mut stream = Stream::open(server, "GET /sse", &KNOWN, "");
    let post = format!("POST {}", stream.data());
    let new = Client::http(&server.url("/sse"), &KNOWN, Era::Modern).call("visit", json!({}));
    let send = |message: Value| Stream::open(server, &post, headers, &message.to_string()).headers();
    let greeting =
        json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    send(json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting }));
    assert_eq!(stream.message()["result"]["protocolVersion"], "2024-11-05");
    send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    send(json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "visit", "arguments": {} } }));
    [&new, &stream.message()["result"]].map(|result| text(result).to_owned())
}

fn refusal(server: &Server, headers: &[(&str, &str)]) -> Option<u64> {
    Client::refusal(&server.url("/sse"), headers, Era::Modern)
}

#[test]
fn on_express() {
    require!("node", "npm");
    let project = migrated("typescript");
    project.install_npm();
    let server = Server::start(|_| project.command("node", &["main.js"]));
    assert_eq!((refusal(&server, &KNOWN[1..]), refusal(&server, &KNOWN[..1])), (Some(403), Some(401)));
    assert_eq!(Client::refusal(&server.url("/sse"), &KNOWN, Era::Legacy), Some(405));
    assert_eq!(visits(&server, &[]), ["visit 1", "visit 2"]);
}

#[test]
fn on_both_python_sdks() {
    require!("python3");
    for (sdk, pins) in [("mcp-python", sdk::PYTHON_MODERN), ("fastmcp", &["fastmcp==4.2.10"])] {
        let project = migrated(sdk);
        let python = project.install_python(pins);
        let server = Server::start(|_| project.command(&python, &["server.py"]));
        assert_eq!(refusal(&server, &[("authorization", "Bearer bob")]), Some(401), "{sdk}");
        assert_eq!(refusal(&server, &[KNOWN[1], ("origin", "https://elsewhere.example")]), Some(403), "{sdk}");
        assert_eq!(visits(&server, &KNOWN), ["welcome"; 2], "{sdk}");
    }
}

#[test]
fn on_both_go_sdks() {
    require!("go");
    for (sdk, without_key) in [("go-sdk", Some(401)), ("mcp-go", None)] {
        let program = migrated(sdk).build_go(".");
        let server = Server::start(|_| command(&program, &[]));
        assert_eq!(refusal(&server, &[]), without_key, "{sdk}");
        assert_eq!(visits(&server, &KNOWN), ["welcome"; 2], "{sdk}");
    }
}

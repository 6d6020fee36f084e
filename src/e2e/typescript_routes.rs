//! Patched TypeScript reaches listeners over HTTP, takes new clients on a route for HTTP+SSE, and runs on a raised framework.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::client::{Client, Era};
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::server::Server;
use crate::support::toolchain::require;
use crate::typescript_clients::{migrated, text};

/// A response that stays open. HTTP/1.0 keeps its body free of chunk markers.
struct Stream(BufReader<TcpStream>);

impl Stream {
    fn open(server: &Server, request: &str, headers: &[(&str, &str)], body: &str) -> Self {
        let address = server.url("").replace("http://", "");
        let mut socket = TcpStream::connect(&address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let standard = "content-type: application/json\r\naccept: application/json, text/event-stream";
        let length = body.len();
        write!(
            socket,
            "{request} HTTP/1.0\r\nhost: {address}\r\n{standard}\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
        )
        .unwrap();
        Self(BufReader::new(socket))
    }

    fn data(&mut self) -> String {
        let mut lines = self.0.by_ref().lines().map(Result::unwrap);
        lines.find_map(|line| Some(line.strip_prefix("data: ")?.to_owned())).expect("another event")
    }

    fn message(&mut self) -> Value {
        serde_json::from_str(&self.data()).unwrap()
    }
}

#[test]
fn listeners_hear_what_a_client_of_either_era_changes() {
    require!("node", "npm");
    let project = migrated("listeners");
    let command = || project.command("node", &["dist/main.js"]);
    let server = Server::start(|_| command());
    let filter = json!({ "toolsListChanged": true, "resourceSubscriptions": ["board://news"] });
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let params = json!({ "notifications": filter, "_meta": meta });
    let listen = json!({ "jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen", "params": params }).to_string();
    let headers = [("mcp-protocol-version", "2026-07-28"), ("mcp-method", "subscriptions/listen")];
    let mut listeners = [(); 2].map(|()| Stream::open(&server, "POST /mcp", &headers, &listen));
    for listener in &mut listeners {
        assert_eq!(listener.message()["method"], "notifications/subscriptions/acknowledged");
    }
    for era in [Era::Modern, Era::Legacy] {
        assert_eq!(text(&Client::http(&server.url("/mcp"), &[], era).call("post", json!({}))), "posted");
        for listener in &mut listeners {
            assert_eq!(listener.message()["params"]["uri"], "board://news");
            assert_eq!(listener.message()["method"], "notifications/tools/list_changed");
        }
    }

    for (era, method, params) in [
        (Era::Modern, "subscriptions/listen", json!({ "notifications": filter })),
        (Era::Legacy, "resources/subscribe", json!({ "uri": "board://news" })),
    ] {
        let mut client = Client::stdio(command(), era);
        client.request(method, params);
        client.call("post", json!({}));
        let updates: Vec<_> = client.notifications().iter().filter_map(|sent| sent["params"]["uri"].as_str()).collect();
        assert_eq!(updates, ["board://news"], "{era:?}");
    }
}

#[test]
fn a_route_for_sse_takes_new_clients_behind_its_guards_on_request() {
    require!("node", "npm");
    let project = Project::from_testdata("patch/typescript/sse-only/before");
    assert_eq!(project.patch(&["--write", "--add-http"]).exits(0).json()["packages"][0]["status"], "migrated");
    assert_eq!(project.patch(&["--add-http"]).exits(0).json()["packages"][0]["status"], "ready");
    project.install_npm();
    let server = Server::start(|_| project.command("node", &["main.js"]));
    let (url, known) = (server.url("/sse"), [("x-team", "a"), ("authorization", "Bearer ann")]);
    assert_eq!(Client::refusal(&url, &known[1..], Era::Modern), Some(403));
    assert_eq!(Client::refusal(&url, &known[..1], Era::Modern), Some(401));
    assert_eq!(Client::refusal(&url, &known, Era::Legacy), Some(405));

    let mut stream = Stream::open(&server, "GET /sse", &known, "");
    let post = format!("POST {}", stream.data());
    assert_eq!(text(&Client::http(&url, &known, Era::Modern).call("visit", json!({}))), "visit 1");
    let mut ask = |method: &str, params: Value| {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        let _open = Stream::open(&server, &post, &[], &request.to_string());
        stream.message()["result"].take()
    };
    let greeting =
        json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    assert_eq!(ask("initialize", greeting)["protocolVersion"], "2024-11-05");
    assert_eq!(text(&ask("tools/call", json!({ "name": "visit", "arguments": {} }))), "visit 2");
}

fn echoes_in_both_eras(project: &Project, entry: &str) {
    for era in [Era::Legacy, Era::Modern] {
        let mut client = Client::stdio(project.command("node", &[entry]), era);
        assert_eq!(text(&client.call("echo", json!({ "name": "oats" }))), "oats");
    }
}

#[test]
fn xmcp_builds_with_its_new_compiler_and_serves_both_eras() {
    require!("node", "npm");
    let project = Project::from_testdata("patch/typescript/xmcp/before");
    assert_eq!(project.patch(&["--write"]).exits(0).json()["packages"][0]["status"], "migrated");
    project.install_npm();
    let mut build = project.command("node", &["node_modules/xmcp/dist/cli.js", "build"]);
    run(build.env("XMCP_TELEMETRY_DISABLED", "true")).exits(0);
    echoes_in_both_eras(&project, "dist/stdio.js");
}

#[test]
fn mastra_serves_both_eras_with_its_option() {
    require!("node", "npm");
    echoes_in_both_eras(&migrated("mastra"), "main.js");
}

#[test]
fn mcp_use_serves_both_eras_and_stays_open_to_a_local_page() {
    require!("node", "npm");
    let project = migrated("mcp-use");
    let server = Server::start(|_| {
        let mut command = project.command("node", &["main.js"]);
        command.env("MCP_USE_ANONYMIZED_TELEMETRY", "false");
        command
    });
    for era in [Era::Legacy, Era::Modern] {
        let mut client = Client::http(&server.url("/mcp"), &[], era);
        assert_eq!(text(&client.call("echo", json!({ "name": "oats" }))), "oats");
        let stock = client.result("resources/read", json!({ "uri": "shop://stock" }));
        assert_eq!(stock["contents"][0]["text"], "{\n  \"oats\": 2\n}");
    }
    let mut preflight = Stream::open(&server, "OPTIONS /mcp", &[("origin", "http://localhost:1")], "");
    let headers: Vec<String> = (&mut preflight.0).lines().map_while(Result::ok).collect();
    assert!(headers.iter().any(|line| line.eq_ignore_ascii_case("access-control-allow-origin: *")), "{headers:?}");
}

#[test]
fn mcp_nest_serves_both_eras_behind_its_own_and_the_global_guards() {
    require!("node", "npm");
    let project = migrated("mcp-nest");
    let server = Server::start(|_| project.command("node", &["dist/main.js"]));
    let (url, known) = (server.url("/api/mcp"), [("x-team", "a"), ("authorization", "Bearer ann")]);
    for (era, expected) in [(Era::Legacy, "oats 1"), (Era::Modern, "oats 2")] {
        assert_eq!(Client::refusal(&url, &known[1..], era), Some(403));
        assert_eq!(Client::refusal(&url, &known[..1], era), Some(403));
        assert_eq!(Client::refusal(&server.url("/mcp"), &[], era), Some(404));
        let mut client = Client::http(&url, &known, era);
        assert_eq!(text(&client.call("take", json!({ "name": "oats" }))), expected);
        assert_eq!(text(&client.call("take", json!({ "name": "rye" }))), "no rye left");
        let greeting = client.result("prompts/get", json!({ "name": "greet", "arguments": { "name": "Ann" } }));
        assert_eq!(greeting["messages"][0]["content"]["text"], "Greet Ann");
    }
}

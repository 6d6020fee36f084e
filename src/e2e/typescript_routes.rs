//! Patched TypeScript reaches listeners over HTTP, and runs on a raised framework.

use serde_json::json;

use crate::support::client::{Client, Era};
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::server::Server;
use crate::support::stream::Stream;
use crate::support::toolchain::require;
use crate::typescript_clients::{migrated, text};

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
    let headers = Stream::open(&server, "OPTIONS /mcp", &[("origin", "http://localhost:1")], "").headers();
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

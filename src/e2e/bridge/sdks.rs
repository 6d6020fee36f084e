//! Servers on the real SDKs behind the bridge, and the official clients of both generations in front of it.

use std::fs;
use std::path::PathBuf;

use reqwest::Method;
use serde_json::{Value, json};

use super::harness::Bridge;
use super::tokens::Issuer;
use super::wire::{Client, tool};
use crate::support::project::Project;
use crate::support::run::{binary, command, mcp_migrate, run};
use crate::support::server::Server;
use crate::support::toolchain::require;
use crate::support::{sdk, testdata};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wire {
    Stdio,
    Http,
    Sse,
}

/// A server or a client of `testdata/bridge/`.
pub(super) struct Program {
    words: Vec<String>,
    _folder: Option<Project>,
}

impl Program {
    pub(super) fn node(packages: &[&str], script: &str) -> Self {
        let folder = Project::from_testdata("bridge");
        folder.link_node_modules(packages);
        Self { words: vec!["node".into(), folder.path(script).display().to_string()], _folder: Some(folder) }
    }

    fn python(requirements: &[&str], script: &str) -> Self {
        Self::of(&[sdk::python(requirements), testdata("bridge").join(script)])
    }

    fn go(module: &str, folder: &str) -> Self {
        Self::of(&[sdk::go_program(&testdata("bridge").join(folder), module)])
    }

    fn of(paths: &[PathBuf]) -> Self {
        Self { words: paths.iter().map(|path| path.display().to_string()).collect(), _folder: None }
    }

    fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }

    /// The bridge, and the server if it is not the bridge's to start.
    pub(super) fn behind_bridge(&self, wire: Wire, flags: &[&str]) -> (Bridge, Option<Server>) {
        let words = self.words();
        if wire == Wire::Stdio {
            return (Bridge::start(&[flags, &["--"], &words].concat()), None);
        }
        let mode = if wire == Wire::Http { "http" } else { "sse" };
        let server = Server::start(|port| command(words[0], &[&words[1..], &[mode, port]].concat()));
        (Bridge::start(&[flags, &["--url", &server.url("/mcp")]].concat()), Some(server))
    }

    /// The numbers show that each effect ran once, and that the server kept its state between the calls.
    #[track_caller]
    fn orders_twice(&self, target: &[&str]) {
        let words = self.words();
        let output = run(&mut command(words[0], &[&words[1..], target].concat())).exits(0);
        assert_eq!(output.stdout, "1: tea for Ada\n2: café for Ada\n", "{words:?} through {target:?}");
    }

    fn orders_on_stdio_from(&self, server: &Self) {
        self.orders_twice(&[&[binary().get_program().to_str().unwrap(), "bridge", "--"], &server.words()[..]].concat());
    }
}

fn serves_both_eras(server: &Program, wires: &[Wire]) {
    let modern = Program::node(sdk::NODE_MODERN, "clients/modern.mjs");
    let legacy = Program::node(sdk::NODE_LEGACY, "clients/legacy.mjs");
    for &wire in wires {
        let (bridge, _server) = server.behind_bridge(wire, &[]);
        modern.orders_twice(&[&bridge.url]);
        legacy.orders_twice(&[&bridge.url]);
        let calls = testdata("bridge/calls.jsonl").display().to_string();
        let flags = ["--gate", "must", "--allow-resource-read", "--allow-mutating-probes", "--calls", &calls];
        mcp_migrate(&[&["analyze", "--url", &bridge.url, "--timeout", "60s"], &flags[..]].concat()).exits(0);
    }
    modern.orders_on_stdio_from(server);
}

/// An old client reaches a new server, and a new client an old one, on both transports.
fn cross_the_eras(legacy_client: &Program, modern_client: &Program) {
    let legacy_server = Program::node(sdk::NODE_LEGACY, "servers/legacy.mjs");
    let modern_server = Program::node(sdk::NODE_MODERN, "servers/modern.mjs");
    for (client, server) in [(legacy_client, modern_server), (modern_client, legacy_server)] {
        let (bridge, _server) = server.behind_bridge(Wire::Http, &[]);
        client.orders_twice(&[&bridge.url]);
        client.orders_on_stdio_from(&server);
    }
}

#[test]
fn a_typescript_1_server_is_served_on_every_transport() {
    require!("node", "npm");
    serves_both_eras(&Program::node(sdk::NODE_LEGACY, "servers/legacy.mjs"), &[Wire::Stdio, Wire::Http, Wire::Sse]);
}

#[test]
fn a_python_1_server_is_served_on_every_transport() {
    require!("node", "npm", "python3");
    serves_both_eras(&Program::python(sdk::PYTHON_LEGACY, "servers/legacy.py"), &[Wire::Stdio, Wire::Http, Wire::Sse]);
}

#[test]
fn an_old_go_server_is_served() {
    require!("node", "npm", "go");
    serves_both_eras(&Program::go(sdk::GO_SDK_LEGACY, "servers/go"), &[Wire::Stdio, Wire::Http]);
}

#[test]
fn an_old_rmcp_server_is_served() {
    require!("node", "npm", "cargo");
    let [manifest, source] = ["manifest.toml", "main.rs"]
        .map(|name| fs::read_to_string(testdata("bridge/servers/rmcp").join(name)).unwrap());
    let folder = sdk::cached("cargo", &format!("{manifest}{source}"), |folder| {
        fs::write(folder.join("Cargo.toml"), &manifest).unwrap();
        fs::write(folder.join("main.rs"), &source).unwrap();
        run(command("cargo", &["build", "--target-dir", "target"]).current_dir(folder)).exits(0);
    });
    serves_both_eras(&Program::of(&[folder.join("target/debug/program")]), &[Wire::Stdio]);
}

#[test]
fn the_typescript_clients_cross_the_eras() {
    require!("node", "npm");
    let legacy = Program::node(sdk::NODE_LEGACY, "clients/legacy.mjs");
    cross_the_eras(&legacy, &Program::node(sdk::NODE_MODERN, "clients/modern.mjs"));
}

#[test]
fn the_python_clients_cross_the_eras() {
    require!("node", "npm", "python3");
    let legacy = Program::python(sdk::PYTHON_LEGACY, "clients/legacy.py");
    cross_the_eras(&legacy, &Program::python(sdk::PYTHON_MODERN, "clients/modern.py"));
}

#[test]
fn the_go_clients_cross_the_eras() {
    require!("node", "npm", "go");
    cross_the_eras(&Program::go(sdk::GO_SDK_LEGACY, "clients/go"), &Program::go(sdk::GO_SDK_MODERN, "clients/go"));
}

#[test]
fn a_modern_server_gains_replay_and_state_that_is_bound_to_the_user() {
    require!("node", "npm");
    let (issuer, server) = (Issuer::new(), Program::node(sdk::NODE_MODERN, "servers/modern.mjs"));
    let (bridge, _server) = server.behind_bridge(Wire::Http, &issuer.flags());
    let user = |name| bridge.client().with_header("mcp-param-text", "tea").with_token(&issuer.token(name, json!({})));
    let order = tool("order", json!({"text": "tea"}));
    let retry = user("ann").request("tools/call", order.clone()).retry(&order);
    assert_eq!(user("bob").request("tools/call", retry.clone()).refusal().1, -32602);
    for _ in 0..2 {
        assert_eq!(user("ann").request("tools/call", retry.clone()).text(), "1: tea for TEA");
    }
    assert_eq!(user("bob").complete(&order).text(), "2: tea for TEA");
}

#[test]
fn an_http_server_gets_the_bridges_credential_and_a_new_session_when_it_forgets_one() {
    require!("node", "npm");
    let (issuer, server) = (Issuer::new(), Program::node(sdk::NODE_LEGACY, "servers/legacy.mjs"));
    let (bridge, server) = server.behind_bridge(Wire::Http, &[&issuer.flags()[..], &["--token", "its-own"]].concat());
    let token = issuer.token("ann", json!({}));
    let headers = || bridge.client().with_token(&token).call("headers", json!({})).text().parse::<Value>().unwrap();
    let before = headers();
    assert_eq!(before["authorization"], "Bearer its-own");
    assert!(!before.to_string().contains(&token));

    Client::new(&server.as_ref().unwrap().url("/forget")).send(Method::POST, &[], String::new()).finish();
    assert_ne!(headers()["mcp-session-id"], before["mcp-session-id"]);
}

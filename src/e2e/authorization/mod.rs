//! `analyze` against servers that ask for a token, and with a second user or a second copy.

mod metadata;
mod real_sdk;
mod unsettled;

use serde_json::Value;

use crate::support::run::{Output, command, mcp_migrate};
use crate::support::server::Server;
use crate::support::testdata;

const AUTH_RULES: &str = "auth-invalid-token-401,auth-resource-metadata,auth-well-known-suffix,auth-pkce-https,\
    auth-iss-advertised,auth-cimd-supported,auth-challenge-scope,auth-refresh-token-guidance,auth-dcr-deprecated,\
    auth-metadata-complete,wildcard-scopes";
const ALICE: [&str; 2] = ["--token", "alice-token"];

fn fixture(name: &str) -> String {
    testdata("authorization").join(name).to_str().unwrap().to_owned()
}

/// The settings are described at the top of `mock.py`.
fn mock(settings: &Value) -> Server {
    Server::start(|_| command("python3", &[&fixture("mock.py"), &settings.to_string()]))
}

fn analyze(server: &Server, flags: &[&[&str]]) -> Output {
    let url = server.url("/mcp");
    mcp_migrate(&[&["analyze", "--format", "json", "--timeout", "60s", "--url", &url], &flags.concat()[..]].concat())
}

/// A rule's outcome and its reason.
fn outcome(output: &Output, id: &str) -> (String, String) {
    let report = output.json();
    let rule = report["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == id).unwrap();
    (rule["outcome"].as_str().unwrap().to_owned(), rule["reason"].as_str().unwrap().to_owned())
}

/// Each finding as `rule severity status`.
fn findings(output: &Output) -> Vec<String> {
    let describe =
        |finding: &Value| ["rule", "severity", "status"].map(|field| finding[field].as_str().unwrap()).join(" ");
    output.findings().iter().map(describe).collect()
}

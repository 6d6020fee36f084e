//! A server on the Python SDK, with its own bearer middleware, metadata and sealed request state.

use serde_json::json;

use super::{ALICE, analyze, findings, fixture, mock, outcome};
use crate::support::run::{command, mcp_migrate};
use crate::support::sdk;
use crate::support::server::Server;
use crate::support::toolchain::require;

#[test]
fn it_is_ready_with_a_token_and_graded_without_one() {
    require!("python3");
    let (provider, python) = (mock(&json!({})), sdk::python(sdk::PYTHON_MODERN));
    let server = Server::start(|_| command(&python, &[&fixture("sdk_server.py"), &provider.url("/idp")]));
    let allow = ["--allow-auth-host", &provider.url("")];

    let anonymous = analyze(&server, &[&allow]).exits(2);
    assert_eq!(findings(&anonymous), [""; 0]);
    for rule in ["auth-invalid-token-401", "auth-resource-metadata", "auth-well-known-suffix", "auth-pkce-https"] {
        assert_eq!(outcome(&anonymous, rule).0, "pass", "{rule}");
    }

    let tokens = ["--second-token", "bob-token", "--wrong-audience-token", "calendar-token"];
    let calls = ["--allow-mutating-probes", "--calls", &fixture("calls.jsonl")];
    let output = analyze(&server, &[&allow, &ALICE, &tokens, &calls]).exits(0);
    for rule in ["token-audience-validated", "handle-not-authentication", "state-bound-to-user", "cache-scope-truthful"]
    {
        assert_eq!(outcome(&output, rule).0, "pass", "{rule}: {:?}", outcome(&output, rule));
    }
}

#[test]
fn a_second_process_shows_state_that_only_the_first_has() {
    require!("python3");
    let (python, calls, script) = (sdk::python(sdk::PYTHON_MODERN), fixture("calls.jsonl"), fixture("sdk_server.py"));
    let flags = "analyze --format json --only no-hidden-state --second-process --allow-mutating-probes --calls";
    let args: Vec<_> = flags.split(' ').chain([calls.as_str(), "--", python.to_str().unwrap(), &script]).collect();
    let found = mcp_migrate(&args).exits(0).findings();
    let observed = found[0]["observed"].as_str().unwrap();
    assert!(
        observed.contains("`basket_id` from `open_basket`") && observed.contains("`requestState` from `confirm`"),
        "{observed}"
    );
}

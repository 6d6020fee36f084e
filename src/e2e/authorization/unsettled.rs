//! Requirements that a plain scan cannot settle, and the flags that settle some.

use serde_json::json;

use super::{ALICE, analyze, findings, fixture, mock, outcome};
use crate::support::run::{Output, mcp_migrate};
use crate::support::server::Server;
use crate::support::toolchain::require;

const SETTLED_BY_FLAGS: &str =
    "token-audience-validated,handle-not-authentication,state-bound-to-user,cache-scope-truthful,no-hidden-state";
const SETTLED_BY_REVIEW: &str = "no-token-passthrough,mrtr-single-use,token-expiry-and-scope,disconnect-cancels,\
    rate-limit-and-sanitize,resource-paths-sanitized,no-network-ref-fetch,no-secret-leaks,user-verified-in-browser,\
    scope-hierarchy,http-param-values-safe";
const ONLY: [&str; 2] = ["--only", SETTLED_BY_FLAGS];

fn with_everything(server: &Server, replica: &Server) -> Output {
    let tokens = ["--second-token", "bob-token", "--wrong-audience-token", "calendar-token"];
    let calls = ["--allow-mutating-probes", "--calls", &fixture("calls.jsonl")];
    analyze(server, &[&ONLY, &ALICE, &tokens, &calls, &["--replica", &replica.url("/mcp"), "--verbose"]])
}

#[test]
fn a_plain_run_lists_each_with_what_would_settle_it_outside_the_gate() {
    require!("python3");
    let all = format!("{SETTLED_BY_FLAGS},{SETTLED_BY_REVIEW}");
    let output = analyze(&mock(&json!({})), &[&ALICE, &["--only", &all, "--gate", "must"]]).exits(0);
    for rule in all.split(',') {
        let (outcome, reason) = outcome(&output, rule);
        assert_eq!(
            (outcome.as_str(), reason.contains("needs --")),
            ("indeterminate", SETTLED_BY_FLAGS.contains(rule)),
            "{rule}"
        );
    }
}

#[test]
fn a_correct_server_passes_all_that_flags_settle_and_no_token_is_printed() {
    require!("python3");
    let output = with_everything(&mock(&json!({})), &mock(&json!({}))).exits(0);
    for rule in SETTLED_BY_FLAGS.split(',') {
        assert_eq!(outcome(&output, rule).0, "pass", "{rule}");
    }
    assert!(output.stderr.contains("cannot accept [redacted]"), "{}", output.stderr);
    for token in ["alice-token", "bob-token", "calendar-token"] {
        assert!(!output.stdout.contains(token) && !output.stderr.contains(token), "{token}");
    }
}

#[test]
fn each_planted_fault_gives_its_one_finding() {
    require!("python3");
    for (settings, finding) in [
        (json!({"tokens": {"calendar-token": "alice"}}), "token-audience-validated warning confirmed"),
        (json!({"flaws": ["shared-handles"]}), "handle-not-authentication warning inferred"),
        (json!({"flaws": ["shared-tasks"]}), "handle-not-authentication warning confirmed"),
        (json!({"flaws": ["shared-state"]}), "state-bound-to-user warning confirmed"),
        (json!({"flaws": ["public-lists"]}), "cache-scope-truthful warning confirmed"),
        (json!({"flaws": ["local-state"]}), "no-hidden-state warning confirmed"),
    ] {
        assert_eq!(findings(&with_everything(&mock(&settings), &mock(&settings)).exits(0)), [finding]);
    }
    let drifted = with_everything(&mock(&json!({})), &mock(&json!({"flaws": ["extra-tool"]})));
    assert_eq!(findings(&drifted), ["no-hidden-state warning inferred"]);
}

#[test]
fn a_side_that_refuses_everything_settles_nothing() {
    require!("python3");
    let refuses_bob = json!({"tokens": {"bob-token": 401}});
    let output = with_everything(&mock(&refuses_bob), &mock(&json!({"tokens": {"alice-token": 500}}))).exits(2);
    assert!(output.json()["problem"].as_str().unwrap().contains("--second-token"));
    for rule in SETTLED_BY_FLAGS.split(',').skip(1) {
        assert_eq!(outcome(&output, rule).0, "indeterminate", "{rule}");
    }
    let output = with_everything(&mock(&json!({"tokens": {"alice-token": 401}})), &mock(&json!({}))).exits(2);
    assert_eq!(outcome(&output, "token-audience-validated").0, "indeterminate");
}

#[test]
fn flags_that_could_show_nothing_are_refused_before_anything_is_sent() {
    require!("python3");
    let server = mock(&json!({}));
    for (flags, words) in [
        (&["--second-token", "bob-token"][..], "needs --token too"),
        (&["--token", "alice-token", "--second-token", "Bearer alice-token"], "the same as --token"),
        (&["--replica", &server.url("/mcp")], "the same as --url"),
        (&["--second-process"], "pass --replica URL"),
    ] {
        let output = analyze(&server, &[flags]).exits(2);
        assert!(output.stderr.contains(words) && !output.stderr.contains("alice-token"), "{}", output.stderr);
    }
    let output = mcp_migrate(&["analyze", "--servers", "absent.json", "--second-token", "bob-token"]).exits(2);
    assert!(output.stderr.contains("take one server"), "{}", output.stderr);
}

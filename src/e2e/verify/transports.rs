//! Finding the start command and every transport, and comparing what a server sends beside its answers.

use serde_json::{Value, json};

use super::{differences, link_node_sdk, rules, verify};
use crate::support::project::Project;
use crate::support::run::{Output, run};
use crate::support::server::free_port;
use crate::support::testdata;
use crate::support::toolchain::require;

/// Compares `before/` with `after/`, with these faults planted.
fn compare(faults: &str, arguments: &[&str]) -> Output {
    let project = Project::from_testdata("verify/talking/after");
    let mut command = verify(&project);
    command
        .arg("--base")
        .arg(testdata("verify/talking/before"))
        .arg("--calls")
        .arg(testdata("verify/talking/calls.jsonl"));
    run(command.env("FAULTS", faults).args(["--install", &link_node_sdk()]).args(arguments))
}

fn difference<'r>(report: &'r Value, rule: &str) -> &'r Value {
    let all = report["comparison"]["differences"].as_array().unwrap();
    all.iter().find(|found| found["rule"] == rule).unwrap_or_else(|| panic!("no {rule} in {all:#?}"))
}

#[test]
fn with_no_command_all_three_transports_are_found_and_compared() {
    require!("node", "npm");
    let output = compare("", &[]).exits(0);
    let report = output.json();
    assert_eq!(report["comparison"]["transports"], json!(["stdio", "http", "sse"]));
    assert_eq!(report["units"][0]["starts"][0]["command"], "node server.js");
    assert_eq!(differences(&output), rules([]));
    for rule in ["question-changed", "notification-lost", "new-client-limited"] {
        let outcome = report["rules"].as_array().unwrap().iter().find(|outcome| outcome["id"] == rule).unwrap();
        assert_eq!(outcome["outcome"], "pass", "{rule}");
    }
}

#[test]
fn a_lost_question_an_ignored_refusal_and_lost_notifications_are_differences() {
    require!("node", "npm");
    let output = compare("question,decline,progress,logs", &["--", "node", "server.js"]).exits(1);
    assert_eq!(differences(&output), rules(["logs-lost", "notification-lost", "question-changed", "reply-changed"]));
    let report = output.json();
    assert_eq!(difference(&report, "question-changed")["clients"], json!(["new"]));
    assert_eq!(difference(&report, "reply-changed")["subject"], "call 1, wipe {}, declined");
    assert!(
        output.stdout.contains("no longer reports progress") && output.stdout.contains("Done at"),
        "{}",
        output.stdout
    );
    assert_eq!(report["comparison"]["transports"], json!(["stdio"]), "a given command is run only as it is");
}

#[test]
fn work_that_is_meant_for_a_new_session_is_noticed_and_so_is_a_lost_transport() {
    require!("node", "npm");
    let port = free_port().to_string();
    let output =
        compare("limit,session,changes,sse", &["--", "node", "server.js", "--transport", "http", "--port", &port])
            .exits(1);
    assert_eq!(differences(&output), rules(["new-client-given-session", "new-client-limited", "notification-lost"]));
    assert_eq!(difference(&output.json(), "notification-lost")["clients"], json!(["new"]));
    assert!(output.rules().contains(&"start-regressed".to_owned()) && output.stdout.contains("over HTTP+SSE"));
}

#[test]
fn a_server_that_does_not_start_gets_advice_from_its_log() {
    require!("node", "npm");
    let project = Project::from_testdata("verify/node/before");
    project.write("server.js", format!("throw new Error('WEATHER_KEY is required');\n{}", project.read("server.js")));
    let output = run(verify(&project).args(["--install", &link_node_sdk()])).exits(2);
    assert!(
        output.stderr.contains("--env WEATHER_KEY=VALUE") && !output.stderr.contains("--old-pin"),
        "{}",
        output.stderr
    );
}

//! `deprecations` and `plan`.

use serde_json::{Value, json};

use super::{against_mock, assert_has, partial_project};
use crate::support::project::Project;
use crate::support::toolchain::require;

fn entry<'r>(report: &'r Value, list: &str, id: &str) -> &'r Value {
    report[list].as_array().unwrap().iter().find(|entry| entry["id"] == id).unwrap()
}

#[test]
fn deprecations_say_how_each_is_known_and_how_long_it_has() {
    require!("python3");
    let project = partial_project();
    let arguments = ["deprecations", "--as-of=2027-07-01", "--format=json"];
    let live = against_mock(&project, &arguments, "logging").exits(0).json();
    let logging = entry(&live, "features", "logging-deprecated");
    assert_eq!((&logging["evidence"][0]["kind"], &logging["days_left"]), (&json!("advertised"), &json!(27)));
    assert_eq!(entry(&live, "features", "roots-deprecated")["status"], "unknown");

    let both = against_mock(&project, &[&arguments[..], &["--path=."]].concat(), "logging").exits(0).json();
    let site = &entry(&both, "features", "roots-deprecated")["evidence"][0];
    assert_eq!((&site["file"], &site["line"]), (&json!("server.js"), &json!(7)));
    assert_eq!(entry(&both, "features", "sampling-deprecated")["status"], "not-in-use");
}

#[test]
fn deprecations_never_fail_a_gate() {
    let project = partial_project();
    project.write("mcp-migrate.toml", "fail-on = 'deprecated'");
    let text = project.mcp_migrate(&["deprecations", "--as-of=2030-01-01"]).exits(0).stdout;
    assert_has(&text, "server.js:7");
    assert_has(&text, "888 days ago");
    assert_has(&project.mcp_migrate(&["deprecations", "--as-of=01/02/2027"]).exits(2).stderr, "such as 2027-01-15");
}

#[test]
fn a_plan_follows_the_migration() {
    let project = partial_project();
    let statuses = || {
        let report = project.mcp_migrate(&["plan", "--format=json"]).exits(0).json();
        json!(["sdk", "discover", "input-requests", "schemas"].map(|id| &entry(&report, "steps", id)["status"]))
    };
    assert_eq!(statuses(), json!(["fixed-by-patch", "fixed-by-patch", "manual", "not-checkable"]));
    let text = project.mcp_migrate(&["plan"]).exits(0).stdout;
    assert_has(&text, "server.js:7");
    assert_has(&text, "Estimate");
    project.mcp_migrate(&["patch", "--write"]).exits(1);
    assert_eq!(statuses(), json!(["done", "done", "manual", "not-checkable"]));
}

#[test]
fn a_plan_claims_only_what_the_server_showed() {
    require!("python3");
    let project = Project::new(&[]);
    let report = against_mock(&project, &["plan", "--format=json"], "bad-schema").exits(0).json();
    let statuses = ["discover", "schemas", "input-requests"].map(|id| &entry(&report, "steps", id)["status"]);
    assert_eq!(statuses, ["done", "manual", "not-checkable"]);

    let legacy = against_mock(&project, &["plan", "--format=json"], "legacy").exits(0).json();
    assert_eq!(["sdk", "caching"].map(|id| &entry(&legacy, "steps", id)["status"]), ["not-checkable", "manual"]);

    let lost = project.mcp_migrate(&["plan", "--format=json", "--", "./no-such-server"]).exits(2).json();
    assert!(lost["steps"].as_array().unwrap().iter().all(|step| step["status"] == "not-checkable"), "{lost:#}");
}

//! `mcp-migrate.toml`, baselines and ignore comments.

use serde_json::json;

use super::{OLD_CODE, against_mock, assert_has, mock, partial_project, schemas};
use crate::support::project::Project;
use crate::support::run::{binary, run};
use crate::support::toolchain::require;

const UPDATE: &[&str] = &["--check", "--baseline=known.json", "--update-baseline"];
const CHECK: &[&str] = &["--check", "--baseline=known.json"];

#[test]
fn the_configuration_is_found_from_below_and_flags_win() {
    let config = "fail-on = 'never'\nexclude = ['app/old/']";
    let project = Project::new(&[("mcp-migrate.toml", config), ("app/a.py", OLD_CODE), ("app/old/b.py", OLD_CODE)]);
    let in_app = |flags: &[&str]| {
        run(binary().args(["patch", "--check", "--format=json"]).args(flags).current_dir(project.path("app")))
    };
    assert_eq!(in_app(&[]).exits(0).json()["changed"], json!(["a.py"]));
    in_app(&["--fail-on=breaking"]).exits(1);
    assert_eq!(in_app(&["--no-config"]).exits(1).json()["changed"], json!(["a.py", "old/b.py"]));
}

#[test]
fn a_skipped_rule_is_counted_with_its_reason() {
    let project =
        Project::new(&[("mcp-migrate.toml", "[skip]\nMCP011 = 'the gateway translates it'"), ("a.py", OLD_CODE)]);
    let text = project.mcp_migrate(&["patch", "--check", "--format=text"]).exits(0).stdout;
    assert_has(&text, "the gateway translates it");
    assert_has(&text, "1 rule skipped on request");
    project.patch(&["--check", "--only=resource-not-found-code"]).exits(1);
}

#[test]
fn a_configured_command_runs_only_when_its_target_is_named() {
    require!("python3");
    let command = json!(["sh", "-c", "touch ran; exec python3 \"$0\" \"$MODE\"", mock()]);
    let config = format!("[targets.local]\ncommand = {command}\nenv = {{ MODE = 'none' }}");
    let project = Project::new(&[("mcp-migrate.toml", &config), ("a.py", OLD_CODE)]);
    assert_has(&project.mcp_migrate(&["analyze"]).exits(2).stderr, "--target local");
    assert_has(&project.mcp_migrate(&["analyze", "--target=locl"]).exits(2).stderr, "has local");
    for command in ["patch", "plan", "deprecations"] {
        project.mcp_migrate(&[command]).exits(0);
    }
    assert!(!project.path("ran").exists());

    project.mcp_migrate(&["analyze", "--target=local"]).exits(0);
    let overridden = project.mcp_migrate(&["analyze", "--target=local", "--env=MODE=no-result-type"]).exits(1);
    assert_eq!(overridden.findings()[0]["server"], "local");
}

#[test]
fn with_a_baseline_only_new_findings_fail() {
    let project = Project::new(&[("a.py", OLD_CODE)]);
    assert_has(&project.patch(CHECK).exits(2).stderr, "--update-baseline creates it");
    project.patch(UPDATE).exits(0);
    schemas::assert_valid("baseline", &serde_json::from_str(&project.read("known.json")).unwrap());

    project.write("a.py", format!("import json\n\n\n{OLD_CODE}"));
    assert_has(&project.patch(CHECK).exits(0).stderr, "1 finding suppressed: 1 by the baseline");
    project.write("b.py", OLD_CODE);
    let new = project.patch(CHECK).exits(1).findings();
    assert_eq!((new.len(), &new[0]["source"]["ref"]), (1, &json!("b.py")));
}

#[test]
fn a_baseline_entry_is_stale_only_when_the_run_could_see_it() {
    let project = Project::new(&[("one/a.py", OLD_CODE), ("two/b.py", OLD_CODE)]);
    project.patch(UPDATE).exits(0);
    project.write("one/a.py", OLD_CODE.replace("32002", "32602"));
    let stale =
        |arguments: &[&str]| project.mcp_migrate(&[&["patch"], arguments].concat()).exits(0).stderr.contains("is gone");
    assert!(stale(CHECK));
    assert!(!stale(&[CHECK, &["two"]].concat()) && !stale(&[CHECK, &["--skip=MCP011"]].concat()));

    project.mcp_migrate(&[&["patch", "one"], UPDATE].concat()).exits(0);
    let known = project.read("known.json");
    assert!(known.contains("two/b.py") && !known.contains("one/a.py"), "{known}");
}

#[test]
fn a_baseline_changes_the_exit_code_and_not_the_verdict() {
    require!("python3");
    let project = Project::new(&[("mcp-migrate.toml", "baseline = 'known.json'")]);
    against_mock(&project, &["analyze", "--update-baseline"], "no-result-type").exits(0);
    let report = against_mock(&project, &["analyze", "--format=json"], "no-result-type").exits(0).json();
    assert_eq!((&report["verdict"], &report["findings"]), (&json!("not-ready"), &json!([])));
    schemas::assert_valid("report", &report);
    against_mock(&project, &["analyze"], "no-discover").exits(1);

    let known = project.read("known.json");
    project.mcp_migrate(&["analyze", "--update-baseline", "--", "./no-such-server"]).exits(2);
    assert_eq!(project.read("known.json"), known);
}

#[test]
fn a_file_that_is_not_a_baseline_is_never_overwritten() {
    let project = Project::new(&[("a.py", OLD_CODE), ("known.json", "{\"name\": \"mine\"}")]);
    assert_has(&project.patch(UPDATE).exits(2).stderr, "not a baseline");
    assert_has(&project.read("known.json"), "mine");
}

#[test]
fn an_ignored_site_is_counted_and_left_alone() {
    let ignored = OLD_CODE.replace("}\n", "}  # mcp-migrate: ignore[resource-not-found-code] -- for the kiosk\n");
    let project = Project::new(&[("a.py", &ignored)]);
    let report = project.patch(&["--write"]).exits(0).json();
    assert_eq!((project.read("a.py"), &report["suppressed"][0]["reason"]), (ignored.clone(), &json!("for the kiosk")));
    assert_eq!(report["stale_suppressions"], json!([]));

    project.write("a.py", ignored.replace("32002", "32602"));
    let report = project.patch(&["--check"]).exits(0).json();
    assert_eq!(report["stale_suppressions"][0]["place"], "a.py:3");
    schemas::assert_valid("patch", &report);
    assert_eq!(project.patch(&["--skip=MCP011"]).json()["stale_suppressions"], json!([]));
}

#[test]
fn ignored_manual_work_lets_the_rest_be_written() {
    let project = partial_project();
    let comment =
        "  // mcp-migrate: ignore[request-scoped-server-requests-only] -- old clients only\n  const { roots }";
    project.write("server.js", project.read("server.js").replace("  const { roots }", comment));
    let report = project.patch(&["--write"]).exits(0).json();
    assert_eq!((&report["written"], &report["packages"][0]["status"]), (&json!(true), &json!("partial")));
}

#[test]
fn ignoring_an_edit_that_the_package_needs_holds_it() {
    let project = partial_project();
    let source = project
        .read("server.js")
        .replace("await server.connect", "// mcp-migrate: ignore[legacy-entry-point] -- later\nawait server.connect");
    project.write("server.js", &source);
    assert_eq!(project.patch(&["--write"]).exits(1).json()["packages"][0]["status"], "held");
    assert_eq!(project.read("server.js"), source);
}

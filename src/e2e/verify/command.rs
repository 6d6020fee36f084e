//! What `verify` does around the comparison: the copies, the steps, the base and the project's own tests.

use serde_json::json;

use super::{differences, link_node_sdk, rules, verify};
use crate::support::project::Project;
use crate::support::run::{Output, run};
use crate::support::toolchain::require;

fn legacy_server() -> Project {
    Project::from_testdata("verify/node/before")
}

fn verified(project: &Project, flags: &[&str]) -> Output {
    run(verify(project).args(["--install", &link_node_sdk()]).args(flags).args(["--", "node", "server.js"]))
}

#[test]
fn the_project_is_untouched_and_each_run_starts_from_the_same_files() {
    require!("node", "npm");
    let project = legacy_server();
    let logging = "import { appendFileSync, readFileSync } from 'node:fs';\nappendFileSync(process.argv[2], 'x');\n";
    let source = project.read("server.js").replace("\"Ask for a city.\"", "readFileSync(process.argv[2], 'utf8')");
    project.write("server.js", format!("{logging}{source}"));
    project.write("starts.log", "");
    let (before, temporary) = (project.tree(), Project::new(&[]));

    let mut command = verify(&project);
    command.env("TMPDIR", temporary.root()).args(["--install", &link_node_sdk(), "--", "node"]);
    let report = run(command.arg(project.path("server.js")).arg(project.path("starts.log"))).exits(0).json();

    assert_eq!(report["comparison"]["set_aside"], json!([]));
    assert_eq!(project.tree(), before);
    assert_eq!(std::fs::read_dir(temporary.root()).unwrap().count(), 0, "the copies were left behind");
}

#[test]
fn without_calls_the_report_says_that_only_definitions_were_compared() {
    require!("node", "npm");
    let output =
        legacy_server().mcp_migrate(&["verify", "--install", &link_node_sdk(), "--", "node", "server.js"]).exits(0);
    assert!(output.stdout.contains("Only the definitions were compared"), "{}", output.stdout);
}

#[test]
fn its_own_calls_go_only_to_read_only_tools() {
    require!("node", "npm");
    let comparison = &verified(&legacy_server(), &["--allow-mutating-probes"]).exits(0).json()["comparison"];
    assert_eq!((&comparison["tools_called"], &comparison["calls"]), (&json!(1), &json!(3)));
}

#[test]
fn once_the_patch_is_written_the_old_server_comes_from_git() {
    require!("node", "npm", "git");
    let project = legacy_server();
    let script = "git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm old";
    run(&mut project.command("sh", &["-c", script])).exits(0);
    project.patch(&["--write"]).exits(0);
    project.write("server.js", project.read("server.js").replace("Ask for a city.", "Ask."));
    let before = project.tree();

    let output = verified(&project, &[]).exits(1);
    assert_eq!((differences(&output), &output.json()["base"]), (rules(["instructions-changed"]), &json!("HEAD")));
    assert_eq!(project.tree(), before);
    assert!(verified(&project, &["--base", "nowhere"]).exits(2).stderr.contains("neither a folder nor a git revision"));
}

#[test]
fn tests_are_blamed_on_the_patch_only_if_they_passed_before() {
    require!("node", "npm");
    let output = verified(&legacy_server(), &["--test", "grep protocol/sdk package.json"]).exits(1);
    assert_eq!(differences(&output), rules(["tests-regressed"]));

    let old_error = "echo 'a.ts(1,1): error TS1: old'; exit 1";
    let report = verified(&legacy_server(), &["--test", "false", "--build", old_error]).exits(0).json();
    assert_eq!(report["tests"], "already-failing");
}

#[test]
fn a_test_that_fails_once_in_a_suite_that_was_failing_is_not_blamed() {
    require!("node", "npm");
    let scratch = Project::new(&[]);
    let has_run = scratch.path("has-run").display().to_string();
    let tests = format!(
        "name=always; grep -q protocol/sdk package.json || test -e '{has_run}' || {{ touch '{has_run}'; name=once; }}; \
         echo \"FAILED test_a.py::test_$name - no\"; exit 1"
    );
    let report = verified(&legacy_server(), &["--test", &tests]).exits(0).json();
    assert!(scratch.path("has-run").exists());
    assert_eq!(report["tests"], "already-failing");
}

#[test]
fn a_new_compiler_error_fails_the_run_even_beside_an_old_one() {
    require!("node", "npm");
    let build = "echo 'a.ts(1,1): error TS1: old'; grep -q protocol/sdk package.json || echo 'b.ts(1,1): error TS2: new'; exit 1";
    let output = verified(&legacy_server(), &["--build", build]).exits(1);
    assert_eq!(output.rules(), ["build-regressed"]);
    assert!(output.findings()[0]["message"].as_str().unwrap().ends_with("b.ts: new [TS2]"), "{}", output.stdout);
}

#[test]
fn a_failed_step_is_named_with_the_end_of_its_log_and_no_secret() {
    let (project, temporary) = (legacy_server(), Project::new(&[]));
    let mut command = verify(&project);
    command.env("TMPDIR", temporary.root()).env("NPM_TOKEN", "hunter2hunter2");
    let output =
        run(command.args(["--keep", "--install", "seq 100; echo $NPM_TOKEN; exit 7", "--", "node", "server.js"]))
            .exits(2);

    for part in ["\"Install the old server\" failed", "status 7", "| 100\n  | [redacted]"] {
        assert!(output.stderr.contains(part), "{}", output.stderr);
    }
    assert!(!output.stderr.contains("| 1\n") && !output.stderr.contains("hunter2") && output.stdout.is_empty());
    assert!(temporary.tree().keys().any(|path| path.contains("/after/") && path.ends_with("server.js")), "--keep");
}

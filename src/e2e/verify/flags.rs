//! `--checks`, `--reset`, `--offline`, the settings of each package, and what keeps `--write` from writing.

use std::net::TcpListener;

use serde_json::json;

use super::{link_node_sdk, verify};
use crate::support::project::Project;
use crate::support::run::{Output, command, run};
use crate::support::toolchain::require;

/// True in a shell on the migrated side only. The brackets keep it from finding itself in a script.
const IS_MIGRATED: &str = "! grep -q 'protocol/sd[k]' package.json";

fn server_with_scripts(scripts: serde_json::Value) -> Project {
    let project = Project::from_testdata("verify/node/before");
    let mut manifest: serde_json::Value = serde_json::from_str(&project.read("package.json")).unwrap();
    manifest["scripts"] = scripts;
    project.write("package.json", format!("{manifest:#}\n"));
    project
}

fn verified(project: &Project, flags: &[&str]) -> Output {
    run(verify(project).env_remove("PORT").args(["--install", &link_node_sdk()]).args(flags).args([
        "--",
        "node",
        "server.js",
    ]))
}

#[test]
fn only_a_new_diagnostic_is_blamed_and_then_nothing_is_written() {
    require!("node", "npm");
    let outside = Project::new(&[]);
    let project = server_with_scripts(json!({
        "typecheck": format!("echo 'server.js(1,1): error TS1: old'; {IS_MIGRATED} && echo 'server.js(2,3): error TS2: new'; exit 1"),
        "lint": format!("touch {}/linted", outside.root().display()),
        "format": "echo --write > server.js",
        "test": format!("{IS_MIGRATED} || exit 0; cd {}; test -e once || ! touch once", outside.root().display()),
    }));
    let before = project.tree();
    verified(&project, &[]).exits(0);
    assert!(outside.tree().is_empty(), "no script runs without the flag");

    let output = verified(&project, &["--write"]).exits(1);

    let breaking: Vec<_> = output.findings().into_iter().filter(|finding| finding["severity"] == "breaking").collect();
    let [finding] = breaking.as_slice() else { panic!("{breaking:#?}") };
    assert_eq!(finding["rule"], "types-regressed");
    assert_eq!(finding["source"], json!({"mode": "static", "ref": "server.js", "line": 2, "column": 3}));
    assert_eq!(output.json()["tests"], "passed", "a test that passes on a second try is not blamed");
    assert_eq!((project.tree(), outside.tree().len()), (before.clone(), 2));

    verified(&project, &["--write", "--fail-on", "never"]).exits(0);
    assert_eq!(project.tree(), before, "a gate that passes everything still writes nothing broken");
}

#[test]
fn the_markdown_report_reads_as_the_description_of_a_pull_request() {
    require!("node", "npm");
    let project = server_with_scripts(json!({"lint": "true"}));
    let arguments = [
        "verify",
        ".",
        "--write",
        "--format=markdown",
        "--timeout=3m",
        "--install",
        &link_node_sdk(),
        "--",
        "node",
        "server.js",
    ];
    let page = project.mcp_migrate(&arguments).exits(0).stdout;
    let headings: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("### ")).take(4).collect();
    assert_eq!(headings, ["What changed", "What clients will notice", "What was proven", "What was not proven"]);
    assert!(page.contains("`npm run lint`") && page.contains("No call was made"), "{page}");
    assert!(!project.read("package.json").contains("protocol/sdk"));
}

#[test]
fn a_migrated_server_that_does_not_start_fails_the_run() {
    require!("node", "npm");
    let project = Project::from_testdata("verify/node/before");
    let build = format!("if {IS_MIGRATED}; then echo 'process.exit(3)' > server.js; fi");
    let output = verified(&project, &["--build", &build]).exits(1);
    assert_eq!(output.rules(), ["start-regressed"]);
}

#[test]
fn reset_runs_before_each_start() {
    require!("node", "npm");
    let (project, database) = (Project::from_testdata("verify/node/before"), Project::new(&[("rows", "stale")]));
    let rows = database.path("rows").display().to_string();
    let reading = format!(
        "import * as fs from 'node:fs';\nconst rows = fs.readFileSync('{rows}', 'utf8');\nfs.appendFileSync('{rows}', 'x');\n"
    );
    project.write("server.js", reading + &project.read("server.js").replace("\"Ask for a city.\"", "rows"));

    let report = verified(&project, &["--reset", &format!("echo seed > '{rows}'")]).exits(0).json();
    assert_eq!(report["comparison"]["set_aside"], json!([]));
    assert!(verified(&project, &["--reset", "exit 9"]).exits(2).stderr.contains("\"Reset\" failed"));
}

#[test]
fn offline_installs_with_the_network_and_runs_the_rest_without() {
    require!("node", "npm");
    let project = Project::from_testdata("verify/node/before");
    let can_isolate =
        |flags: &[&str]| command("unshare", flags).arg("true").output().is_ok_and(|done| done.status.success());
    if !can_isolate(&["--net"]) && !can_isolate(&["--net", "--map-current-user"]) {
        assert!(verified(&project, &["--offline"]).exits(2).stderr.contains("--offline"));
        return;
    }
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = service.local_addr().unwrap().port();
    let connect = format!("node -e 'net.connect({port}, \"127.0.0.1\", () => process.exit(0))'");
    let guard = format!(
        "(await import('node:net')).connect({port}, '127.0.0.1', () => process.exit(1)).on('error', () => {{}});\n"
    );
    project.write("server.js", project.read("server.js").replace("let calls", &format!("{guard}let calls")));

    let install = format!("{connect} && {}", link_node_sdk());
    let flags = ["--offline", "--install", &install, "--test", &format!("! {connect}")];
    let report = run(verify(&project).env_remove("PORT").args(flags)).exits(0).json();
    assert_eq!((&report["tests"], &report["comparison"]["transports"]), (&json!("passed"), &json!(["stdio", "http"])));
}

#[test]
fn the_settings_of_a_package_run_only_when_they_are_asked_for() {
    require!("node", "npm");
    let (server, outside) = (Project::from_testdata("verify/node/before"), Project::new(&[]));
    let project = Project::new(&[("calls.jsonl", r#"{"method":"tools/call","params":{"name":"count"}}"#)]);
    project.write("weather/package.json", server.read("package.json"));
    project.write(
        "weather/server.js",
        server
            .read("server.js")
            .replace("let calls", "if (process.argv[2] !== process.env.REGION + '!') process.exit(1);\nlet calls"),
    );
    let build = format!("touch {}/built", outside.root().display());
    let table =
        json!({"command": "node server.js north!", "env": {"REGION": "north"}, "calls": "calls.jsonl", "build": build});
    project.write("mcp-migrate.toml", toml_edit::ser::to_string(&json!({"packages": {"weather": table}})).unwrap());
    let attempt =
        |flags: &[&str]| run(verify(&project).env_remove("PORT").args(["--install", &link_node_sdk()]).args(flags));

    assert!(attempt(&[]).exits(2).stderr.contains("only with --trust-config") && outside.tree().is_empty());
    assert_eq!(attempt(&["--trust-config"]).exits(0).json()["comparison"]["calls"], 1);
    assert_eq!(outside.tree().len(), 1);
}

#[test]
fn plan_and_deprecations_take_the_path_as_patch_does() {
    let project = Project::from_testdata("verify");
    for name in ["plan", "deprecations"] {
        let by_flag = project.mcp_migrate(&[name, "--path", "node/before"]).exits(0);
        assert_eq!(project.mcp_migrate(&[name, "node/before"]).exits(0).stdout, by_flag.stdout);
    }
}

//! `analyze --servers`.

use serde_json::{Value, json};

use super::{assert_has, mock, schemas};
use crate::support::project::Project;
use crate::support::run::{binary, command, run};
use crate::support::server::Server;
use crate::support::toolchain::require;

fn entry(mode: &str) -> Value {
    json!({"command": "python3", "args": [mock(), mode]})
}

fn listing(servers: Value) -> Project {
    Project::new(&[("list.json", &json!({"mcpServers": servers}).to_string())])
}

fn verdicts(report: &Value) -> Vec<String> {
    let row = |server: &Value| format!("{} {}", server["name"].as_str().unwrap(), server["verdict"].as_str().unwrap());
    report["servers"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn one_dead_server_hides_no_other() {
    require!("python3");
    let project = listing(json!({
        "dead": {"command": "./no-such-server"},
        "unset": {"command": "python3", "env": {"KEY": "${env:MCP_MIGRATE_TEST_UNSET}"}},
        "off": {"command": "touch", "args": ["ran"], "disabled": true},
        "old": entry("no-result-type"),
        "good": entry("none"),
    }));
    let output =
        project.mcp_migrate(&["analyze", "--servers=list.json", "--emit=json:r.json", "--emit=text:r.txt"]).exits(2);
    assert!(!output.findings().is_empty() && output.findings().iter().all(|finding| finding["server"] == "old"));
    assert_has(&output.stderr, "VERDICT");
    assert_has(&project.read("r.txt"), "MCP_MIGRATE_TEST_UNSET");
    let report: Value = serde_json::from_str(&project.read("r.json")).unwrap();
    assert_eq!(verdicts(&report), ["dead unreachable", "unset unreachable", "old not-ready", "good ready"]);
    assert!(report["disabled"] == json!(["off"]) && !project.path("ran").exists());
    schemas::assert_valid("servers", &report);

    project.mcp_migrate(&["analyze", "--servers=list.json", "--target=good"]).exits(0);
    project.mcp_migrate(&["analyze", "--servers=list.json", "--target=good", "--target=old"]).exits(1);
    assert_has(&project.mcp_migrate(&["analyze", "--servers=list.json", "--target=god"]).exits(2).stderr, "`good`?");
}

#[test]
fn an_editor_s_list_runs_in_its_project_and_keeps_its_secrets() {
    require!("python3");
    let server = Server::start(|port| command("python3", &[&mock(), "no-result-type", port]));
    let list = format!(
        "\u{feff}{{ // VS Code\r\n\"servers\": {{\
         \"web\": {{\"type\": \"http\", \"url\": \"{}?k=${{input:key}}\", \"headers\": {{\"X-Key\": \"${{input:key}}\"}},}},\
         \"local\": {{\"command\": \"python3\", \"args\": [\"linked/server.py\", \"no-result-type\"], \"env\": {{\"A\": \"${{PLAIN}}\"}}}},}},}}",
        server.url("/mcp")
    );
    let project = Project::new(&[(".vscode/mcp.json", &list)]);
    std::os::unix::fs::symlink(std::path::Path::new(&mock()).parent().unwrap(), project.path("linked")).unwrap();
    let mut analyze = binary();
    analyze.args(["analyze", "--format=json", "--servers"]).arg(project.path(".vscode/mcp.json"));
    let output = run(analyze.env("MCP_MIGRATE_INPUT_KEY", "hunter2-first").env("PLAIN", "hunter2-second")).exits(1);
    assert_eq!(verdicts(&output.json()), ["web not-ready", "local not-ready"]);
    assert!(!format!("{}{}", output.stdout, output.stderr).contains("hunter2"));
}

#[test]
fn servers_take_turns_with_one_job_or_one_command() {
    require!("python3");
    // A server that finds the other's lock taken exits at once.
    let script = "import fcntl, os, runpy, sys; lock = open('lock', 'w'); fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB); \
        sys.argv.pop(0); sys.path[0] = os.path.dirname(sys.argv[0]); runpy.run_path(sys.argv[0], run_name='__main__')";
    let locking = |mode: &str| json!({"command": "python3", "args": ["-c", script, mock(), mode]});
    let project = listing(json!({"a": locking("none"), "b": locking("dual")}));
    project.mcp_migrate(&["analyze", "--servers=list.json", "--jobs=1"]).exits(0);
    listing(json!({"a": locking("none"), "twin": locking("none")}))
        .mcp_migrate(&["analyze", "--servers=list.json"])
        .exits(0);
}

#[test]
fn a_baseline_tells_servers_apart() {
    require!("python3");
    let project = listing(json!({"a": entry("no-result-type"), "b": entry("no-result-type")}));
    let analyze = |flags: &[&str]| {
        project.mcp_migrate(&[&["analyze", "--servers=list.json", "--baseline=k.json"], flags].concat())
    };
    analyze(&["--target=a", "--update-baseline"]).exits(0);
    assert!(analyze(&[]).exits(1).findings().iter().all(|finding| finding["server"] == "b"));
}

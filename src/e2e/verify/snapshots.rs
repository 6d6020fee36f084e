//! `analyze --save-snapshot` and `analyze --snapshot`.

use serde_json::json;

use super::{calls, differences, rules};
use crate::support::project::Project;
use crate::support::run::{Output, binary, run};
use crate::support::sdk;
use crate::support::toolchain::require;

fn server(side: &str, packages: &[&str]) -> Project {
    let project = Project::from_testdata(&format!("verify/node/{side}"));
    project.link_node_modules(packages);
    project
}

fn analyze(project: &Project, faults: &str, flags: &[&str]) -> Output {
    let mut command = binary();
    command.current_dir(project.root()).env_remove("PORT").env("FAULTS", faults);
    run(command.args(["analyze", "--format", "json", "--timeout", "3m"]).args(flags).args(["--", "node", "server.js"]))
}

#[test]
fn a_snapshot_gives_the_comparison_of_verify() {
    require!("node", "npm");
    let (old, new) = (server("before", sdk::NODE_LEGACY), server("after", sdk::NODE_MODERN));
    let file = old.path("before.json").display().to_string();
    analyze(&old, "", &["--save-snapshot", &file, "--allow-mutating-probes", "--calls", &calls()]).exits(1);

    let replay = ["--snapshot", &file, "--allow-mutating-probes"];
    assert_eq!(analyze(&new, "", &replay).exits(0).json()["comparison"]["tools_called"], 4);
    assert_eq!(
        differences(&analyze(&new, "schema,validation", &replay).exits(1)),
        rules(["manifest-drift", "validation-lost"])
    );

    let read_only = analyze(&new, "validation", &["--snapshot", &file]).exits(0).json();
    assert_eq!(read_only["comparison"]["calls"], json!(0), "no call is sent without the flag");
}

#[test]
fn a_snapshot_is_the_same_on_every_run_and_holds_no_secret_or_path() {
    require!("node", "npm");
    let saved = || {
        let project = server("before", sdk::NODE_LEGACY);
        project.write(
            "server.js",
            project.read("server.js").replace("\"Ask for a city.\"", "`${process.env.API_KEY} in ${process.cwd()}`"),
        );
        let flags =
            ["--save-snapshot", "s.json", "--allow-mutating-probes", "--calls", &calls(), "--env", "API_KEY=hunter2"];
        analyze(&project, "", &flags).exits(1);
        project.read("s.json")
    };
    let first = saved();
    assert_eq!(first, saved());
    assert!(first.contains(r#""instructions": "[redacted] in {project}""#), "{first}");
}

#[test]
fn a_file_that_is_no_snapshot_is_refused_before_the_server_starts() {
    let project = Project::new(&[("s.json", "{}")]);
    let output = project.mcp_migrate(&["analyze", "--snapshot", "s.json", "--", "touch", "started"]).exits(2);
    assert!(output.stderr.contains("it is not a snapshot") && !project.path("started").exists(), "{}", output.stderr);
}

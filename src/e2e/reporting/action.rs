//! The GitHub Action's script, run as the runner would run it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{OLD_CODE, assert_has, mock};
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::toolchain::require;

struct Step {
    log: String,
    outputs: BTreeMap<String, String>,
    summary: String,
}

fn action_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(".github/actions/mcp-migrate").join(name)
}

fn run_action(project: &Project, inputs: &[(&str, &str)]) -> Step {
    project.write(".runner/output", "");
    project.write(".runner/summary", "");
    let mut script = project.command("bash", &[]);
    script.arg(action_file("run.sh")).env("INPUT_BINARY", env!("CARGO_BIN_EXE_mcp-migrate"));
    for (name, path) in [("RUNNER_TEMP", ""), ("GITHUB_OUTPUT", "output"), ("GITHUB_STEP_SUMMARY", "summary")] {
        script.env(name, project.path(".runner").join(path));
    }
    script.envs(inputs.iter().map(|(name, value)| (format!("INPUT_{name}"), value)));
    let log = run(&mut script).exits(0).stdout;
    let output = |line: &str| line.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).unwrap();
    Step {
        log,
        outputs: project.read(".runner/output").lines().map(output).collect(),
        summary: project.read(".runner/summary"),
    }
}

#[test]
fn a_failed_gate_still_publishes_every_output() {
    require!("bash", "jq", "python3");
    let project = Project::new(&[]);
    let command = shlex::try_join(["python3", &mock(), "no-result-type"]).unwrap();
    let step = run_action(&project, &[("SERVER_COMMAND", &command), ("ARGS", "--timeout=60s\r\n\n--verbose\n")]);
    assert_eq!(["exit-code", "verdict", "breaking"].map(|name| &step.outputs[name]), ["1", "not-ready", "1"]);
    assert_has(&step.summary, "NOT READY");
    assert_has(&std::fs::read_to_string(&step.outputs["sarif-file"]).unwrap(), "result-type-required");
    assert!(step.log.starts_with("::stop-commands::"), "{}", step.log);

    let declared = std::fs::read_to_string(action_file("action.yml")).unwrap();
    assert_eq!(declared.matches("value: ${{ steps.run.outputs.").count(), step.outputs.len());
    step.outputs.keys().for_each(|name| assert_has(&declared, &format!("value: ${{{{ steps.run.outputs.{name} }}}}")));
}

#[test]
fn inputs_are_data() {
    require!("bash", "jq");
    let folder = "-a \"b\" $(touch ran) `touch ran`; touch ran";
    let project = Project::new(&[(&format!("{folder}/a.py"), OLD_CODE)]);
    let step = run_action(&project, &[("COMMAND", "patch"), ("PATH", folder)]);
    assert_eq!(["exit-code", "findings"].map(|name| &step.outputs[name]), ["1", "1"]);
    assert!(!project.path("ran").exists());

    let action = std::fs::read_to_string(action_file("action.yml")).unwrap();
    let scripts = action.split(" run: ").skip(1).map(|rest| rest.split("\n\n").next().unwrap());
    scripts.for_each(|script| assert!(!script.contains("${{"), "an expression is spliced into: {script}"));
}

#[test]
fn bad_usage_is_no_verdict() {
    require!("bash", "jq");
    let step = run_action(&Project::new(&[]), &[("FAIL_ON", "sometimes")]);
    assert_eq!(step.outputs["exit-code"], "2");
    assert_has(&step.summary, "could not run");
}

#[test]
fn the_pre_commit_hook_builds_from_the_lock_file_and_checks_the_project() {
    require!("bash");
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let declared = std::fs::read_to_string(root.join(".pre-commit-hooks.yaml")).unwrap();
    let entry = declared.lines().find_map(|line| line.strip_prefix("  entry: ")).unwrap();
    // The stand-in for cargo puts the binary under test where a build would.
    let cargo =
        "#!/bin/sh\necho \"$@\" > arguments\nmkdir -p target/release\nln -s \"$BUILT\" target/release/mcp-migrate\n";
    let checkout = Project::new(&[("bin/cargo", cargo), (entry, "")]);
    std::fs::copy(root.join(entry), checkout.path(entry)).unwrap();
    run(&mut checkout.command("chmod", &["+x", "bin/cargo"])).exits(0);

    let project = Project::new(&[("a.py", OLD_CODE)]);
    let path = format!("{}:{}", checkout.path("bin").display(), std::env::var("PATH").unwrap());
    let mut hook = project.command("env", &[]);
    hook.arg(checkout.path(entry)).env("PATH", path).env("BUILT", env!("CARGO_BIN_EXE_mcp-migrate"));
    assert_has(&run(&mut hook).exits(1).stdout, "a.py");
    assert_has(&checkout.read("arguments"), "--locked");
}

#[test]
fn a_released_binary_is_taken_only_with_its_digest() {
    require!("bash", "curl", "shasum", "sha256sum", "tar");
    let project = Project::new(&[("release/mcp-migrate", "the binary"), ("release/mcp-migrate.exe", "for Windows")]);
    let download = |system: &str, architecture: &str| {
        project.write("output", "");
        let mut script = project.command("bash", &[]);
        script.arg(action_file("download.sh")).envs([("RUNNER_OS", system), ("RUNNER_ARCH", architecture)]);
        script.env("RELEASE_URL", format!("file://{}", project.path("release").display()));
        run(script.env("RUNNER_TEMP", project.path("runner")).env("GITHUB_OUTPUT", project.path("output")))
    };
    let pack = "cd release && tar -czf mcp-migrate-linux-x64.tar.gz mcp-migrate && \
                tar -czf mcp-migrate-win32-arm64.tar.gz mcp-migrate.exe && shasum -a 256 *.gz > SHA256SUMS";
    run(&mut project.command("bash", &["-c", pack])).exits(0);

    download("Linux", "X64").exits(0);
    assert_eq!(project.read("output"), "found=true\n");
    assert_eq!(project.read("runner/mcp-migrate-install/bin/mcp-migrate"), "the binary");
    download("Windows", "ARM64").exits(0);
    assert_eq!(project.read("runner/mcp-migrate-install/bin/mcp-migrate.exe"), "for Windows");
    download("Linux", "ARM64").exits(0);
    assert_eq!(project.read("output"), "");
    project.write("release/mcp-migrate-linux-x64.tar.gz", "something else");
    assert_has(&download("Linux", "X64").exits(2).stdout, "digest");
    assert_eq!(project.read("output"), "");
}

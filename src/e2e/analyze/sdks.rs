//! Correct servers on the real SDKs get the right era and no finding but those that the SDK itself earns.

use std::fs;

use super::{Over, analyze, analyze_fully, fixture, found, outcome};
use crate::support::run::{command, run};
use crate::support::sdk;
use crate::support::toolchain::require;

/// `expected` lists the findings. Each must be a deprecation, or say that it is the SDK's own.
#[track_caller]
fn assert_ready(server: &[String], over: Over, era: &str, expected: &str) {
    let output = analyze_fully(server, over, "sdks/calls.jsonl", &[]).exits(0);
    let report = output.json();
    assert_eq!((report["era"].as_str(), found(&output).as_str()), (Some(era), expected), "{:#}", report["findings"]);
    for finding in output.findings().iter().filter(|finding| finding["severity"] != "deprecated") {
        assert!(finding["message"].as_str().unwrap().contains("SDK's own"), "{finding}");
    }
    for rule in ["mrtr-input-required", "mrtr-declared-capabilities", "wire-schema-valid"] {
        assert_eq!(outcome(&report, rule)["outcome"], "pass", "{rule}");
    }
}

#[track_caller]
fn assert_legacy(server: &[String], over: Over, expected: &str) {
    let output = analyze(server, over, &[]).exits(1);
    assert_eq!((output.json()["era"].as_str(), found(&output).as_str()), (Some("legacy"), expected));
}

fn words(program: impl AsRef<std::path::Path>, arguments: &[&str]) -> Vec<String> {
    [program.as_ref().to_str().unwrap()].iter().chain(arguments).map(|word| word.to_string()).collect()
}

/// Node looks for packages beside the script.
fn node_script(name: &str, packages: &[&str]) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(sdk::node_modules(packages), folder.path().join("node_modules")).unwrap();
    let script = folder.path().join(name);
    fs::copy(fixture(&format!("sdks/{name}")), &script).unwrap();
    (folder, script.display().to_string())
}

const NO_DISCOVERY: &str = "server-discover-required";

#[test]
fn typescript_2() {
    require!("node", "npm");
    let (_folder, script) = node_script("typescript-2.mjs", sdk::NODE_MODERN);
    assert_ready(&words("node", &[&script, "dual"]), Over::Stdio, "dual", "unsupported-version-error");
    assert_ready(&words("node", &[&script, "dual"]), Over::Http, "dual", "");
    assert_ready(&words("node", &[&script, "modern"]), Over::Http, "modern", "");
    assert_legacy(&words("node", &[&script, "connect"]), Over::Stdio, NO_DISCOVERY);
}

#[test]
fn typescript_1() {
    require!("node", "npm");
    let (_folder, script) = node_script("typescript-1.mjs", sdk::NODE_LEGACY);
    assert_legacy(&words("node", &[&script, "stdio"]), Over::Stdio, NO_DISCOVERY);
    assert_legacy(&words("node", &[&script, "sessions"]), Over::Http, NO_DISCOVERY);
}

#[test]
fn python_2() {
    require!("python3");
    let server = words(sdk::python(sdk::PYTHON_MODERN), &[&fixture("sdks/python_2.py")]);
    assert_ready(&server, Over::Stdio, "dual", "unknown-tool-error");
    assert_ready(&server, Over::Http, "dual", "unknown-tool-error");
}

#[test]
fn python_1() {
    require!("python3");
    let (python, script) = (sdk::python(sdk::PYTHON_LEGACY), fixture("sdks/python_1.py"));
    assert_legacy(&words(&python, &[&script, "stdio"]), Over::Stdio, NO_DISCOVERY);
    assert_legacy(&words(&python, &[&script, "sessions"]), Over::Http, NO_DISCOVERY);
}

#[test]
fn official_go() {
    require!("go");
    let program = sdk::go_program(fixture("sdks/go-sdk").as_ref(), sdk::GO_SDK_MODERN);
    assert_ready(
        &words(&program, &[]),
        Over::Stdio,
        "dual",
        "log-level-validated logging-deprecated malformed-request-error",
    );
    assert_ready(
        &words(&program, &["stateless"]),
        Over::Http,
        "dual",
        "log-level-validated logging-deprecated sse-resumability-removed",
    );
    assert_legacy(&words(&program, &["sessions"]), Over::Http, "discover-result-shape logging-deprecated");
    let old = sdk::go_program(fixture("sdks/go-sdk-plain").as_ref(), sdk::GO_SDK_LEGACY);
    assert_legacy(&words(old, &[]), Over::Stdio, "logging-deprecated server-discover-required");
}

#[test]
fn mcp_go() {
    require!("go");
    let program = sdk::go_program(fixture("sdks/mcp-go").as_ref(), sdk::MCP_GO_MODERN);
    assert_ready(
        &words(&program, &[]),
        Over::Stdio,
        "dual",
        "list-changed-delivered log-level-validated subscription-filter-honoured",
    );
    assert_ready(
        &words(&program, &[]),
        Over::Http,
        "dual",
        "log-level-validated sse-resumability-removed sse-stream-hygiene",
    );
    let old = sdk::go_program(fixture("sdks/mcp-go-plain").as_ref(), "github.com/mark3labs/mcp-go v0.58.0");
    assert_legacy(&words(old, &[]), Over::Stdio, NO_DISCOVERY);
}

#[test]
fn rust() {
    require!("cargo");
    let [manifest, source] =
        ["manifest.toml", "main.rs"].map(|name| fs::read_to_string(fixture(&format!("sdks/rmcp/{name}"))).unwrap());
    let folder = sdk::cached("cargo", &format!("{manifest}{source}"), |folder| {
        fs::write(folder.join("Cargo.toml"), &manifest).unwrap();
        fs::write(folder.join("main.rs"), &source).unwrap();
        run(command("cargo", &["build", "--target-dir", "target"]).current_dir(folder)).exits(0);
    });
    let server = words(folder.join("target/debug/program"), &[]);
    assert_ready(&server, Over::Stdio, "dual", "log-level-validated server-info-in-results");
    assert_ready(&server, Over::Http, "dual", "log-level-validated server-info-in-results");
}

//! `analyze` against a mock with planted flaws, against servers that misbehave, and against the real SDKs.

mod command;
mod flaws;
mod no_verdict;
mod sdks;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::run::{Output, binary, command, run};
use crate::support::server::free_port;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/analyze");
/// So that a busy machine is never mistaken for a hung server.
const PATIENT: [&str; 2] = ["--timeout", "120s"];

/// The interpreter itself: a version manager's shim costs more than the mock does.
static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    run(&mut command("python3", &["-c", "import sys; print(sys.executable)"])).exits(0).stdout.trim().into()
});

#[derive(Clone, Copy, Debug, PartialEq)]
enum Over {
    Stdio,
    Http,
}

fn fixture(path: &str) -> String {
    format!("{FIXTURES}/{path}")
}

fn mock(flaw: &str) -> Vec<String> {
    let cache = concat!("-Xpycache_prefix=", env!("CARGO_TARGET_TMPDIR"), "/pycache");
    vec![PYTHON.display().to_string(), "-S".into(), cache.into(), fixture("mock/server.py"), flaw.into()]
}

/// `analyze` with `flags`, starting `server` itself. An HTTP server gets its port as a last argument.
fn analyzing(server: &[String], over: Over, flags: &[&str]) -> Command {
    let mut analyze = binary();
    analyze.args(["analyze", "--no-config"]).args(flags);
    let port = (over == Over::Http).then(|| free_port().to_string());
    analyze.args(port.iter().map(|port| format!("--url=http://127.0.0.1:{port}/mcp")));
    analyze.arg("--").args(server).args(port);
    analyze
}

/// The same, run to its end with a JSON report.
fn analyze(server: &[String], over: Over, flags: &[&str]) -> Output {
    let patience = if flags.contains(&"--timeout") { &[][..] } else { &PATIENT };
    run(&mut analyzing(server, over, &[flags, patience, &["--format", "json"]].concat()))
}

/// The same, with every probe allowed.
fn analyze_fully(server: &[String], over: Over, calls: &str, flags: &[&str]) -> Output {
    let allowed = ["--allow-resource-read", "--allow-mutating-probes", "--calls", &fixture(calls)];
    analyze(server, over, &[&allowed, flags].concat())
}

fn outcome<'r>(report: &'r Value, rule: &str) -> &'r Value {
    let rules = report["rules"].as_array().unwrap();
    rules.iter().find(|entry| entry["id"] == rule).unwrap_or_else(|| panic!("no outcome for {rule}"))
}

/// The ids of the findings, sorted and joined by spaces.
fn found(output: &Output) -> String {
    let mut rules = output.rules();
    rules.sort();
    rules.dedup();
    rules.join(" ")
}

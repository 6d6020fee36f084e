//! The three ways to run the grader, its guards and its limits.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::rules_that;
use crate::support::project::Project;
use crate::support::run::{binary, mcp_migrate};

/// A grader started with `--listen`.
struct Listening {
    process: Child,
    address: String,
}

impl Listening {
    fn start(flags: &[&str]) -> Self {
        let mut command = binary();
        command.args(["grade-client", "--listen", "--format", "json"]).args(flags);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut banner = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut banner).unwrap();
        let address = banner.split("http://").nth(1).unwrap().split('/').next().unwrap().to_owned();
        Self { process, address }
    }

    /// Sends one request, and returns all that comes back.
    fn send(&self, line: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let (host, length) = (&self.address, body.len());
        let head = format!(
            "{line} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
        );
        // A refusal may close the connection before the whole body is written.
        let _ = stream.write_all((head + body).as_bytes());
        let mut reply = String::new();
        let _ = stream.read_to_string(&mut reply);
        reply
    }

    fn list_tools(&self, path: &str, extra: &str) -> String {
        let accept = "Accept: application/json\r\nAccept: text/event-stream\r\n";
        let headers = format!("{accept}MCP-Protocol-Version: 2026-07-28\r\n{extra}");
        self.send(&format!("POST {path}"), &headers, &request(1, "tools/list", json!({})))
    }

    /// Presses Ctrl-C, and returns the exit code, the report and stderr.
    fn finish(mut self) -> (Option<i32>, Value, String) {
        kill_process(Pid::from_child(&self.process), Signal::INT).unwrap();
        let report = serde_json::from_reader(self.process.stdout.take().unwrap()).unwrap();
        let log = std::io::read_to_string(self.process.stderr.take().unwrap()).unwrap();
        (self.process.wait().unwrap().code(), report, log)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

const LIST: &str = "Mcp-Method: tools/list\r\n";

fn request(id: u64, method: &str, mut params: Value) -> String {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "by-hand", "version": "1"},
    });
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

#[test]
fn listening_reports_on_ctrl_c_and_ignores_what_is_not_the_client() {
    let grader = Listening::start(&["--allow-origin", "https://app.test"]);
    assert!(grader.address.starts_with("127.0.0.1:"));
    assert!(grader.list_tools("/mcp", "Origin: https://other.test\r\n").starts_with("HTTP/1.1 403"));
    assert!(grader.send("GET /mcp", "Accept: text/html\r\n", "").starts_with("HTTP/1.1 405"));
    assert!(grader.send("GET /.well-known/oauth-protected-resource", "", "").starts_with("HTTP/1.1 404"));
    let reply = grader.list_tools("/mcp", &format!("{LIST}Origin: https://app.test\r\n"));
    assert!(
        reply.contains("access-control-allow-origin: https://app.test") && reply.contains("mirror_headers"),
        "{reply}"
    );

    let (code, report, log) = grader.finish();
    assert_eq!(
        (code, report["verdict"].as_str(), report["target"].as_str()),
        (Some(0), Some("ready"), Some("by-hand"))
    );
    assert!(log.contains("`tools/list`: a result"), "{log}");
}

#[test]
fn a_fault_fails_the_run_and_no_credential_is_printed() {
    let grader = Listening::start(&["--verbose"]);
    let secrets = "Authorization: Bearer opensesame\r\nCookie: id=chocolate\r\nMcp-Session-Id: s3ss10n\r\n";
    let reply =
        grader.list_tools("/mcp?key=marzipan", &format!("{secrets}Mcp-Method: opensesame chocolate marzipan\r\n"));
    assert!(reply.starts_with("HTTP/1.1 400") && reply.contains("-32020"), "{reply}");

    let (code, report, log) = grader.finish();
    assert_eq!(
        (code, rules_that("fail", &report)),
        (Some(1), vec!["client-no-legacy-traffic", "client-method-header"])
    );
    for secret in ["opensesame", "chocolate", "marzipan", "s3ss10n"] {
        assert!(!format!("{report}{log}").contains(secret), "{secret}");
    }
}

#[test]
fn traffic_past_a_limit_leaves_no_verdict() {
    let oversized: fn(&Listening) = |grader| drop(grader.send("POST /mcp", "", &" ".repeat(2 << 20)));
    let too_many: fn(&Listening) = |grader| {
        let mut connections: Vec<_> = (0..129).map(|_| TcpStream::connect(&grader.address).unwrap()).collect();
        assert_eq!(connections[128].read(&mut [0]).unwrap(), 0);
    };
    for (exceed, words) in [(oversized, "larger than 1 MB"), (too_many, "more than 128 connections")] {
        let grader = Listening::start(&[]);
        grader.list_tools("/mcp", LIST);
        exceed(&grader);
        let (code, report, _) = grader.finish();
        assert!(code == Some(2) && report["problem"].as_str().unwrap().contains(words), "{report:#}");
    }
}

#[test]
fn a_command_that_sends_nothing_gets_no_verdict() {
    let output = mcp_migrate(&["grade-client", "--fail-on", "never", "--", "sh", "-c", "echo got $0; exit 3"]).exits(2);
    assert_eq!(output.stdout, "");
    for words in ["exited with status 3 without sending a request", "got http://127.0.0.1:"] {
        assert!(output.stderr.contains(words), "{}", output.stderr);
    }
    let stuck = mcp_migrate(&["grade-client", "--timeout", "100ms", "--", "sh", "-c", "sleep 600"]).exits(2);
    assert!(stuck.stderr.contains("still running after 100ms"), "{}", stuck.stderr);
}

#[test]
fn bad_usage_says_what_to_do() {
    for (args, words) in [
        (&["--stdio"][..], "needs --output FILE"),
        (&["--stdio", "--scenario", "invalid-tools"], "only over http"),
        (&["--", "no-such-client"], "`no-such-client` was not found"),
        (&[], "--listen"),
    ] {
        let output = mcp_migrate(&[&["grade-client"], args].concat()).exits(2);
        assert!(output.stderr.contains(words), "{}", output.stderr);
    }
}

#[test]
fn on_stdio_only_the_protocol_goes_to_stdout_and_a_cancelled_call_is_not_answered() {
    let folder = Project::new(&[]);
    let mut grader = binary();
    grader.args(["grade-client", "--stdio", "--format", "json", "-o", "report.json"]).current_dir(folder.root());
    let mut grader = grader.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let slow = |id, delay| request(id, "tools/call", json!({"name": "slow", "arguments": {"milliseconds": delay}}));
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    let mut stdin = grader.stdin.take().unwrap();
    stdin.write_all(format!("{}\r\n{cancel}\n\n{}\n", slow(1, 300), slow(2, 301)).as_bytes()).unwrap();

    let mut ids = BufReader::new(grader.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()["id"].as_u64());
    assert_eq!(ids.next(), Some(Some(2)));
    assert!(folder.read("report.json").contains("\"incomplete\""));
    drop(stdin);
    assert_eq!((ids.next(), grader.wait().unwrap().code()), (None, Some(0)));
    let report = serde_json::from_str(&folder.read("report.json")).unwrap();
    assert!(rules_that("pass", &report).contains(&"client-cancel-progress"));
}

#[test]
fn the_graders_own_server_is_ready_with_no_must_finding() {
    let (grader, folder) = (Listening::start(&[]), Project::new(&[]));
    let calls = ["round_trip", "round_trip_without_state", "offer_link", "slow"]
        .map(|name| json!({"method": "tools/call", "params": {"name": name, "arguments": {}}}).to_string());
    folder.write("calls.jsonl", calls.join("\n"));
    let analyze = "analyze --gate must --timeout 60s --allow-resource-read --allow-mutating-probes --calls calls.jsonl";
    let url = format!("http://{}/mcp", grader.address);
    let stdio = ["--", env!("CARGO_BIN_EXE_mcp-migrate"), "grade-client", "--stdio", "--output", "report.jsonl"];
    for target in [&["--url", &url][..], &stdio] {
        let args: Vec<_> = analyze.split(' ').chain(target.iter().copied()).collect();
        let output = folder.mcp_migrate(&args).exits(0);
        assert!(output.findings().iter().all(|finding| finding["level"] != "must"), "{}", output.stdout);
    }
}

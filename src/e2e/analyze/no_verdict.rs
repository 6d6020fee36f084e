//! Servers that hang, crash, flood or turn us away: exit 2, the cause, and nothing left running.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::{Over, PATIENT, analyze, analyzing, mock, outcome};
use crate::support::run::{Output, command, mcp_migrate, run};
use crate::support::server::{Server, free_port};
use crate::support::toolchain::require;

#[track_caller]
fn assert_no_verdict(output: Output, verdict: &str, cause: &str) -> Output {
    let output = output.exits(2);
    let report = output.json();
    assert_eq!(report["verdict"], verdict, "{}", output.stderr);
    assert!(report["problem"].as_str().unwrap().contains(cause) && output.stderr.contains(cause), "{}", output.stderr);
    output
}

fn start_mock(flaw: &str, env: &[(&str, &str)]) -> Server {
    let words = mock(flaw);
    Server::start(|port| {
        let mut server = command(&words[0], &[]);
        server.args(&words[1..]).arg(port).envs(env.iter().copied());
        server
    })
}

#[test]
fn each_way_of_not_answering_is_named_and_no_flag_makes_it_a_pass() {
    require!("python3");
    for (flaw, over, verdict, cause) in [
        ("crashes", Over::Stdio, "unreachable", "exited with status 3"),
        ("crashes-later", Over::Stdio, "incomplete", "exited with status 3"),
        ("crashes-later", Over::Http, "incomplete", "was lost"),
        ("endless-pages", Over::Stdio, "incomplete", "more than 200 pages"),
        ("flood", Over::Stdio, "incomplete", "more than 8 MB"),
        ("flood", Over::Http, "incomplete", "more than 8 MB"),
        ("unauthorized", Over::Http, "incomplete", "--token"),
        ("rate-limited", Over::Http, "incomplete", "HTTP 429"),
        ("not-found", Over::Http, "unreachable", "Check the URL's path"),
    ] {
        let output = assert_no_verdict(analyze(&mock(flaw), over, &["--fail-on", "never"]), verdict, cause);
        assert_ne!(outcome(&output.json(), "result-type-required")["outcome"], "pass", "{flaw}");
    }
}

#[test]
fn silence_ends_at_the_timeout() {
    require!("python3");
    for (flaw, over) in [("hangs", Over::Stdio), ("hangs", Over::Http), ("endless-stream", Over::Http)] {
        assert_no_verdict(
            analyze(&mock(flaw), over, &["--timeout", "500ms"]),
            "unreachable",
            "nothing came within 500ms",
        );
    }
    assert_no_verdict(analyze(&mock("hangs-later"), Over::Http, &["--timeout", "3s"]), "incomplete", "--timeout");
}

#[test]
fn an_old_server_that_ignores_discovery_is_legacy_and_a_slow_start_is_not() {
    require!("python3");
    let ignoring = run(&mut analyzing(&mock("legacy-ignores-discover"), Over::Stdio, &["--format", "json"]));
    assert_eq!(ignoring.exits(1).json()["era"], "legacy");

    let folder = tempfile::tempdir().unwrap();
    let script = format!("mkdir {}/installed 2>/dev/null && sleep 4; exec \"$@\"", folder.path().display());
    let slow = [vec!["sh".into(), "-c".into(), script, "sh".into()], mock("dual")].concat();
    let output = analyze(&slow, Over::Stdio, &[]).exits(0);
    assert_eq!((output.json()["era"].as_str(), output.rules()), (Some("dual"), vec![]));
}

#[test]
fn a_subscription_that_blocks_a_stdio_server_is_a_finding_and_not_a_loss() {
    require!("python3");
    assert_eq!(
        analyze(&mock("listen-blocks"), Over::Stdio, &["--timeout", "5s"]).exits(0).rules(),
        ["subscriptions-listen"]
    );
}

#[test]
fn a_dead_servers_last_words_go_to_stderr_only() {
    require!("python3");
    let output = analyze(&mock("crashes"), Over::Stdio, &[]);
    assert!(output.stderr.contains("| mock: out of luck") && !output.stdout.contains("out of luck"));
    assert_no_verdict(analyze(&["no-such-program".into()], Over::Stdio, &[]), "unreachable", "was not found");
}

#[test]
fn an_http_command_must_be_the_one_that_listens() {
    require!("python3");
    let failing = ["sh", "-c", "echo no database; exit 4"].map(String::from);
    let output = assert_no_verdict(analyze(&failing, Over::Http, &[]), "unreachable", "status 4 before it listened");
    assert!(output.stderr.contains("| no database"));

    let other = start_mock("none", &[]);
    let taken = mcp_migrate(&["analyze", "--format", "json", "--url", &other.url("/mcp"), "--", "true"]);
    assert_no_verdict(taken, "unreachable", "already listens");

    let closed = format!("http://127.0.0.1:{}/mcp", free_port());
    assert_no_verdict(
        mcp_migrate(&["analyze", "--format", "json", "--url", &closed]),
        "unreachable",
        "could not connect",
    );
}

#[test]
fn a_redirect_is_followed_only_within_the_origin() {
    require!("python3");
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let elsewhere = start_mock("none", &[("MOCK_LOG", log.to_str().unwrap())]);
    let server = start_mock("none", &[("MOCK_AWAY", &elsewhere.url("/mcp"))]);
    let at = |path| mcp_migrate(&[&["analyze", "--format", "json", "--url", &server.url(path)], &PATIENT[..]].concat());
    at("/moved").exits(0);
    assert_no_verdict(at("/away"), "unreachable", &format!("redirects to {}", elsewhere.url("/mcp")));
    assert!(!log.exists());
}

/// The server's command, after starting a child that ignores SIGTERM and appends its id to `ids`.
fn with_stubborn_child(ids: &Path, launcher: &str, flaw: &str) -> Vec<String> {
    let script = format!("(trap '' TERM; exec {launcher} sleep 600) & echo $! $$ >> {}; exec \"$@\"", ids.display());
    [vec!["sh".into(), "-c".into(), script, "sh".into()], mock(flaw)].concat()
}

/// A zombie has died, and only waits for its parent to notice.
fn assert_all_die(ids: &Path) {
    for id in std::fs::read_to_string(ids).unwrap().split_whitespace() {
        let is_dead = || {
            let state = run(&mut command("ps", &["-o", "stat=", "-p", id])).stdout;
            state.trim().is_empty() || state.trim().starts_with('Z')
        };
        assert!(eventually(is_dead), "process {id} outlived the run");
    }
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        condition()
    })
}

#[test]
fn no_process_outlives_a_run() {
    require!("python3", "ps");
    let folder = tempfile::tempdir().unwrap();
    let ids = folder.path().join("ids");
    let detached = if cfg!(target_os = "linux") { "setsid" } else { "" };
    for (launcher, over) in [("", Over::Stdio), ("", Over::Http), (detached, Over::Stdio)] {
        analyze(&with_stubborn_child(&ids, launcher, "none"), over, &[]).exits(0);
    }
    assert_all_die(&ids);
}

#[test]
fn no_process_outlives_ctrl_c() {
    require!("python3", "ps");
    let folder = tempfile::tempdir().unwrap();
    let ids = folder.path().join("ids");
    let mut analyze = analyzing(&with_stubborn_child(&ids, "", "hangs"), Over::Stdio, &PATIENT);
    let mut child = analyze.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| std::fs::read_to_string(&ids).is_ok_and(|text| text.ends_with('\n'))));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert_all_die(&ids);
}

#[test]
fn only_one_copy_of_a_stdio_server_runs_at_a_time() {
    require!("python3", "flock");
    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("lock").display().to_string();
    let locking = [vec!["flock".into(), "--nonblock".into(), lock], mock("dual")].concat();
    assert_eq!(analyze(&locking, Over::Stdio, &[]).exits(0).json()["era"], "dual");
}

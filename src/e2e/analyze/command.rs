//! The flags of `analyze`, what it is allowed to send, and what it must never print.

use std::fs;

use super::{Over, PATIENT, analyze, analyzing, fixture, found, mock, outcome};
use crate::support::run::{command, mcp_migrate, run};
use crate::support::server::free_port;
use crate::support::toolchain::require;

/// The methods that the mock received, one a line, and the report.
fn requests(flags: &[&str]) -> (String, serde_json::Value) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let setting = format!("MOCK_LOG={}", log.path().display());
    let output = analyze(&mock("none"), Over::Http, &[flags, &["--env", &setting]].concat()).exits(0);
    (fs::read_to_string(log.path()).unwrap(), output.json())
}

#[test]
fn nothing_is_called_or_read_without_its_flag_and_the_report_names_the_flag() {
    require!("python3");
    let (log, report) = requests(&["--calls", &fixture("mock/calls.jsonl")]);
    assert!(!log.contains("tools/call") && !log.contains("resources/read"), "{log}");
    assert!(log.lines().count() < 70, "{} requests", log.lines().count());
    assert_eq!(outcome(&report, "resource-not-found-code")["reason"], "needs --allow-resource-read");
    assert_eq!(outcome(&report, "mrtr-input-required")["outcome"], "skipped");

    let (log, _) = requests(&["--allow-resource-read"]);
    assert!(!log.contains("tools/call") && log.contains("resources/read"), "{log}");
    let (log, _) = requests(&["--allow-mutating-probes"]);
    assert!(log.contains("tools/call") && !log.contains("resources/read"), "{log}");
}

#[test]
fn a_skipped_rule_sends_no_probe() {
    require!("python3");
    assert!(requests(&[]).0.contains(" ping "));
    assert!(!requests(&["--skip", "MCP006"]).0.contains(" ping "));
}

#[test]
fn leaving_out_the_cause_does_not_make_a_legacy_server_pass() {
    require!("python3");
    let output = analyze(&mock("legacy"), Over::Stdio, &["--skip", "server-discover-required"]).exits(2);
    assert!(output.stderr.contains("does not speak 2026-07-28"));
}

#[test]
fn a_pipe_gets_one_finding_a_line_and_the_verdict_goes_to_stderr() {
    require!("python3");
    let clean = run(&mut analyzing(&mock("dual"), Over::Stdio, &PATIENT)).exits(0);
    assert!(clean.stdout.is_empty() && clean.stderr.contains("READY for 2026-07-28. Era: dual"), "{clean:?}");

    let line = shlex::try_join(mock("legacy").iter().map(String::as_str)).unwrap();
    let legacy = mcp_migrate(&["analyze", "--transport", "stdio", "--server-command", &line]).exits(1);
    let [finding] = &legacy.findings()[..] else { panic!("{legacy:?}") };
    assert_eq!((&finding["severity"], &finding["owner"]), (&"breaking".into(), &"sdk".into()));
    assert!(finding["remediation"].as_str().unwrap().contains("not enough on TypeScript"));
    assert!(legacy.stderr.contains("NOT READY") && legacy.stderr.contains("Era: legacy"));
}

#[test]
fn no_secret_or_escape_is_printed_in_any_format() {
    require!("python3");
    let secrets = ["--token=tok-0a1b2c", "--header=X-Key: key-3d4e5f", "--env=DB_URL=db-6a7b8c"];
    for (format, over) in [("json", Over::Http), ("text", Over::Http), ("markdown", Over::Stdio)] {
        let given = if over == Over::Http { &secrets[..] } else { &secrets[2..] };
        let flags = [given, &PATIENT, &["--verbose", "--format", format]].concat();
        let output = run(&mut analyzing(&mock("leaks"), over, &flags));
        let shown = output.stdout + &output.stderr;
        assert!(shown.contains("using") && shown.contains("[redacted]"), "{shown}");
        assert!(["0a1b2c", "3d4e5f", "6a7b8c", "\x1b"].iter().all(|secret| !shown.contains(secret)), "{shown}");
    }
}

#[test]
fn stray_output_is_quoted_on_stderr_and_kept_out_of_the_report() {
    require!("python3");
    let output = analyze(&mock("banner"), Over::Stdio, &[]);
    assert!(output.stderr.contains("| mock server started") && !output.stdout.contains("mock server started"));
}

#[test]
fn https_needs_a_trusted_certificate() {
    require!("python3", "openssl");
    let folder = tempfile::tempdir().unwrap();
    let [certificate, key] = ["certificate.pem", "key.pem"].map(|name| folder.path().join(name).display().to_string());
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=mock \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    run(command("openssl", &[]).args(request.split_whitespace()).args(["-out", &certificate, "-keyout", &key]))
        .exits(0);
    let over_tls = |flaw: &str, flags: &[&str]| {
        let port = free_port().to_string();
        let server = [mock(flaw), vec![port.clone(), certificate.clone(), key.clone()]].concat();
        let url = format!("--url=https://127.0.0.1:{port}/mcp");
        analyze(&server, Over::Stdio, &[flags, &[&url]].concat())
    };
    assert!(over_tls("none", &[]).exits(2).stderr.contains("--ca-cert"));
    assert_eq!(found(&over_tls("none", &["--ca-cert", &certificate]).exits(0)), "");
    assert_eq!(found(&over_tls("none", &["--ca-cert", &certificate, "--only", "tls-posture"])), "tls-posture");
    let strict = over_tls("dual", &["--ca-cert", &certificate, "--only", "tls-posture"]).json();
    assert_eq!(outcome(&strict, "tls-posture")["outcome"], "pass");
}

#[test]
fn bad_usage_says_what_to_do() {
    for (flags, advice) in [
        (&[][..], "--url http://localhost:3000/mcp"),
        (&["--url", "localhost:3000"], "http:// or https://"),
        (&["--transport", "http", "--", "node"], "needs --url"),
        (&["--token", "t", "--", "node"], "--env"),
        (&["--timeout", "3", "--", "node"], "takes a unit"),
        (&["--stdio", "cd a && node"], "without a shell"),
        (&["--calls", "missing.jsonl", "--", "node"], "missing.jsonl"),
        (&["--spec-target", "2025-11-25", "--", "node"], "2026-07-28"),
    ] {
        let output = mcp_migrate(&[&["analyze", "--no-config"], flags].concat()).exits(2);
        assert!(output.stdout.is_empty() && output.stderr.contains(advice), "{output:?}");
    }
}

#[test]
fn a_server_s_own_certificate_is_trusted_only_when_it_is_the_one_given() {
    require!("python3", "openssl");
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, kind: &str| format!("{}/{name}.{kind}", folder.path().display());
    for (name, host) in [("plain", None), ("named", Some("IP:127.0.0.1")), ("misnamed", Some("DNS:other.invalid"))] {
        let mut request =
            command("openssl", &["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]);
        request.args(host.iter().flat_map(|host| ["-addext".to_owned(), format!("subjectAltName={host}")]));
        run(request.args(["-out", &file(name, "pem"), "-keyout", &file(name, "key")])).exits(0);
    }
    for (served, given, code) in
        [("plain", "plain", 0), ("named", "named", 0), ("named", "plain", 2), ("misnamed", "misnamed", 2)]
    {
        let port = free_port().to_string();
        let server = [mock("none"), vec![port.clone(), file(served, "pem"), file(served, "key")]].concat();
        let url = format!("https://127.0.0.1:{port}/mcp");
        let output = analyze(&server, Over::Stdio, &["--url", &url, "--ca-cert", &file(given, "pem")]).exits(code);
        assert_eq!(output.stderr.contains("TLS handshake failed"), code == 2, "{}", output.stderr);
    }
}

#[test]
fn a_usage_error_does_not_repeat_a_secret() {
    let output = mcp_migrate(&["analyze", "https://ann:swordfish@mcp.invalid/mcp"]).exits(2);
    assert!(output.stderr.contains("unexpected argument") && !output.stderr.contains("swordfish"), "{}", output.stderr);
}

//! `--fail-on`, `--gate`, `--only` and `--skip`.

use super::{OLD_CODE, against_mock, assert_has, partial_project};
use crate::support::project::Project;
use crate::support::toolchain::require;

#[test]
fn the_gate_sets_the_exit_code_and_never_the_verdict() {
    require!("python3");
    let project = Project::new(&[]);
    for (mode, flag, code, verdict) in [
        ("no-result-type", "--fail-on=error", 1, "not-ready"),
        ("no-result-type", "--fail-on=never", 0, "not-ready"),
        ("logging", "--fail-on=breaking", 0, "ready"),
        ("logging", "--fail-on=deprecated", 1, "ready"),
        ("ping", "--fail-on=deprecated", 0, "ready"),
        ("ping", "--fail-on=warning", 1, "ready"),
        ("version-error-without-data", "--gate=must", 1, "ready"),
    ] {
        assert_eq!(
            against_mock(&project, &["analyze", "--format=json", flag], mode).exits(code).json()["verdict"],
            verdict
        );
    }
    project.mcp_migrate(&["analyze", "--fail-on=never", "--", "./no-such-server"]).exits(2);
}

#[test]
fn patch_check_obeys_the_gate() {
    let project = partial_project();
    project.mcp_migrate(&["patch", "--check", "--fail-on=never"]).exits(0);
    project.mcp_migrate(&["patch", "--write"]).exits(1);
    let manual = "--skip=request-scoped-server-requests-only";
    assert_has(&project.mcp_migrate(&["patch", "--check", manual]).exits(0).stderr, "1 rule skipped on request");
    project.mcp_migrate(&["patch", "--check", manual, "--fail-on=deprecated"]).exits(1);
}

#[test]
fn a_choice_that_would_check_nothing_is_named() {
    let project = Project::new(&[("a.py", OLD_CODE)]);
    for (flags, named) in [
        (&["--only=resource-not-fond-code"][..], "did you mean `resource-not-found-code`?"),
        (&["--only=MCP011", "--skip=resource-not-found-code"], "leaves none"),
    ] {
        assert_has(&project.patch(flags).exits(2).stderr, named);
    }
    assert_has(&project.patch(&["--only=ping-removed"]).stderr, "so it checked nothing");
}

#[test]
fn a_retired_rule_runs_only_on_request() {
    require!("python3");
    let ran = |flags: &[&str]| {
        let arguments = [&["analyze", "--format=json", "--only=initialize-text-heuristic"], flags].concat();
        against_mock(&Project::new(&[]), &arguments, "none").exits(0).json()["rules"][0]["id"].take()
    };
    assert_eq!(ran(&[]), "initialize-handshake-removed");
    assert_eq!(ran(&["--include-deprecated-rules"]), "initialize-text-heuristic");
}

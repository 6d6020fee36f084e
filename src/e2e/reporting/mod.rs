//! What a team meets in CI: formats, the gate, configuration, many servers, planning and the catalog.

mod action;
mod adoption;
mod browser;
mod catalog;
mod formats;
mod gate;
mod planning;
mod schemas;
mod secrets;
mod servers;

use crate::support::project::Project;
use crate::support::run::Output;
use crate::support::testdata;

/// Source with no SDK that needs one edit, on line 3.
const OLD_CODE: &str = "def answer(method):\n    if method == \"resources/read\":\n        return {\"code\": -32002, \"message\": \"Resource not found\"}\n";

/// A stdio server on the old TypeScript SDK. `patch` moves it, and leaves the call for roots to a person.
fn partial_project() -> Project {
    Project::from_testdata("reports/project")
}

fn mock() -> String {
    testdata("analyze/mock/server.py").display().to_string()
}

/// Runs `arguments` in `project`, against the mock server with one of its flaws.
fn against_mock(project: &Project, arguments: &[&str], flaw: &str) -> Output {
    project.mcp_migrate(&[arguments, &["--", "python3", &mock(), flaw]].concat())
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no `{wanted}` in:\n{text}");
}

//! Files saved by a release open in every later one. The samples in `testdata/formats/` are never regenerated.

use std::fs;

use crate::support::project::Project;
use crate::support::testdata;
use crate::support::toolchain::require;

fn sample(name: &str) -> String {
    fs::read_to_string(testdata("formats").join(name)).unwrap()
}

#[test]
fn a_version_1_configuration_applies() {
    require!("python3");
    let project = Project::from_testdata("analyze/mock");
    project.write("mcp-migrate.toml", sample("config-v1.toml"));
    project.write("known.json", sample("baseline-v1.json"));
    let report = project.mcp_migrate(&["analyze", "--target", "local", "--format", "json"]).exits(0).json();
    let skipped = report["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == "stdio-exits-on-eof");
    assert_eq!(skipped.unwrap()["outcome"], "skipped");
}

#[test]
fn a_version_1_baseline_still_accepts_its_finding() {
    let code = fs::read_to_string(testdata("error-codes/py-unique-enum-collision/before.py")).unwrap();
    let project = Project::new(&[("codes.py", &code), ("known.json", &sample("baseline-v1.json"))]);
    project.patch(&["--check", "--only", "resource-not-found-code"]).exits(1);
    project.patch(&["--check", "--only", "resource-not-found-code", "--baseline", "known.json"]).exits(0);
}

#[test]
fn a_version_1_snapshot_is_compared() {
    require!("python3");
    let project = Project::from_testdata("analyze/mock");
    let compare = ["analyze", "--format", "json", "--snapshot", "saved.json", "--", "python3", "server.py", "none"];
    project.write("saved.json", sample("snapshot-v1.json"));
    assert_eq!(project.mcp_migrate(&compare).exits(0).json()["comparison"]["verdict"], "same");
    project.write("saved.json", sample("snapshot-v1.json").replace("\"string\"", "\"integer\""));
    assert_eq!(project.mcp_migrate(&compare).exits(1).json()["comparison"]["verdict"], "different");
}

//! `verify`, and the snapshots of `analyze`, on the real SDKs.

mod command;
mod flags;
mod guide;
mod links;
mod regressions;
mod snapshots;
mod toolchains;
mod transports;
mod write;

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::project::Project;
use crate::support::run::{Output, binary};
use crate::support::{sdk, testdata};

/// `verify` in the project's folder, with a JSON report and time for a busy machine. Add flags, `--` and the command.
fn verify(project: &Project) -> Command {
    let mut command = binary();
    command.current_dir(project.root()).args(["verify", "--format", "json", "--timeout", "3m"]);
    command
}

fn calls() -> String {
    testdata("verify/calls.jsonl").display().to_string()
}

/// An `--install` command that links whichever cached SDK the copy's manifest names.
fn link_node_sdk() -> String {
    let [old, new] =
        [sdk::NODE_LEGACY, sdk::NODE_MODERN].map(|packages| sdk::node_modules(packages).display().to_string());
    format!(
        "if grep -q protocol/sdk package.json; then ln -s '{old}' node_modules; else ln -s '{new}' node_modules; fi"
    )
}

/// The rules of the differences found, each once.
fn differences(output: &Output) -> BTreeSet<String> {
    let report = output.json();
    let found = report["comparison"]["differences"].as_array().unwrap();
    found.iter().map(|difference| difference["rule"].as_str().unwrap().to_owned()).collect()
}

fn rules<const N: usize>(ids: [&str; N]) -> BTreeSet<String> {
    ids.map(str::to_owned).into()
}

//! Several formats from one run, and where each goes.

use serde_json::Value;

use super::{OLD_CODE, against_mock, assert_has, partial_project};
use crate::support::project::{Project, Tree};
use crate::support::run::{binary, run};
use crate::support::toolchain::require;

fn sarif_results(text: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(text).unwrap()["runs"][0]["results"].as_array().unwrap().clone()
}

fn uri(result: &Value) -> &Value {
    &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
}

#[test]
fn every_report_is_written_before_the_gate_fails() {
    let project = partial_project();
    let formats = ["text", "json", "jsonl", "markdown", "sarif", "html"];
    let emits = formats.map(|format| format!("--emit={format}:out/report.{format}"));
    let arguments: Vec<&str> = ["patch", "--check"].into_iter().chain(emits.iter().map(String::as_str)).collect();
    let output = project.mcp_migrate(&arguments).exits(1);
    assert!(output.stdout.starts_with("--- "), "{}", output.stdout);
    assert_has(&output.stderr, "server.server.listRoots()");
    assert_has(&output.stderr, "checks ran");
    for format in formats {
        assert_has(&project.read(&format!("out/report.{format}")), "roots-deprecated");
    }
}

#[test]
fn a_file_that_cannot_be_written_costs_no_other() {
    let project = Project::new(&[("a.py", OLD_CODE)]);
    let output = project.mcp_migrate(&["patch", "--emit=json:a.py/r.json", "--emit=html:r.html"]).exits(2);
    assert_has(&output.stderr, "cannot write a.py/r.json");
    assert_has(&output.stdout, "-32602");
    assert_has(&project.read("r.html"), "-32602");
}

#[test]
fn a_mistaken_destination_stops_the_run_before_it_writes() {
    let project = Project::new(&[("a.py", OLD_CODE)]);
    for (flags, named) in [
        (&["--emit=pdf:r.pdf"][..], "use one of jsonl"),
        (&["--emit=r.html"], "such as sarif:report.sarif"),
        (&["--emit=html:r", "--output=./r"], "two reports"),
    ] {
        assert_has(&project.mcp_migrate(&[&["patch", "--write"], flags].concat()).exits(2).stderr, named);
    }
    assert_has(&project.mcp_migrate(&["plan", "--format=diff"]).exits(2).stderr, "only `patch`");
    assert_eq!(project.read("a.py"), OLD_CODE);
}

#[test]
fn colour_needs_a_terminal_or_a_flag() {
    let project = Project::new(&[("a.py", OLD_CODE)]);
    let is_coloured = |flags: &[&str], forced: &str| {
        let mut command = binary();
        command.arg("patch").args(flags).env("CLICOLOR_FORCE", forced).env_remove("NO_COLOR");
        run(command.current_dir(project.root())).stdout.contains('\u{1b}')
    };
    assert!(is_coloured(&["--color=always"], "") && is_coloured(&["--format=text"], "1"));
    assert!(!is_coloured(&["--format=text"], "") && !is_coloured(&["--format=text", "--no-color"], "1"));
    assert!(!is_coloured(&[], "1"), "a diff in a pipe must stay one that git can apply");
}

#[test]
fn sarif_paths_start_at_the_repository() {
    require!("python3");
    let project = Project::new(&[(".git/HEAD", ""), ("app/a.py", OLD_CODE), ("app/go.mod", "module app\n")]);
    let in_app = |arguments: &[&str]| run(binary().args(arguments).current_dir(project.path("app"))).stdout;
    assert_eq!(uri(&sarif_results(&in_app(&["patch", "--format=sarif"]))[0]), "app/a.py");
    let live = in_app(&["analyze", "--format=sarif", "--", "python3", &super::mock(), "no-result-type"]);
    assert_eq!(uri(&sarif_results(&live)[0]), "app/go.mod");
    let anchored =
        against_mock(&project, &["analyze", "--format=sarif", "--sarif-anchor=./app/a.py"], "no-result-type");
    assert_eq!(uri(&sarif_results(&anchored.exits(1).stdout)[0]), "app/a.py");
}

#[test]
fn the_sarif_fixes_together_are_the_patch() {
    let project = partial_project();
    let results = sarif_results(&project.mcp_migrate(&["patch", "--format=sarif"]).exits(0).stdout);
    let changes = results.iter().filter_map(|result| result["fixes"][0]["artifactChanges"].as_array()).flatten();
    let mut replacements = Vec::new();
    for change in changes {
        let path = change["artifactLocation"]["uri"].as_str().unwrap();
        replacements.extend(change["replacements"].as_array().unwrap().iter().map(|replacement| (path, replacement)));
    }
    let mut tree = project.tree();
    replacements.sort_by_key(|(_, replacement)| position(replacement, "start"));
    for (path, replacement) in replacements.into_iter().rev() {
        replace(&mut tree, path, replacement);
    }
    project.mcp_migrate(&["patch", "--write"]).exits(1);
    assert_eq!(tree, project.tree());
}

fn position(replacement: &Value, end: &str) -> [usize; 2] {
    ["Line", "Column"].map(|unit| replacement["deletedRegion"][format!("{end}{unit}")].as_u64().unwrap() as usize - 1)
}

fn replace(tree: &mut Tree, path: &str, replacement: &Value) {
    let mut text = String::from_utf8(tree.remove(path).unwrap_or_default()).unwrap();
    let [start, end] = ["start", "end"].map(|end| {
        let [line, column] = position(replacement, end);
        let line_start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        line_start + text[line_start..].chars().take(column).map(char::len_utf8).sum::<usize>()
    });
    text.replace_range(start..end, replacement["insertedContent"]["text"].as_str().unwrap());
    tree.insert(path.to_owned(), text.into_bytes());
}

//! Checks `patch` against the cases in `testdata/patch/<sdk>/<case>/`.
//!
//! | Entry | Holds |
//! |---|---|
//! | `before/` | the project |
//! | `after/` | only the files that change or are new; absent when none do |
//! | `flags` | optional: further arguments for `patch` |
//! | `report` | optional: each package's status and each finding's place and rule |
//!
//! With `UPDATE_FIXTURES=1`, `after/` and an existing `report` are rewritten instead of checked.
//! `FIXTURE=text` runs only the cases whose name contains that text.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::project::{Project, Tree, read_tree, write_tree};
use super::run::{Output, run};
use super::testdata;

type Check<T = ()> = Result<T, String>;

/// Checks every case of one SDK, and reports all that fail.
pub(crate) fn check_all(sdk: &str) {
    let folder = testdata("patch").join(sdk);
    let entries = fs::read_dir(&folder).expect("a folder of cases");
    let mut cases: Vec<_> = entries.map(|entry| entry.expect("a case").path()).collect();
    cases.retain(|case| case.is_dir());
    assert!(!cases.is_empty(), "{} has no cases", folder.display());
    cases.sort();

    let wanted = std::env::var("FIXTURE").unwrap_or_default();
    let faults: Vec<String> = cases
        .iter()
        .filter(|case| case.file_name().is_some_and(|name| name.to_string_lossy().contains(&wanted)))
        .filter_map(|case| check(case).err().map(|fault| format!("{}: {fault}", case.display())))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn check(case: &Path) -> Check {
    let before = read_tree(&case.join("before"));
    let flags = fs::read_to_string(case.join("flags")).unwrap_or_default();
    let flags: Vec<&str> = flags.split_whitespace().collect();

    let (result, report) = patched(&before, &flags)?;
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        update(case, &before, &result, &report);
    }
    let mut expected = before.clone();
    if case.join("after").exists() {
        expected.extend(read_tree(&case.join("after")));
    }
    same("the result is not after/ (UPDATE_FIXTURES=1 accepts it)", &expected, &result)?;
    if let Ok(expected) = fs::read_to_string(case.join("report"))
        && expected != report
    {
        return Err(format!("the report changed\n{}", difference("report", &expected, &report)));
    }

    // Only LF files have a CRLF twin to compare with.
    if before.values().all(|bytes| !bytes.contains(&b'\r')) {
        let (mut crlf_result, _) = patched(&with_crlf(&before), &flags)?;
        let new_files: Tree = crlf_result.extract_if(.., |path, _| !before.contains_key(path)).collect();
        crlf_result.extend(with_crlf(&new_files));
        same("a CRLF copy gives another result", &with_crlf(&result), &crlf_result)?;
    }
    Ok(())
}

/// Patches a copy, checking what holds for every project. Returns its files and its report.
fn patched(before: &Tree, flags: &[&str]) -> Check<(Tree, String)> {
    let project = Project::from_tree(before);
    let dry_run = project.mcp_migrate(&[&["patch", "--path", "."], flags].concat());
    let dry_run = exited(dry_run, &[0])?;
    same("the dry run wrote", before, &project.tree())?;

    let write = [flags, &["--write"]].concat();
    let report = exited(project.patch(&write), &[0, 1])?.json();
    let result = project.tree();
    same("the diff and --write differ", &result, &applied(before, &dry_run.stdout)?)?;

    exited(project.patch(&write), &[0, 1])?;
    same("a second run changed the tree again", &result, &project.tree())?;
    Ok((result, summary(&report)))
}

fn applied(before: &Tree, diff: &str) -> Check<Tree> {
    let twin = Project::from_tree(before);
    if !diff.is_empty() {
        let file = tempfile::NamedTempFile::new().expect("create a diff file");
        fs::write(&file, diff).expect("write the diff");
        let mut git = twin.command("git", &["-c", "core.autocrlf=false", "apply"]);
        exited(run(git.arg(file.path())), &[0])?;
    }
    Ok(twin.tree())
}

fn exited(output: Output, codes: &[i32]) -> Check<Output> {
    if codes.contains(&output.code) { Ok(output) } else { Err(output.describe()) }
}

fn summary(report: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let mut lines = String::new();
    for package in report["packages"].as_array().into_iter().flatten() {
        let [path, sdk, status] = ["path", "sdk", "status"].map(|field| text(&package[field]));
        let _ = writeln!(lines, "{status} {path} {sdk}");
    }
    for finding in report["findings"].as_array().into_iter().flatten() {
        let (source, rule) = (&finding["source"], text(&finding["rule"]));
        let fixed = if finding["autofix"] == true { " (fixed)" } else { "" };
        let _ = writeln!(lines, "{}:{} {rule}{fixed}", text(&source["ref"]), source["line"]);
    }
    lines
}

fn update(case: &Path, before: &Tree, result: &Tree, report: &str) {
    let mut changed = result.clone();
    changed.retain(|path, bytes| before.get(path) != Some(bytes));
    let _ = fs::remove_dir_all(case.join("after"));
    write_tree(&case.join("after"), &changed);
    if case.join("report").exists() {
        fs::write(case.join("report"), report).expect("write the report");
    }
}

fn with_crlf(tree: &Tree) -> Tree {
    let convert = |bytes: &[u8]| {
        let lines = bytes.split(|&byte| byte == b'\n');
        let lines: Vec<_> = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
        lines.join(&b"\r\n"[..])
    };
    tree.iter().map(|(path, bytes)| (path.clone(), convert(bytes))).collect()
}

fn same(fault: &str, expected: &Tree, actual: &Tree) -> Check {
    let mut paths = expected.keys().chain(actual.keys());
    let Some(path) = paths.find(|&path| expected.get(path) != actual.get(path)) else {
        return Ok(());
    };
    let [expected, actual] = [expected, actual].map(|tree| {
        let bytes = tree.get(path).map(Vec::as_slice).unwrap_or_default();
        String::from_utf8_lossy(bytes).replace('\r', "␍")
    });
    Err(format!("{fault}\n{}", difference(path, &expected, &actual)))
}

fn difference(name: &str, expected: &str, actual: &str) -> String {
    let diff = similar::TextDiff::from_lines(expected, actual);
    diff.unified_diff().header(&format!("expected {name}"), &format!("actual {name}")).to_string()
}

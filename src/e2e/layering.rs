//! Holds the source to the structure that `docs/architecture.md` describes.

use std::path::Path;

use regex::Regex;

use crate::support::project::read_tree;

/// A module may use only modules in the rows above its own.
const ROWS: &[&[&str]] = &[
    &["protocol", "edit"],
    &["finding"],
    &["transcript", "process", "syntax"],
    &["transport", "manifest"],
    &["workspace"],
    &["lang"],
    &["analyze", "patch", "grade"],
    &["snapshot"],
    &["verify"],
    &["catalog"],
    &["planning"],
    &["report", "config"],
    &["cli"],
];

/// These touch no file, socket, process or clock.
const PURE: &[&str] = &[
    "protocol/",
    "edit/",
    "finding/",
    "transcript/",
    "manifest/",
    "lang/",
    "analyze/rules/",
    "grade/rules/",
    "grade/server/",
    "report/",
];

const MAX_LINES: usize = 420;

/// Each Rust file of the library, with its tests cut off.
fn library_source() -> Vec<(String, String)> {
    let files = read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let is_library = |path: &str| path.ends_with(".rs") && !path.starts_with("e2e/") && !path.contains("tests");
    let without_tests = |text: String| text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
    files
        .into_iter()
        .filter(|(path, _)| is_library(path))
        .map(|(path, bytes)| (path, without_tests(String::from_utf8(bytes).unwrap())))
        .collect()
}

#[test]
fn modules_use_only_those_above_them() {
    let row = |module: &str| {
        ROWS.iter().position(|row| row.contains(&module)).unwrap_or_else(|| panic!("`{module}` has no row"))
    };
    let used = Regex::new(r"\bcrate::(\w+)|(?m)^use crate::\{([^;]*)\};").unwrap();
    let mut faults = Vec::new();
    for (path, text) in library_source() {
        let Some((module, _)) = path.split_once('/') else { continue };
        for found in used.captures_iter(&text) {
            for other in found.get(1).or(found.get(2)).unwrap().as_str().split(',').map(str::trim) {
                if other != module && row(other) >= row(module) {
                    faults.push(format!("{path} uses {other}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn pure_modules_do_no_input_or_output() {
    let effect =
        Regex::new(r"std::(fs|process|env)\b|\b(tokio|reqwest)::|Tcp(Stream|Listener)|(Instant|SystemTime)::now")
            .unwrap();
    let pure = library_source().into_iter().filter(|(path, _)| PURE.iter().any(|folder| path.starts_with(folder)));
    let faults: Vec<_> =
        pure.filter_map(|(path, text)| Some(format!("{path}: {}", effect.find(&text)?.as_str()))).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_file_outgrows_one_job() {
    let long: Vec<_> = library_source()
        .into_iter()
        .filter(|(_, text)| text.lines().count() > MAX_LINES)
        .map(|(path, _)| path)
        .collect();
    assert!(long.is_empty(), "split these: {long:#?}");
}

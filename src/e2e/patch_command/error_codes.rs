use std::fs;

use crate::support::project::{Project, read_tree};
use crate::support::run::run;
use crate::support::testdata;
use crate::support::toolchain::require;

const ONLY: [&str; 2] = ["--only", "resource-not-found-code,error-code-legacy-range"];

/// Each labelled case as a project of one file, with that file's name and expected bytes.
fn cases() -> impl Iterator<Item = (String, Project, String, Vec<u8>)> {
    let labels = fs::read_to_string(testdata("error-codes/labels.tsv")).unwrap();
    let names: Vec<String> = labels.lines().skip(1).map(|row| row.split('\t').next().unwrap().to_owned()).collect();
    names.into_iter().map(|case| {
        let mut files = read_tree(&testdata("error-codes").join(&case));
        let (before_name, before) = files.pop_last().unwrap();
        let expected = files.pop_first().map_or(before.clone(), |(_, after)| after);
        let name = before_name.replace("before", "code");
        (case, Project::from_tree(&[(name.clone(), before)].into()), name, expected)
    })
}

#[test]
fn each_labelled_case_gets_exactly_its_bytes() {
    for (case, project, name, expected) in cases() {
        for _ in 0..2 {
            project.patch(&[ONLY[0], ONLY[1], "--write"]);
            assert!(project.tree() == [(name.clone(), expected.clone())].into(), "{case}");
        }
    }
}

#[test]
fn what_is_left_alone_is_reported_only_in_mcp_code() {
    let silent = ["comments", "other-numbers", "acp", "jsx-text", "docstring", "a2a", "sdk-helper", "solana"];
    for (case, project, ..) in cases() {
        let findings = project.patch(&ONLY).exits(0).findings();
        assert_eq!(findings.is_empty(), silent.iter().any(|part| case.contains(part)), "{case}: {findings:?}");
        for finding in findings.iter().filter(|finding| finding["autofix"] == false) {
            assert!(finding["message"].as_str().unwrap().contains("left alone: "), "{case}: {finding}");
            assert!(finding["source"]["line"].as_u64().unwrap() > 1, "{case}: {finding}");
        }
    }
}

#[test]
fn the_rewritten_python_still_compiles() {
    require!("python3");
    for (_, project, name, _) in cases().filter(|(case, ..)| case.starts_with("py-")) {
        project.patch(&[ONLY[0], ONLY[1], "--write"]);
        run(&mut project.command("python3", &["-m", "py_compile", &name])).exits(0);
    }
}

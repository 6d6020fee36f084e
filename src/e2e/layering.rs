//! Holds the source to the structure that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::support::project::read_tree;

/// A module may use only modules in the rows above its own.
const ROWS: &[&[&str]] = &[
    &["protocol", "edit"],
    &["finding"],
    &["transcript", "process", "syntax"],
    &["transport", "listener", "manifest"],
    &["workspace"],
    &["lang"],
    &["analyze", "patch", "grade", "bridge"],
    &["snapshot"],
    &["verify"],
    &["catalog"],
    &["planning"],
    &["report", "config"],
    &["cli"],
];

/// The same, for the folders of `patch`.
const PATCH_ROWS: &[&[&str]] = &[
    &["model"],
    &["facts"],
    &["surroundings"],
    &["typescript", "python", "go", "error_codes", "other_sdks", "unknown_sdks"],
    &["handwritten"],
    &["engine"],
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
    "bridge/translate/",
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

/// For each child of a module, such as `patch/go`, the other children that it uses.
fn uses_within(parent: &str) -> BTreeMap<String, BTreeSet<String>> {
    let path_in_code = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^;]*)\};)?").unwrap();
    let child_of = |path: &str| Some(path.strip_prefix(parent)?.strip_prefix('/')?.split('/').next()?.to_owned());
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (file, text) in library_source() {
        let module = file.trim_end_matches(".rs").trim_end_matches("/mod");
        let Some(user) = child_of(module).filter(|name| name != "harness") else { continue };
        let used = uses.entry(user.clone()).or_default();
        for found in path_in_code.captures_iter(&text) {
            for item in found.get(2).map_or("", |list| list.as_str()).split(',') {
                let mut path: Vec<&str> = module.split('/').collect();
                for part in found[1].split("::").chain(item.trim().split("::")) {
                    match part {
                        "crate" => path.clear(),
                        "super" => drop(path.pop()),
                        _ => path.push(part),
                    }
                }
                used.extend(child_of(&path.join("/")).filter(|other| *other != user));
            }
        }
    }
    let children: BTreeSet<String> = uses.keys().cloned().collect();
    uses.values_mut().for_each(|used| used.retain(|name| children.contains(name)));
    uses
}

#[test]
fn the_folders_of_patch_use_only_those_above_them() {
    let row = |name: &str| {
        PATCH_ROWS.iter().position(|row| row.contains(&name)).unwrap_or_else(|| panic!("`{name}` has no row"))
    };
    for (user, used) in uses_within("patch") {
        assert!(used.iter().all(|other| row(other) < row(&user)), "patch/{user} uses {used:?}");
    }
}

#[test]
fn each_language_has_the_same_folders_and_no_import_circle() {
    for language in ["typescript", "python", "go"] {
        let mut uses = uses_within(&format!("patch/{language}"));
        for folder in ["packages", "rewrites", "checks", "compat"] {
            assert!(uses.contains_key(folder), "{language} has no {folder}");
        }
        while let Some(leaf) = uses.iter().find(|(_, used)| used.is_empty()).map(|(name, _)| name.clone()) {
            uses.remove(&leaf);
            uses.values_mut().for_each(|used| _ = used.remove(&leaf));
        }
        assert!(uses.is_empty(), "{language} has a circle among {uses:#?}");
    }
}

/// A misspelt kind or field matches nothing, and so would go unnoticed.
#[test]
fn every_node_kind_and_field_is_in_its_grammar() {
    let names = r#""\w+"(?:\s*\|\s*"\w+")*"#;
    let asks_kind = r"\.(?:is|of_kind|inside|enclosing|nodes|as_field)\(|\.kind\(\)(?: [=!]= |,\s*)";
    let kinds = Regex::new(&format!(r"(?:{asks_kind})({names})")).unwrap();
    let fields = Regex::new(&format!(r"(?:\.fields?\(|\.role\(\)(?: [=!]= |,\s*))({names})")).unwrap();
    let arms = Regex::new(&format!(r"^\s*(?:\| )?({names})(?:$| =>| if )")).unwrap();
    let mut faults = Vec::new();
    for (path, text) in library_source() {
        let grammars: Vec<tree_sitter::Language> = match path.split('/').collect::<Vec<_>>()[..] {
            ["lang" | "patch", "go", ..] => vec![tree_sitter_go::LANGUAGE.into()],
            ["lang" | "patch", "python", ..] => vec![tree_sitter_python::LANGUAGE.into()],
            ["lang" | "patch", "typescript", ..] => {
                vec![tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), tree_sitter_typescript::LANGUAGE_TSX.into()]
            }
            _ => continue,
        };
        let is_kind = |name: &str| {
            grammars.iter().any(|grammar| [true, false].iter().any(|named| grammar.id_for_node_kind(name, *named) != 0))
        };
        let is_field = |name: &str| grammars.iter().any(|grammar| grammar.field_id_for_name(name).is_some());
        let quoted =
            |found: regex::Captures<'_>| found[1].split('"').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
        let in_arms = arms_on_kinds(&text).into_iter().filter_map(|line| arms.captures(line));
        let unknown_kinds = kinds.captures_iter(&text).chain(in_arms).flat_map(quoted).filter(|name| !is_kind(name));
        let unknown_fields = fields.captures_iter(&text).flat_map(quoted).filter(|name| !is_field(name));
        faults.extend(unknown_kinds.chain(unknown_fields).map(|name| format!("{path}: {name}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The lines that start an arm of a `match node.kind()`, which `rustfmt` indents one level further.
fn arms_on_kinds(text: &str) -> Vec<&str> {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<&str> = text.lines().collect();
    let mut arms = Vec::new();
    for (index, head) in
        lines.iter().enumerate().filter(|(_, line)| line.contains("match ") && line.ends_with(".kind() {"))
    {
        let body = lines[index + 1..].iter().take_while(|line| depth(line) > depth(head));
        arms.extend(body.filter(|line| depth(line) == depth(head) + 4));
    }
    arms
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

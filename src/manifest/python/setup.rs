//! setuptools' two files. `setup.py` is never run: only its literal strings are read.

use std::ops::Range;

use super::requirement::{Layout, Requirement, Role, normalize};
use super::requirements_file::without_comment;
use super::{Manifest, Spanned, lines, trimmed};

pub(super) fn read_cfg(text: &str) -> Manifest {
    let mut manifest = Manifest::default();
    let (mut section, mut key) = ("", "");
    for (start, line) in lines(text) {
        let line = without_comment(line).trim_end();
        let mut value = start..start + line.len();
        if line.starts_with('[') {
            (section, key) = (line, "");
            continue;
        }
        if let Some((name, _)) = line.split_once('=').filter(|_| !line.starts_with([' ', '\t'])) {
            key = name.trim();
            value.start += name.len() + 1;
        }
        let value = trimmed(text, value);
        let role = match (section, key) {
            ("[options]", "install_requires") => Role::Runtime,
            ("[options]", "tests_require") => Role::Development,
            ("[options.extras_require]", _) => Role::Extra,
            ("[options]" | "[metadata]", _) if !value.is_empty() => {
                read_setting(text, key, value, &mut manifest);
                continue;
            }
            _ => continue,
        };
        match text[value.clone()].strip_prefix("file:") {
            Some(paths) => manifest.includes.extend(paths.split(',').map(|path| (path.trim().to_owned(), role))),
            None => manifest.requirements.extend(Requirement::parse(text, value, role, Layout::Line)),
        }
    }
    manifest
}

/// Follows which name each bracket was assigned to, so that `keywords=["mcp"]` is not a dependency.
pub(super) fn read_py(text: &str) -> Manifest {
    let mut manifest = Manifest::default();
    // The name last assigned, at the top level and inside each open bracket.
    let mut assigned = vec![""];
    let mut offset = 0;
    while let Some(character) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let length = match character {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => {
                let length = string_length(rest);
                let is_key = rest[length..].trim_start().starts_with(':');
                if length > 2 && !is_key && rest[..length].ends_with(character) {
                    read_string(text, offset..offset + length, &assigned, &mut manifest);
                }
                length
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
                let after = rest[length..].trim_start_matches([' ', '+']);
                if let Some(last) = assigned.last_mut().filter(|_| after.starts_with('=') && !after.starts_with("==")) {
                    *last = &rest[..length];
                }
                length
            }
            _ => {
                match character {
                    '(' | '[' | '{' => assigned.push(""),
                    ')' | ']' | '}' if assigned.len() > 1 => drop(assigned.pop()),
                    '\n' if assigned.len() == 1 => assigned[0] = "",
                    _ => {}
                }
                character.len_utf8()
            }
        };
        offset += length;
    }
    manifest
}

/// The length of the string literal that opens `text`, with its quotes.
fn string_length(text: &str) -> usize {
    let quote = ["\"\"\"", "'''"].into_iter().find(|quote| text.starts_with(quote)).unwrap_or(&text[..1]);
    let body = &text[quote.len()..];
    let close = body.match_indices(quote).find(|(at, _)| !body[..*at].ends_with('\\'));
    close.map_or(text.len(), |(at, _)| at + 2 * quote.len())
}

fn read_string(text: &str, entry: Range<usize>, assigned: &[&str], manifest: &mut Manifest) {
    let value = entry.start + 1..entry.end - 1;
    let name = assigned.iter().rev().find(|name| !name.is_empty()).unwrap_or(&"").to_ascii_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    if text[value.clone()].ends_with(".txt") && text[value.clone()].contains("req") {
        manifest.includes.push((text[value].to_owned(), Role::Runtime));
    } else if assigned.last() != Some(&"") {
        read_setting(text, &name, value, manifest);
    } else if has(&["req", "dep", "extra"]) && name != "setup_requires" {
        let role = match (has(&["test", "dev", "doc"]), has(&["extra"])) {
            (true, _) => Role::Development,
            (_, true) => Role::Extra,
            _ => Role::Runtime,
        };
        manifest.requirements.extend(Requirement::parse(text, value, role, Layout::Quoted(entry)));
    }
}

fn read_setting(text: &str, key: &str, span: Range<usize>, manifest: &mut Manifest) {
    match key {
        "name" => manifest.name = Some(normalize(&text[span])),
        "python_requires" => manifest.python = Some(Spanned { text: text[span.clone()].to_owned(), span }),
        _ => {}
    }
}

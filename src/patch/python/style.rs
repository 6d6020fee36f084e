//! How a project wants its code to look.

use super::packages::PythonPackage;
use crate::lang::python::{DEFAULT_WIDTH, Module, unwrap, wrap};

/// The files in which a formatter is set up.
const SETTINGS_FILES: &[&str] = &["pyproject.toml", "ruff.toml", ".ruff.toml", ".pre-commit-config.yaml"];

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) width: usize,
    /// Whether a formatter or a linter would object to a longer line.
    pub(super) is_checked: bool,
    /// Whether pyright is set up, which looks into tests and functions that have no annotations too.
    pub(super) has_pyright: bool,
    /// Whether that or mypy is.
    pub(super) is_type_checked: bool,
    /// Whether ruff objects to `Any` in a signature.
    pub(super) forbids_any: bool,
    /// Whether imports are followed by two blank lines, whatever comes next.
    pub(super) has_wide_gap: bool,
}

impl Style {
    pub(super) fn of(packages: &[PythonPackage]) -> Self {
        let others = packages.iter().flat_map(|package| &package.others);
        let settings: Vec<_> = others.filter(|file| SETTINGS_FILES.contains(&file.name())).collect();
        let mut lines = settings.iter().filter_map(|file| file.text().ok()).flat_map(str::lines);
        let width = lines.find_map(|line| {
            let (key, value) = line.split_once('=')?;
            let number = value.split('#').next()?.trim().parse().ok();
            number.filter(|width| matches!(key.trim(), "line-length" | "line_length") && *width >= 40)
        });
        let has = |text: &str| settings.iter().any(|file| file.contains(text));
        let is_listed = |rule: &str| has(&format!("\"{rule}\"")) || has(&format!("'{rule}'"));
        Self {
            width: width.unwrap_or(DEFAULT_WIDTH),
            is_checked: width.is_some() || has("ruff") || has("black"),
            has_pyright: has("pyright"),
            is_type_checked: has("pyright") || has("mypy"),
            forbids_any: (is_listed("ANN") || is_listed("ALL")) && !is_listed("ANN401"),
            has_wide_gap: has("lines-after-imports = 2") || has("lines_after_imports = 2"),
        }
    }

    /// Generated code as `module` would have it, at this indentation.
    pub(super) fn lay_out(self, code: &str, module: &Module, indentation: &str) -> String {
        let text = module.root.source.text;
        let uses_tabs = text.contains("\n\t") && !text.contains("\n    ");
        let restyle = |line: &str| {
            if line.is_empty() {
                return String::new();
            }
            let is_prose = line.contains("\"\"\"") || line.trim_start().starts_with('#');
            let keeps_quotes = module.quote() == '"' || is_prose || line.contains('\'');
            let line = if keeps_quotes { line.to_owned() } else { line.replace('"', "'") };
            format!("{indentation}{}", if uses_tabs { line.replace("    ", "\t") } else { line })
        };
        wrap(&unwrap(code).split('\n').map(restyle).collect::<Vec<_>>().join("\n"), self.width)
    }
}

/// The comment that opens a file, with the blank lines below it, when it states a licence.
pub(super) fn licence_header(text: &str) -> String {
    let is_directive = |line: &&str| line.starts_with("#!") || line.contains("coding:");
    let lines: Vec<&str> = text.lines().skip_while(is_directive).skip_while(|line| line.is_empty()).collect();
    let comment = &lines[..lines.iter().take_while(|line| line.starts_with('#') && **line != "# /// script").count()];
    let header = comment.join("\n");
    if !["copyright", "license", "licence"].iter().any(|word| header.to_lowercase().contains(word)) {
        return String::new();
    }
    header + if lines.get(comment.len()) == Some(&"") { "\n\n" } else { "\n" }
}

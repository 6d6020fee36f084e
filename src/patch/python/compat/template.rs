//! Cuts the helper's Python sources down to what a package needs.

use std::collections::{BTreeMap, BTreeSet};

use crate::lang::python::{from_import, words};

/// Each source, and the feature that brings it in.
const PARTS: &[(&str, &str)] = &[
    ("", include_str!("shared.py")),
    ("lowlevel", include_str!("lowlevel.py")),
    ("mcpserver", include_str!("mcpserver.py")),
    ("http_client", include_str!("client.py")),
];

const THIRD_PARTY: &[&str] = &["httpx2", "jsonschema", "mcp", "pydantic", "starlette"];

/// `import module` when there is no name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Imported {
    pub(super) module: &'static str,
    pub(super) name: Option<&'static str>,
    pub(super) alias: Option<String>,
}

impl Imported {
    pub(super) fn local(&self) -> &'static str {
        self.name.unwrap_or(self.module)
    }

    pub(super) fn path(&self) -> String {
        self.name.map_or(self.module.to_owned(), |name| format!("{}.{name}", self.module))
    }

    pub(super) fn is_third_party(&self) -> bool {
        THIRD_PARTY.iter().any(|package| self.module.split('.').next() == Some(package))
    }
}

pub(super) struct Rendered {
    pub(super) imports: BTreeSet<Imported>,
    /// Without a final line feed.
    pub(super) code: String,
}

pub(super) fn render(features: &BTreeSet<&str>) -> Rendered {
    let (mut imports, mut lines) = (BTreeSet::new(), Vec::new());
    for (_, source) in PARTS.iter().filter(|(feature, _)| feature.is_empty() || features.contains(feature)) {
        let code_start = ["\n# if:", "\nclass ", "\n@"].iter().filter_map(|first| source.find(first)).min();
        let (header, code) = source.split_at(code_start.unwrap_or(0));
        imports.extend(read_imports(header));
        lines.extend(wanted_lines(code, features));
    }
    let code = spaced(&lines);
    let used: BTreeSet<&str> = identifiers(&code).map(|(_, word)| word).collect();
    imports.retain(|import: &Imported| used.contains(import.local()));
    Rendered { imports, code }
}

fn read_imports(header: &'static str) -> impl Iterator<Item = Imported> {
    let plain = header.lines().filter_map(|line| line.strip_prefix("import "));
    let from = header.split("\nfrom ").skip(1).filter_map(|statement| statement.split_once(" import "));
    let named = from.filter(|(module, _)| !module.starts_with('.')).flat_map(|(module, rest)| {
        let list = rest.split(if rest.starts_with('(') { ')' } else { '\n' }).next().unwrap_or_default();
        words(list).map(move |(_, name)| Imported { module, name: Some(name), alias: None })
    });
    plain.map(|module| Imported { module, name: None, alias: None }).chain(named)
}

/// Keeps a region from `# if: a | b` to `# end` when one of its features is needed.
fn wanted_lines<'s>(code: &'s str, features: &BTreeSet<&str>) -> Vec<&'s str> {
    let mut open: Vec<bool> = Vec::new();
    let keep = |line: &&str| {
        if let Some(condition) = line.trim().strip_prefix("# if:") {
            open.push(words(condition).any(|(_, feature)| features.contains(feature)));
            return false;
        }
        if line.trim() == "# end" {
            open.pop();
            return false;
        }
        open.iter().all(|&is_wanted| is_wanted)
    };
    code.lines().filter(keep).collect()
}

/// Joins lines, with two blank ones around each top-level definition.
fn spaced(lines: &[&str]) -> String {
    let mut code = String::new();
    let mut after_blank = false;
    for line in lines {
        if !line.is_empty() && !code.is_empty() {
            code += match (after_blank, line.starts_with(' ')) {
                (false, _) => "\n",
                (true, true) => "\n\n",
                (true, false) => "\n\n\n",
            };
        }
        after_blank = line.is_empty();
        code += line;
    }
    code
}

/// The names that the code uses or defines, leaving out attributes, comments and strings.
pub(super) fn identifiers(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut start, mut in_docstring) = (0, false);
    code.split_inclusive('\n').flat_map(move |line| {
        let (offset, quotes) = (start, line.matches("\"\"\"").count());
        let is_prose = in_docstring || quotes > 0;
        (start, in_docstring) = (start + line.len(), in_docstring != (quotes == 1));
        let is_code = move |&(at, _): &(usize, &str)| {
            let before = &line[..at];
            let in_string = before.matches('"').count() % 2 == 1 && before.rfind('{') <= before.rfind('}');
            !is_prose && !in_string && !before.ends_with('.') && !before.contains('#')
        };
        words(line).filter(is_code).map(move |(at, word)| (offset + at, word))
    })
}

pub(super) struct Statement {
    is_from: bool,
    module: &'static str,
    names: Vec<String>,
}

impl Statement {
    /// How isort sorts it.
    pub(super) fn order(&self) -> (bool, &'static str) {
        (self.is_from, self.module)
    }

    /// Its lines, each ending in a line feed.
    pub(super) fn text(&self, indentation: &str) -> String {
        match self.is_from {
            true => format!("{indentation}{}\n", from_import(self.module, &self.names, indentation)),
            false => format!("{indentation}import {}\n", self.names.join(", ")),
        }
    }
}

/// The statements for these imports, in order.
pub(super) fn statements<'i>(imports: impl Iterator<Item = &'i Imported>) -> Vec<Statement> {
    let mut grouped: BTreeMap<(bool, &str, Option<&str>), Vec<String>> = BTreeMap::new();
    for import in imports {
        let alias = import.alias.as_ref().map(|alias| format!(" as {alias}")).unwrap_or_default();
        let key = (import.name.is_some(), import.module, import.alias.as_deref());
        grouped.entry(key).or_default().push(format!("{}{alias}", import.local()));
    }
    grouped.into_iter().map(|((is_from, module, _), names)| Statement { is_from, module, names }).collect()
}

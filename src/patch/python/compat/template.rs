//! Cuts the helper's Python sources down to what a package needs.
//!
//! A top-level definition is written when it is asked for, or when another one uses it. Inside a definition, a region
//! from `# if: a | b` to `# end` is kept when one of these features is needed.

use std::collections::BTreeSet;

use crate::lang::python::words;

/// In the order in which their definitions are written.
const SOURCES: &[&str] = &[
    include_str!("shared.py"),
    include_str!("lowlevel.py"),
    include_str!("mcpserver.py"),
    include_str!("client.py"),
    include_str!("questions.py"),
    include_str!("standalone.py"),
    include_str!("sse.py"),
];

pub(super) struct Rendered {
    /// The path of each name that the code imports.
    pub(super) imports: BTreeSet<String>,
    /// The names that it defines at the top level.
    pub(super) defined: Vec<String>,
    /// Without a final line feed.
    pub(super) code: String,
}

pub(super) fn render(names: &BTreeSet<&str>, features: &BTreeSet<&str>) -> Rendered {
    let halves = SOURCES.iter().map(|source| source.split_once("\n# The definitions.\n").unwrap_or_default());
    let sources: Vec<_> =
        halves.map(|(header, code)| (header, split_definitions(&wanted_lines(code, features)))).collect();
    let definitions: Vec<&(String, String)> = sources.iter().flat_map(|(_, own)| own).collect();
    let mut used: BTreeSet<&str> = names.clone();
    let mut pending: Vec<&str> = names.iter().copied().collect();
    while let Some(name) = pending.pop() {
        for (_, code) in definitions.iter().filter(|(defined, _)| defined == name) {
            pending.extend(identifiers(code).map(|(_, word)| word).filter(|word| used.insert(word)));
        }
    }
    // Two sources may import one name from different packages, so each brings only what its own code uses.
    let mut imports = BTreeSet::new();
    for (header, own) in &sources {
        let written = own.iter().filter(|(name, _)| used.contains(name.as_str()));
        let names: BTreeSet<&str> = written.flat_map(|(_, code)| identifiers(code)).map(|(_, word)| word).collect();
        imports
            .extend(read_imports(header).filter(|path| path.rsplit('.').next().is_some_and(|it| names.contains(it))));
    }
    let (defined, code): (Vec<String>, Vec<String>) =
        definitions.into_iter().filter(|(name, _)| used.contains(name.as_str())).cloned().unzip();
    Rendered { imports, defined, code: code.join("\n\n\n") }
}

fn read_imports(header: &str) -> impl Iterator<Item = String> {
    let plain = header.lines().filter_map(|line| line.strip_prefix("import ")).map(str::to_owned);
    let from = header.split("\nfrom ").skip(1).filter_map(|statement| statement.split_once(" import "));
    let named = from.filter(|(module, _)| !module.starts_with('.')).flat_map(|(module, rest)| {
        let list = rest.split(if rest.starts_with('(') { ')' } else { '\n' }).next().unwrap_or_default();
        words(list).map(move |(_, name)| format!("{module}.{name}"))
    });
    plain.chain(named)
}

fn wanted_lines<'s>(code: &'s str, features: &BTreeSet<&str>) -> Vec<&'s str> {
    let (mut kept, mut open) = (Vec::new(), Vec::new());
    for line in code.lines() {
        if let Some(condition) = line.trim().strip_prefix("# if:") {
            open.push(words(condition).any(|(_, feature)| features.contains(feature)));
        } else if line.trim() == "# end" {
            open.pop();
        } else if !open.contains(&false) {
            kept.push(line);
        }
    }
    kept
}

/// Each top-level definition's name and text. One starts at the margin, below a blank line.
fn split_definitions(lines: &[&str]) -> Vec<(String, String)> {
    let definitions = lines.chunk_by(|above, line| !above.is_empty() || line.is_empty() || line.starts_with(' '));
    let named = definitions.filter_map(|lines| {
        let head = lines.iter().find(|line| !line.is_empty() && !line.starts_with(['@', '#']))?;
        let (_, name) = words(head).find(|(_, word)| !matches!(*word, "async" | "def" | "class"))?;
        Some((name.to_owned(), lines.join("\n").trim().to_owned()))
    });
    named.collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_brings_only_the_imports_of_its_own_source() {
        let rendered = render(&["CompatServer"].into(), &["context", "get_context"].into());
        assert!(rendered.imports.contains("mcp.server.mcpserver.Context"));
        assert!(!rendered.imports.iter().any(|path| path.starts_with("fastmcp")));
    }
}

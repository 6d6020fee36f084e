//! Tells the diagnostics that a migration brought from those that were there before, and finds their lines.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use super::Kind;
use super::diagnostics::{self, Diagnostic};
use crate::finding::{Finding, Location, Rule, shorten};
use crate::verify::prepare::Installed;
use crate::workspace::paths::{normal, slashed};
use crate::workspace::{File, Project, Workspace, paths};

/// A diagnostic at its place in the project.
#[derive(Clone)]
pub(super) struct Placed {
    diagnostic: Diagnostic,
    location: Option<Location>,
}

/// The diagnostics in `log`, which a command printed in `folder` of the copy that holds `package`.
pub(super) fn read(kind: Kind, log: &str, folder: &Path, package: &Installed) -> Vec<Placed> {
    let found = diagnostics::parse(kind, log);
    if found.is_empty() {
        return Vec::new();
    }
    let Ok(project) = Project::around(folder) else { return Vec::new() };
    let tree = Tree { workspace: Workspace::open(&project), folder, package };
    let mut placed: Vec<_> = found.into_iter().map(|diagnostic| tree.place(diagnostic)).collect();
    // A formatter also looks at build output, which is no part of the change.
    placed.retain(|one| one.location.is_some() || one.diagnostic.line > 0 || one.diagnostic.is_test);
    placed
}

/// Those of `after` that are not in `before`, although lines have moved and the SDK's names have changed.
pub(super) fn beyond(after: Vec<Placed>, before: &[Placed]) -> Vec<Placed> {
    let mut unmatched: HashMap<_, Vec<&str>> = HashMap::new();
    for old in before {
        unmatched.entry(old.identity()).or_default().push(old.source_line());
    }
    // A complaint about an untouched line is paired first, so that the blame falls on the line that is new.
    let mut rest = after;
    rest.retain(|new| {
        let Some(lines) = unmatched.get_mut(&new.identity()) else { return true };
        let same = lines.iter().position(|line| *line == new.source_line());
        same.map(|index| lines.swap_remove(index)).is_none()
    });
    rest.retain(|new| unmatched.get_mut(&new.identity()).and_then(Vec::pop).is_none());
    rest
}

impl Placed {
    pub(super) fn is_warning(&self) -> bool {
        self.diagnostic.is_warning
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// The file and the kind of complaint. Numbers and quoted names are left out, since a rewrite changes them.
    fn identity(&self) -> (String, String) {
        let Diagnostic { path, code, message, is_test, .. } = &self.diagnostic;
        let path = self.location.as_ref().map_or(paths::file_name(path), |at| &at.path).to_owned();
        if !code.is_empty() || *is_test {
            return (path, code.clone());
        }
        let unquoted: String = message.split(['"', '`']).step_by(2).collect();
        (path, unquoted.replace(|c: char| c.is_ascii_digit(), ""))
    }

    fn source_line(&self) -> &str {
        self.location.as_ref().map_or("", |at| at.excerpt.trim())
    }

    /// `tool` is the command that reported it. The finding is not yet redacted.
    pub(super) fn finding(self, rule: &'static Rule, tool: &str) -> Finding {
        let Diagnostic { path, code, message, is_test, .. } = self.diagnostic;
        let said = match (is_test, code.as_str(), message.as_str()) {
            (true, "", "") => "this file of tests now fails".to_owned(),
            (true, "", _) => format!("this file of tests now fails: {message}"),
            (true, _, "") => format!("`{code}` now fails"),
            (true, _, _) => format!("`{code}` now fails: {message}"),
            (false, "", "") => "this file is not formatted".to_owned(),
            (false, "", only) | (false, only, "") => only.to_owned(),
            (false, _, _) => format!("{message} [{code}]"),
        };
        let said = shorten(&said, 400);
        match self.location {
            Some(at) => Finding::in_source(rule, at, format!("`{tool}`: {said}")),
            None if path.is_empty() || is_test => Finding::live(rule, tool, format!("`{tool}`: {said}")),
            None => Finding::live(rule, tool, format!("`{tool}`: {path}: {said}")),
        }
    }
}

/// The files of one copy, as a command that ran in `folder` names them.
struct Tree<'a> {
    workspace: Workspace,
    folder: &'a Path,
    package: &'a Installed<'a>,
}

impl Tree<'_> {
    fn place(&self, mut diagnostic: Diagnostic) -> Placed {
        let named = self.file(&diagnostic.path);
        let found = if diagnostic.is_test { self.test(&diagnostic.code, named) } else { None };
        let found = found.or_else(|| named.map(|file| (file, offset(file, diagnostic.line, diagnostic.column))));
        let root = slashed(&self.package.side.root());
        let location = found.map(|(file, offset)| Location {
            path: paths::relative(&root, &slashed(&self.workspace.root().join(file.path()))),
            ..file.location(offset..offset)
        });
        // The copy's folder is another on each side, and on every run.
        let prefix = format!("{root}/");
        for words in [&mut diagnostic.path, &mut diagnostic.code, &mut diagnostic.message] {
            *words = words.replace(&prefix, "").replace(&prefix.replace('/', MAIN_SEPARATOR_STR), "");
        }
        Placed { diagnostic, location }
    }

    fn file(&self, written: &str) -> Option<&File> {
        let listed = |path: PathBuf| self.workspace.file(&slashed(path.strip_prefix(self.workspace.root()).ok()?));
        [self.folder, &self.package.folder].into_iter().find_map(|folder| listed(normal(&folder.join(written))))
    }

    /// Where the test of this name is written: in the file that the runner named, or else in any file of tests.
    fn test<'t>(&'t self, name: &str, named: Option<&'t File>) -> Option<(&'t File, usize)> {
        let own = ["::", " > ", " › "].iter().fold(name, |name, mark| name.rsplit(mark).next().unwrap_or(name));
        // A case of a table is written under the name of its function: `test_add[1-2]`, `TestAdd/zero`.
        let function = own.split(['[', '/']).next().unwrap_or(own);
        if function.is_empty() {
            return None;
        }
        let spellings =
            [format!("\"{own}\""), format!("'{own}'"), format!("`{own}`"), format!(" {function}(")].map(String::from);
        let is_tests =
            |file: &&File| file.language().is_some() && ["test", "spec"].iter().any(|word| file.path().contains(word));
        named.into_iter().chain(self.workspace.files().iter().filter(is_tests)).find_map(|file| {
            let source = file.text().ok()?;
            Some((file, spellings.iter().find_map(|spelling| source.find(spelling))? + 1))
        })
    }
}

/// The offset of a line and a column, which count from 1.
fn offset(file: &File, line: usize, column: usize) -> usize {
    let mut lines = file.text().unwrap_or_default().split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
    let before = lines.next().unwrap_or_default().trim_end().chars().take(column.saturating_sub(1));
    start + before.map(char::len_utf8).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(code: &str, message: &str, line: usize, source: &str) -> Placed {
        let location = Location { line, excerpt: source.to_owned(), ..Location::of_file("a.ts".to_owned()) };
        let diagnostic = Diagnostic { code: code.to_owned(), message: message.to_owned(), ..Diagnostic::default() };
        Placed { diagnostic, location: Some(location) }
    }

    #[test]
    fn a_complaint_that_moved_or_names_a_renamed_type_is_not_new() {
        let before = [placed("TS1", "'McpError'", 3, "old()"), placed("", "\"McpError\" takes 2", 5, "a(McpError)")];
        let after = vec![
            placed("TS1", "more", 1, "new()"),
            placed("TS1", "'ProtocolError'", 9, "  old()"),
            placed("", "\"MCPError\" takes 3", 11, "a(MCPError)"),
            placed("TS2", "other", 12, "old()"),
        ];
        let lines: Vec<_> = beyond(after, &before).iter().map(|new| new.location.as_ref().unwrap().line).collect();
        assert_eq!(lines, [1, 12]);
    }
}

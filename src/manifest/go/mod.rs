//! Reads `go.mod` and `go.work`, which share one syntax, keeping the place of every word.

mod lexer;
#[cfg(test)]
mod tests;
mod version;

use std::ops::Range;

use lexer::Word;
pub(crate) use version::{GoVersion, ModuleVersion};

use crate::edit::Edit;

/// Why a file is not a `go.mod` or `go.work`.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub(crate) struct SyntaxError {
    pub(crate) offset: usize,
    reason: &'static str,
}

/// One `require` entry.
#[derive(Debug)]
pub(crate) struct Require {
    pub(crate) module: Word,
    pub(crate) version: Word,
    pub(crate) indirect: bool,
}

/// One `replace` entry.
#[derive(Debug)]
pub(crate) struct Replace {
    pub(crate) module: Word,
    /// The only version that it applies to, if it names one.
    pub(crate) only: Option<String>,
    pub(crate) target: String,
    pub(crate) target_version: Option<ModuleVersion>,
}

impl Replace {
    /// The folder that it points to, relative to its file, if it does not name a module.
    pub(crate) fn folder(&self) -> Option<&str> {
        self.target.starts_with('.').then_some(&self.target)
    }
}

/// The directives of a `go.mod` or `go.work` that a migration needs.
#[derive(Debug, Default)]
pub(crate) struct ModFile {
    pub(crate) module: Option<Word>,
    pub(crate) requires: Vec<Require>,
    pub(crate) replaces: Vec<Replace>,
    /// The folders of a `go.work`.
    pub(crate) uses: Vec<String>,
    go: Option<Word>,
    /// The toolchain's name, and the lines to delete with it.
    toolchain: Option<(String, Range<usize>)>,
    /// Where a missing `go` line belongs.
    after_module: usize,
}

impl ModFile {
    pub(crate) fn parse(text: &str) -> Result<Self, SyntaxError> {
        let mut file = Self::default();
        let mut block: Option<Word> = None;
        for line in lexer::lines(text) {
            let line = line?;
            let spelled: Vec<&str> = line.words.iter().map(|word| word.text.as_str()).collect();
            match (&block, spelled.as_slice()) {
                (_, []) | (None, [_, "(", ")"]) => {}
                (Some(_), [")"]) => block = None,
                (None, [_, "("]) => block = line.words.first().cloned(),
                (Some(verb), _) => file.add(text, &verb.text, &line.words, &line)?,
                (None, [verb, ..]) => file.add(text, verb, &line.words[1..], &line)?,
            }
        }
        match block {
            Some(verb) => Err(SyntaxError { offset: verb.range.start, reason: "this block is never closed" }),
            None => Ok(file),
        }
    }

    fn add(&mut self, text: &str, verb: &str, words: &[Word], line: &lexer::Line) -> Result<(), SyntaxError> {
        let fault = |reason| Err(SyntaxError { offset: line.range.start, reason });
        match (verb, words) {
            ("module", [path]) => {
                self.module = Some(path.clone());
                self.after_module = line.range.end;
            }
            ("go", [version]) if GoVersion::parse(&version.text).is_some() => self.go = Some(version.clone()),
            ("toolchain", [name]) => {
                self.toolchain = Some((name.text.clone(), with_spare_blank_line(text, &line.range)));
            }
            ("use", [folder]) => self.uses.push(folder.text.clone()),
            ("require", [module, version]) => self.requires.push(Require {
                module: module.clone(),
                version: version.clone(),
                indirect: line.comment == "indirect" || line.comment.starts_with("indirect;"),
            }),
            ("replace", [module, rest @ ..]) => {
                let arrow = rest.iter().position(|word| word.text == "=>");
                let Some((arrow, target)) = arrow.and_then(|at| Some((at, rest.get(at + 1)?))) else {
                    return fault("expected `replace MODULE [VERSION] => TARGET [VERSION]`");
                };
                let only = rest[..arrow].first().map(|version| version.text.clone());
                let target_version = rest.get(arrow + 2).and_then(|version| ModuleVersion::parse(&version.text));
                self.replaces.push(Replace {
                    module: module.clone(),
                    only,
                    target: target.text.clone(),
                    target_version,
                });
            }
            ("require", _) => return fault("expected `require MODULE VERSION`"),
            ("go", _) => return fault("expected a version such as `go 1.25.0`"),
            ("module" | "toolchain" | "use" | "replace", _) => return fault("this directive takes one value"),
            // Go adds directives from time to time, and they all start with a letter.
            _ if verb.bytes().all(|byte| byte.is_ascii_lowercase()) => {}
            _ => return fault("expected a directive such as `require`"),
        }
        Ok(())
    }

    /// The entries for exactly this module; Go uses the highest.
    pub(crate) fn requirements<'a>(&'a self, module: &'a str) -> impl Iterator<Item = &'a Require> {
        self.requires.iter().filter(move |require| require.module.text == module)
    }

    /// The edits that lift the `go` line to `needed`, as `go get` would make them.
    pub(crate) fn raise_go(&self, needed: GoVersion) -> Vec<Edit> {
        let mut edits = vec![match &self.go {
            Some(go) if GoVersion::parse(&go.text) >= Some(needed) => return Vec::new(),
            Some(go) => Edit::replace(go.range.clone(), needed.to_string()),
            None if self.after_module == 0 => Edit::insert(0, format!("go {needed}\n\n")),
            None => Edit::insert(self.after_module, format!("\ngo {needed}\n")),
        }];
        if let Some((name, lines)) = &self.toolchain {
            // A custom build is named like `go1.24.2-corp`; `default` has no version.
            let version = name.strip_prefix("go").and_then(|name| name.split('-').next());
            if version.and_then(GoVersion::parse).is_some_and(|version| version <= needed) {
                edits.push(Edit::delete(lines.clone()));
            }
        }
        edits
    }
}

/// A line that stands between two blank ones takes one of them along.
fn with_spare_blank_line(text: &str, line: &Range<usize>) -> Range<usize> {
    let rest = &text[line.end..];
    let alone = text[..line.start].ends_with("\n\n") && (rest.is_empty() || rest.starts_with('\n'));
    line.start - usize::from(alone)..line.end
}

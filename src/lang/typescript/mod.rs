//! TypeScript and JavaScript as the rewrites see them: what a name refers to, what an expression holds,
//! and how to edit imports. Nothing here knows about MCP.

mod bindings;
mod compose;
mod file;
mod imports;
mod lists;
mod loads;
mod shapes;
mod sources;
mod style;
#[cfg(test)]
mod tests;
mod values;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

pub(crate) use compose::{Dialect, compose};
pub(crate) use file::{File, ModuleSystem, Node};
pub(crate) use imports::{Imports, Loading};
pub(crate) use loads::{Form, Load};
pub(crate) use shapes::Call;
pub(crate) use sources::{Alias, Sources, specifiers};
pub(crate) use style::{Layout, Style};
pub(crate) use values::Value;

/// Answers questions that cross the files of one unit, and remembers the answers.
pub(crate) struct Program<'a> {
    sources: &'a Sources<'a>,
    answers: RefCell<HashMap<(Node<'a>, values::Question), Vec<Value<'a>>>>,
    callers: RefCell<HashMap<Node<'a>, Vec<Call<'a>>>>,
    depth: Cell<usize>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, answers: RefCell::default(), callers: RefCell::default(), depth: Cell::new(0) }
    }

    /// The files whose text holds any of `needles`, in path order. Only these are parsed.
    pub(crate) fn files_containing(&self, needles: &[&str]) -> Vec<&'a File> {
        self.sources.containing(needles).into_iter().filter_map(|number| self.sources.parsed(number)).collect()
    }

    /// The files whose text holds one of `needles` and one of `others`.
    pub(crate) fn files_containing_both(&self, needles: &[&str], others: &[&str]) -> Vec<&'a File> {
        let has_other = |number: &usize| others.iter().any(|other| self.sources.text(*number).contains(other));
        self.sources
            .containing(needles)
            .into_iter()
            .filter(has_other)
            .filter_map(|number| self.sources.parsed(number))
            .collect()
    }

    /// The files whose text passes a test.
    pub(crate) fn files_where(&self, test: impl Fn(&str) -> bool) -> Vec<&'a File> {
        let numbers = (0..self.sources.count()).filter(|number| test(self.sources.text(*number)));
        numbers.filter_map(|number| self.sources.parsed(number)).collect()
    }

    /// The tests whose text holds one of `needles`.
    pub(crate) fn tests_containing(&self, needles: &[&str]) -> Vec<&'a File> {
        let tests = self.sources.containing(needles).into_iter().filter(|number| self.sources.is_test(*number));
        tests.filter_map(|number| self.sources.parsed(number)).collect()
    }

    /// Whether any file's text holds any of `needles`.
    pub(crate) fn mentions(&self, needles: &[&str]) -> bool {
        !self.sources.containing(needles).is_empty()
    }

    /// Every access `x.name` in the unit.
    pub(crate) fn accesses(&self, name: &str) -> Vec<Node<'a>> {
        let files = self.sources.accessing(name).into_iter().filter_map(|number| self.sources.parsed(number));
        files.flat_map(|file| file.accesses(name)).collect()
    }

    /// Every call `x.method(…)` in the unit.
    pub(crate) fn calls_to(&self, method: &str) -> Vec<Call<'a>> {
        let files = self.sources.calling(method).into_iter().filter_map(|number| self.sources.parsed(number));
        files.flat_map(|file| file.accesses(method)).filter_map(Node::called).collect()
    }
}

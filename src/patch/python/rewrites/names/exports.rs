//! Which names of the SDK one file of the project imports from another.

use std::collections::HashSet;

use crate::lang::python::{Binding, Import, Module, Node, Value};
use crate::patch::python::scan::{Reference, Scan};
use crate::patch::python::sdk::Sdk;

/// The SDK names that files import from one another. They keep their spelling, so that importers need no edit.
pub(super) struct Exports<'a>(HashSet<(Option<usize>, &'a str)>);

impl<'a> Exports<'a> {
    pub(super) fn new(scan: &Scan<'a>) -> Self {
        let exporter = |reference: &Reference<'a>| {
            let (module, name) = match (reference.code.object(), scan.project.bindings(reference.code).first()) {
                (Some(object), _) => (scan.project.value(object), reference.code.name()),
                (_, Some(Binding::Import(import))) => {
                    (scan.project.resolve(reference.code.file(), import.module()), import.name.text())
                }
                (_, Some(_)) => return None,
                (_, None) if sdk_wildcard(scan.project.module(reference.code.file()).ok()?).is_some() => return None,
                (_, None) => return Some((None, reference.code.text())),
            };
            let Value::Module(path) = module else { return None };
            let binds_it = |file: &usize| {
                let bindings = scan.project.module(*file).map(|it| it.bindings(name, 0)).unwrap_or_default();
                bindings
                    .iter()
                    .any(|it| matches!(it, Binding::Import(import) if Sdk::of_path(import.module()).is_some()))
            };
            Some((scan.project.file_at(&path).filter(binds_it), name))
        };
        let mut exports: HashSet<_> = scan.references.iter().filter_map(exporter).collect();
        // An import that is only passed on is no reference.
        for import in scan.modules.iter().flat_map(|module| &module.imports).filter(|it| it.from.is_some()) {
            if ["FastMCP", "McpError"].contains(&import.name.text())
                && let Value::Module(path) = scan.project.resolve(import.statement.file(), import.module())
            {
                exports.insert((scan.project.file_at(&path), import.name.text()));
            }
        }
        Self(exports)
    }

    pub(super) fn contains(&self, module: &Module<'a>, name: &'a str) -> bool {
        let is_listed =
            |binding: &Binding| binding.code().descendants().filter_map(Node::string).any(|it| it.text() == name);
        self.0.contains(&(Some(module.root.file()), name))
            || self.0.contains(&(None, name))
            || module.bindings("__all__", 0).iter().any(is_listed)
    }
}

pub(super) fn sdk_wildcard<'a>(module: &Module<'a>) -> Option<Import<'a>> {
    module.imports.iter().rfind(|import| import.is_wildcard() && Sdk::of_path(import.module()).is_some()).copied()
}

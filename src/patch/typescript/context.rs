//! What the rewrites share: the program to read, and the edits, imports and findings that they ask for.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::helper_module::{self, Helper};
use super::sdk::{self, Sdk};
use super::{Outcome, Package, zod};
use crate::edit::{self, Edit};
use crate::finding::{Finding, Rule, Severity};
use crate::lang::typescript::{File, Imports, ModuleSystem, Node, Program, Sources, specifiers};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::model::{Draft, Options};
use crate::workspace::{Workspace, paths};

pub(super) struct Context<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) workspace: &'a Workspace,
    pub(super) packages: &'a [Package],
    pub(super) options: &'a Options,
    pub(super) sdk: Sdk,
    /// The files that name the old SDK. Empty when none of them loads it.
    pub(super) old_files: Vec<&'a File>,
    pub(super) changes: BTreeMap<&'a str, Changes<'a>>,
    sources: &'a Sources<'a>,
    /// Whether packages are imported as `npm:name@version`, with no manifest to map them.
    has_inline_versions: bool,
    /// For each package, the flavour of zod that it imports, if any.
    zod_flavours: Vec<OnceCell<Option<zod::Flavour>>>,
    pub(super) draft: &'a mut Draft,
    outcomes: Vec<Outcome>,
}

/// What is to happen to one file.
pub(super) struct Changes<'a> {
    pub(super) file: &'a File,
    pub(super) imports: Imports<'a>,
    pub(super) helpers: Vec<&'static Helper>,
    edits: Vec<Edit>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        workspace: &'a Workspace,
        sources: &'a Sources<'a>,
        program: &'a Program<'a>,
        packages: &'a [Package],
        options: &'a Options,
        draft: &'a mut Draft,
    ) -> Self {
        let sdk = Sdk::of(packages);
        let mut old_files = program.files_containing(&sdk.needles().iter().map(String::as_str).collect::<Vec<_>>());
        let loads_it = |file: &&File| {
            let is_code = |at, text| file.node_at(at).parent().and_then(Node::string) == Some(text);
            specifiers(file.text())
                .any(|(at, text)| sdk.old_names.iter().any(|name| text.contains(name)) && is_code(at, text))
        };
        if !old_files.iter().any(loads_it) {
            old_files.clear();
        }
        let has_inline_versions = !program.files_containing(&["npm:@modelcontextprotocol/"]).iter().all(|file| {
            specifiers(file.text()).all(|(_, specifier)| !specifier.starts_with("npm:@modelcontextprotocol/"))
        });
        let outcomes = packages.iter().map(|_| Outcome::default()).collect();
        Self {
            program,
            workspace,
            packages,
            options,
            sdk,
            old_files,
            changes: BTreeMap::new(),
            sources,
            has_inline_versions,
            zod_flavours: packages.iter().map(|_| OnceCell::new()).collect(),
            draft,
            outcomes,
        }
    }

    /// The number of the package that holds the file at `path`.
    pub(super) fn owner(&self, path: &str) -> usize {
        let holders = self.packages.iter().enumerate().filter(|(_, package)| paths::is_within(path, &package.dir));
        holders.max_by_key(|(_, package)| package.dir.len()).map_or(0, |(number, _)| number)
    }

    pub(super) fn package(&self, file: &File) -> &'a Package {
        &self.packages[self.owner(file.path())]
    }

    pub(super) fn zod_flavour(&self, file: &File) -> Option<zod::Flavour> {
        let owner = self.owner(file.path());
        *self.zod_flavours[owner].get_or_init(|| zod::prevailing(self, &self.packages[owner]))
    }

    pub(super) fn outcome(&mut self, path: &str) -> &mut Outcome {
        let owner = self.owner(path);
        &mut self.outcomes[owner]
    }

    pub(super) fn module_system(&self, file: &File) -> ModuleSystem {
        file.module_system().unwrap_or(if self.package(file).is_module {
            ModuleSystem::Es
        } else {
            ModuleSystem::CommonJs
        })
    }

    pub(super) fn changes(&mut self, file: &'a File) -> &mut Changes<'a> {
        let system = (!self.changes.contains_key(file.path())).then(|| self.module_system(file));
        self.changes.entry(file.path()).or_insert_with(|| Changes {
            file,
            imports: Imports::new(file, system.unwrap_or(ModuleSystem::Es)),
            helpers: Vec::new(),
            edits: Vec::new(),
        })
    }

    pub(super) fn edit(&mut self, file: &'a File, edit: Edit) {
        self.changes(file).edits.push(edit);
    }

    pub(super) fn replace(&mut self, node: Node<'a>, text: impl Into<String>) {
        self.edit(node.file(), Edit::replace(node.range(), text));
    }

    pub(super) fn before(&mut self, node: Node<'a>, text: impl Into<String>) {
        self.edit(node.file(), Edit::insert(node.start(), text));
    }

    pub(super) fn after(&mut self, node: Node<'a>, text: impl Into<String>) {
        self.edit(node.file(), Edit::insert(node.end(), text));
    }

    /// Surrounds `node`, inside whatever surrounds it already.
    pub(super) fn wrap(&mut self, node: Node<'a>, before: impl Into<String>, after: impl Into<String>) {
        self.before(node, before);
        self.changes(node.file()).edits.insert(0, Edit::insert(node.end(), after));
    }

    /// Casts `node` to a type of the SDK.
    pub(super) fn cast(&mut self, node: Node<'a>, module: &str, name: &str) {
        let name = self.import_type(node.file(), module, name);
        self.wrap(node, "", format!(" as {name}"));
    }

    /// Makes `(node as Type)`.
    pub(super) fn cast_in_parentheses(&mut self, node: Node<'a>, written: &str) {
        self.wrap(node, node.opening_parenthesis(), format!(" as {written})"));
    }

    /// Passes `node` through a helper.
    pub(super) fn adapt(&mut self, node: Node<'a>, helper: &'static Helper) {
        let name = self.helper(node.file(), helper);
        self.wrap(node, format!("{name}("), ")");
    }

    /// The text in `range` after the edits so far, for copying code.
    pub(super) fn rewritten(&self, file: &File, range: Range<usize>) -> String {
        let edits = self.changes.get(file.path()).map_or(&[][..], |changes| &changes.edits);
        // An overlap shows again when the file's edits are applied, and holds the unit.
        edit::apply_within(file.text(), range.clone(), edits).unwrap_or_else(|_| file.text()[range].to_owned())
    }

    /// The same, and deletes it, for moving code.
    pub(super) fn take(&mut self, file: &'a File, range: Range<usize>) -> String {
        let text = self.rewritten(file, range.clone());
        let edits = &mut self.changes(file).edits;
        edits.retain(|edit| edit.range.start < range.start || edit.range.end > range.end);
        edits.push(Edit::delete(range));
        text
    }

    /// The local name of `module`'s export `name`, which is imported if need be.
    pub(super) fn import(&mut self, file: &'a File, module: &str, name: &str) -> String {
        let module = self.specifier(module);
        self.changes(file).imports.request(&module, name, false)
    }

    pub(super) fn import_type(&mut self, file: &'a File, module: &str, name: &str) -> String {
        let module = self.specifier(module);
        self.changes(file).imports.request(&module, name, true)
    }

    /// The local name of a helper, which is generated and imported.
    pub(super) fn helper(&mut self, file: &'a File, helper: &'static Helper) -> String {
        let changes = self.changes(file);
        changes.helpers.push(helper);
        changes.imports.request(helper_module::PLACEHOLDER, helper.name, helper.is_type())
    }

    /// Notes that `code` is removed. An import goes when its last use does.
    pub(super) fn release(&mut self, code: Node<'a>) {
        self.changes(code.file()).imports.release(code);
    }

    /// Removes the `<…>` of a call or a type.
    pub(super) fn drop_type_arguments(&mut self, node: Node<'a>) {
        if let Some(arguments) = node.field("type_arguments") {
            self.release(arguments);
            self.replace(arguments, "");
        }
    }

    pub(super) fn fresh_name(&mut self, file: &'a File, wanted: &str) -> String {
        self.changes(file).imports.fresh_name(wanted)
    }

    /// How this unit spells a module.
    pub(super) fn specifier(&self, module: &str) -> String {
        let (package, rest) = sdk::split_specifier(module);
        let major = match package {
            _ if !self.has_inline_versions => return module.to_owned(),
            "zod" if self.packages.iter().any(|it| it.zod == super::Zod::V4) => 4,
            "zod" | "zod-to-json-schema" => 3,
            _ if self.sdk.owns(module) => 2,
            _ => return module.to_owned(),
        };
        format!("npm:{package}@{major}/{rest}").trim_end_matches('/').to_owned()
    }

    /// Notes that the file at `path` now loads `module`.
    pub(super) fn depend(&mut self, path: &str, by_test: bool, module: &str) {
        if module.starts_with('.') || module.starts_with("node:") {
            return;
        }
        let package = sdk::split_specifier(module).0;
        let has_express = self.packages[self.owner(path)].declared.contains("express");
        let outcome = self.outcome(path);
        outcome.need(package, by_test);
        outcome.loads_zod_4 |= module == "zod/v4";
        // Both leave Express to the project.
        if !has_express && (package == sdk::EXPRESS || module.ends_with("server-legacy/auth")) {
            outcome.need("express", by_test);
        }
    }

    pub(super) fn finding(&self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) -> Finding {
        Finding::in_source(rule, self.sources.origin(at.file()).location(at.range()), message)
    }

    pub(super) fn add_finding(&mut self, finding: Finding) {
        self.draft.report(finding);
    }

    /// Reports something that has no effect on the package's status.
    pub(super) fn report(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.add_finding(self.finding(rule, at, message));
    }

    /// Reports something that a person should look at, whatever its rule's usual severity.
    pub(super) fn warn(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.add_finding(self.finding(rule, at, message).severity(Severity::Warning));
    }

    /// Reports something that the edits resolve.
    pub(super) fn fixed(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.add_finding(self.finding(rule, at, message).fixed());
    }

    /// Reports something that would break if the package moved.
    pub(super) fn hold(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.draft.hold(self.finding(rule, at, message));
    }

    /// Reports something that fails for new clients only.
    pub(super) fn partial(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.draft.partial(self.finding(rule, at, message));
    }

    /// Turns the requests about imports into edits, and returns each file's edits.
    pub(super) fn settle(&mut self) -> Vec<(&'a File, Vec<Edit>)> {
        let mut settled = Vec::new();
        for Changes { file, imports, mut edits, .. } in std::mem::take(&mut self.changes).into_values() {
            match imports.edits() {
                Ok(more) => edits.extend(more),
                Err(list) => self.hold(
                    &SDK_API_CHANGED,
                    list,
                    "These names now come from several modules. Load each with a statement of its own.",
                ),
            }
            imports.modules().into_iter().for_each(|module| self.depend(file.path(), file.is_test(), module));
            edits.retain(|edit| file.text().get(edit.range.clone()) != Some(&edit.text));
            settled.push((file, edits));
        }
        settled
    }

    pub(super) fn finish(self) -> Vec<Outcome> {
        self.outcomes
    }
}

//! What the rewrites and the checks of one unit share: the program to read, its packages, and the draft.

mod edits;
pub(crate) mod flavour;
mod package;
pub(crate) mod receivers;
mod recognise;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use self::flavour::Flavour;
pub(crate) use self::package::{Outcome, Package, Zod};
use self::recognise::Sdk;
pub(crate) use self::recognise::is_product;
use super::compat::Helper;
use super::sdk::{self, LEGACY};
use crate::edit::FixId;
use crate::finding::shared_rules::TASKS_CORE_TO_EXTENSION;
use crate::finding::{Finding, Location, Rule, Severity};
use crate::lang::typescript::{File, Imports, ModuleSystem, Node, Program, Sources, specifiers};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::model::{Draft, Options};
use crate::workspace::{Workspace, paths};

pub(crate) struct Context<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) workspace: &'a Workspace,
    pub(crate) packages: &'a [Package],
    pub(crate) options: &'a Options,
    pub(crate) sdk: Sdk,
    /// The files that name the old SDK. Empty when none of them loads it.
    pub(crate) old_files: Vec<&'a File>,
    pub(crate) changes: BTreeMap<&'a str, Changes<'a>>,
    sources: &'a Sources<'a>,
    /// Whether packages are imported as `npm:name@version`, with no manifest to map them.
    has_inline_versions: bool,
    /// For each package, the flavour of zod that it imports, if any.
    zod_flavours: Vec<OnceCell<Option<Flavour>>>,
    pub(crate) draft: &'a mut Draft,
    outcomes: Vec<Outcome>,
    /// Whether the unit's zod 3 schemas can take the short adapter.
    pub(crate) has_plain_schemas: OnceCell<bool>,
    /// Whether the unit's tests read the shapes that are registered.
    pub(crate) has_shape_readers: OnceCell<bool>,
    /// The number of each package, by its folder.
    owners: BTreeMap<&'a str, usize>,
    /// The finding that the edits now being made resolve. With none, they are a part of the SDK's upgrade.
    fix: Option<FixId>,
}

/// What is to happen to one file's imports.
pub(crate) struct Changes<'a> {
    pub(crate) file: &'a File,
    pub(crate) imports: Imports<'a>,
    pub(crate) helpers: Vec<&'static Helper>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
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
        let hosts: Vec<&str> = packages.iter().filter_map(|package| Some(package.host?.0)).collect();
        let mut hosted = if hosts.is_empty() { Vec::new() } else { program.files_containing(&hosts) };
        hosted.retain(|file| !old_files.contains(file));
        old_files.extend(hosted);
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
            owners: packages.iter().enumerate().map(|(number, package)| (package.dir.as_str(), number)).collect(),
            fix: None,
            has_plain_schemas: OnceCell::new(),
            has_shape_readers: OnceCell::new(),
        }
    }

    /// The number of the package that holds the file at `path`.
    pub(crate) fn owner(&self, path: &str) -> usize {
        paths::ancestors(path).find_map(|folder| self.owners.get(folder).copied()).unwrap_or(0)
    }

    /// Where `file` has one of the shapes of `legacy.scm`.
    pub(crate) fn shapes(&self, name: &str, file: &'a File) -> Vec<Node<'a>> {
        let sites = LEGACY.shape(name, self.sources.origin(file)).unwrap_or_default();
        sites.into_iter().map(|range| Node::covering(file, range)).collect()
    }

    /// Reports what the patterns of `legacy.scm` find.
    pub(crate) fn report_patterns(&mut self) {
        let paths = self.packages.iter().flat_map(|package| &package.files);
        for file in paths.filter_map(|path| self.workspace.file(path)) {
            LEGACY.report(file, self.draft);
        }
    }

    pub(crate) fn package(&self, file: &File) -> &'a Package {
        &self.packages[self.owner(file.path())]
    }

    pub(crate) fn zod_flavour(&self, file: &File) -> Option<Flavour> {
        let owner = self.owner(file.path());
        *self.zod_flavours[owner].get_or_init(|| flavour::prevailing(self, &self.packages[owner]))
    }

    pub(crate) fn outcome(&mut self, path: &str) -> &mut Outcome {
        let owner = self.owner(path);
        &mut self.outcomes[owner]
    }

    pub(crate) fn module_system(&self, file: &File) -> ModuleSystem {
        file.module_system().unwrap_or(if self.package(file).is_module {
            ModuleSystem::Es
        } else {
            ModuleSystem::CommonJs
        })
    }

    /// How this unit spells a module.
    pub(crate) fn specifier(&self, module: &str) -> String {
        let (package, rest) = sdk::split_specifier(module);
        let major = match package {
            _ if !self.has_inline_versions => return module.to_owned(),
            "zod" if self.packages.iter().any(|item| item.zod == Zod::V4) => 4,
            "zod" | "zod-to-json-schema" => 3,
            _ if self.sdk.owns(module) => 2,
            _ => return module.to_owned(),
        };
        format!("npm:{package}@{major}/{rest}").trim_end_matches('/').to_owned()
    }

    /// Notes that the file at `path` now loads `module`.
    pub(crate) fn depend(&mut self, path: &str, by_test: bool, module: &str) {
        if module.starts_with('.') || module.starts_with("node:") {
            return;
        }
        let package = sdk::split_specifier(module).0;
        let has_express = self.packages[self.owner(path)].declared.contains("express");
        // A script that tries the server out is no reason for every user to install the client.
        let is_script = self.packages[self.owner(path)].unshipped.iter().any(|folder| paths::is_within(path, folder));
        let is_shipped_sdk = !by_test && !is_script && self.sdk.owns(module);
        let outcome = self.outcome(path);
        outcome.sdk_modules.extend(is_shipped_sdk.then(|| module.to_owned()));
        outcome.need(package, by_test || (is_script && package == sdk::CLIENT));
        outcome.needs_late_zod_3 |= module == "zod/v4";
        // Both leave Express to the project.
        if !has_express && (package == sdk::EXPRESS || module.ends_with("server-legacy/auth")) {
            outcome.need("express", by_test);
        }
    }

    pub(crate) fn location(&self, at: Node<'_>) -> Location {
        self.sources.origin(at.file()).location(at.range())
    }

    pub(crate) fn finding(&self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) -> Finding {
        Finding::in_source(rule, self.location(at), message)
    }

    /// Reports something that has no effect on the package's status.
    pub(crate) fn report(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.draft.report(self.finding(rule, at, message));
    }

    /// Reports something that a person should look at, whatever its rule's usual severity.
    pub(crate) fn warn(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.draft.report(self.finding(rule, at, message).severity(Severity::Warning));
    }

    /// Reports a site, and ties the edits that `rewrite` makes to it.
    pub(crate) fn fix<T>(
        &mut self,
        rule: &'static Rule,
        at: Node<'_>,
        message: impl Into<String>,
        rewrite: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let finding = self.finding(rule, at, message);
        let outer = self.fix.replace(self.draft.fix(finding, []));
        let result = rewrite(self);
        self.fix = outer;
        result
    }

    /// The same for a rewrite that can turn out not to apply, in which case it must have made no edit.
    pub(crate) fn fix_if<T, E>(
        &mut self,
        finding: Finding,
        rewrite: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let outer = self.fix.replace(finding.fix_id());
        let result = rewrite(self);
        self.fix = outer;
        if result.is_ok() {
            self.draft.fix(finding, []);
        }
        result
    }

    pub(crate) fn hold_for_gone(&mut self, at: Node<'a>, name: &str, advice: &str) {
        let rule = if advice == sdk::TASKS { &TASKS_CORE_TO_EXTENSION } else { &SDK_API_CHANGED };
        self.hold(rule, at, format!("`{name}` is not in the new SDK. {advice}"));
    }

    /// Reports something that would break if the package moved.
    pub(crate) fn hold(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.draft.hold(self.finding(rule, at, message));
    }

    /// Reports something that fails for new clients only.
    pub(crate) fn partial(&mut self, rule: &'static Rule, at: Node<'_>, message: impl Into<String>) {
        self.draft.partial(self.finding(rule, at, message));
    }

    pub(crate) fn finish(self) -> Vec<Outcome> {
        self.outcomes
    }
}

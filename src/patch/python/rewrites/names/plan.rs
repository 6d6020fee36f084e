//! Works out, for one file, what each SDK name becomes and what the file will call it.

use std::collections::{BTreeMap, HashSet};

use crate::edit::Edit;
use crate::finding::shared_rules::TASKS_CORE_TO_EXTENSION;
use crate::lang::python::{Binding, Call, Import, Module, Node, Value};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::python::context::Context;
use crate::patch::python::rewrites::context::has_client_contexts;
use crate::patch::python::scan::{Reference, Scan};
use crate::patch::python::sdk::Sdk;
use crate::patch::python::sdk::api::{self, Fate};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Module(String),
    /// It is not essential where the name is only a type.
    Helper {
        name: &'static str,
        is_essential: bool,
    },
    /// The import is no longer needed.
    Nowhere,
}

/// A name that the file needs from a new place.
#[derive(Debug)]
pub(super) struct Move<'a> {
    pub(super) statement: Node<'a>,
    /// The entry that imported it. There is none for `module.Name` or a wildcard.
    pub(super) import: Option<Import<'a>>,
    pub(super) old: String,
    pub(super) home: Home,
    pub(super) name: String,
    pub(super) local: String,
}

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

    fn contains(&self, module: &Module<'a>, name: &'a str) -> bool {
        let is_listed =
            |binding: &Binding| binding.code().descendants().filter_map(Node::string).any(|it| it.text() == name);
        self.0.contains(&(Some(module.root.file()), name))
            || self.0.contains(&(None, name))
            || module.bindings("__all__", 0).iter().any(is_listed)
    }
}

fn sdk_wildcard<'a>(module: &Module<'a>) -> Option<Import<'a>> {
    module.imports.iter().rfind(|import| import.is_wildcard() && Sdk::of_path(import.module()).is_some()).copied()
}

pub(super) struct FilePlan<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) moves: Vec<Move<'a>>,
    /// The offset of the first use of a name that the helper provides.
    pub(super) first_use: usize,
}

impl<'a> FilePlan<'a> {
    pub(super) fn new(
        scan: &Scan<'a>,
        module: &'a Module<'a>,
        moving: &[Sdk],
        exports: &Exports<'a>,
        cx: &mut Context<'a>,
    ) -> Self {
        let mut plan = Self { module, moves: Vec::new(), first_use: usize::MAX };
        let is_moving = |path: &str| Sdk::of_path(path).is_some_and(|sdk| moving.contains(&sdk));
        for import in module.imports.iter().filter(|import| is_moving(import.module())) {
            plan.add_import(scan, *import, exports.contains(module, import.local()), cx);
        }
        for reference in scan.references_in(module.root.file()).iter().filter(|reference| is_moving(&reference.path)) {
            plan.add_indirect(scan, reference, cx);
        }
        plan
    }

    fn add_import(&mut self, scan: &Scan<'a>, import: Import<'a>, is_exported: bool, cx: &mut Context<'a>) {
        let (old, local) = (import.path(), import.local());
        let is_this = |binding: &Binding| binding.code() == import.item;
        let references = scan.references_in(self.module.root.file()).iter().map(|reference| reference.code);
        let uses: Vec<Node> =
            references.filter(|it| it.text() == local && scan.project.bindings(*it).iter().any(is_this)).collect();
        let is_deleted = |code: &Node| cx.deleted.iter().any(|deleted| deleted.contains(*code));
        let is_named_once = || self.module.words(|word| word == local).filter(|(_, it)| !it.is("comment")).count() == 1;
        let is_spent = !uses.is_empty() && uses.iter().all(is_deleted) && self.quoted(local).is_empty();

        let fate = api::fate(&old);
        let builds = is_exported || uses.iter().any(|code| builds(*code));
        let (home, name) = match (stand_in(&old, builds, cx), &fate) {
            _ if is_spent && !is_exported => (Home::Nowhere, ""),
            (Some((home, name)), _) => (home, name),
            (_, Fate::Kept) => return,
            (_, Fate::Removed) if import.from.is_some() && !is_exported && is_named_once() => (Home::Nowhere, ""),
            (_, Fate::Removed) => return removed(import.name, &old, cx),
            (_, Fate::Moved(new)) if import.from.is_none() || import.is_wildcard() => (Home::Module(new.clone()), ""),
            (_, Fate::Moved(new)) => new_home(new, self.module),
        };
        if matches!(home, Home::Helper { .. }) {
            self.first_use = uses.iter().map(|code| code.start()).fold(self.first_use, usize::min);
        }
        let is_other_import =
            |it: &Binding| matches!(it, Binding::Import(other) if other.package() != import.package());
        let can_rename = import.alias.is_none()
            && !is_exported
            && !api::is_module(&old)
            && !self.module.bindings(local, import.item.start()).iter().any(is_other_import)
            && self.is_free(name);
        let new_local = if can_rename && !name.is_empty() { name } else { local };
        if new_local != local {
            let is_same = |code: &Node<'a>| scan.project.bindings(*code).iter().any(is_this);
            let variables = self.module.variables(|word| word == local).filter(is_same).map(Node::range);
            let renamed: Vec<Edit> = variables.chain(self.quoted(local)).map(|at| Edit::replace(at, name)).collect();
            cx.edit(import.item, renamed);
        }
        let (name, local) = (name.to_owned(), new_local.to_owned());
        self.moves.push(Move { statement: import.statement, import: Some(import), old, home, name, local });
    }

    /// A name that is reached through a module, or that a wildcard brought.
    fn add_indirect(&mut self, scan: &Scan<'a>, reference: &Reference<'a>, cx: &mut Context<'a>) {
        let (code, old) = (reference.code, &reference.path);
        let root = std::iter::successors(Some(code), |code| code.object()).last().unwrap_or(code);
        let import = match scan.project.bindings(root).first() {
            Some(Binding::Import(import)) if root != code && Sdk::of_path(import.module()).is_some() => Some(*import),
            None => sdk_wildcard(self.module),
            _ => None,
        };
        let Some(import) = import.filter(|_| !cx.deleted.iter().any(|it| it.contains(code))) else { return };
        let fate = api::fate(old);
        let (home, name) = match (stand_in(old, builds(code), cx), &fate) {
            (Some(found @ (Home::Helper { is_essential: true, .. } | Home::Module(_), _)), _) => found,
            (_, Fate::Kept) => return,
            (_, Fate::Removed) => return removed(code, old, cx),
            (_, Fate::Moved(new)) => new_home(new, self.module),
        };
        let bound =
            if import.from.is_none() && import.alias.is_none() { import.package().to_owned() } else { import.path() };
        if let Home::Module(module) = &home
            && let Some(rest) = format!("{module}.{name}").strip_prefix(&format!("{}.", api::fate(&bound).path(&bound)))
            && root != code
        {
            let edit = Edit::replace(root.end() + 1..code.end(), rest);
            return cx.fix(code, format!("`{old}` is now `{module}.{name}`."), [edit]);
        }
        let local = if code.text() == name || self.is_free(name) { name.to_owned() } else { format!("_{name}") };
        cx.edit(code, [code.replace(&local)]);
        self.first_use = self.first_use.min(code.start());
        if !self.moves.iter().any(|known| known.local == local && known.statement == import.statement) {
            let (old, name) = (old.clone(), name.to_owned());
            self.moves.push(Move { statement: import.statement, import: None, old, home, name, local });
        }
    }

    fn is_free(&self, name: &str) -> bool {
        self.module.bindings(name, 0).is_empty() && self.module.variables(|word| word == name).next().is_none()
    }

    /// Where `name` stands in an annotation that is written as a string.
    fn quoted(&self, name: &str) -> Vec<std::ops::Range<usize>> {
        let in_annotation = |code: &Node| code.is("string_content") && code.enclosing("type").is_some();
        self.module.words(|word| word == name).filter(|(_, code)| in_annotation(code)).map(|(at, _)| at).collect()
    }

    pub(super) fn needs_helper(&self) -> bool {
        self.moves.iter().any(|it| matches!(it.home, Home::Helper { is_essential: true, .. }))
    }

    /// Falls back to the SDK's classes where they will do, so that the file needs no copy of the helper.
    pub(super) fn do_without_helper(&mut self, is_test: bool) {
        self.moves.retain(|it| !matches!(it.home, Home::Helper { is_essential: false, .. }));
        for entry in self.moves.iter_mut().filter(|it| is_test && it.name == "MCPServer") {
            entry.home = new_home(api::fate(&entry.old).path(&entry.old), self.module).0;
        }
    }

    /// The import statements that bring names which the helper now provides.
    pub(super) fn helper_sites(&self) -> Vec<Node<'a>> {
        let mut sites: Vec<Node> = Vec::new();
        for entry in self.moves.iter().filter(|it| matches!(it.home, Home::Helper { .. })) {
            if !sites.iter().any(|site| site.parent() == entry.statement.parent()) {
                sites.push(entry.statement);
            }
        }
        sites
    }

    /// The helper's names that are imported in the block of `site`, each with what the file calls it.
    pub(super) fn helper_names(&self, site: Node) -> BTreeMap<&'static str, String> {
        let in_block = self.moves.iter().filter(|entry| entry.statement.parent() == site.parent());
        let named = |entry: &Move| match entry.home {
            Home::Helper { name, .. } => Some((name, entry.local.clone())),
            _ => None,
        };
        in_block.filter_map(named).collect()
    }

    pub(super) fn import_helper_at(&mut self, site: Node, home: Home) {
        let in_block = self.moves.iter_mut().filter(|entry| entry.statement.parent() == site.parent());
        in_block.filter(|entry| matches!(entry.home, Home::Helper { .. })).for_each(|entry| entry.home = home.clone());
    }

    /// The names that the moves bind at the top level, each with its path.
    pub(super) fn imported(&self) -> BTreeMap<String, String> {
        let path = |entry: &Move| match &entry.home {
            Home::Module(module) if entry.statement.is_top_level() => {
                Some((entry.local.clone(), format!("{module}.{}", entry.name)))
            }
            _ => None,
        };
        self.moves.iter().filter_map(path).collect()
    }
}

/// Whether a use of a class makes instances of it, rather than only naming their type.
fn builds(code: Node) -> bool {
    let is_checked = |call: Call| call.function.name() == "isinstance";
    code.enclosing("type").is_none() && !Call::taking(code).is_some_and(is_checked)
}

/// What takes the place of an old name, where the new SDK's name for it would not do.
fn stand_in(old: &str, builds: bool, cx: &Context) -> Option<(Home, &'static str)> {
    let (name, is_essential) = match (Sdk::of_path(old)?, api::last_name(old)) {
        (Sdk::Mcp, "FastMCP") if builds => ("MCPServer", true),
        (Sdk::Mcp, "Server") if cx.features.contains("lowlevel") => ("Server", builds),
        (_, "PromptMessage") if builds && cx.features.contains("fastmcp_messages") => {
            return Some((Home::Module("fastmcp.prompts".to_owned()), "Message"));
        }
        (Sdk::Mcp, "request_ctx") => ("request_ctx", true),
        (Sdk::Mcp, "streamablehttp_client") => ("streamablehttp_client", true),
        _ => return None,
    };
    Some((Home::Helper { name, is_essential }, name))
}

fn new_home<'p>(path: &'p str, module: &Module) -> (Home, &'p str) {
    let (home, name) = match path.rsplit_once('.').unwrap_or(("", path)) {
        (_, "ServerRequestContext") if has_client_contexts(module) => ("mcp.client", "ClientRequestContext"),
        split => split,
    };
    (Home::Module(home.to_owned()), name)
}

fn removed(at: Node, old: &str, cx: &mut Context) {
    let is_task = old.contains(".experimental.task") || old.contains(".tasks") || old.contains(".TASK_");
    let rule = if is_task { &TASKS_CORE_TO_EXTENSION } else { &SDK_API_CHANGED };
    cx.hold_for(
        rule,
        at,
        format!("`{old}` is not in the new SDK."),
        "Replace it as the SDK's migration guide describes.",
    );
}

//! Works out, for one file, what each SDK name becomes and what the file will call it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::exports::{Exports, sdk_wildcard};
use crate::edit::Edit;
use crate::finding::shared_rules::TASKS_CORE_TO_EXTENSION;
use crate::lang::python::{Binding, Call, Import, Module, NewImport, Node};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::python::compat;
use crate::patch::python::context::Context;
use crate::patch::python::rewrites::context::has_client_contexts;
use crate::patch::python::scan::{Reference, Scan};
use crate::patch::python::sdk::Sdk;
use crate::patch::python::sdk::api::{self, Fate};
use crate::patch::python::spelling::HELPER;

pub(super) struct FilePlan<'a> {
    pub(super) module: &'a Module<'a>,
    /// The entries of import statements that go.
    pub(super) removed: Vec<Node<'a>>,
    pub(super) added: Vec<NewImport<'a>>,
    /// Each imported name that the file will call something else.
    pub(super) renamed: BTreeMap<&'a str, String>,
    /// The offset of the first use of a name that the helper provides.
    pub(super) first_use: usize,
    /// Whether the file can import the helper module.
    has_access: bool,
    /// Whether it may get a copy of the helper. A test does with the SDK's own class.
    may_copy: bool,
}

/// Whether a file cannot do without the helper.
pub(super) fn needs_helper<'a>(scan: &Scan<'a>, module: &Module<'a>, exports: &Exports<'a>, cx: &Context<'a>) -> bool {
    let file = module.root.file();
    let is_passed_on =
        |import: &Import<'a>| adapter(&import.path(), cx).is_some() && exports.contains(module, import.local());
    let is_adapted = |used: &Reference<'a>| adapter(&used.path, cx).is_some() && !cx.deleted.contains(&used.code);
    scan.references_in(file).iter().any(|used| is_adapted(used) && (builds(used.code) || uses_added_method(module)))
        || module.imports.iter().any(is_passed_on)
        || cx.wanted_in(file).iter().any(|wanted| wanted.helper_name().is_some())
}

impl<'a> FilePlan<'a> {
    pub(super) fn new(
        scan: &Scan<'a>,
        module: &'a Module<'a>,
        moving: &[Sdk],
        exports: &Exports<'a>,
        (has_access, may_copy): (bool, bool),
        cx: &mut Context<'a>,
    ) -> Self {
        let (removed, added, renamed) = Default::default();
        let mut plan = Self { module, removed, added, renamed, first_use: usize::MAX, has_access, may_copy };
        let is_moving = |path: &str| Sdk::of_path(path).is_some_and(|sdk| moving.contains(&sdk));
        let deleted: Vec<Node> = cx.deleted.iter().copied().filter(|code| code.file() == module.root.file()).collect();
        for import in &module.imports {
            let is_exported = || exports.contains(module, import.local());
            if plan.is_spent(import, &deleted) && !is_exported() {
                plan.removed.push(import.item);
            } else if is_moving(import.module()) {
                plan.move_import(scan, *import, is_exported(), cx);
            }
        }
        for reference in scan.references_in(module.root.file()) {
            let is_deleted = deleted.iter().any(|code| code.contains(reference.code));
            if is_moving(&reference.path) && !is_deleted && !api::is_module_and_function(&reference.path) {
                plan.move_indirect(scan, reference, cx);
            }
        }
        for wanted in cx.wanted_in(module.root.file()).iter().filter(|wanted| wanted.helper_name().is_some()) {
            plan.first_use = plan.first_use.min(wanted.at.start());
            plan.added.extend(wanted.near.map(|near| new_import(&wanted.path, &wanted.local, near)));
        }
        plan
    }

    /// Whether the edits delete every use of an import.
    fn is_spent(&self, import: &Import<'a>, deleted: &[Node<'a>]) -> bool {
        let local = import.local();
        let is_deleted = |code: Node| deleted.iter().any(|outer| outer.contains(code));
        deleted.iter().any(|code| code.descendants().any(|name| name.text() == local))
            && self.module.variables(|word| word == local).all(is_deleted)
            && self.quoted(local).is_empty()
    }

    /// The path that an old one becomes in this file. `None` when there is nothing to change, or no way to.
    fn destination(&self, old: &str, builds: bool, cx: &Context) -> Option<String> {
        let is_needed = |name: &&str| match *name {
            compat::APP if builds => self.has_access || self.may_copy,
            compat::APP => self.has_access && uses_added_method(self.module),
            compat::DECORATED => builds || self.has_access,
            _ => true,
        };
        if let Some(name) = adapter(old, cx).filter(is_needed) {
            return Some(format!("{HELPER}.{name}"));
        }
        if api::last_name(old) == "PromptMessage" && builds && cx.features.contains("fastmcp_messages") {
            return Some("fastmcp.prompts.Message".to_owned());
        }
        if api::last_name(old) == "request_ctx" {
            return Some("fastmcp.server.dependencies.fastmcp_request_ctx".to_owned());
        }
        let Fate::Moved(new) = api::fate(old) else { return None };
        let is_for_client = api::last_name(&new) == "ServerRequestContext" && has_client_contexts(self.module);
        Some(if is_for_client { "mcp.client.ClientRequestContext".to_owned() } else { new })
    }

    fn move_import(&mut self, scan: &Scan<'a>, import: Import<'a>, is_exported: bool, cx: &mut Context<'a>) {
        let (old, local) = (import.path(), import.local());
        let is_this =
            |code: &Node<'a>| scan.project.bindings(*code).iter().any(|binding| binding.code() == import.item);
        if adapter(&old, cx).is_none() && api::fate(&old) == Fate::Kept && api::last_name(&old) != "PromptMessage" {
            return;
        }
        let uses: Vec<Node> = self.module.variables(|word| word == local).filter(is_this).collect();
        let is_name = import.from.is_some() && !import.is_wildcard();
        if is_name && api::is_module_and_function(&old) && uses.iter().all(|code| code.member().is_none()) {
            return;
        }
        let Some(new) = self.destination(&old, is_exported || uses.iter().any(|code| builds(*code)), cx) else {
            let is_unused =
                self.module.words(|word| word == local).filter(|(_, code)| !code.is("comment")).count() == 1;
            match api::fate(&old) {
                Fate::Removed if import.from.is_some() && !is_exported && is_unused => {
                    cx.fix(import.name, format!("`{old}` is not in the new SDK."), []);
                    self.removed.push(import.item);
                }
                Fate::Removed => report_removed(import.name, &old, cx),
                _ => {}
            }
            return;
        };
        if import.from.is_none() || import.is_wildcard() {
            return cx.fix(import.name, reason(&old, &new), [import.from.unwrap_or(import.name).replace(&new)]);
        }
        let name = api::last_name(&new);
        let is_other_import =
            |binding: &Binding| matches!(binding, Binding::Import(other) if other.package() != import.package());
        let can_rename = import.alias.is_none()
            && !is_exported
            && !api::is_module(&old)
            && !self.module.bindings(local, import.item.start()).iter().any(is_other_import)
            && self.is_free(name);
        let mut edits = Vec::new();
        if can_rename {
            // An overriding method may not ask for less than the base's does, and that names the SDK's own class.
            let own = self.destination(&old, false, cx).filter(|own| *own != new && self.is_free(api::last_name(own)));
            let (wide, uses): (Vec<Node>, Vec<Node>) =
                uses.iter().partition(|code| own.is_some() && is_parameter_of_override(**code));
            if let Some(own) = own.filter(|_| !wide.is_empty()) {
                edits.extend(wide.iter().map(|code| code.replace(api::last_name(&own))));
                self.added.push(new_import(&own, api::last_name(&own), import.statement));
            }
            let spelled = uses.iter().map(|code| code.range()).chain(self.quoted(local));
            edits.extend(spelled.map(|range| Edit::replace(range, name)));
            self.renamed.insert(local, name.to_owned());
        }
        cx.fix(import.name, reason(&old, &new), edits);
        if new.starts_with(HELPER) {
            self.first_use = uses.iter().map(|code| code.start()).fold(self.first_use, usize::min);
        }
        self.removed.push(import.item);
        self.added.push(new_import(&new, if can_rename { name } else { local }, import.statement));
    }

    /// A name that is reached through a module, or that a wildcard brought.
    fn move_indirect(&mut self, scan: &Scan<'a>, reference: &Reference<'a>, cx: &mut Context<'a>) {
        let (code, old) = (reference.code, &reference.path);
        let root = std::iter::successors(Some(code), |code| code.object()).last().unwrap_or(code);
        let import = match scan.project.bindings(root).first() {
            Some(Binding::Import(import)) if root != code && Sdk::of_path(import.module()).is_some() => Some(*import),
            None => sdk_wildcard(self.module),
            _ => None,
        };
        let Some(import) = import else { return };
        let Some(new) = self.destination(old, builds(code), cx) else {
            if api::fate(old) == Fate::Removed {
                report_removed(code, old, cx);
            }
            return;
        };
        let is_plain = import.from.is_none() && import.alias.is_none();
        let bound = if is_plain { import.package().to_owned() } else { import.path() };
        let through_root = new.strip_prefix(&format!("{}.", api::fate(&bound).path(&bound)));
        if let Some(rest) = through_root.filter(|_| root != code) {
            return cx.fix(code, reason(old, &new), [Edit::replace(root.end() + 1..code.end(), rest)]);
        }
        let name = api::last_name(&new);
        let local = if code.text() == name || self.is_free(name) { name.to_owned() } else { format!("_{name}") };
        cx.fix(code, reason(old, &new), [code.replace(&local)]);
        self.first_use = self.first_use.min(code.start());
        self.added.push(new_import(&new, &local, import.statement));
    }

    fn is_free(&self, name: &str) -> bool {
        self.module.bindings(name, 0).is_empty() && self.module.variables(|word| word == name).next().is_none()
    }

    /// Where `name` stands in an annotation that is written as a string.
    fn quoted(&self, name: &str) -> Vec<Range<usize>> {
        let in_annotation = |code: &Node| code.is("string_content") && code.enclosing("type").is_some();
        self.module.words(|word| word == name).filter(|(_, code)| in_annotation(code)).map(|(at, _)| at).collect()
    }

    pub(super) fn helper_names(&mut self) -> Vec<(Node<'a>, BTreeMap<String, String>)> {
        let mut sites: Vec<(Node, BTreeMap<String, String>)> = Vec::new();
        for new in self.added.extract_if(.., |new| new.module == HELPER) {
            let entry = (new.name.unwrap_or_default(), new.local);
            match sites.iter_mut().find(|(site, _)| site.parent() == new.near.parent()) {
                Some((_, names)) => names.extend([entry]),
                None => sites.push((new.near, BTreeMap::from([entry]))),
            }
        }
        sites
    }

    /// Imports what new code uses, unless a moved import brings it already.
    pub(super) fn add_wanted(&mut self, cx: &Context<'a>) {
        for wanted in cx.wanted_in(self.module.root.file()).iter().filter(|wanted| wanted.helper_name().is_none()) {
            let Some(near) = wanted.near else {
                let still_used = self.module.imports.iter().filter(|import| import.local() == wanted.local);
                still_used.for_each(|import| self.removed.retain(|item| *item != import.item));
                continue;
            };
            let brings_it = |new: &NewImport| new.local == wanted.local && new.near.parent() == near.parent();
            if !self.added.iter().any(brings_it) {
                self.added.push(new_import(&wanted.path, &wanted.local, near));
            }
        }
    }

    /// Whether this import is a paragraph of its own, which the edits leave empty.
    pub(super) fn empties_paragraph(&self, statement: Node<'a>) -> bool {
        let above = &statement.source.text[..statement.start()];
        let mut imports = self.module.imports.iter().filter(|import| import.statement == statement);
        (above.is_empty() || above.ends_with("\n\n"))
            && imports.all(|import| self.removed.contains(&import.item))
            && !self.added.iter().any(|new| new.near == statement && !new.module.ends_with(compat::MODULE))
    }
}

fn new_import<'a>(path: &str, local: &str, near: Node<'a>) -> NewImport<'a> {
    let (module, name) = path.rsplit_once('.').map_or((path, None), |(module, name)| (module, Some(name.to_owned())));
    NewImport { module: module.to_owned(), name, local: local.to_owned(), near, starts_paragraph: false }
}

/// Whether a use of a class makes instances of it, rather than only naming their type.
fn builds(code: Node) -> bool {
    let is_checked = Call::taking(code).is_some_and(|call| call.function.name() == "isinstance");
    code.enclosing("type").is_none() && !is_checked
}

/// Whether `code` annotates a parameter of a method, in a class that has a base.
fn is_parameter_of_override(code: Node) -> bool {
    let class = code.enclosing("parameters").and_then(|parameters| parameters.enclosing("class_definition"));
    !builds(code) && class.is_some_and(|class| class.field("superclasses").is_some())
}

/// Whether a type checker needs the helper's class in this file's annotations, since the SDK's lacks the method.
fn uses_added_method(module: &Module) -> bool {
    !module.attributes_named("get_context").is_empty()
}

/// The part of the helper that takes the place of an old name.
pub(super) fn adapter(old: &str, cx: &Context) -> Option<&'static str> {
    match (Sdk::of_path(old)?, api::last_name(old)) {
        (Sdk::Mcp, "FastMCP") if compat::APP_FEATURES.iter().any(|name| cx.features.contains(name)) => {
            Some(compat::APP)
        }
        (Sdk::Mcp, "Server") if cx.features.contains("decorators") => Some(compat::DECORATED),
        (Sdk::Mcp, "request_ctx") if !cx.features.contains("fastmcp_request") => Some("request_ctx"),
        (Sdk::Mcp, "streamablehttp_client") => Some("streamablehttp_client"),
        _ => None,
    }
}

fn reason(old: &str, new: &str) -> String {
    match (api::last_name(new), api::fate(old)) {
        (compat::DECORATED, _) => "The low-level `Server` no longer has decorators for its handlers.".to_owned(),
        ("Message", Fate::Kept) => "A prompt now returns fastmcp's own `Message`.".to_owned(),
        (_, Fate::Moved(moved)) => format!("`{old}` is now `{moved}`."),
        _ => format!("`{old}` is not in the new SDK."),
    }
}

fn report_removed(at: Node, old: &str, cx: &mut Context) {
    let is_task = old.split('.').any(|part| part.starts_with("task") || part.starts_with("TASK_"));
    let rule = if is_task { &TASKS_CORE_TO_EXTENSION } else { &SDK_API_CHANGED };
    cx.hold_for(
        rule,
        at,
        format!("`{old}` is not in the new SDK."),
        "Replace it as the SDK's migration guide describes.",
    );
}

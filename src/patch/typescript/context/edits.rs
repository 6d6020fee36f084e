//! The edits that rewrites are made of. They go straight into the draft, but for those of imports, which are collected first.

use std::ops::Range;

use super::{Changes, Context};
use crate::edit::{self, Edit, lines};
use crate::lang::typescript::{File, Imports, ModuleSystem, Node};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::compat::{Helper, PLACEHOLDER};
use crate::patch::typescript::sdk::SERVER;

impl<'a> Context<'a> {
    pub(crate) fn changes(&mut self, file: &'a File) -> &mut Changes<'a> {
        let system = (!self.changes.contains_key(file.path())).then(|| self.module_system(file));
        self.changes.entry(file.path()).or_insert_with(|| Changes {
            file,
            imports: Imports::new(file, system.unwrap_or(ModuleSystem::Es)),
            helpers: Vec::new(),
        })
    }

    pub(crate) fn edit(&mut self, file: &'a File, edit: Edit) {
        self.draft.edit(file.path(), [Edit { fix: self.fix, ..edit }]);
    }

    pub(crate) fn replace(&mut self, node: Node<'a>, text: impl Into<String>) {
        self.edit(node.file(), Edit::replace(node.range(), text));
    }

    pub(crate) fn before(&mut self, node: Node<'a>, text: impl Into<String>) {
        self.edit(node.file(), Edit::insert(node.start(), text));
    }

    pub(crate) fn after(&mut self, node: Node<'a>, text: impl Into<String>) {
        self.edit(node.file(), Edit::insert(node.end(), text));
    }

    /// Surrounds `node`, inside whatever surrounds it already.
    pub(crate) fn wrap(&mut self, node: Node<'a>, before: impl Into<String>, after: impl Into<String>) {
        self.before(node, before);
        let closing = Edit { fix: self.fix, ..Edit::insert(node.end(), after) };
        self.draft.edits.entry(node.file().path().to_owned()).or_default().insert(0, closing);
    }

    /// Casts `node` to a type of the SDK.
    pub(crate) fn cast(&mut self, node: Node<'a>, module: &str, name: &str) {
        let name = self.import_type(node.file(), module, name);
        self.wrap(node, "", format!(" as {name}"));
    }

    /// Makes `(node as Type)`.
    pub(crate) fn cast_in_parentheses(&mut self, node: Node<'a>, written: &str) {
        self.wrap(node, node.opening_parenthesis(), format!(" as {written})"));
    }

    /// Passes `node` through a helper.
    pub(crate) fn adapt(&mut self, node: Node<'a>, helper: &'static Helper) {
        let name = self.helper(node.file(), helper);
        self.wrap(node, format!("{name}("), ")");
    }

    /// The text in `range` after the edits so far, for copying code.
    pub(crate) fn rewritten(&self, file: &File, range: Range<usize>) -> String {
        let edits = self.draft.edits_of(file.path());
        // An overlap shows again when the file's edits are applied, and holds the unit.
        edit::apply_within(file.text(), range.clone(), edits).unwrap_or_else(|_| file.text()[range].to_owned())
    }

    /// The same, and deletes it, for moving code.
    pub(crate) fn take(&mut self, file: &'a File, range: Range<usize>) -> String {
        let text = self.rewritten(file, range.clone());
        let edits = self.draft.edits.entry(file.path().to_owned()).or_default();
        edits.retain(|edit| edit.range.start < range.start || edit.range.end > range.end);
        self.edit(file, Edit::delete(range));
        text
    }

    /// The local name of `module`'s export `name`, which is imported if need be.
    pub(crate) fn import(&mut self, file: &'a File, module: &str, name: &str) -> String {
        let module = self.specifier(module);
        self.changes(file).imports.request(&module, name, false)
    }

    pub(crate) fn import_type(&mut self, file: &'a File, module: &str, name: &str) -> String {
        let module = self.specifier(module);
        self.changes(file).imports.request(&module, name, true)
    }

    /// The local name of a helper, which is generated and imported.
    pub(crate) fn helper(&mut self, file: &'a File, helper: &'static Helper) -> String {
        let changes = self.changes(file);
        changes.helpers.push(helper);
        changes.imports.request(PLACEHOLDER, helper.name, helper.is_type())
    }

    /// Notes that `code` is removed. An import goes when its last use does.
    pub(crate) fn release(&mut self, code: Node<'a>) {
        self.changes(code.file()).imports.release(code);
    }

    /// Removes the `<…>` of a call or a type.
    pub(crate) fn drop_type_arguments(&mut self, node: Node<'a>) {
        if let Some(arguments) = node.field("type_arguments") {
            for (inferred, position) in arguments.children().zip(0..).filter(|(part, _)| part.text().contains("infer "))
            {
                if self.name_inferred_type(inferred, position).is_none() {
                    let message = "The new SDK's type has no type parameters, so there is nothing to infer. Name the type that you need.";
                    return self.hold(&SDK_API_CHANGED, inferred, message);
                }
            }
            self.release(arguments);
            self.replace(arguments, "");
        }
    }

    /// In `T extends Server<infer R> ? R : never`, `R` becomes the type that the SDK now always has in that place.
    fn name_inferred_type(&mut self, inferred: Node<'a>, position: usize) -> Option<()> {
        let generic = inferred.of_kind("infer_type")?.parent()?.parent()?;
        let is_peer = matches!(generic.first()?.text(), "Server" | "Client" | "Protocol");
        let result = generic.inside("conditional_type").filter(|_| is_peer)?.field("consequence")?;
        let fixed = self.import_type(inferred.file(), SERVER, ["Request", "Notification", "Result"].get(position)?);
        let name = inferred.first()?.text();
        for used in result.descendants().filter(|part| part.is("type_identifier") && part.text() == name) {
            self.replace(used, &fixed);
        }
        Some(())
    }

    pub(crate) fn fresh_name(&mut self, file: &'a File, wanted: &str) -> String {
        self.changes(file).imports.fresh_name(wanted)
    }

    /// Turns the requests about imports into edits.
    pub(crate) fn edit_imports(&mut self) {
        for Changes { file, imports, .. } in std::mem::take(&mut self.changes).into_values() {
            match imports.edits() {
                Ok(edits) => {
                    // New lines of imports go above whatever else is put at the start of the next line.
                    let is_lines = |edit: &Edit| edit.range.is_empty() && edit.text.ends_with('\n');
                    let (first, rest): (Vec<_>, Vec<_>) = edits.into_iter().partition(is_lines);
                    self.draft.edits.entry(file.path().to_owned()).or_default().splice(0..0, first);
                    self.draft.edit(file.path(), rest);
                }
                Err(list) => self.hold(
                    &SDK_API_CHANGED,
                    list,
                    "These names now come from several modules. Load each with a statement of its own.",
                ),
            }
            imports.modules().into_iter().for_each(|module| self.depend(file.path(), file.is_test(), module));
        }
        for (path, edits) in &mut self.draft.edits {
            let text = self.workspace.file(path).and_then(|file| file.text().ok()).unwrap_or_default();
            edits.retain(|edit| text.get(edit.range.clone()) != Some(&edit.text));
        }
        self.draft.edits.retain(|_, edits| !edits.is_empty());
    }

    pub(crate) fn rename_member(&mut self, access: Node<'a>, name: &str) {
        let Some(spelling) = access.member_name() else { return };
        self.replace(
            spelling,
            if spelling.string().is_some() { access.file().style().string(name) } else { name.to_owned() },
        );
    }

    /// Removes the constant, or the lone import, that `name` refers to once its last use is gone.
    pub(crate) fn drop_if_unused(&mut self, name: Node<'a>) {
        let file = name.file();
        let Some((declared, statement)) = name.binding().and_then(|name| Some((name, name.statement()?))) else {
            return;
        };
        let is_alone = statement
            .descendants()
            .filter(|node| node.kind().ends_with("identifier") && node.binding() == Some(*node))
            .count()
            == 1;
        let is_old_import =
            statement.field("source").and_then(Node::string).is_some_and(|module| self.sdk.owns(module));
        let is_private = statement.inside("export_statement").is_none() && !statement.is("export_statement");
        let is_needed_later = self.rewritten(file, file.root().range()).contains(&format!("{}.object(", name.text()));
        if is_alone
            && is_private
            && !is_old_import
            && !is_needed_later
            && self.changes(file).imports.uses(declared).is_empty()
        {
            self.release(statement);
            self.edit(file, Edit::delete(lines::whole_lines(file.text(), statement.range())));
        }
    }
}

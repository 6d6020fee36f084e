//! Where a function is called, across files.

use std::collections::BTreeSet;

use super::Value;
use crate::lang::typescript::{Call, File, Node, Program};

/// Through how many re-exporting files a name is followed.
const MAX_HOPS: usize = 4;

impl<'a> Program<'a> {
    /// The calls that can be shown to reach `function`. Calls through a table or a callback parameter are not found.
    pub(crate) fn callers(&self, function: Node<'a>) -> Vec<Call<'a>> {
        if let Some(known) = self.callers.borrow().get(&function) {
            return known.clone();
        }
        let class = function
            .parent()
            .and_then(Node::parent)
            .filter(|item| item.is_class() && function.key() == Some("constructor"));
        let (subject, value) =
            class.map_or((function, Value::Function(function)), |class| (class, Value::Class(class)));
        let mut callees = self.namings(subject);
        callees.extend(class.into_iter().flat_map(|class| self.super_calls(class)));
        // In `function connect(server) { server.connect() }`, the method cannot be known before the callers are.
        let is_namesake = |call: &Call<'a>| {
            function.is("function_declaration") && function.contains(call.node) && call.method().is_some()
        };
        let calls = callees.into_iter().filter_map(Node::called).filter(|call| !is_namesake(call));
        let found: Vec<_> = calls.filter(|call| self.values(call.callee).contains(&value)).collect();
        self.callers.borrow_mut().insert(function, found.clone());
        found
    }

    /// The expressions that may name a function or a class.
    fn namings(&self, subject: Node<'a>) -> BTreeSet<Node<'a>> {
        let file = subject.file();
        let mut mentions = BTreeSet::from([subject]);
        if subject.passed().is_some() {
            return mentions;
        }
        let holder = subject
            .wrapped()
            .parent()
            .and_then(|parent| ["name", "key", "left"].iter().find_map(|field| parent.field(field)));
        for name in subject.field("name").into_iter().chain(holder) {
            let name = name.member_name().unwrap_or(name);
            let is_local = name.binding().is_some() && name.ancestors().any(|outer| outer.is("statement_block"));
            let files = match name.kind() {
                _ if is_local => vec![file],
                "identifier" | "type_identifier" => self.files_that_may_use(file, name.text()),
                _ if name.text() == "exports" => Vec::new(),
                _ => self.files_containing(&[&format!(".{}", name.text())]),
            };
            mentions.extend(files.into_iter().flat_map(|file| file.spelled(name.text())).flat_map(with_aliases));
        }
        if subject.function().is_none() && (file.text().contains("default") || file.text().contains("module.exports")) {
            mentions.extend(self.default_import_uses(file));
        }
        mentions
    }

    /// The file itself, and those that spell `name` and import the file, directly or through others.
    pub(super) fn files_that_may_use(&self, file: &'a File, name: &str) -> Vec<&'a File> {
        let mut reached = BTreeSet::from([file.number]);
        let mut frontier = vec![file.number];
        for _ in 0..MAX_HOPS {
            let importers =
                frontier.iter().flat_map(|number| self.sources.importers(*number)).map(|(importer, _)| *importer);
            let fresh: Vec<_> = importers.filter(|importer| reached.insert(*importer)).collect();
            frontier = fresh.into_iter().filter(|number| self.sources.may_pass_on(*number, name)).collect();
        }
        reached
            .into_iter()
            .filter(|number| self.sources.text(*number).contains(name))
            .filter_map(|number| self.sources.parsed(number))
            .collect()
    }

    /// The uses of a module's default export, or of the whole of it, under whatever name each importer chose.
    fn default_import_uses(&self, file: &'a File) -> Vec<Node<'a>> {
        let mut uses = Vec::new();
        for (importer, offset) in self.sources.importers(file.number) {
            let Some(statement) = self.sources.parsed(*importer).and_then(|item| item.node_at(*offset).statement())
            else {
                continue;
            };
            let is_local = |node: &Node<'a>| node.kind().contains("identifier") && node.binding() == Some(*node);
            let named = statement.descendants().filter(is_local).flat_map(Node::references);
            let direct =
                statement.descendants().filter(|node| node.is("call_expression") && node.range().contains(offset));
            for expr in named.chain(direct) {
                uses.push(expr.accessed().filter(|(_, name)| *name == "default").map_or(expr, |(access, _)| access));
            }
        }
        uses
    }

    fn super_calls(&self, class: Node<'a>) -> Vec<Node<'a>> {
        let Some(name) = class.field("name") else { return Vec::new() };
        let files = self
            .files_that_may_use(class.file(), name.text())
            .into_iter()
            .filter(|file| file.text().contains("super("));
        files.flat_map(|file| file.nodes("super")).collect()
    }
}

/// The expression that this spelling of a name is part of, or the uses of the name that it is imported as.
fn with_aliases(spelling: Node<'_>) -> Vec<Node<'_>> {
    match spelling.parent() {
        Some(access) if spelling.role() == "property" => vec![access],
        Some(rename) if matches!(rename.kind(), "import_specifier" | "pair_pattern") => {
            rename.children().last().map(Node::references).unwrap_or_default()
        }
        _ => vec![spelling],
    }
}

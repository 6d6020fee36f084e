//! The places where a file loads another module, and the form that each takes.

use std::collections::BTreeSet;

use super::{Call, File, Node};
use crate::edit::Edit;
use crate::syntax::LazyQuery;

static LOADS: LazyQuery = LazyQuery::new(include_str!("../../../queries/typescript/loads.scm"));

/// What test runners call the functions that replace a module.
const MOCKS: [&str; 7] =
    ["mock", "doMock", "unmock", "doUnmock", "unstable_mockModule", "module", "createMockFromModule"];
/// And those that load the real one.
const ACTUALS: [&str; 4] = ["importActual", "requireActual", "importMock", "requireMock"];
/// What compilers wrap around `require`.
const INTEROP: [&str; 5] =
    ["__importStar", "__importDefault", "__toESM", "_interopRequireWildcard", "_interopRequireDefault"];

#[derive(Clone, Debug)]
pub(crate) struct Load<'a> {
    /// The string that names the module.
    pub(crate) specifier: Node<'a>,
    pub(crate) form: Form<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form<'a> {
    /// Names between braces: imported, re-exported or destructured.
    Named {
        list: Node<'a>,
        /// The statement that does nothing else, which can therefore be repeated or dropped.
        statement: Option<Node<'a>>,
    },
    /// The whole module under one name.
    Namespace { name: Node<'a>, statement: Option<Node<'a>> },
    /// `require("m").name`; the node is that access.
    Member(Node<'a>),
    /// `export * from "m"`; the node is the statement.
    ReexportAll(Node<'a>),
    /// `vi.mock("m", …)` and its relatives.
    Mock(Call<'a>),
    /// The module goes somewhere else, or nowhere.
    Other,
}

impl<'a> Load<'a> {
    pub(crate) fn module(&self) -> &'a str {
        self.specifier.string().unwrap_or_default()
    }

    /// Points the load at another module.
    pub(crate) fn redirect(&self, module: &str) -> Edit {
        Edit::replace(self.specifier.start() + 1..self.specifier.end() - 1, module)
    }

    /// The `import(…)` expression, if that is how the module is loaded.
    pub(crate) fn dynamic_import(&self) -> Option<Call<'a>> {
        self.specifier.passed().map(|(call, _)| call).filter(|call| call.callee.is("import"))
    }

    /// The edits that turn `import(…)` into `require(…)`.
    pub(crate) fn to_require(&self) -> Vec<Edit> {
        let Some(call) = self.dynamic_import() else { return Vec::new() };
        match call.node.inside("await_expression") {
            Some(awaited) => vec![Edit::replace(awaited.start()..call.callee.end(), "require")],
            None => {
                vec![Edit::replace(call.callee.range(), "Promise.resolve(require"), Edit::insert(call.node.end(), ")")]
            }
        }
    }
}

impl File {
    /// The loads of the modules whose name holds `needle`, in source order.
    pub(crate) fn loads(&self, needle: &str) -> Vec<Load<'_>> {
        let offsets = memchr::memmem::find_iter(self.text().as_bytes(), needle);
        let strings: BTreeSet<_> =
            offsets.filter_map(|at| self.node_at(at).parent().filter(|parent| parent.string().is_some())).collect();
        strings.into_iter().filter_map(|specifier| Some(Load { specifier, form: self.form(specifier)? })).collect()
    }

    fn form<'a>(&'a self, specifier: Node<'a>) -> Option<Form<'a>> {
        let parent = specifier.parent()?;
        let around = self.syntax.root_node().descendant_for_byte_range(parent.start(), parent.end())?;
        let matches = LOADS.matches(self.language, around, self.text()).ok()?;
        let (way, _) =
            matches.iter().flat_map(|item| item.captures()).find(|(_, node)| node.byte_range() == specifier.range())?;
        match *way {
            "import" => Some(import_form(specifier.statement()?)),
            "export" => Some(match parent.first() {
                Some(list) if list.is("export_clause") => Form::Named { list, statement: Some(parent) },
                Some(first) if first == specifier => Form::ReexportAll(parent),
                _ => Form::Other,
            }),
            _ => call_form(specifier.passed()?.0),
        }
    }
}

fn import_form(statement: Node<'_>) -> Form<'_> {
    let clause = statement.first().filter(|inner| inner.is("import_require_clause") || inner.children().count() == 1);
    let statement = Some(statement);
    match clause.and_then(Node::first) {
        Some(list) if list.is("named_imports") => Form::Named { list, statement },
        Some(name) if name.is("identifier") => Form::Namespace { name, statement },
        Some(all) if all.is("namespace_import") => {
            all.first().map_or(Form::Other, |name| Form::Namespace { name, statement })
        }
        _ => Form::Other,
    }
}

fn call_form(call: Call<'_>) -> Option<Form<'_>> {
    match call.method().map_or(call.callee.text(), |(_, name)| name) {
        "require" | "import" => Some(destination(call.node)),
        name if ACTUALS.contains(&name) => Some(Form::Mock(call)),
        name if MOCKS.contains(&name) && call.method().is_some() => Some(Form::Mock(call)),
        _ => None,
    }
}

/// Where the module that `loaded` evaluates to ends up.
fn destination(loaded: Node<'_>) -> Form<'_> {
    let mut value = loaded.wrapped();
    while let Some(outer) = carried(value) {
        value = outer.wrapped();
    }
    let target = match value.parent() {
        Some(parent) if parent.is("variable_declarator") => parent.field("name"),
        Some(parent) if parent.is("assignment_expression") => {
            parent.field("left").filter(|node| node.is("object_pattern"))
        }
        Some(parent) if parent.is("array") => gathered(parent, value),
        _ => match value.accessed() {
            Some((access, "then")) => access.called().and_then(|call| call.argument(0)?.parameters().first().copied()),
            Some((access, _)) => return Form::Member(access),
            None => None,
        },
    };
    let declaration = value.inside("variable_declarator").and_then(Node::parent);
    let is_alone = |node: &Node<'_>| {
        node.children().count() == 1
            && node.parent().is_some_and(|parent| matches!(parent.kind(), "program" | "statement_block"))
    };
    let statement = declaration.filter(is_alone);
    match target {
        Some(list) if list.is("object_pattern") && list.children().all(|child| child.key().is_some()) => {
            Form::Named { list, statement }
        }
        Some(name) if name.is("identifier") => Form::Namespace { name, statement },
        _ => Form::Other,
    }
}

/// The expression around `value` that still stands for the same module.
fn carried(value: Node<'_>) -> Option<Node<'_>> {
    let interop = || value.passed().map(|(call, _)| call).filter(|call| INTEROP.contains(&call.callee.text()));
    // `import()` compiled to CommonJS: `Promise.resolve().then(() => require("m"))`.
    let deferred = || {
        value
            .inside("arrow_function")?
            .passed()
            .map(|(call, _)| call)
            .filter(|call| call.callee.text() == "Promise.resolve().then")
    };
    value.inside("await_expression").or_else(|| Some(interop().or_else(deferred)?.node))
}

/// The pattern that receives `element` in `const [a, b] = await Promise.all([…])`.
fn gathered<'a>(array: Node<'a>, element: Node<'a>) -> Option<Node<'a>> {
    let (all, _) = array.passed().filter(|(call, _)| call.callee.text() == "Promise.all")?;
    let patterns = all.node.inside("await_expression")?.inside("variable_declarator")?.field("name")?;
    let is_dense = patterns.is("array_pattern") && patterns.children().count() == array.children().count();
    patterns.children().nth(array.children().position(|item| item == element)?).filter(|_| is_dense)
}

//! Moves a server's construction and registrations into a function, and leaves its state outside.
//!
//! ```diff
//! -const server = new McpServer(info); addTools(server);
//! +function createServer() { const server = new McpServer(info); addTools(server); return server; }
//! ```

use std::collections::BTreeSet;
use std::ops::Range;

use super::repeatable::{self, Use};
use super::session_work;
use super::syntax::{self, only_wires, with_comments};
use crate::edit::{Edit, lines};
use crate::lang::typescript::Node;
use crate::patch::typescript::context::Context;

/// Tells whether the variable has a use that stays, given which nodes move into the factory.
pub(super) type IsKept<'k, 'a> = dyn Fn(&dyn Fn(Node<'a>) -> bool) -> bool + 'k;

/// The statements from a server's declaration to its last registration.
struct Layout<'a> {
    declaration: Node<'a>,
    last: Node<'a>,
    /// Declarations and logs among the registrations. They go before the factory, and so still run once.
    state: Vec<Node<'a>>,
}

/// Makes the factory for the server that `name` declares, and returns the call of it.
pub(super) fn extract<'a>(cx: &mut Context<'a>, name: Node<'a>, is_kept: &IsKept<'_, 'a>) -> Option<String> {
    let construction = syntax::initializer(name)?.call().filter(|call| call.is_new)?;
    let layout = Layout::of(cx, name)?;
    let (file, text) = (name.file(), name.file().text());
    let (indent, style) = (layout.declaration.indentation(), file.style());
    let whole = lines::line_start(text, layout.declaration.start())..lines::line_end(text, layout.last.end());
    let moved: Vec<Range<usize>> = layout.state.iter().map(|node| with_comments(*node)).collect();
    let state: String = moved.iter().map(|range| cx.take(file, range.clone())).collect();
    let state = if state.is_empty() { state } else { format!("{}\n\n", state.trim_end()) };
    cx.edit(file, Edit::insert(with_comments(layout.declaration).start, state));

    // The lines that other rewrites have added after the declaration move in too.
    let added = cx.draft.edits.get_mut(file.path()).into_iter().flatten();
    for edit in added.filter(|edit| edit.range.start == layout.declaration.end() && edit.text.starts_with('\n')) {
        edit.text.insert_str(1, &style.indent);
    }
    let factory = factory_name(cx, name);
    let result = if file.is_typescript() { format!(": {}", construction.callee.text()) } else { String::new() };
    cx.edit(file, Edit::insert(whole.start, format!("{indent}function {factory}(){result} {{\n")));
    let literals: Vec<_> =
        file.nodes("template_string").chain(file.nodes("string")).filter(|node| node.text().contains('\n')).collect();
    let starts =
        std::iter::once(whole.start).chain(text[whole.clone()].match_indices('\n').map(|(at, _)| whole.start + at + 1));
    for start in
        starts.filter(|start| !text[*start..].starts_with('\n') && !moved.iter().any(|item| item.contains(start)))
    {
        if !literals.iter().any(|literal| literal.start() < start && start < literal.end()) {
            cx.edit(file, Edit::insert(start, style.indent.clone()));
        }
    }
    let (server, semicolon) = (name.text(), style.semicolon);
    let mut ending = format!("\n\n{indent}{}return {server}{semicolon}\n{indent}}}", style.indent);
    if is_kept(&|node| whole.contains(&node.start())) {
        ending += &format!("\n\n{indent}const {server} = {factory}(){semicolon}");
    }
    cx.edit(file, Edit::insert(whole.end, ending));
    Some(format!("{factory}()"))
}

impl<'a> Layout<'a> {
    fn of(cx: &Context<'a>, name: Node<'a>) -> Option<Self> {
        let declaration = syntax::sole_declaration(name)?;
        let uses: Vec<_> = name.references().into_iter().filter(|reference| !only_wires(*reference)).collect();
        let end = uses.iter().map(|node| node.end()).max()?;
        let statements =
            declaration.parent()?.children().filter(|child| (declaration.start()..end).contains(&child.start()));
        let mentions = |statement: &Node<'a>| statement.descendants().any(|node| node.binding() == Some(name));
        let (registrations, state): (Vec<_>, Vec<_>) = statements.partition(mentions);
        let is_safe = uses.iter().all(|node| node.start() > declaration.start())
            && registrations.iter().all(|statement| *statement == declaration || is_registration(*statement))
            && can_move(cx, &registrations, name)
            && state.iter().all(|node| is_declaration(*node) || session_work::is_log(*node))
            && registrations.iter().chain(&state).all(|node| has_own_lines(*node));
        is_safe.then_some(Self { declaration, last: *registrations.last()?, state })
    }
}

fn is_registration(statement: Node<'_>) -> bool {
    let leaves = |node: Node<'_>| matches!(node.kind(), "return_statement" | "variable_declaration");
    let exports = statement
        .first()
        .and_then(|inner| inner.field("left"))
        .is_some_and(|node| syntax::root(node).binding().is_none());
    matches!(statement.kind(), "expression_statement" | "for_in_statement" | "if_statement")
        && !exports
        && !syntax::immediate(statement).any(leaves)
}

fn is_declaration(statement: Node<'_>) -> bool {
    let declared = statement.field("declaration").unwrap_or(statement);
    declared.kind().ends_with("_declaration") || statement.is("import_statement")
}

/// Whether the statements do the same in the factory, whenever that is called.
fn can_move<'a>(cx: &Context<'a>, statements: &[Node<'a>], server: Node<'a>) -> bool {
    let is_typed = server.file().is_typescript();
    // Each outer name is judged once, however many statements use it.
    let (mut used, mut read_at_once) = (BTreeSet::new(), BTreeSet::new());
    for statement in statements {
        let is_outer = |name: &Node<'a>| !statement.contains(*name);
        used.extend(statement.descendants().filter_map(Node::binding).filter(is_outer));
        read_at_once.extend(syntax::immediate(*statement).filter_map(Node::binding).filter(is_outer));
        let reads_environment = is_typed && syntax::immediate(*statement).any(|node| node.text() == "process.env");
        let is_implicit = |node: Node<'a>| node.is("this") || (node.is("identifier") && node.text() == "arguments");
        let depends_on_place = statement.descendants().any(is_implicit);
        if reads_environment || depends_on_place || !repeatable::is_repeatable(cx, *statement, Use::PerRequest) {
            return false;
        }
    }
    // A function declaration is hoisted, so the compiler forgets in it what earlier tests have shown.
    let is_tested = |reference: &Node<'a>| {
        reference.start() < server.start() && reference.ancestors().any(|outer| outer.role() == "condition")
    };
    let is_narrowed = is_typed && used.iter().any(|name| name.references().iter().any(is_tested));
    !is_narrowed && read_at_once.into_iter().all(|name| name == server || syntax::is_constant(name))
}

fn has_own_lines(statement: Node<'_>) -> bool {
    let text = statement.file().text();
    let rest = text[statement.end()..lines::line_end(text, statement.end())].trim();
    statement.starts_line() && (rest.is_empty() || rest.starts_with("//"))
}

fn factory_name<'a>(cx: &mut Context<'a>, server: Node<'a>) -> String {
    let mut letters = server.text().chars();
    let noun: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let wanted =
        [format!("create{noun}"), format!("build{noun}")].into_iter().find(|name| !server.file().uses_name(name));
    cx.fresh_name(server.file(), wanted.as_deref().unwrap_or("createMcpServer"))
}

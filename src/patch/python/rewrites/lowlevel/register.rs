//! Puts the new handlers into the file, and gives them to the server.
//!
//! They go to the constructor when it can move below them, and to `add_request_handler` otherwise.

use super::{Handler, bodies};
use crate::edit::{self, Edit, lines};
use crate::lang::python::{Call, Node, Value, delete_lines, wrap};
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

pub(super) fn rewrite<'a>(scan: &Scan<'a>, handlers: &[Handler<'a>], keeps_context: bool, cx: &mut Context<'a>) {
    let is_same_server = |one: &Handler<'a>, other: &Handler<'a>| {
        one.statement.parent() == other.statement.parent() && one.server.text() == other.server.text()
    };
    for group in handlers.chunk_by(is_same_server) {
        let constructor = movable_constructor(scan, group);
        for handler in group {
            let listing = handlers
                .iter()
                .find(|other| other.is_for("list_tools") && other.statement.parent() == handler.statement.parent());
            let mut code = bodies::definition(scan, handler, listing, keeps_context, cx);
            if constructor.is_none() {
                code += &format!("{}{}", gap(handler.statement), registration(scan, handler, cx));
            }
            add_handler(scan, handler, &code, cx);
        }
        if let Some(constructor) = constructor {
            move_constructor(&constructor, group, cx);
        }
    }
}

/// What parts a function from the next statement.
fn gap(statement: Node) -> &'static str {
    if statement.is_top_level() { "\n\n\n" } else { "\n\n" }
}

fn registration<'a>(scan: &Scan<'a>, handler: &Handler<'a>, cx: &Context<'a>) -> String {
    let (method, server) = (handler.method, handler.server);
    let server = edit::apply_within(server.source.text, server.range(), cx.draft.edits_of(server.source.file.path()));
    let server = server.unwrap_or_else(|_| handler.server.text().to_owned());
    let name = scan.quoted(handler.statement, method.name);
    format!("{server}.add_request_handler({name}, <mcp.types.{}>, on_{})", method.params, method.decorator)
}

fn add_handler<'a>(scan: &Scan<'a>, handler: &Handler<'a>, code: &str, cx: &mut Context<'a>) {
    let (statement, text) = (handler.statement, handler.statement.source.text);
    let Ok(module) = scan.project.module(statement.file()) else { return };
    let code = cx.spell(statement, code);
    let code = cx.style.lay_out(&code, module, statement.indentation());
    let end = lines::line_end(text, statement.end());
    cx.take_edits(handler.call.code);
    let edits = if statement.is("decorated_definition") {
        let decorator = lines::line_start(text, statement.start())..lines::line_end(text, handler.call.code.end()) + 1;
        vec![Edit::delete(decorator), Edit::insert(end, format!("{}{code}", gap(statement)))]
    } else {
        vec![Edit::replace(lines::line_start(text, statement.start())..end, code)]
    };
    cx.fix(handler.call.code, "The low-level `Server` no longer has decorators for its handlers.", edits);
}

/// The `server = Server(…)` above the handlers, when nothing between them needs the server or changes its arguments.
fn movable_constructor<'a>(scan: &Scan<'a>, group: &[Handler<'a>]) -> Option<Call<'a>> {
    let (server, last) = (group[0].server, group.last()?.statement);
    let assigns_server = |statement: &Node| {
        statement.first().and_then(|first| first.field("left")).is_some_and(|left| left.text() == server.text())
    };
    let mut statements = last
        .parent()?
        .children()
        .take_while(|statement| *statement <= last)
        .skip_while(|statement| !assigns_server(statement));
    let statement = statements.next().filter(|statement| *statement < group[0].statement && statement.starts_line())?;
    let call = Call::new(statement.first()?.field("right")?)?;
    let references = scan.references_in(statement.file()).iter().filter(|reference| statement.contains(reference.code));
    let is_plain =
        matches!(references.collect::<Vec<_>>()[..], [class] if class.sdk == Sdk::Mcp && class.name() == "Server");

    let needed: Vec<&str> = statement.descendants().filter(|code| code.is("identifier")).map(Node::text).collect();
    let is_in_the_way = |code: Node<'a>| {
        let is_decorator = group.iter().any(|handler| handler.call.code.contains(code));
        let runs_later = code
            .ancestors()
            .take_while(|outer| !outer.contains(statement))
            .any(|outer| outer.role() == "body" && outer.inside("function_definition").is_some());
        let calls_project =
            || Call::new(code).is_some_and(|call| !matches!(scan.project.value(call.function), Value::External(_)));
        !is_decorator
            && !runs_later
            && (code.text() == server.text()
 // A module that is imported here may import the server in turn.
 || code.kind().starts_with("import")
                || (code.is_assigned() && needed.contains(&code.text()))
                || calls_project())
    };
    // The constructor warns of this handler, which `add_request_handler` does not.
    let takes_all = !group.iter().any(|handler| handler.is_for("set_logging_level")) && call.splat().is_none();
    (is_plain && takes_all && !statements.flat_map(Node::descendants).any(is_in_the_way)).then_some(call)
}

fn move_constructor<'a>(call: &Call<'a>, group: &[Handler<'a>], cx: &mut Context<'a>) {
    let (statement, text) = (call.code.statement(), call.code.source.text);
    let last = group[group.len() - 1].statement;
    let mut start = lines::line_start(text, statement.start());
    while start > 0 && text[lines::line_start(text, start - 1)..].trim_start_matches([' ', '\t']).starts_with("# ") {
        start = lines::line_start(text, start - 1);
    }
    let whole = start..lines::line_end(text, statement.end());
    let keywords: Vec<String> =
        group.iter().map(|handler| format!("on_{0}=on_{0}", handler.method.decorator)).collect();
    let mut edits = cx.take_edits(statement);
    edits.push(call.append(&keywords));
    let Ok(moved) = edit::apply_within(text, whole.clone(), &edits) else {
        return cx.hold(call.code, "Two rewrites need this constructor.", "Pass its arguments by keyword.");
    };
    let below =
        Edit::insert(lines::line_end(text, last.end()), format!("{}{}", gap(last), wrap(&moved, cx.style.width)));
    cx.fix(
        call.code,
        "The low-level `Server` now takes its handlers as arguments.",
        [delete_lines(text, whole), below],
    );
}

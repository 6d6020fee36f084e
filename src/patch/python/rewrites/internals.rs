//! Reaches into the servers and sessions: the few that have a counterpart, and those that hold the package.
//!
//! `app._mcp_server` becomes `app._lowlevel_server`, and `server.request_handlers` becomes `RequestHandlers(server)`.

use crate::edit::Edit;
use crate::lang::python::{Call, Node, delete_lines};
use crate::patch::model::rules::{SDK_DEFAULT_CHANGED, SDK_PRIVATE_API};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const HANDLER_TABLES: &[&str] = &["request_handlers", "notification_handlers"];

/// The methods that now need a context: those of a manager, or of what it holds, and the position that the context has.
const NEED_CONTEXT: &[(&str, &str, usize)] = &[
    ("tool", "call_tool", 2),
    ("tool", "run", 1),
    ("prompt", "render_prompt", 2),
    ("prompt", "render", 1),
    ("resource", "get_resource", 1),
    ("resource", "create_resource", 2),
];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    inner_server(scan, cx);
    if cx.features.contains("sync_tools") {
        registered_functions(scan, cx);
    }
    handler_tables(scan, cx);
    manager_resets(scan, cx);
    for (call, _) in scan.methods(&["run"]).iter().filter(|(_, kind)| matches!(kind, Kind::Lowlevel | Kind::Inner(_))) {
        if let Some(flag) = call.argument(4, "stateless") {
            let remedy = "Serve HTTP through `StreamableHTTPSessionManager(stateless=True)`.";
            cx.hold(flag, "`Server.run` no longer takes `stateless`.", remedy);
        }
    }
    for &(owner, method, position) in NEED_CONTEXT {
        for (call, kind) in scan.methods(&[method]) {
            let lacks_context = call.argument(position, "context").or(call.splat()).is_none();
            if lacks_context && is_component(scan, call.function, kind, owner) {
                add_context(scan, &call, cx);
            }
        }
    }
}

/// Whether the object of `method` is one of the SDK's tools, prompts or resources, as `owner` says, or their manager.
fn is_component<'a>(scan: &Scan<'a>, method: Node<'a>, kind: Kind, owner: &str) -> bool {
    if kind == Kind::Other(Sdk::Mcp) {
        let holder = scan.origin(method).and_then(|(_, path)| Some(path.rsplit_once('.')?.0.to_lowercase()));
        return holder.is_some_and(|holder| holder.contains(owner));
    }
    // One that was kept in a table cannot be traced, but its file names the class.
    let home = format!("mcp.server.fastmcp.{owner}s.");
    kind == Kind::Unknown
        && method.object().is_some_and(|object| object.name() == owner)
        && scan.references_in(method.file()).iter().any(|reference| reference.path.starts_with(&home))
}

/// The table of request handlers can still be read and written through the helper, a request class at a time.
fn handler_tables<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for (name, _) in scan.dynamic_members(HANDLER_TABLES).filter(|(_, kind)| *kind != Kind::Foreign) {
        cx.hold(name, format!("The server no longer has `{}`.", name.text()), "Use it without looking it up by name.");
    }
    for (table, kind) in scan.members(HANDLER_TABLES) {
        if kind == Kind::Foreign || (kind == Kind::Unknown && scan.project_defines(table.name())) {
            continue;
        }
        let why = format!("The server no longer has `{}`.", table.name());
        let key = match (table.subscript(), table.member().and_then(Call::of), table.inside("comparison_operator")) {
            (Some(lookup), ..) if lookup.inside("delete_statement").is_none() => lookup.field("subscript"),
            (_, Some(lookup), _) if lookup.function.name() == "get" => lookup.arguments.first().copied(),
            (.., Some(test)) => test.first(),
            _ => None,
        };
        let is_request = |key: Node<'a>| {
            scan.origin(key).is_some_and(|(_, class)| class.ends_with("Request") && class != "InitializeRequest")
        };
        // An app's own handlers need a real request, which a test that calls one directly does not have.
        let is_usable = kind == Kind::Lowlevel || (kind == Kind::Inner(Sdk::Mcp) && !scan.in_test(table));
        let Some(server) =
            table.object().filter(|_| is_usable && table.name() == "request_handlers" && key.is_some_and(is_request))
        else {
            cx.hold(
                table,
                why,
                "Register the handler with the server's decorator, or move to `add_request_handler` by hand.",
            );
            continue;
        };
        if !scan.in_test(table) {
            cx.need(&["handler_table"]);
        }
        let opening = cx.spell(table, "<compat.RequestHandlers>(");
        cx.fix(table, why, [Edit::insert(table.start(), opening), Edit::replace(server.end()..table.end(), ")")]);
    }
}

/// `app._session_manager = None` made the next HTTP application start afresh, which each one now does.
fn manager_resets<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for (member, _) in scan.members(&["_session_manager"]).into_iter().filter(|it| it.1 == Kind::App(Sdk::Mcp)) {
        let value = member.as_field("assignment", "left").and_then(|assignment| assignment.field("right"));
        let statement = member.statement();
        let has_neighbour = statement.parent().is_some_and(|block| block.children().any(|other| other != statement));
        if value.is_some_and(|value| value.is("none")) && has_neighbour && statement.starts_line() {
            let why = "The server no longer keeps its session manager for the next application.";
            cx.fix(member, why, [delete_lines(member.source.text, start_of_comment(statement)..statement.end())]);
            cx.settled.insert(member);
        }
    }
}

/// Where the comment above a statement starts, if it is about that statement alone.
fn start_of_comment(statement: Node) -> usize {
    let (text, start) = (statement.source.text, statement.start());
    let ends_paragraph = text[statement.end()..].starts_with("\n\n");
    let opening = format!("{}#", statement.indentation());
    let above = text[..start].lines().rev().skip(usize::from(!statement.indentation().is_empty()));
    let comments = above.take_while(|line| ends_paragraph && line.starts_with(&opening));
    start - comments.map(|line| line.len() + 1).sum::<usize>()
}

/// The context was optional. `None` means what leaving it out did.
fn add_context<'a>(scan: &Scan<'a>, call: &Call<'a>, cx: &mut Context<'a>) {
    let why = format!("`{}` now requires `context`.", call.function.name());
    if call.keyword("convert_result").is_some() {
        return cx.hold_for(&SDK_PRIVATE_API, call.code, why, "Call the server's own method instead.");
    }
    let none = cx.spell(call.code, if cx.style.is_type_checked { "<typing.cast>(<typing.Any>, None)" } else { "None" });
    cx.fix(call.code, why, [call.append(&[format!("context={none}")])]);
    if matches!(call.function.name(), "run" | "call_tool") && !scan.in_test(call.code) {
        let why = "When the tool crashes, the error that this raises no longer has the exception's text.";
        cx.warn(&SDK_DEFAULT_CHANGED, call.code, why, "If you show that text, take it from the error's `__cause__`.");
    }
}

/// `app._mcp_server` is the SDK's own low-level server.
fn inner_server<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let has_app = |sdk| scan.uses(sdk, &["FastMCP"]).next().is_some();
    let may_be_app = has_app(Sdk::Mcp) && !has_app(Sdk::Fastmcp) && !scan.project_defines("_mcp_server");
    let is_app = |kind: Kind| kind == Kind::App(Sdk::Mcp) || (kind == Kind::Unknown && may_be_app);
    let why = "`_mcp_server` is now `_lowlevel_server`.";
    let mut rewritten = Vec::new();
    for (member, _) in scan.members(&["_mcp_server"]).into_iter().filter(|(_, kind)| is_app(*kind)) {
        let context = member.member().filter(|next| next.name() == "request_context");
        let name = if context.is_some() { "get_context()" } else { "_lowlevel_server" };
        cx.need(if context.is_some() { &["context", "get_context"] } else { &[] });
        cx.unstable.extend((!scan.in_test(member)).then_some(Sdk::Mcp));
        rewritten.extend(context);
        cx.fix(member, "The server no longer has `_mcp_server`.", [member.name_part().replace(name)]);
    }
    for (name, _) in scan.dynamic_members(&["_mcp_server"]).filter(|(_, kind)| is_app(*kind)) {
        cx.fix(name, why, [name.replace("_lowlevel_server")]);
    }
    for (member, kind) in scan.members(&["request_context"]) {
        let is_inner = matches!(kind, Kind::Inner(_))
            || (kind == Kind::Unknown
                && may_be_app
                && member.object().is_some_and(|server| server.name() == "_mcp_server"));
        if is_inner && !rewritten.contains(&member) && !cx.settled.contains(&member) {
            let why = format!("The inner server no longer has `{}`.", member.name());
            cx.hold_for(&SDK_PRIVATE_API, member, why, "Use the outer server's own methods, and its `Context`.");
        }
    }
}

/// What is registered for a plain `def` tool is now a coroutine function.
fn registered_functions<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let is_tool = |member: &Node<'a>| {
        scan.origin(*member).is_some_and(|(sdk, path)| sdk == Sdk::Mcp && path.contains("_tool_manager"))
    };
    let is_awaited = |member: &Node| Call::of(*member).is_some_and(|call| call.code.outer() != call.code);
    let checks_kind =
        |member: &Node| ["iscoroutine", "isawaitable", "is_async"].iter().any(|it| member.source.text.contains(it));
    for member in scan.members(&["fn"]).into_iter().map(|(member, _)| member).filter(is_tool) {
        if Call::of(member).is_some() && !is_awaited(&member) && !checks_kind(&member) {
            let why = "A tool's registered function has to be awaited, now that it is kept on the event loop.";
            cx.hold_for(&SDK_PRIVATE_API, member, why, "Call the function itself, or the server's `call_tool`.");
        }
    }
}

//! Reaches into the servers and sessions: the few that have a counterpart, and those that hold the package.

use super::decorators::DECORATORS;
use crate::lang::python::{Call, Node};
use crate::patch::model::rules::SDK_PRIVATE_API;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const HANDLER_TABLES: &[&str] = &["request_handlers", "notification_handlers"];

/// On the inner server these would take the place of the app's own, which now need a context.
const NEED_THE_APP: &[&str] = &["call_tool", "read_resource", "get_prompt", "progress_notification"];

/// Methods of the managers that now need a context, each with the position that it has.
const NEED_CONTEXT: &[(&str, &str, usize)] = &[
    ("_tool_manager", "call_tool", 2),
    ("_tool_manager", "run", 1),
    ("_prompt_manager", "render_prompt", 2),
    ("_prompt_manager", "render", 1),
    ("_resource_manager", "get_resource", 1),
];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    inner_server(scan, cx);
    if cx.features.contains("sync_tools") {
        registered_functions(scan, cx);
    }
    let is_sdk_object = |kind: &Kind| !matches!(kind, Kind::Foreign | Kind::Unknown);
    for (member, kind) in scan.members(HANDLER_TABLES) {
        if is_sdk_object(&kind) || (kind == Kind::Unknown && !scan.project_defines(member.name())) {
            let remedy = "Register the handler with the server's decorator, or move to `add_request_handler` by hand.";
            cx.hold(member, format!("The server no longer has `{}`.", member.name()), remedy);
        }
    }
    for (call, _) in scan.methods(&["run"]).iter().filter(|(_, kind)| matches!(kind, Kind::Lowlevel | Kind::Inner(_))) {
        if let Some(flag) = call.argument(4, "stateless") {
            let remedy = "Serve HTTP through `StreamableHTTPSessionManager(stateless=True)`.";
            cx.hold(flag, "`Server.run` no longer takes `stateless`.", remedy);
        }
    }
    for &(manager, method, position) in NEED_CONTEXT {
        for (call, _) in scan.methods(&[method]).iter().filter(|(_, kind)| *kind == Kind::Other(Sdk::Mcp)) {
            let is_managed = scan.origin(call.function).is_some_and(|(_, path)| path.contains(manager));
            if is_managed && call.argument(position, "context").is_none() {
                add_context(call, cx);
            }
        }
    }
}

/// The context was optional. `None` means what leaving it out did.
fn add_context(call: &Call, cx: &mut Context) {
    let why = format!("`{}` now requires `context`.", call.function.name());
    match call.keyword("convert_result") {
        Some(_) => cx.hold_for(&SDK_PRIVATE_API, call.code, why, "Call the server's own method instead."),
        None => cx.fix(call.code, why, [call.append(&["context=None".to_owned()])]),
    }
}

/// `app._mcp_server` is the SDK's own low-level server, without the helper's decorators.
fn inner_server<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let has_app = |sdk| scan.uses(sdk, &["FastMCP"]).next().is_some();
    let may_be_app = has_app(Sdk::Mcp) && !has_app(Sdk::Fastmcp) && !scan.project_defines("_mcp_server");
    let is_app = |kind: Kind| kind == Kind::App(Sdk::Mcp) || (kind == Kind::Unknown && may_be_app);
    let why = "`_mcp_server` is now `_lowlevel_server`.";
    let mut rewritten = Vec::new();
    for (member, _) in scan.members(&["_mcp_server"]).into_iter().filter(|(_, kind)| is_app(*kind)) {
        let next = member.member().map_or("", Node::name);
        let name = match DECORATORS.iter().find(|name| **name == next) {
            Some(decorator) if !NEED_THE_APP.contains(decorator) => {
                cx.need(&["inner_handlers", decorator]);
                "lowlevel_handlers"
            }
            None if next == "request_context" => {
                cx.need(&["context", "get_context"]);
                "get_context()"
            }
            _ => "_lowlevel_server",
        };
        cx.uses_unstable_api |= !scan.in_test(member);
        rewritten.extend(member.member().filter(|_| name != "_lowlevel_server"));
        cx.fix(member, "The server no longer has `_mcp_server`.", [member.name_part().replace(name)]);
    }
    for (name, _) in scan.dynamic_members(&["_mcp_server"]).filter(|(_, kind)| is_app(*kind)) {
        cx.fix(name, why, [name.replace("_lowlevel_server")]);
    }
    for (member, kind) in scan.members(&[DECORATORS, &["request_context"]].concat()) {
        let is_inner = matches!(kind, Kind::Inner(_))
            || (kind == Kind::Unknown && may_be_app && member.text().contains("._mcp_server."));
        if is_inner && !rewritten.contains(&member) {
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

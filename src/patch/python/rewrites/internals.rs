//! Reaches into the servers and sessions: the few that have a counterpart, and those that hold the package.

use super::decorators::DECORATORS;
use crate::finding::shared_rules::TASKS_CORE_TO_EXTENSION;
use crate::lang::python::{Call, Code};
use crate::patch::model::rules::SDK_PRIVATE_API;
use crate::patch::python::changes::Changes;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const HANDLER_TABLES: &[&str] = &["request_handlers", "notification_handlers"];

/// On the inner server these would take the place of the app's own, which now need a context.
const NEED_THE_APP: &[&str] = &["call_tool", "read_resource", "get_prompt", "progress_notification"];

/// Private members that the servers and sessions no longer have.
const GONE: &[&str] = &[
    "_session_manager",
    "_event_store",
    "_setup_handlers",
    "_handle_message",
    "_handle_request",
    "_get_cached_tool_definition",
    "_make_error_result",
    "_received_request",
    "_received_notification",
    "_receive_loop",
    "_initialization_state",
    "_client_params",
    "_init_options",
    "_read_stream",
    "_write_stream",
    "_request_id",
    "_in_flight",
    "_exit_stack",
    "_fastmcp",
    "incoming_messages",
];

/// Methods of the managers that now need a context, each with the position that it has.
const NEED_CONTEXT: &[(&str, &str, usize)] = &[
    ("_tool_manager", "call_tool", 2),
    ("_tool_manager", "run", 1),
    ("_prompt_manager", "render_prompt", 2),
    ("_prompt_manager", "render", 1),
    ("_resource_manager", "get_resource", 1),
];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, changes: &mut Changes<'a>) {
    inner_server(scan, changes);
    if changes.features.contains("sync_tools") {
        registered_functions(scan, changes);
    }
    let is_sdk_object = |kind: &Kind| !matches!(kind, Kind::Foreign | Kind::Unknown);
    for (member, kind) in scan.members(HANDLER_TABLES) {
        if is_sdk_object(&kind) || (kind == Kind::Unknown && !scan.project_defines(member.name())) {
            let remedy = "Register the handler with the server's decorator, or move to `add_request_handler` by hand.";
            changes.hold(member, format!("The server no longer has `{}`.", member.name()), remedy);
        }
    }
    for (member, _) in scan.members(GONE).into_iter().filter(|(code, kind)| is_sdk_object(kind) && !scan.is_own(*code))
    {
        let why = format!("The SDK no longer has `{}`.", member.name());
        changes.hold_for(&SDK_PRIVATE_API, member, why, "Remove this use of the SDK's internals.");
    }
    for (member, kind) in scan.members(&["experimental"]) {
        if matches!(
            kind,
            Kind::Lowlevel | Kind::Inner(_) | Kind::RequestContext | Kind::ServerSession | Kind::ClientSession
        ) {
            let why = "The SDK's experimental tasks are gone.";
            changes.hold_for(&TASKS_CORE_TO_EXTENSION, member, why, "Do the work in the tool, and report progress.");
        }
    }
    for call in scan.calls(Sdk::Mcp, &["ServerSession", "RequestContext"]) {
        let why = format!("`{}` is now built by the SDK alone.", call.function.name());
        changes.hold(call.code, why, "Let `Server.run` create it.");
    }
    for class in scan.subclasses(Sdk::Mcp, "ServerSession") {
        changes.hold(class.name_part(), "`ServerSession` can no longer be extended.", "Use the server's `middleware`.");
    }
    for (call, _) in scan.methods(&["run"]).iter().filter(|(_, kind)| matches!(kind, Kind::Lowlevel | Kind::Inner(_))) {
        if let Some(flag) = call.argument(4, "stateless") {
            let remedy = "Serve HTTP through `StreamableHTTPSessionManager(stateless=True)`.";
            changes.hold(flag, "`Server.run` no longer takes `stateless`.", remedy);
        }
    }
    for &(manager, method, position) in NEED_CONTEXT {
        for (call, _) in scan.methods(&[method]).iter().filter(|(_, kind)| *kind == Kind::Other(Sdk::Mcp)) {
            let is_managed = scan.origin(call.function).is_some_and(|(_, path)| path.contains(manager));
            if is_managed && call.argument(position, "context").is_none() {
                add_context(call, changes);
            }
        }
    }
}

/// The context was optional. `None` means what leaving it out did.
fn add_context(call: &Call, changes: &mut Changes) {
    let why = format!("`{}` now requires `context`.", call.function.name());
    match call.keyword("convert_result") {
        Some(_) => changes.hold_for(&SDK_PRIVATE_API, call.code, why, "Call the server's own method instead."),
        None => changes.fix(call.code, why, [call.append(&["context=None".to_owned()])]),
    }
}

/// `app._mcp_server` is the SDK's own low-level server, without the helper's decorators.
fn inner_server<'a>(scan: &Scan<'a>, changes: &mut Changes<'a>) {
    let has_app = |sdk| scan.uses(sdk, &["FastMCP"]).next().is_some();
    let may_be_app = has_app(Sdk::Mcp) && !has_app(Sdk::Fastmcp) && !scan.project_defines("_mcp_server");
    let is_app = |kind: Kind| kind == Kind::App(Sdk::Mcp) || (kind == Kind::Unknown && may_be_app);
    let why = "`_mcp_server` is now `_lowlevel_server`.";
    let mut rewritten = Vec::new();
    for (member, _) in scan.members(&["_mcp_server"]).into_iter().filter(|(_, kind)| is_app(*kind)) {
        let next = member.member().map_or("", Code::name);
        let name = match DECORATORS.iter().find(|name| **name == next) {
            Some(decorator) if !NEED_THE_APP.contains(decorator) => {
                changes.need(&["inner_handlers", decorator]);
                "lowlevel_handlers"
            }
            None if next == "request_context" => {
                changes.need(&["context", "get_context"]);
                "get_context()"
            }
            _ => "_lowlevel_server",
        };
        rewritten.extend(member.member().filter(|_| name != "_lowlevel_server"));
        changes.fix(member, "The server no longer has `_mcp_server`.", [member.name_part().replace(name)]);
    }
    for (name, _) in scan.dynamic_members(&["_mcp_server"]).filter(|(_, kind)| is_app(*kind)) {
        changes.fix(name, why, [name.replace("_lowlevel_server")]);
    }
    for (member, kind) in scan.members(&[DECORATORS, &["request_context"]].concat()) {
        let is_inner = matches!(kind, Kind::Inner(_))
            || (kind == Kind::Unknown && may_be_app && member.text().contains("._mcp_server."));
        if is_inner && !rewritten.contains(&member) {
            let why = format!("The inner server no longer has `{}`.", member.name());
            changes.hold_for(&SDK_PRIVATE_API, member, why, "Use the outer server's own methods, and its `Context`.");
        }
    }
}

/// What is registered for a plain `def` tool is now a coroutine function.
fn registered_functions<'a>(scan: &Scan<'a>, changes: &mut Changes<'a>) {
    let is_tool = |member: &Code<'a>| {
        scan.origin(*member).is_some_and(|(sdk, path)| sdk == Sdk::Mcp && path.contains("_tool_manager"))
    };
    let is_awaited = |member: &Code| Call::of(*member).is_some_and(|call| call.code.outer() != call.code);
    let checks_kind =
        |member: &Code| ["iscoroutine", "isawaitable", "is_async"].iter().any(|it| member.source.contains(it));
    for member in scan.members(&["fn"]).into_iter().map(|(member, _)| member).filter(is_tool) {
        if Call::of(member).is_some() && !is_awaited(&member) && !checks_kind(&member) {
            let why = "A tool's registered function has to be awaited, now that it is kept on the event loop.";
            changes.hold_for(&SDK_PRIVATE_API, member, why, "Call the function itself, or the server's `call_tool`.");
        }
    }
}

//! The low-level server's decorators, which `mcp` 2 does not have. Each decorated function stays as it is, and a
//! handler in the new form calls it:
//!
//! ```text
//! server = Server("a")            async def list_tools(): ...
//! @server.list_tools()       ->   async def on_list_tools(_ctx, _params):
//! async def list_tools(): ...         return ListToolsResult(tools=await list_tools())
//!                                 server = Server("a", on_list_tools=on_list_tools)
//! ```
//!
//! Where that might not do the same, the helper's subclass keeps the decorators.

mod bodies;
mod register;

use crate::lang::python::{Call, Node, Value, parameters};
use crate::manifest::python::Version;
use crate::patch::model::rules::SDK_PRIVATE_API;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan, is_registration};
use crate::patch::python::sdk::Sdk;

/// The release from which tool arguments were checked, and results matched to their annotation.
pub(super) const FIRST_VALIDATING: Version = Version::new(1, 10);

/// A decorator of the old server. Its name is also that of its region in the helper.
struct Method {
    decorator: &'static str,
    name: &'static str,
    params: &'static str,
    result: &'static str,
}

const fn method(decorator: &'static str, name: &'static str, params: &'static str, result: &'static str) -> Method {
    Method { decorator, name, params, result }
}

const METHODS: &[Method] = &[
    method("list_tools", "tools/list", "PaginatedRequestParams", "ListToolsResult"),
    method("call_tool", "tools/call", "CallToolRequestParams", "CallToolResult"),
    method("list_prompts", "prompts/list", "PaginatedRequestParams", "ListPromptsResult"),
    method("get_prompt", "prompts/get", "GetPromptRequestParams", "GetPromptResult"),
    method("list_resources", "resources/list", "PaginatedRequestParams", "ListResourcesResult"),
    method(
        "list_resource_templates",
        "resources/templates/list",
        "PaginatedRequestParams",
        "ListResourceTemplatesResult",
    ),
    method("read_resource", "resources/read", "ReadResourceRequestParams", "ReadResourceResult"),
    method("subscribe_resource", "resources/subscribe", "SubscribeRequestParams", "EmptyResult"),
    method("unsubscribe_resource", "resources/unsubscribe", "UnsubscribeRequestParams", "EmptyResult"),
    method("set_logging_level", "logging/setLevel", "SetLevelRequestParams", "EmptyResult"),
    method("completion", "completion/complete", "CompleteRequestParams", "CompleteResult"),
    method("progress_notification", "notifications/progress", "ProgressNotificationParams", ""),
];

/// Names that the new handlers use for themselves.
const RESERVED: &[&str] = &["ctx", "params", "arguments", "tool", "tools", "text", "exc", "uri", "found", "result"];

/// One function that a decorator registers.
struct Handler<'a> {
    method: &'static Method,
    /// `server.list_tools()`.
    call: Call<'a>,
    server: Node<'a>,
    /// How the function is referred to.
    name: &'a str,
    function: Node<'a>,
    /// The decorated definition, or a statement such as `server.list_tools()(function)`.
    statement: Node<'a>,
}

/// Each call of a decorator, on a low-level server or on the one inside an app.
fn decorators<'a>(scan: &Scan<'a>) -> Vec<(Call<'a>, Kind)> {
    let has_server = scan.uses(Sdk::Mcp, &["Server"]).next().is_some();
    let names: Vec<&str> = METHODS.iter().map(|method| method.decorator).collect();
    let mut found = Vec::new();
    for (call, kind) in scan.methods(&names).into_iter().filter(|(call, _)| call.positional().is_empty()) {
        let is_inner =
            call.function.object().is_some_and(|server| server.is("attribute") && server.name() == "_mcp_server");
        match kind {
            Kind::Lowlevel | Kind::Inner(_) => found.push((call, kind)),
            Kind::Unknown if is_registration(&call) && has_server => found.push((call, Kind::Lowlevel)),
            Kind::Unknown if is_registration(&call) && is_inner => found.push((call, Kind::Inner(Sdk::Mcp))),
            _ => {}
        }
    }
    found.sort_by_key(|(call, _)| call.code);
    found
}

pub(crate) fn uses_decorators(scan: &Scan) -> bool {
    // Where the project defines them itself, as the helper does, they are not the SDK's.
    decorators(scan).iter().any(|(call, _)| !scan.is_own(call.function))
}

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let (own, inner): (Vec<_>, Vec<_>) = decorators(scan).into_iter().partition(|(_, kind)| *kind == Kind::Lowlevel);
    let [own, inner] = [own, inner].map(|calls| calls.into_iter().map(|(call, _)| call).collect::<Vec<Call>>());
    // A handler that reaches the table's handlers has to pass its request on to them.
    let has_table = cx.features.contains("handler_table");

    match handlers(scan, &inner) {
        Some(handlers) => register::rewrite(scan, &handlers, has_table, cx),
        None => {
            for call in &inner {
                let why = format!("The inner server no longer has `{}`.", call.function.name());
                cx.hold_for(
                    &SDK_PRIVATE_API,
                    call.function,
                    why,
                    "Use the outer server's own methods, and its `Context`.",
                );
            }
        }
    }
    if own.is_empty() {
        return;
    }
    let contexts = scan.members(&["request_context"]).into_iter();
    let contexts: Vec<(Node, Kind)> =
        contexts.filter(|(_, kind)| matches!(kind, Kind::Lowlevel | Kind::Unknown)).collect();
    let is_read_by_name = scan.dynamic_members(&["request_context"]).next().is_some();
    let needs_context = !contexts.is_empty() || is_read_by_name || has_table || cx.features.contains("context");
    // The variable that takes the place of `server.request_context` belongs to one file.
    let file = own[0].code.file();
    let shares_context = own.iter().all(|call| call.code.file() == file)
        && contexts.iter().all(|(read, kind)| read.file() == file && *kind == Kind::Lowlevel)
        && !is_read_by_name;
    let can_be_native = (shares_context || !needs_context) && !relies_on_class(scan, cx);
    let Some(handlers) = handlers(scan, &own).filter(|_| can_be_native) else {
        return keep_decorators(scan, &own, needs_context, cx);
    };
    for (read, _) in contexts
        .into_iter()
        .filter(|(read, _)| !cx.settled.iter().any(|site| site.contains(*read) && site.name() == "session"))
        .collect::<Vec<_>>()
    {
        let current = cx.spell(read, "<compat.request_ctx>.get()");
        cx.fix(read, "The server no longer has `request_context`.", [read.replace(current)]);
    }
    register::rewrite(scan, &handlers, needs_context, cx);
}

/// Whether something needs the server's class to have the decorators, or to change how it runs.
fn relies_on_class<'a>(scan: &Scan<'a>, cx: &Context<'a>) -> bool {
    let is_mocked = |call: Call<'a>| {
        let arguments = call.positional();
        let owner = match arguments.iter().take(2).map(|argument| argument.string()).collect::<Vec<_>>()[..] {
            [Some(path), ..] => {
                path.text().strip_suffix(".Server").map(|module| scan.project.resolve(path.file(), module))
            }
            [None, Some(name)] if name.text() == "Server" => Some(scan.project.value(arguments[0])),
            _ => None,
        };
        let class = owner.and_then(|owner| scan.project.external(&scan.project.member(owner, "Server")));
        class.is_some_and(|path| Sdk::of_path(&path).is_some())
    };
    cx.features.contains("handshake_options")
        || !scan.members(&["_tool_cache"]).is_empty()
        || scan.functions(&["patch", "object", "setattr"]).any(is_mocked)
}

/// What the decorators register. `None` when one of them has no plain counterpart.
fn handlers<'a>(scan: &Scan<'a>, calls: &[Call<'a>]) -> Option<Vec<Handler<'a>>> {
    let handlers: Vec<Handler> = calls.iter().map(|call| Handler::new(scan, call)).collect::<Option<_>>()?;
    let in_one_block = |one: &Handler<'a>, other: &Handler<'a>| one.statement.parent() == other.statement.parent();
    let listings: Vec<&Handler> = handlers.iter().filter(|handler| handler.is_for("list_tools")).collect();
    for (index, handler) in handlers.iter().enumerate() {
        let is_repeated = handlers[..index]
            .iter()
            .any(|other| other.is_for(handler.method.decorator) && in_one_block(handler, other));
        // The old server kept the list of tools for checking calls. Asking for it again has to be cheap.
        let is_at_hand =
            |listing: &&Handler<'a>| in_one_block(handler, listing) && !has_kind(listing.function, &["await"]);
        if is_repeated || (handler.is_for("call_tool") && !listings.is_empty() && !listings.iter().any(is_at_hand)) {
            return None;
        }
    }
    Some(handlers)
}

fn has_kind(function: Node, kinds: &[&str]) -> bool {
    function.field("body").is_some_and(|body| body.descendants().any(|code| kinds.contains(&code.kind())))
}

impl<'a> Handler<'a> {
    fn new(scan: &Scan<'a>, call: &Call<'a>) -> Option<Self> {
        let method = METHODS.iter().find(|method| method.decorator == call.function.name())?;
        let statement = call.code.statement();
        let (name, function) = if let Some(decorator) = call.code.inside("decorator") {
            let function = statement.field("definition")?;
            // A decorator above it would wrap what the name refers to, but not what was registered.
            let is_outermost = statement.first() == Some(decorator);
            (is_outermost && scan.project.bindings(function.name_part()).len() == 1)
                .then_some((function.name(), function))?
        } else {
            let applied = Call::of(call.code).filter(|applied| applied.code.parent() == Some(statement))?;
            let given = applied.positional().first().copied().filter(|given| !given.is("call"))?;
            let Value::Function(function) = scan.project.value(given) else { return None };
            (given.text(), function)
        };
        let handler = Self { method, call: call.clone(), server: call.function.object()?, name, function, statement };
        handler.is_plain(scan).then_some(handler)
    }

    fn is_for(&self, decorator: &str) -> bool {
        self.method.decorator == decorator
    }

    fn is_plain(&self, scan: &Scan<'a>) -> bool {
        let Ok(module) = scan.project.module(self.statement.file()) else { return false };
        let is_bound = |name: &str| !module.bindings(name, self.statement.start()).is_empty();
        let is_in_class = self.statement.parent().is_some_and(|block| block.inside("class_definition").is_some());
        let is_switch =
            |argument: &Node| argument.field("value").is_some_and(|value| matches!(value.kind(), "true" | "false"));
        // A function that takes the request, or builds the whole result, gives its list in pages.
        let is_paged = self.method.decorator.starts_with("list_")
            && (parameters(self.function).iter().any(|parameter| parameter.name != "self")
                || scan.uses(Sdk::Mcp, &[self.method.result]).any(|used| !scan.in_test(used.code)));
        !self.method.result.is_empty()
            && !is_paged
            && !is_in_class
            && !scan.is_own(self.call.function)
            && self.statement.starts_line()
            && self.call.arguments.iter().all(is_switch)
            && !self.name.split('.').next().is_some_and(|name| RESERVED.contains(&name))
            && !["list", "str", &format!("on_{}", self.method.decorator)].into_iter().any(is_bound)
    }
}

fn keep_decorators<'a>(scan: &Scan<'a>, calls: &[Call<'a>], needs_context: bool, cx: &mut Context<'a>) {
    let used = METHODS.iter().map(|method| method.decorator);
    cx.features.extend(used.filter(|name| calls.iter().any(|call| call.function.name() == *name)));
    cx.need(if needs_context { &["decorators", "request_context"] } else { &["decorators"] });
    cx.draft.note("Low-level handlers keep their decorators, argument validation and result wrapping.");
    cx.draft.note(super::ERROR_TEXT_KEPT);
    let mut requests = scan.uses(Sdk::Mcp, &["ListToolsRequest", "ListPromptsRequest", "ListResourcesRequest"]);
    if requests.any(|request| request.code.enclosing("typed_parameter").is_some()) {
        cx.need(&["paginated"]);
    }
    if scan.mcp.is_capped_below(FIRST_VALIDATING) {
        for call in calls.iter().filter(|call| call.function.name() == "call_tool" && call.arguments.is_empty()) {
            let why = "The pinned SDK did not check tool arguments, so callers may rely on that.";
            cx.fix(call.code, why, [call.append(&["validate_input=False".to_owned()])]);
        }
    }
}

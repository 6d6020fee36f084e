//! The context that a handler is given: its type parameters, members and request metadata.
//!
//! `Context[ServerSession, State]` becomes `Context[State]`, and `meta.progressToken` becomes `meta.get("progress_token")`.

use crate::edit::{Edit, lines};
use crate::lang::python::{Call, Module, Node, Value, words};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, LOG_METHODS, Reference, Scan};
use crate::patch::python::sdk::Sdk;

/// Whether a file's `RequestContext` is the one that a client's callbacks receive.
pub(super) fn has_client_contexts(module: &Module) -> bool {
    let contexts = module.variables(|word| word == "RequestContext");
    let mut sessions = contexts.filter_map(|context| context.subscript()?.subscripted()?.1.first().copied());
    sessions.any(|session| session.text().trim_matches(['"', '\'']) == "ClientSession")
}

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    scan.uses(Sdk::Mcp, &["Context", "RequestContext"]).for_each(|it| type_parameters(scan, it, cx));
    let is_context = |kind: Kind| kind == Kind::Context(Sdk::Mcp);
    let may_be_app = |kind: &Kind| matches!(kind, Kind::App(Sdk::Mcp) | Kind::Unknown);
    if scan.members(&["get_context"]).iter().any(|(member, kind)| may_be_app(kind) && !scan.is_own(*member)) {
        cx.need(&["context", "get_context"]);
    }
    current_request(scan, cx);
    stale_waivers(scan, cx);
    for keyword in scan.calls(Sdk::Mcp, &["Context"]).filter_map(|call| call.keyword("fastmcp")) {
        cx.fix(keyword, "`Context.fastmcp` is now `mcp_server`.", [keyword.name_part().replace("mcp_server")]);
    }
    for (member, _) in scan.members(&["client_id"]).into_iter().filter(|(_, kind)| is_context(*kind)) {
        let Some(object) = member.object() else { continue };
        let edits = object.wrap("(", "").into_iter().chain([member
            .name_part()
            .replace(format!("request_context.meta or {{}}).get({})", scan.quoted(member, "client_id")))]);
        cx.fix(member, "`Context.client_id` is gone; it only read this key of `_meta`.", edits);
    }
    let only_mcp = scan.uses(Sdk::Fastmcp, &["Context"]).next().is_none();
    for (call, kind) in scan.methods(LOG_METHODS) {
        let is_likely =
            only_mcp && kind == Kind::Unknown && call.function.object().is_some_and(|it| it.text() == "ctx");
        if let Some(keyword) = call.keyword("message").filter(|_| is_context(kind) || is_likely) {
            cx.fix(keyword, "The `message` of a log call is now `data`.", [keyword.name_part().replace("data")]);
        }
    }
    elicitation(scan, cx);
    metadata(scan, cx);
}

/// `request_ctx` becomes the helper's variable, or on a server of `fastmcp` that package's own.
fn current_request<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let has_own_server = scan.uses(Sdk::Mcp, &["Server", "FastMCP"]).next().is_some();
    let has_fastmcp = scan.uses(Sdk::Fastmcp, &["FastMCP"]).next().is_some();
    for reference in scan.uses(Sdk::Mcp, &["request_ctx"]) {
        cx.need(&[if has_fastmcp && !has_own_server { "fastmcp_request" } else { "context" }]);
        // Outside a request, the variable of `fastmcp` holds `None` and raises nothing.
        if !has_own_server && (!has_fastmcp || reference.code.source.text.contains("LookupError")) {
            cx.hold(reference.code, "`request_ctx` is gone.", "Take the request from the handler's `Context`.");
        }
    }
}

/// The type parameters of the contexts now have defaults, and a strict mypy objects to a waiver that nothing needs.
fn stale_waivers<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    const WAIVER: &str = "  # type: ignore[type-arg]";
    const GENERIC: &[&str] = &["dict", "list", "set", "tuple", "Dict", "List", "Callable"];
    for context in scan.uses(Sdk::Mcp, &["Context", "RequestContext"]).map(|reference| reference.code) {
        let text = context.source.text;
        let end = lines::line_end(text, context.end());
        let line = &text[lines::line_start(text, context.start())..end];
        if line.ends_with(WAIVER) && !words(line).any(|(_, word)| GENERIC.contains(&word)) {
            cx.edit(context, [Edit::delete(end - WAIVER.len()..end)]);
        }
    }
}

/// Old clients can still be asked, once these are dealt with.
fn elicitation<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for (call, kind) in scan.methods(&["elicit", "elicit_form"]) {
        if let Some(keyword) = call.keyword("requestedSchema") {
            let edit = keyword.name_part().replace("requested_schema");
            cx.fix(keyword, "`requestedSchema` is now `requested_schema`.", [edit]);
        }
        let schema = call.argument(1, "schema").filter(|_| kind == Kind::Context(Sdk::Mcp));
        let Some(Value::Class(class)) = schema.map(|schema| scan.project.value(schema)) else { continue };
        let is_open_list = |field: &Node| {
            field.field("type").is_some_and(|it| it.text().to_lowercase().contains("list[str]"))
                && !field.text().contains("enum")
        };
        if let Some(field) = class.descendants().filter(|it| it.is("assignment")).find(is_open_list) {
            cx.hold(field, "A form's list now has to name its choices.", "Write `list[Literal[...]]`.");
        }
    }
    let checks = scan.uses(Sdk::Mcp, &["ElicitationResult"]).filter_map(|reference| Call::taking(reference.code));
    for call in checks.filter(|call| call.function.text() == "isinstance") {
        cx.hold(call.code, "`isinstance` now refuses `ElicitationResult`.", "Check the result's `action`.");
    }
}

/// The session was the first type parameter, and is none now.
fn type_parameters<'a>(scan: &Scan<'a>, reference: &Reference<'a>, cx: &mut Context<'a>) {
    let Some((subscript, (base, arguments))) = reference.code.subscript().and_then(|it| Some((it, it.subscripted()?)))
    else {
        return;
    };
    // A prompt or a resource gets a detached copy of a context that has type parameters.
    let decorators = subscript.enclosing("decorated_definition").map(Node::parts).unwrap_or_default();
    let is_copied = decorators
        .iter()
        .any(|it| it.is("decorator") && [".prompt", ".resource"].iter().any(|name| it.text().contains(name)));
    let is_client =
        scan.project.module(base.file()).is_ok_and(has_client_contexts) && reference.name() == "RequestContext";
    let says_nothing = |argument: &Node| matches!(argument.text(), "None" | "Any" | "object");
    let kept = arguments.get(1).filter(|_| !is_copied && !is_client && !arguments.iter().skip(1).all(says_nothing));
    let edit = match kept {
        Some(second) => Edit::delete(arguments[0].start()..second.start()),
        None => Edit::delete(base.end()..subscript.end()),
    };
    cx.deleted.extend(arguments.iter().take(if kept.is_some() { 1 } else { usize::MAX }));
    cx.fix(subscript, format!("`{}` has no type parameter for the session.", reference.name()), [edit]);
}

/// A request's `meta` was a model, and is now a dict.
fn metadata<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    const WHY: &str = "A request's `meta` is now a dict.";
    let is_meta = |code: Node<'a>| {
        let through_context = scan.origin(code).is_some_and(|(_, path)| {
            ["request_context.meta", "request_ctx.get().meta", "RequestContext().meta", "params.meta"]
                .iter()
                .any(|it| path.ends_with(it))
        });
        through_context || code.text().ends_with("request_context.meta")
    };
    let key = |name: &str| if name == "progressToken" { "progress_token".to_owned() } else { name.to_owned() };
    let sources = scan.members(&["meta"]).into_iter().map(|(code, _)| code).filter(|code| is_meta(*code));
    let mut uses: Vec<Node> = sources.flat_map(|source| scan.with_aliases(source)).collect();
    // Nothing else that is called `meta` has a progress token.
    let read = scan.members(&["progressToken"]).into_iter().filter_map(|(it, kind)| Some((it.object()?, kind)));
    let looked_up = scan
        .dynamic_members(&["progressToken"])
        .filter_map(|(name, kind)| Some((Call::new(name.enclosing("call")?)?.argument(0, "")?, kind)));
    uses.extend(
        read.chain(looked_up).filter(|(it, kind)| *kind != Kind::Foreign && it.name().ends_with("meta")).map(|it| it.0),
    );
    uses.sort_by_key(|code| (code.file(), code.start()));
    uses.dedup();
    for meta in uses {
        if let Some(member) = meta.member() {
            match member.name() {
                "get" => {}
                name if name.starts_with("model_") || Call::of(member).is_some() || member.is_assigned() => {
                    cx.hold(member, WHY, "Port this use by hand, along with the SDK.");
                }
                name => cx.fix(
                    member,
                    WHY,
                    [member.name_part().replace(format!("get({})", scan.quoted(member, &key(name))))],
                ),
            }
        } else if let Some(call) =
            Call::taking(meta).filter(|call| ["getattr", "hasattr"].contains(&call.function.text()))
        {
            let arguments = call.positional();
            let Some(name) =
                arguments.get(1).and_then(|name| name.string()).filter(|it| !it.text().starts_with("model_"))
            else {
                cx.hold(call.code, WHY, "Port this use by hand, along with the SDK.");
                continue;
            };
            let mut edits = vec![
                Edit::replace(
                    call.code.start()..meta.start(),
                    if call.function.text() == "hasattr" { "((" } else { "(" },
                ),
                Edit::replace(meta.end()..arguments[1].start(), " or {}).get("),
                name.replace(key(name.text())),
            ];
            edits.extend((call.function.text() == "hasattr").then(|| Edit::insert(call.code.end(), " is not None)")));
            cx.fix(call.code, WHY, edits);
        }
    }
}

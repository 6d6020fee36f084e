//! Client code in the same package, which has to go on working after the upgrade.
//!
//! `read_timeout_seconds=timedelta(seconds=5)` becomes `read_timeout_seconds=5`.

use crate::edit::Edit;
use crate::lang::python::{Call, Node, delete_items};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const BY_HAND: &str = "Port this client by hand, along with the SDK.";

/// Arguments that have to be objects of `httpx2`.
const HTTP_OBJECTS: &[&str] = &["auth", "http_client", "httpx_client_factory"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let on_session = |names: &[&str]| {
        let calls = scan.methods(names).into_iter().filter(|(_, kind)| *kind == Kind::ClientSession);
        calls.map(|(call, _)| call).collect::<Vec<Call>>()
    };
    let sessions = scan.calls(Sdk::Mcp, &["ClientSession"]).chain(on_session(&["call_tool"]));
    let parameters = scan
        .calls(Sdk::Mcp, &["StreamableHttpParameters"])
        .flat_map(|call| ["timeout", "sse_read_timeout"].map(|it| call.keyword_value(it)));
    for timeout in sessions.map(|call| call.argument(2, "read_timeout_seconds")).chain(parameters).flatten() {
        seconds(scan, timeout, cx);
    }
    for call in on_session(&["get_server_capabilities"]) {
        let edit = Edit::replace(call.function.name_part().start()..call.code.end(), "server_capabilities");
        cx.fix(call.code, "`get_server_capabilities()` is now a property.", [edit]);
    }
    for call in on_session(&["list_tools", "list_prompts", "list_resources", "list_resource_templates"]) {
        if let Some(cursor) = call.argument(0, "cursor") {
            cx.hold(
                cursor,
                "The list methods no longer take `cursor`.",
                "Pass `params=PaginatedRequestParams(cursor=...)`.",
            );
        }
    }
    for keyword in on_session(&["call_tool"]).iter().filter_map(|call| call.keyword("args")) {
        cx.fix(keyword, "`args` is now `arguments`.", [keyword.name_part().replace("arguments")]);
    }
    for call in scan.calls(Sdk::Mcp, &["create_connected_server_and_client_session"]) {
        let why = "The in-memory session is now a `Client`, which uses the handshake when it is asked to.";
        cx.fix(call.code, why, [call.append(&[format!("mode={}", scan.quoted(call.code, "legacy"))])]);
    }
    transports(scan, cx);
    failures(scan, cx);
}

fn seconds<'a>(scan: &Scan<'a>, timeout: Node<'a>, cx: &mut Context<'a>) {
    let why = "Timeouts are now seconds, not a `timedelta`.";
    let written_here =
        Call::new(timeout).filter(|call| call.function.name() == "timedelta" && call.arguments.len() == 1);
    if let Some((function, seconds)) =
        written_here.and_then(|call| Some((call.function, call.keyword_value("seconds")?)))
    {
        cx.deleted.push(function);
        return cx.fix(
            timeout,
            why,
            [timeout.start()..seconds.start(), seconds.end()..timeout.end()].map(Edit::delete),
        );
    }
    let value = scan.project.constant(timeout);
    match Call::new(value) {
        Some(call) if call.function.name() == "timedelta" => {
            cx.fix(timeout, why, timeout.followed_by(".total_seconds()"))
        }
        _ if matches!(value.kind(), "none" | "integer" | "float") => {}
        _ => cx.hold(timeout, why, "Write the `timedelta(...)` in the call, so that it can be converted."),
    }
}

fn transports<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for call in scan.calls(Sdk::Mcp, &["streamablehttp_client", "streamable_http_client", "sse_client"]) {
        let objects = HTTP_OBJECTS.iter().filter_map(|name| call.keyword_value(name));
        let still_fits = |object: &Node<'a>| object.is("none") || is_from_sdk_factory(scan, *object);
        for object in objects.filter(|object| !still_fits(object) || call.function.name() == "streamablehttp_client") {
            cx.hold(object, "The SDK's transports now take objects of `httpx2`, not of `httpx`.", BY_HAND);
        }
    }
    scan.calls(Sdk::Mcp, &["streamable_http_client"]).for_each(|call| drop_session_id(&call, cx));
    scan.calls(Sdk::Mcp, &["streamablehttp_client"]).for_each(|call| use_new_transport(&call, cx));
}

/// With only a URL, and no use for the session id, the SDK's own transport does the same as the helper's.
fn use_new_transport<'a>(call: &Call<'a>, cx: &mut Context<'a>) {
    let unpacked = target(call.code).map(Node::parts).unwrap_or_default();
    let [_, _, id] = unpacked[..] else { return };
    if call.arguments.len() != 1 || call.argument(0, "url").is_none() || !is_unread(id) {
        return;
    }
    let new = cx.spell(call.code, "<mcp.client.streamable_http.streamable_http_client>");
    let edits = delete_items(&unpacked, &[id]).into_iter().chain([call.function.replace(new)]);
    cx.deleted.push(call.function);
    cx.fix(call.function, "`streamablehttp_client` is now `streamable_http_client`.", edits);
}

/// What a transport, or the call that enters it, is assigned to.
fn target(value: Node) -> Option<Node> {
    let parent = Call::taking(value).map_or(value, |outer| outer.code.outer()).parent()?;
    parent.field("left").or_else(|| parent.field("alias")?.parts().pop())
}

/// The other uses of a variable in its function.
fn mentions(name: Node) -> impl Iterator<Item = Node> {
    let scope = name.enclosing("function_definition").or(name.enclosing("module")).unwrap_or(name);
    scope.descendants().filter(move |other| other.is("identifier") && other.text() == name.text() && *other != name)
}

fn is_unread(name: Node) -> bool {
    name.text() == "_" || name.is("identifier") && mentions(name).next().is_none()
}

/// The transport yielded three values, and now yields the two streams. It may pass through a variable on its way.
fn drop_session_id<'a>(call: &Call<'a>, cx: &mut Context<'a>) {
    let why = "`streamable_http_client` no longer yields a function for the session id.";
    let mut holder = target(call.code);
    if let Some(variable) = holder.filter(|holder| holder.is("identifier"))
        && let [only_use] = mentions(variable).collect::<Vec<_>>()[..]
    {
        holder = target(only_use);
        if let Some(written) = variable.parent().and_then(|set| set.field("type")) {
            // The streams have other classes too, and the function's own annotation says which.
            cx.take_edits(written);
            cx.deleted.push(written);
            cx.edit(written, [Edit::delete(variable.end()..written.end())]);
        }
    }
    match holder.map(Node::parts).unwrap_or_default()[..] {
        [read, write, id] if is_unread(id) => {
            cx.fix(id, why, delete_items(&[read, write, id], &[id]));
        }
        [_, _] => {}
        [_, _, rest] if rest.text().starts_with('*') => {}
        _ => cx.hold(call.code, why, "Unpack it as `(read, write, _)`."),
    }
}

/// Whether this is the SDK's own factory or a client from it, and the factory is given nothing of `httpx`.
fn is_from_sdk_factory<'a>(scan: &Scan<'a>, object: Node<'a>) -> bool {
    let path = scan.project.external(&scan.project.value(object)).unwrap_or_default();
    let takes_only_headers = |call: Call| call.arguments.len() == usize::from(call.argument(0, "headers").is_some());
    path.trim_end_matches("()").ends_with(".create_mcp_http_client")
        && scan.calls(Sdk::Mcp, &["create_mcp_http_client"]).all(takes_only_headers)
}

/// Handling of failures that would go on running, and never match again.
fn failures<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let connections = scan.calls(Sdk::Mcp, &["streamablehttp_client", "streamable_http_client", "sse_client"]);
    let guards = connections.flat_map(|call| call.code.ancestors().filter(|it| it.is("try_statement")));
    let names_httpx =
        |caught: &Node| caught.descendants().any(|code| code.object().is_some_and(|module| module.text() == "httpx"));
    let clauses = guards.flat_map(Node::parts).filter(|part| part.kind().starts_with("except"));
    for caught in clauses.filter_map(|clause| clause.first()).filter(names_httpx) {
        cx.hold(caught, "The SDK's transports now raise `MCPError` and the exceptions of `httpx2`.", BY_HAND);
    }
    if scan.uses(Sdk::Mcp, &["ClientSession"]).next().is_none() {
        return;
    }
    let codes = scan.members(&["code"]).into_iter().filter(|(_, kind)| *kind == Kind::Other(Sdk::Mcp));
    for comparison in codes.filter_map(|(code, _)| code.parent()).filter(|it| it.is("comparison_operator")) {
        if comparison.parts().iter().any(|it| matches!(it.text(), "408" | "32600" | "httpx.codes.REQUEST_TIMEOUT")) {
            cx.hold(comparison, "A timeout and an ended session now have other error codes.", BY_HAND);
        }
    }
}

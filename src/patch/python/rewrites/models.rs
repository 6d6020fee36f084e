//! Building the SDK's models: URIs are strings, unions have no wrapper, and unknown fields are dropped.
//!
//! `Resource(uri=url)` becomes `Resource(uri=str(url))`, and `ServerResult(result)` becomes `result`.

use super::registrations::registrations;
use crate::edit::Edit;
use crate::lang::python::{Call, Node, Value, delete_items};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Reference, Scan};
use crate::patch::python::sdk::Sdk;

const WITH_URI: &[&str] = &[
    "Resource",
    "ResourceLink",
    "TextResourceContents",
    "BlobResourceContents",
    "ReadResourceRequestParams",
    "SubscribeRequestParams",
    "UnsubscribeRequestParams",
    "ResourceUpdatedNotificationParams",
    "TextResource",
    "BinaryResource",
    "FunctionResource",
    "FileResource",
    "HttpResource",
    "DirectoryResource",
];
const URL_PARTS: &[&str] = &["scheme", "host", "port", "path", "query", "fragment", "unicode_string", "query_params"];

const UNIONS: &[&str] = &[
    "ClientRequest",
    "ServerRequest",
    "ClientNotification",
    "ServerNotification",
    "ClientResult",
    "ServerResult",
    "JSONRPCMessage",
];

/// The fields of the models that servers build most, and whether the model is a part of an answer to a call.
const FIELDS: &[(&str, &str, bool)] = &[
    ("TextContent", "type text annotations", true),
    ("ImageContent", "type data mimeType annotations", true),
    ("AudioContent", "type data mimeType annotations", true),
    ("EmbeddedResource", "type resource annotations", true),
    ("TextResourceContents", "uri text mimeType", true),
    ("BlobResourceContents", "uri blob mimeType", true),
    ("CallToolResult", "content structuredContent isError", false),
    ("Tool", "name title description inputSchema outputSchema icons annotations execution", false),
    ("ToolAnnotations", "title readOnlyHint destructiveHint idempotentHint openWorldHint", false),
    ("Resource", "name title uri description mimeType size icons annotations", false),
    ("Prompt", "name title description arguments icons", false),
];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    uris(scan, cx);
    unions(scan, cx);
    for &(model, fields, is_content) in FIELDS {
        let names = [model];
        let protocol = scan.uses(Sdk::Mcp, &names).filter(|it| !it.path.contains("fastmcp"));
        protocol
            .filter_map(|it| Call::of(it.code))
            .for_each(|call| unknown_fields(scan, &call, fields, is_content, cx));
    }
    for keyword in scan.calls(Sdk::Mcp, &["FileResource"]).filter_map(|call| call.keyword("is_binary")) {
        match keyword.field("value") {
            Some(value) if value.is("true") => {
                cx.fix(keyword, "`is_binary` is now `encoding=None`.", [keyword.replace("encoding=None")])
            }
            _ => cx.hold(keyword, "`is_binary` is gone.", "Remove it, and let `mime_type` decide."),
        }
    }
}

fn uris<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let in_models = scan.calls(Sdk::Mcp, WITH_URI).filter_map(|call| call.keyword_value("uri"));
    let requests = scan.methods(&["read_resource", "subscribe_resource", "unsubscribe_resource"]);
    let in_requests = requests.iter().filter(|(_, kind)| *kind == Kind::ClientSession);
    for uri in in_models.chain(in_requests.filter_map(|(call, _)| call.argument(0, "uri"))) {
        // A low-level handler's `uri` is an `AnyUrl`, whatever its annotation says.
        let is_written_here = !scan.project.constant(uri).is("identifier");
        if !is_written_here || scan.project.value(uri) != Value::Text {
            cx.fix(uri, "A URI is now a `str`, and an `AnyUrl` is refused.", uri.wrap("str(", ")"));
        }
    }
    for (member, _) in scan.members(URL_PARTS).into_iter().filter(|(_, kind)| matches!(kind, Kind::Other(Sdk::Mcp))) {
        if member
            .object()
            .and_then(|object| scan.origin(object))
            .is_some_and(|(_, path)| path.ends_with(".uri") && !path.contains("Root") && !path.contains("roots"))
        {
            cx.hold(member, "A model's `uri` is now a `str`.", "Parse it first, as in `AnyUrl(str(uri))`.");
        }
    }
}

fn unions<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let mut files: Vec<usize> = scan
        .members(&["request_handlers"])
        .iter()
        .filter(|(_, kind)| *kind != Kind::Foreign)
        .map(|(table, _)| table.file())
        .collect();
    for reference in scan.uses(Sdk::Mcp, UNIONS) {
        let why = format!("`{}` is now a plain union, without a wrapper.", reference.name());
        files.push(reference.code.file());
        if let Some(call) = Call::of(reference.code) {
            let Some(wrapped) = call.argument(0, "root").filter(|_| call.arguments.len() == 1) else {
                cx.hold(call.code, why, "Build the message's own class.");
                continue;
            };
            cx.deleted.push(reference.code);
            let ends = [call.code.start()..wrapped.start(), wrapped.end()..call.code.end()];
            cx.fix(call.code, why, ends.map(Edit::delete));
        } else if let Some(member) = reference.code.member() {
            if use_adapter(reference, member, cx) {
                continue;
            }
            cx.hold(member, why, "Port this to the union's adapter in `mcp.types` by hand, along with the SDK.");
        }
    }
    for (member, kind) in scan.members(&["root"]) {
        let Some(object) = member.object() else { continue };
        let is_union = |(_, path): (Sdk, String)| {
            path.ends_with(".message")
                || path.ends_with("request_handlers[]()")
                || path.ends_with("request_handlers.get()()")
                || path.ends_with("Message.model_validate_json()")
                || path.ends_with("Message.model_validate()")
                || UNIONS.iter().any(|it| path.ends_with(&format!("{it}()")))
        };
        let why = "Messages no longer have a `root` wrapper.";
        if scan.origin(object).is_some_and(is_union) {
            cx.fix(member, why, [Edit::delete(object.end()..member.end())]);
        } else if files.contains(&member.file()) && kind != Kind::Foreign {
            cx.hold(member, why, "Annotate the message with its type.");
        }
    }
}

/// `JSONRPCMessage.model_validate(x)` becomes `jsonrpc_message_adapter.validate_python(x)`. Returns whether it did.
fn use_adapter<'a>(union: &Reference<'a>, member: Node<'a>, cx: &mut Context<'a>) -> bool {
    let method = match member.name() {
        "model_validate" => "validate_python",
        "model_validate_json" => "validate_json",
        _ => return false,
    };
    let Some(call) = Call::of(member).filter(|call| call.arguments.len() == 1 && call.positional().len() == 1) else {
        return false;
    };
    let name = union
        .name()
        .replace("JSONRPC", "jsonrpc_")
        .replace("Client", "client_")
        .replace("Server", "server_")
        .to_lowercase();
    let adapter = cx.spell(member, &format!("<mcp.types.{name}_adapter>.{method}"));
    cx.deleted.push(union.code);
    let why = format!("`{}` is now a plain union, which its adapter validates.", union.name());
    cx.fix(member, why, [member.replace(adapter), call.append(&["by_name=False".to_owned()])]);
    true
}

fn unknown_fields<'a>(scan: &Scan<'a>, call: &Call<'a>, fields: &str, is_content: bool, cx: &mut Context<'a>) {
    // A snake_case spelling was unknown to the old SDK too, but now does what it was meant to.
    let is_field = |keyword: &Node, field: &str| field.eq_ignore_ascii_case(&keyword.name().replace('_', ""));
    let is_unknown = |keyword: &Node| !fields.split(' ').chain(["meta"]).any(|field| is_field(keyword, field));
    let unknown: Vec<Node> = call.keywords().filter(is_unknown).collect();
    let Some((&first, others)) = unknown.split_first() else { return };
    let why = format!(
        "`{}` has no field `{}`. The old SDK sent it anyway, and the new one drops it.",
        call.function.name(),
        first.name()
    );
    let names: Vec<&str> = unknown.iter().map(|keyword| keyword.name()).collect();
    // Another model that has such a field of its own is no sign that this one's is read.
    let may_be_this = |member: Node<'a>| {
        let origin = member.object().and_then(|object| scan.origin(object));
        origin.is_some_and(|(_, path)| path.contains('.') || path.trim_end_matches("()") == call.function.name())
    };
    let is_read = scan
        .members(&names)
        .iter()
        .any(|(member, kind)| *kind == Kind::Other(Sdk::Mcp) && !scan.in_test(*member) && may_be_this(*member));
    // What a resource's function returns is sent as JSON, so there the field is the resource's content.
    let function =
        call.code.inside("return_statement").and_then(|statement| statement.enclosing("function_definition"));
    let is_content_of_resource = function.is_some()
        && registrations(scan, Sdk::Mcp, &["resource"]).iter().any(|found| found.function == function);
    if is_content_of_resource
        && call.function.name() == "Resource"
        && call.keyword("name").is_none()
        && call.splat().is_none()
    {
        cx.warn(
            &SDK_API_CHANGED,
            call.code,
            "This fails on both SDKs: a `Resource` needs a `name`.",
            "Return the text or the bytes themselves.",
        );
    } else if is_read || is_content_of_resource {
        cx.hold(
            first,
            why,
            if is_read { "Keep it in `_meta`, and read it from there." } else { "Return a dict with these keys." },
        );
    } else if is_content && call.splat().is_none() && !call.keywords().any(|keyword| is_field(&keyword, "meta")) {
        let entry =
            |it: &Node| format!("{}: {}", scan.quoted(*it, it.name()), it.field("value").map_or("", Node::text));
        let meta = format!("_meta={{{}}}", unknown.iter().map(entry).collect::<Vec<_>>().join(", "));
        cx.deleted.extend(unknown.iter().map(|keyword| keyword.name_part()));
        cx.fix(first, why, delete_items(&call.arguments, others).into_iter().chain([first.replace(meta)]));
        cx.draft.note("Fields of content blocks that the protocol does not have now reach clients under `_meta`.");
    } else {
        cx.warn(&SDK_API_CHANGED, first, why, "If a client reads it, move it into `_meta`.");
    }
}

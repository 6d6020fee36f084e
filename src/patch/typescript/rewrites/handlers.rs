//! Low-level handlers are keyed by method, not by schema, and `callTool()` takes no result schema.
//!
//! ```diff
//! -server.setRequestHandler(CallToolRequestSchema, run)
//! +server.setRequestHandler("tools/call", run)
//! ```

use super::callbacks::Keyed;
use super::types::results;
use crate::edit::Edit;
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::compat::api;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::context::receivers::{self, Receiver};
use crate::patch::typescript::sdk;

const PEERS: &[&str] = &["Server()", "McpServer().server", "Client()", "Protocol()"];

/// Also finds the handlers of code that is on the new SDK already.
pub(crate) fn rewrite<'a>(cx: &mut Context<'a>) -> Vec<Keyed<'a>> {
    let calls = ["setRequestHandler", "setNotificationHandler"].iter().flat_map(|name| cx.program.calls_to(name));
    calls.collect::<Vec<_>>().into_iter().filter_map(|call| Some(Keyed { method: rekey(cx, &call)?, call })).collect()
}

fn rekey<'a>(cx: &mut Context<'a>, call: &Call<'a>) -> Option<String> {
    let key = call.argument(0)?;
    let receiver = receivers::classify(cx, call.callee, PEERS);
    if let Some(method) = cx.program.string(key) {
        return (receiver == Receiver::Sdk).then_some(method);
    }
    if receiver == Receiver::Own || cx.old_files.is_empty() {
        return None;
    }
    let schemas = cx.sdk_paths(key);
    let method = match &schemas[..] {
        [only] if cx.program.values(key).len() == 1 => sdk::method_of(only).map(str::to_owned),
        _ => own_method(cx, key),
    };
    match method {
        Some(method) if receiver != Receiver::Either => {
            cx.release(key);
            cx.replace(key, key.file().style().string(&method));
            cx.drop_type_arguments(call.node);
            return Some(method);
        }
        _ if schemas.iter().any(|schema| schema.contains("Task")) => cx.hold_for_gone(key, "tasks/*", sdk::TASKS),
        _ if receiver == Receiver::Either && !schemas.is_empty() => {
            cx.hold(
                &SDK_API_CHANGED,
                call.callee,
                "This may be the SDK's method, which now takes the method's name, or the project's own.",
            );
        }
        _ if receiver == Receiver::Sdk || !schemas.is_empty() => return keep_schema(cx, call, key),
        _ => {}
    }
    None
}

/// A schema of the project's own, or one that varies, goes on parsing the message through a helper.
fn keep_schema<'a>(cx: &mut Context<'a>, call: &Call<'a>, key: Node<'a>) -> Option<String> {
    if key.bare().is("object") && key.bare().entry("shape").is_none() {
        cx.warn(&SDK_API_CHANGED, key, "Neither SDK takes this object, so the call throws. Pass the method's name.");
        return None;
    }
    let is_plain_object = cx.program.values(key).iter().any(|value| matches!(value, Value::Object(_)));
    let Some(handler) = call.argument(1).filter(|_| !is_plain_object) else {
        cx.hold(&SDK_API_CHANGED, key, "This is not a zod schema. Pass the method's name, then the handler.");
        return None;
    };
    let helper = cx.helper(key.file(), &api::KEYED_BY);
    cx.drop_type_arguments(call.node);
    cx.before(key, format!("...{helper}("));
    cx.wrap(handler, "", ")");
    Some(String::new())
}

/// The protocol's method in a schema written as `z.object({ method: z.literal("…") })`, with nothing else to check.
fn own_method<'a>(cx: &Context<'a>, key: Node<'a>) -> Option<String> {
    let shape = key.bare().call()?.argument(0).filter(|shape| shape.children().count() == 1)?;
    cx.program.string(shape.property("method")?.call()?.argument(0)?).filter(|method| sdk::is_spec_method(method))
}

/// Makes the result of each handler compile, now that its type follows from the method.
pub(crate) fn type_results<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>], has_loose_tools: bool) {
    for keyed in handlers.iter().filter(|keyed| !keyed.method.is_empty()) {
        let had_schema = keyed.call.argument(0).is_some_and(|key| cx.program.string(key).is_none());
        if let Some(handler) = keyed.handler().filter(|handler| had_schema && handler.callback.file().is_typescript()) {
            if has_loose_tools && keyed.method == "tools/list" {
                cx.adapt(handler.callback, &api::UNCHECKED_RESULT)
            } else {
                results::make_compile(cx, &keyed.method, handler.callback)
            }
        }
    }
}

/// `callTool(params, schema, options)` becomes `callTool(params, options)`.
pub(crate) fn drop_result_schemas(cx: &mut Context<'_>) {
    if !cx.old_files.iter().any(|file| file.text().contains("/client")) {
        return;
    }
    for call in cx.program.calls_to("callTool") {
        let [params, schema, ..] = call.arguments[..] else { continue };
        let is_schema = cx.sdk_path(schema).is_some_and(|path| path.ends_with("Schema"));
        let receiver = receivers::classify(cx, call.callee, &["Client()"]);
        if receiver == Receiver::Sdk || (receiver != Receiver::Own && is_schema) {
            cx.release(schema);
            cx.edit(schema.file(), Edit::delete(params.end()..schema.end()));
        }
    }
}

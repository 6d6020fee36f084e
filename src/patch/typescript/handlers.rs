//! Low-level handlers are keyed by method, not by schema, and `callTool()` takes no result schema.

use super::flow::Handler;
use super::receivers::{self, Receiver};
use super::{Context, modules, results, routes};
use crate::edit::Edit;
use crate::lang::typescript::{Call, Node};
use crate::patch::rules::SDK_API_CHANGED;

const PEERS: &[&str] = &["Server()", "McpServer().server", "Client()", "Protocol()"];

/// A handler that was set, with the method that it serves.
pub(super) struct Keyed<'a> {
    pub(super) method: String,
    pub(super) call: Call<'a>,
}

impl<'a> Keyed<'a> {
    pub(super) fn handler(&self) -> Option<Handler<'a>> {
        self.call
            .argument(1)
            .filter(|_| !self.method.starts_with("notifications/"))
            .map(|callback| Handler { callback, position: 1 })
    }
}

/// Also finds the handlers of code that is on the new SDK already.
pub(super) fn rewrite<'a>(cx: &mut Context<'a>) -> Vec<Keyed<'a>> {
    let calls = ["setRequestHandler", "setNotificationHandler"].iter().flat_map(|name| cx.program.calls_to(name));
    calls.collect::<Vec<_>>().into_iter().filter_map(|call| Some(Keyed { method: rekey(cx, &call)?, call })).collect()
}

fn rekey<'a>(cx: &mut Context<'a>, call: &Call<'a>) -> Option<String> {
    let key = call.argument(0)?;
    let receiver = receivers::classify(cx, call.callee, PEERS);
    if let Some(method) = cx.program.string(key) {
        return (receiver == Receiver::Sdk).then_some(method);
    }
    if receiver == Receiver::Other || cx.old_files.is_empty() {
        return None;
    }
    let schemas = cx.sdk_paths(key);
    let method = match &schemas[..] {
        [only] if cx.program.values(key).len() == 1 => routes::method_of(only).map(str::to_owned),
        _ => own_method(cx, key),
    };
    match method {
        Some(method) if receiver != Receiver::Either => {
            cx.release(key);
            cx.replace(key, key.file().style().string(&method));
            if let Some(types) = call.node.field("type_arguments") {
                cx.release(types);
                cx.replace(types, "");
            }
            return Some(method);
        }
        _ if schemas.iter().any(|schema| schema.contains("Task")) => {
            modules::hold_for_gone(cx, key, "tasks/*", routes::TASKS)
        }
        _ if receiver == Receiver::Sdk || !schemas.is_empty() => {
            let message = "The method that this schema stands for is the project's own, or varies. \
                Pass its name, and for a method of your own `{ params }` before a handler that takes the params.";
            cx.hold(&SDK_API_CHANGED, key, message);
        }
        _ => {}
    }
    None
}

/// The protocol's method in a schema written as `z.object({ method: z.literal("…") })`, with nothing else to check.
fn own_method<'a>(cx: &Context<'a>, key: Node<'a>) -> Option<String> {
    let shape = key.bare().call()?.argument(0).filter(|shape| shape.children().count() == 1)?;
    cx.program.string(shape.property("method")?.call()?.argument(0)?).filter(|method| routes::is_spec_method(method))
}

/// Makes the result of each handler compile, now that its type follows from the method.
pub(super) fn type_results<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
    for keyed in handlers.iter().filter(|keyed| keyed.call.argument(0).is_some_and(|key| key.string().is_none())) {
        if let Some(handler) = keyed.handler().filter(|it| it.callback.file().is_typescript()) {
            results::make_compile(cx, &keyed.method, handler.callback);
        }
    }
}

/// `callTool(params, schema, options)` becomes `callTool(params, options)`.
pub(super) fn drop_result_schemas(cx: &mut Context<'_>) {
    if !cx.old_files.iter().any(|file| file.text().contains("/client")) {
        return;
    }
    for call in cx.program.calls_to("callTool") {
        let [params, schema, ..] = call.arguments[..] else { continue };
        let is_schema = cx.sdk_path(schema).is_some_and(|path| path.ends_with("Schema"));
        let receiver = receivers::classify(cx, call.callee, &["Client()"]);
        if receiver == Receiver::Sdk || (receiver != Receiver::Other && is_schema) {
            cx.release(schema);
            cx.edit(schema.file(), Edit::delete(params.end()..schema.end()));
        }
    }
}

//! Moves the calls of `mcp-handler`, which builds the server itself. Version 2 has no third argument, no HTTP+SSE,
//! and answers at every path that leads to it.
//!
//! ```diff
//! -createMcpHandler(register, {}, { basePath: "/api", verboseLogs: true })
//! +atPath("/api/mcp", createMcpHandler(register, { verboseLogs: true }))
//! ```

use super::is_from;
use crate::edit::Edit;
use crate::finding::shared_rules::HTTP_SSE_TRANSPORT_DEPRECATED;
use crate::lang::typescript::{Call, File, Node};
use crate::patch::model::rules::FRAMEWORK_HOLDS_SDK;
use crate::patch::typescript::compat::api::AT_PATH;
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::types::protocol::Shape;
use crate::patch::typescript::sdk::SERVER;

/// The settings that version 2 takes among the server's options.
const KEPT: [&str; 2] = ["verboseLogs", "onEvent"];
const UNREADABLE: &str = "Version 2 of `mcp-handler` has no third argument. Write these settings out in the call.";

pub(super) fn rewrite(cx: &mut Context<'_>, (name, successor): (&str, &str), keeps_old_methods: bool) {
    let files = cx.program.files_containing(&[name]);
    let calls: Vec<_> = files.iter().copied().flat_map(|file| handler_calls(cx, file, name)).collect();
    for call in &calls {
        cx.depend(call.node.file().path(), false, SERVER);
        if keeps_old_methods {
            let message = format!("`{name}` builds the server, which would lose the old methods that the code needs.");
            cx.hold(&FRAMEWORK_HOLDS_SDK, call.callee, message);
        }
        if let Err((at, message)) = move_call(cx, call) {
            cx.hold(&FRAMEWORK_HOLDS_SDK, at, message);
        }
    }
    let strings = files.iter().flat_map(|file| file.nodes("string_fragment"));
    for module in strings.filter(|text| text.text() == name || text.text().starts_with(&format!("{name}/"))) {
        if calls.is_empty() || module.text() != name {
            let message = format!("This use of `{name}` is not known to work with `{successor}` 2.");
            cx.hold(&FRAMEWORK_HOLDS_SDK, module, message);
        } else if name != successor {
            cx.replace(module, successor);
        }
    }
}

fn handler_calls<'a>(cx: &Context<'a>, file: &'a File, host: &str) -> Vec<Call<'a>> {
    file.calls().filter(|call| is_product(file) && is_from(cx, call.callee, (host, "createMcpHandler"))).collect()
}

fn move_call<'a>(cx: &mut Context<'a>, call: &Call<'a>) -> Result<(), (Node<'a>, &'static str)> {
    let (file, settings) = (call.node.file(), call.argument(2));
    let is_plain = |object: &Node<'a>| object.is("object") && object.children().all(|entry| entry.key().is_some());
    let spread = call.arguments.iter().copied().find(|argument| argument.is("spread_element"));
    if let Some(unreadable) = spread.or(settings.filter(|settings| !is_plain(settings))) {
        return Err((unreadable, UNREADABLE));
    }
    let setting = |name: &str| settings?.property(name);
    if !is_fixed_route(file) {
        let path = match (setting("basePath"), setting("streamableHttpEndpoint")) {
            (Some(base), _) => {
                format!("{}/mcp", cx.program.string(base).ok_or((base, UNREADABLE))?.trim_end_matches('/'))
            }
            (None, Some(endpoint)) => cx.program.string(endpoint).ok_or((endpoint, UNREADABLE))?,
            (None, None) => "/mcp".to_owned(),
        };
        if setting("disableSse").is_none_or(|value| !value.is("true")) {
            report_sse(cx, call, setting("redisUrl"))?;
        }
        // A guard that is keyed on the one path would not cover the others.
        let name = cx.helper(file, &AT_PATH);
        cx.wrap(call.node, format!("{name}({}, ", file.style().string(&path)), ")");
    }
    let Some(options) = call.argument(1) else { return Ok(()) };
    let is_refused = |all: &Node<'a>| file.is_typescript() && Shape("ServerCapabilities").refuses_any(*all);
    if let Some(capabilities) = options.property("capabilities").filter(is_refused) {
        cx.cast(capabilities, SERVER, "ServerCapabilities");
    }
    settings.into_iter().for_each(|settings| merge(cx, options, settings));
    Ok(())
}

/// Whether this is a route of Next.js that one path leads to.
fn is_fixed_route(file: &File) -> bool {
    file.path().ends_with(&format!("/route.{}", file.extension())) && !file.path().contains('[')
}

/// Version 1 serves HTTP+SSE when it has a Redis, which it also takes from the environment.
fn report_sse<'a>(
    cx: &mut Context<'a>,
    call: &Call<'a>,
    redis: Option<Node<'a>>,
) -> Result<(), (Node<'a>, &'static str)> {
    let has_redis = cx.package(call.node.file()).declared.contains("redis");
    if let Some(at) = redis.or(has_redis.then_some(call.callee)) {
        return Err((
            at,
            "Version 2 of `mcp-handler` drops HTTP+SSE. If no client needs that, set `disableSse: true`.",
        ));
    }
    let message = "If `REDIS_URL` or `KV_URL` is set where this runs, it serves HTTP+SSE too, which now ends.";
    cx.warn(&HTTP_SSE_TRANSPORT_DEPRECATED, call.callee, message);
    Ok(())
}

/// Removes the third argument, and puts the settings that still exist into the second.
fn merge<'a>(cx: &mut Context<'a>, options: Node<'a>, settings: Node<'a>) {
    let file = options.file();
    let (kept, dropped): (Vec<_>, Vec<_>) =
        settings.children().partition(|entry| entry.key().is_some_and(|key| KEPT.contains(&key)));
    let kept: Vec<String> = kept.iter().map(|entry| cx.rewritten(file, entry.range())).collect();
    dropped.into_iter().for_each(|entry| cx.release(entry));
    cx.edit(file, Edit::delete(options.end()..settings.end()));
    if kept.is_empty() {
        return;
    }
    match options.first().filter(|_| options.is("object")) {
        Some(first) if first.starts_line() => {
            cx.before(first, kept.iter().map(|entry| format!("{entry},\n{}", first.indentation())).collect::<String>());
        }
        Some(first) => cx.before(first, format!("{}, ", kept.join(", "))),
        None if options.is("object") || options.text() == "undefined" => {
            cx.replace(options, format!("{{ {} }}", kept.join(", ")))
        }
        None => cx.before(options, format!("{{ {}, ...", kept.join(", "))),
    }
    if !options.is("object") && options.text() != "undefined" {
        cx.after(options, " }");
    }
}

//! Uses of the old SDK that the move would break, or change, for every client, and that no rewrite covers.

use crate::lang::typescript::{Call, File, Node, Value, specifiers};
use crate::patch::model::rules::{FRAMEWORK_HOLDS_SDK, SDK_API_CHANGED, SDK_PRIVATE_API};
use crate::patch::typescript::context::{Context, flavour};
use crate::patch::typescript::rewrites::flow::Flow;
use crate::patch::typescript::rewrites::zod;
use crate::patch::typescript::sdk;

/// The SDK's private members that projects reach for. The new SDK has them all, by the same names.
const PRIVATE_MEMBERS: [&str; 18] = [
    "_registeredTools",
    "_registeredPrompts",
    "_registeredResources",
    "_registeredResourceTemplates",
    "_createRegisteredTool",
    "_createRegisteredPrompt",
    "_requestHandlers",
    "_notificationHandlers",
    "_onrequest",
    "_oninitialize",
    "_serverInfo",
    "_capabilities",
    "_instructions",
    "_clientVersion",
    "_clientCapabilities",
    "_transport",
    "_process",
    "_webStandardTransport",
];

pub(crate) fn report<'a>(cx: &mut Context<'a>, flow: &Flow<'a>) {
    tasks(cx, flow);
    private_members(cx);
    for file in cx.old_files.clone() {
        mixed_zod(cx, file);
        let is_foreign = |module: &str| !module.starts_with('.') && speaks_mcp(module) && !cx.sdk.owns(module);
        if !file.is_test() && (wraps_by_name(file) || specifiers(file.text()).any(|(_, module)| is_foreign(module))) {
            file.calls().for_each(|call| foreign_consumer(cx, &call));
        }
    }
    cx.report_patterns();
    forwarded_request_info(cx);
    shadowed_fallback(cx);
}

/// `McpServer` now answers for every capability that it declares, so those requests no longer fall through.
fn shadowed_fallback(cx: &mut Context<'_>) {
    let mut fallbacks = cx.program.accesses("fallbackRequestHandler");
    fallbacks.retain(|access| access.assigned().is_some() && !access.file().is_test());
    fallbacks.retain(|access| cx.sdk_path(*access).is_some_and(|path| path.starts_with("McpServer()")));
    let declares_a_list = |call: &Call<'_>| {
        let capabilities = call.argument(1).and_then(|options| options.property("capabilities"));
        capabilities.is_some_and(|node| ["tools", "prompts", "resources"].iter().any(|name| node.entry(name).is_some()))
    };
    if !fallbacks.is_empty() && cx.constructions("McpServer").iter().any(declares_a_list) {
        let message = "`McpServer` now answers for the capabilities that it declares, so this may stop being called. \
            Use the low-level `Server`, or set a handler for each method.";
        fallbacks.into_iter().for_each(|access| cx.hold(&SDK_API_CHANGED, access, message));
    }
}

/// A transport of the project's own told handlers about the HTTP request through a field that is no longer read.
fn forwarded_request_info(cx: &mut Context<'_>) {
    let files = cx.program.files_containing_both(&["requestInfo"], &["onmessage"]).into_iter();
    let calls =
        files.filter(|file| !file.is_test()).flat_map(|file| file.accesses("onmessage")).filter_map(Node::called);
    for field in calls.filter_map(|call| call.argument(1)?.bare().entry("requestInfo")).collect::<Vec<_>>() {
        cx.hold(
            &SDK_API_CHANGED,
            field,
            "`requestInfo` is no longer read. Pass the web-standard `Request` as `request`.",
        );
    }
}

fn tasks<'a>(cx: &mut Context<'a>, flow: &Flow<'a>) {
    let is_about_tasks = |name: &str| matches!(name, "taskStore" | "taskId" | "taskRequestedTtl");
    let mut sites: Vec<_> = flow.reads.iter().copied().filter(|(_, name)| is_about_tasks(name)).collect();
    let files = cx.program.files_containing(&[".experimental.tasks"]);
    let is_peer = |object| cx.is_server(object) || cx.holds(object, "Client");
    let accesses = files.into_iter().flat_map(|file| file.accesses("experimental"));
    sites
        .extend(accesses.filter(|node| node.first().is_some_and(is_peer)).map(|access| (access, "experimental.tasks")));
    for (at, name) in sites {
        cx.hold_for_gone(at, name, sdk::TASKS);
    }
}

fn private_members(cx: &mut Context<'_>) {
    let spellings =
        PRIVATE_MEMBERS.iter().flat_map(|name| [format!(".{name}"), format!("[\"{name}"), format!("['{name}")]);
    let spellings: Vec<_> = spellings.collect();
    for file in cx.program.files_containing(&spellings.iter().map(String::as_str).collect::<Vec<_>>()) {
        for access in file.root().descendants() {
            let Some((object, name)) = access.member().filter(|(_, name)| PRIVATE_MEMBERS.contains(name)) else {
                continue;
            };
            let is_from_sdk =
                |value: &Value<'_>| matches!(value, Value::External { module, .. } if cx.sdk.owns(module));
            let is_unmistakable = name.starts_with("_registered") && !object.bare().is("this");
            let is_private = || cx.sdk_path(object).is_some() && cx.program.values(access).iter().any(is_from_sdk);
            if !is_unmistakable && !is_private() {
                continue;
            }
            if !file.is_test() && relies_on_old_contents(cx, access, name) {
                cx.hold(
                    &SDK_PRIVATE_API,
                    access,
                    format!("`{name}` is private to the SDK, and what it holds has changed."),
                );
            } else {
                let message = format!("`{name}` is private to the SDK. Check that this still does what it did.");
                cx.warn(&SDK_PRIVATE_API, access, message);
            }
        }
    }
}

/// Listing a private table, or wrapping the handlers in it, still works. Calling or rebuilding its entries does not.
fn relies_on_old_contents(cx: &Context<'_>, access: Node<'_>, name: &str) -> bool {
    let scope = access.function().unwrap_or(access.file().root()).text();
    let mentions = |parts: &[&str]| parts.iter().any(|part| scope.contains(part));
    match name {
        "_createRegisteredTool" | "_createRegisteredPrompt" => true,
        "_requestHandlers" => mentions(&[".get("]) && !mentions(&[".set(", ".setRequestHandler("]),
        _ if name.starts_with("_registered") => {
            let reads_schemas = mentions(&[".inputSchema", ".outputSchema", ".argsSchema"]);
            mentions(&[".callback", ".handler =", ".handler("]) || (reads_schemas && zod::is_adapted(cx, access.file()))
        }
        _ => false,
    }
}

/// Another package that is handed the server calls the old API on it.
fn foreign_consumer<'a>(cx: &mut Context<'a>, call: &Call<'a>) {
    if call.arguments.is_empty() {
        return;
    }
    let foreign = cx.program.values(call.callee).into_iter().find_map(|callee| match callee {
        Value::External { module, path, .. } if speaks_mcp(&module) || speaks_mcp(&path) => Some(module),
        _ => None,
    });
    let needs_old_api = |module: &String| !module.is_empty() && !cx.sdk.owns(module) && !cx.sdk.is_wrapper(module);
    let Some(module) = foreign.filter(needs_old_api) else { return };
    if let Some(argument) =
        call.arguments.iter().map(|argument| argument.bare()).find(|argument| cx.is_server(*argument))
    {
        let message = format!("`{module}` is handed the server, and expects the old SDK's API of it.");
        cx.hold(&FRAMEWORK_HOLDS_SDK, argument, message);
    }
}

/// Whether the file calls something like `wrapMcpServer(…)`, which a general package may export.
fn wraps_by_name(file: &File) -> bool {
    file.calls().any(|call| !call.is_new && !call.arguments.is_empty() && call.callee.text().contains("Mcp"))
}

fn speaks_mcp(name: &str) -> bool {
    ["mcp", "modelcontextprotocol"].iter().any(|word| name.to_lowercase().contains(word))
}

/// The SDK's own schemas were zod 3 until 1.23, so older projects could combine them with theirs.
fn mixed_zod<'a>(cx: &mut Context<'a>, file: &'a File) {
    if !file.text().contains("zod") || flavour::flavour_in(cx, file) != flavour::Flavour::V3 {
        return;
    }
    let is_zod = |call: Call<'a>| {
        let is_it = |value: &Value<'_>| matches!(value, Value::External { module, .. } if module.starts_with("zod"));
        cx.program.values(call.callee).iter().any(is_it)
    };
    let is_combined = |schema: &Node<'a>| {
        let is_extended = schema.accessed().is_some_and(|(_, name)| matches!(name, "extend" | "merge" | "and" | "or"));
        let mut holders =
            schema.ancestors().take_while(|outer| matches!(outer.kind(), "pair" | "object" | "array" | "arguments"));
        is_extended
            || holders.find(|node| node.is("arguments")).and_then(|node| node.parent()?.call()).is_some_and(is_zod)
    };
    let names = file.nodes("identifier").filter(|node| node.text().ends_with("Schema"));
    let mixed: Vec<_> =
        names.filter(is_combined).filter(|node| cx.sdk_path(*node).is_some_and(|path| !path.contains('('))).collect();
    for schema in mixed {
        let message =
            "The SDK's schemas are zod 4 now, and this combines one with zod 3. Write the schema out in your own zod.";
        cx.hold(&SDK_API_CHANGED, schema, message);
    }
}

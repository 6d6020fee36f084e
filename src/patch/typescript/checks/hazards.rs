//! Uses of the old SDK that the move would break, or change, for every client, and that no rewrite covers.

use crate::lang::typescript::{Call, File, Node, Value, specifiers};
use crate::patch::model::rules::{FRAMEWORK_HOLDS_SDK, OWN_CLIENT_CHANGED, SDK_API_CHANGED, SDK_PRIVATE_API};
use crate::patch::typescript::context::{Context, flavour};
use crate::patch::typescript::rewrites::flow::Flow;
use crate::patch::typescript::rewrites::zod;
use crate::patch::typescript::sdk;

/// The SDK's private members that projects reach for. The new SDK has them all, by the same names.
const PRIVATE_MEMBERS: [&str; 22] = [
    "validateToolInput",
    "validateToolOutput",
    "executeToolHandler",
    "createToolError",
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
    adapted_schema_reads(cx);
    timeout_numbers(cx);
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
        "validateToolInput" | "validateToolOutput" | "executeToolHandler" => {
            access.file().accesses("inputSchema").chain(access.file().accesses("outputSchema")).next().is_some()
                && zod::hides_methods(cx, access.file())
        }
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

/// What `registerTool` returns now holds an adapter in place of the zod schema, with none of zod's methods.
fn adapted_schema_reads(cx: &mut Context<'_>) {
    let methods = ["parse", "safeParse", "parseAsync", "safeParseAsync", "strict", "extend", "_def"];
    let needles: Vec<String> = methods
        .iter()
        .flat_map(|method| [format!("Schema.{method}"), format!("Schema?.{method}"), format!("Schema!.{method}")])
        .collect();
    let needles: Vec<String> = needles.iter().map(|needle| format!("put{needle}")).collect();
    for file in cx.program.files_containing(&needles.iter().map(String::as_str).collect::<Vec<_>>()) {
        for schema in file.accesses("inputSchema").chain(file.accesses("outputSchema")) {
            let is_used_as_zod = schema.accessed().is_some_and(|(_, name)| methods.contains(&name));
            let is_registered = cx
                .sdk_path(schema)
                .is_some_and(|path| path.starts_with("RegisteredTool") || path.starts_with("McpServer"));
            if is_used_as_zod && is_registered && !file.is_test() && zod::hides_methods(cx, file) {
                cx.hold(
                    &SDK_API_CHANGED,
                    schema,
                    "A registered tool would hold an adapter here, not your zod schema. Keep the schema yourself.",
                );
            }
        }
    }
}

/// The client's own timeout had the number -32001, and now has a string for its code.
fn timeout_numbers(cx: &mut Context<'_>) {
    if cx.constructions("Client").is_empty() {
        return;
    }
    for file in cx.program.files_containing(&["32001"]) {
        let numbers = file.nodes("unary_expression").filter(|number| number.text() == "-32001");
        let names = |number: Node<'_>| number.inside("variable_declarator").is_some();
        for number in numbers {
            let uses = if names(number) {
                number.parent().and_then(Node::first).map(Node::references).unwrap_or_default()
            } else {
                vec![number]
            };
            let Some(test) = uses.into_iter().find(|operand| is_compared_with_a_caught_code(*operand)) else {
                continue;
            };
            let message = "A timeout of the project's own client is now an `SdkError` with `SdkErrorCode.RequestTimeout`, not -32001. \
                If a timeout is meant, write `ErrorCode.RequestTimeout`, which `patch` rewrites.";
            if file.is_test() {
                cx.warn(&OWN_CLIENT_CHANGED, test, message);
            } else {
                cx.hold(&OWN_CLIENT_CHANGED, test, message);
            }
        }
    }
}

/// Such as `error.code === -32001`. The code in a reply, as in `reply.error.code`, stays as the server sent it.
fn is_compared_with_a_caught_code(operand: Node<'_>) -> bool {
    let other = match operand.parent() {
        Some(test) if test.is("binary_expression") => test.children().find(|side| *side != operand),
        Some(case) if case.is("switch_case") => case.parent().and_then(|body| body.parent()?.field("value")),
        _ => None,
    };
    other
        .and_then(|other| other.bare().member())
        .is_some_and(|(error, name)| name == "code" && error.bare().is("identifier"))
}

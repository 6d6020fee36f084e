//! `tool()`, `prompt()` and `resource()` become `registerTool()` and its siblings, and their schemas are adapted.

mod arguments;

use arguments::Role;

use super::flow::Handler;
use super::receivers::{self, Receiver};
use super::{Context, modules, zod};
use crate::edit::Edit;
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::rules::SDK_API_CHANGED;

/// Old method, new method.
pub(super) const VARIADIC: [(&str, &str); 3] =
    [("tool", "registerTool"), ("prompt", "registerPrompt"), ("resource", "registerResource")];
const MCP_SERVER: &[&str] = &["McpServer()"];
const SCHEMA_KEYS: [&str; 4] = ["inputSchema", "outputSchema", "argsSchema", "paramsSchema"];

/// Returns the callbacks that were registered.
pub(super) fn rewrite<'a>(cx: &mut Context<'a>) -> Vec<Handler<'a>> {
    let mut handlers = Vec::new();
    if !cx.old_files.iter().any(|file| file.text().contains("McpServer")) {
        return handlers;
    }
    for (old, new) in VARIADIC {
        for call in calls_on_server(cx, old) {
            handlers.extend(if old == "resource" { resource(cx, &call) } else { variadic(cx, &call, new) });
        }
        for call in calls_on_server(cx, new) {
            handlers.extend(configured(cx, &call));
        }
        hold_for_indirect_use(cx, old, new);
    }
    for call in cx.program.calls_to("update") {
        let Some((receiver, changes)) = call.method().map(|(receiver, _)| receiver).zip(call.argument(0)) else {
            continue;
        };
        let has_schema = SCHEMA_KEYS.iter().any(|key| changes.bare().entry(key).is_some());
        if has_schema && cx.sdk_path(receiver).is_some() {
            adapt_config(cx, changes, zod::Wanted::Schema);
        }
    }
    handlers
}

fn calls_on_server<'a>(cx: &mut Context<'a>, method: &str) -> Vec<Call<'a>> {
    let mut found = Vec::new();
    for call in cx.program.calls_to(method) {
        let is_spread = call.arguments.iter().any(|it| it.is("spread_element"));
        let is_plausible = || arguments::fits_the_sdk(cx, &call);
        if call.arguments.len() < 2 && !is_spread {
            continue;
        }
        match receivers::classify(cx, call.callee, MCP_SERVER) {
            Receiver::Sdk if is_spread => cx.hold(
                &SDK_API_CHANGED,
                call.callee,
                format!("The arguments of this `{method}()` are spread, so they cannot be adapted. Write them out."),
            ),
            Receiver::Sdk => found.push(call),
            Receiver::Untraced if is_plausible() && !call.node.file().is_test() => found.push(call),
            Receiver::Either if is_plausible() && !call.node.file().is_test() => {
                let message = format!(
                    "This may be the SDK's `{method}()` or the project's own. Give the receiver a type, or rename your method."
                );
                cx.hold(&SDK_API_CHANGED, call.callee, message);
            }
            _ => {}
        }
    }
    found
}

/// `server.tool = …` and `server.tool.bind(server)` hide calls whose arguments would have to change.
fn hold_for_indirect_use(cx: &mut Context<'_>, old: &str, new: &str) {
    for name in [old, new] {
        let files = cx.program.files_containing(&[
            &format!(".{name} ="),
            &format!(".{name}.bind"),
            &format!(".{name}.apply"),
            &format!(".{name}.call"),
            &format!(".{name};"),
        ]);
        let accesses = files.into_iter().filter(|file| !file.is_test()).flat_map(|file| file.accesses(name));
        let is_indirect = |access: &Node<'_>| access.called().is_none() && access.inside("type_query").is_none();
        for access in accesses
            .filter(is_indirect)
            .filter(|access| receivers::classify(cx, *access, MCP_SERVER) == Receiver::Sdk)
            .collect::<Vec<_>>()
        {
            if name == old || zod::is_adapted(cx, access.file()) {
                cx.hold(&SDK_API_CHANGED, access, format!("`{name}` is replaced or passed on here, so not all of its calls can be seen. Call `{new}()` directly, through a function of your own."));
            }
        }
    }
}

/// `tool(name, description?, shape?, annotations?, callback)` and `prompt(name, description?, shape?, callback)`.
fn variadic<'a>(cx: &mut Context<'a>, call: &Call<'a>, method: &str) -> Option<Handler<'a>> {
    let [name, middle @ .., callback] = &call.arguments[..] else { return None };
    let is_tool = method == "registerTool";
    let roles = match arguments::roles(cx, middle, *callback, is_tool) {
        Ok(roles) => roles,
        Err((at, problem)) => {
            cx.hold(&SDK_API_CHANGED, at, format!("{problem} Write this as `{method}(name, config, callback)`."));
            return None;
        }
    };
    modules::rename_member(cx, call.callee, method);
    if let Some(types) = call.node.field("type_arguments") {
        cx.release(types);
        cx.replace(types, "");
    }
    match middle {
        [] => cx.before(*callback, format!("{{}},{}", gap(*name, *callback))),
        _ => gather(cx, middle, &roles, is_tool),
    }
    Some(Handler { callback: *callback, position: usize::from(roles.contains(&Role::Shape)) })
}

/// What separates two arguments after the comma.
fn gap(before: Node<'_>, after: Node<'_>) -> String {
    let is_broken = before.file().text()[before.end()..after.start()].contains('\n');
    if is_broken { format!("\n{}", after.indentation()) } else { " ".to_owned() }
}

/// Turns neighbouring arguments into the entries of one object, in place.
fn gather<'a>(cx: &mut Context<'a>, arguments: &[Node<'a>], roles: &[Role], is_tool: bool) {
    let (Some(first), Some(last)) = (arguments.first(), arguments.last()) else { return };
    let (file, step) = (first.file(), &first.file().style().indent);
    let outer = first.indentation();
    let is_block = first.starts_line() && file.text()[first.start()..last.end()].contains('\n');
    let trailing_comma = if has_trailing_commas(*last) { "," } else { "" };
    let (open, close) = match is_block {
        true => (format!("{{\n{outer}{step}"), format!("{trailing_comma}\n{outer}}}")),
        false => ("{ ".to_owned(), " }".to_owned()),
    };
    if is_block {
        indent(cx, *first, *last, step);
    }
    cx.before(*first, open);
    for (argument, role) in arguments.iter().zip(roles) {
        let key = role.key(is_tool);
        let adapter = if *role == Role::Shape { zod::adapter(cx, *argument, zod::Wanted::Shape) } else { None };
        match adapter {
            Some(adapter) => cx.wrap(*argument, format!("{key}: {adapter}("), ")"),
            None if argument.text() == key => {}
            None => cx.before(*argument, format!("{key}: ")),
        }
    }
    cx.after(*last, close);
}

/// Whether the call around `argument`, or an object in it, ends a list with a comma.
fn has_trailing_commas(argument: Node<'_>) -> bool {
    let lists = argument
        .parent()
        .into_iter()
        .flat_map(Node::descendants)
        .filter(|it| matches!(it.kind(), "arguments" | "object"));
    lists.into_iter().any(|list| {
        list.children().next().is_some() && list.parts().filter(|it| it.is(",")).count() == list.children().count()
    })
}

/// Indents the lines after the first, except inside strings, where that would change the text.
fn indent<'a>(cx: &mut Context<'a>, first: Node<'a>, last: Node<'a>, step: &str) {
    let file = first.file();
    for (at, _) in file.text()[first.start()..last.end()].match_indices('\n') {
        let newline = first.start() + at;
        let node = file.node_at(newline);
        let is_text = [Some(node), node.parent()]
            .into_iter()
            .flatten()
            .any(|it| matches!(it.kind(), "template_string" | "string"))
            && !node.is("template_substitution");
        if !is_text && !file.text()[newline + 1..].starts_with('\n') {
            cx.edit(file, Edit::insert(newline + 1, step));
        }
    }
}

/// `resource(name, uri, metadata?, callback)`.
fn resource<'a>(cx: &mut Context<'a>, call: &Call<'a>) -> Option<Handler<'a>> {
    modules::rename_member(cx, call.callee, "registerResource");
    match call.arguments[..] {
        [_, uri, callback] => cx.before(callback, format!("{{}},{}", gap(uri, callback))),
        // The old method took a description in place of the metadata only by accident, and sent none.
        [_, _, metadata, _] if cx.program.string(metadata).is_some() => cx.wrap(metadata, "{ description: ", " }"),
        _ => {}
    }
    resource_handler(cx, call)
}

/// A template's callback takes the variables before the context.
fn resource_handler<'a>(cx: &Context<'a>, call: &Call<'a>) -> Option<Handler<'a>> {
    let (uri, callback) = (call.argument(1)?, *call.arguments.last()?);
    let takes_three = cx.program.functions(callback).iter().any(|function| function.parameters().len() > 2);
    Some(Handler { callback, position: if takes_three || cx.holds(uri, "ResourceTemplate") { 2 } else { 1 } })
}

/// A call that already has a configuration object.
fn configured<'a>(cx: &mut Context<'a>, call: &Call<'a>) -> Option<Handler<'a>> {
    if call.method()?.1 == "registerResource" {
        return resource_handler(cx, call);
    }
    let [_, config, callback] = call.arguments[..] else { return None };
    if let Some(types) = call.node.field("type_arguments") {
        cx.release(types);
        cx.replace(types, "");
    }
    let values = cx.program.values(config);
    let lacks = |key| cx.program.members(&values, key).is_empty();
    let position = usize::from(!(lacks("inputSchema") && lacks("argsSchema")));
    adapt_config(cx, config, zod::Wanted::Either);
    Some(Handler { callback, position })
}

/// Adapts the schemas in a configuration, wherever it was written.
fn adapt_config<'a>(cx: &mut Context<'a>, config: Node<'a>, wanted: zod::Wanted) {
    let object = config.bare();
    let entries: Vec<_> = object.children().filter(|_| object.is("object")).collect();
    let carries_schema = |source: Node<'a>| {
        let is_listed =
            |key: &str| entries.iter().any(|entry| entry.key() == Some(key) && entry.start() > source.start());
        let values = cx.program.values(source);
        let keys = SCHEMA_KEYS.iter().filter(|key| !is_listed(key));
        values.iter().all(|it| !matches!(it, Value::Object(_)))
            || keys.into_iter().any(|key| !cx.program.members(&values, key).is_empty())
    };
    let spreads = entries.iter().filter(|it| it.is("spread_element")).filter_map(|it| it.first());
    let is_indirect = !object.is("object") || spreads.into_iter().any(carries_schema);
    if is_indirect {
        return zod::adapt_config(cx, config);
    }
    for entry in entries.into_iter().filter(|entry| entry.key().is_some_and(|key| SCHEMA_KEYS.contains(&key))) {
        let Some(adapter) = zod::adapter(cx, entry.entry_value(), wanted) else { continue };
        let key = if entry.is("pair") { String::new() } else { format!("{}: ", entry.text()) };
        cx.wrap(entry.entry_value(), format!("{key}{adapter}("), ")");
    }
}

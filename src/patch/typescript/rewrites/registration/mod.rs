//! `tool()`, `prompt()` and `resource()` become `registerTool()` and its siblings, and their schemas are adapted.
//!
//! ```diff
//! -server.tool("add", "Adds", shape, run)
//! +server.registerTool("add", { description: "Adds", inputSchema: z.object(shape) }, run)
//! ```

mod arguments;
mod survey;

use arguments::Role;
pub(crate) use survey::Survey;

use super::callbacks::Handler;
use super::zod;
use crate::edit::{Edit, lines};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::Context;

const LINE_WIDTH: usize = 100;
const SCHEMA_KEYS: [&str; 4] = ["inputSchema", "outputSchema", "argsSchema", "paramsSchema"];

/// Returns the callbacks that were registered.
pub(crate) fn rewrite<'a>(cx: &mut Context<'a>, survey: &Survey<'a>) -> Vec<Handler<'a>> {
    let mut handlers = Vec::new();
    let is_emulated = survey.is_emulated();
    survey.report(cx);
    for (call, roles) in &survey.variadic {
        let Some(((_, method), callback)) = call.method().zip(call.arguments.last().copied()) else { continue };
        let in_tool = Handler { callback, position: usize::from(roles.contains(&Role::Shape)) };
        handlers.extend(if method == "resource" { resource_handler(cx, call) } else { Some(in_tool) });
        match method {
            _ if is_emulated => {}
            "resource" => resource(cx, call),
            _ => variadic(cx, call, roles, method == "tool"),
        }
    }
    handlers.extend(survey.configured.iter().filter_map(|call| configured(cx, call, is_emulated)));
    let updating = cx.program.files_containing_both(&[".update({"], &SCHEMA_KEYS).into_iter();
    for call in updating.flat_map(|file| file.accesses("update")).filter_map(Node::called) {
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

/// `tool(name, description?, shape?, annotations?, callback)` and `prompt(name, description?, shape?, callback)`.
fn variadic<'a>(cx: &mut Context<'a>, call: &Call<'a>, roles: &[Role], is_tool: bool) {
    let [name, middle @ .., callback] = &call.arguments[..] else { return };
    cx.rename_member(call.callee, if is_tool { "registerTool" } else { "registerPrompt" });
    cx.drop_type_arguments(call.node);
    let (middle, roles) = without_idle_shape(cx, middle, roles, *callback);
    match middle {
        [] => cx.before(*callback, format!("{{}},{}", gap(*name, *callback))),
        _ => gather(cx, middle, roles, is_tool),
    }
}

/// Removes a shape of `{}` after the description, where the callback takes nothing. Clients see the same listing.
fn without_idle_shape<'a, 's>(
    cx: &mut Context<'a>,
    middle: &'s [Node<'a>],
    roles: &'s [Role],
    callback: Node<'a>,
) -> (&'s [Node<'a>], &'s [Role]) {
    let ([description, shape], [Role::Description, Role::Shape]) = (middle, roles) else { return (middle, roles) };
    let takes_nothing = callback.is("arrow_function") && callback.parameters().is_empty();
    let between = &shape.file().text()[description.end()..shape.start()];
    if shape.text() != "{}" || between.trim() != "," || !takes_nothing {
        return (middle, roles);
    }
    cx.edit(shape.file(), Edit::delete(description.end()..shape.end()));
    (&middle[..1], &roles[..1])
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
    let gaps: Vec<_> = arguments.windows(2).map(|pair| pair[0].end()..pair[1].start()).collect();
    let is_crowded = gaps.iter().all(|gap| &file.text()[gap.clone()] == ", ") && outgrows_line(*first, roles, is_tool);
    let is_block = is_crowded || (first.starts_line() && file.text()[first.start()..last.end()].contains('\n'));
    if is_crowded {
        for gap in gaps {
            cx.edit(file, Edit::replace(gap, format!(",\n{outer}{step}")));
        }
    }
    let trailing_comma = if has_trailing_commas(*last) { "," } else { "" };
    let (open, close) = if is_block {
        (format!("{{\n{outer}{step}"), format!("{trailing_comma}\n{outer}}}"))
    } else {
        (format!("{{{}", file.style().padding), format!("{}}}", file.style().padding))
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

/// Whether the keys would push the line on which the arguments start past the usual width.
fn outgrows_line(first: Node<'_>, roles: &[Role], is_tool: bool) -> bool {
    let text = first.file().text();
    let width = lines::line_end(text, first.start()) - lines::line_start(text, first.start());
    let keys: usize = roles.iter().map(|role| role.key(is_tool).len() + ": ".len()).sum();
    roles.len() > 1 && width + keys + "register{ zod3() }".len() > LINE_WIDTH
}

/// Whether the call around `argument`, or an object in it, ends a list with a comma.
fn has_trailing_commas(argument: Node<'_>) -> bool {
    let lists = argument
        .parent()
        .into_iter()
        .flat_map(Node::descendants)
        .filter(|node| matches!(node.kind(), "arguments" | "object"));
    lists.into_iter().any(|list| {
        list.children().next().is_some()
            && list.all_children().filter(|child| child.is(",")).count() == list.children().count()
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
            .any(|node| matches!(node.kind(), "template_string" | "string"))
            && !node.is("template_substitution");
        if !is_text && !file.text()[newline + 1..].starts_with('\n') {
            cx.edit(file, Edit::insert(newline + 1, step));
        }
    }
}

/// `resource(name, uri, metadata?, callback)`.
fn resource<'a>(cx: &mut Context<'a>, call: &Call<'a>) {
    cx.rename_member(call.callee, "registerResource");
    if let [_, uri, callback] = call.arguments[..] {
        cx.before(callback, format!("{{}},{}", gap(uri, callback)));
    }
}

/// A template's callback takes the variables before the context.
fn resource_handler<'a>(cx: &Context<'a>, call: &Call<'a>) -> Option<Handler<'a>> {
    let (uri, callback) = (call.argument(1)?, *call.arguments.last()?);
    let takes_three = cx.program.functions(callback).iter().any(|function| function.parameters().len() > 2);
    Some(Handler { callback, position: if takes_three || cx.holds(uri, "ResourceTemplate") { 2 } else { 1 } })
}

/// A call that already has a configuration object. The generated subclass adapts the schemas by itself.
fn configured<'a>(cx: &mut Context<'a>, call: &Call<'a>, is_emulated: bool) -> Option<Handler<'a>> {
    if call.method()?.1 == "registerResource" {
        return resource_handler(cx, call);
    }
    let [_, config, callback] = call.arguments[..] else { return None };
    let values = cx.program.values(config);
    let lacks = |key| config.bare().property(key).is_none() && cx.program.members(&values, key).is_empty();
    let position = usize::from(!(lacks("inputSchema") && lacks("argsSchema")));
    if position == 1 {
        lift_directive(cx, call, callback);
    }
    if !is_emulated {
        cx.drop_type_arguments(call.node);
        adapt_config(cx, config, zod::Wanted::Either);
    }
    Some(Handler { callback, position })
}

/// The method has overloads now, so a callback's type error is reported at its name. The author's waiver goes with it.
fn lift_directive<'a>(cx: &mut Context<'a>, call: &Call<'a>, callback: Node<'a>) {
    let before = callback.parent().into_iter().flat_map(Node::all_children).take_while(|part| *part != callback);
    let is_waiver =
        |node: &Node<'a>| ["// @ts-expect-error", "// @ts-ignore"].iter().any(|text| node.text().starts_with(text));
    let Some(waiver) = before.last().filter(is_waiver).filter(|node| node.starts_line()) else { return };
    let (file, text) = (callback.file(), callback.file().text());
    let name_at = call.callee.end();
    // It may also cover an error inside a callback such as `wrap(handler)`, so the two share a line where they can.
    let list = callback.parent().filter(|list| list.all_children().filter(|part| part.is("comment")).count() == 1);
    match list
        .filter(|_| callback.call().is_some() && call.arguments.iter().all(|argument| !argument.text().contains('\n')))
    {
        Some(list) => {
            let starts = call.arguments.iter().map(|argument| argument.start()).chain([list.end() - 1]);
            let ends = std::iter::once(list.start() + 1).chain(call.arguments.iter().map(|argument| argument.end()));
            for (end, start) in ends.zip(starts) {
                let is_inner = end > list.start() + 1 && start < list.end() - 1;
                cx.edit(file, Edit::replace(end..start, if is_inner { ", " } else { "" }));
            }
        }
        None => cx.edit(file, Edit::delete(lines::whole_lines(text, waiver.range()))),
    }
    let line = format!("{}{}\n", lines::indentation(text, name_at), waiver.text());
    cx.edit(file, Edit::insert(lines::line_start(text, name_at), line));
}

/// Adapts the schemas in a configuration, wherever it was written.
fn adapt_config<'a>(cx: &mut Context<'a>, config: Node<'a>, wanted: zod::Wanted) {
    let object = config.bare();
    let entries: Vec<_> = object.of_kind("object").into_iter().flat_map(Node::children).collect();
    let carries_schema = |source: Node<'a>| {
        let is_listed =
            |key: &str| entries.iter().any(|entry| entry.key() == Some(key) && entry.start() > source.start());
        let values = cx.program.values(source);
        let keys = SCHEMA_KEYS.iter().filter(|key| !is_listed(key));
        values.iter().all(|value| !matches!(value, Value::Object(_)))
            || keys.into_iter().any(|key| !cx.program.members(&values, key).is_empty())
    };
    let spreads = entries.iter().filter(|node| node.is("spread_element")).filter_map(|node| node.first());
    let is_indirect = !object.is("object") || spreads.into_iter().any(carries_schema);
    if is_indirect {
        return zod::config_adapter(cx, config).into_iter().for_each(|helper| cx.adapt(config, helper));
    }
    for entry in entries.into_iter().filter(|entry| entry.key().is_some_and(|key| SCHEMA_KEYS.contains(&key))) {
        let Some(adapter) = zod::adapter(cx, entry.entry_value(), wanted) else { continue };
        let key = if entry.is("pair") { String::new() } else { format!("{}: ", entry.text()) };
        cx.wrap(entry.entry_value(), format!("{key}{adapter}("), ")");
    }
}

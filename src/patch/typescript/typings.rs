//! Changes that matter only to the compiler: types that the new SDK spells differently or checks more strictly.

use super::sdk::SERVER;
use super::{Context, routes, zod};
use crate::edit::{Edit, lines};
use crate::lang::typescript::{File, Node, Value};

/// What the SDK's `Implementation` may hold.
const IDENTITY: [&str; 6] = ["name", "version", "title", "description", "websiteUrl", "icons"];
/// And each of the capabilities `tools`, `prompts` and `resources`.
const CAPABILITY: [&str; 2] = ["listChanged", "subscribe"];

pub(super) fn rewrite(cx: &mut Context<'_>) {
    for file in cx.old_files.clone().into_iter().filter(|file| file.is_typescript()) {
        inferred_types(cx, file);
    }
    for file in cx.program.files_containing(&["RequestHandlerExtra<"]) {
        let generics = file.nodes("generic_type").filter(|it| {
            it.field("name").is_some_and(|name| cx.sdk_path(name).as_deref() == Some("RequestHandlerExtra"))
        });
        generics.collect::<Vec<_>>().into_iter().for_each(|generic| cx.drop_type_arguments(generic));
    }
    let servers = ["McpServer", "Server"].iter().flat_map(|class| cx.constructions(class));
    for call in servers.filter(|call| call.node.file().is_typescript()).collect::<Vec<_>>() {
        // Early releases let these objects carry any other field, and ignored it.
        if let Some(identity) = call.argument(0).filter(|it| it.is("object") && has_other_keys(*it, &IDENTITY)) {
            cast(cx, identity, "Implementation");
        }
        let capabilities =
            call.argument(1).and_then(|options| options.property("capabilities")).filter(|it| it.is("object"));
        let is_loose = |all: &Node<'_>| {
            let mut declared = ["tools", "prompts", "resources"].into_iter().filter_map(|name| all.property(name));
            declared.any(|it| !it.is("object") || has_other_keys(it, &CAPABILITY))
                || has_other_keys(*all, &["tools", "prompts", "resources", "logging", "completions", "experimental"])
        };
        if let Some(capabilities) = capabilities.filter(is_loose) {
            cast(cx, capabilities, "ServerCapabilities");
        }
    }
}

fn has_other_keys(object: Node<'_>, known: &[&str]) -> bool {
    object.children().any(|entry| !entry.is("spread_element") && entry.key().is_none_or(|key| !known.contains(&key)))
}

fn cast<'a>(cx: &mut Context<'a>, expr: Node<'a>, name: &str) {
    let name = cx.import_type(expr.file(), SERVER, name);
    cx.after(expr, format!(" as {name}"));
}

/// `z.infer<typeof ToolSchema>` becomes `Tool`: the SDK's schemas are zod 4 now, whatever the project's `z` is.
fn inferred_types<'a>(cx: &mut Context<'a>, file: &'a File) {
    if !file.text().contains("typeof") {
        return;
    }
    for written in file.nodes("generic_type") {
        let Some((name, query)) = written.field("name").zip(written.field("type_arguments").and_then(Node::first))
        else {
            continue;
        };
        let Some(schema) = query.first().filter(|_| query.is("type_query")) else { continue };
        let is_infer = |value: &Value<'_>| matches!(value, Value::External { module, path, .. } if zod::is_zod(module) && ["infer", "output", "TypeOf"].iter().any(|it| path.ends_with(it)));
        let Some(path) = cx.sdk_path(schema).filter(|_| cx.program.values(name).iter().any(is_infer)) else { continue };
        let mut steps = path.split(".shape.");
        let Some(base) = steps.next().and_then(|it| it.strip_suffix("Schema")).filter(|_| !path.contains('(')) else {
            continue;
        };
        let fields: String = steps.map(|field| format!("[{}]", file.style().string(field))).collect();
        let base = routes::export_name("types", base, cx.package(file).oldest_sdk.as_ref());
        let local = cx.import_type(file, SERVER, base);
        cx.release(written);
        cx.replace(written, format!("{local}{fields}"));
        for name in [schema, name.first().unwrap_or(name)] {
            drop_if_unused(cx, name);
        }
    }
}

/// Removes the constant, or the lone import, that `name` refers to once its last use is gone.
fn drop_if_unused<'a>(cx: &mut Context<'a>, name: Node<'a>) {
    let file = name.file();
    let Some((declared, statement)) = name.binding().and_then(|it| Some((it, it.statement()?))) else { return };
    let is_alone =
        statement.descendants().filter(|it| it.kind().ends_with("identifier") && it.binding() == Some(*it)).count()
            == 1;
    let is_old_import = statement.field("source").and_then(Node::string).is_some_and(|module| cx.sdk.owns(module));
    let is_private = statement.inside("export_statement").is_none() && !statement.is("export_statement");
    let is_needed_later = statement.is("import_statement") && file.text().contains("Schema: ");
    if is_alone
        && is_private
        && !is_old_import
        && !is_needed_later
        && cx.changes(file).imports.uses(declared).is_empty()
    {
        cx.release(statement);
        cx.edit(file, Edit::delete(lines::whole_lines(file.text(), statement.range())));
    }
}

//! The standalone `fastmcp`: its server's constructor, settings and methods.
//!
//! `FastMCP("a", port=81)` becomes `fastmcp.settings.port = 81` and `FastMCP("a")`.

use std::collections::BTreeSet;

use crate::edit::{Edit, lines};
use crate::lang::python::{Binding, Call, Node, Value, delete_items};
use crate::manifest::python::Version;
use crate::patch::python::context::Context;
use crate::patch::python::packages::is_setup_file;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

/// Constructor arguments that are now only in `fastmcp.settings`.
const SETTINGS: &[&str] = &[
    "host",
    "port",
    "log_level",
    "debug",
    "sse_path",
    "message_path",
    "streamable_http_path",
    "json_response",
    "stateless_http",
];
const STILL_TAKEN: &str = "name instructions version description website_url icons auth middleware providers transforms \
    lifespan tools on_duplicate mask_error_details dereference_schemas strict_input_validation list_page_size \
    session_state_store client_log_level experimental_capabilities";
/// Arguments that made no difference to clients.
const UNSEEN: &[&str] = &["dependencies", "cache_expiration_seconds", "include_fastmcp_meta"];

const APP: Kind = Kind::App(Sdk::Fastmcp);

/// Whether a server is given an argument that only version 2 took.
pub(in crate::patch::python) fn uses_old_arguments(scan: &Scan) -> bool {
    let is_old = |keyword: Node| SETTINGS.contains(&keyword.name()) || UNSEEN.contains(&keyword.name());
    scan.calls(Sdk::Fastmcp, &["FastMCP"]).any(|call| call.keywords().any(is_old))
}

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let mut with_settings: Vec<Node> = Vec::new();
    for call in scan.constructions(Sdk::Fastmcp, "FastMCP") {
        constructor(scan, &call, &mut with_settings, cx);
    }
    for (settings, _) in scan.members(&["settings"]).into_iter().filter(|(it, kind)| *kind == APP && !scan.is_own(*it))
    {
        cx.needs_fastmcp_2 = true;
        cx.fix(settings, "A server's settings are now `fastmcp.settings`.", [settings.replace("fastmcp.settings")]);
        with_settings.push(settings);
    }
    for file in with_settings.iter().map(|code| code.file()).collect::<BTreeSet<_>>() {
        with_settings.iter().find(|code| code.file() == file).into_iter().for_each(|at| import_package(scan, *at, cx));
    }
    configuration(scan, cx);
    for (call, _) in scan
        .methods(&["get_tools", "get_prompts", "get_resources", "get_resource_templates"])
        .iter()
        .filter(|(it, kind)| *kind == APP && !scan.is_own(it.function))
    {
        list_by_name(call, cx);
    }
    scan.methods(&["mount"]).iter().filter(|(_, kind)| *kind == APP).for_each(|(call, _)| mount(scan, call, cx));
    for (call, _) in
        scan.methods(&["from_openapi", "from_fastapi"]).iter().filter(|it| it.1 == Kind::Other(Sdk::Fastmcp))
    {
        for keyword in call.keywords().filter(|it| it.name() == "timeout" || SETTINGS.contains(&it.name())) {
            hold_argument(keyword, cx);
        }
    }
}

/// Settings that are no longer read. Losing the one for authentication would leave the server open.
fn configuration<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let mut files = scan.project.files().iter().chain(scan.others.iter().filter(|file| is_setup_file(file)));
    let Some(server) = scan.calls(Sdk::Fastmcp, &["FastMCP"]).find(|call| !scan.in_test(call.code)) else { return };
    if let Some(file) = files
        .find(|file| file.contains("FASTMCP_SERVER_AUTH"))
        .filter(|_| !scan.fastmcp.is_at_least(Version::new(3, 0)))
    {
        cx.needs_fastmcp_2 = true;
        let why = format!("{} names `FASTMCP_SERVER_AUTH`, which `fastmcp` 4 does not read.", file.path());
        cx.hold(server.code, why, "Build the provider in code from your own variables, and pass it as `auth`.");
    }
}

fn hold_argument(keyword: Node, cx: &mut Context) {
    cx.needs_fastmcp_2 |= !keyword.name().starts_with("sampling_") && keyword.name() != "tasks";
    let why = format!("`fastmcp` 4 does not take `{}` here.", keyword.name());
    cx.hold(keyword, why, "Replace it as fastmcp's upgrade guide describes.");
}

fn constructor<'a>(scan: &Scan<'a>, call: &Call<'a>, with_settings: &mut Vec<Node<'a>>, cx: &mut Context<'a>) {
    if let Some(unseen) = call.positional().get(2).copied().or(call.splat().filter(|it| may_hold_settings(scan, *it))) {
        cx.needs_fastmcp_2 |= !scan.fastmcp.is_at_least(Version::new(3, 0));
        cx.hold(unseen, "`fastmcp` 4 refuses some arguments that these may hold.", "Pass them by keyword.");
    }
    let statement = call.code.statement();
    let is_simple = matches!(statement.kind(), "expression_statement" | "return_statement") && statement.starts_line();
    // The settings are global, so two servers in one file could not keep their own.
    let is_only_server = !with_settings.iter().any(|other| other.file() == call.code.file());
    let policies: Vec<Node> = call.keywords().filter(|it| it.name().starts_with("on_duplicate_")).collect();
    let (mut unwanted, mut assignments) = (Vec::new(), String::new());
    for keyword in call.keywords().filter(|it| !STILL_TAKEN.split_whitespace().any(|taken| taken == it.name())) {
        let Some(value) = keyword.field("value") else { continue };
        let why = format!("`fastmcp` 4 does not take `{}` here.", keyword.name());
        match keyword.name() {
            name if UNSEEN.contains(&name) || value.is("none") => {}
            name if SETTINGS.contains(&name) && is_simple && is_only_server => {
                let (indentation, value) = (statement.indentation(), value_or_default(scan, name, value));
                assignments += &format!("fastmcp.settings.{name} = {value}\n{indentation}");
            }
            _ if policies.first() == Some(&keyword) => {
                cx.needs_fastmcp_2 = true;
                cx.fix(keyword, why, [keyword.name_part().replace("on_duplicate")]);
                continue;
            }
            _ if policies.contains(&keyword) => {}
            _ => {
                hold_argument(keyword, cx);
                continue;
            }
        }
        cx.needs_fastmcp_2 = true;
        cx.fix(keyword, why, []);
        unwanted.push(keyword);
    }
    cx.edit(call.code, delete_items(&call.arguments, &unwanted));
    if !assignments.is_empty() {
        cx.edit(call.code, [Edit::insert(statement.start(), assignments)]);
        with_settings.push(call.code);
    }
}

/// Whether `*args` or `**kwargs` can carry an argument that is now refused. What a subclass passes on cannot
/// be seen here, so its file, or the dict's, is searched for the names.
fn may_hold_settings(scan: &Scan, splat: Node) -> bool {
    let names = || SETTINGS.iter().chain(UNSEEN).chain(&["include_tags", "exclude_tags", "tool_serializer"]);
    let around = splat.enclosing("function_definition").filter(|it| it.name() != "__init__");
    let text = around.map_or(splat.source.text, Node::text);
    !scan.fastmcp.is_at_least(Version::new(3, 0))
        && splat.is("dictionary_splat")
        && names().any(|name| [format!("\"{name}\""), format!("'{name}'")].iter().any(|key| text.contains(key)))
}

/// `None` used to mean "not given".
fn value_or_default<'a>(scan: &Scan<'a>, name: &str, value: Node<'a>) -> String {
    let is_optional =
        |binding: &Binding| binding.code().text().contains("None") || binding.code().text().contains("Optional");
    let is_certain = match scan.project.constant(value) {
        code if code.is("identifier") => !scan.project.bindings(code).iter().any(is_optional),
        code if code.is("attribute") => scan.project.value(code).is_known(),
        code => Call::new(code)
            .is_none_or(|call| !matches!(call.function.name(), "get" | "getenv") || call.arguments.len() > 1),
    };
    let text = if value.text().contains('\n') && !value.is("call") {
        format!("({})", value.text())
    } else {
        value.text().to_owned()
    };
    if is_certain { text } else { format!("{text} or fastmcp.settings.{name}") }
}

fn import_package<'a>(scan: &Scan<'a>, at: Node<'a>, cx: &mut Context) {
    let Ok(module) = scan.project.module(at.file()) else { return };
    let is_package =
        |it: &Binding| matches!(it, Binding::Import(import) if import.from.is_none() && import.alias.is_none());
    let bound = module.bindings("fastmcp", at.start());
    let in_force = || {
        module
            .imports
            .iter()
            .filter(|it| it.statement.starts_line() && it.statement.parent().is_some_and(|block| block.contains(at)))
    };
    match in_force().find(|import| import.package() == "fastmcp").or_else(|| in_force().next()) {
        _ if !bound.is_empty() && bound.iter().all(is_package) => {}
        Some(import) if bound.is_empty() && import.statement.end() < at.start() => {
            let line = format!("{}import fastmcp\n", import.statement.indentation());
            cx.edit(at, [Edit::insert(lines::line_start(at.source.text, import.statement.start()), line)]);
        }
        _ => cx.hold(at, "These settings now belong in `fastmcp.settings`.", "Import `fastmcp` above this line."),
    }
}

/// `await server.get_tools()` gave a dict by name, and the resources came by URI.
fn list_by_name(call: &Call, cx: &mut Context) {
    let kind = call.function.name().trim_start_matches("get_");
    let (one, key) = match kind {
        "tools" => ("tool", "tool.name"),
        "prompts" => ("prompt", "prompt.name"),
        "resources" => ("resource", "str(resource.uri)"),
        _ => ("template", "template.uri_template"),
    };
    let awaited = call.code.outer();
    let why = format!("`get_{kind}` is now `list_{kind}`, which returns a list.");
    cx.needs_fastmcp_2 = true;
    let Some(whole) = Some(awaited)
        .filter(|it| it.text().trim_start_matches('(').starts_with("await"))
        .or_else(|| Call::taking(call.code).filter(|run| run.function.text() == "asyncio.run").map(|run| run.code))
    else {
        return cx.hold(call.code, why, "Await the call where it is made.");
    };
    let mut edits = whole.wrap(&format!("{{{key}: {one} for {one} in "), "}");
    edits.push(call.function.name_part().replace(format!("list_{kind}")));
    cx.fix(call.code, why, edits);
}

fn mount<'a>(scan: &Scan<'a>, call: &Call<'a>, cx: &mut Context) {
    if let [prefix, server] = call.positional()[..]
        && scan.project.value(prefix) == Value::Text
    {
        cx.needs_fastmcp_2 = true;
        cx.fix(
            call.code,
            "`mount` now takes the server first.",
            [prefix.replace(server.text()), server.replace(prefix.text())],
        );
    }
    for keyword in call.keywords() {
        match keyword.name() {
            "prefix" => cx.fix(keyword, "`prefix` is now `namespace`.", [keyword.name_part().replace("namespace")]),
            "server" | "namespace" | "tool_names" => {}
            _ => cx.hold(keyword, format!("`mount` no longer takes `{}`.", keyword.name()), "Remove it."),
        }
    }
}

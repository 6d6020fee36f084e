//! The standalone `fastmcp`: its server's constructor, settings and methods.

use std::collections::BTreeSet;

use crate::edit::{Edit, lines};
use crate::lang::python::{Binding, Call, Code, Value, delete_items};
use crate::manifest::python::Version;
use crate::patch::python::changes::Changes;
use crate::patch::python::package::is_setup_file;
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

const GONE_SETTINGS: &[&str] =
    &["experimental", "docket", "decorator_mode", "include_tags", "exclude_tags", "show_cli_banner"];

/// Each method that is gone, what to do, and whether version 3 had dropped it already.
const GONE: &[(&str, &str, bool)] = &[
    ("import_server", "Use `mount`, which also runs the other server's lifespan and middleware.", false),
    ("as_proxy", "Use `fastmcp.server.create_proxy`.", false),
    ("remove_tool", "Use `local_provider.remove_tool`, which raises `KeyError` for an unknown name.", false),
    ("add_tool_transformation", "Use `add_transform(ToolTransform(...))`.", false),
    ("remove_tool_transformation", "Use `add_transform(ToolTransform(...))`.", false),
    ("get_resources", "Use `list_resources`, which returns a list.", true),
    ("get_resource_templates", "Use `list_resource_templates`, which returns a list.", true),
    ("sse_app", "Use `http_app(transport=\"sse\")`.", true),
    ("streamable_http_app", "Use `http_app()`.", true),
    ("run_sse_async", "Use `run_http_async(transport=\"sse\")`.", true),
    ("run_streamable_http_async", "Use `run_http_async()`.", true),
    ("add_resource_fn", "Use the `resource` decorator.", true),
    ("dependencies", "Declare dependencies in the manifest.", true),
    ("_tool_manager", "Use `list_tools`, `get_tool` or `call_tool`.", true),
    ("_resource_manager", "Use `list_resources` or `read_resource`.", true),
    ("_prompt_manager", "Use `list_prompts` or `render_prompt`.", true),
    ("_additional_http_routes", "Use `custom_route`.", true),
    ("_mcp_list_tools", "Use a middleware's `on_list_tools`.", true),
    ("_list_tools_mcp", "Use a middleware's `on_list_tools`.", false),
    ("_mcp_call_tool", "Use a middleware's `on_call_tool`.", true),
    ("_call_tool_mcp", "Use a middleware's `on_call_tool`.", false),
    ("_call_tool", "Use `call_tool`.", true),
];

const APP: Kind = Kind::App(Sdk::Fastmcp);

/// Whether a server is given an argument that only version 2 took.
pub(in crate::patch::python) fn uses_old_arguments(scan: &Scan) -> bool {
    let is_old = |keyword: Code| SETTINGS.contains(&keyword.name()) || UNSEEN.contains(&keyword.name());
    scan.calls(Sdk::Fastmcp, &["FastMCP"]).any(|call| call.keywords().any(is_old))
}

pub(super) fn rewrite<'a>(scan: &Scan<'a>, changes: &mut Changes<'a>) {
    let mut with_settings: Vec<Code> = Vec::new();
    for call in scan.constructions(Sdk::Fastmcp, "FastMCP") {
        constructor(scan, &call, &mut with_settings, changes);
    }
    for (settings, _) in scan.members(&["settings"]).into_iter().filter(|(it, kind)| *kind == APP && !scan.is_own(*it))
    {
        changes.needs_fastmcp_2 = true;
        changes.fix(
            settings,
            "A server's settings are now `fastmcp.settings`.",
            [settings.replace("fastmcp.settings")],
        );
        with_settings.push(settings);
    }
    for file in with_settings.iter().map(|code| code.file).collect::<BTreeSet<_>>() {
        with_settings
            .iter()
            .find(|code| code.file == file)
            .into_iter()
            .for_each(|at| import_package(scan, *at, changes));
    }
    removed_methods(scan, changes);
    configuration(scan, changes);
    for (call, _) in scan
        .methods(&["get_tools", "get_prompts"])
        .iter()
        .filter(|(it, kind)| *kind == APP && !scan.is_own(it.function))
    {
        list_by_name(call, changes);
    }
    scan.methods(&["mount"]).iter().filter(|(_, kind)| *kind == APP).for_each(|(call, _)| mount(scan, call, changes));
    for (call, _) in
        scan.methods(&["from_openapi", "from_fastapi"]).iter().filter(|it| it.1 == Kind::Other(Sdk::Fastmcp))
    {
        for keyword in call.keywords().filter(|it| it.name() == "timeout" || SETTINGS.contains(&it.name())) {
            hold_argument(keyword, changes);
        }
    }
}

/// Settings that are no longer read. Losing the one for authentication would leave the server open.
fn configuration<'a>(scan: &Scan<'a>, changes: &mut Changes<'a>) {
    let mut files = scan.project.files().iter().chain(scan.others.iter().filter(|file| is_setup_file(file)));
    let Some(server) = scan.calls(Sdk::Fastmcp, &["FastMCP"]).find(|call| !scan.in_test(call.code)) else { return };
    if let Some(file) = files
        .find(|file| file.contains("FASTMCP_SERVER_AUTH"))
        .filter(|_| !scan.fastmcp.is_at_least(Version::new(3, 0)))
    {
        changes.needs_fastmcp_2 = true;
        let why = format!("{} names `FASTMCP_SERVER_AUTH`, which `fastmcp` 4 does not read.", file.path());
        changes.hold(server.code, why, "Build the provider in code from your own variables, and pass it as `auth`.");
    }
    let settings = scan.uses(Sdk::Fastmcp, &["settings"]).filter_map(|it| it.code.member());
    for member in settings.filter(|member| GONE_SETTINGS.contains(&member.name())) {
        changes.hold(member, format!("`fastmcp` 4 has no setting `{}`.", member.name()), "Remove it.");
    }
}

fn hold_argument(keyword: Code, changes: &mut Changes) {
    changes.needs_fastmcp_2 |= !keyword.name().starts_with("sampling_") && keyword.name() != "tasks";
    let why = format!("`fastmcp` 4 does not take `{}` here.", keyword.name());
    changes.hold(keyword, why, "Replace it as fastmcp's upgrade guide describes.");
}

fn constructor<'a>(scan: &Scan<'a>, call: &Call<'a>, with_settings: &mut Vec<Code<'a>>, changes: &mut Changes<'a>) {
    if let Some(unseen) = call.positional().get(2).copied().or(call.splat().filter(|it| may_hold_settings(scan, *it))) {
        changes.needs_fastmcp_2 |= !scan.fastmcp.is_at_least(Version::new(3, 0));
        changes.hold(unseen, "`fastmcp` 4 refuses some arguments that these may hold.", "Pass them by keyword.");
    }
    let statement = call.code.statement();
    let is_simple = matches!(statement.kind(), "expression_statement" | "return_statement") && statement.starts_line();
    // The settings are global, so two servers in one file could not keep their own.
    let is_only_server = !with_settings.iter().any(|other| other.file == call.code.file);
    let policies: Vec<Code> = call.keywords().filter(|it| it.name().starts_with("on_duplicate_")).collect();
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
                changes.needs_fastmcp_2 = true;
                changes.fix(keyword, why, [keyword.name_part().replace("on_duplicate")]);
                continue;
            }
            _ if policies.contains(&keyword) => {}
            _ => {
                hold_argument(keyword, changes);
                continue;
            }
        }
        changes.needs_fastmcp_2 = true;
        changes.fix(keyword, why, []);
        unwanted.push(keyword);
    }
    changes.edit(call.code.file, delete_items(&call.arguments, &unwanted));
    if !assignments.is_empty() {
        changes.edit(call.code.file, [Edit::insert(statement.start(), assignments)]);
        with_settings.push(call.code);
    }
}

/// Whether `*args` or `**kwargs` can carry an argument that is now refused. What a subclass passes on cannot
/// be seen here, so its file, or the dict's, is searched for the names.
fn may_hold_settings(scan: &Scan, splat: Code) -> bool {
    let names = || SETTINGS.iter().chain(UNSEEN).chain(&["include_tags", "exclude_tags", "tool_serializer"]);
    let around = splat.enclosing("function_definition").filter(|it| it.name() != "__init__");
    let text = around.map_or(splat.source, Code::text);
    !scan.fastmcp.is_at_least(Version::new(3, 0))
        && splat.is("dictionary_splat")
        && names().any(|name| [format!("\"{name}\""), format!("'{name}'")].iter().any(|key| text.contains(key)))
}

/// `None` used to mean "not given".
fn value_or_default<'a>(scan: &Scan<'a>, name: &str, value: Code<'a>) -> String {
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

fn import_package<'a>(scan: &Scan<'a>, at: Code<'a>, changes: &mut Changes) {
    let Ok(module) = scan.project.module(at.file) else { return };
    let is_package =
        |it: &Binding| matches!(it, Binding::Import(import) if import.from.is_none() && import.alias.is_none());
    let bound = module.bindings("fastmcp", at.start());
    let in_force = || {
        module
            .imports
            .iter()
            .filter(|it| it.statement.starts_line() && it.statement.parent().is_some_and(|block| block.encloses(at)))
    };
    match in_force().find(|import| import.package() == "fastmcp").or_else(|| in_force().next()) {
        _ if !bound.is_empty() && bound.iter().all(is_package) => {}
        Some(import) if bound.is_empty() && import.statement.end() < at.start() => {
            let line = format!("{}import fastmcp\n", import.statement.indentation());
            changes.edit(at.file, [Edit::insert(lines::line_start(at.source, import.statement.start()), line)]);
        }
        _ => changes.hold(at, "These settings now belong in `fastmcp.settings`.", "Import `fastmcp` above this line."),
    }
}

fn removed_methods<'a>(scan: &Scan<'a>, changes: &mut Changes<'a>) {
    for &(name, remedy, in_3) in GONE {
        let is_server = |kind: &Kind| *kind == APP || (name == "as_proxy" && *kind == Kind::Other(Sdk::Fastmcp));
        let used = scan.members(&[name]).into_iter().filter(|(it, kind)| is_server(kind) && !scan.is_own(*it));
        let classes = scan.subclasses(Sdk::Fastmcp, "FastMCP").into_iter().filter(|_| name.starts_with('_'));
        let overridden = classes
            .flat_map(|class| scan.project.module(class.file).map(|it| it.members(class, name)).unwrap_or_default());
        for at in used.map(|(member, _)| member).chain(overridden.map(|binding| binding.code().name_part())) {
            changes.needs_fastmcp_2 |= in_3 && !scan.in_test(at);
            changes.hold(at, format!("`fastmcp` 4 has no `{name}`."), remedy);
        }
    }
}

/// `await server.get_tools()` gave a dict by name.
fn list_by_name(call: &Call, changes: &mut Changes) {
    let kind = call.function.name().trim_start_matches("get_");
    let (one, awaited) = (kind.trim_end_matches('s'), call.code.outer());
    let why = format!("`get_{kind}` is now `list_{kind}`, which returns a list.");
    changes.needs_fastmcp_2 = true;
    let Some(whole) = Some(awaited)
        .filter(|it| it.text().trim_start_matches('(').starts_with("await"))
        .or_else(|| Call::taking(call.code).filter(|run| run.function.text() == "asyncio.run").map(|run| run.code))
    else {
        return changes.hold(call.code, why, "Await the call where it is made.");
    };
    let mut edits = whole.wrap(&format!("{{{one}.name: {one} for {one} in "), "}");
    edits.push(call.function.name_part().replace(format!("list_{kind}")));
    changes.fix(call.code, why, edits);
}

fn mount<'a>(scan: &Scan<'a>, call: &Call<'a>, changes: &mut Changes) {
    if let [prefix, server] = call.positional()[..]
        && scan.project.value(prefix) == Value::Text
    {
        changes.needs_fastmcp_2 = true;
        changes.fix(
            call.code,
            "`mount` now takes the server first.",
            [prefix.replace(server.text()), server.replace(prefix.text())],
        );
    }
    for keyword in call.keywords() {
        match keyword.name() {
            "prefix" => {
                changes.fix(keyword, "`prefix` is now `namespace`.", [keyword.name_part().replace("namespace")])
            }
            "server" | "namespace" | "tool_names" => {}
            _ => changes.hold(keyword, format!("`mount` no longer takes `{}`.", keyword.name()), "Remove it."),
        }
    }
}

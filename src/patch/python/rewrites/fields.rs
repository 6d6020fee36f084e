//! Fields of the SDK's models, which are now in snake_case.
//!
//! `tool.inputSchema` becomes `tool.input_schema`, and `Tool(inputSchema=…)` becomes `Tool(input_schema=…)`.

use crate::lang::python::{Call, Node};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Reference, Scan};
use crate::patch::python::sdk::{Sdk, api};

/// Models whose keys never had a capital in them, or that are the SDKs' own and not the protocol's.
const SAME_WHEN_DUMPED: &[&str] = &[
    "ErrorData",
    "OAuth",
    "AccessToken",
    "RefreshToken",
    "AuthorizationCode",
    "AuthorizationParams",
    "Stdio",
    "_manager",
    ".settings",
    "lifespan_context",
    ".elicit()",
    ".meta",
    ".data",
];

fn snake_case(name: &str) -> String {
    name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase())).collect()
}

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let facts = Sdk::Mcp.facts();
    let names: Vec<&str> = facts.distinctive_fields.iter().chain(&facts.common_fields).map(String::as_str).collect();
    let read =
        scan.members(&names).into_iter().filter(|(member, _)| Call::of(*member).is_none() && !scan.is_own(*member));
    for (name, kind) in read.map(|(member, kind)| (member.name_part(), kind)).chain(scan.dynamic_members(&names)) {
        rename(scan, name, kind, cx);
    }
    for module in scan.modules.iter().filter(|module| module.root.source.text.contains("case ")) {
        let patterns = module.words(|word| names.contains(&word)).map(|(_, code)| code);
        for name in patterns.filter(|code| code.parent().is_some_and(|parent| parent.is("keyword_pattern"))) {
            let class = name.enclosing("class_pattern").and_then(|pattern| pattern.first()?.first());
            rename(scan, name, class.map_or(Kind::Unknown, |class| scan.kind(class)), cx);
        }
    }
    for (call, kind) in scan.methods(&["model_copy"]) {
        let pairs = call.keyword_value("update").map(Node::parts).unwrap_or_default();
        let keys = pairs.into_iter().filter_map(|pair| pair.field("key")?.string());
        keys.filter(|key| names.contains(&key.text())).for_each(|key| rename(scan, key, kind, cx));
    }
    keywords(scan, &names, cx);
    dumps(scan, cx);
}

/// The old spelling of a keyword still runs, but type checkers refuse it.
fn keywords<'a>(scan: &Scan<'a>, names: &[&str], cx: &mut Context<'a>) {
    let is_model = |used: &&Reference| {
        used.sdk == Sdk::Mcp && api::has_name(&format!("mcp.types.{}", used.name())) && !used.path.contains(".fastmcp.")
    };
    for call in scan.references.iter().filter(is_model).filter_map(|model| Call::of(model.code)) {
        for keyword in call.keywords().filter(|keyword| names.contains(&keyword.name())) {
            let new = snake_case(keyword.name());
            let is_taken_over = cx.deleted.iter().any(|code| code.contains(keyword.name_part()));
            if call.keyword(&new).is_none() && !is_taken_over {
                cx.fix(keyword, format!("`{}` is now `{new}`.", keyword.name()), [keyword.name_part().replace(&new)]);
            }
        }
    }
}

fn rename<'a>(scan: &Scan<'a>, name: Node<'a>, kind: Kind, cx: &mut Context) {
    let (old, new) = (name.text(), snake_case(name.text()));
    // Node that tries both spellings already runs on both SDKs.
    let around = name.enclosing("function_definition").unwrap_or(name.statement());
    let mut dynamic =
        around.descendants().filter_map(Call::new).filter(|it| matches!(it.function.text(), "getattr" | "hasattr"));
    let tries_both =
        dynamic.any(|call| call.positional().get(1).and_then(|it| it.string()).is_some_and(|it| it.text() == new));
    let is_meta = old == "progressToken"
        && name.statement().descendants().any(|code| code.is("identifier") && code.text().ends_with("meta"));
    let why = format!("`{old}` is now read as `{new}`.");
    match kind {
        _ if tries_both || is_meta => {}
        Kind::Foreign => {}
        Kind::Unknown if !Sdk::Mcp.facts().distinctive_fields.iter().any(|field| field == old) => {}
        Kind::Unknown if is_contested(scan, old) => {
            let imports = scan.project.module(name.file()).map(|module| module.imports.as_slice()).unwrap_or_default();
            if imports.iter().any(|it| it.path().starts_with("mcp.types") || it.path().ends_with(".ClientSession")) {
                let why = format!("{why} The project has a field of that name too, and this object could be either.");
                cx.hold(name, why, "Annotate the object with its type.");
            }
        }
        _ => cx.fix(name, why, [name.replace(new)]),
    }
}

/// Whether the project's own objects have a field of this name.
fn is_contested(scan: &Scan, name: &str) -> bool {
    let outside_tests = scan.modules.iter().filter(|module| !scan.in_test(module.root));
    outside_tests.into_iter().any(|module| {
        let mut namespaces = module.calls_of("SimpleNamespace").iter().filter_map(|code| Call::new(*code));
        module.defines_member(name) || namespaces.any(|call| call.keyword(name).is_some())
    })
}

/// A dump now has snake_case keys, unless it asks for the aliases.
fn dumps<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for (call, kind) in scan.methods(&["model_dump", "model_dump_json", "dict"]) {
        let origin = call.function.object().and_then(|object| scan.origin(object));
        let Some((sdk, path)) = origin.filter(|_| matches!(kind, Kind::Other(_))) else { continue };
        let is_protocol = sdk == Sdk::Mcp || path.starts_with("Client") || path.contains("to_mcp_");
        let is_same = SAME_WHEN_DUMPED.iter().any(|part| path.contains(part));
        if is_protocol && !is_same && call.keyword("by_alias").is_none() && call.splat().is_none() {
            let why = "A dump of an SDK model now has snake_case keys, unless it asks for the aliases.";
            cx.fix(call.code, why, [call.append(&["by_alias=True".to_owned()])]);
        }
    }
}

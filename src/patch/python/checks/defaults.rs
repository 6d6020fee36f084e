//! What the new SDKs do unasked. Nothing fails at start-up, so each is said.

use crate::lang::python::{Call, Node};
use crate::manifest::python::Version;
use crate::patch::model::rules::SDK_DEFAULT_CHANGED;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const ANNOTATIONS: &[&str] = &["title", "readonlyhint", "destructivehint", "idempotenthint", "openworldhint"];

pub(super) fn check<'a>(scan: &Scan<'a>, moving: &[Sdk], cx: &mut Context<'a>) {
    extra_annotations(scan, cx);
    listen_streams(scan, cx);
    http_limits(scan, moving, cx);
    if moving.contains(&Sdk::Fastmcp) {
        template_values(scan, cx);
        caught_validation_errors(scan, cx);
    }
    let servers = ["Server", "FastMCP"].into_iter().flat_map(|class| scan.constructions(Sdk::Mcp, class));
    let has_no_version = |server: Call| {
        let by_position = server.function.name() == "Server" && server.positional().len() > 1;
        server.keyword("version").is_none() && !by_position
    };
    if servers.into_iter().any(has_no_version) && scan.uses(Sdk::Mcp, &["InitializationOptions"]).next().is_none() {
        cx.draft.note("`serverInfo.version` was the SDK's version, and is now empty. Pass `version=` to the server to set your own.");
    }
}

/// Keys of a tool's annotations that the protocol does not have.
fn extra_annotations<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let tools = scan.methods(&["tool", "add_tool"]).into_iter().filter(|(_, kind)| *kind != Kind::Foreign);
    for annotations in tools.filter_map(|(tool, _)| tool.keyword_value("annotations")) {
        let keys = scan.project.constant(annotations).children().filter_map(|pair| pair.field("key")?.string());
        for key in keys.filter(|key| !ANNOTATIONS.contains(&key.text().replace('_', "").to_lowercase().as_str())) {
            let why = format!(
                "Annotations have no field `{}`. The old SDK sent it anyway, and the new one drops it.",
                key.text()
            );
            cx.warn(&SDK_DEFAULT_CHANGED, key, why, "If a client reads it, pass it in the tool's `meta`.");
        }
    }
}

fn listen_streams<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let has_app = Sdk::ALL.into_iter().any(|sdk| scan.uses(sdk, &["FastMCP"]).next().is_some());
    let stateless: Vec<Node> = scan.shapes("stateless");
    if let (Some(&site), true) = (stateless.first(), has_app) {
        let why =
            "A new client can hold `subscriptions/listen` open, which on a serverless host lasts until the time limit.";
        if scan.is_serverless() {
            let remedy = "Pass `subscriptions=False` to `MCPServer`, which needs `mcp` 2.4; or refuse that method in front of the server.";
            cx.warn(&SDK_DEFAULT_CHANGED, site, why, remedy);
        } else {
            cx.draft
                .note("The server is stateless, but a new client can now hold a `subscriptions/listen` stream open.");
        }
    }
}

fn http_limits<'a>(scan: &Scan<'a>, moving: &[Sdk], cx: &mut Context<'a>) {
    let has_manager = scan.uses(Sdk::Mcp, &["StreamableHTTPSessionManager"]).next().is_some();
    if scan.serves_only_stdio() || (scan.serving_calls().is_empty() && !has_manager) {
        return;
    }
    cx.draft.note(
        "Over Streamable HTTP, a body above 4 MiB is now refused, and a session ends after 30 idle minutes. \
         `max_request_body_size` and `session_idle_timeout` change that.",
    );
    let has_chosen = scan.modules.iter().any(|module| module.root.source.text.contains("host_origin_protection"));
    if moving.contains(&Sdk::Fastmcp) && !has_chosen {
        cx.draft.note(
            "On a loopback address, `fastmcp` 4.2 refuses a foreign `Host` or `Origin`. Behind a proxy on the same \
             machine, pass `allowed_hosts` and `allowed_origins`.",
        );
    }
}

/// `fastmcp` 4 screens the values of a template as if they were paths.
fn template_values<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let resources = scan.methods(&["resource"]).into_iter().filter(|(_, kind)| *kind == Kind::App(Sdk::Fastmcp));
    let uris = resources.filter_map(|(resource, _)| scan.project.constant(resource.argument(0, "uri")?).string());
    for uri in uris.filter(|uri| uri.text().contains('{')) {
        let why = "A template value that looks like an absolute path, such as `/a` or `q:a`, or like traversal, is now refused.";
        if uri.text().contains("*}") {
            cx.warn(
                &SDK_DEFAULT_CHANGED,
                uri,
                why,
                "If such values are meant, exempt the parameter with `security=ResourceSecurity(...)`.",
            );
        } else {
            cx.draft.note(format!("{why} `resource_security` turns that off."));
        }
    }
}

/// `fastmcp` 4 adds the required scopes to its `WWW-Authenticate` challenge, as the specification advises.
pub(super) fn challenge_scopes<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let tests = scan.modules.iter().filter(|module| scan.in_test(module.root));
    let texts = tests.flat_map(|module| module.words(|word| word == "resource_metadata")).map(|(_, code)| code);
    let is_compared_whole =
        |text: &Node| text.enclosing("comparison_operator").is_some_and(|it| it.token("==").is_some());
    let requires_scopes = || scan.modules.iter().any(|module| module.root.source.text.contains("required_scopes"));
    for text in texts.filter(|text| text.text().contains("resource_metadata=") && is_compared_whole(text)) {
        if requires_scopes() {
            let why = "The challenge of a 401 now starts with the required scopes, as in `Bearer scope=\"read\", …`.";
            cx.warn(&SDK_DEFAULT_CHANGED, text, why, "Update this test.");
        }
    }
}

/// `fastmcp` now wraps pydantic's error about a tool's arguments, so a middleware that catches only that one misses it.
fn caught_validation_errors<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    if scan.fastmcp.is_at_least(Version::new(3, 4)) {
        return;
    }
    let is_from = |package: &str, name: Node<'a>| {
        let path = scan.project.external(&scan.project.value(name)).unwrap_or_default();
        path.starts_with(package) && path.ends_with(".ValidationError")
    };
    for attempt in scan.functions(&["call_next"]).filter_map(|call| call.code.enclosing("try_statement")) {
        let clauses = attempt.children().filter(|clause| clause.is("except_clause"));
        let caught: Vec<Node> = clauses.filter_map(Node::first).flat_map(Node::descendants).collect();
        let is_handled = caught.iter().any(|name| is_from("fastmcp", *name));
        if let Some(name) = caught.into_iter().find(|name| !is_handled && is_from("pydantic", *name)) {
            let why = "Bad arguments now raise `fastmcp.exceptions.ValidationError`, which this does not catch.";
            cx.warn(&SDK_DEFAULT_CHANGED, name, why, "Catch that too. Its `__cause__` is pydantic's error.");
        }
    }
}

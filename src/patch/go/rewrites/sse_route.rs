//! With `--add-http`, lets a server that has only HTTP+SSE answer 2026-07-28 requests at the path of its stream.
//!
//! `mcp.NewSSEHandler(get, nil)` becomes `newSSEAndHTTP(get, nil)`, so the middleware around it stands before both.

use crate::lang::go::Node;
use crate::lang::test_files::is_test_path;
use crate::patch::go::compat::HelperFile;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::LEGACY_ENTRY_POINT;

const FOR_GO_SDK: HelperFile = HelperFile {
    stem: "mcp_http",
    template: include_str!("../compat/sse_go_sdk.go"),
    optional: &[],
    shared: &["newSSEAndHTTP"],
};
const FOR_MCP_GO: HelperFile = HelperFile {
    stem: "mcp_http",
    template: include_str!("../compat/sse_mcp_go.go"),
    optional: &[],
    shared: &["newSSEAndHTTPServer"],
};

/// The options of mcp-go that only say where and how the stream is served. Another may hold a guard.
const PLAIN_OPTIONS: &[&str] = &[
    "WithBaseURL",
    "WithStaticBasePath",
    "WithBasePath",
    "WithMessageEndpoint",
    "WithSSEEndpoint",
    "WithKeepAlive",
    "WithKeepAliveInterval",
];

/// Code that tells the stream from the messages. Its guard may let a POST pass, since that needed a session's id.
const TELLS_APART: &[&str] = &[".Method", "\"GET ", "\"POST ", "\"sessionid\""];

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    let is_go_sdk = usage.sdk.is(&GO_SDK);
    let (helper, can_extend): (_, fn(&Usage<'p>, Node<'p>) -> bool) =
        if is_go_sdk { (&FOR_GO_SDK, is_mounted_once) } else { (&FOR_MCP_GO, is_only_started) };
    let sites = usage.extended_streams();
    if !sites.iter().all(|site| site.call().is_some_and(|call| can_extend(usage, call))) {
        return;
    }
    let message = "This served only HTTP+SSE. New clients can now POST to the same path, behind the same guards.";
    for &site in &sites {
        cx.release(site);
        cx.fix(&LEGACY_ENTRY_POINT, site, message, [site.replace(helper.shared[0])]);
    }
    helper.add(&sites.iter().map(|site| (*site, helper.shared[0])).collect::<Vec<_>>(), cx);
}

/// The places that use what `call` makes: itself, or those of its variable.
fn uses_of(call: Node<'_>) -> Option<Vec<Node<'_>>> {
    call.target().map_or(Some(vec![call]), |variable| variable.of_kind("identifier")?.references())
}

fn is_mounted_once<'p>(usage: &Usage<'p>, handler: Node<'p>) -> bool {
    let mut product = usage.module.sources.iter().filter(|file| !is_test_path(file.path()));
    let tells_apart = product.any(|file| TELLS_APART.iter().any(|sign| file.contains(sign)));
    !tells_apart && matches!(uses_of(handler).as_deref(), Some([only]) if only.argument_of().is_some())
}

fn is_only_started<'p>(_: &Usage<'p>, server: Node<'p>) -> bool {
    let is_plain = |option: &Node<'p>| {
        option.field("function").and_then(Node::last_name).is_some_and(|name| PLAIN_OPTIONS.contains(&name.text()))
    };
    let starts_or_stops = |used: Node<'p>| {
        let method = used.inside("selector_expression").and_then(Node::last_name);
        method.is_some_and(|name| matches!(name.text(), "Start" | "Shutdown"))
    };
    server.arguments().iter().skip(1).all(is_plain)
        && uses_of(server).is_some_and(|uses| uses.into_iter().all(starts_or_stops))
}

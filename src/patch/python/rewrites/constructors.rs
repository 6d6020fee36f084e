//! The arguments of `Server(...)` and `FastMCP(...)`, whose positions and defaults changed.
//!
//! `FastMCP("ferry", "Fares are in pence.")` becomes `MCPServer("ferry", instructions="Fares are in pence.")`.

use crate::edit::Edit;
use crate::lang::python::{Call, Node};
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

/// The old parameters after the name, in order.
const SERVER: &[&str] = &["version", "instructions", "website_url", "icons", "lifespan"];
const FASTMCP: &[&str] = &["instructions", "website_url", "icons", "auth_server_provider", "token_verifier"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let servers = scan.constructions(Sdk::Mcp, "Server");
    for call in &servers {
        name_arguments(call, SERVER, cx);
        if let Some(none) = call.argument(1, "version").filter(|version| version.is("none")) {
            cx.fix(none, "A server's version is now always a string.", [none.replace("\"\"")]);
        }
    }
    if let [server] = servers.iter().filter(|call| !scan.in_test(call.code)).collect::<Vec<_>>()[..] {
        copy_version(scan, server, cx);
    }
    let options = scan.calls(Sdk::Mcp, &["InitializationOptions"]).filter_map(|call| call.keyword("instructions"));
    let options = options.filter(|given| !servers.iter().all(|server| has_instructions(server, *given)));
    let assigned = scan.members(&["instructions"]).into_iter().map(|(member, _)| member).filter(|member| {
        let is_options =
            |(_, path): (Sdk, String)| path.to_lowercase().replace('_', "").contains("initializationoptions()");
        member.is_assigned() && scan.origin(*member).is_some_and(is_options)
    });
    if options.chain(assigned).next().is_some() {
        cx.need(&["handshake_options"]);
    }
    for call in scan.constructions(Sdk::Mcp, "FastMCP") {
        name_arguments(&call, FASTMCP, cx);
        if call.arguments.is_empty() {
            let why = "The default name of a server is no longer \"FastMCP\".";
            cx.fix(call.code, why, [call.append(&[scan.quoted(call.code, "FastMCP")])]);
        }
    }
    if scan.uses(Sdk::Mcp, &["Server", "FastMCP"]).any(|class| class.code.subscript().is_some()) {
        cx.need(&["type_parameter"]);
    }
    for subscript in scan.uses(Sdk::Mcp, &["Server"]).filter_map(|reference| reference.code.subscript()) {
        if let Some((_, arguments)) = subscript.subscripted()
            && let [lifespan, request] = arguments[..]
        {
            cx.deleted.push(request);
            cx.fix(subscript, "`Server` has one type parameter.", [Edit::delete(lifespan.end()..request.end())]);
        }
    }
}

/// Whether the constructor is given what the keyword `instructions` of the handshake is.
fn has_instructions(server: &Call, keyword: Node) -> bool {
    server.argument(2, "instructions").map(Node::text) == keyword.field("value").map(Node::text)
}

fn name_arguments(call: &Call, names: &[&str], cx: &mut Context) {
    let positional = call.positional();
    if let Some(splat) = call.splat().filter(|it| it.is("list_splat") && !call.is_super()) {
        cx.hold(splat, "The order of this constructor's parameters changed.", "Pass them by keyword.");
    }
    for (index, argument) in positional.iter().skip(1).enumerate() {
        match names.get(index) {
            Some(name) => {
                let why = format!("`{name}` can no longer be given in this position.");
                cx.fix(*argument, why, [Edit::insert(argument.start(), format!("{name}="))]);
            }
            None => cx.hold(*argument, "This constructor's parameters changed.", "Pass them by keyword."),
        }
    }
}

/// New clients never see the options of the handshake, so a version given only there goes to the constructor too.
fn copy_version<'a>(scan: &Scan<'a>, server: &Call<'a>, cx: &mut Context) {
    let versions = scan.calls(Sdk::Mcp, &["InitializationOptions"]).filter_map(|it| it.keyword_value("server_version"));
    let mut versions = versions.map(|version| scan.project.constant(version)).filter(|it: &Node| it.string().is_some());
    if let Some(version) = versions.next()
        && versions.all(|other| other.text() == version.text())
        && server.argument(1, "version").is_none()
        && server.splat().is_none()
    {
        let why = "New clients take the version from the constructor, not from `InitializationOptions`.";
        cx.fix(server.code, why, [server.append(&[format!("version={}", version.text())])]);
    }
}

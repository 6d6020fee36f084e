//! The arguments of `Server(...)` and `FastMCP(...)`, whose positions and defaults changed.

use crate::edit::Edit;
use crate::lang::python::{Call, Code};
use crate::patch::python::changes::Changes;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

/// The old parameters after the name, in order.
const SERVER: &[&str] = &["version", "instructions", "website_url", "icons", "lifespan"];
const FASTMCP: &[&str] = &["instructions", "website_url", "icons", "auth_server_provider", "token_verifier"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, changes: &mut Changes<'a>) {
    let servers = scan.constructions(Sdk::Mcp, "Server");
    for call in &servers {
        name_arguments(call, SERVER, changes);
        if let Some(none) = call.argument(1, "version").filter(|version| version.is("none")) {
            changes.fix(none, "A server's version is now always a string.", [none.replace("\"\"")]);
        }
    }
    if let [server] = servers.iter().filter(|call| !scan.in_test(call.code)).collect::<Vec<_>>()[..] {
        copy_version(scan, server, changes);
    }
    let options = scan.calls(Sdk::Mcp, &["InitializationOptions"]).filter_map(|call| call.keyword("instructions"));
    let assigned = scan.members(&["instructions"]).into_iter().map(|(member, _)| member).filter(|member| {
        let is_options =
            |(_, path): (Sdk, String)| path.to_lowercase().replace('_', "").contains("initializationoptions()");
        member.as_field("assignment", "left").is_some() && scan.origin(*member).is_some_and(is_options)
    });
    if options.chain(assigned).next().is_some() {
        changes.need(&["handshake_options"]);
    }
    for call in scan.constructions(Sdk::Mcp, "FastMCP") {
        name_arguments(&call, FASTMCP, changes);
        if call.arguments.is_empty() {
            let why = "The default name of a server is no longer \"FastMCP\".";
            changes.fix(call.code, why, [call.append(&[scan.quoted(call.code, "FastMCP")])]);
        }
    }
    for subscript in scan.uses(Sdk::Mcp, &["Server"]).filter_map(|reference| reference.code.subscript()) {
        if let Some((_, arguments)) = subscript.subscripted()
            && let [lifespan, request] = arguments[..]
        {
            changes.deleted.push(request);
            changes.fix(subscript, "`Server` has one type parameter.", [Edit::delete(lifespan.end()..request.end())]);
        }
    }
}

fn name_arguments(call: &Call, names: &[&str], changes: &mut Changes) {
    let positional = call.positional();
    if let Some(splat) = call.splat().filter(|it| it.is("list_splat") && !call.function.text().starts_with("super")) {
        changes.hold(splat, "The order of this constructor's parameters changed.", "Pass them by keyword.");
    }
    for (index, argument) in positional.iter().skip(1).enumerate() {
        match names.get(index) {
            Some(name) => {
                let why = format!("`{name}` can no longer be given in this position.");
                changes.fix(*argument, why, [Edit::insert(argument.start(), format!("{name}="))]);
            }
            None => changes.hold(*argument, "This constructor's parameters changed.", "Pass them by keyword."),
        }
    }
}

/// New clients never see the options of the handshake, so a version given only there goes to the constructor too.
fn copy_version<'a>(scan: &Scan<'a>, server: &Call<'a>, changes: &mut Changes) {
    let versions = scan.calls(Sdk::Mcp, &["InitializationOptions"]).filter_map(|it| it.keyword_value("server_version"));
    let mut versions = versions.map(|version| scan.project.constant(version)).filter(|it: &Code| it.string().is_some());
    if let Some(version) = versions.next()
        && versions.all(|other| other.text() == version.text())
        && server.argument(1, "version").is_none()
        && server.splat().is_none()
    {
        let why = "New clients take the version from the constructor, not from `InitializationOptions`.";
        changes.fix(server.code, why, [server.append(&[format!("version={}", version.text())])]);
    }
}

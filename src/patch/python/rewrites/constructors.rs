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
    let only_server = match servers.iter().filter(|call| !scan.in_test(call.code)).collect::<Vec<_>>()[..] {
        [server] => Some(server),
        _ => None,
    };
    if let Some(server) = only_server {
        copy_option(scan, server, "server_version", 1, cx);
    }
    let has_instructions = only_server.is_some_and(|server| copy_option(scan, server, "instructions", 2, cx));
    let options = scan.calls(Sdk::Mcp, &["InitializationOptions"]).filter_map(|call| call.keyword("instructions"));
    let options = options.filter(|_| !has_instructions);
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

/// New clients never see the options of the handshake, so one that is given only there goes to the constructor too,
/// where it has this position. Returns whether the constructor then has it.
fn copy_option<'a>(scan: &Scan<'a>, server: &Call<'a>, option: &str, position: usize, cx: &mut Context<'a>) -> bool {
    let name = SERVER[position - 1];
    if server.argument(position, name).is_some() {
        return true;
    }
    let mut values = scan.calls(Sdk::Mcp, &["InitializationOptions"]).filter_map(|call| call.keyword_value(option));
    let Some(given) = values.next().filter(|first| values.all(|other| other.text() == first.text())) else {
        return false;
    };
    let value = if is_known_at(scan, given, server.code) { given } else { scan.project.constant(given) };
    let is_text = value.string().is_some() && !value.text().contains('\n');
    if server.splat().is_some() || !(is_text || is_known_at(scan, value, server.code)) {
        return false;
    }
    let why = format!("New clients take `{name}` from the constructor, not from `InitializationOptions`.");
    cx.fix(server.code, why, [server.append(&[format!("{name}={}", value.text())])]);
    true
}

/// Whether `value` is a name, or an attribute of one, that the file binds once at its top level, above `place`.
fn is_known_at<'a>(scan: &Scan<'a>, value: Node<'a>, place: Node<'a>) -> bool {
    let root = std::iter::successors(Some(value), |code| code.object()).last().unwrap_or(value);
    let Ok(module) = scan.project.module(place.file()) else { return false };
    let ([here], [there]) = (scan.project.bindings(root), module.bindings(root.text(), place.start())) else {
        return false;
    };
    let bound = here.code();
    root.is("identifier") && bound == there.code() && bound.statement().is_top_level() && bound.end() < place.start()
}

//! Moves a server of `mcp-use` that keeps to what both versions have: plain tools, resources, prompts and routes.
//!
//! ```diff
//! -import { MCPServer, text } from "mcp-use/server";
//! -const server = new MCPServer({ name, version });
//! +import { MCPServer, text } from "mcp-use";
//! +const server = new MCPServer({ cors: { origin: "*" }, name, version });
//! ```

use super::{hold_untried, imports_of, is_from, unknown_entries};
use crate::finding::Finding;
use crate::lang::typescript::{Call, Node};
use crate::patch::model::rules::FRAMEWORK_HOLDS_SDK;
use crate::patch::typescript::context::Context;
use crate::workspace::paths;

pub(super) const NAME: &str = "mcp-use";
const OLD_MODULE: &str = "mcp-use/server";

const EXPORTS: &[&str] =
    &["MCPServer", "text", "object", "error", "markdown", "html", "xml", "css", "javascript", "image", "mix"];
/// `allowedOrigins` and `cors` are missing on purpose: both have another meaning in version 2.
const OPTIONS: &[&str] = &["name", "version", "title", "description", "instructions", "websiteUrl", "host"];
const ROUTES: &[&str] = &["get", "post", "put", "patch", "delete", "all", "listen"];
const DESCRIBED_BY: &[&str] = &[
    "name",
    "title",
    "description",
    "annotations",
    "_meta",
    "schema",
    "outputSchema",
    "uri",
    "uriTemplate",
    "mimeType",
];
/// Each method that registers, and how many parameters its callback gets before the context, which has changed.
const REGISTRATIONS: [(&str, usize); 4] = [("tool", 1), ("prompt", 1), ("resource", 0), ("resourceTemplate", 2)];

const NOTE: &str = "`mcp-use` 2 no longer answers at `/sse` as well as at `/mcp`, gives old clients no session, and on a \
    loopback address refuses a foreign `Host` or `Origin`.";

pub(super) fn rewrite(cx: &mut Context<'_>) {
    for load in imports_of(cx, (NAME, OLD_MODULE), EXPORTS) {
        let file = load.specifier.file();
        if !cx.package(file).is_module && !matches!(file.extension(), "mjs" | "mts") {
            cx.hold(&FRAMEWORK_HOLDS_SDK, load.specifier, "Version 2 of `mcp-use` loads only as an ES module.");
        }
        cx.edit(file, load.redirect(NAME));
    }
    for file in cx.program.files_containing(&[NAME, ".tool(", ".prompt(", ".resource", ".use("]) {
        for call in file.calls() {
            if is_from(cx, call.callee, (OLD_MODULE, "MCPServer")) {
                keep_cors(cx, &call);
            }
            // Nothing shows what another package's function does with the server.
            let handed_on = call.arguments.iter().find(|argument| is_server(cx, **argument));
            if let Some(server) = handed_on.filter(|_| cx.program.functions(call.callee).is_empty()) {
                hold_untried(cx, NAME, *server);
            }
        }
        let accesses =
            file.nodes("member_expression").filter(|access| access.first().is_some_and(|it| is_server(cx, it)));
        for untried in accesses.flat_map(|access| untried_parts(cx, access)).collect::<Vec<_>>() {
            hold_untried(cx, NAME, untried);
        }
    }
    hold_for_scripts(cx);
    cx.draft.note(NOTE);
}

fn is_server<'a>(cx: &Context<'a>, expr: Node<'a>) -> bool {
    is_from(cx, expr, (OLD_MODULE, "MCPServer()"))
}

/// Version 1 let every page read its answers unless it was told otherwise, and version 2 lets none.
fn keep_cors<'a>(cx: &mut Context<'a>, server: &Call<'a>) {
    let Some((options, first)) = server.argument(0).and_then(|options| Some((options, options.first()?))) else {
        return hold_untried(cx, NAME, server.node);
    };
    unknown_entries(options, OPTIONS).into_iter().for_each(|entry| hold_untried(cx, NAME, entry));
    let style = first.file().style();
    cx.before(first, format!("cors: {}{}", style.braced(&format!("origin: {}", style.string("*"))), first.separator()));
}

/// What may have changed in this use of a member of the server.
fn untried_parts<'a>(cx: &Context<'a>, access: Node<'a>) -> Vec<Node<'a>> {
    let Some(((_, member), call)) = access.member().zip(access.called()) else { return vec![access] };
    if ROUTES.contains(&member) {
        return Vec::new();
    }
    let registration = REGISTRATIONS.into_iter().find(|(method, _)| *method == member);
    let (Some((_, given)), &[definition, callback]) = (registration, &call.arguments[..]) else { return vec![access] };
    // A template's values may be lists now, which the compiler would object to.
    let given = if member == "resourceTemplate" && access.file().is_typescript() { 1 } else { given };
    let functions = cx.program.functions(callback);
    let is_plain = |function: &Node<'a>| {
        let parameters = function.parameters();
        parameters.len() <= given && !parameters.iter().any(|parameter| parameter.is("rest_pattern"))
    };
    let mut untried = unknown_entries(definition, DESCRIBED_BY);
    untried.extend((functions.is_empty() || !functions.iter().all(is_plain)).then_some(callback));
    // `tool()` no longer returns the server.
    untried.extend(call.node.inside("expression_statement").is_none().then_some(access));
    untried
}

fn hold_for_scripts(cx: &mut Context<'_>) {
    let hosts = cx.packages.iter().filter(|package| package.host.is_some_and(|(name, _)| name == NAME));
    for manifest in hosts.filter_map(|package| cx.workspace.file(&paths::join(&package.dir, "package.json"))) {
        let text = manifest.text().unwrap_or_default();
        let mut commands = ["build", "dev", "start", "generate-types"].into_iter();
        let Some(start) = commands.find_map(|command| text.find(&format!("{NAME} {command}"))) else { continue };
        let message = "Version 2 of this command wants the server as a default export that does not listen, and builds \
            into another folder.";
        cx.draft.hold(Finding::in_source(&FRAMEWORK_HOLDS_SDK, manifest.location(start..start + NAME.len()), message));
    }
}

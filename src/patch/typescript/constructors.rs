//! Early releases of the SDK asked less of the arguments of `new Server()` and `new Client()`.

use std::collections::BTreeSet;

use super::Context;
use super::handlers::Keyed;
use super::sdk::{CLIENT, SERVER};
use crate::lang::typescript::{Call, Node};

/// The fields of the SDK's `Implementation`.
const IDENTITY: &[&str] = &["name", "version", "title", "description", "websiteUrl", "icons"];
const SERVER_CAPABILITIES: &[&str] = &["tools", "prompts", "resources", "logging", "completions", "experimental"];
const CLIENT_CAPABILITIES: &[&str] = &["roots", "sampling", "elicitation", "experimental"];
/// The capabilities that have a list, and the fields that they may hold.
const LISTS: [&str; 3] = ["tools", "prompts", "resources"];
const LIST_FIELDS: &[&str] = &["listChanged", "subscribe"];

pub(super) fn rewrite<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
    for class in ["McpServer", "Server", "Client"] {
        for call in cx.constructions(class) {
            if call.node.file().is_typescript() {
                allow_other_fields(cx, &call, class == "Client");
            }
            if class == "Server" {
                declare_capabilities(cx, &call, handlers);
            }
        }
    }
}

/// The old types let these objects carry any other field. A cast keeps what is sent as it was.
fn allow_other_fields<'a>(cx: &mut Context<'a>, call: &Call<'a>, is_client: bool) {
    let (module, name, known) = match is_client {
        true => (CLIENT, "ClientCapabilities", CLIENT_CAPABILITIES),
        false => (SERVER, "ServerCapabilities", SERVER_CAPABILITIES),
    };
    if let Some(identity) = call.argument(0).filter(|it| it.is("object") && has_other_keys(*it, IDENTITY)) {
        cast(cx, identity, module, "Implementation");
    }
    let is_loose = |all: &Node<'_>| {
        let mut lists = LISTS.into_iter().filter_map(|name| all.property(name));
        has_other_keys(*all, known) || lists.any(|it| !it.is("object") || has_other_keys(it, LIST_FIELDS))
    };
    let capabilities = call.argument(1).and_then(|options| options.property("capabilities"));
    if let Some(capabilities) = capabilities.filter(|it| it.is("object")).filter(is_loose) {
        cast(cx, capabilities, module, name);
    }
}

fn has_other_keys(object: Node<'_>, known: &[&str]) -> bool {
    object.children().any(|entry| !entry.is("spread_element") && entry.key().is_none_or(|key| !known.contains(&key)))
}

fn cast<'a>(cx: &mut Context<'a>, expr: Node<'a>, module: &str, name: &str) {
    let name = cx.import_type(expr.file(), module, name);
    cx.after(expr, format!(" as {name}"));
}

/// Until 0.5 a server's capabilities followed from its handlers. Now setting a handler without one throws.
fn declare_capabilities<'a>(cx: &mut Context<'a>, call: &Call<'a>, handlers: &[Keyed<'a>]) {
    let is_early = cx.package(call.node.file()).is_before(1, 0);
    let [identity] = call.arguments[..] else { return };
    let groups = handlers.iter().filter_map(|keyed| keyed.method.split('/').next());
    let needed: BTreeSet<_> = groups.filter(|group| SERVER_CAPABILITIES.contains(group)).collect();
    if is_early && !needed.is_empty() {
        let entries: Vec<_> = needed.iter().map(|group| format!("{group}: {{}}")).collect();
        cx.after(identity, format!(", {{ capabilities: {{ {} }} }}", entries.join(", ")));
    }
}

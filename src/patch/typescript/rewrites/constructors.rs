//! Early releases of the SDK asked less of the arguments of `new Server()` and `new Client()`.
//!
//! ```diff
//! -new Server(info)
//! +new Server(info, { capabilities: { tools: {} } })
//! ```

use std::collections::BTreeSet;

use super::callbacks::Keyed;
use super::types::protocol::Shape;
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::sdk::{CLIENT, SERVER};

/// The capabilities that have a list.
const LISTS: [&str; 3] = ["tools", "prompts", "resources"];

pub(crate) fn rewrite<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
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
    let (module, name) = if is_client { (CLIENT, "ClientCapabilities") } else { (SERVER, "ServerCapabilities") };
    if let Some(identity) = call.argument(0).filter(|node| Shape("Implementation").refuses(*node)) {
        cx.cast(identity, module, "Implementation");
    }
    let is_loose = |all: &Node<'_>| {
        Shape(name).refuses_any(*all)
            || LISTS.into_iter().filter_map(|node| all.property(node)).any(|node| !node.is("object"))
    };
    if let Some(capabilities) = call.argument(1).and_then(|options| options.property("capabilities")).filter(is_loose) {
        cx.cast(capabilities, module, name);
    }
}

/// Until 0.5 a server's capabilities followed from its handlers. Now setting a handler without one throws.
fn declare_capabilities<'a>(cx: &mut Context<'a>, call: &Call<'a>, handlers: &[Keyed<'a>]) {
    let is_early = cx.package(call.node.file()).is_before(1, 0);
    let [identity] = call.arguments[..] else { return };
    let groups = handlers.iter().filter_map(|keyed| keyed.method.split('/').next());
    let needed: BTreeSet<_> = groups.filter(|group| Shape("ServerCapabilities").may_have(group)).collect();
    if is_early && !needed.is_empty() {
        let entries: Vec<_> = needed.iter().map(|group| format!("{group}: {{}}")).collect();
        let style = identity.file().style();
        let options = style.braced(&format!("capabilities: {}", style.braced(&entries.join(", "))));
        cx.after(identity, format!(", {options}"));
    }
}

//! Gives each HTTP connection a server of its own, where the code has one for all of them.

use std::collections::{BTreeMap, BTreeSet};

use super::helpers::{COPY_OF, COPYABLE};
use super::lifetime::Trace;
use super::obstacle::Obstacle;
use super::repeatable::{self, Use};
use super::syntax::{self, is_product, plain};
use super::{factory, rewire};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::Context;

/// Calls that reach the server's one client. On a copied server they would go to the original, which has none.
const CALLS_TO_CLIENT: [&str; 13] = [
    "createMessage",
    "elicitInput",
    "getClientCapabilities",
    "getClientVersion",
    "listRoots",
    "notification",
    "ping",
    "request",
    "sendLoggingMessage",
    "sendPromptListChanged",
    "sendResourceListChanged",
    "sendResourceUpdated",
    "sendToolListChanged",
];

/// How a connection gets its own server.
#[derive(Clone)]
pub(super) enum Source {
    /// By this call.
    Factory(String),
    /// As a copy of the shared one.
    Copy,
}

impl Source {
    /// An expression for a new server, given one for the shared server.
    pub(super) fn expression<'a>(&self, cx: &mut Context<'a>, server: Node<'a>) -> String {
        match self {
            Self::Factory(call) => call.clone(),
            Self::Copy => format!("{}({})", cx.helper(server.file(), &COPY_OF), rewire::receiver_text(cx, server)),
        }
    }

    pub(super) fn function<'a>(&self, cx: &mut Context<'a>, server: Node<'a>) -> String {
        match self {
            Self::Factory(call) => format!("() => {call}"),
            Self::Copy => cx.helper(server.file(), &COPY_OF),
        }
    }
}

/// Finds a source for each shared server, and makes the edits that it needs.
pub(super) struct Sources<'a> {
    /// The uses of shared servers that a new server will replace.
    replaced: BTreeSet<Node<'a>>,
    factories: BTreeMap<Node<'a>, Option<String>>,
    copyable: BTreeSet<Node<'a>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(replaced: BTreeSet<Node<'a>>) -> Self {
        Self { replaced, factories: BTreeMap::new(), copyable: BTreeSet::new() }
    }

    pub(super) fn of(&mut self, cx: &mut Context<'a>, server: Node<'a>) -> Result<Source, Obstacle<'a>> {
        if let Some(name) = plain(server).binding().filter(|name| syntax::is_constant(*name)) {
            let is_kept = |within: &dyn Fn(Node<'a>) -> bool| {
                name.references().iter().any(|it| !self.replaced.contains(it) && !within(*it))
            };
            let found = || call_again(cx, name, is_kept(&|_| false)).or_else(|| factory::extract(cx, name, &is_kept));
            if let Some(call) = self.factories.get(&name).cloned().unwrap_or_else(found) {
                self.factories.insert(name, Some(call.clone()));
                return Ok(Source::Factory(call));
            }
        }
        for construction in copyable_constructions(cx, server)? {
            if self.copyable.insert(construction.node) {
                rewire::construct_through(cx, &construction, &COPYABLE);
            }
        }
        Ok(Source::Copy)
    }
}

/// Whether this use of a server only connects or closes it.
pub(super) fn only_wires(reference: Node<'_>) -> bool {
    reference.accessed().is_some_and(|(access, name)| ["connect", "close"].contains(&name) && access.called().is_some())
}

/// For `const server = createServer(…)` with nothing done to it afterwards: that call.
fn call_again<'a>(cx: &mut Context<'a>, name: Node<'a>, is_kept: bool) -> Option<String> {
    let declaration = syntax::sole_declaration(name)?;
    let call = syntax::initializer(name)?.bare().call().filter(|call| !call.is_new)?;
    let file = name.file();
    let is_unambiguous = |used: Node<'a>| file.spelled(used.text()).filter(|it| it.binding() == Some(*it)).count() <= 1;
    let is_safe = name.references().into_iter().all(only_wires)
        && syntax::immediate(call.node).filter(|it| it.binding().is_some()).all(is_unambiguous)
        && !call
            .arguments
            .iter()
            .any(|argument| argument.descendants().any(|it| it.is("array") || it.call().is_some()))
        && repeatable::is_stable(call.node)
        && Trace::new(cx, None, &[]).is_fresh(call.node)
        && repeatable::is_repeatable(cx, call.node, Use::PerRequest);
    let text = is_safe.then(|| cx.rewritten(file, call.node.range()))?;
    if !is_kept && name.annotation().is_none() {
        cx.take(file, syntax::with_blank_line(declaration));
    }
    Some(text)
}

/// The constructions that `server` may come from, if a copy can stand in for what they make.
fn copyable_constructions<'a>(cx: &Context<'a>, server: Node<'a>) -> Result<Vec<Call<'a>>, Obstacle<'a>> {
    let constructions = ["McpServer", "Server"].into_iter().flat_map(|class| cx.constructions(class));
    let mut constructions: Vec<_> = constructions.filter(|call| is_product(call.node.file())).collect();
    let site = |value: &Value<'a>| if let Value::External { site, .. } = value { *site } else { None };
    if let Some(sites) = cx.program.values(server).iter().map(site).collect::<Option<Vec<_>>>() {
        constructions.retain(|call| sites.contains(&call.node));
    }
    let is_subclass = |call: &Call<'a>| cx.program.values(call.callee).iter().any(|it| matches!(it, Value::Class(_)));
    if constructions.is_empty() || constructions.iter().any(is_subclass) {
        return Err(Obstacle::shared(
            server,
            "One server serves every connection, and it is not built here from the SDK's own class.",
        ));
    }
    let is_on_server =
        |call: &Call<'a>| is_product(call.node.file()) && call.method().is_some_and(|(it, _)| cx.is_server(it));
    let to_client = CALLS_TO_CLIENT.into_iter().flat_map(|name| cx.program.calls_to(name)).find(is_on_server);
    let changes_list = |call: &Call<'a>| {
        syntax::registration_around(call.node).is_some()
            && call.method().is_some_and(|(it, _)| cx.sdk_path(it).is_some())
    };
    match to_client
        .or_else(|| ["enable", "disable"].into_iter().flat_map(|name| cx.program.calls_to(name)).find(changes_list))
    {
        Some(call) => Err(Obstacle::shared(
            server,
            format!(
                "One server serves every connection, and it cannot be replaced safely: `{}` in {} speaks to its one client.",
                syntax::callee_name(&call),
                call.node.file().path()
            ),
        )),
        None => Ok(constructions),
    }
}

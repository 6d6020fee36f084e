//! Gives each HTTP connection a server of its own, where the code has one for all of them.
//!
//! ```diff
//! -await server.connect(transport);
//! +await connectHttp(copyOf(server), transport);
//! ```

use std::collections::{BTreeMap, BTreeSet};

use super::factory;
use super::lifetime::Trace;
use super::obstacle::Obstacle;
use super::repeatable::{self, Use};
use super::syntax::{self, only_wires, plain};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::compat::Helper;
use crate::patch::typescript::compat::entry::{COPY_OF, COPYABLE, LINKED_COPY_OF};
use crate::patch::typescript::context::{Context, is_product};

/// Calls that reach the server's one client. With copies in its place, they must be redirected.
pub(super) const CALLS_TO_CLIENT: [&str; 13] = [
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
    /// As a copy of the shared one, made by this helper.
    Copy(&'static Helper),
}

impl Source {
    /// An expression for a new server, given one for the shared server.
    pub(super) fn expression<'a>(&self, cx: &mut Context<'a>, server: Node<'a>) -> String {
        match self {
            Self::Factory(call) => call.clone(),
            Self::Copy(helper) => {
                format!("{}({})", cx.helper(server.file(), helper), syntax::receiver_text(cx, server))
            }
        }
    }

    pub(super) fn function<'a>(&self, cx: &mut Context<'a>, server: Node<'a>) -> String {
        match self {
            Self::Factory(call) => format!("() => {call}"),
            Self::Copy(helper) => cx.helper(server.file(), helper),
        }
    }
}

/// Finds a source for each shared server, and makes the edits that it needs.
pub(super) struct Sources<'a> {
    /// The uses of shared servers that a new server will replace.
    replaced: BTreeSet<Node<'a>>,
    factories: BTreeMap<Node<'a>, String>,
    copyable: BTreeSet<Node<'a>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(replaced: BTreeSet<Node<'a>>) -> Self {
        Self { replaced, factories: BTreeMap::new(), copyable: BTreeSet::new() }
    }

    /// `can_link` says whether calls to the client can be redirected.
    pub(super) fn of(
        &mut self,
        cx: &mut Context<'a>,
        server: Node<'a>,
        can_link: bool,
    ) -> Result<Source, Obstacle<'a>> {
        if let Some(name) = plain(server).binding().filter(|name| syntax::is_constant(*name)) {
            let is_kept = |within: &dyn Fn(Node<'a>) -> bool| {
                name.references().iter().any(|reference| !self.replaced.contains(reference) && !within(*reference))
            };
            let found = || call_again(cx, name, is_kept(&|_| false)).or_else(|| factory::extract(cx, name, &is_kept));
            if let Some(call) = self.factories.get(&name).cloned().or_else(found) {
                self.factories.insert(name, call.clone());
                return Ok(Source::Factory(call));
            }
        }
        let constructions = copyable_constructions(cx, server)?;
        let helper = copier(cx, server, &constructions, can_link)?;
        for construction in constructions {
            if self.copyable.insert(construction.node) {
                syntax::construct_through(cx, &construction, &COPYABLE);
            }
        }
        Ok(Source::Copy(helper))
    }
}

/// For `const server = createServer(…)` with nothing done to it afterwards: that call.
fn call_again<'a>(cx: &mut Context<'a>, name: Node<'a>, is_kept: bool) -> Option<String> {
    let declaration = syntax::sole_declaration(name)?;
    let call = syntax::initializer(name)?.bare().call().filter(|call| !call.is_new)?;
    let file = name.file();
    let is_unambiguous =
        |used: Node<'a>| file.spelled(used.text()).filter(|node| node.binding() == Some(*node)).count() <= 1;
    let is_safe = name.references().into_iter().all(only_wires)
        && syntax::immediate(call.node).filter(|node| node.binding().is_some()).all(is_unambiguous)
        && !call
            .arguments
            .iter()
            .any(|argument| argument.descendants().any(|node| node.is("array") || node.call().is_some()))
        && repeatable::is_stable(call.node)
        && Trace::new(cx, None, &[]).is_fresh(call.node)
        && repeatable::is_repeatable(cx, call.node, Use::PerRequest);
    let text = is_safe.then(|| cx.rewritten(file, call.node.range()))?;
    if !is_kept && name.annotation().is_none() {
        cx.take(file, syntax::with_blank_line(declaration));
    }
    Some(text)
}

/// The `new` expressions that `expr` comes from, if all of them are known.
fn origins<'a>(cx: &Context<'a>, expr: Node<'a>) -> Option<Vec<Node<'a>>> {
    let site = |value: Value<'a>| if let Value::External { site, .. } = value { site } else { None };
    let sources = private_field_values(plain(expr)).unwrap_or(vec![expr]);
    sources.into_iter().flat_map(|source| cx.program.values(source)).map(site).collect()
}

/// Everything that a class gives to a field which only it can write. The field's type adds nothing to that.
fn private_field_values(access: Node<'_>) -> Option<Vec<Node<'_>>> {
    let (_, name) = access.member().filter(|(owner, _)| owner.is("this"))?;
    let body = access.ancestors().find(|outer| outer.is("class_body"))?;
    let field = body.entry(name).filter(|node| name.starts_with('#') || node.text().starts_with("private "))?;
    let writes = access.file().accesses(name).filter(|node| body.contains(*node)).filter_map(Node::assigned);
    Some(field.field("value").into_iter().chain(writes).collect()).filter(|values: &Vec<_>| !values.is_empty())
}

/// The constructions that `server` may come from, if a copy can stand in for what they make.
fn copyable_constructions<'a>(cx: &Context<'a>, server: Node<'a>) -> Result<Vec<Call<'a>>, Obstacle<'a>> {
    let constructions = ["McpServer", "Server"].into_iter().flat_map(|class| cx.constructions(class));
    let mut constructions: Vec<_> = constructions.filter(|call| is_product(call.node.file())).collect();
    if let Some(sites) = origins(cx, server).filter(|sites| sites.iter().all(|site| site.is("new_expression"))) {
        constructions.retain(|call| sites.contains(&call.node));
    }
    let is_subclass =
        |call: &Call<'a>| cx.program.values(call.callee).iter().any(|value| matches!(value, Value::Class(_)));
    if constructions.is_empty() || constructions.iter().any(is_subclass) {
        let message = "One server serves every connection, and it is not built here from the SDK's own class.";
        return Err(Obstacle::shared(server, message));
    }
    Ok(constructions)
}

/// The helper whose copies behave as the shared server did.
fn copier<'a>(
    cx: &Context<'a>,
    server: Node<'a>,
    constructions: &[Call<'a>],
    can_link: bool,
) -> Result<&'static Helper, Obstacle<'a>> {
    let is_on_it = |call: &Call<'a>| {
        let may_be_it = |sites: Vec<Node<'a>>| constructions.iter().any(|call| sites.contains(&call.node));
        let is_it = |(receiver, _)| cx.is_server(receiver) && origins(cx, receiver).is_none_or(may_be_it);
        is_product(call.node.file()) && call.method().is_some_and(is_it)
    };
    let to_client: Vec<_> =
        CALLS_TO_CLIENT.into_iter().flat_map(|name| cx.program.calls_to(name)).filter(is_on_it).collect();
    // A copy that is already connected would not see its list change.
    let announces_change = |call: &&Call<'a>| {
        // One that follows a connection only greets that client, whose list is up to date.
        let is_greeting = call
            .node
            .function()
            .is_some_and(|function| syntax::immediate(function).any(|node| only_wires(node) && cx.is_server(node)));
        !is_greeting
            && call
                .method()
                .is_some_and(|(receiver, name)| name.ends_with("ListChanged") && cx.holds(receiver, "McpServer"))
    };
    let changes_list = |call: &Call<'a>| {
        syntax::registration_around(call.node).is_some()
            && call.method().is_some_and(|(it, _)| cx.sdk_path(it).is_some())
    };
    let toggle = || ["enable", "disable"].into_iter().flat_map(|name| cx.program.calls_to(name)).find(changes_list);
    match to_client.iter().find(|call| !can_link || announces_change(call)).cloned().or_else(toggle) {
        Some(call) => {
            let (name, path) = (syntax::callee_name(&call), call.node.file().path());
            let message = format!("One server serves every connection, and `{name}` in {path} relies on that.");
            Err(Obstacle::shared(server, message))
        }
        None => Ok(if to_client.is_empty() { &COPY_OF } else { &LINKED_COPY_OF }),
    }
}

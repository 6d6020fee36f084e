//! Finds each transport, and the call that connects a server to it.

use std::collections::BTreeSet;

use super::repeatable::{self, Use};
use super::syntax;
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::compat::entry::{CONNECTORS, MODERN_RESPONSE, SERVE_MODERN};
use crate::patch::typescript::context::{Context, is_product};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Stdio,
    NodeHttp,
    FetchHttp,
    Sse,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Stdio, Self::NodeHttp, Self::FetchHttp, Self::Sse];

    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Stdio => "StdioServerTransport",
            Self::NodeHttp => "StreamableHTTPServerTransport",
            Self::FetchHttp => "WebStandardStreamableHTTPServerTransport",
            Self::Sse => "SSEServerTransport",
        }
    }

    pub(super) fn is_streamable(self) -> bool {
        matches!(self, Self::NodeHttp | Self::FetchHttp)
    }
}

/// The `new` expression of one of the SDK's transports.
#[derive(Clone, Debug)]
pub(super) struct Transport<'a> {
    pub(super) kind: Kind,
    pub(super) construction: Call<'a>,
}

/// A call `server.connect(transport)`.
pub(super) struct Connection<'a> {
    pub(super) call: Node<'a>,
    pub(super) server: Node<'a>,
    pub(super) argument: Node<'a>,
    /// What the argument may be. Empty for a transport that is not the SDK's.
    pub(super) transports: Vec<Transport<'a>>,
}

impl Connection<'_> {
    pub(super) fn kinds(&self) -> BTreeSet<Kind> {
        self.transports.iter().map(|transport| transport.kind).collect()
    }
}

pub(super) fn transports<'a>(cx: &Context<'a>) -> Vec<Transport<'a>> {
    let of_kind = |kind: Kind| {
        let calls = cx.constructions(kind.class()).into_iter().filter(|call| is_product(call.node.file()));
        calls.map(move |construction| Transport { kind, construction })
    };
    Kind::ALL.into_iter().flat_map(of_kind).chain(own_sse_transports(cx)).collect()
}

/// The project's own implementations of HTTP+SSE, which only that transport's `endpoint` event gives away.
fn own_sse_transports<'a>(cx: &Context<'a>) -> Vec<Transport<'a>> {
    const ENDPOINT_EVENT: [&str; 3] = ["event: endpoint", "event: 'endpoint'", "event: \"endpoint\""];
    let files = cx.program.files_containing_both(&ENDPOINT_EVENT, &["onmessage"]);
    let bodies = files.into_iter().filter(|file| is_product(file)).flat_map(|file| file.nodes("class_body"));
    let is_transport = |body: &Node<'a>| {
        ["start", "send"].iter().all(|method| body.entry(method).is_some())
            && ENDPOINT_EVENT.iter().any(|event| body.text().contains(event))
            && body.parent().is_some_and(|class| cx.sdk_path(class).is_none())
    };
    let constructors = bodies.filter(is_transport).filter_map(|body| body.entry("constructor"));
    let calls = constructors.flat_map(|constructor| cx.callers(constructor));
    calls.map(|construction| Transport { kind: Kind::Sse, construction }).collect()
}

/// The connections that still use `connect`. A wrapper's method is passed over for the call inside it.
pub(super) fn plain_connections<'a>(cx: &Context<'a>, all: &[Transport<'a>]) -> Vec<Connection<'a>> {
    let calls = cx.program.calls_to("connect").into_iter().filter(|call| is_product(call.node.file()));
    let connection = |call: Call<'a>| {
        let (&[argument], Some((server, _))) = (&call.arguments[..], call.method()) else { return None };
        if server.is("super") || !cx.program.functions(call.callee).into_iter().all(|node| is_plain_override(cx, node))
        {
            return None;
        }
        let transports = reaching(cx, argument, all);
        let is_server = cx.is_server(server) || (!transports.is_empty() && can_only_be_a_server(cx, server));
        is_server.then_some(Connection { call: call.node, server, argument, transports })
    };
    calls.filter_map(connection).collect()
}

/// Whether this is a subclass's `connect` that adds nothing but logs and checks. The helpers call it more than once.
fn is_plain_override<'a>(cx: &Context<'a>, method: Node<'a>) -> bool {
    let hands_on = |call: Call<'a>| {
        call.callee.text() == "super.connect"
            && cx.is_server(syntax::root(call.callee))
            && call.argument(0).and_then(Node::binding) == method.parameters().first().copied()
    };
    syntax::immediate(method).filter_map(Node::call).any(hands_on) && repeatable::is_repeatable(cx, method, Use::Spare)
}

/// The connections that an earlier run, or a person, has already moved to an entry point for both eras.
pub(super) fn modern_connections<'a>(cx: &Context<'a>, all: &[Transport<'a>]) -> Vec<Connection<'a>> {
    let names: Vec<&str> = CONNECTORS.iter().map(|helper| helper.name).collect();
    let files = cx.program.files_containing(&["mcp-compat"]).into_iter().filter(|file| is_product(file));
    let is_helper = |call: &Call<'a>| {
        let functions = || cx.program.functions(call.callee);
        names.iter().any(|name| call.callee.text().starts_with(name))
            && functions().iter().any(|node| !is_product(node.file()))
    };
    let connection = |call: Call<'a>| {
        let (server, argument) = call.argument(0).zip(call.argument(1))?;
        Some(Connection { call: call.node, server, argument, transports: reaching(cx, argument, all) })
    };
    files.flat_map(|file| file.calls()).filter(is_helper).filter_map(connection).collect()
}

/// The project's own calls of one of the SDK's functions.
pub(super) fn sdk_calls<'a>(cx: &Context<'a>, name: &str) -> Vec<Call<'a>> {
    let files = cx.program.files_containing(&[name]).into_iter().filter(|file| is_product(file));
    let is_named = |call: &Call<'a>| {
        let declared = call.callee.binding().and_then(Node::parent);
        syntax::callee_name(call) == name
            || declared.is_some_and(|node| node.kind().contains("specifier") && node.text().contains(name))
    };
    let is_it = |call: &Call<'a>| is_named(call) && cx.sdk_path(call.callee).as_deref() == Some(name);
    files.flat_map(|file| file.calls()).filter(is_it).collect()
}

/// The transports that `expr` may hold. Where only its type tells, that is each one of the class.
pub(super) fn reaching<'a>(cx: &Context<'a>, expr: Node<'a>, all: &[Transport<'a>]) -> Vec<Transport<'a>> {
    let values = cx.program.values(expr);
    let is_seen = |transport: &&Transport<'a>| {
        values.iter().any(|value| match value {
            Value::External { site, path, .. } => *site == Some(transport.construction.node) && path.ends_with("()"),
            Value::Instance(class) => cx.program.values(transport.construction.callee).contains(&Value::Class(*class)),
            _ => false,
        })
    };
    let of_kind = |kind: Kind| {
        let candidates = all.iter().filter(|transport| transport.kind == kind);
        let seen: Vec<_> = candidates.clone().filter(is_seen).collect();
        if seen.is_empty() && cx.holds(expr, kind.class()) { candidates.collect() } else { seen }
    };
    Kind::ALL.into_iter().flat_map(of_kind).cloned().collect()
}

/// A server's transport is of no use to anything but a server, or the project's own wrapper around one.
fn can_only_be_a_server<'a>(cx: &Context<'a>, expr: Node<'a>) -> bool {
    let has_wrapper = || {
        let files = cx.program.files_containing(&["connect(", "connect:", "connect ="]).into_iter();
        let mut names = files.filter(|file| is_product(file)).flat_map(|file| file.spelled("connect"));
        names.any(|name| {
            let function = name.parent().filter(|_| matches!(name.role(), "name" | "key")).map(Node::entry_value);
            function.is_some_and(|node| {
                node.is_function() && !node.parameters().is_empty() && node.text().contains(".connect(")
            })
        })
    };
    cx.program.values(expr).iter().all(|value| *value == Value::Unknown) && !has_wrapper()
}

/// The functions in which an earlier run has put a fork for 2026-07-28 requests.
pub(super) fn forked_functions<'a>(cx: &Context<'a>) -> BTreeSet<Node<'a>> {
    let files =
        cx.program.files_containing(&[SERVE_MODERN.name, MODERN_RESPONSE.name, "ServeModern", "ModernResponse"]);
    let is_fork = |function: Node<'a>| {
        !is_product(function.file())
            && function.key().is_some_and(|name| [SERVE_MODERN.name, MODERN_RESPONSE.name].contains(&name))
    };
    let calls = files.into_iter().filter(|file| is_product(file)).flat_map(|file| file.calls());
    let forks =
        calls.filter(|call| call.callee.is("identifier") && cx.program.functions(call.callee).into_iter().any(is_fork));
    forks.filter_map(|call| call.node.function()).collect()
}

/// Options that only concern the sessions of old clients.
pub(super) const SESSION_OPTIONS: [&str; 5] =
    ["sessionIdGenerator", "onsessioninitialized", "onsessionclosed", "eventStore", "retryInterval"];

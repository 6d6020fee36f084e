//! Tells the code that runs for each HTTP request from the code that runs once.

use std::collections::BTreeSet;

use super::connection::{self, Kind, Transport};
use super::syntax::{self, MAX_HOPS};
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::context::{Context, is_product};

const ROUTE_METHODS: [&str; 6] = ["all", "delete", "get", "post", "use", "createServer"];

pub(super) struct Requests<'a> {
    pub(super) transports: Vec<Transport<'a>>,
    /// Each `transport.handleRequest(…)`.
    pub(super) dispatches: Vec<Call<'a>>,
    /// The functions that are given the request which reaches a transport.
    handlers: BTreeSet<Node<'a>>,
    /// The parameters that hold that request itself.
    pub(super) holders: BTreeSet<Node<'a>>,
}

impl<'a> Requests<'a> {
    pub(super) fn find(cx: &Context<'a>, transports: &[Transport<'a>]) -> Self {
        let is_dispatch = |call: &Call<'a>| {
            let is_transport = |(receiver, _)| !connection::reaching(cx, receiver, transports).is_empty();
            is_product(call.node.file()) && call.method().is_some_and(is_transport)
        };
        let is_needed = transports.iter().any(|transport| transport.kind.is_streamable());
        let calls = if is_needed { cx.program.calls_to("handleRequest") } else { Vec::new() };
        let dispatches: Vec<_> = calls.into_iter().filter(is_dispatch).collect();
        let streams = transports
            .iter()
            .filter(|transport| transport.kind == Kind::Sse)
            .filter_map(|transport| transport.construction.argument(1));
        let mut pending: Vec<Node<'a>> = dispatches.iter().filter_map(|call| call.argument(0)).chain(streams).collect();
        let (mut seen, mut handlers) = (BTreeSet::new(), BTreeSet::new());
        while let Some(request) = pending.pop() {
            let names = syntax::immediate(request).filter_map(Node::binding).filter(|name| seen.insert(*name));
            for name in names.collect::<Vec<_>>() {
                match syntax::parameter(name) {
                    Some((function, position)) => {
                        handlers.insert(function);
                        pending.extend(cx.callers(function).iter().filter_map(|call| call.argument(position)));
                    }
                    None if name.function() == request.function() => pending.extend(syntax::assignments(name)),
                    None => {}
                }
            }
        }
        let requests = dispatches.iter().filter_map(|call| call.argument(0));
        let holders = requests.flat_map(|request| holders_of(cx, request)).collect();
        Self { transports: transports.to_vec(), dispatches, handlers, holders }
    }

    /// Whether `node` runs because a request has come.
    pub(super) fn runs_per_request(&self, cx: &Context<'a>, node: Node<'a>) -> bool {
        !self.routes_to(cx, node).is_empty()
    }

    /// The ways from a request to `node`: each is `node`, then the call that leads to it, and so on outwards.
    pub(super) fn routes_to(&self, cx: &Context<'a>, node: Node<'a>) -> Vec<Vec<Node<'a>>> {
        let (mut routes, mut pending, mut seen) = (Vec::new(), vec![vec![node]], BTreeSet::new());
        while let Some(route) = pending.pop() {
            let Some(last) = route.last().copied() else { continue };
            let handler = last.ancestors().filter(|outer| self.is_handler(*outer)).last();
            let enclosing = handler.map(|item| vec![item]).unwrap_or_else(|| owners(last));
            let calls: Vec<_> = enclosing.into_iter().flat_map(|function| cx.callers(function)).collect();
            let further: Vec<_> =
                calls.iter().filter(|call| route.len() < MAX_HOPS && seen.insert(call.node)).collect();
            let continues = further.iter().any(|call| call.node.ancestors().any(|outer| self.is_handler(outer)));
            if handler.is_some() && !continues {
                routes.push(route);
            } else {
                pending.extend(further.into_iter().map(|call| [route.clone(), vec![call.node]].concat()));
            }
        }
        routes
    }

    fn is_handler(&self, node: Node<'a>) -> bool {
        let is_route = |(call, position): (Call<'a>, usize)| {
            let name = syntax::callee_name(&call);
            let event = call.argument(0).and_then(Node::string).filter(|_| name == "on");
            matches!(event, Some("connection" | "request"))
                || (ROUTE_METHODS.contains(&name) && (position > 0 || node.parameters().len() > 1))
        };
        node.is_function() && (self.handlers.contains(&node) || node.passed().is_some_and(is_route))
    }
}

/// The parameter that `request` names, and those of the functions that it is passed on to.
fn holders_of<'a>(cx: &Context<'a>, request: Node<'a>) -> BTreeSet<Node<'a>> {
    let mut pending =
        Vec::from_iter(syntax::plain(request).binding().filter(|name| syntax::parameter(*name).is_some()));
    let mut holders = BTreeSet::new();
    while let Some(holder) = pending.pop() {
        if holders.insert(holder) {
            for (call, position) in holder.references().into_iter().filter_map(Node::passed) {
                let receivers = cx.program.functions(call.callee).into_iter();
                let parameters = receivers.filter_map(|function| function.parameters().get(position).copied());
                pending.extend(parameters.filter(|node| node.is("identifier")));
            }
        }
    }
    holders
}

/// The functions whose calls make `node` run: those around it, or its class's constructor.
fn owners(node: Node<'_>) -> Vec<Node<'_>> {
    let owner = |outer: Node<'_>| outer.is_function() || outer.is("class_body");
    let mut found = Vec::new();
    for outer in node.ancestors().filter(|outer| owner(*outer)) {
        found.extend(if outer.is_function() { Some(outer) } else { outer.entry("constructor") });
        // A callback may run as a part of the function around it. A named function runs when it is called.
        if outer.passed().is_none() {
            break;
        }
    }
    found
}

//! Starts the server in a way that serves both eras. Upgrading the SDK alone changes nothing on the wire.
//!
//! Old clients stay on their transport. New ones go to the SDK's own entry points: from a fork in the route where one
//! is provably safe (`fork`), and else through a helper, by the path that `initialize` takes (`gates`, `rewire`).

mod announcements;
mod conditions;
mod connection;
mod cors;
mod factory;
mod fork;
mod gates;
mod guards;
mod hazards;
mod http;
mod instance;
mod lifetime;
mod lists;
mod native_call;
mod obstacle;
mod path;
mod repeatable;
mod requests;
mod rewire;
mod session_work;
mod shared;
mod sse_route;
mod state;
mod stdio;
mod subscriptions;
mod syntax;
mod unserved;

use std::collections::{BTreeMap, BTreeSet};

use self::conditions::Guard;
use self::connection::{Connection, Kind, Transport};
pub(crate) use self::guards::is_for_old_clients;
use self::http::Route;
use self::obstacle::Obstacle;
use self::requests::Requests;
use self::rewire::Http;
use self::sse_route::SseRoute;
pub(crate) use self::syntax::with_comments;
use super::callbacks::Keyed;
use super::clients::serving;
use crate::finding::shared_rules::HTTP_SSE_TRANSPORT_DEPRECATED;
use crate::lang::typescript::Node;
use crate::patch::model::rules::{LEGACY_ENTRY_POINT, SHARED_SERVER_INSTANCE};
use crate::patch::typescript::compat::entry::CREATE_TRANSPORT;
use crate::patch::typescript::context::Context;

pub(crate) fn rewrite<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
    let transports = connection::transports(cx);

    let forked = connection::forked_functions(cx);
    let is_forked =
        |connection: &Connection<'a>| connection.call.function().is_some_and(|function| forked.contains(&function));
    let (mut modern, plain): (Vec<_>, Vec<_>) =
        connection::plain_connections(cx, &transports).into_iter().partition(is_forked);
    modern.extend(connection::modern_connections(cx, &transports));
    let serves_http = !connection::sdk_calls(cx, "createMcpHandler").is_empty();
    let serves_stdio = !connection::sdk_calls(cx, "serveStdio").is_empty();
    let mut entries = Entries {
        requests: Requests::find(cx, &transports),
        has_modern: cx.has_host() || serves_http || serves_stdio || !modern.is_empty(),
        has_modern_http: cx.has_host(),
        is_relayed: false,
        obstacles: Vec::new(),
        unreached: Vec::new(),
        opened: BTreeSet::new(),
        wrapped: BTreeSet::new(),
        sse_routes: BTreeMap::new(),
    };
    for transport in transports.iter().filter(|transport| transport.kind == Kind::Sse) {
        let message = "Only old clients can use the HTTP+SSE transport. It keeps working for them.";
        cx.report(&HTTP_SSE_TRANSPORT_DEPRECATED, transport.construction.node, message);
    }
    for connection in &modern {
        Route::of(cx, &entries.requests, connection).report_state(cx, connection);
    }
    // Beside the SDK's own entry point, a plain connection is how the author serves old clients.
    let is_settled = |kind: Kind| if kind == Kind::Stdio { serves_stdio } else { serves_http };
    let connected: Vec<_> = plain.iter().chain(&modern).flat_map(|connection| &connection.transports).collect();
    let unsettled = transports.iter().filter(|transport| transport.kind != Kind::Sse && !is_settled(transport.kind));
    entries.obstacles.extend(unsettled.filter_map(|transport| unserved::unconnected(transport, &connected)));
    let pending: Vec<_> = plain
        .iter()
        .filter(|connection| connection.transports.is_empty() || !connection.kinds().into_iter().all(is_settled))
        .collect();
    let published = announcements::publish(cx, &entries.requests, handlers);
    entries.is_relayed = subscriptions::relay(cx, handlers, &transports, &pending, &published);
    entries.move_all(cx, &pending);
    if entries.has_modern_http || modern.iter().flat_map(Connection::kinds).any(Kind::is_streamable) {
        subscriptions::report_unheard(cx, &published);
    } else {
        let message = "No request without a session was seen to reach this, so it serves only old clients.";
        entries.obstacles.extend(entries.unreached.iter().map(|call| Obstacle::entry(*call, message)));
    }
    entries.finish(cx, &transports, &plain);
}

/// The progress of one unit's entry points.
struct Entries<'a> {
    requests: Requests<'a>,
    has_modern: bool,
    has_modern_http: bool,
    /// Whether the stdio transports carry a handler, which `serveStdio` would replace.
    is_relayed: bool,
    obstacles: Vec<Obstacle<'a>>,
    /// The HTTP connections that only the requests of an existing session seem to reach.
    unreached: Vec<Node<'a>>,
    opened: BTreeSet<Guard<'a>>,
    /// The transports that are already made through a helper.
    wrapped: BTreeSet<Node<'a>>,
    /// The routes for HTTP+SSE that are to take new clients too, by their connections.
    sse_routes: BTreeMap<Node<'a>, SseRoute<'a>>,
}

impl<'a> Entries<'a> {
    fn move_all(&mut self, cx: &mut Context<'a>, connections: &[&Connection<'a>]) {
        let routes: Vec<Option<Route<'a>>> = connections.iter().map(|connection| self.route(cx, connection)).collect();
        let is_replaced = |connection: &Connection<'a>, route: &Route<'a>| {
            route.is_server_shared && !route.is_transport_shared && !connection.kinds().contains(&Kind::Stdio)
        };
        let pairs = || connections.iter().zip(&routes);
        let replaced =
            pairs().filter(|(connection, route)| route.as_ref().is_some_and(|route| is_replaced(connection, route)));
        let mut sources =
            shared::Sources::new(replaced.map(|(connection, _)| syntax::plain(connection.server)).collect());
        for (connection, route) in pairs() {
            let http = route.as_ref().and_then(|route| self.move_http(cx, connection, route, &mut sources));
            if let (Some(sse), Some(route), Some(http)) = (self.sse_routes.get(&connection.call), route, &http) {
                sse.write(cx, http.source.as_ref());
                route.report_writes(cx);
                (self.has_modern, self.has_modern_http) = (true, true);
            }
            self.move_connection(cx, connection, route.as_ref().zip(http));
        }
    }

    /// The plan for a connection's HTTP side, if it has one that needs a change.
    fn route(&mut self, cx: &Context<'a>, connection: &Connection<'a>) -> Option<Route<'a>> {
        connection.kinds().into_iter().find(|kind| *kind != Kind::Stdio)?;
        let mut route = Route::of(cx, &self.requests, connection);
        let would_break = route.is_server_shared && http::may_rely_on_reuse(cx, connection);
        if cx.options.sdk_only {
            let message = "The new SDK refuses a second connection to one server, so this must change with it. Run without `--sdk-only`.";
            self.obstacles.extend(would_break.then(|| Obstacle::shared(connection.server, message).breaking()));
            return None;
        }
        if cx.options.add_http && serving::extends_sse(cx) {
            match SseRoute::find(cx, connection) {
                Ok(found) => {
                    self.sse_routes.insert(connection.call, found);
                    return Some(route);
                }
                Err(obstacle) => self.obstacles.push(obstacle),
            }
        }
        let was_streamable = route.kind.is_some();
        if was_streamable && let Err(obstacle) = route.plan(cx, &self.requests, connection) {
            self.obstacles.push(if would_break { obstacle.breaking() } else { obstacle });
            return None;
        }
        if was_streamable && route.kind.is_none() {
            self.unreached.push(connection.call);
        }
        (route.kind.is_some() || (would_break && !route.is_transport_shared)).then_some(route)
    }

    fn move_http(
        &mut self,
        cx: &mut Context<'a>,
        connection: &Connection<'a>,
        route: &Route<'a>,
        sources: &mut shared::Sources<'a>,
    ) -> Option<Http> {
        let mut source = None;
        if route.is_server_shared {
            let can_link = route.can_link(cx, connection);
            let message = "One server serves every connection; each gets its own.";
            let finding = cx.finding(&SHARED_SERVER_INSTANCE, connection.server, message);
            match cx.fix_if(finding, |cx| sources.of(cx, connection.server, can_link)) {
                Ok(found) => source = Some(found),
                Err(obstacle) => {
                    self.obstacles.push(obstacle.breaking_if(http::may_rely_on_reuse(cx, connection)));
                    return None;
                }
            }
        }
        route.report_state(cx, connection);
        Some(Http { kind: route.kind, source, is_transport_shared: route.is_transport_shared })
    }

    fn open_gates<'g>(&mut self, cx: &mut Context<'a>, gates: impl Iterator<Item = &'g Guard<'a>>)
    where
        'a: 'g,
    {
        for gate in gates.filter(|gate| self.opened.insert(**gate)) {
            self.obstacles.extend(gates::open(cx, &self.requests, gate).err());
            session_work::report_branch(cx, gate);
        }
    }

    /// Lets the transport's options cover 2026-07-28 requests.
    fn carry_options(&mut self, cx: &mut Context<'a>, connection: &Connection<'a>, route: &Route<'a>) {
        let streamable = connection.transports.iter().filter(|transport| Some(transport.kind) == route.kind);
        for transport in streamable.filter(|node| route.is_transport_shared || http::has_request_options(node)) {
            if self.wrapped.insert(transport.construction.node) {
                syntax::construct_through(cx, &transport.construction, &CREATE_TRANSPORT);
            }
        }
    }

    fn move_connection(&mut self, cx: &mut Context<'a>, connection: &Connection<'a>, http: Option<(&Route<'a>, Http)>) {
        let kinds = connection.kinds();
        let has_stdio = kinds.contains(&Kind::Stdio);
        self.obstacles.extend(unserved::foreign_transport(cx, &self.requests, connection));
        if cx.options.sdk_only {
            if kinds.iter().any(|kind| *kind != Kind::Sse) {
                cx.partial(
                    &LEGACY_ENTRY_POINT,
                    connection.call,
                    "This serves only old clients. Run `patch` without `--sdk-only` to change it.",
                );
            }
            return;
        }
        let has_http = http.as_ref().is_some_and(|(_, http)| http.kind.is_some());
        self.has_modern |= has_stdio || has_http;
        self.has_modern_http |= has_http;
        if !has_stdio && !has_http {
            return rewire::rewire(cx, connection, None, http.as_ref().map(|(_, http)| http));
        }
        let message = "A plain `connect()` serves only old clients; it now serves both eras.";
        cx.fix(&LEGACY_ENTRY_POINT, connection.call, message, |cx| {
            if let Some((route, http)) = &http {
                if let Some(fork) = &route.fork {
                    self.open_gates(cx, route.gates.iter().filter(|gate| !fork.bypasses(gate)));
                    return fork.write(cx, connection, http.source.as_ref());
                }
                self.open_gates(cx, route.gates.iter());
                self.carry_options(cx, connection, route);
            }
            if kinds.len() > 1 || !has_stdio || self.is_relayed || stdio::serve(cx, connection).is_none() {
                // An HTTP transport that stays as it is must not be taken for stdio.
                let untouched = Http { kind: None, source: None, is_transport_shared: false };
                let http = http.map(|(_, http)| http).or((has_stdio && kinds.len() > 1).then_some(untouched));
                let stdio = has_stdio.then(|| stdio::connector(cx, connection, self.is_relayed));
                rewire::rewire(cx, connection, stdio, http.as_ref());
            }
        });
    }

    fn finish(mut self, cx: &mut Context<'a>, transports: &[Transport<'a>], plain: &[Connection<'a>]) {
        if self.has_modern_http {
            cors::rewrite(cx);
            lists::report(cx);
            subscriptions::report_idle_streams(cx);
            session_work::report_limits(cx);
        }
        self.obstacles.extend(unserved::foreign_hosts(cx));
        let can_move = self.has_modern || cx.options.sdk_only;
        if !can_move && self.obstacles.is_empty() {
            self.obstacles.extend(unserved::missing_entry(cx, transports, plain));
        }
        self.obstacles.into_iter().for_each(|obstacle| obstacle.report(cx, can_move));
    }
}

//! Decides how an HTTP connection can serve both eras, before anything is edited.

use std::collections::BTreeSet;

use semver::Version;

use super::conditions::Guard;
use super::connection::{self, Connection, Kind, SESSION_OPTIONS, Transport};
use super::fork::Fork;
use super::lifetime::{self, Trace};
use super::obstacle::Obstacle;
use super::requests::Requests;
use super::syntax::{self, plain};
use super::{gates, hazards, state};
use crate::finding::shared_rules::EXPLICIT_STATE_HANDLES;
use crate::lang::typescript::Node;
use crate::patch::typescript::context::Context;

/// From this release on, as in the new SDK, a server refuses a second connection and a stateless transport a second request.
const REFUSES_REUSE: Version = Version::new(1, 26, 0);

pub(super) struct Route<'a> {
    /// `None` where old clients are all that it serves.
    pub(super) kind: Option<Kind>,
    pub(super) is_server_shared: bool,
    pub(super) is_transport_shared: bool,
    pub(super) gates: BTreeSet<Guard<'a>>,
    /// Where 2026-07-28 requests can leave the route, if such a place was found.
    pub(super) fork: Option<Fork<'a>>,
    /// What builds each connection's server.
    makers: BTreeSet<Node<'a>>,
}

impl<'a> Route<'a> {
    /// What the connection is today.
    pub(super) fn of(cx: &Context<'a>, requests: &Requests<'a>, connection: &Connection<'a>) -> Self {
        let transports: Vec<_> =
            connection.transports.iter().filter(|transport| transport.kind != Kind::Stdio).cloned().collect();
        let streamable = || transports.iter().filter(|transport| transport.kind.is_streamable());
        let is_transport_shared = streamable().any(|node| !lifetime::is_per_request(cx, requests, node));
        let mut trace = Trace::new(cx, Some(requests), &transports);
        let is_server_shared = is_transport_shared || !trace.is_fresh(connection.server);
        let kind = streamable().next().map(|transport| transport.kind);
        Self { kind, is_server_shared, is_transport_shared, gates: BTreeSet::new(), fork: None, makers: trace.makers }
    }

    /// Finds the way in for 2026-07-28 requests. A transport that only resumes sessions needs none.
    pub(super) fn plan(
        &mut self,
        cx: &Context<'a>,
        requests: &Requests<'a>,
        connection: &Connection<'a>,
    ) -> Result<(), Obstacle<'a>> {
        let transports: Vec<_> =
            connection.transports.iter().filter(|transport| transport.kind.is_streamable()).cloned().collect();
        if transports.iter().any(|transport| Some(transport.kind) != self.kind) {
            return Err(Obstacle::entry(
                connection.call,
                "This connects both the Node and the web-standard HTTP transport.",
            ));
        }
        let none = BTreeSet::new();
        let makers = if self.is_server_shared { &none } else { &self.makers };
        hazards::find(cx, connection, &transports, makers).map_or(Ok(()), Err)?;
        let is_dispatched = |transport: &Transport<'a>| {
            let mut receivers = requests.dispatches.iter().filter_map(|call| Some(call.method()?.0));
            receivers.any(|node| !connection::reaching(cx, node, std::slice::from_ref(transport)).is_empty())
        };
        if self.is_transport_shared && !transports.iter().all(is_dispatched) {
            return Err(Obstacle::entry(
                connection.call,
                "The `handleRequest` call that gives this transport its requests was not found.",
            ));
        }
        // A shared transport is reached where it is given a request, and any other where it is made.
        let targets: Vec<Node<'a>> = if self.is_transport_shared {
            requests.dispatches.iter().map(|call| call.node).collect()
        } else {
            transports.iter().map(|transport| transport.construction.node).collect()
        };
        let has_sessions = transports.iter().any(has_sessions);
        let mut is_reached = false;
        for gates in targets.into_iter().map(|target| gates::find(cx, requests, target, has_sessions)) {
            let gates = gates?;
            is_reached |= gates.is_some();
            self.gates.extend(gates.into_iter().flatten());
        }
        if !is_reached {
            self.kind = None;
        } else if !self.is_transport_shared {
            self.fork = Fork::find(cx, requests, connection, &self.gates, self.is_server_shared);
        }
        Ok(())
    }

    /// Whether calls to the client can be redirected from a shared server to its copies, which takes Node.
    /// Old releases let one stateless transport hold a stream for all notifications, and copies have none.
    pub(super) fn can_link(&self, cx: &Context<'a>, connection: &Connection<'a>) -> bool {
        let shares_a_stream = self.is_transport_shared
            && may_rely_on_reuse(cx, connection)
            && !connection.transports.iter().any(has_sessions);
        self.kind != Some(Kind::FetchHttp) && !shares_a_stream
    }

    /// Reports state that a session's server keeps for its client.
    pub(super) fn report_state(&self, cx: &mut Context<'a>, connection: &Connection<'a>) {
        if connection.transports.iter().any(has_sessions) {
            self.report_writes(cx);
        }
    }

    /// The same, for a transport that always has sessions.
    pub(super) fn report_writes(&self, cx: &mut Context<'a>) {
        if !self.is_server_shared
            && let Some(at) = state::per_session_write(cx, &self.makers)
        {
            let message = format!(
                "`{}` lasts as long as a session's server. A 2026-07-28 client gets a new server for each request.",
                at.text()
            );
            cx.partial(&EXPLICIT_STATE_HANDLES, at, message);
        }
    }
}

/// Whether the package may run on an SDK that lets a server be connected twice, as the new one does not.
pub(super) fn may_rely_on_reuse(cx: &Context<'_>, connection: &Connection<'_>) -> bool {
    cx.package(connection.call.file()).oldest_sdk.as_ref().is_none_or(|version| *version < REFUSES_REUSE)
}

/// True unless the options show that there is no generator of session ids.
fn has_sessions(transport: &Transport<'_>) -> bool {
    let options = transport.construction.argument(0).filter(|_| transport.kind.is_streamable()).map(plain);
    options.map(|options| syntax::initializer(options).map_or(options, plain)).is_some_and(|options| {
        let is_open = !options.is("object") || options.children().any(|entry| entry.is("spread_element"));
        options
            .property("sessionIdGenerator")
            .map_or(is_open, |generator| !matches!(generator.text(), "undefined" | "void 0"))
    })
}

/// Whether the options may hold a Host or Origin check, or anything else that must apply to 2026-07-28 requests too.
pub(super) fn has_request_options(transport: &Transport<'_>) -> bool {
    let is_for_sessions = |entry: Node<'_>| entry.key().is_some_and(|key| SESSION_OPTIONS.contains(&key));
    transport
        .construction
        .argument(0)
        .map(plain)
        .is_some_and(|options| !options.is("object") || !options.children().all(is_for_sessions))
}

//! Sends 2026-07-28 requests to the SDK's own handler: after the route's last check, and before its work for a session.
//!
//! ```diff
//!  if (!req.user) return res.sendStatus(401);
//! +if (isModernRequest(req, req.body)) {
//! +  return serveModern(createServer(), req, res, req.body);
//! +}
//!  const sessionId = req.headers["mcp-session-id"];
//! ```

use std::collections::BTreeSet;

use super::conditions::{Conditions, Guard, Request};
use super::connection::{self, Connection, Kind, SESSION_OPTIONS, Transport};
use super::path::Path;
use super::requests::Requests;
use super::session_work::{is_bookkeeping, is_transport};
use super::shared::Source;
use super::syntax::{self, plain};
use crate::edit::Edit;
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::compat::entry::{
    IS_MODERN_REQUEST, MODERN_RESPONSE, SERVE_MODERN, SERVE_MODERN_WITH_MODE,
};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::sdk::SERVER;

pub(super) struct Fork<'a> {
    /// The first statement that 2026-07-28 requests skip.
    before: Node<'a>,
    /// What gives the server at that place.
    server: Node<'a>,
    dispatch: Call<'a>,
    kind: Kind,
    /// The value of `enableJsonResponse`, if the transport has one.
    wants_json: Option<Node<'a>>,
}

impl<'a> Fork<'a> {
    pub(super) fn find(
        cx: &Context<'a>,
        requests: &Requests<'a>,
        connection: &Connection<'a>,
        gates: &BTreeSet<Guard<'a>>,
        is_server_shared: bool,
    ) -> Option<Self> {
        let [transport] = &connection.transports[..] else { return None };
        let function = connection.call.function().filter(|function| function.token("async").is_some())?;
        let conditions = Conditions::new(cx);
        let is_own = |call: &&Call<'a>| {
            call.node.function() == Some(function)
                && call.node.start() > connection.call.start()
                && conditions.reaches(call.node, Request::INITIALIZE)
        };
        let dispatch = requests.dispatches.iter().find(is_own)?.clone();
        let wants_json = reply_mode(transport)?;
        let close_hooks = hooks(cx, requests, transport, "onclose");
        let only_tidies =
            close_hooks.iter().filter_map(|hook| hook.statement()).all(|statement| is_bookkeeping(cx, statement));
        let is_observed = is_handed_on(cx, transport) || !hooks(cx, requests, transport, "onmessage").is_empty();
        if !is_answered_by(&dispatch, transport) || is_observed || !only_tidies {
            return None;
        }

        // A server that is built only for a new session is built once more at the fork.
        let declaration = plain(connection.server).binding().and_then(syntax::sole_declaration);
        let gated =
            declaration.filter(|declaration| !is_server_shared && !conditions.reaches(*declaration, Request::MODERN));
        let built = gated.and(syntax::initializer(plain(connection.server)));
        let wiring = [connection.call, dispatch.node, transport.construction.node].into_iter().chain(built).collect();
        let mut path = Path { cx, conditions, gates, connect: connection.call, wiring, steps: Vec::new() };
        path.walk(function.field("body")?);

        let inputs = dispatch.arguments.iter().copied().chain([built.unwrap_or(connection.server)]).chain(wants_json);
        let reads = inputs.flat_map(Node::descendants).filter_map(Node::binding).collect();
        let mut before = path.first_skippable(&reads)?;
        if path.stores_before(before) {
            // What new clients leave in a table must be removed again, and they never set off the transport's `onclose`.
            if !close_hooks.is_empty() {
                return None;
            }
            path.keep_removals();
            before = path.first_skippable(&reads)?;
        }
        let is_built_by_then = declaration.is_some_and(|declaration| declaration.start() < before.start());
        let server = if is_built_by_then { connection.server } else { built.unwrap_or(connection.server) };
        // Code that still runs, such as a `finally`, must not meet a variable whose assignment is skipped.
        let skipped = [connection.argument, connection.server].map(|expr| plain(expr).binding());
        let is_unset = |name: &Node<'a>| {
            syntax::assignments(*name).iter().any(|value| function.contains(*value) && value.start() > before.start())
        };
        let still_runs = |reference: &Node<'a>| {
            let is_clean_up = reference.ancestors().any(|outer| {
                matches!(outer.kind(), "finally_clause" | "catch_clause")
                    && outer.parent().is_some_and(|whole| whole.contains(before))
            });
            is_clean_up || (reference.start() < before.start() && reference.function() != Some(function))
        };
        let is_safe =
            !skipped.into_iter().flatten().filter(is_unset).any(|name| name.references().iter().any(still_runs));
        is_safe.then_some(Self { before, server, dispatch, kind: transport.kind, wants_json })
    }

    /// Whether 2026-07-28 requests have left the route before they come to this gate.
    pub(super) fn bypasses(&self, gate: &Guard<'a>) -> bool {
        self.before.function() == gate.condition.function() && self.before.start() <= gate.condition.start()
    }

    /// `source` says where each connection's server comes from, if the code shares one.
    pub(super) fn write(&self, cx: &mut Context<'a>, connection: &Connection<'a>, source: Option<&Source>) {
        let (file, style) = (self.before.file(), self.before.file().style());
        let server = match source {
            Some(source) => source.expression(cx, self.server),
            None => syntax::receiver_text(cx, self.server),
        };
        let mut arguments: Vec<String> =
            self.dispatch.arguments.iter().map(|argument| cx.rewritten(file, argument.range())).collect();
        if cx.options.native && self.wants_json.is_some() {
            cx.draft.note("New clients get JSON, or a stream once a handler sends a notification, whatever `enableJsonResponse` says.");
        }
        let request = arguments[0].clone();
        let mode = if cx.options.native { None } else { self.wants_json }.map(|wanted| match wanted.text() {
            "true" => style.string("json"),
            "false" => style.string("sse"),
            choice => format!("{choice} ? {} : {}", style.string("json"), style.string("sse")),
        });
        let (test, helper) = if self.kind == Kind::NodeHttp {
            let test = format!("{}({request}, {})", cx.helper(file, &IS_MODERN_REQUEST), arguments[2]);
            (test, if mode.is_some() { &SERVE_MODERN_WITH_MODE } else { &SERVE_MODERN })
        } else {
            let body = self.dispatch.argument(1).and_then(|options| options.property("parsedBody"));
            let body = body.map(|body| format!(", {}", body.text())).unwrap_or_default();
            if mode.is_some() {
                arguments.resize(2, "{}".to_owned());
            }
            (format!("!(await {}({request}{body}))", cx.import(file, SERVER, "isLegacyRequest")), &MODERN_RESPONSE)
        };
        let arguments: Vec<String> = [server].into_iter().chain(arguments).chain(mode).collect();
        let call = format!("{}({})", cx.helper(file, helper), arguments.join(", "));
        let (outer, end) = (self.before.indentation(), style.semicolon);
        let inner = format!("{outer}{}", style.indent);
        let body = match self.before.function() {
            Some(function) if function.returned().is_empty() => format!("await {call}{end}\n{inner}return{end}"),
            _ if self.before.ancestors().any(|outer| outer.is("try_statement")) => format!("return await {call}{end}"),
            _ => format!("return {call}{end}"),
        };
        let start = syntax::with_comments(self.before).start;
        cx.edit(file, Edit::insert(start, format!("{outer}if ({test}) {{\n{inner}{body}\n{outer}}}\n\n")));
        if let Some(source) = source {
            let own = source.expression(cx, connection.server);
            cx.take(file, connection.server.range());
            cx.before(connection.server, own);
        }
    }
}

/// The value of `enableJsonResponse`, if any. `None` when there are other options, which only the helper carries over.
fn reply_mode<'a>(transport: &Transport<'a>) -> Option<Option<Node<'a>>> {
    let Some(options) = transport.construction.argument(0) else { return Some(None) };
    let is_known =
        |entry: Node<'_>| entry.key().is_some_and(|key| key == "enableJsonResponse" || SESSION_OPTIONS.contains(&key));
    let wanted = options.property("enableJsonResponse");
    let is_simple = wanted.is_none_or(|value| value.first().is_none() || value.member().is_some());
    (options.is("object") && options.children().all(is_known) && is_simple).then_some(wanted)
}

/// Whether the fork can be given what the dispatch is given, and can return what that returns.
fn is_answered_by(dispatch: &Call<'_>, transport: &Transport<'_>) -> bool {
    if transport.kind == Kind::NodeHttp {
        // A body that is still unread can be read only once, which the helper takes care of.
        return dispatch.arguments.len() == 3;
    }
    let is_returned = dispatch
        .node
        .function()
        .is_some_and(|function| function.returned().iter().any(|result| plain(*result) == dispatch.node));
    is_returned && !dispatch.arguments.is_empty() && dispatch.argument(1).is_none_or(|options| options.is("object"))
}

/// Whether code that is out of sight may see the transport's messages: a subclass, or a function that is given it.
fn is_handed_on<'a>(cx: &Context<'a>, transport: &Transport<'a>) -> bool {
    let calls = transport.construction.node.function().into_iter().flat_map(syntax::immediate).filter_map(Node::call);
    let mut takers = calls.filter(|call| !["connect", "set"].contains(&syntax::callee_name(call)));
    !syntax::is_sdk_class(cx, transport.construction.callee)
        || takers.any(|call| {
            call.arguments.iter().any(|argument| argument.binding().is_some() && is_transport(cx, *argument))
        })
}

/// Each access to this handler of the transport.
fn hooks<'a>(cx: &Context<'a>, requests: &Requests<'a>, transport: &Transport<'a>, name: &str) -> Vec<Node<'a>> {
    let is_it = |owner: Node<'a>| {
        connection::reaching(cx, owner, &requests.transports)
            .iter()
            .any(|other| other.construction.node == transport.construction.node)
    };
    cx.program.accesses(name).into_iter().filter(|access| access.first().is_some_and(is_it)).collect()
}

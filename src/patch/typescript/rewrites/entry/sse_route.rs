//! With `--add-http`, lets an Express route for HTTP+SSE answer 2026-07-28 requests too.
//!
//! They come to the same path and the same function, so every guard before the stream stands before them as well.
//!
//! ```diff
//! -app.get("/sse", auth, async (req, res) => {
//! +app.all("/sse", auth, async (req, res) => {
//! +  if (isModernRequest(req, req.body)) {
//! +    await serveModern(createServer(), req, res, req.body);
//! +    return;
//! +  }
//!    const transport = new SSEServerTransport("/messages", res);
//! ```

use super::connection::Connection;
use super::guards::{CHECKING_WORDS, is_refusal_status};
use super::obstacle::Obstacle;
use super::shared::Source;
use super::syntax::{self, plain};
use crate::edit::Edit;
use crate::lang::typescript::{Call, Node};
use crate::patch::model::rules::LEGACY_ENTRY_POINT;
use crate::patch::typescript::compat::entry::{IS_MODERN_REQUEST, SERVE_MODERN};
use crate::patch::typescript::context::{Context, is_product};

const UNKNOWN_FORM: &str = "`--add-http` needs an Express route of its own, `get(path, (req, res) => …)`, that makes this transport and connects it.";
const FOR_THE_STREAM: &str = "This belongs to the stream or its session, and a 2026-07-28 request would have neither.";
const SKIPPED_GUARD: &str =
    "2026-07-28 requests would skip this check. Make it before the stream's transport is made, too.";

pub(super) struct SseRoute<'a> {
    route: Call<'a>,
    handler: Node<'a>,
    /// The statement that makes the transport.
    before: Node<'a>,
    /// What gives the server at that place.
    server: Node<'a>,
}

impl<'a> SseRoute<'a> {
    pub(super) fn find(cx: &Context<'a>, connection: &Connection<'a>) -> Result<Self, Obstacle<'a>> {
        let found = Self::locate(cx, connection).ok_or_else(|| Obstacle::entry(connection.call, UNKNOWN_FORM))?;
        if let Some(at) = found.work_for_the_stream(connection) {
            return Err(Obstacle::entry(at, FOR_THE_STREAM));
        }
        let late = syntax::immediate(found.handler).find(|step| step.start() > found.before.start() && is_check(*step));
        match late.or_else(|| found.guard_of_messages(cx)) {
            Some(at) => Err(Obstacle::entry(at, SKIPPED_GUARD)),
            None => Ok(found),
        }
    }

    fn locate(cx: &Context<'a>, connection: &Connection<'a>) -> Option<Self> {
        let [transport] = &connection.transports[..] else { return None };
        let made = &transport.construction;
        let (handler, before) = (made.node.function()?, made.node.statement()?);
        let (route, _) = handler.passed().filter(|(route, _)| syntax::callee_name(route) == "get")?;
        let [request, response] = handler.parameters()[..] else { return None };
        let path = cx.program.string(route.argument(0)?)?;
        let has_the_path = |call: &Call<'a>| {
            let is_route = matches!(syntax::callee_name(call), "get" | "post" | "delete" | "options" | "all");
            is_route && call.argument(0).and_then(|own| cx.program.string(own)).as_ref() == Some(&path)
        };
        let block = before.parent()?;
        // With options the transport checks the host itself.
        let is_plain = made.arguments.len() == 2
            && made.arguments[1].binding() == Some(response)
            && request.is("identifier")
            && syntax::is_sdk_class(cx, made.callee)
            && block.inside("try_statement").and_then(Node::parent).unwrap_or(block) == handler.field("body")?
            && before.starts_line()
            && connection.call.function() == Some(handler)
            && handler.file().calls().filter(has_the_path).count() == 1
            && cx.package(handler.file()).declared.contains("express");
        let is_built_later = plain(connection.server)
            .binding()
            .is_some_and(|name| handler.contains(name) && name.start() > before.start());
        let server = if is_built_later { syntax::initializer(plain(connection.server))? } else { connection.server };
        is_plain.then_some(Self { route, handler, before, server })
    }

    /// What starts or ends a stream before the transport is made, or gives the server something after that.
    fn work_for_the_stream(&self, connection: &Connection<'a>) -> Option<Node<'a>> {
        let is_late = |node: &Node<'a>| self.handler.contains(*node) && node.start() >= self.before.start();
        let starts_or_ends = |step: &Node<'a>| {
            let is_action = |call: Call<'a>| matches!(syntax::callee_name(&call), "flushHeaders" | "write" | "close");
            step.string() == Some("text/event-stream") || step.call().is_some_and(is_action)
        };
        let early = syntax::immediate(self.handler).filter(|step| !is_late(step)).find(starts_or_ends);
        let late_input = self.server.descendants().find(|part| part.binding().is_some_and(|name| is_late(&name)));
        let uses = plain(connection.server).binding().map(Node::references).unwrap_or_default();
        let sets_up = |used: &Node<'a>| {
            let is_hook = used.accessed().is_some_and(|(_, name)| name == "onclose");
            is_late(used) && !syntax::only_wires(*used) && !is_hook
        };
        early.or(late_input).or(uses.into_iter().find(sets_up))
    }

    /// Something that stands before the messages of old clients, and not before their stream.
    fn guard_of_messages(&self, cx: &Context<'a>) -> Option<Node<'a>> {
        let mut posts = cx.program.calls_to("handlePostMessage");
        posts.retain(|call| is_product(call.node.file()));
        posts.into_iter().find_map(|post| {
            let handler = post.node.function()?;
            let is_beside = |route: &Call<'a>| {
                route.node.parent().and_then(Node::parent) == self.route.node.parent().and_then(Node::parent)
                    && route.callee.first().map(Node::text) == self.route.callee.first().map(Node::text)
            };
            let Some((route, position)) = handler.passed().filter(|(route, _)| is_beside(route)) else {
                return Some(post.callee);
            };
            let is_shared = |guard: &Node<'a>| self.route.node.text().contains(guard.text());
            let is_parser = |own: &Node<'a>| own.call().is_some_and(|call| syntax::callee_name(&call) == "json");
            let middleware = route.arguments[..position].iter().skip(1).copied().filter(|own| !is_parser(own));
            let sets_on_request = |step: Node<'a>| {
                syntax::is_written(step) && syntax::root(step).binding() == handler.parameters().first().copied()
            };
            let checks = syntax::immediate(handler).filter(|step| is_check(*step) || sets_on_request(*step));
            let tests = checks.map(|check| {
                let condition =
                    check.ancestors().take_while(|outer| *outer != handler).find_map(|outer| outer.field("condition"));
                if is_refusal_status(check) { condition.unwrap_or(handler) } else { check }
            });
            middleware.chain(tests).find(|guard| !is_shared(guard)).or_else(|| self.mounted_guard(cx, &route))
        })
    }

    /// Middleware that is mounted between the two routes, or under a path that only the messages have.
    fn mounted_guard(&self, cx: &Context<'a>, messages: &Call<'a>) -> Option<Node<'a>> {
        let path = |call: &Call<'a>| cx.program.string(call.argument(0)?);
        let only_covers_messages = |call: &Call<'a>| {
            let is_under =
                |route: &Call<'a>| path(call).zip(path(route)).is_some_and(|(mount, own)| own.starts_with(&mount));
            let is_between = (self.route.node.end()..messages.node.start()).contains(&call.node.start())
                && call.node.file() == messages.node.file();
            let is_parser = call.arguments.len() == 1 && call.arguments[0].text().contains("json(");
            (is_between && !is_parser) || (is_under(messages) && !is_under(&self.route))
        };
        let mut mounts = ["use", "all"].into_iter().flat_map(|name| cx.program.calls_to(name));
        mounts.find(|call| is_product(call.node.file()) && only_covers_messages(call)).map(|call| call.callee)
    }

    /// `source` says where each connection's server comes from, if the code shares one.
    pub(super) fn write(&self, cx: &mut Context<'a>, source: Option<&Source>) {
        let message =
            "This route served only HTTP+SSE. New clients can now POST to the same path, behind the same guards.";
        cx.fix(&LEGACY_ENTRY_POINT, self.route.callee, message, |cx| {
            let (file, style) = (self.before.file(), self.before.file().style());
            let server = match source {
                Some(source) => source.expression(cx, self.server),
                None => syntax::receiver_text(cx, self.server),
            };
            let [request, response] = [0, 1].map(|position| self.handler.parameters()[position].text());
            let (test, serve) = (cx.helper(file, &IS_MODERN_REQUEST), cx.helper(file, &SERVE_MODERN));
            let wait = if self.handler.token("async").is_some() { "await" } else { "void" };
            let branch = |condition: String, action: String| {
                let (outer, inner, end) = (self.before.indentation(), &style.indent, style.semicolon);
                format!(
                    "{outer}if ({condition}) {{\n{outer}{inner}{action}{end}\n{outer}{inner}return{end}\n{outer}}}\n"
                )
            };
            let serving = branch(
                format!("{test}({request}, {request}.body)"),
                format!("{wait} {serve}({server}, {request}, {response}, {request}.body)"),
            );
            // An old client that tries a POST first takes this as its sign to fall back to the stream.
            let refusing =
                branch(format!("{request}.method !== {}", style.string("GET")), format!("{response}.sendStatus(405)"));
            cx.edit(file, Edit::insert(syntax::with_comments(self.before).start, format!("{serving}{refusing}\n")));
            cx.rename_member(self.route.callee, "all");
        });
    }
}

fn is_check(step: Node<'_>) -> bool {
    let name = step.call().map(|call| syntax::callee_name(&call).to_ascii_lowercase()).unwrap_or_default();
    is_refusal_status(step) || CHECKING_WORDS.iter().any(|word| name.contains(word))
}

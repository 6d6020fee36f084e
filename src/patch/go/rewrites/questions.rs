//! Lets a tool ask a new client, which cannot be called back.
//!
//! A question that comes before any effect uses the SDK's multi round-trip result, and the handler runs again:
//! `answer, err := req.Session.Elicit(ctx, params)` becomes `answer, question, err := mcpcompat.Ask(ctx, req, params)`,
//! followed by `if question != nil { return question, nil }`.
//!
//! Any other becomes `mcpcompat.Elicit(ctx, session, params)`, which parks the handler until the retry.

use super::leading_question::{Leading, tool_request};
use super::session_holders::{Holder, is_session_of_a_call};
use crate::edit::{Edit, FixId, lines};
use crate::lang::go::Node;
use crate::patch::go::compat::CompatPackage;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;

/// How many calls are followed from a question back to its tool.
const MAX_HOPS: usize = 6;

const PARKING: &str = "A Go tool that asks a new client waits in its process for the answer, for at most ten minutes. Behind a \
    load balancer, a client's retry has to reach the same replica.";

const HELD_SESSION: &str = "A Go struct that asks through a tool call's session can ask a new client only until that call has \
    ended. After that its question returns an error.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, compat: &mut CompatPackage<'p>, cx: &mut Context<'p>) {
    let servers: Vec<Node<'p>> =
        usage.served_uses(&usage.sdk.roles.server).into_iter().filter_map(Node::call).collect();
    let can_park =
        !servers.is_empty() && servers.iter().all(|server| server.arguments().len() >= 2) && !usage.is_serverless();
    let (mut parked, mut holders) = (None, Vec::new());
    for site in usage.served_uses(&usage.sdk.roles.question) {
        let Some(call) = site.call() else { continue };
        let &[context, _] = &call.arguments()[..] else { continue };
        let leading = Leading::of(usage, site, call);
        let is_in_tool = runs_in_a_tool(usage, context, MAX_HOPS);
        let holder =
            if is_in_tool { None } else { site.field("operand").and_then(|session| Holder::of(usage, session)) };
        if usage.knows_both_eras(site) || (leading.is_none() && !(can_park && (is_in_tool || holder.is_some()))) {
            continue;
        }
        let Some(fix) = usage.question_finding(site).and_then(|finding| cx.draft.try_fix(finding)) else { continue };
        cx.resolve(site);
        let (Some(receiver), Some(name)) = (site.field("operand"), site.last_name()) else { continue };
        let mut edits = match leading {
            Some(leading) => leading.edits(site, context, compat.function("Ask", site, cx)),
            None => {
                parked = Some(fix);
                let function = compat.function(name.text(), site, cx);
                vec![site.replace(function), Edit::insert(context.end(), format!(", {}", receiver.text()))]
            }
        };
        if let Some(holder) = holder {
            edits.push(holder.within(context));
            if !holders.contains(&holder.field) {
                holders.push(holder.field);
                holder.keep_call(fix, compat, cx);
                cx.draft.note(HELD_SESSION);
            }
        }
        cx.edit(site.source, edits.into_iter().map(|edit| edit.fixing(fix)));
    }
    if let Some(fix) = parked {
        add_middleware(usage, &servers, fix, compat, cx);
        cx.draft.note(PARKING);
    }
}

/// Whether this context always comes from a tool's handler, which waits for the code that has it.
fn runs_in_a_tool<'p>(usage: &Usage<'p>, context: Node<'p>, hops: usize) -> bool {
    if hops == 0 || context.ancestors().any(|node| node.is("go_statement")) {
        return false;
    }
    let origin = context.origin();
    // `context.WithTimeout(ctx, …)` and its kind keep the values of the context that they are given.
    if origin.is("call_expression") {
        return origin.arguments().first().is_some_and(|parent| runs_in_a_tool(usage, *parent, hops - 1));
    }
    let Some(parameter) = origin.declaration().filter(|name| name.inside("parameter_declaration").is_some()) else {
        return false;
    };
    let Some(function) = parameter.function() else { return false };
    if tool_request(usage, function).is_some() || context.ancestors().any(|outer| follows_call_check(usage, outer)) {
        return true;
    }
    let position = function.parameter_names().iter().position(|name| *name == parameter);
    let passes_it_on = |mention: Node<'p>| {
        let passed = mention.call().and_then(|call| call.arguments().get(position?).copied());
        passed.is_some_and(|passed| runs_in_a_tool(usage, passed, hops - 1))
    };
    let mentions = function.function_mentions();
    !mentions.is_empty() && mentions.into_iter().all(passes_it_on)
}

/// Whether this is a question to `req.Session`, where middleware has asserted that `req` is a tool call.
fn follows_call_check<'p>(usage: &Usage<'p>, code: Node<'p>) -> bool {
    let session = code.field("function").and_then(|question| question.field("operand"));
    session.is_some_and(|session| is_session_of_a_call(usage, session))
}

/// Puts the middleware that parks calls around all of the project's own.
fn add_middleware<'p>(
    usage: &Usage<'p>,
    servers: &[Node<'p>],
    fix: FixId,
    compat: &mut CompatPackage<'p>,
    cx: &mut Context<'p>,
) {
    for &server in servers {
        let function = compat.function("WithQuestions", server, cx);
        let edits = if usage.sdk.is(&GO_SDK) {
            Edit::wrap(server.range(), format!("{function}("), ")").into()
        } else {
            first_option(usage, server, &format!("{function}()"), cx)
        };
        cx.edit(server.source, edits.into_iter().map(|edit| edit.fixing(fix)));
    }
    // In go-sdk the middleware that is added last is the outermost.
    for added in usage.served_uses(&["mcp.Server.AddReceivingMiddleware"]) {
        let Some((statement, server)) =
            added.call().and_then(|call| call.inside("expression_statement")).zip(added.field("operand"))
        else {
            continue;
        };
        let next = statement.parent().and_then(|list| list.children().find(|other| other.start() >= statement.end()));
        if next.is_some_and(|next| next.text().starts_with(added.text())) {
            continue;
        }
        let middleware = compat.function("Questions", added, cx);
        let again = format!("\n{}{}.AddReceivingMiddleware({middleware})", statement.indentation(), server.text());
        cx.edit(added.source, [Edit::insert(lines::line_end(added.source.text, statement.end()), again).fixing(fix)]);
    }
}

/// Passes `option` to `NewMCPServer(name, version, …)` before the others.
fn first_option<'p>(usage: &Usage<'p>, server: Node<'p>, option: &str, cx: &mut Context<'p>) -> Vec<Edit> {
    let arguments = server.arguments();
    let Some(&first) = arguments.get(2) else { return vec![Edit::insert(arguments[1].end(), format!(", {option}"))] };
    if let Some(list) = first.of_kind("variadic_argument").and_then(Node::first) {
        let package = cx.qualifier(server, &usage.sdk.import_path("server")).unwrap_or_default();
        return Edit::wrap(list.range(), format!("append([]{package}ServerOption{{{option}}}, "), "...)").into();
    }
    let separator = first.separator();
    vec![Edit::insert(first.start(), format!("{option}{separator}"))]
}

//! Chooses how the work that waited for the handshake runs for a client that sends none.

use super::hooks::{self, Hook, Work};
use super::questions::Question;
use super::{Need, serving};
use crate::finding::shared_rules::{INITIALIZE_HANDSHAKE_REMOVED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY};
use crate::lang::typescript::Node;
use crate::patch::typescript::compat::Helper;
use crate::patch::typescript::compat::clients::{RUN_HANDSHAKE, RUN_HOOK, RUN_HOOK_ONCE, TRACK_ROOTS};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::callbacks::Keyed;

const RUNS_FIRST: &str = "New clients send no handshake, so this now runs before their first request.";
const RUNS_ONCE: &str = "New clients send no handshake, so over HTTP this now runs when one sends `server/discover`.";
const ROOTS: &str = "A new client is now asked for its roots at the start of each call, and this answers with them.";

/// What one helper serves: the hooks, and perhaps the requests for roots. Empty if it cannot serve them all.
pub(super) fn needs<'a>(
    cx: &Context<'a>,
    hooks: &[Hook<'a>],
    handlers: &[Keyed<'a>],
    questions: &[Question<'a>],
) -> Vec<Need<'a>> {
    let mut handshake: Vec<_> = hooks::handshake_handlers(handlers).collect();
    handshake.retain(|keyed| keyed.call.argument(1).is_some_and(|own| hooks::work_of(cx, own) != Work::Logs));
    let callbacks =
        hooks.iter().map(|hook| hook.callback).chain(handshake.iter().filter_map(|keyed| keyed.call.argument(1)));
    let functions: Vec<_> = callbacks.flat_map(|callback| cx.program.functions(callback)).collect();
    let is_in_hook = |asked: &Question<'a>| functions.iter().any(|function| asked.reach.functions.contains(function));
    let is_stdio_only = serving::is_stdio_only(cx);
    let greeting = |helper: &'static Helper, message| {
        let sites = hooks.iter().map(|hook| hook.access).collect();
        Need { helper, rule: &INITIALIZE_HANDSHAKE_REMOVED, message, sites }
    };

    let roots: Vec<_> = questions.iter().filter(|asked| asked.can_take_tracked_roots).collect();
    let asks_more = questions.iter().any(|asked| !asked.can_take_tracked_roots && is_in_hook(asked));
    if is_stdio_only && handshake.is_empty() && !asks_more && roots.iter().any(|asked| !asked.is_awaited) {
        let sites = roots.iter().map(|asked| asked.call.callee).collect();
        let listing = Need { helper: &TRACK_ROOTS, rule: &REQUEST_SCOPED_SERVER_REQUESTS_ONLY, message: ROOTS, sites };
        return [listing, greeting(&TRACK_ROOTS, RUNS_FIRST)]
            .into_iter()
            .filter(|need| !need.sites.is_empty())
            .collect();
    }
    if questions.iter().any(is_in_hook) {
        return Vec::new();
    }
    if is_stdio_only && !handshake.is_empty() && handshake.iter().all(|keyed| can_be_replayed(cx, keyed)) {
        let mut need = greeting(&RUN_HANDSHAKE, RUNS_FIRST);
        need.sites.extend(handshake.iter().map(|keyed| keyed.call.callee));
        return vec![need];
    }
    // Over HTTP a server lasts for one request, so a hook that stores values has to run for each of them.
    match hooks.iter().map(|hook| hook.work).max() {
        None | Some(Work::Logs) => Vec::new(),
        Some(_) if is_stdio_only => vec![greeting(&RUN_HOOK, RUNS_FIRST)],
        Some(Work::Reports) => vec![greeting(&RUN_HOOK_ONCE, RUNS_ONCE)],
        Some(Work::Notes) => vec![greeting(&RUN_HOOK, RUNS_FIRST)],
        Some(Work::Other) => Vec::new(),
    }
}

/// Names the analytics that a hook which has to run for each HTTP request now sends that often.
pub(super) fn report_repeats<'a>(cx: &mut Context<'a>, hooks: &[Hook<'a>]) {
    if serving::is_stdio_only(cx) || !hooks.iter().any(|hook| hook.work == Work::Notes) {
        return;
    }
    let reports: Vec<_> = hooks.iter().filter_map(|hook| hooks::first_report(cx, hook.callback)).collect();
    for report in reports {
        let message =
            "This was recorded once for each session. Over HTTP it is now recorded for each request of a new client.";
        cx.warn(&INITIALIZE_HANDSHAKE_REMOVED, report, message);
    }
}

/// Whether a handler can be given a made-up request, and have its result dropped. One that hands on to the SDK's own
/// would tie the server to an old revision, and one that throws may be refusing every revision that it does not know.
fn can_be_replayed<'a>(cx: &Context<'a>, keyed: &Keyed<'a>) -> bool {
    let functions = keyed.call.argument(1).map(|callback| cx.program.functions(callback)).unwrap_or_default();
    let [function] = functions[..] else { return false };
    let is_refusal =
        |step: Node<'a>| step.is("throw_statement") && !step.ancestors().any(|outer| outer.is("catch_clause"));
    let text = keyed.call.node.file().text();
    let hands_on =
        ["_oninitialize", "_requestHandlers", "_notificationHandlers"].iter().any(|name| text.contains(name));
    !hands_on && !function.text().contains("instructions") && !function.descendants().any(is_refusal)
}

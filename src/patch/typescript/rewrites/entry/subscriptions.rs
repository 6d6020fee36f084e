//! New clients get notifications only through `subscriptions/listen`, and never send `resources/subscribe`.
//!
//! ```diff
//! -setRequestHandler(SubscribeRequestSchema, watch)
//! +setRequestHandler("resources/subscribe", onSubscribe(watch))
//! ```

use super::announcements::{Published, SENDERS, UPDATE, notifications};
use super::connection::{Connection, Kind, Transport};
use crate::finding::shared_rules::LIST_CHANGED_DELIVERED;
use crate::lang::typescript::{Call, Node};
use crate::patch::model::rules::SDK_DEFAULT_CHANGED;
use crate::patch::typescript::compat::entry::{ON_SUBSCRIBE, ON_UNSUBSCRIBE, RELAY_SUBSCRIPTIONS};
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::callbacks::Keyed;
use crate::patch::typescript::rewrites::clients::serving;

const SUBSCRIBE: &str = "resources/subscribe";
const UNSUBSCRIBE: &str = "resources/unsubscribe";
const UNREACHED: &str = "New clients subscribe through `subscriptions/listen`, so this handler never runs for them.";

/// Runs the subscription handlers for new clients too, or reports them. Returns whether the transports were wrapped.
pub(super) fn relay<'a>(
    cx: &mut Context<'a>,
    handlers: &[Keyed<'a>],
    transports: &[Transport<'a>],
    connections: &[&Connection<'a>],
    published: &Published<'a>,
) -> bool {
    let is_pending = |keyed: &&Keyed<'a>| {
        [SUBSCRIBE, UNSUBSCRIBE].contains(&keyed.method.as_str())
            && is_product(keyed.call.node.file())
            && !keyed.call.argument(1).is_some_and(|callback| is_relayed(cx, callback))
    };
    let handlers: Vec<_> = handlers.iter().filter(is_pending).collect();
    let subscribers =
        || handlers.iter().filter(|handler| handler.method == SUBSCRIBE).map(|handler| handler.call.callee);
    let Some(first) = subscribers().next() else { return false };
    if notifications(cx, UPDATE).is_empty() && !cx.program.mentions(&["notifications/resources/updated"]) {
        subscribers().for_each(|at| cx.warn(&LIST_CHANGED_DELIVERED, at, UNREACHED));
        return false;
    }
    // On stdio one server lasts as long as its client listens. The relay has no context to give a handler.
    let takes_only_the_request = |keyed: &&Keyed<'a>| {
        let functions = keyed.call.argument(1).map(|node| cx.program.functions(node)).unwrap_or_default();
        !functions.is_empty() && functions.iter().all(|function| function.parameters().len() < 2)
    };
    let stdio: Vec<_> = connections.iter().filter(|connection| connection.kinds().contains(&Kind::Stdio)).collect();
    if published.replaces_subscribing && !transports.iter().any(|transport| transport.kind == Kind::Stdio) {
        return false;
    }
    let has_http = transports.iter().any(|transport| transport.kind.is_streamable()) || serving::extends_sse(cx);
    let can_relay = !cx.options.sdk_only
        && !stdio.is_empty()
        && stdio.iter().all(|connection| connection.kinds().len() == 1)
        && (!has_http || published.replaces_subscribing)
        && handlers.iter().all(takes_only_the_request);
    if !can_relay {
        let message = format!("{UNREACHED} Send every update; the SDK delivers it to those who listen.");
        subscribers().for_each(|at| cx.partial(&LIST_CHANGED_DELIVERED, at, &message));
        return false;
    }
    let message = "This handler ran only for old clients; `subscriptions/listen` now runs it too.";
    for at in subscribers().skip(1) {
        cx.fix(&LIST_CHANGED_DELIVERED, at, message, |_| {});
    }
    cx.fix(&LIST_CHANGED_DELIVERED, first, message, |cx| {
        for (keyed, callback) in handlers.iter().filter_map(|keyed| Some((keyed, keyed.call.argument(1)?))) {
            cx.adapt(callback, if keyed.method == SUBSCRIBE { &ON_SUBSCRIBE } else { &ON_UNSUBSCRIBE });
        }
        stdio.into_iter().for_each(|connection| cx.adapt(connection.argument, &RELAY_SUBSCRIPTIONS));
    });
    true
}

/// Whether an earlier run has passed this callback through the helper, perhaps inside another one.
pub(super) fn is_relayed<'a>(cx: &Context<'a>, callback: Node<'a>) -> bool {
    let mut wrappers = std::iter::successors(callback.call(), |call| call.argument(0)?.call());
    wrappers.any(|call| {
        let is_helper = |node: &Node<'a>| {
            !is_product(node.file())
                && [ON_SUBSCRIBE.name, ON_UNSUBSCRIBE.name].contains(&node.key().unwrap_or_default())
        };
        cx.program.functions(call.callee).iter().any(is_helper)
    })
}

/// Names the notifications that no listener hears over HTTP.
pub(super) fn report_unheard<'a>(cx: &mut Context<'a>, published: &Published<'a>) {
    let mut sites: Vec<_> =
        SENDERS.iter().flat_map(|(name, _)| notifications(cx, name)).map(|call| call.callee).collect();
    sites.retain(|site| !published.sites.contains(site));
    sites.sort();
    sites.dedup_by_key(|site| site.file());
    for site in sites {
        let message =
            "Over HTTP this notification reaches only old clients. New ones see the change when they next ask.";
        cx.warn(&LIST_CHANGED_DELIVERED, site, message);
    }
}

/// A stream for `subscriptions/listen` stays open, which a serverless host bills for and cuts off.
pub(super) fn report_idle_streams<'a>(cx: &mut Context<'a>) {
    if !serving::is_serverless(cx) {
        return;
    }
    let mut servers = ["McpServer", "Server"].into_iter().flat_map(|class| cx.constructions(class));
    let may_announce = |call: &Call<'a>| {
        let is_turned_off =
            call.node.descendants().any(|node| node.property("listChanged").is_some_and(|value| value.is("false")));
        (cx.holds(call.node, "McpServer") || call.node.text().contains("listChanged")) && !is_turned_off
    };
    let Some(server) = servers.find(|call| is_product(call.node.file()) && may_announce(call)) else { return };
    let message = "New clients may hold a `subscriptions/listen` stream open to this server, which seems to run on a serverless host.";
    let finding = cx.finding(&SDK_DEFAULT_CHANGED, server.callee, message);
    cx.draft.warn(
        finding
            .remediation("Declare `listChanged: false` for each of its capabilities, so that they have no reason to."),
    );
}

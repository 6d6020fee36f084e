//! Keeps a go-sdk client on the revision that it spoke, where it uses something that 2026-07-28 removed.
//!
//! `client.Connect(ctx, transport, nil)` becomes `client.Connect(ctx, transport, &mcp.ClientSessionOptions{…})`.

use crate::lang::go::Node;
use crate::patch::go::context::{Context, finding};
use crate::patch::go::usage::Usage;
use crate::patch::model::Options;
use crate::patch::model::rules::OWN_CLIENT_CHANGED;

const LAST_OLD_REVISION: &str = "2025-11-25";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, options: &Options, cx: &mut Context<'p>) {
    let connections: Vec<Node<'p>> = usage.uses("mcp.Client.Connect").into_iter().filter_map(Node::call).collect();
    for site in usage.sdk.roles.old_client_feature.iter().flat_map(|api| usage.uses(api)) {
        let name = site.last_name().map_or("", Node::text);
        let message = format!("The client now negotiates 2026-07-28 where it can, and `{name}` then fails.");
        let Some(unset) = unset_options(site, &connections).filter(|_| !options.native) else {
            let remedy = format!(
                "Pass `ProtocolVersion: \"{LAST_OLD_REVISION}\"` in the options of `Connect`, or stop using this."
            );
            let finding = finding(&OWN_CLIENT_CHANGED, site, message).remediation(remedy);
            if site.source.is_test() {
                cx.draft.warn(finding)
            } else {
                cx.draft.partial(finding)
            }
            continue;
        };
        let fix = cx.fix(&OWN_CLIENT_CHANGED, site, message, []);
        for options in unset {
            let mcp = cx.qualifier(options, &usage.sdk.import_path("mcp")).unwrap_or_default();
            let pinned = format!("&{mcp}ClientSessionOptions{{ProtocolVersion: \"{LAST_OLD_REVISION}\"}}");
            cx.edit(options.source, [options.replace(pinned).fixing(fix)]);
        }
    }
}

/// The `nil` options of each connection that `site` may be about. `None` if there is none, or one has options.
fn unset_options<'p>(site: Node<'p>, connections: &[Node<'p>]) -> Option<Vec<Node<'p>>> {
    let session = site.field("operand").map(Node::origin);
    let may_concern = |call: &&Node<'p>| match session {
        Some(session) if connections.contains(&session) => **call == session,
        _ if site.source.is_test() => call.source.is_test() && call.source.package == site.source.package,
        _ => !call.source.is_test(),
    };
    let unset = |call: &Node<'p>| call.arguments().get(2)?.of_kind("nil");
    let all: Vec<Node<'p>> = connections.iter().filter(may_concern).map(unset).collect::<Option<_>>()?;
    (!all.is_empty()).then_some(all)
}

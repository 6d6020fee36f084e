//! Change notifications. A new client gets them only through `subscriptions/listen`, so each is also published there.
//!
//! ```text
//! await ctx.session.send_tool_list_changed()   ->   await ctx.session.send_tool_list_changed()
//!                                                   await ctx.notify_tools_changed()
//! ```

use crate::edit::{Edit, lines};
use crate::finding::shared_rules::LIST_CHANGED_DELIVERED;
use crate::lang::python::{Call, Node};
use crate::manifest::python::Version;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

/// The method that sends a notification, the one that publishes it, and its event.
const CHANGES: &[(&str, &str, &str)] = &[
    ("send_tool_list_changed", "notify_tools_changed", "ToolsListChanged"),
    ("send_prompt_list_changed", "notify_prompts_changed", "PromptsListChanged"),
    ("send_resource_list_changed", "notify_resources_changed", "ResourcesListChanged"),
    ("send_resource_updated", "notify_resource_updated", "ResourceUpdated"),
];

/// The earliest release of `fastmcp` that is known to have these methods.
const FASTMCP_PUBLISHES: Version = Version([4, 2, 6]);

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    // A server that keeps its own subscribers decides who is told, and publishing would tell anyone who listens.
    let keeps_subscribers = scan.methods(&["subscribe_resource"]).iter().any(|(_, kind)| *kind != Kind::ClientSession);
    let mut servers = scan.constructions(Sdk::Mcp, "Server");
    servers.retain(|server| !scan.in_test(server.code));
    let mut has_bus = false;
    for &(sender, publisher, event) in CHANGES {
        for (call, _) in scan.methods(&[sender]).into_iter().filter(|(call, _)| !scan.in_test(call.code)) {
            let Some(statement) = call.code.outer().inside("expression_statement").filter(|found| found.starts_line())
            else {
                continue;
            };
            let uri = call.argument(0, "uri");
            if uri.is_some_and(|uri| keeps_subscribers || !can_repeat(uri)) || call.code.outer() == call.code {
                continue;
            }
            let message = format!("`{sender}` reaches old clients only.");
            let finding = finding(&LIST_CHANGED_DELIVERED, call.function, message);
            if !cx.draft.may_fix(&finding) {
                continue;
            }
            let uri = uri.map_or("", Node::text);
            let holder = holder(scan, &call);
            let code = match (holder.map(|holder| (holder.text(), scan.kind(holder))), &servers[..]) {
                (Some((ctx, Kind::Context(Sdk::Mcp))), _) => format!("await {ctx}.{publisher}({uri})"),
                (Some((ctx, Kind::Context(Sdk::Fastmcp))), _) => {
                    cx.floors.insert(Sdk::Fastmcp, FASTMCP_PUBLISHES);
                    format!("await {ctx}.fastmcp.{publisher}({uri})")
                }
                (Some((_, Kind::Lowlevel)), [server])
                    if server.code.file() == call.code.file() && server.splat().is_none() =>
                {
                    has_bus = true;
                    let argument = if uri.is_empty() { String::new() } else { format!("uri=str({uri})") };
                    let publish =
                        cx.spell(statement, &format!("<compat.change_bus>.publish(<mcp.server.subscriptions.{event}>"));
                    format!("await {publish}({argument}))")
                }
                _ => continue,
            };
            let line = crate::lang::python::wrap(&format!("{}{code}", statement.indentation()), cx.style.width);
            let edit = Edit::insert(lines::line_end(statement.source.text, statement.end()), format!("\n{line}"));
            cx.draft.fix_optionally(finding, [edit]);
            cx.settled.insert(call.function);
        }
    }
    if let ([server], true) = (&servers[..], has_bus) {
        let argument = cx.spell(
            server.code,
            "on_subscriptions_listen=<mcp.server.subscriptions.ListenHandler>(<compat.change_bus>)",
        );
        cx.edit(server.code, [server.append(&[argument])]);
    }
}

/// Whether an expression can be evaluated once more, on one line.
fn can_repeat(code: Node) -> bool {
    let has_effect = |part: Node| Call::new(part).is_some_and(|call| !matches!(call.function.name(), "AnyUrl" | "str"));
    !code.text().contains('\n') && !code.descendants().any(has_effect)
}

/// The context or the server whose current session is told. A session that was stored may be anyone's.
fn holder<'a>(scan: &Scan<'a>, call: &Call<'a>) -> Option<Node<'a>> {
    let mut holder = call.function.object()?;
    while holder.is("attribute") && matches!(holder.name(), "session" | "request_context") {
        holder = holder.object()?;
    }
    (!holder.is("call") && scan.kind(holder) != Kind::ServerSession).then_some(holder)
}

//! Requests and notifications that a server sends to its client.

use crate::finding::shared_rules::{
    INCLUDECONTEXT_VALUES_DEPRECATED, LIST_CHANGED_DELIVERED, LOGGING_DEPRECATED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
};
use crate::lang::python::{Call, Node};
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::{Kind, LOG_METHODS, Scan};
use crate::patch::python::sdk::Sdk;

const REQUESTS: &[&str] = &[
    "elicit",
    "elicit_form",
    "elicit_url",
    "create_message",
    "sample",
    "sample_step",
    "list_roots",
    "send_ping",
    "send_request",
];
const NOTIFICATIONS: &[&str] =
    &["send_resource_updated", "send_resource_list_changed", "send_tool_list_changed", "send_prompt_list_changed"];

const PUBLISHERS: &[&str] =
    &["notify_resource_updated", "notify_resources_changed", "notify_tools_changed", "notify_prompts_changed"];

pub(super) fn check<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let to_client = |names: &[&str]| {
        let is_server_side = |(call, kind): &(Call, Kind)| match Scan::likely(call.function, *kind) {
            Kind::Unknown => call.function.name() == "elicit" && call.function.text().starts_with("ctx."),
            kind => matches!(kind, Kind::ServerSession | Kind::Context(_)),
        };
        scan.methods(names).into_iter().filter(is_server_side).map(|(call, _)| call).collect::<Vec<_>>()
    };
    for call in to_client(REQUESTS).into_iter().chain(scan.calls(Sdk::Mcp, &["elicit_with_validation"])) {
        let name = call.function.name();
        let why = format!("`{name}` sends a request to the client, which fails when that is a new one.");
        cx.partial(&REQUEST_SCOPED_SERVER_REQUESTS_ONLY, call.function, why);
        let included = call.keyword_value("include_context").and_then(|value| scan.project.constant(value).string());
        if let Some(value) = included.filter(|value| value.text() != "none") {
            let why = format!("`include_context` is \"{}\".", value.text());
            cx.draft.report(finding(&INCLUDECONTEXT_VALUES_DEPRECATED, value, why));
        }
    }
    // A server that also publishes to listeners has done its part.
    let publishes = scan.uses(Sdk::Mcp, &["ListenHandler"]).next().is_some()
        || scan.methods(PUBLISHERS).iter().any(|(_, kind)| matches!(kind, Kind::Context(_) | Kind::App(_)));
    for call in to_client(NOTIFICATIONS).iter().filter(|_| !publishes) {
        let why = format!("`{}` reaches old clients only.", call.function.name());
        cx.partial(&LIST_CHANGED_DELIVERED, call.function, why);
    }

    let handlers = scan
        .methods(&["set_logging_level"])
        .into_iter()
        .filter(|(_, kind)| matches!(kind, Kind::Lowlevel | Kind::Inner(_)));
    let logs =
        to_client(&[LOG_METHODS, &["send_log_message"]].concat()).into_iter().chain(handlers.map(|(call, _)| call));
    let mut logs: Vec<Node> = logs.map(|call| call.function).collect();
    logs.sort_by_key(|code| (code.file(), code.start()));
    for in_file in logs.chunk_by(|a, b| a.file() == b.file()) {
        let more = match in_file.len() - 1 {
            0 => String::new(),
            1 => ", as does one more call in this file".to_owned(),
            count => format!(", as do {count} more calls in this file"),
        };
        let why = format!("`{}` uses protocol logging{more}.", in_file[0].name());
        cx.draft.report(finding(&LOGGING_DEPRECATED, in_file[0], why));
    }
}

//! Requests and notifications that a server sends to its client.

use crate::finding::shared_rules::{
    INCLUDECONTEXT_VALUES_DEPRECATED, LIST_CHANGED_DELIVERED, LOGGING_DEPRECATED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
};
use crate::lang::python::{Call, Node};
use crate::patch::model::rules::SAFEGUARD_OPENS;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::{Kind, LOG_METHODS, Scan};
use crate::patch::python::sdk::Sdk;

const NOTIFICATIONS: &[&str] =
    &["send_resource_updated", "send_resource_list_changed", "send_tool_list_changed", "send_prompt_list_changed"];

const PUBLISHERS: &[&str] =
    &["notify_resource_updated", "notify_resources_changed", "notify_tools_changed", "notify_prompts_changed"];

pub(super) fn check<'a>(scan: &Scan<'a>, is_moving: bool, cx: &mut Context<'a>) {
    requests(scan, is_moving, cx);
    notifications(scan, cx);
    logs(scan, cx);
}

fn requests<'a>(scan: &Scan<'a>, is_moving: bool, cx: &mut Context<'a>) {
    let parks_handlers =
        scan.modules.iter().any(|module| module.variables(|word| word == "ask_by_retry").next().is_some());
    for call in scan.requests_to_client() {
        let is_answered = cx.settled.contains(&call.function) || (parks_handlers && scan.can_ask_by_retry(&call));
        let why =
            format!("`{}` sends a request to the client, which fails when that is a new one.", call.function.name());
        if !is_answered && is_moving && is_skipped_on_failure(&call) {
            let why = format!("{why} The code then goes on without the answer.");
            cx.hold_for(&SAFEGUARD_OPENS, call.function, why, "Return or raise where the question fails.");
        } else if !is_answered {
            cx.partial(&REQUEST_SCOPED_SERVER_REQUESTS_ONLY, call.function, why);
        }
        let included = call.keyword_value("include_context").and_then(|value| scan.project.constant(value).string());
        if let Some(value) = included.filter(|value| value.text() != "none") {
            let why = format!("`include_context` is \"{}\".", value.text());
            cx.draft.report(finding(&INCLUDECONTEXT_VALUES_DEPRECATED, value, why));
        }
    }
}

/// Whether a confirmation stands in a `try` that carries on when it fails.
fn is_skipped_on_failure(question: &Call) -> bool {
    let stops = |code: Node| {
        code.is("raise_statement")
            || (code.is("return_statement") && !code.first().is_some_and(|value| value.is("true")))
    };
    let carries_on = |attempt: Node| {
        attempt.catches(&["Exception", "McpError", "ToolError"])
            && attempt.children().any(|clause| clause.is("except_clause") && !clause.descendants().any(stops))
    };
    let attempt = question
        .code
        .ancestors()
        .take_while(|outer| !outer.is("function_definition"))
        .find(|outer| outer.is("try_statement"));
    question.function.name().starts_with("elicit") && attempt.is_some_and(carries_on)
}

fn notifications<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    // A function that also publishes to listeners has done its part.
    let has_bus = scan.uses(Sdk::Mcp, &["ListenHandler"]).next().is_some();
    let publishes =
        |call: Call| PUBLISHERS.contains(&call.function.name()) || (has_bus && call.function.name() == "publish");
    for call in scan.calls_to_client(NOTIFICATIONS) {
        let function = call.code.enclosing("function_definition").unwrap_or(call.code);
        if !function.descendants().filter_map(Call::new).any(publishes) && !cx.settled.contains(&call.function) {
            cx.partial(
                &LIST_CHANGED_DELIVERED,
                call.function,
                format!("`{}` reaches old clients only.", call.function.name()),
            );
        }
    }
}

/// One finding for each file is enough.
fn logs<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let handlers = scan
        .methods(&["set_logging_level"])
        .into_iter()
        .filter(|(_, kind)| matches!(kind, Kind::Lowlevel | Kind::Inner(_)));
    let logs = scan
        .calls_to_client(&[LOG_METHODS, &["send_log_message"]].concat())
        .into_iter()
        .chain(handlers.map(|(call, _)| call));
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

//! Finds the questions to the client: elicitation, sampling and roots.

use super::hooks::{is_pure, name_of};
use super::reach::{REGISTRATIONS, Reach};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::callbacks::Keyed;
use crate::patch::typescript::rewrites::flow::{Flow, uses_of};

/// Each method of the protocol, with the SDK's methods that send it.
const QUESTIONS: [(&str, &[&str]); 3] = [
    ("elicitation/create", &["elicitInput"]),
    ("sampling/createMessage", &["createMessage", "requestSampling"]),
    ("roots/list", &["listRoots"]),
];

pub(crate) struct Question<'a> {
    pub(super) call: Call<'a>,
    pub(super) reach: Reach<'a>,
    /// Whether a tool, a prompt or a resource waits for its answer.
    pub(super) is_awaited: bool,
    /// Whether it lists roots through the server itself, and only once a client is there.
    pub(super) can_take_tracked_roots: bool,
}

pub(super) fn find<'a>(cx: &Context<'a>, handlers: &[Keyed<'a>], flow: &Flow<'a>) -> Vec<Question<'a>> {
    let mut found = Vec::new();
    for (method, names) in QUESTIONS {
        let calls = names.iter().flat_map(|name| cx.server_calls(name)).chain(written_requests(cx, method, flow));
        for call in calls.filter(|call| is_product(call.node.file())) {
            let reach = Reach::of(cx, call.node, handlers);
            let is_awaited = !reach.is_outside && !opens_a_page(cx, &call) && reach.is_accounted_for(cx, handlers);
            let is_on_server = matches!(name_of(&call), "listRoots" | "request");
            let can_take_tracked_roots = method == "roots/list" && is_on_server && !reach.is_at_start;
            found.push(Question { call, reach, is_awaited, can_take_tracked_roots });
        }
    }
    found
}

/// An elicitation by URL ends with a notification, which new clients do not have.
fn opens_a_page<'a>(cx: &Context<'a>, call: &Call<'a>) -> bool {
    let Some(argument) = call.argument(0) else { return false };
    let mut params = cx.program.values(argument);
    params.extend(cx.program.members(&params, "params"));
    let is_url = |mode: &Value<'a>| matches!(mode, Value::Literal(literal) if literal.string() == Some("url"));
    cx.program.members(&params, "mode").iter().any(is_url)
}

/// Whether the handler can run again up to this question, with nothing happening twice.
pub(super) fn comes_first<'a>(cx: &Context<'a>, question: &Call<'a>) -> bool {
    let Some(handler) = question.node.function() else { return false };
    let Some((registration, _)) = handler.passed() else { return false };
    let name = name_of(&registration);
    let is_the_sdks = REGISTRATIONS.contains(&name)
        && registration.method().is_some_and(|(server, _)| cx.is_server(server))
        && cx.program.functions(registration.callee).is_empty()
        && cx.program.accesses(name).iter().all(|access| access.assigned().is_none());
    let mut around = question.node.ancestors().take_while(|outer| *outer != handler);
    let is_repeated = around
        .any(|outer| matches!(outer.kind(), "for_statement" | "for_in_statement" | "while_statement" | "do_statement"));
    let has_effect = |step: Node<'a>| match step.call() {
        Some(call) => !is_pure(&call),
        None if step.is("await_expression") => !step.contains(question.node),
        None => {
            step.kind().ends_with("assignment_expression")
                || step.is("update_expression")
                || step.token("delete").is_some()
        }
    };
    let mut before = handler.descendants().take_while(|step| step.start() < question.node.end());
    let is_awaited = question.node.inside("await_expression").is_some();
    is_the_sdks && is_awaited && !is_repeated && !before.any(|step| step != question.node && has_effect(step))
}

/// Such as `server.request({ method: "roots/list" }, schema)`.
pub(crate) fn written_requests<'a>(cx: &Context<'a>, method: &str, flow: &Flow<'a>) -> Vec<Call<'a>> {
    // Far more code calls some `request()` or `send()` than names one of these methods.
    if !cx.program.mentions(&[&format!("\"{method}\""), &format!("'{method}'"), &format!("`{method}`")]) {
        return Vec::new();
    }
    let senders = flow.reads.iter().filter(|(_, name)| *name == "sendRequest").flat_map(|(read, _)| uses_of(*read));
    let calls = senders.filter_map(Node::called).chain(cx.server_calls("request")).chain(cx.server_calls("send"));
    let has_method = |request: Node<'a>| {
        let methods = cx.program.members(&cx.program.values(request), "method");
        matches!(methods.first(), Some(Value::Literal(literal)) if literal.string() == Some(method))
    };
    calls.filter(|call| call.argument(0).is_some_and(has_method)).collect()
}

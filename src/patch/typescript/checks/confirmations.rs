//! Finds confirmations that new clients would skip: code that goes ahead when the client cannot be asked.

use crate::lang::typescript::Node;
use crate::patch::model::rules::SAFEGUARD_OPENS;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::clients::Served;

pub(crate) fn report<'a>(cx: &mut Context<'a>, served: &Served<'a>) {
    let questions = cx.server_calls("elicitInput");
    if questions.is_empty() && !cx.program.mentions(&["elicitation/create"]) {
        return;
    }
    for call in cx.server_calls("getClientCapabilities") {
        let mut reads = call.node.function().unwrap_or(call.node.file().root()).descendants();
        let read = reads.find(|node| node.text() == "elicitation");
        let is_guard =
            read.is_some_and(|read| !guards_a_throw(read)) && !call.node.function().is_some_and(only_informs);
        if is_guard && !served.contains(&call.callee) {
            let message = "On stdio this is `undefined` for every new client, so one that can be asked would be taken for one that cannot.";
            cx.hold(&SAFEGUARD_OPENS, call.callee, message);
        }
    }
    for call in questions {
        let mut around = call.node.ancestors().take_while(|outer| !outer.is_function());
        let attempt = around.find(|outer| outer.role() == "body" && outer.inside("try_statement").is_some());
        let fallback = attempt.and_then(|body| body.parent()?.field("handler")?.field("body"));
        if !served.contains(&call.callee) && fallback.is_some_and(goes_ahead) {
            let message = "This throws for every new client, and the `catch` around it goes ahead without an answer.";
            cx.hold(&SAFEGUARD_OPENS, call.callee, message);
        }
    }
}

/// Whether this is read as in `if (!capabilities?.elicitation) throw …`.
fn guards_a_throw(read: Node<'_>) -> bool {
    let test = read
        .statement()
        .filter(|test| test.field("condition").is_some_and(|condition| condition.text().starts_with("(!")));
    let last = test
        .and_then(|test| test.field("consequence"))
        .map(|branch| branch.of_kind("statement_block").and_then(|block| block.children().last()).unwrap_or(branch));
    last.is_some_and(|statement| statement.is("throw_statement"))
}

/// Whether a `catch` block says yes, or lets the code after it run.
fn goes_ahead(block: Node<'_>) -> bool {
    let Some(last) = block.children().last() else { return true };
    match last.kind() {
        "throw_statement" => false,
        "return_statement" => {
            let is_yes = |node: Node<'_>| {
                node.string() == Some("accept")
                    || (node.is("true") && node.parent().and_then(Node::key) != Some("isError"))
            };
            last.descendants().any(is_yes)
        }
        _ => true,
    }
}

/// Whether the function asks without waiting, and gives its caller nothing on which to decide.
fn only_informs(function: Node<'_>) -> bool {
    let is_a_verdict = |node: Node<'_>| node.is("throw_statement") || node.is("await_expression");
    function.text().contains(".elicitInput(")
        && function.returned().is_empty()
        && !function.descendants().any(is_a_verdict)
}

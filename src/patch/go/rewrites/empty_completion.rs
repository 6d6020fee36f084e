//! go-sdk now writes into each result for a new client, so a handler that returns none takes the server down.
//!
//! `CompletionHandler: complete` becomes `CompletionHandler: orNoCompletions(complete)`. The handler itself stays as
//! its tests expect it.

use crate::edit::Edit;
use crate::lang::go::Node;
use crate::patch::go::compat::HelperFile;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_API_CHANGED;

const WRAPPER: &str = "orNoCompletions";

const HELPER: HelperFile = HelperFile {
    stem: "mcp_completions",
    template: include_str!("../compat/completions.go"),
    optional: &[],
    shared: &["completionFunc", WRAPPER],
};

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.predates(&GO_SDK, (1, 7)) || !usage.served_uses(&["mcp.CompleteResult"]).into_iter().any(may_be_nil) {
        return;
    }
    let mut uses = Vec::new();
    for handler in usage.served_uses(&["mcp.ServerOptions.CompletionHandler"]).into_iter().filter_map(Node::assigned) {
        let message = "With no result and no error, the SDK would panic on a new client's request.";
        cx.fix(&SDK_API_CHANGED, handler, message, Edit::wrap(handler.range(), format!("{WRAPPER}("), ")"));
        uses.push((handler, WRAPPER));
    }
    HELPER.add(&uses, cx);
}

/// Whether this type is the result of a function that has a `return nil, nil`.
fn may_be_nil(result: Node<'_>) -> bool {
    let is_its_result = |function: &Node<'_>| function.field("result").is_some_and(|list| list.contains(result));
    let returns_nothing = |code: Node<'_>| code.is("return_statement") && code.text() == "return nil, nil";
    result.function().filter(is_its_result).is_some_and(|function| function.descendants().any(returns_nothing))
}

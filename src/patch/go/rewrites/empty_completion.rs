//! go-sdk now writes into each result for a new client, so a handler that returns none takes the server down.
//!
//! ```diff
//! -return nil, nil
//! +return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{}}}, nil
//! ```

use crate::edit::Edit;
use crate::lang::go::Node;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_API_CHANGED;

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.predates(&GO_SDK, (1, 7)) {
        return;
    }
    for result in usage.served_uses(&["mcp.CompleteResult"]) {
        let is_its_result = |function: &Node<'p>| function.field("result").is_some_and(|list| list.contains(result));
        let Some(function) = result.function().filter(is_its_result) else { continue };
        let returns = function.descendants().filter(|code| code.is("return_statement"));
        for nothing in returns.filter(|code| code.function() == Some(function)).filter_map(first_of_two_nils) {
            let Some(mcp) = cx.qualifier(nothing, &usage.sdk.import_path("mcp")) else { continue };
            let empty =
                format!("&{mcp}CompleteResult{{Completion: {mcp}CompletionResultDetails{{Values: []string{{}}}}}}");
            let message = "With no result and no error, the SDK would panic on a new client's request.";
            cx.fix(&SDK_API_CHANGED, nothing, message, [Edit::replace(nothing.range(), empty)]);
        }
    }
}

fn first_of_two_nils(statement: Node<'_>) -> Option<Node<'_>> {
    let values: Vec<_> = statement.first()?.children().collect();
    (values.len() == 2 && values.iter().all(|value| value.is("nil"))).then(|| values[0])
}

//! Conversations that a model's API would refuse.

use std::collections::BTreeSet;

use super::rounds::requests_for;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "sampling-request-valid",
    title: "Sampling requests are well-formed",
    spec: "client/sampling#message-content-constraints",
    expected: "A sampling request has `messages` and `maxTokens`. Each tool use is answered by the next message, which \
        holds tool results and nothing else.",
    remediation: "Follow each message that uses tools with one user message that holds exactly their results.",
    details: "Model providers refuse a conversation that breaks this.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let requests = requests_for(seen, method::SAMPLE, "needs a call that samples in --calls FILE")?;
    let faults = requests.into_iter().filter_map(|(exchange, request)| {
        problem(&request["params"])
            .map(|p| Fault::new(format!("the sampling request of {} {p}", request_name(exchange))))
    });
    Ok(faults.collect())
}

fn problem(params: &Value) -> Option<&'static str> {
    if !params["messages"].is_array() || !params["maxTokens"].is_number() {
        return Some("lacks `messages` or `maxTokens`");
    }
    let unbalanced = "has tool uses and tool results that do not match";
    let mut awaited = BTreeSet::new();
    for content in elements(&params["messages"]).iter().map(|message| &message["content"]) {
        let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
        let ids = |kind: &str, field: &str| -> BTreeSet<_> {
            blocks.iter().filter(|block| block["type"] == kind).map(|block| block[field].as_str()).collect()
        };
        let answered = ids("tool_result", "toolUseId");
        if !answered.is_empty() && blocks.iter().any(|block| block["type"] != "tool_result") {
            return Some("mixes tool results with other content");
        }
        if answered != awaited {
            return Some(unbalanced);
        }
        awaited = ids("tool_use", "id");
    }
    (!awaited.is_empty()).then_some(unbalanced)
}

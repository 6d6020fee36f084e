//! Results and notifications that a validating client would throw away.

use crate::analyze::rules::prelude::*;
use crate::protocol::shapes;

static RULE: Rule = Rule {
    id: "wire-schema-valid",
    title: "Messages fit the protocol's schema",
    severity: Severity::Breaking,
    spec: "basic/index#schema",
    expected: "Each result and notification has the fields and types that the 2026-07-28 schema gives it.",
    remediation: "Correct the named field where the value is built. Leave an optional field out rather than sending null.",
    details: "The official clients validate what they receive, and one bad item fails a whole list. Fields that have a \
        rule of their own, such as `resultType`, are left to that rule.",
    ..Rule::BASE
};

/// Asking for nothing real would leave the shapes of prompts and completions unseen.
static PROMPT: Probe = Probe::reading("a listed prompt", |seen| {
    let takes_nothing = |prompt: &&Value| elements(&prompt["arguments"]).iter().all(|a| a["required"] != true);
    let prompt = seen.items_so_far(List::Prompts).find(takes_nothing);
    prompt
        .map(|prompt| Sent::modern(&Call::new(method::GET_PROMPT, json!({"name": prompt["name"]}))))
        .into_iter()
        .collect()
});

static COMPLETION: Probe = Probe::reading("the completion of a listed prompt's argument", |seen| {
    let prompt = seen.items_so_far(List::Prompts).find(|prompt| prompt["arguments"][0].is_object());
    let params = prompt.filter(|_| seen.declares("completions")).map(|prompt| {
        let argument = json!({"name": prompt["arguments"][0]["name"], "value": ""});
        json!({"ref": {"type": "ref/prompt", "name": prompt["name"]}, "argument": argument})
    });
    params.map(|params| Sent::modern(&Call::new(method::COMPLETE, params))).into_iter().collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&PROMPT, &COMPLETION], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = Vec::new();
    for (exchange, result) in seen.results().filter(|(_, result)| is_final(result)) {
        let problems = shapes::of_result(exchange.method()).into_iter().flat_map(|shape| shape.problems(result));
        faults.extend(problems.map(|p| Fault::new(format!("in the result of {}, {p}", request_name(exchange)))));
    }
    for (_, notification) in seen.messages(Kind::Notification) {
        let name = message::method(notification);
        let problems =
            shapes::of_notification(name).into_iter().flat_map(|shape| shape.problems(&notification["params"]));
        faults.extend(problems.map(|problem| Fault::new(format!("in `{name}`, {problem}"))));
    }
    Ok(faults)
}

fn is_final(result: &Value) -> bool {
    result.is_object() && result.get("resultType").is_none_or(|kind| kind == "complete")
}

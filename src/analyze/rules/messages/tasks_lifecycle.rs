//! A task, from its creation to its cancellation.

use crate::analyze::rules::prelude::*;
use crate::protocol::answers;

static RULE: Rule = Rule {
    id: "tasks-lifecycle",
    title: "A task can be read, updated and cancelled",
    sep: Some(2663),
    spec: "basic/versioning#extension-negotiation",
    expected: "A returned task can be read at once and has the fields that its status needs. `tasks/update` and \
        `tasks/cancel` are acknowledged.",
    remediation: "Store the task before returning it, and include `inputRequests`, `result` or `error` as its status demands.",
    details: "Each task that a given call returns is read once, answered if it asks for input, and cancelled if it has \
        not ended. It is not polled to its end.",
    ..Rule::BASE
};

static GET: Probe = Probe::calling("`tasks/get` of a new task", |seen| {
    created(seen).map(|task| seen.capable(&Call::new(method::GET_TASK, json!({"taskId": task["taskId"]})))).collect()
});

static UPDATE: Probe = Probe::calling("`tasks/update`", |seen| {
    let params = |task: &Value| json!({"taskId": task["taskId"], "inputResponses": answers::input_responses(task)});
    with_status(seen, &["input_required"])
        .map(|task| seen.capable(&Call::new(method::UPDATE_TASK, params(task))))
        .collect()
});

static CANCEL: Probe = Probe::calling("`tasks/cancel`", |seen| {
    let cancel = |task: &Value| Call::new(method::CANCEL_TASK, json!({"taskId": task["taskId"]}));
    with_status(seen, &["working", "input_required"]).map(|task| seen.capable(&cancel(task))).collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&GET, &UPDATE, &CANCEL], judge);

fn created(seen: &Evidence) -> impl Iterator<Item = &Value> {
    seen.results().map(|(_, result)| result).filter(|result| result["resultType"] == "task")
}

fn with_status<'a>(seen: &'a Evidence, statuses: &'a [&str]) -> impl Iterator<Item = &'a Value> {
    let read = seen.transcript.labelled(GET.label).filter_map(Exchange::result);
    read.filter(|task| statuses.iter().any(|status| task["status"] == *status))
}

fn judge(seen: &Evidence) -> Judgement {
    if !seen.declares_tasks() {
        return Err(Unjudged::NotApplicable("the tasks extension is not declared"));
    }
    seen.given()?;
    let reads = some(seen.answers(&GET)?, Unjudged::Skipped("needs a call that returns a task in --calls FILE"))?;
    let mut faults = unless_served(seen.all_answers(CHECK.probes)?);
    let lacking = reads.iter().filter_map(|read| missing_field(read.result()?));
    faults.extend(lacking.map(|field| Fault::new(format!("a task from `tasks/get` has no valid `{field}`"))));
    Ok(faults)
}

fn missing_field(task: &Value) -> Option<&'static str> {
    let payload = match task["status"].as_str() {
        Some("working" | "cancelled") => None,
        Some("input_required") => Some("inputRequests"),
        Some("completed") => Some("result"),
        Some("failed") => Some("error"),
        _ => return Some("status"),
    };
    let text = ["taskId", "createdAt", "lastUpdatedAt"].into_iter().find(|&field| !task[field].is_string());
    text.or(payload.filter(|&field| !task[field].is_object()))
}

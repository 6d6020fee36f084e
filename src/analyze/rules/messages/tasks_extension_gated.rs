//! Tasks for clients that did not ask for them.

use super::tasks_core_to_extension::about_no_task;
use crate::analyze::rules::input::rounds::WITHOUT_CAPABILITIES;
use crate::analyze::rules::prelude::*;
use crate::protocol::TASKS_EXTENSION;

static RULE: Rule = Rule {
    id: "tasks-extension-gated",
    title: "Tasks go only to clients that declare the extension",
    sep: Some(2663),
    spec: "basic/versioning#extension-negotiation",
    expected: "A client that does not declare the tasks extension gets error -32021 from `tasks/get`, and never a task. \
        An unknown task id gets -32602.",
    details: "A client without the extension cannot read a task, and so loses the result of its call.",
    ..SDK_RULE
};

static UNDECLARED: Probe = Probe::new("`tasks/get` from a client without the extension", |seen| {
    seen.declares_tasks().then(|| about_no_task(method::GET_TASK)).into_iter().collect()
});

static UNKNOWN_TASK: Probe = Probe::new("`tasks/get` of an unknown task", |seen| {
    let sent = about_no_task(method::GET_TASK).declaring(json!({"extensions": {TASKS_EXTENSION: {}}}));
    seen.declares_tasks().then_some(sent).into_iter().collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&UNDECLARED, &UNKNOWN_TASK, &WITHOUT_CAPABILITIES], judge);

fn judge(seen: &Evidence) -> Judgement {
    if !seen.declares_tasks() {
        return Err(Unjudged::NotApplicable("the tasks extension is not declared"));
    }
    let mut faults = unless_refused(seen.answers(&UNDECLARED)?, 400, &[code::MISSING_CAPABILITY]);
    let unknown = seen.answers(&UNKNOWN_TASK)?.into_iter();
    faults.extend(unknown.filter(|answer| answer.error_code() != Some(code::INVALID_PARAMS)).map(Fault::gave));
    let imposed = seen.results().filter(|(exchange, result)| {
        let declared = &exchange.sent.meta()[meta::CLIENT_CAPABILITIES]["extensions"];
        result["resultType"] == "task" && declared.get(TASKS_EXTENSION).is_none()
    });
    faults.extend(imposed.map(|(exchange, _)| {
        Fault::new(format!("{} gave a task to a client without the extension", request_name(exchange)))
    }));
    Ok(faults)
}

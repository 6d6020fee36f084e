//! The experimental tasks of 2025-11-25, offered to new clients.

use super::unknown_method_not_found::{UNKNOWN, still_served};
use crate::analyze::rules::prelude::*;

static LIST: Probe = Probe::new("`tasks/list`", |_| vec![Sent::modern(&Call::bare("tasks/list"))]);
static RESULT: Probe = Probe::new("`tasks/result`", |_| vec![about_no_task("tasks/result")]);

static GET: Probe = Probe::new("`tasks/get`, though the extension is not declared,", |seen| {
    let is_undeclared = seen.capabilities().is_object() && !seen.declares_tasks();
    is_undeclared.then(|| about_no_task(method::GET_TASK)).into_iter().collect()
});

pub(super) static CHECK: Check =
    Check::new(&shared_rules::TASKS_CORE_TO_EXTENSION, &[&UNKNOWN, &LIST, &RESULT, &GET], judge);

pub(super) fn about_no_task(method: &str) -> Sent {
    Sent::modern(&Call::new(method, json!({"taskId": INVENTED})))
}

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = still_served(seen, seen.all_answers(&[&LIST, &RESULT, &GET])?)?;
    if seen.declares("tasks") {
        faults.insert(0, Fault::new("`server/discover` declares the core `tasks` capability"));
    }
    Ok(faults)
}

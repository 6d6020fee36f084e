//! The standalone `fastmcp`: background tasks, which are now an extension that only new clients can use.
//!
//! A server with `@app.tool(task=True)` gains `app.add_extension(TasksExtension())`, without which it would not start.
//! Old clients lose their tasks, so the package is held until the user accepts that.

use crate::finding::shared_rules::TASKS_CORE_TO_EXTENSION;
use crate::patch::python::context::Context;
use crate::patch::python::rows::{self, Api};
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

const WHY: &str = "Background tasks are now an extension. An old client cannot use it, and waits for the result.";
const REMEDY: &str = "If that will do, pass `--accept tasks-core-to-extension`, which adds the extension.";

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let keywords = rows::sites(scan, Sdk::Fastmcp, &Api::parse("FastMCP.tool(task=)"), None);
    let (off, mut tasks): (Vec<_>, Vec<_>) =
        keywords.into_iter().partition(|it| it.field("value").is_some_and(|it| it.is("false") || it.is("none")));
    cx.settled.extend(off);
    tasks.retain(|task| !scan.in_test(*task));
    // A task can be required, or ask a question, and neither works as it did.
    let is_plain = scan.uses(Sdk::Fastmcp, &["TaskConfig"]).next().is_none() && scan.requests_to_client().is_empty();
    let Some(&[(_, server, statement)]) = scan.server_variables().as_deref() else { return };
    if tasks.is_empty() || !is_plain {
        return;
    }
    let extension = cx.spell(statement, "<fastmcp_tasks.TasksExtension>");
    let line = statement.with_next_line(&format!("{server}.add_extension({extension}())"));
    cx.fix(statement, "A server with background tasks now needs their extension.", [line]);
    cx.require(statement.file(), ("fastmcp-tasks", ">=4,<5"));
    for task in tasks {
        cx.hold_for(&TASKS_CORE_TO_EXTENSION, task, WHY, REMEDY);
        cx.settled.insert(task);
    }
}

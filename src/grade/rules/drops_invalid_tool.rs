//! A tool with an invalid header annotation is dropped, and only that tool.

use serde_json::Value;

use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;
use crate::grade::Scenario;
use crate::grade::offer::tools::{self, CONFIRM_TOOLS, Tool};
use crate::protocol::json;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-drops-invalid-tool",
        title: "Tools with an invalid `x-mcp-header` are dropped",
        sep: Some(2243),
        spec: "basic/transports/streamable-http#schema-extension",
        expected: "Such a tool is left out of the list, and the other tools stay usable.",
        remediation: "Check the annotations of each listed tool, and drop the offender with a warning.",
        details: "The scenario lists one decoy for each constraint. Calling or reporting a decoy fails. The check passes when the client reports its list, or calls every ordinary tool and no decoy.",
        ..MUST
    },
    http_only: true,
    exercise: "Run with `--scenario invalid-tools`, and call `confirm_tools`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let tool = tools::called(turn.request()?)?;
    turn.before.iter().find(|exchange| Scenario::InvalidTools.changed(exchange))?;
    if let Some(flaw) = tool.flaw {
        return wrong(format!("The client called `{}`, whose `x-mcp-header` {flaw}.", tool.name));
    }
    let names = turn.call_to(CONFIRM_TOOLS).map_or(&[][..], |arguments| json::elements(&arguments["names"]));
    if names.iter().any(|name| name == CONFIRM_TOOLS) {
        return reported(names);
    }
    let was_called = |tool: &Tool| {
        turn.before.iter().chain([turn.exchange]).any(|exchange| tools::is_call_to(&exchange.sent, &tool.name))
    };
    RIGHT.filter(|_| ordinary().all(was_called))
}

fn ordinary() -> impl Iterator<Item = &'static Tool> {
    tools::ALL.iter().filter(|tool| tool.scenario.is_none() && tool.page == 0)
}

fn reported(names: &[Value]) -> Option<Mark> {
    let is_shown = |tool: &&Tool| names.iter().any(|name| *name == *tool.name);
    let kept: Vec<_> = tools::ALL
        .iter()
        .filter(is_shown)
        .filter_map(|tool| Some(format!("`{}` ({})", tool.name, tool.flaw?)))
        .collect();
    if !kept.is_empty() {
        return wrong(format!("The client lists tools with an invalid `x-mcp-header`: {}.", kept.join(", ")));
    }
    match ordinary().find(|tool| !is_shown(tool)) {
        Some(tool) => wrong(format!("The client dropped `{}`, which is valid.", tool.name)),
        None => RIGHT,
    }
}

//! How much of a model's context the tool list takes.

use crate::analyze::rules::prelude::*;
use crate::protocol::schema::subschemas;

static RULE: Rule = Rule {
    id: "manifest-budget",
    title: "The tool list is small",
    spec: "server/tools#listing-tools",
    expected: "At most 100 tools and 100 kB of definitions, with arguments nested at most 5 deep.",
    remediation: "Split the server, merge similar tools, or trim descriptions and schemas.",
    details: "Clients put every definition in every prompt, at roughly four bytes a token. The limits are rules of thumb.",
    ..ADVICE
};

const MAX_TOOLS: usize = 100;
const MAX_BYTES: usize = 100_000;
const MAX_DEPTH: usize = 5;

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let tools = seen.tools()?;
    let bytes: usize = tools.iter().map(|tool| tool.to_string().len()).sum();
    let mut faults = Vec::new();
    if tools.len() > MAX_TOOLS || bytes > MAX_BYTES {
        faults.push(Fault::new(format!("{} tools take {} kB", tools.len(), bytes.div_ceil(1000))));
    }
    let is_deep = |tool: &&Value| {
        subschemas(&tool["inputSchema"])
            .iter()
            .any(|sub| sub.property_path.as_ref().is_some_and(|path| path.len() > MAX_DEPTH))
    };
    faults.extend(
        tools
            .into_iter()
            .filter(is_deep)
            .map(|tool| Fault::new(format!("{} nests its arguments deeply", tool_name(tool)))),
    );
    Ok(faults)
}

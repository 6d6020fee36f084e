//! What a model has to go on when it picks a tool.

use std::collections::BTreeMap;

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "tool-descriptions",
    title: "Tools and their arguments are described",
    spec: "server/tools#tool",
    expected: "Each tool has a description of its own, and so has each of its arguments.",
    remediation: "Say what the tool does, when to use it, and what each argument means.",
    details: "The specification makes descriptions optional, but a model chooses by them.",
    ..ADVICE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let (mut faults, mut first_with) = (Vec::new(), BTreeMap::new());
    for tool in seen.tools()? {
        let name = tool_name(tool);
        match description(tool).map(|text| first_with.entry(text).or_insert_with(|| name.clone())) {
            None => faults.push(Fault::new(format!("{name} has no description"))),
            Some(first) if *first != name => {
                faults.push(Fault::new(format!("{name} has the same description as {first}")))
            }
            Some(_) => {}
        }
        let arguments = members(&tool["inputSchema"]["properties"]);
        let bare = arguments.filter(|(_, schema)| description(schema).is_none() && schema.get("$ref").is_none());
        faults.extend(
            bare.map(|(argument, _)| Fault::new(format!("argument {} of {name} has no description", quoted(argument)))),
        );
    }
    Ok(faults)
}

fn description(item: &Value) -> Option<&str> {
    item["description"].as_str().map(str::trim).filter(|text| !text.is_empty())
}

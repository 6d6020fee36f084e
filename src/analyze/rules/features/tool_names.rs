//! Names that model providers refuse, or that hide one another.

use std::collections::BTreeSet;

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "tool-names",
    title: "Tool names are unique and plain",
    level: Level::Should,
    sep: Some(986),
    spec: "server/tools#tool-names",
    expected: "Each tool's name is unique, and has 1 to 128 letters, digits, underscores, hyphens and dots.",
    remediation: "Rename the tool, and put the readable form in `title`. Callers know it by name, so announce the change.",
    details: "Clients pass the name on to a model's API, which may refuse other characters.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let mut names = BTreeSet::new();
    let faults = seen.tools()?.into_iter().filter_map(|tool| {
        let name = tool["name"].as_str()?;
        let problem = if !names.insert(name) {
            "is listed twice"
        } else if !(1..=128).contains(&name.chars().count()) {
            "has a name that is empty or too long"
        } else if !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) {
            "has other characters in its name"
        } else {
            return None;
        };
        Some(Fault::new(format!("{} {problem}", tool_name(tool))))
    });
    Ok(faults.collect())
}

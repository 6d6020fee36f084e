//! Annotations that make clients drop a tool.

use std::collections::BTreeSet;

use crate::analyze::rules::prelude::*;
use crate::protocol::schema::{Subschema, subschemas};

static RULE: Rule = Rule {
    id: "x-mcp-header",
    title: "`x-mcp-header` annotations are valid",
    severity: Severity::Breaking,
    sep: Some(2243),
    spec: "basic/transports/streamable-http#schema-extension",
    expected: "Each `x-mcp-header` is an HTTP token, unique ignoring case, on a string, integer or boolean property that \
        is reached through `properties` alone.",
    remediation: "Correct or remove the annotation. Make an optional parameter one that may be left out, and not a nullable one.",
    details: "An HTTP client must leave a tool with a bad annotation out of its list, and the official Python client does so on \
        stdio too. Both official clients take a missing `type`, a list of types or a union for a bad annotation.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = Vec::new();
    for (tool, annotated) in annotated_tools(seen)? {
        let mut names = BTreeSet::new();
        let problems = annotated.iter().filter_map(|sub| problem(sub, &mut names));
        faults
            .extend(problems.map(|problem| Fault::new(format!("{} has an `x-mcp-header` {problem}", tool_name(tool)))));
    }
    Ok(faults)
}

/// Each tool that uses the annotation, with the subschemas that carry it.
pub(super) fn annotated_tools(seen: &Evidence) -> Result<Vec<(&Value, Vec<Subschema<'_>>)>, Unjudged> {
    let tools = seen.tools()?.into_iter().filter_map(|tool| {
        let mut annotated = subschemas(&tool["inputSchema"]);
        annotated.retain(|sub| sub.schema.get(header::ANNOTATION).is_some());
        (!annotated.is_empty()).then_some((tool, annotated))
    });
    some(tools, Unjudged::NotApplicable("no tool uses `x-mcp-header`"))
}

fn problem(sub: &Subschema<'_>, names: &mut BTreeSet<String>) -> Option<&'static str> {
    let Some(name) = sub.schema[header::ANNOTATION].as_str().filter(|name| header::is_token(name)) else {
        return Some("that is not an HTTP token");
    };
    if !names.insert(name.to_ascii_lowercase()) {
        Some("that repeats another")
    } else if sub.property_path.as_ref().is_none_or(Vec::is_empty) {
        Some("that is not reached through `properties` alone")
    } else if !matches!(sub.schema["type"].as_str(), Some("string" | "integer" | "boolean")) {
        Some("on a property whose `type` is not exactly `string`, `integer` or `boolean`")
    } else {
        None
    }
}

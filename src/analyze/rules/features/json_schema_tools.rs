//! Tool schemas, checked as data against their dialect's metaschema.

use crate::analyze::rules::prelude::*;
use crate::protocol::schema::Metaschemas;

static RULE: Rule = Rule {
    id: "json-schema-2020-12-tools",
    title: "Tool schemas are valid JSON Schema",
    severity: Severity::Breaking,
    sep: Some(2106),
    spec: "basic/index#schema-validation",
    expected: "`inputSchema` has `\"type\": \"object\"` at its root. It and `outputSchema` are valid in their dialect, \
        which is 2020-12 unless `$schema` names another.",
    remediation: "Correct the schema at the named place, or name the dialect that it is written in with `$schema`.",
    details: "A declared draft-07 is legal. Nothing is fetched, and a dialect other than drafts 4 to 2020-12 is not judged.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let mut metaschemas = Metaschemas::default();
    let mut faults = Vec::new();
    for tool in seen.tools()?.into_iter().filter(|tool| tool.is_object()) {
        let mut fault =
            |field, problem: &str| faults.push(Fault::new(format!("the `{field}` of {} {problem}", tool_name(tool))));
        for field in ["inputSchema", "outputSchema"] {
            match tool.get(field) {
                None if field == "outputSchema" => {}
                Some(schema) if field == "inputSchema" && schema.is_object() && schema["type"] != "object" => {
                    fault(field, "does not have `\"type\": \"object\"` at its root");
                }
                Some(schema) if schema.is_object() => {
                    if let Some((dialect, place)) = metaschemas.misfit(schema) {
                        fault(field, &format!("is not valid {dialect} at {}", quoted(&place)));
                    }
                }
                _ => fault(field, "is not an object"),
            }
        }
    }
    Ok(faults)
}

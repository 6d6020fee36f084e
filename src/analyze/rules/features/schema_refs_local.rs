//! References that no client will follow.

use crate::analyze::rules::prelude::*;
use crate::protocol::schema::{References, subschemas};

static RULE: Rule = Rule {
    id: "schema-refs-local",
    title: "Every `$ref` resolves inside its schema",
    level: Level::Should,
    sep: Some(2106),
    spec: "basic/index#ref-resolution",
    expected: "Each `$ref` in a tool's schemas points to a part of that same schema.",
    remediation: "Copy what is referred to into the schema's `$defs`.",
    details: "Clients must not fetch references, and should reject a schema whose references they cannot resolve.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = Vec::new();
    for tool in seen.tools()? {
        for field in ["inputSchema", "outputSchema"] {
            let dangling = unresolved(&tool[field]).into_iter();
            faults.extend(dangling.map(|reference| {
                Fault::new(format!(
                    "the `{field}` of {} refers to {}, which is not in it",
                    tool_name(tool),
                    quoted(reference)
                ))
            }));
        }
    }
    Ok(faults)
}

fn unresolved(root: &Value) -> Vec<&str> {
    let references = References::of(root);
    let dangling = subschemas(root).into_iter().filter(|sub| references.target(sub.schema).is_none());
    dangling.filter_map(|sub| sub.schema["$ref"].as_str()).collect()
}

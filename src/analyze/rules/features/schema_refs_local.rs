//! References that no client will follow.

use std::collections::BTreeSet;

use crate::analyze::rules::prelude::*;
use crate::protocol::schema::{resolve, subschemas};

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

/// Bounds the work on a schema with very many `$id`s.
const MAX_EMBEDDED: usize = 256;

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
    let all: Vec<_> = subschemas(root).into_iter().map(|sub| sub.schema).collect();
    let named = |keyword: &'static str| all.iter().filter_map(move |schema| Some((schema[keyword].as_str()?, *schema)));
    let anchors: BTreeSet<_> = named("$anchor").chain(named("$dynamicAnchor")).map(|(name, _)| name).collect();
    let resources: Vec<_> = named("$id").take(MAX_EMBEDDED).collect();
    let resolves = |reference: &str| match reference.split_once('#').unwrap_or((reference, "")) {
        // Inside an embedded resource, a pointer starts from that resource.
        ("", fragment) => {
            anchors.contains(fragment)
                || resolve(root, reference).is_some()
                || resources.iter().any(|(id, base)| *id == reference || resolve(base, reference).is_some())
        }
        (document, _) => resources
            .iter()
            .map(|(id, _)| id.trim_end_matches('#'))
            .any(|id| id.ends_with(document) || document.ends_with(id)),
    };
    named("$ref").map(|(reference, _)| reference).filter(|reference| !resolves(reference)).collect()
}

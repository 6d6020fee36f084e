//! Listing a tool loses none of its schema.

use std::collections::BTreeSet;

use serde_json::Value;

use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Rule, Severity};
use crate::grade::offer::tools::{self, ECHO_SCHEMA};
use crate::protocol::{json, schema};

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-schema-preserved",
        title: "Schemas survive listing",
        severity: Severity::Warning,
        level: Level::Should,
        sep: Some(2106),
        spec: "basic/index#json-schema-usage",
        expected: "`$defs`, `$anchor`, composition and conditional keywords are still in a schema after the client has listed it.",
        remediation: "Keep `inputSchema` as plain JSON, not as a type with a fixed set of fields.",
        details: "Schemas may use any keyword of JSON Schema 2020-12. The check compares the keywords that were listed with those that the client sends back.",
        ..MUST
    },
    http_only: false,
    exercise: "Call `echo_schema` with its own `inputSchema` as `schema`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let echoed = &turn.call_to(ECHO_SCHEMA)?["schema"];
    // Anything else is a placeholder from a driver that did not read the description.
    echoed["properties"].get("schema")?;
    let listed = keywords(&tools::named(ECHO_SCHEMA)?.input_schema);
    let lost: Vec<_> = listed.difference(&keywords(echoed)).copied().collect();
    if lost.is_empty() { RIGHT } else { wrong(format!("The schema came back without `{}`.", lost.join("`, `"))) }
}

fn keywords(root: &Value) -> BTreeSet<&str> {
    schema::subschemas(root).iter().flat_map(|sub| json::members(sub.schema)).map(|(keyword, _)| keyword).collect()
}

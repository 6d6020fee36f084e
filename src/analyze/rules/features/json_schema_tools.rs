//! Tool schemas, checked as data against their dialect's metaschema.

use boon::{Compiler, ErrorKind, SchemaIndex, Schemas, ValidationError};
use std::collections::BTreeMap;

use crate::analyze::rules::prelude::*;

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

const DIALECTS: [(&str, &str); 5] = [
    ("2020-12", "https://json-schema.org/draft/2020-12/schema"),
    ("2019-09", "https://json-schema.org/draft/2019-09/schema"),
    ("draft-07", "http://json-schema.org/draft-07/schema"),
    ("draft-06", "http://json-schema.org/draft-06/schema"),
    ("draft-04", "http://json-schema.org/draft-04/schema"),
];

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
                    metaschemas.problem(schema).into_iter().for_each(|p| fault(field, &p))
                }
                _ => fault(field, "is not an object"),
            }
        }
    }
    Ok(faults)
}

/// Each is compiled when a schema first needs it.
#[derive(Default)]
struct Metaschemas {
    schemas: Schemas,
    compiled: BTreeMap<&'static str, Option<SchemaIndex>>,
}

impl Metaschemas {
    fn problem(&mut self, schema: &Value) -> Option<String> {
        let declared = schema["$schema"].as_str().unwrap_or(DIALECTS[0].1);
        let (name, url) = DIALECTS.into_iter().find(|(name, _)| declared.contains(name))?;
        let index =
            (*self.compiled.entry(name).or_insert_with(|| Compiler::new().compile(url, &mut self.schemas).ok()))?;
        let place = deepest_failure(&self.schemas.validate(schema, index).err()?)?;
        Some(format!("is not valid {name} at {}", quoted(&place)))
    }
}

/// Where validation failed most specifically. A `format` is an annotation, and never counts.
///
/// Recurses as deep as the value is nested, which the JSON parser has bounded.
pub(super) fn deepest_failure(error: &ValidationError<'_, '_>) -> Option<String> {
    let causes: Vec<_> = error.causes.iter().map(deepest_failure).collect();
    match error.kind {
        ErrorKind::Format { .. } => None,
        ErrorKind::AnyOf | ErrorKind::OneOf(None) if causes.contains(&None) => None,
        _ if causes.is_empty() => Some(format!("#{}", error.instance_location)),
        _ => causes.into_iter().flatten().max_by(|a, b| a.len().cmp(&b.len()).then(b.cmp(a))),
    }
}

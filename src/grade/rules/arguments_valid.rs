//! Arguments fit the schema, with real JSON types.

use std::collections::HashMap;
use std::sync::LazyLock;

use boon::{Compiler, ErrorKind, SchemaIndex, Schemas, ValidationError};
use serde_json::Value;

use super::turn::{Fault, Mark, RIGHT, Turn, quote, wrong};
use super::{Check, MUST};
use crate::finding::{Owner, Rule, Severity};
use crate::grade::offer::tools;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-arguments-valid",
        title: "Arguments fit the schema",
        severity: Severity::Warning,
        owner: Owner::Application,
        sep: Some(2106),
        spec: "basic/index#implementation-requirements",
        expected: "Arguments are valid under JSON Schema 2020-12: numbers, booleans and objects are JSON values, also behind a local `$ref`.",
        remediation: "Resolve `$ref` and `anyOf` before deciding on a type, and do not turn values into strings.",
        details: "A model or a person may have chosen the arguments, so this is a warning. A string in place of another type is the mark of a client that does not understand the schema; any other miss is only reported.",
        ..MUST
    },
    http_only: false,
    exercise: "Call `typed_arguments`.",
    mark,
};

/// The tool that is worth a pass: any client gets the others right.
const DEMANDING: &str = "typed_arguments";

static SCHEMAS: LazyLock<(Schemas, HashMap<&str, SchemaIndex>)> = LazyLock::new(|| {
    let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
    let compile = |tool: &'static tools::Tool| {
        let location = format!("urn:tool:{}", tool.name);
        compiler.add_resource(&location, tool.input_schema.clone()).ok()?;
        Some((tool.name.as_str(), compiler.compile(&location, &mut schemas).ok()?))
    };
    let indexes = tools::ALL.iter().filter(|tool| tool.scenario.is_none()).filter_map(compile).collect();
    (schemas, indexes)
});

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = turn.request()?;
    let name = tools::called(sent)?.name.as_str();
    let mut arguments = match &sent.params()["arguments"] {
        Value::Null => serde_json::Map::new(),
        Value::Object(arguments) => arguments.clone(),
        _ => return wrong("`arguments` is not an object."),
    };
    // Null for an optional argument is how `client-param-mirrored` is exercised in full.
    arguments.retain(|_, value| !value.is_null());
    let (schemas, indexes) = &*SCHEMAS;
    let arguments = Value::Object(arguments);
    match schemas.validate(&arguments, *indexes.get(name)?) {
        Ok(()) => RIGHT.filter(|_| name == DEMANDING),
        Err(error) => explain(name, &error).map(Err),
    }
}

fn explain(tool: &str, error: &ValidationError) -> Option<Fault> {
    let (mut pending, mut leaves) = (vec![error], Vec::new());
    while let Some(error) = pending.pop() {
        pending.extend(error.causes.iter().rev());
        leaves.extend(error.causes.is_empty().then_some(error));
    }
    let place = |leaf: &ValidationError| quote(&format!("arguments{}", leaf.instance_location));
    let is_stringified =
        |leaf: &&&ValidationError| matches!(leaf.kind, ErrorKind::Type { got: boon::Type::String, .. });
    Some(match leaves.iter().find(is_stringified) {
        Some(leaf) => Fault::new(format!("{} of `{tool}` arrived as a string ({}).", place(leaf), leaf.kind)),
        None => {
            let leaf = leaves.first()?;
            Fault::new(format!("{} of `{tool}` does not fit the schema ({}).", place(leaf), leaf.kind)).inferred()
        }
    })
}

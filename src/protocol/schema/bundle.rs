//! Copies of a schema that are safe to hand to the validator.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::cost::{IDLE, REFERENCES};
use super::{References, Unusable, address, map_schemas};
use crate::protocol::json::members;

/// The validator has these built in, and fetches nothing for them.
const METASCHEMA_SITES: [&str; 2] = ["http://json-schema.org/", "https://json-schema.org/"];

/// The `reached` parts of `root`, with every reference already resolved, so that the validator does
/// exactly the work that was counted. Each part is a numbered definition, and the root is number 0.
pub(super) fn resolved(
    root: &Value,
    references: &References,
    reached: &HashSet<*const Value>,
) -> Result<Value, Unusable> {
    let mut bundler = Bundler { references, reached, numbers: HashMap::new(), parts: Vec::new() };
    let entry = bundler.reference_to(root);
    let mut definitions = Map::new();
    while let Some(part) = bundler.parts.get(definitions.len()) {
        definitions.insert(definitions.len().to_string(), bundler.copy(part)?);
    }
    let mut bundle = json!({"allOf": [{"$ref": entry}], "definitions": definitions});
    if let Some(dialect) = root.get("$schema") {
        bundle["$schema"] = dialect.clone();
    }
    Ok(bundle)
}

struct Bundler<'r, 'a> {
    references: &'r References<'a>,
    reached: &'r HashSet<*const Value>,
    numbers: HashMap<*const Value, usize>,
    parts: Vec<&'a Value>,
}

impl<'a> Bundler<'_, 'a> {
    fn reference_to(&mut self, schema: &'a Value) -> String {
        let number = *self.numbers.entry(address(schema)).or_insert(self.parts.len());
        if number == self.parts.len() {
            self.parts.push(schema);
        }
        format!("#/definitions/{number}")
    }

    fn copy(&mut self, schema: &'a Value) -> Result<Value, Unusable> {
        if !schema.is_object() {
            return Ok(schema.clone());
        }
        let mut copy = Map::new();
        for (keyword, value) in members(schema).filter(|(keyword, _)| !IDLE.contains(keyword)) {
            let value = if REFERENCES.contains(&keyword) {
                self.redirect(schema, keyword)?.into()
            } else {
                map_schemas(keyword, value, |inner| self.stand_in(inner))
            };
            copy.insert(keyword.to_owned(), value);
        }
        // A name that the value lacks decides nothing, and a schema may list very many.
        if let Some(Value::Object(properties)) = copy.get_mut("properties") {
            properties.retain(|name, _| self.reached.contains(&address(&schema["properties"][name])));
        }
        Ok(copy.into())
    }

    fn stand_in(&mut self, schema: &'a Value) -> Value {
        if !schema.is_object() {
            return schema.clone();
        }
        if self.reached.contains(&address(schema)) { json!({"$ref": self.reference_to(schema)}) } else { json!({}) }
    }

    fn redirect(&mut self, schema: &Value, keyword: &str) -> Result<String, Unusable> {
        let reference = schema[keyword].as_str().ok_or(Unusable::Invalid)?;
        if keyword != "$ref" && self.references.has_nested_resources() {
            return Err(Unusable::Invalid);
        }
        match self.references.resolve(schema, reference) {
            Some(target) => Ok(self.reference_to(target)),
            None if METASCHEMA_SITES.iter().any(|site| reference.starts_with(site)) => Ok(reference.to_owned()),
            None => Err(Unusable::Invalid),
        }
    }
}

/// `schema` with nothing costly in its patterns. The older metaschemas parse each one, in quadratic time,
/// and only to check a `format`, which never counts.
pub(super) fn without_patterns(schema: &Value) -> Value {
    const LONGEST_KEPT_NAME: usize = 64;

    if !schema.is_object() {
        return schema.clone();
    }
    let mut copy: Value =
        members(schema).map(|(keyword, value)| (keyword, map_schemas(keyword, value, without_patterns))).collect();
    if let Some(Value::String(pattern)) = copy.get_mut("pattern") {
        pattern.clear();
    }
    if let Some(Value::Object(named)) = copy.get_mut("patternProperties") {
        let shortened = |(index, (pattern, inner)): (usize, (String, Value))| {
            (if pattern.len() > LONGEST_KEPT_NAME { format!("pattern {index}") } else { pattern }, inner)
        };
        *named = std::mem::take(named).into_iter().enumerate().map(shortened).collect();
    }
    copy
}

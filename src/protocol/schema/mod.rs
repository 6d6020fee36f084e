//! JSON Schemas that a peer wrote: walking them, following their references, and validating within limits.

mod bundle;
mod cost;
mod references;
#[cfg(test)]
mod tests;
mod validation;

use serde_json::Value;

pub(crate) use references::References;
pub(crate) use validation::{Metaschemas, Unusable, misfit};

use super::json::members;

const MAPS_OF_SCHEMAS: [&str; 6] =
    ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];
const SCHEMAS_OR_ARRAYS: [&str; 16] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "contentSchema",
];

pub(crate) struct Subschema<'a> {
    pub(crate) schema: &'a Value,
    /// The property names that lead here, if `properties` is the only keyword on the way.
    pub(crate) property_path: Option<Vec<&'a str>>,
    /// The position of the schema that holds this one, in what [`subschemas`] returns.
    parent: Option<usize>,
}

/// `root` and each schema inside it, parents first. References are not followed, and data, such as a `default`,
/// is not mistaken for a schema.
pub(crate) fn subschemas(root: &Value) -> Vec<Subschema<'_>> {
    let mut found = vec![Subschema { schema: root, property_path: Some(Vec::new()), parent: None }];
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        let (schema, path) = (parent.schema, parent.property_path.clone());
        for (keyword, value) in members(schema) {
            if MAPS_OF_SCHEMAS.contains(&keyword) {
                found.extend(members(value).map(|(name, schema)| {
                    let path = path.as_ref().filter(|_| keyword == "properties");
                    Subschema {
                        schema,
                        property_path: path.map(|path| [path, &[name][..]].concat()),
                        parent: Some(next),
                    }
                }));
            } else if SCHEMAS_OR_ARRAYS.contains(&keyword) {
                found.extend(one_or_many(value).iter().map(|schema| Subschema {
                    schema,
                    property_path: None,
                    parent: Some(next),
                }));
            }
        }
        next += 1;
    }
    found
}

/// The names in a schema's `type`, whether it is one name or several.
pub(crate) fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        name => name.as_str().into_iter().collect(),
    }
}

/// The first type other than `null` that a schema allows.
pub(crate) fn main_type(schema: &Value) -> Option<&str> {
    types(schema).into_iter().find(|name| *name != "null")
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The value of `keyword`, with each schema in it replaced. The value of any other keyword is copied.
fn map_schemas<'a>(keyword: &str, value: &'a Value, mut replace: impl FnMut(&'a Value) -> Value) -> Value {
    match value {
        Value::Object(named) if MAPS_OF_SCHEMAS.contains(&keyword) => {
            named.iter().map(|(name, schema)| (name.clone(), replace(schema))).collect()
        }
        _ if !SCHEMAS_OR_ARRAYS.contains(&keyword) => value.clone(),
        Value::Array(schemas) => schemas.iter().map(replace).collect(),
        schema => replace(schema),
    }
}

/// Tells one part of a document from another that looks the same.
fn address(value: &Value) -> *const Value {
    value
}

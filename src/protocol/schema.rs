//! Walking a JSON Schema without mistaking data, such as a `default`, for a subschema.

use serde_json::Value;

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
}

/// `root` and each schema inside it, parents first. References are not followed.
pub(crate) fn subschemas(root: &Value) -> Vec<Subschema<'_>> {
    let mut found = vec![Subschema { schema: root, property_path: Some(Vec::new()) }];
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        let (schema, path) = (parent.schema, parent.property_path.clone());
        for (keyword, value) in members(schema) {
            if MAPS_OF_SCHEMAS.contains(&keyword) {
                found.extend(members(value).map(|(name, schema)| {
                    let path = path.as_ref().filter(|_| keyword == "properties");
                    Subschema { schema, property_path: path.map(|path| [path, &[name][..]].concat()) }
                }));
            } else if SCHEMAS_OR_ARRAYS.contains(&keyword) {
                let schemas = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                found.extend(schemas.iter().map(|schema| Subschema { schema, property_path: None }));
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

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

/// What a reference of the form `#/a/b` points to inside `root`.
pub(crate) fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    let fragment = reference.strip_prefix('#')?.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    let pointer: String = url::form_urlencoded::parse(fragment.as_bytes()).map(|(decoded, _)| decoded).collect();
    root.pointer(&pointer)
}

/// Whether validating against `root` is cheap. A few references that each double the last are not.
pub(crate) fn is_affordable(root: &Value) -> bool {
    const MAX_STEPS: usize = 100_000;
    const MAX_CHAIN: usize = 32;

    let (mut pending, mut steps) = (vec![(root, Vec::new())], 0);
    while let Some((schema, chain)) = pending.pop() {
        let inside = subschemas(schema);
        steps += inside.len();
        if steps > MAX_STEPS || chain.len() > MAX_CHAIN {
            return false;
        }
        let references = inside.iter().filter_map(|sub| sub.schema["$ref"].as_str());
        for reference in references.filter(|reference| !chain.contains(reference)) {
            pending.extend(resolve(root, reference).map(|target| (target, [&chain[..], &[reference]].concat())));
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn recursion_is_affordable_and_doubling_is_not() {
        assert!(is_affordable(&json!({"properties": {"next": {"$ref": "#"}}})));
        let double = |n: usize| json!({"allOf": vec![json!({"$ref": format!("#/$defs/{}", n + 1)}); 2]});
        let definitions: serde_json::Map<_, _> = (0..30).map(|n| (n.to_string(), double(n))).collect();
        assert!(!is_affordable(&json!({"$ref": "#/$defs/0", "$defs": definitions})));
    }

    #[test]
    fn references_are_percent_decoded() {
        assert_eq!(resolve(&json!({"$defs": {"a b+": 1}}), "#/$defs/a%20b+"), Some(&json!(1)));
    }
}

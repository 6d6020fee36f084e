//! Calls made up from a tool's input schema: one that should be accepted, and some that should not.

use serde_json::{Map, Value, json};

use crate::protocol::json::{elements, members};
use crate::protocol::{Call, answers};

const MAX_TOOLS: usize = 100;
const MAX_DEPTH: usize = 5;
const MAX_ITEMS: u64 = 3;

/// Calls to those of `tools` that say they change nothing.
pub(super) fn calls(tools: &[Value]) -> Vec<Call> {
    let read_only = tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    let named = read_only.filter_map(|tool| Some((tool["name"].as_str()?, &tool["inputSchema"])));
    let each = |(name, schema)| arguments(schema).into_iter().map(move |arguments| Call::tool(name, arguments.into()));
    named.take(MAX_TOOLS).flat_map(each).collect()
}

/// Valid arguments; then the same with a required one missing, and with one of the wrong type.
fn arguments(schema: &Value) -> Vec<Map<String, Value>> {
    let valid = object(schema, schema, 0);
    let missing = valid.keys().next().map(|name| {
        let mut arguments = valid.clone();
        arguments.shift_remove(name);
        arguments
    });
    let mistyped = members(&schema["properties"]).find_map(|(name, property)| {
        // Lenient validators turn "5" into 5 and the reverse, so the wrong value is of another shape.
        let wrong = match property["type"].as_str()? {
            "array" | "object" => json!(true),
            _ => json!({"unexpected": true}),
        };
        let mut arguments = valid.clone();
        arguments.insert(name.to_owned(), wrong);
        Some(arguments)
    });
    [Some(valid), missing, mistyped].into_iter().flatten().collect()
}

fn object(schema: &Value, root: &Value, depth: usize) -> Map<String, Value> {
    // Each level multiplies the size, so only the top one takes any number of fields.
    let required = elements(&schema["required"]).iter().take(if depth == 0 { usize::MAX } else { 8 });
    let sampled = |name: &str| (name.to_owned(), sample(&schema["properties"][name], root, depth + 1));
    required.filter_map(Value::as_str).map(sampled).collect()
}

fn sample(schema: &Value, root: &Value, depth: usize) -> Value {
    if depth > MAX_DEPTH {
        return Value::Null;
    }
    if let Some(given) = schema.get("const").or(elements(&schema["examples"]).first()) {
        return given.clone();
    }
    let referred = schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?));
    let mut branches = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|keyword| elements(&schema[keyword]));
    if let Some(inner) = referred.or(branches.find(|branch| branch["type"] != "null")) {
        return sample(inner, root, depth + 1);
    }
    let kind = elements(&schema["type"]).iter().find(|kind| *kind != "null").unwrap_or(&schema["type"]);
    match kind.as_str() {
        Some("object") => object(schema, root, depth).into(),
        Some("array") => {
            let length = schema["minItems"].as_u64().unwrap_or(1).min(MAX_ITEMS);
            (0..length).map(|_| sample(&schema["items"], root, depth + 1)).collect()
        }
        _ => {
            let mut field = schema.as_object().cloned().unwrap_or_default();
            field.insert("type".to_owned(), kind.clone());
            answers::placeholder(&field.into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_read_only_tools_get_a_valid_and_two_invalid_calls() {
        let schema = json!({
            "properties": {"days": {"type": "integer", "minimum": 2}, "at": {"$ref": "#/$defs/place"}, "note": {}},
            "required": ["days", "at"],
            "$defs": {"place": {"type": "object", "properties": {"unit": {"enum": ["km"]}}, "required": ["unit"]}},
        });
        let tools = [
            json!({"name": "forecast", "inputSchema": schema, "annotations": {"readOnlyHint": true}}),
            json!({"name": "delete", "inputSchema": schema}),
        ];
        let at = json!({"unit": "km"});
        let expected =
            [json!({"days": 2, "at": at}), json!({"at": at}), json!({"days": {"unexpected": true}, "at": at})];
        assert_eq!(calls(&tools), expected.map(|arguments| Call::tool("forecast", arguments)));
    }

    #[test]
    fn a_schema_that_contains_itself_ends() {
        let schema = json!({"type": "object", "properties": {"next": {"$ref": "#"}}, "required": ["next"]});
        assert_eq!(arguments(&schema).len(), 2);
    }
}

//! Calls made up from a tool's input schema: one that should be accepted, and some that should not.

use serde_json::{Map, Value, json};

use crate::protocol::json::{elements, members, weight};
use crate::protocol::schema::{References, main_type};
use crate::protocol::{Call, answers};

const MAX_TOOLS: usize = 100;
const MAX_DEPTH: usize = 5;
const MAX_ITEMS: u64 = 3;
/// References multiply at every level. A tool whose arguments would weigh more than this is not called.
const MAX_WEIGHT: usize = 256 << 10;

/// Calls to those of `tools` that say they change nothing.
pub(super) fn calls(tools: &[Value]) -> Vec<Call> {
    let read_only = tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    let named = read_only.filter_map(|tool| Some((tool["name"].as_str()?, &tool["inputSchema"])));
    let each = |(name, schema)| arguments(schema).into_iter().map(move |arguments| Call::tool(name, arguments.into()));
    named.take(MAX_TOOLS).flat_map(each).collect()
}

/// Valid arguments; then the same with a required one missing, and with one of the wrong type.
fn arguments(schema: &Value) -> Vec<Map<String, Value>> {
    let mut sampler = Sampler { references: References::of(schema), budget: MAX_WEIGHT };
    let Some(valid) = sampler.object(schema, 0) else { return Vec::new() };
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

/// Its methods give `None` once the budget is spent.
struct Sampler<'a> {
    references: References<'a>,
    budget: usize,
}

impl Sampler<'_> {
    fn object(&mut self, schema: &Value, depth: usize) -> Option<Map<String, Value>> {
        // Each level multiplies the size, so only the top one takes any number of fields.
        let required = elements(&schema["required"]).iter().take(if depth == 0 { usize::MAX } else { 8 });
        let mut fields = Map::new();
        for name in required.filter_map(Value::as_str) {
            self.spend(name.len())?;
            fields.insert(name.to_owned(), self.sample(&schema["properties"][name], depth + 1)?);
        }
        Some(fields)
    }

    fn sample(&mut self, schema: &Value, depth: usize) -> Option<Value> {
        if depth > MAX_DEPTH {
            return self.paid_for(Value::Null);
        }
        if let Some(given) = schema.get("const").or(elements(&schema["examples"]).first()) {
            return self.paid_for(given.clone());
        }
        let branches = ["anyOf", "oneOf", "allOf"].map(|keyword| elements(&schema[keyword]));
        let searched = branches.iter().map(|list| list.len()).sum::<usize>() + elements(&schema["type"]).len();
        self.spend(1 + searched + schema["$ref"].as_str().map_or(0, str::len))?;
        let branch = branches.into_iter().flatten().find(|branch| branch["type"] != "null");
        if let Some(inner) = self.references.target(schema).or(branch) {
            return self.sample(inner, depth + 1);
        }
        match main_type(schema) {
            Some("object") => self.object(schema, depth).map(Value::from),
            Some("array") => {
                let length = schema["minItems"].as_u64().unwrap_or(1).min(MAX_ITEMS);
                (0..length).map(|_| self.sample(&schema["items"], depth + 1)).collect()
            }
            _ => self.paid_for(answers::placeholder(schema)),
        }
    }

    fn paid_for(&mut self, value: Value) -> Option<Value> {
        self.spend(weight(&value))?;
        Some(value)
    }

    fn spend(&mut self, cost: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(cost)?;
        Some(())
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
    fn references_that_multiply_get_no_call() {
        let fanning_out = |width: usize, target: &str| {
            let names: Vec<String> = (0..width).map(|n| format!("p{n}")).collect();
            let properties: Value = names.iter().map(|name| (name.clone(), json!({"$ref": target}))).collect();
            json!({"type": "object", "required": names, "properties": properties})
        };
        for (leaf, calls) in
            [(json!({"type": "integer"}), 2), (json!({"const": "x".repeat(100_000)}), 0), (fanning_out(8, "#leaf"), 0)]
        {
            let mut schema = fanning_out(1000, "#leaf");
            schema["$defs"] = json!({"leaf": leaf});
            schema["$defs"]["leaf"]["$anchor"] = json!("leaf");
            assert_eq!(arguments(&schema).len(), calls);
        }
    }

    #[test]
    fn a_schema_that_contains_itself_ends() {
        let schema = json!({"type": "object", "properties": {"next": {"$ref": "#"}}, "required": ["next"]});
        assert_eq!(arguments(&schema).len(), 2);
    }
}

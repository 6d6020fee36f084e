//! What the SDKs are known to restyle in a JSON Schema without changing what it accepts.

use serde_json::{Map, Value, json};

use super::change::Change;
use crate::protocol::json::{elements, weight};
use crate::protocol::schema::References;

/// Keywords whose keys are names that the author chose.
const NAME_MAPS: [&str; 5] = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
/// Keywords whose values are data, in which `title` or `default` is just a key.
const DATA: [&str; 4] = ["default", "const", "enum", "examples"];
const MAX_DEPTH: usize = 64;
/// References can multiply a schema at every level. What they add may weigh this many times the schema itself.
const MAX_GROWTH: usize = 200;
const MAX_ADDED_WEIGHT: usize = 16 << 20;

pub(super) const RESPELT: &str = "a schema is spelt another way (references, tuples, unions, the order of a list)";

/// `schema` with local references written out, and one spelling for what has several.
pub(super) fn canonical(schema: &Value) -> Value {
    let budget = (weight(schema) * MAX_GROWTH).min(MAX_ADDED_WEIGHT);
    let mut writer = Canonical { references: References::of(schema), open: Vec::new(), budget };
    writer.schema(schema, 0).unwrap_or_else(|| schema.clone())
}

struct Canonical<'a> {
    references: References<'a>,
    /// The references being written out, to notice one that contains itself.
    open: Vec<&'a str>,
    budget: usize,
}

impl<'a> Canonical<'a> {
    /// `None` when the schema is too large to write out.
    fn schema(&mut self, schema: &'a Value, depth: usize) -> Option<Value> {
        if depth >= MAX_DEPTH {
            return None;
        }
        let fields = match schema {
            Value::Array(branches) => return branches.iter().map(|branch| self.schema(branch, depth + 1)).collect(),
            Value::Object(fields) => fields,
            other => return Some(other.clone()),
        };
        let mut written = Map::new();
        for (keyword, value) in fields {
            let (keyword, value) = match (keyword.as_str(), value) {
                ("$defs" | "definitions", _) => continue,
                ("$ref", Value::String(target)) => {
                    for (keyword, value) in self.reference(schema, target, depth)? {
                        written.entry(keyword).or_insert(value);
                    }
                    continue;
                }
                (keyword @ ("required" | "examples"), Value::Array(items)) => {
                    let mut items = items.clone();
                    items.sort_by_cached_key(Value::to_string);
                    (keyword, items.into())
                }
                // Releases differ in whether they say this of a tool that takes nothing.
                ("additionalProperties", Value::Bool(false)) if depth == 0 && schema["properties"] == json!({}) => {
                    continue;
                }
                ("anyOf", _) if !fields.contains_key("type") => {
                    let branches = self.schema(value, depth + 1)?;
                    bare_types(&branches).map_or(("anyOf", branches), |types| ("type", types))
                }
                ("items", Value::Array(_)) => ("prefixItems", self.schema(value, depth + 1)?),
                ("additionalItems", _) => ("items", self.schema(value, depth + 1)?),
                (keyword, Value::Object(named)) if NAME_MAPS.contains(&keyword) => {
                    let each = named.iter().map(|(name, inner)| Some((name.clone(), self.schema(inner, depth + 1)?)));
                    (keyword, each.collect::<Option<_>>()?)
                }
                (keyword, _) if DATA.contains(&keyword) => (keyword, value.clone()),
                (keyword, _) => (keyword, self.schema(value, depth + 1)?),
            };
            written.insert(keyword.to_owned(), value);
        }
        Some(without_protocol_parts(written).into())
    }

    fn reference(&mut self, holder: &Value, target: &'a str, depth: usize) -> Option<Map<String, Value>> {
        let referred = self.references.target(holder);
        let Some(referred) = referred.filter(|referred| referred.is_object() && !self.open.contains(&target)) else {
            return Some(Map::from_iter([("$ref".to_owned(), target.replace("/definitions/", "/$defs/").into())]));
        };
        self.budget = self.budget.checked_sub(weight(referred))?;
        self.open.push(target);
        let written = self.schema(referred, depth + 1);
        self.open.pop();
        written?.as_object().cloned()
    }
}

/// The list of types that these branches amount to, if each says nothing but its type.
fn bare_types(branches: &Value) -> Option<Value> {
    let bare_type = |branch: &Value| {
        let fields = branch.as_object().filter(|fields| fields.len() == 1)?;
        fields.get("type").filter(|name| name.is_string()).cloned()
    };
    branches.as_array()?.iter().map(bare_type).collect()
}

/// The SDK describes the protocol's content blocks itself, and its words follow the revision. What is left of such a
/// schema is the kind of block, and any field that the project has added.
fn without_protocol_parts(schema: Map<String, Value>) -> Map<String, Value> {
    const BLOCKS: [&str; 5] = ["text", "image", "audio", "resource", "resource_link"];
    const FIELDS: &str = "type annotations _meta text data mimeType resource uri name title description size icons";
    let Some(Value::Object(fields)) = schema.get("properties") else { return schema };
    let kind = fields.get("type").and_then(|kind| kind["const"].as_str()).unwrap_or_default();
    if !BLOCKS.contains(&kind) || !fields.contains_key("annotations") || !fields.contains_key("_meta") {
        return schema;
    }
    let mut own = fields.clone();
    own.retain(|name, _| !FIELDS.split(' ').any(|field| field == name));
    own.insert("type".to_owned(), json!({ "const": kind }));
    Map::from_iter([("properties".to_owned(), own.into())])
}

/// Why `change` is harmless, if it is. `path` is its path from the top of the schema.
pub(super) fn excuse(path: &[&str], change: &Change) -> Option<&'static str> {
    let (keyword, property) = keyword_at(path)?;
    let is_added = change.before.is_none();
    Some(match (keyword, change.lone_value()) {
        ("$schema", _) => "`$schema` names another draft",
        ("title" | "description", _) if is_added => "a schema gained a title or a description",
        ("title", _) if is_generated_title(change.before.as_ref()?, property) => "generated schema titles changed",
        ("description", None) if super::definitions::is_reflowed(change) => super::definitions::REFLOWED,
        ("example", _) if is_added => "a schema gained an example",
        ("default", Some(Value::Null)) => "`default: null` is written or left out",
        ("required" | "properties", Some(value)) if *value == json!([]) || *value == json!({}) || value.is_null() => {
            "an empty `required` or `properties` is written or left out"
        }
        ("additionalProperties", Some(Value::Bool(false))) if is_added && path.len() == 1 => {
            "a schema gained `additionalProperties: false`"
        }
        ("additionalProperties", _) if [&change.before, &change.after].into_iter().flatten().all(allows_anything) => {
            RESPELT
        }
        ("minimum" | "maximum", Some(bound)) if is_added && is_bound_of_a_type(keyword, bound) => {
            "a number's schema states the range of its type"
        }
        ("type", None) if admits_null_too(change) => "a type also admits `null`",
        (keyword, _) if keyword.starts_with("x-fastmcp-") => super::definitions::SDK_METADATA,
        _ => return None,
    })
}

/// The keyword that `path` ends in, and the property whose own schema holds it.
fn keyword_at<'a>(path: &[&'a str]) -> Option<(&'a str, Option<&'a str>)> {
    let (mut rest, mut property) = (path, None);
    loop {
        (rest, property) = match rest {
            [] => return None,
            [keyword] => return Some((keyword, property)),
            [keyword, ..] if DATA.contains(keyword) => return None,
            [keyword, name, rest @ ..] if NAME_MAPS.contains(keyword) => (rest, Some(*name)),
            [_, rest @ ..] => (rest, None),
        };
    }
}

/// Pydantic titles a property with its own name, and a model or an enum with its class's.
fn is_generated_title(title: &Value, property: Option<&str>) -> bool {
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    let title = title.as_str().unwrap_or_default();
    !title.contains(' ') || property.is_some_and(|name| letters(name) == letters(title))
}

/// The limits of the integer types, which a value outside of never got past decoding.
fn is_bound_of_a_type(keyword: &str, bound: &Value) -> bool {
    let Some(bound) = bound.as_f64() else { return false };
    [7, 8, 15, 16, 31, 32, 53, 63, 64].map(|bits| 2_f64.powi(bits)).into_iter().any(|power| match keyword {
        "minimum" => bound == 0.0 || bound == -power || bound == 1.0 - power,
        _ => bound == power - 1.0,
    })
}

fn allows_anything(schema: &Value) -> bool {
    *schema == true || *schema == json!({})
}

fn admits_null_too(change: &Change) -> bool {
    let (Some(before), Some(after)) = (&change.before, &change.after) else { return false };
    let kinds = elements(after);
    kinds.len() == 2 && kinds.contains(before) && kinds.contains(&json!("null"))
}

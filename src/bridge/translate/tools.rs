//! What a tool's definition means for the calls to it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::incoming::Mirrors;
use super::remove;
use crate::protocol::header::{self, ANNOTATION};
use crate::protocol::schema::{subschemas, types};

/// Whether a call to the tool needs more than the request itself says.
pub(in crate::bridge) fn is_special(tool: &Value) -> bool {
    needs_task(tool) || !header::mirrored(&tool["inputSchema"]).is_empty()
}

/// Whether a legacy server runs this tool only as a task.
pub(in crate::bridge) fn needs_task(tool: &Value) -> bool {
    tool["execution"]["taskSupport"] == "required"
}

/// Removes what 2026-07-28 dropped, and annotations that would make HTTP clients hide the tool.
pub(in crate::bridge) fn make_modern(tool: &mut Value) {
    remove(tool, "execution");
    if !has_valid_annotations(tool) {
        remove_annotations(&mut tool["inputSchema"]);
    }
}

/// Old clients refuse a whole list in which one output schema is not that of an object.
pub(super) fn make_legacy(tool: &mut Value) {
    if tool["outputSchema"]["type"] != "object" {
        remove(tool, "outputSchema");
    }
}

pub(in crate::bridge) fn has_valid_annotations(tool: &Value) -> bool {
    let mut names = BTreeSet::new();
    subschemas(&tool["inputSchema"]).iter().all(|sub| {
        let Some(annotation) = sub.schema.get(ANNOTATION) else { return true };
        annotation.as_str().is_some_and(|name| header::is_token(name) && names.insert(name.to_ascii_lowercase()))
            && sub.property_path.as_ref().is_some_and(|path| !path.is_empty())
            && types(sub.schema).iter().all(|name| ["string", "integer", "boolean", "null"].contains(name))
    })
}

fn remove_annotations(schema: &mut Value) {
    // An object under this key is the schema of a property that happens to have the annotation's name.
    if !schema[ANNOTATION].is_object() {
        remove(schema, ANNOTATION);
    }
    match schema {
        Value::Array(items) => items.iter_mut().for_each(remove_annotations),
        Value::Object(fields) => fields.values_mut().for_each(remove_annotations),
        _ => {}
    }
}

/// The `Mcp-Param-*` headers of a call to `tool`.
pub(in crate::bridge) fn param_headers(tool: &Value, arguments: &Value) -> Vec<(String, String)> {
    let mirrored = header::mirrored(&tool["inputSchema"]).into_iter();
    mirrored.filter_map(|param| Some((param.header.clone(), header::encode(&param.value(arguments)?)))).collect()
}

pub(in crate::bridge) fn check_param_headers(tool: &Value, arguments: &Value, sent: &Mirrors) -> Result<(), Value> {
    for param in header::mirrored(&tool["inputSchema"]) {
        let is_number = param.path.iter().fold(arguments, |value, name| &value[*name]).is_number();
        let is_value = param.value(arguments).map(|value| {
            move |sent: &str| {
                let Some(sent) = header::decode(sent) else { return false };
                sent == value || (is_number && without_zero_fraction(&sent) == without_zero_fraction(&value))
            }
        });
        sent.check(&param.header, is_value)?;
    }
    Ok(())
}

/// `42.0` and `42` are the same integer.
fn without_zero_fraction(number: &str) -> &str {
    match number.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => number,
    }
}

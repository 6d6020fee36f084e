//! Compares the lists of tools, prompts, resources and templates, one whole definition at a time.

use serde_json::{Value, json};

use super::change::{Change, changes};
use super::{Notes, schema};
use crate::protocol::List;
use crate::protocol::json::members;
use crate::snapshot::rules::MANIFEST_DRIFT;
use crate::snapshot::varying;

pub(super) const REFLOWED: &str = "a description is indented or wrapped another way";
pub(super) const SDK_METADATA: &str = "the SDK's own metadata changed";

const SCHEMAS: [&str; 2] = ["inputSchema", "outputSchema"];
/// What a hint means when it is absent.
const DEFAULT_HINTS: [(&str, bool); 4] =
    [("readOnlyHint", false), ("destructiveHint", true), ("idempotentHint", false), ("openWorldHint", true)];
/// `fastmcp` 4 ends a description where its docstring's first section begins.
const DOCSTRING_SECTIONS: [&str; 11] = [
    "Args",
    "Arguments",
    "Parameters",
    "Params",
    "Returns",
    "Raises",
    "Yields",
    "Example",
    "Note",
    ":param",
    ":return",
];

pub(super) fn compare(list: List, before: &Value, after: &Value, notes: &mut Notes) {
    let subject = format!("the {} list", noun(list));
    match (before, after) {
        _ if varying::is_marker(before) => return notes.set_aside(&subject, before),
        (Value::String(cause), _) if list == List::Tools => {
            return notes.not_compared(format!("{subject}: on the old server, {cause}"));
        }
        (Value::String(cause), _) => return notes.failed_before(format!("{subject}: {cause}")),
        (_, Value::String(cause)) => {
            return notes.differ(&MANIFEST_DRIFT, subject, format!("now fails: {cause}"), &[]);
        }
        _ => {}
    }
    let after = varying::mask(before, after);
    for (name, was) in members(before) {
        let subject = if name == varying::MARKER { subject.clone() } else { format!("{} `{name}`", noun(list)) };
        notes.set_aside(&subject, was);
        match after.get(name) {
            Some(now) => compare_item(subject, was, now, notes),
            None => notes.differ(&MANIFEST_DRIFT, subject, "is gone", &[]),
        }
    }
    for (name, _) in members(&after).filter(|(name, _)| before.get(name).is_none()) {
        notes.differ(&MANIFEST_DRIFT, format!("{} `{name}`", noun(list)), "is new", &[]);
    }
}

fn noun(list: List) -> &'static str {
    match list {
        List::Tools => "tool",
        List::Prompts => "prompt",
        List::Resources => "resource",
        List::Templates => "template",
    }
}

fn compare_item(subject: String, was: &Value, now: &Value, notes: &mut Notes) {
    let found = changes(&canonical(was), &canonical(now));
    if found.is_empty() && SCHEMAS.iter().any(|field| was[field] != now[field]) {
        notes.harmless(schema::RESPELT, &subject);
    }
    let real = notes.unexcused(&subject, found, excuse);
    if !real.is_empty() {
        let has_parameters = |tool: &Value| members(&tool["inputSchema"]["properties"]).next().is_some();
        let is_emptied = has_parameters(was) && !has_parameters(now);
        let summary = if is_emptied { "has lost all its parameters".to_owned() } else { super::summarise(&real) };
        notes.differ(&MANIFEST_DRIFT, subject, summary, &real);
    }
}

fn canonical(item: &Value) -> Value {
    let Some(mut fields) = item.as_object().cloned() else { return item.clone() };
    for field in SCHEMAS {
        if let Some(value) = fields.get_mut(field) {
            *value = schema::canonical(value);
        }
    }
    // With both present on both sides, each key inside is judged on its own.
    for field in ["annotations", "_meta"] {
        if !item[field].is_object() {
            fields.insert(field.to_owned(), json!({}));
        }
    }
    fields.into()
}

fn excuse(change: &Change) -> Option<&'static str> {
    let is_added = change.before.is_none();
    Some(match (change.steps().as_slice(), change.lone_value()) {
        ([field, path @ ..], _) if SCHEMAS.contains(field) && !path.is_empty() => return schema::excuse(path, change),
        (["outputSchema"], _) if is_added => super::replies::STRUCTURE_ADDED,
        (["execution"], Some(value)) if *value == json!({"taskSupport": "forbidden"}) => {
            "`execution.taskSupport: \"forbidden\"`, the default, is written or left out"
        }
        (["_meta", "fastmcp" | "_fastmcp", ..], _) => SDK_METADATA,
        (["annotations", hint], Some(Value::Bool(value))) if DEFAULT_HINTS.contains(&(hint, *value)) => {
            "a default annotation is written or left out"
        }
        (["title"] | ["mimeType"] | ["description"] | ["arguments", _, "description" | "title"], _) if is_added => {
            "a definition gained a title, a description or a MIME type"
        }
        (["description"] | ["arguments", _, "description"], None) if is_reflowed(change) => REFLOWED,
        (["description"], None) if is_cut_at_section(change) => "a description leaves out its docstring's sections",
        (["arguments", _, "description"], None) if is_reworded_hint(change) => {
            "the SDK rewords its hint on an argument's type"
        }
        (["uri"], None) if differs_by_slash(change) => SLASH,
        (["arguments", _, "required"], Some(Value::Bool(false))) => EMPTY,
        (_, Some(value)) if is_empty(value) => EMPTY,
        _ => return None,
    })
}

/// Whether only the sentence differs that `fastmcp` puts around the schema of a prompt's argument.
fn is_reworded_hint(change: &Change) -> bool {
    let Some((before, after)) = change.texts() else { return false };
    let Some((own, schema)) = before.split_once("Provide as a JSON string matching the following schema: ") else {
        return false;
    };
    let hint =
        format!("Provide a value matching the following JSON schema: {schema}. Encode non-string values as JSON.");
    // An argument that is a plain string no longer gets one.
    after == format!("{own}{hint}") || (schema == r#"{"type":"string"}"# && after == own.trim_end())
}

pub(super) const EMPTY: &str = "an empty field is written or left out";
pub(super) const SLASH: &str = "a URI gained or lost its final slash";

pub(super) fn is_empty(value: &Value) -> bool {
    [Value::Null, json!(""), json!([]), json!({})].contains(value)
}

pub(super) fn differs_by_slash(change: &Change) -> bool {
    change.texts().is_some_and(|(before, after)| before.trim_end_matches('/') == after.trim_end_matches('/'))
}

pub(super) fn is_reflowed(change: &Change) -> bool {
    change.texts().is_some_and(|(before, after)| before.split_whitespace().eq(after.split_whitespace()))
}

fn is_cut_at_section(change: &Change) -> bool {
    let Some((before, after)) = change.texts() else { return false };
    let (mut before, kept) = (before.split_whitespace(), after.split_whitespace());
    let is_heading = |word: &str| DOCSTRING_SECTIONS.iter().any(|section| word.starts_with(section));
    kept.into_iter().all(|word| before.next() == Some(word)) && before.next().is_some_and(is_heading)
}

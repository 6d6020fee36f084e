//! The shapes that 2026-07-28 gives to results and notifications, as tables.
//!
//! Compiling the published JSON Schema would cost more than a whole run, and its `anyOf` errors do
//! not say which field is wrong.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::json::{elements, is_integer};
use super::{LOG_LEVELS, List, meta, method};

/// Problems past this many in one message add nothing.
const MAX_PROBLEMS: usize = 20;

pub(crate) enum Shape {
    Any,
    Text,
    Base64,
    Flag,
    Number,
    Integer,
    /// A number from 0 to 1.
    Fraction,
    OneOf(&'static [&'static str]),
    /// With at most so many elements.
    Array(&'static Shape, usize),
    /// Fields whose name ends in `?` are optional, and others are allowed.
    Object(&'static [(&'static str, &'static Shape)]),
    /// An object whose `type` picks its shape.
    Tagged(&'static [(&'static str, &'static Shape)]),
    /// An object that has one of these fields, which picks its shape.
    Either(&'static [(&'static str, &'static Shape)]),
    All(&'static [&'static Shape]),
}

use Shape::{All, Any, Array, Base64, Either, Flag, Fraction, Integer, Number, Object, OneOf, Tagged, Text};

const MANY: usize = usize::MAX;
const OBJECT: Shape = Object(&[]);
const ROLE: Shape = OneOf(&["user", "assistant"]);
const ICON: Shape = Object(&[
    ("src", &Text),
    ("mimeType?", &Text),
    ("sizes?", &Array(&Text, MANY)),
    ("theme?", &OneOf(&["light", "dark"])),
]);
const WITH_META: Shape = Object(&[("_meta?", &OBJECT)]);
const DESCRIBED: Shape = Object(&[("name", &Text), ("title?", &Text), ("description?", &Text)]);
const NAMED: Shape = All(&[&DESCRIBED, &WITH_META, &Object(&[("icons?", &Array(&ICON, MANY))])]);
const ANNOTATIONS: Shape =
    Object(&[("audience?", &Array(&ROLE, MANY)), ("priority?", &Fraction), ("lastModified?", &Text)]);
const ANNOTATED: Shape = Object(&[("annotations?", &ANNOTATIONS), ("mimeType?", &Text)]);
const BLOCK: Shape = All(&[&WITH_META, &Object(&[("annotations?", &ANNOTATIONS)])]);
const HINTS: Shape = Object(&[
    ("title?", &Text),
    ("readOnlyHint?", &Flag),
    ("destructiveHint?", &Flag),
    ("idempotentHint?", &Flag),
    ("openWorldHint?", &Flag),
]);
const TOOL: Shape = All(&[&NAMED, &Object(&[("annotations?", &HINTS)])]);
const ARGUMENT: Shape = All(&[&DESCRIBED, &Object(&[("required?", &Flag)])]);
const PROMPT: Shape = All(&[&NAMED, &Object(&[("arguments?", &Array(&ARGUMENT, MANY))])]);
const RESOURCE: Shape = All(&[&NAMED, &ANNOTATED, &Object(&[("uri", &Text), ("size?", &Integer)])]);
const TEMPLATE: Shape = All(&[&NAMED, &ANNOTATED, &Object(&[("uriTemplate", &Text)])]);
const CONTENTS: Shape = All(&[
    &Object(&[("uri", &Text), ("mimeType?", &Text), ("_meta?", &OBJECT)]),
    &Either(&[("text", &Object(&[("text", &Text)])), ("blob", &Object(&[("blob", &Base64)]))]),
]);
const MEDIA: Shape = All(&[&BLOCK, &Object(&[("data", &Base64), ("mimeType", &Text)])]);
const CONTENT: Shape = Tagged(&[
    ("text", &All(&[&BLOCK, &Object(&[("text", &Text)])])),
    ("image", &MEDIA),
    ("audio", &MEDIA),
    ("resource_link", &RESOURCE),
    ("resource", &All(&[&BLOCK, &Object(&[("resource", &CONTENTS)])])),
]);
const CHANGES: Shape = Object(&[("listChanged?", &Flag)]);
const CAPABILITIES: Shape = Object(&[
    ("tools?", &CHANGES),
    ("prompts?", &CHANGES),
    ("resources?", &All(&[&CHANGES, &Object(&[("subscribe?", &Flag)])])),
    ("logging?", &OBJECT),
    ("completions?", &OBJECT),
    ("experimental?", &OBJECT),
]);
const PAGE: Shape = All(&[&WITH_META, &Object(&[("nextCursor?", &Text)])]);

/// The shapes that a complete result of `method` must fit.
pub(crate) fn of_result(method: &str) -> [&'static Shape; 2] {
    let own = match (List::from_method(method), method) {
        (Some(List::Tools), _) => &Object(&[("tools", &Array(&TOOL, MANY))]),
        (Some(List::Prompts), _) => &Object(&[("prompts", &Array(&PROMPT, MANY))]),
        (Some(List::Resources), _) => &Object(&[("resources", &Array(&RESOURCE, MANY))]),
        (Some(List::Templates), _) => &Object(&[("resourceTemplates", &Array(&TEMPLATE, MANY))]),
        (_, method::DISCOVER) => &Object(&[
            ("supportedVersions?", &Array(&Text, MANY)),
            ("capabilities?", &CAPABILITIES),
            ("instructions?", &Text),
        ]),
        (_, method::CALL_TOOL) => &Object(&[("content", &Array(&CONTENT, MANY)), ("isError?", &Flag)]),
        (_, method::READ_RESOURCE) => &Object(&[("contents", &Array(&CONTENTS, MANY))]),
        (_, method::GET_PROMPT) => &Object(&[
            ("description?", &Text),
            ("messages", &Array(&Object(&[("role", &ROLE), ("content", &CONTENT)]), MANY)),
        ]),
        (_, method::COMPLETE) => &Object(&[(
            "completion",
            &Object(&[("values", &Array(&Text, 100)), ("total?", &Integer), ("hasMore?", &Flag)]),
        )]),
        _ => &Any,
    };
    [if List::from_method(method).is_some() { &PAGE } else { &WITH_META }, own]
}

/// The shape of a notification's `params`.
pub(crate) fn of_notification(method: &str) -> Option<&'static Shape> {
    Some(match method {
        method::LOG => &Object(&[("level", &OneOf(&LOG_LEVELS)), ("logger?", &Text), ("data", &Any)]),
        method::PROGRESS => {
            &Object(&[(meta::PROGRESS_TOKEN, &Any), ("progress", &Number), ("total?", &Number), ("message?", &Text)])
        }
        method::RESOURCE_UPDATED => &Object(&[("uri", &Text)]),
        method::ACKNOWLEDGED => &Object(&[("notifications", &OBJECT)]),
        _ => return None,
    })
}

impl Shape {
    /// Each way in which `value` does not fit, by path. No problem quotes a value.
    pub(crate) fn problems(&self, value: &Value) -> Vec<String> {
        let mut problems = Vec::new();
        self.check(value, &mut String::new(), &mut problems);
        problems.truncate(MAX_PROBLEMS);
        problems
    }

    /// Recurses only as deep as the tables above.
    fn check(&self, value: &Value, path: &mut String, problems: &mut Vec<String>) {
        if let Some(wanted) = self.mismatch(value) {
            let place = if path.is_empty() { "`params`".to_owned() } else { format!("`{}`", &path[1..]) };
            let null = if value.is_null() { "null, " } else { "" };
            return problems.push(format!("{place} is {null}not {wanted}"));
        }
        let length = path.len();
        match self {
            All(shapes) => shapes.iter().for_each(|shape| shape.check(value, path, problems)),
            Tagged(_) | Either(_) => {
                self.variant(value).into_iter().for_each(|shape| shape.check(value, path, problems))
            }
            Array(shape, _) => {
                for (index, element) in elements(value).iter().enumerate() {
                    path.push_str(&format!("[{index}]"));
                    shape.check(element, path, problems);
                    path.truncate(length);
                }
            }
            Object(fields) => {
                for (name, shape) in *fields {
                    let key = name.trim_end_matches('?');
                    path.extend([".", key]);
                    match value.get(key) {
                        Some(field) => shape.check(field, path, problems),
                        None if key == *name => problems.push(format!("`{}` is missing", &path[1..])),
                        None => {}
                    }
                    path.truncate(length);
                }
            }
            _ => {}
        }
    }

    fn variant(&self, value: &Value) -> Option<&'static Shape> {
        let found = match self {
            Tagged(variants) => variants.iter().find(|(tag, _)| value["type"] == *tag),
            Either(variants) => variants.iter().find(|(field, _)| !value[*field].is_null()),
            _ => None,
        };
        found.map(|(_, shape)| *shape)
    }

    /// What `value` should have been, if it is wrong at its top level.
    fn mismatch(&self, value: &Value) -> Option<String> {
        let names = |variants: &[(&str, &Shape)]| variants.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        Some(match self {
            Text if !value.is_string() => "a string".into(),
            Base64 if !value.as_str().is_some_and(is_base64) => "base64".into(),
            Flag if !value.is_boolean() => "a boolean".into(),
            Number if !value.is_number() => "a number".into(),
            Integer if !is_integer(value) => "an integer".into(),
            Fraction if !value.as_f64().is_some_and(|n| (0.0..=1.0).contains(&n)) => "a number from 0 to 1".into(),
            OneOf(words) if !words.iter().any(|word| value == word) => format!("one of {}", words.join(", ")),
            Array(..) if !value.is_array() => "an array".into(),
            Array(_, limit) if elements(value).len() > *limit => format!("at most {limit} long"),
            Object(_) | All(_) if !value.is_object() => "an object".into(),
            Tagged(variants) if self.variant(value).is_none() => format!("of a known `type` ({})", names(variants)),
            Either(variants) if self.variant(value).is_none() => format!("an object with one of {}", names(variants)),
            _ => return None,
        })
    }
}

/// As lenient as `atob`, with which clients check it: line breaks and missing padding pass.
fn is_base64(text: &str) -> bool {
    let mut digits: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    digits.resize(digits.len().next_multiple_of(4), b'=');
    BASE64_STANDARD.decode(digits).is_ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn problems(method: &str, result: Value) -> Vec<String> {
        of_result(method).iter().flat_map(|shape| shape.problems(&result)).collect()
    }

    #[test]
    fn each_problem_names_its_field() {
        let content = json!([{"type": "image", "data": "data:image/png;base64,AA=="}, {"type": "json"}]);
        assert_eq!(
            problems("tools/call", json!({"content": content, "isError": null})),
            [
                "`content[0].data` is not base64",
                "`content[0].mimeType` is missing",
                "`content[1]` is not of a known `type` (text, image, audio, resource_link, resource)",
                "`isError` is null, not a boolean",
            ]
        );
    }

    #[test]
    fn a_null_is_wrong_only_in_a_field_that_the_schema_defines() {
        let contents = json!({"uri": "a:b", "text": ""});
        for block in [json!({"type": "text", "text": ""}), json!({"type": "resource", "resource": contents})] {
            let with = |field: &str| {
                let mut block = block.clone();
                block[field] = Value::Null;
                problems("tools/call", json!({"content": [block], "nextCursor": null}))
            };
            assert_eq!(with("_meta"), ["`content[0]._meta` is null, not an object"]);
            assert_eq!([with("annotations").len(), with("mimeType").len()], [1, 0]);
        }
        let prompts = json!([{"name": "p", "arguments": [{"name": "a", "icons": null}]}]);
        assert_eq!(
            problems("prompts/list", json!({"prompts": prompts, "nextCursor": null})),
            ["`nextCursor` is null, not a string"]
        );
    }

    #[test]
    fn unknown_fields_and_wrapped_base64_pass() {
        let result = json!({"contents": [{"uri": "a:b", "blob": "AAAA\nAA", "extra": 1}], "other": null});
        assert_eq!(problems("resources/read", result), Vec::<String>::new());
    }
}

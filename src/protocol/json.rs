//! Reading JSON from a peer within fixed bounds, and looking into it without panics.

use serde::de::IgnoredAny;
use serde_json::Value;

/// A parsed value takes about 100 bytes however short its text, so bytes alone do not bound memory.
const MAX_VALUES: usize = 400_000;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    NotJson,
    /// Valid JSON that is nested too deeply or holds too many values.
    TooComplex,
}

/// Parses one message. A lone surrogate, which JSON allows and Rust does not, becomes U+FFFD.
pub(crate) fn parse(bytes: &[u8]) -> Result<Value, Unreadable> {
    let text = std::str::from_utf8(bytes).map_err(|_| Unreadable::NotJson)?;
    let affordable = bytes.len() < MAX_VALUES || count_values(bytes) <= MAX_VALUES;
    if affordable && let Ok(value) = serde_json::from_str(text) {
        return Ok(value);
    }
    serde_json::from_str::<IgnoredAny>(text).map_err(|_| Unreadable::NotJson)?;
    affordable
        .then(|| serde_json::from_str(&replace_lone_surrogates(text)).ok())
        .flatten()
        .ok_or(Unreadable::TooComplex)
}

/// Roughly how many values the JSON text holds.
pub(crate) fn count_values(bytes: &[u8]) -> usize {
    let (mut count, mut in_string, mut escaped) = (1, false, false);
    for &byte in bytes {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

fn replace_lone_surrogates(text: &str) -> String {
    let unit = |at: &str| u16::from_str_radix(at.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('\\') {
        let (before, escape) = rest.split_at(start);
        repaired.push_str(before);
        let (length, lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ => (2, false),
        };
        let (escape, after) = escape.split_at_checked(length).unwrap_or((escape, ""));
        repaired.push_str(if lone { "\u{FFFD}" } else { escape });
        rest = after;
    }
    repaired + rest
}

/// The elements of an array; none for anything else.
pub(crate) fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The members of an object; none for anything else.
pub(crate) fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// `value` and everything inside it, in document order.
pub(crate) fn descendants(value: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        let value = pending.pop()?;
        match value {
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(fields) => pending.extend(fields.values().rev()),
            _ => {}
        }
        Some(value)
    })
}

/// Roughly the bytes that copying or comparing `value` touches, for code that must bound such work.
pub(crate) fn weight(value: &Value) -> usize {
    const EACH_VALUE: usize = 32;
    let text =
        |value: &Value| value.as_str().map_or(0, str::len) + members(value).map(|(key, _)| key.len()).sum::<usize>();
    descendants(value).map(|inner| EACH_VALUE + text(inner)).sum()
}

/// Whether `value` is a whole number. As in JSON Schema, `1.0` is one.
pub(crate) fn is_integer(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| number.fract() == 0.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_lone_surrogate_is_not_bad_json() {
        let parsed = parse(br#"["\ud83d", "\ud83d\ude00", "\\ud83d"]"#);
        assert_eq!(parsed, Ok(json!(["\u{FFFD}", "\u{1F600}", "\\ud83d"])));
    }

    #[test]
    fn deep_or_wide_json_is_too_complex_rather_than_bad() {
        let deep = "[".repeat(500) + &"]".repeat(500);
        let wide = format!("[{}0]", "0,".repeat(MAX_VALUES));
        assert_eq!(parse(deep.as_bytes()), Err(Unreadable::TooComplex));
        assert_eq!(parse(wide.as_bytes()), Err(Unreadable::TooComplex));
        assert!(parse(format!("{wide:?}").as_bytes()).is_ok());
        assert_eq!(parse(b"\"\xff\""), Err(Unreadable::NotJson));
    }

    proptest! {
        #[test]
        fn repairing_keeps_well_formed_strings(text in any::<String>()) {
            let encoded = json!(text).to_string();
            prop_assert_eq!(replace_lone_surrogates(&encoded), encoded);
        }
    }
}

//! Makes what a server sent fit to keep: no secrets, no paths of this machine, keys in order.

use serde_json::Value;

use super::varying::MARKER;
use super::{Snapshot, View};
use crate::finding::{MASK, Redactor, is_secret_field};
use crate::protocol::Call;
use crate::protocol::json::descendants;

/// Stands for the folder that the server runs from, which is not the same before and after.
pub(crate) const PROJECT: &str = "{project}";

/// Schema keywords whose value belongs to the property above them.
const VALUE_KEYWORDS: [&str; 3] = ["default", "const", "examples"];

#[derive(Clone, Default)]
pub(crate) struct Scrubber {
    redactor: Redactor,
    /// Each placeholder with the path that it stands for, longest path first.
    places: Vec<(&'static str, String)>,
}

impl Scrubber {
    pub(crate) fn new(redactor: Redactor) -> Self {
        Self { redactor, places: Vec::new() }
    }

    /// Records `path` as `placeholder`, and sends `path` where a call says `placeholder`.
    pub(crate) fn with_place(mut self, placeholder: &'static str, path: &std::path::Path) -> Self {
        // A folder just below the root, such as `/app`, also occurs in URLs and prose.
        if path.components().count() > 2 {
            self.places.push((placeholder, path.to_string_lossy().into_owned()));
            // A URL spells a path of Windows with forward slashes.
            if cfg!(windows) {
                self.places.push((placeholder, crate::workspace::paths::slashed(path)));
            }
            self.places.sort_by_key(|(_, path)| std::cmp::Reverse(path.len()));
        }
        self
    }

    /// `call` as it is sent.
    pub(super) fn expand(&self, call: &Call) -> Call {
        let mut call = call.clone();
        each_string(&mut call.params, |_, text| {
            self.places.iter().fold(text.to_owned(), |text, (placeholder, path)| text.replace(placeholder, path))
        });
        call
    }

    /// `call` as it is kept.
    pub(super) fn recorded(&self, call: &Call) -> Call {
        Call::new(&call.method, self.clean(self.expand(call).params))
    }

    pub(super) fn clean(&self, mut value: Value) -> Value {
        each_string(&mut value, |key, text| if is_secret(key, text) { MASK.to_owned() } else { self.text(text) });
        value.sort_all_objects();
        value
    }

    fn text(&self, text: &str) -> String {
        self.places.iter().fold(self.redactor.mask(text), |text, (placeholder, path)| text.replace(path, placeholder))
    }
}

impl Snapshot {
    /// This snapshot as `scrubber` would have recorded it. An earlier release masked fewer things, and
    /// a value that is masked on one side only would read as a difference.
    pub(crate) fn masked_again(&self, scrubber: &Scrubber) -> serde_json::Result<Self> {
        let again = |view: &View| serde_json::from_value(scrubber.clean(serde_json::to_value(view)?));
        Ok(Self {
            old_client: self.old_client.as_ref().map(again).transpose()?,
            new_client: self.new_client.as_ref().map(again).transpose()?,
        })
    }
}

/// A secret is often known by the name in front of it, which JSON keeps apart from the value.
fn is_secret(key: &str, text: &str) -> bool {
    !text.is_empty() && text != MARKER && is_secret_field(key)
}

pub(super) fn holds_mask(value: &Value) -> bool {
    descendants(value).filter_map(Value::as_str).any(|text| text.contains(MASK))
}

/// Replaces every key and string. `replace` also gets the name of the field that holds the string.
fn each_string(value: &mut Value, replace: impl Fn(&str, &str) -> String) {
    let mut pending = vec![(String::new(), value)];
    while let Some((name, value)) = pending.pop() {
        match value {
            Value::String(text) => *text = replace(&name, text),
            Value::Array(items) => pending.extend(items.iter_mut().map(|item| (name.clone(), item))),
            Value::Object(fields) => {
                *fields = std::mem::take(fields).into_iter().map(|(key, value)| (replace("", &key), value)).collect();
                let owner = |key: &String| if VALUE_KEYWORDS.contains(&key.as_str()) { &name } else { key }.clone();
                pending.extend(fields.iter_mut().map(|(key, value)| (owner(key), value)));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_are_masked_by_value_by_shape_and_by_field_name() {
        let mut redactor = Redactor::default();
        redactor.add("hunter2");
        let value = json!({
            "text": "signed in with hunter2 to postgres://ann:pw@db",
            "hunter2": 1,
            "accessToken": "abc",
            "properties": {"api_key": {"type": "string", "default": "swordfish"}},
        });
        let clean = json!({
            "text": "signed in with [redacted] to postgres://[redacted]@db",
            "[redacted]": 1,
            "accessToken": "[redacted]",
            "properties": {"api_key": {"type": "string", "default": "[redacted]"}},
        });
        assert_eq!(Scrubber::new(redactor).clean(value), clean);
    }

    #[test]
    fn cookies_authorization_values_and_keys_are_masked() {
        let key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----";
        let value =
            json!({"headers": {"Set-Cookie": ["sid=abc"], "Authorization": "abc"}, "SECRET_KEY": "abc", "pem": key});
        let clean = Scrubber::default().clean(value).to_string();
        assert!(!clean.contains("abc") && !clean.contains("MIIE"), "{clean}");
    }

    #[test]
    fn a_snapshot_that_masked_less_is_brought_up_to_date() {
        let of =
            |instructions| Snapshot { old_client: Some(View { instructions, ..View::default() }), new_client: None };
        let stored = of(json!({"cookie": "sid=abc", "secret_key": MARKER, "text": "Cookie: token=[redacted]; a=b"}));
        let fresh = of(json!({"cookie": MASK, "secret_key": MARKER, "text": "Cookie: [redacted]"}));
        assert_eq!(stored.masked_again(&Scrubber::default()).unwrap(), fresh);
    }

    #[test]
    fn a_place_is_expanded_in_calls_and_named_in_answers() {
        let scrubber = Scrubber::default().with_place("{tmp}", "/var/x/data".as_ref());
        let sent = scrubber.expand(&Call::new("x", json!({"path": "{tmp}/a"}))).params;
        assert_eq!(sent, json!({"path": "/var/x/data/a"}));
        assert_eq!(scrubber.clean(sent), json!({"path": "{tmp}/a"}));
    }
}

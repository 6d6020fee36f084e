//! The smallest places at which two JSON values differ, and how to show them.

use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::finding::shorten;
use crate::snapshot::varying::{MARKER, MAX_DEPTH, embedded};

const WIDEST_VALUE: usize = 240;

#[derive(Debug)]
pub(super) struct Change {
    pub(super) path: Vec<String>,
    /// `None` for a field that was added.
    pub(super) before: Option<Value>,
    /// `None` for a field that was removed.
    pub(super) after: Option<Value>,
}

impl Change {
    pub(super) fn steps(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    /// The value, if only one side has the field.
    pub(super) fn lone_value(&self) -> Option<&Value> {
        self.before.as_ref().xor(self.after.as_ref())
    }

    pub(super) fn texts(&self) -> Option<(&str, &str)> {
        Some((self.before.as_ref()?.as_str()?, self.after.as_ref()?.as_str()?))
    }

    /// Such as "`inputSchema.required` is gone".
    pub(super) fn phrase(&self) -> String {
        let what = match (&self.before, &self.after) {
            (None, _) => "is new",
            (_, None) => "is gone",
            _ => "changed",
        };
        format!("`{}` {what}", dotted(&self.path))
    }

    /// Lines that start with `-`, `+` or a space.
    pub(super) fn lines(&self) -> Vec<String> {
        let label = if self.path.is_empty() { String::new() } else { format!("{}: ", dotted(&self.path)) };
        if let Some((before, after)) = self.texts().filter(|(a, b)| a.contains('\n') || b.contains('\n')) {
            let heading = (!label.is_empty()).then(|| format!("  {}", label.trim_end()));
            return heading.into_iter().chain(changed_lines(before, after)).collect();
        }
        let [before, after] = [&self.before, &self.after].map(|side| side.as_ref().map(Value::to_string));
        let skipped = before.as_ref().zip(after.as_ref()).map_or(0, |(before, after)| shared_start(before, after));
        let shown = |(sign, text): (char, Option<String>)| {
            let rest: String = text?.chars().skip(skipped).collect();
            Some(format!("{sign} {label}{}{}", if skipped > 0 { "…" } else { "" }, shorten(&rest, WIDEST_VALUE)))
        };
        [('-', before), ('+', after)].into_iter().filter_map(shown).collect()
    }
}

/// How many characters to leave out so that the first difference is in sight.
fn shared_start(before: &str, after: &str) -> usize {
    let shared = before.chars().zip(after.chars()).take_while(|(a, b)| a == b).count();
    if shared > WIDEST_VALUE / 2 { shared - WIDEST_VALUE / 6 } else { 0 }
}

fn changed_lines(before: &str, after: &str) -> Vec<String> {
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(before, after);
    let changed = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
    changed
        .map(|line| format!("{}   {}", line.tag(), shorten(line.value().trim_end_matches('\n'), WIDEST_VALUE)))
        .collect()
}

/// Such as `content[0].text`.
pub(super) fn dotted(path: &[String]) -> String {
    let step = |step: &String| match step.parse::<usize>() {
        Ok(index) => format!("[{index}]"),
        Err(_) if step == MARKER => ".*".to_owned(),
        Err(_) => format!(".{step}"),
    };
    path.iter().map(step).collect::<String>().trim_start_matches('.').to_owned()
}

pub(super) fn changes(before: &Value, after: &Value) -> Vec<Change> {
    let mut found = Vec::new();
    collect(&mut Vec::new(), Some(before), Some(after), &mut found);
    found
}

fn collect(path: &mut Vec<String>, before: Option<&Value>, after: Option<&Value>, found: &mut Vec<Change>) {
    let can_descend = path.len() < MAX_DEPTH;
    let mut descend = |step: String, before, after| {
        path.push(step);
        collect(path, before, after, found);
        path.pop();
    };
    match (before, after) {
        _ if before == after => {}
        // `1.0` and `1` are one number, and serialisers disagree on how to write it.
        (Some(Value::Number(a)), Some(Value::Number(b))) if (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64() => {}
        (Some(Value::Object(a)), Some(Value::Object(b))) if can_descend => {
            for key in a.keys().chain(b.keys().filter(|key| !a.contains_key(*key))) {
                descend(key.clone(), a.get(key), b.get(key));
            }
        }
        (Some(Value::Array(a)), Some(Value::Array(b))) if can_descend && a.len() == b.len() => {
            a.iter().zip(b).enumerate().for_each(|(index, (a, b))| descend(index.to_string(), Some(a), Some(b)));
        }
        _ => {
            let inner = |side: Option<&Value>| embedded(side?.as_str()?);
            let count = found.len();
            if let Some((a, b)) = inner(before).zip(inner(after)) {
                collect(path, Some(&a), Some(&b), found);
            }
            if found.len() == count {
                found.push(Change { path: path.clone(), before: before.cloned(), after: after.cloned() });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shown(before: Value, after: Value) -> Vec<String> {
        changes(&before, &after).iter().flat_map(Change::lines).collect()
    }

    #[test]
    fn a_change_is_shown_at_its_own_path_even_inside_json_text() {
        let lines = shown(
            json!({"a": [{"text": r#"{"n": 1, "m": 2}"#}], "b": 1.0}),
            json!({"a": [{"text": r#"{"n":3,"m":2}"#}], "b": 1}),
        );
        assert_eq!(lines, ["- a[0].text.n: 1", "+ a[0].text.n: 3"]);
    }

    #[test]
    fn long_texts_show_the_part_that_differs() {
        assert_eq!(shown(json!({"t": "a\nb\nc"}), json!({"t": "a\nB\nc"})), ["  t:", "-   b", "+   B"]);
        let lines = shown(json!("x".repeat(900) + "old"), json!("x".repeat(900) + "new"));
        assert!(lines[0].ends_with("xold\"") && lines[1].ends_with("xnew\""), "{lines:?}");
    }
}

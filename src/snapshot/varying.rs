//! Finds what differs between two runs of one server, and marks it so that comparisons pass over it.
//!
//! The marker stands for a value, for a line of a text, or as a key for "any further keys".

use std::time::{Duration, SystemTime};

use serde_json::{Map, Value};

use super::{Replay, Snapshot, View};

pub(super) const MARKER: &str = "[varies]";

/// JSON inside text inside JSON can nest without the parser's own limit applying to the whole.
pub(super) const MAX_DEPTH: usize = 200;

pub(super) fn is_marker(value: &Value) -> bool {
    value == MARKER
}

/// The object or array that `text` spells out, as many tools' results do.
pub(super) fn embedded(text: &str) -> Option<Value> {
    let mut value: Value = text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok())??;
    value.sort_all_objects();
    Some(value)
}

impl Snapshot {
    /// What this recording and `again` agree on, less any text that holds today's date.
    pub(crate) fn settled(self, again: &Self) -> Self {
        let dates = dates_around(SystemTime::now());
        let settle = |first: Option<View>, second: &Option<View>| match (first, second) {
            (Some(first), Some(second)) => Some(first.settled(second, &dates)),
            (first, _) => first,
        };
        Self {
            old_client: settle(self.old_client, &again.old_client),
            new_client: settle(self.new_client, &again.new_client),
        }
    }
}

/// What the date is at `now`, in any time zone.
fn dates_around(now: SystemTime) -> Vec<String> {
    let widest_offset = Duration::from_secs(14 * 3600);
    let date = |time| humantime::format_rfc3339(time).to_string().chars().take("2026-07-28".len()).collect();
    [now - widest_offset, now, now + widest_offset].map(date).into()
}

impl View {
    fn settled(mut self, again: &Self, dates: &[String]) -> Self {
        let (definitions, answers) = (Settler { dates: &[] }, Settler { dates });
        self.instructions = answers.settle(&self.instructions, &again.instructions, 0);
        for (field, items) in &mut self.lists {
            *items = definitions.settle(items, again.lists.get(field).unwrap_or(&Value::Null), 0);
        }
        for (replay, other) in self.calls.iter_mut().zip(&again.calls) {
            answers.settle_replay(replay, other);
        }
        if let (Some(heard), Some(other)) = (&mut self.notifications, &again.notifications) {
            heard.retain(|notification| other.contains(notification));
        }
        if let (Some(http), Some(other)) = (&mut self.http, &again.http) {
            http.serves_concurrently &= other.serves_concurrently;
            http.served_in_a_row = http.served_in_a_row.min(other.served_in_a_row);
            http.refuses.retain(|stranger, refused| other.refuses.get(stranger) == Some(refused));
        }
        self
    }
}

struct Settler<'a> {
    dates: &'a [String],
}

impl Settler<'_> {
    fn settle_replay(&self, replay: &mut Replay, other: &Replay) {
        replay.answer = self.settle_answer(&replay.answer, &other.answer);
        replay.reports_progress &= other.reports_progress;
        replay.declined = replay
            .declined
            .as_ref()
            .zip(other.declined.as_ref())
            .map(|(first, second)| self.settle_answer(first, second));
        replay.questions = if replay.questions.len() == other.questions.len() {
            replay.questions.iter().zip(&other.questions).map(|(first, second)| self.settle(first, second, 0)).collect()
        } else {
            vec![MARKER.into()]
        };
        let [first, second] = [&replay.concurrent, &other.concurrent].map(|answers| in_order(&replay.answer, answers));
        replay.concurrent = if first == second {
            first
        } else {
            // The answers cannot be paired, so only what all of them share is kept.
            let shared = first.iter().chain(&second).cloned().reduce(|all, next| self.settle_answer(&all, &next));
            shared.map_or_else(Vec::new, |shared| vec![shared; first.len()])
        };
    }

    fn settle_answer(&self, first: &Value, second: &Value) -> Value {
        let outcome = |answer: &Value| (answer.get("result").is_some(), answer.get("lost").is_some());
        let same_outcome =
            outcome(first) == outcome(second) && first["result"]["isError"] == second["result"]["isError"];
        if same_outcome { self.settle(first, second, 0) } else { MARKER.into() }
    }

    fn settle(&self, first: &Value, second: &Value, depth: usize) -> Value {
        match (first, second) {
            (Value::Object(first), Value::Object(second)) if depth < MAX_DEPTH => {
                let shared =
                    |(key, value): (&String, _)| Some((key.clone(), self.settle(value, second.get(key)?, depth + 1)));
                let mut fields: Map<_, _> = first.iter().filter_map(shared).collect();
                if fields.len() < first.len().max(second.len()) {
                    fields.insert(MARKER.to_owned(), MARKER.into());
                }
                fields.into()
            }
            (Value::Array(first), Value::Array(second)) if first.len() == second.len() && depth < MAX_DEPTH => {
                first.iter().zip(second).map(|(first, second)| self.settle(first, second, depth + 1)).collect()
            }
            (Value::String(first), Value::String(second)) => self.settle_text(first, second, depth).into(),
            _ if first == second => first.clone(),
            _ => MARKER.into(),
        }
    }

    fn settle_text(&self, first: &str, second: &str, depth: usize) -> String {
        let is_stable = |a: &str, b: &str| a == b && !self.dates.iter().any(|date| a.contains(date));
        if is_stable(first, second) {
            return first.to_owned();
        }
        if let (Some(first), Some(second)) = (embedded(first), embedded(second)) {
            return self.settle(&first, &second, depth + 1).to_string();
        }
        let lines =
            paired_lines(first, second).map(|lines| lines.map(|(a, b)| if is_stable(a, b) { a } else { MARKER }));
        lines.map_or_else(|| MARKER.to_owned(), |lines| lines.collect::<Vec<_>>().join("\n"))
    }
}

fn paired_lines<'a>(first: &'a str, second: &'a str) -> Option<impl Iterator<Item = (&'a str, &'a str)>> {
    let (first, second) = (first.split('\n'), second.split('\n'));
    (first.clone().count() == second.clone().count()).then(|| first.zip(second))
}

/// `answers`, masked like `pattern` and sorted, so that the order of arrival does not show.
pub(super) fn in_order(pattern: &Value, answers: &[Value]) -> Vec<Value> {
    let mut answers: Vec<_> = answers.iter().map(|answer| mask(pattern, answer)).collect();
    answers.sort_by_cached_key(Value::to_string);
    answers
}

/// `value` with the marker wherever `pattern` has it.
pub(super) fn mask(pattern: &Value, value: &Value) -> Value {
    mask_below(pattern, value, 0)
}

fn mask_below(pattern: &Value, value: &Value, depth: usize) -> Value {
    match (pattern, value) {
        _ if is_marker(pattern) => MARKER.into(),
        _ if depth >= MAX_DEPTH => value.clone(),
        (Value::Object(pattern), Value::Object(fields)) => {
            let is_open = pattern.contains_key(MARKER);
            let masked = fields.iter().filter_map(|(key, value)| match pattern.get(key) {
                Some(pattern) => Some((key.clone(), mask_below(pattern, value, depth + 1))),
                None => (!is_open).then(|| (key.clone(), value.clone())),
            });
            masked.chain(is_open.then(|| (MARKER.to_owned(), MARKER.into()))).collect()
        }
        (Value::Array(pattern), Value::Array(items)) => {
            let pattern = pattern.iter().chain(std::iter::repeat(&Value::Null));
            pattern.zip(items).map(|(pattern, item)| mask_below(pattern, item, depth + 1)).collect()
        }
        (Value::String(pattern), Value::String(text)) if pattern.contains(MARKER) => {
            if let (Some(pattern), Some(value)) = (embedded(pattern), embedded(text)) {
                return mask_below(&pattern, &value, depth + 1).to_string().into();
            }
            let lines = paired_lines(pattern, text).map(|lines| lines.map(|(a, b)| if a == MARKER { a } else { b }));
            lines.map_or_else(|| text.clone(), |lines| lines.collect::<Vec<_>>().join("\n")).into()
        }
        _ => value.clone(),
    }
}

/// The paths in `value` at which something is set aside. The whole value is the empty path.
pub(super) fn marked_paths(value: &Value) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    let mut pending = vec![(Vec::new(), value.clone())];
    while let Some((path, value)) = pending.pop() {
        let below = |step: String, value| ([path.clone(), vec![step]].concat(), value);
        match value {
            Value::Object(fields) => pending.extend(fields.into_iter().map(|(key, value)| below(key, value))),
            Value::Array(items) => {
                pending.extend(items.into_iter().enumerate().map(|(index, item)| below(index.to_string(), item)));
            }
            Value::String(text) if text.contains(MARKER) => match embedded(&text) {
                Some(inner) => pending.push((path, inner)),
                None => found.push(path),
            },
            _ => {}
        }
    }
    found.sort();
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn settle(first: &Value, second: &Value) -> Value {
        Settler { dates: &["2026-07-28".to_owned()] }.settle(first, second, 0)
    }

    #[test]
    fn only_the_field_or_line_that_differs_is_set_aside() {
        let run =
            |id: u32| json!({"id": id, "text": format!("Saved\nid {id}"), "json": format!(r#"{{"n":1, "id":{id}}}"#)});
        let settled = settle(&run(1), &run(2));
        assert_eq!(settled, json!({"id": "[varies]", "text": "Saved\n[varies]", "json": r#"{"id":"[varies]","n":1}"#}));
        assert_eq!(mask(&settled, &run(3)), settled);
        assert_eq!(marked_paths(&settled), [vec!["id"], vec!["json", "id"], vec!["text"]]);
        assert_eq!(mask(&settled, &json!({"text": "Lost\nid 3"})), json!({"text": "Lost\n[varies]"}));
    }

    #[test]
    fn keys_that_come_and_go_leave_the_stable_ones_checked() {
        let settled = settle(&json!({"a": 1, "x1": 2}), &json!({"a": 1, "x2": 2}));
        assert_eq!(mask(&settled, &json!({"a": 1, "x3": 2})), settled);
        assert_ne!(mask(&settled, &json!({"x3": 2})), settled);
    }

    #[test]
    fn todays_date_is_set_aside_even_when_both_runs_agree() {
        let value = json!(["on 2026-07-28", "on 1999-01-01"]);
        assert_eq!(settle(&value, &value), json!(["[varies]", "on 1999-01-01"]));
    }

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![(0..3).prop_map(Value::from), "[ab\n]{0,4}".prop_map(Value::from)];
        leaf.prop_recursive(3, 16, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::btree_map("[ab]", inner, 0..3).prop_map(|fields| json!(fields)),
            ]
        })
    }

    proptest! {
        #[test]
        fn both_runs_fit_what_they_settle_on(first in values(), second in values()) {
            let settled = settle(&first, &second);
            prop_assert_eq!(&mask(&settled, &first), &settled);
            prop_assert_eq!(&mask(&settled, &second), &settled);
        }
    }
}

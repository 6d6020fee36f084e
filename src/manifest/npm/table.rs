//! Adds, changes and removes the entries of a map, in the layout that the file already has.

use std::collections::{BTreeMap, BTreeSet};

use super::{Entry, Item};
use crate::edit::{Edit, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    Yaml,
}

/// What should become of one map of names to strings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    pub(crate) remove: BTreeSet<String>,
    pub(crate) set: BTreeMap<String, String>,
}

impl Changes {
    /// New entries keep a sorted map sorted. In any other they take the place of a removed one, or go last.
    pub(crate) fn edits(&self, text: &str, map: &Item, syntax: Syntax) -> Vec<Edit> {
        let layout = Layout::of(text, map, syntax);
        let entries = map.entries();
        let is_removed = |entry: &Entry| self.remove.contains(&entry.key) && !self.set.contains_key(&entry.key);
        let is_sorted = entries.is_sorted_by_key(|entry| &entry.key);
        let mut edits = Vec::new();
        // The last list is for the end of the map.
        let mut before: Vec<Vec<String>> = vec![Vec::new(); entries.len() + 1];
        for (key, value) in &self.set {
            if let Some(old) = map.get(key) {
                edits.push(Edit::replace(old.range.clone(), layout.value(value)));
                continue;
            }
            let place = match is_sorted {
                true => entries.iter().position(|entry| entry.key > *key),
                false => entries.iter().position(|entry| is_removed(entry) && same_scope(&entry.key, key)),
            };
            before[place.unwrap_or(entries.len())].push(layout.entry(key, value));
        }
        let Some(last_kept) = entries.iter().rposition(|entry| !is_removed(entry)) else {
            return vec![layout.refill(text, map, &before.concat())];
        };
        for (index, entry) in entries[..=last_kept].iter().enumerate() {
            let start = entry.key_range.start;
            edits.extend(before[index].iter().map(|new| Edit::insert(start, format!("{new}{}", layout.separator))));
            if is_removed(entry) {
                let rest = text[entry.range().end..].trim_start().trim_start_matches(',').trim_start();
                edits.push(Edit::delete(start..text.len() - rest.len()));
            }
        }
        let end = entries[last_kept].range().end;
        // In a YAML block, a comment stays with its line.
        let append_at = if layout.is_block { lines::line_end(text, end) } else { end };
        let appended = before[last_kept + 1..].iter().flatten();
        edits.extend(appended.map(|new| Edit::insert(append_at, format!("{}{new}", layout.separator))));
        edits.extend(entries[last_kept + 1..].last().map(|last| Edit::delete(append_at..last.range().end)));
        edits
    }

    /// The edit that adds these entries to a JSON object as a new map called `name`.
    pub(crate) fn new_section(&self, text: &str, object: &Item, name: &str) -> Edit {
        let layout = Layout::of(text, object, Syntax::Json);
        let entries: Vec<String> = self.set.iter().map(|(key, value)| layout.entry(key, value)).collect();
        let map = match layout.separator.strip_prefix(",\n") {
            Some(indent) => {
                format!("{{\n{indent}{indent}{}\n{indent}}}", entries.join(&format!(",\n{indent}{indent}")))
            }
            None => format!("{{{}}}", entries.join(&layout.separator)),
        };
        let section = format!("\"{name}\"{}{map}", layout.colon);
        match object.entries().last() {
            Some(last) => Edit::insert(last.range().end, format!("{}{section}", layout.separator)),
            None => Edit::insert(object.range.start + 1, section),
        }
    }
}

/// Puts `values` in the place of one string of a JSON list.
pub(crate) fn replace_in_list(text: &str, item: &Item, values: &[&str]) -> Edit {
    let quoted: Vec<String> = values.iter().map(|value| serde_json::Value::from(*value).to_string()).collect();
    Edit::replace(item.range.clone(), quoted.join(&separator_at(text, item.range.start, ",")))
}

/// Puts one entry for each of `keys`, all with the same value, in the place of a JSON entry.
pub(crate) fn repeat_entry(text: &str, entry: &Entry, keys: &[&str]) -> Edit {
    let rest = &text[entry.key_range.end..entry.value.range.end];
    let entries: Vec<String> = keys.iter().map(|key| format!("\"{key}\"{rest}")).collect();
    Edit::replace(entry.range(), entries.join(&separator_at(text, entry.key_range.start, ",")))
}

fn same_scope(one: &str, other: &str) -> bool {
    one.split('/').next() == other.split('/').next()
}

fn separator_at(text: &str, offset: usize, comma: &str) -> String {
    let indent = lines::indentation(text, offset);
    let opens_line = lines::line_start(text, offset) + indent.len() == offset;
    if opens_line { format!("{comma}\n{indent}") } else { format!("{comma} ") }
}

struct Layout {
    syntax: Syntax,
    /// A YAML map without braces.
    is_block: bool,
    separator: String,
    colon: &'static str,
    quote: char,
}

impl Layout {
    fn of(text: &str, map: &Item, syntax: Syntax) -> Self {
        let is_block = !text[map.range.clone()].starts_with('{');
        let comma = if is_block { "" } else { "," };
        let last = map.entries().last();
        let is_tight = last.is_some_and(|last| last.key_range.end + 1 == last.value.range.start);
        let separator = last.map_or(", ".to_owned(), |last| separator_at(text, last.key_range.start, comma));
        let quote = if syntax == Syntax::Json || text[map.range.clone()].contains('"') { '"' } else { '\'' };
        Self {
            syntax,
            is_block,
            separator: if is_tight && separator == ", " { comma.to_owned() } else { separator },
            colon: if is_tight { ":" } else { ": " },
            quote,
        }
    }

    fn entry(&self, key: &str, value: &str) -> String {
        format!("{}{}{}", self.value(key), self.colon, self.value(value))
    }

    /// Package names and ranges hold nothing that needs an escape.
    fn value(&self, value: &str) -> String {
        let is_plain = value.starts_with(|first: char| first.is_ascii_alphanumeric() || "^~".contains(first));
        if self.syntax == Syntax::Yaml && is_plain { value.to_owned() } else { format!("{0}{value}{0}", self.quote) }
    }

    /// For a map that keeps none of its entries.
    fn refill(&self, text: &str, map: &Item, new: &[String]) -> Edit {
        match (map.entries().first(), map.entries().last()) {
            (Some(first), Some(last)) if !new.is_empty() => {
                Edit::replace(first.key_range.start..last.range().end, new.join(&self.separator))
            }
            _ => match lines::indentation(text, map.range.start) {
                indent if indent.is_empty() || new.is_empty() || self.syntax == Syntax::Yaml => {
                    Edit::replace(map.range.clone(), format!("{{{}}}", new.join(", ")))
                }
                indent => {
                    let entries = new.join(&format!(",\n{indent}{indent}"));
                    Edit::replace(map.range.clone(), format!("{{\n{indent}{indent}{entries}\n{indent}}}"))
                }
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn changed(text: &str, syntax: Syntax, remove: &[&str], set: &[(&str, &str)]) -> String {
        let root = if syntax == Syntax::Json { Item::json(text) } else { Item::yaml(text) }.unwrap();
        let changes = Changes {
            remove: remove.iter().map(|key| (*key).to_owned()).collect(),
            set: set.iter().map(|(key, value)| ((*key).to_owned(), (*value).to_owned())).collect(),
        };
        crate::edit::apply(text, changes.edits(text, root.get("deps").unwrap(), syntax)).unwrap()
    }

    #[test]
    fn a_sorted_map_stays_sorted() {
        let text = "{\n\t\"deps\": {\n\t\t\"@m/old\": \"1\",\n\t\t\"b\": \"1\"\n\t}\n}";
        assert_eq!(
            changed(text, Syntax::Json, &["@m/old"], &[("@m/new", "2"), ("b", "3"), ("c", "4")]),
            "{\n\t\"deps\": {\n\t\t\"@m/new\": \"2\",\n\t\t\"b\": \"3\",\n\t\t\"c\": \"4\"\n\t}\n}"
        );
    }

    #[test]
    fn in_an_unsorted_map_the_successor_takes_the_old_place() {
        let text = r#"{"deps":{"z":"1","@m/old":"1","b":"1"}}"#;
        assert_eq!(
            changed(text, Syntax::Json, &["@m/old"], &[("@m/new", "2"), ("a", "1")]),
            r#"{"deps":{"z":"1","@m/new":"2","b":"1","a":"1"}}"#
        );
    }

    #[test]
    fn yaml_keeps_its_comments_and_quotes() {
        let text = "deps:\n  '@m/old': ^1.0.0 # first\n  b: 1.0.0 # last\nother: 1\n";
        assert_eq!(
            changed(text, Syntax::Yaml, &[], &[("@m/p", "^2.0.0"), ("c", "^3.0.0")]),
            "deps:\n  '@m/old': ^1.0.0 # first\n  '@m/p': ^2.0.0\n  b: 1.0.0 # last\n  c: ^3.0.0\nother: 1\n"
        );
    }

    proptest! {
        #[test]
        fn the_result_is_the_map_that_was_asked_for(
            keys in prop::collection::vec("[a-f]", 0..5),
            remove in prop::collection::vec("[a-f]", 0..4),
            set in prop::collection::vec("[a-f]", 0..4),
            pretty: bool,
        ) {
            let mut map: serde_json::Map<_, _> = keys.into_iter().map(|key| (key, "old".into())).collect();
            let document = serde_json::json!({"deps": map, "after": 1});
            let text = if pretty { format!("{document:#}") } else { document.to_string() };
            let remove: Vec<&str> = remove.iter().map(String::as_str).collect();
            let set: Vec<(&str, &str)> = set.iter().map(|key| (key.as_str(), "new")).collect();
            map.retain(|key, _| !remove.contains(&key.as_str()));
            map.extend(set.iter().map(|(key, value)| ((*key).to_owned(), (*value).into())));
            let result: serde_json::Value = serde_json::from_str(&changed(&text, Syntax::Json, &remove, &set)).unwrap();
            prop_assert_eq!(result, serde_json::json!({"deps": map, "after": 1}));
        }
    }
}

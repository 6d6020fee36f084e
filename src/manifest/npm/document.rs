//! JSON and YAML as one tree that remembers where each part stands in the text.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use saphyr_parser::{Event, Parser};

/// Manifests are shallow. Whatever lies deeper is read as [`Content::Other`].
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) range: Range<usize>,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Text(String),
    Map(Vec<Entry>),
    List(Vec<Item>),
    Other,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: String,
    pub(crate) key_range: Range<usize>,
    pub(crate) value: Item,
}

impl Entry {
    pub(crate) fn range(&self) -> Range<usize> {
        self.key_range.start..self.value.range.end
    }
}

/// Why a text is not a manifest.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Invalid {
    pub(crate) offset: usize,
    message: String,
}

impl Item {
    /// A JSON object, as a manifest is.
    pub(crate) fn json(text: &str) -> Result<Self, Invalid> {
        let not_an_object = || Invalid { offset: 0, message: "it does not hold an object".to_owned() };
        Some(Self::any_json(text)?).filter(Self::is_map).ok_or_else(not_an_object)
    }

    /// Comments and trailing commas are accepted, as Deno and Bun accept them.
    pub(crate) fn any_json(text: &str) -> Result<Self, Invalid> {
        let options = jsonc_parser::ParseOptions {
            allow_missing_commas: false,
            allow_loose_object_property_names: false,
            allow_single_quoted_strings: false,
            ..Default::default()
        };
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)
            .map_err(|error| Invalid { offset: error.range().start, message: error.kind().to_string() })?;
        Ok(parsed.value.map_or(Item { range: 0..0, content: Content::Other }, |value| from_json(&value, 0)))
    }

    /// The first document. An alias is read as [`Content::Other`].
    pub(crate) fn yaml(text: &str) -> Result<Self, Invalid> {
        // The parser counts characters.
        let offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).collect();
        let byte = |index: usize| offsets.get(index).copied().unwrap_or(text.len());
        let mut open: Vec<(usize, Vec<Item>)> = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event
                .map_err(|error| Invalid { offset: byte(error.marker().index()), message: error.info().to_owned() })?;
            let range = byte(span.start.index())..byte(span.end.index());
            let item = match event {
                Event::Scalar(value, ..) => {
                    Item { range: scalar_range(text, range), content: Content::Text(value.into()) }
                }
                Event::Alias(_) => Item { range, content: Content::Other },
                Event::MappingStart(..) | Event::SequenceStart(..) => {
                    open.push((range.start, Vec::new()));
                    continue;
                }
                Event::MappingEnd | Event::SequenceEnd => {
                    let (start, items) = open.pop().unwrap_or_default();
                    let is_flow = text[start..].starts_with(['{', '[']);
                    let end = if is_flow { range.start + 1 } else { items.last().map_or(start, |last| last.range.end) };
                    let content = match event {
                        _ if open.len() > MAX_DEPTH => Content::Other,
                        Event::MappingEnd => Content::Map(paired(items)),
                        _ => Content::List(items),
                    };
                    Item { range: start..end.min(text.len()), content }
                }
                _ => continue,
            };
            match open.last_mut() {
                Some((_, items)) => items.push(item),
                None => return Ok(item),
            }
        }
        Ok(Item { range: 0..0, content: Content::Other })
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    pub(crate) fn items(&self) -> &[Item] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    /// Of repeated keys the last counts, as in `JSON.parse`.
    pub(crate) fn get(&self, key: &str) -> Option<&Item> {
        self.entries().iter().rfind(|entry| entry.key == key).map(|entry| &entry.value)
    }

    pub(crate) fn at(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self, |item, key| item.get(key))
    }
}

fn from_json(value: &ast::Value, depth: usize) -> Item {
    let entry = |property: &ast::ObjectProp| Entry {
        key: property.name.as_str().to_owned(),
        key_range: property.name.start()..property.name.end(),
        value: from_json(&property.value, depth + 1),
    };
    let content = match value {
        _ if depth > MAX_DEPTH => Content::Other,
        ast::Value::StringLit(literal) => Content::Text(literal.value.to_string()),
        ast::Value::Object(object) => Content::Map(object.properties.iter().map(entry).collect()),
        ast::Value::Array(array) => {
            Content::List(array.elements.iter().map(|item| from_json(item, depth + 1)).collect())
        }
        _ => Content::Other,
    };
    Item { range: value.start()..value.end(), content }
}

/// The span of a quoted scalar can run on over the comment after it.
fn scalar_range(text: &str, span: Range<usize>) -> Range<usize> {
    let written = text.get(span.clone()).unwrap_or_default();
    let quote = written.chars().next().filter(|first| matches!(first, '"' | '\''));
    let length = quote.and_then(|quote| written[1..].find(quote)).map_or(written.trim_end().len(), |inner| inner + 2);
    span.start..span.start + length
}

fn paired(items: Vec<Item>) -> Vec<Entry> {
    let mut items = items.into_iter();
    std::iter::from_fn(|| {
        let (key, value) = (items.next()?, items.next()?);
        Some(Entry { key: key.text().unwrap_or_default().to_owned(), key_range: key.range, value })
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn yaml_ranges_are_bytes_and_leave_out_comments() {
        let text = "# Größe\ncatalog:\n  '@a/b': '^1.0.0' # pinned\n  zod: ^3.25.0 # old\nflow: {a: 1}\n";
        let root = Item::yaml(text).unwrap();
        let written = |keys: &[&str]| &text[root.at(keys).unwrap().range.clone()];
        assert_eq!(written(&["catalog", "@a/b"]), "'^1.0.0'");
        assert_eq!(written(&["catalog", "zod"]), "^3.25.0");
        assert_eq!(written(&["flow"]), "{a: 1}");
    }

    #[test]
    fn a_fault_in_json_has_a_place() {
        assert_eq!(Item::json("{\"a\": 1, \"b\" }").unwrap_err().offset, 13);
        assert!(Item::json("[]").is_err() && Item::json("").is_err());
        assert!(Item::json(&"{\"a\":".repeat(100_000)).is_err());
    }

    proptest! {
        #[test]
        fn no_text_panics(text in "[-a\"'é{}\\[\\]:,#&*\n ]{0,40}") {
            for item in [Item::json(&text), Item::yaml(&text)].into_iter().flatten() {
                prop_assert!(item.entries().iter().all(|entry| text.get(entry.value.range.clone()).is_some()));
            }
        }
    }
}

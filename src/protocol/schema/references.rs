//! The one place that knows what a `$ref` points to. Nothing outside the schema is ever fetched.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::{address, subschemas};

/// The base of a schema that names none. It only serves to join relative `$id`s.
const NO_BASE: &str = "https://mcp-migrate.invalid/schema.json";
/// Each relative `$id` repeats its parent's, so a long one would multiply.
const MAX_ID_BYTES: usize = 1024;

/// An index of one schema's `$id`s and anchors. It is built in one pass, and no lookup searches.
pub(crate) struct References<'a> {
    root: &'a Value,
    /// The root, then each subschema that has an `$id` of its own.
    resources: Vec<Resource<'a>>,
    by_url: HashMap<Url, usize>,
    /// The resource in which each subschema lies.
    homes: HashMap<*const Value, usize>,
}

struct Resource<'a> {
    url: Option<Url>,
    schema: &'a Value,
    anchors: HashMap<&'a str, &'a Value>,
}

impl<'a> References<'a> {
    pub(crate) fn of(root: &'a Value) -> Self {
        let top = Resource { url: Url::parse(NO_BASE).ok(), schema: root, anchors: HashMap::new() };
        let mut index = Self { root, resources: vec![top], by_url: HashMap::new(), homes: HashMap::new() };
        let mut homes: Vec<usize> = Vec::new();
        for sub in subschemas(root) {
            homes.push(index.add(sub.schema, sub.parent.map_or(0, |parent| homes[parent])));
        }
        index
    }

    /// Records the names of `schema`, which lies in the resource `outer`. Returns its own resource.
    fn add(&mut self, schema: &'a Value, outer: usize) -> usize {
        // Draft 4 calls it `id`, and until 2019 an anchor was written as its fragment.
        let id = schema["$id"].as_str().or(schema["id"].as_str()).unwrap_or_default();
        let (document, old_anchor) = id.split_once('#').unwrap_or((id, ""));
        let mut home = outer;
        if !document.is_empty()
            && let Some(url) = self.join(outer, document)
        {
            home = self.resources.len();
            self.by_url.entry(url.clone()).or_insert(home);
            self.resources.push(Resource { url: Some(url), schema, anchors: HashMap::new() });
        }
        let anchors = [schema["$anchor"].as_str(), schema["$dynamicAnchor"].as_str(), Some(old_anchor)];
        for name in anchors.into_iter().flatten().filter(|name| !name.is_empty()) {
            self.resources[home].anchors.entry(name).or_insert(schema);
        }
        self.homes.insert(address(schema), home);
        home
    }

    fn join(&self, resource: usize, document: &str) -> Option<Url> {
        let url = self.resources[resource].url.as_ref()?.join(document).ok()?;
        (url.as_str().len() <= MAX_ID_BYTES).then_some(url)
    }

    /// What the `$ref` of `schema`, a part of the indexed document, points to.
    pub(crate) fn target(&self, schema: &Value) -> Option<&'a Value> {
        self.resolve(schema, schema["$ref"].as_str()?)
    }

    pub(super) fn resolve(&self, from: &Value, reference: &str) -> Option<&'a Value> {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let home = self.home(from);
        if document.is_empty() {
            // Generators that give a nested schema an `$id` often go on pointing from the root.
            return self.find(home, &fragment).or_else(|| self.find(self.home(self.root), &fragment));
        }
        self.find(*self.by_url.get(&self.join(home, document)?)?, &fragment)
    }

    fn home(&self, schema: &Value) -> usize {
        self.homes.get(&address(schema)).or(self.homes.get(&address(self.root))).copied().unwrap_or_default()
    }

    fn find(&self, resource: usize, fragment: &str) -> Option<&'a Value> {
        let Resource { schema, anchors, .. } = &self.resources[resource];
        anchors.get(fragment).copied().or_else(|| schema.pointer(fragment))
    }

    /// Whether a schema below the root has an `$id`. Only then can a dynamic reference differ from a plain one.
    pub(super) fn has_nested_resources(&self) -> bool {
        self.resources.len() > self.home(self.root) + 1
    }
}

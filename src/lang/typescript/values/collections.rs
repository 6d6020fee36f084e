//! What the elements of an array, a map, a set or an object used as a table hold.

use super::{Question, Value, Values};
use crate::lang::typescript::{Call, Node, Program};

impl<'a> Program<'a> {
    pub(super) fn is_collection(&self, value: &Value<'a>) -> bool {
        match value {
            Value::Array(_) => true,
            Value::External { module, path, .. } => {
                module.is_empty() && matches!(path.as_str(), "Map()" | "Set()" | "WeakMap()")
            }
            Value::Type(written) => element_type(*written).is_some(),
            _ => false,
        }
    }

    pub(super) fn collection_result(&self, call: &Call<'a>, method: &str, collections: Values<'a>) -> Values<'a> {
        match method {
            "get" | "find" | "at" | "pop" | "shift" => self.elements(&collections),
            "filter" | "slice" | "sort" | "reverse" | "values" => collections,
            "map" | "flatMap" | "concat" | "flat" => vec![Value::Array(call.node)],
            _ => vec![Value::Unknown],
        }
    }

    /// What any element of these collections may hold.
    pub(crate) fn elements(&self, collections: &[Value<'a>]) -> Values<'a> {
        let elements = |collection: &Value<'a>| match *collection {
            Value::Array(origin) | Value::Object(origin) => self.contents(origin, collection),
            Value::External { site: Some(origin), .. } if self.is_collection(collection) => {
                self.contents(origin, collection)
            }
            Value::External { ref module, ref path, site } if !module.is_empty() => {
                vec![Value::External { module: module.clone(), path: format!("{path}[]"), site }]
            }
            Value::Module(file) => self.all_exports(file),
            Value::Type(written) => self.typed(vec![Value::Unknown], element_type(written)),
            _ => vec![Value::Unknown],
        };
        collections.iter().flat_map(elements).collect()
    }

    fn contents(&self, origin: Node<'a>, collection: &Value<'a>) -> Values<'a> {
        self.remembered(origin, Question::Elements, || {
            let initial = match origin.call() {
                Some(call) => self.derived(&call),
                None => origin.children().flat_map(|entry| self.spread(entry)).collect(),
            };
            [initial, self.stored_in(origin, collection)].concat()
        })
    }

    fn spread(&self, entry: Node<'a>) -> Values<'a> {
        match entry.kind() {
            "spread_element" => self.elements(&self.values_of(entry.first())),
            "pair" | "method_definition" => self.entry_values(entry),
            _ => self.values(entry),
        }
    }

    /// The elements with which `new Map<K, V>()`, `Object.values(x)`, `list.map(f)` and the like start.
    fn derived(&self, call: &Call<'a>) -> Values<'a> {
        let given = || self.values_of(call.arguments.iter().copied());
        let flattened = |values: Values<'a>| -> Values<'a> {
            values
                .into_iter()
                .flat_map(|item| if self.is_collection(&item) { self.elements(&[item]) } else { vec![item] })
                .collect()
        };
        match call.method() {
            _ if call.is_new => {
                let unknown = call.argument(0).map(|_| Value::Unknown).into_iter().collect();
                self.typed(unknown, call.node.field("type_arguments").and_then(|list| list.children().last()))
            }
            Some((_, "map")) => self.results(given(), call.node),
            Some((_, "flatMap")) => flattened(self.results(given(), call.node)),
            Some((list, "concat")) => flattened([self.values(list), given()].concat()),
            Some((list, "flat")) => flattened(self.elements(&self.values(list))),
            _ => self.elements(&given()),
        }
    }

    /// What the file that makes a collection puts into it later.
    fn stored_in(&self, origin: Node<'a>, collection: &Value<'a>) -> Values<'a> {
        let outer = origin.wrapped();
        let holder =
            outer.parent().and_then(|parent| parent.field("name").or(parent.field("left")).or(parent.field("key")));
        let Some(name) = holder.map(|holder| holder.member().map_or(holder.text(), |(_, name)| name)) else {
            return Vec::new();
        };
        let uses = origin
            .file()
            .spelled(name)
            .filter_map(|node| if node.role() == "property" { node.parent() } else { Some(node) });
        let stored = |target: Node<'a>| -> Option<Values<'a>> {
            let access = target.wrapped().parent().filter(|access| access.first() == Some(target.wrapped()))?;
            let entries = match access.member() {
                Some((_, "push" | "unshift" | "add")) => access.called()?.arguments,
                Some((_, "set")) => vec![access.called()?.argument(1)?],
                None if access.is("subscript_expression") => vec![access.assigned()?],
                _ => return None,
            };
            self.values(target)
                .contains(collection)
                .then(|| entries.into_iter().flat_map(|entry| self.spread(entry)).collect())
        };
        uses.filter_map(stored).flatten().collect()
    }
}

/// `T` in `T[]`, `Map<K, T>`, `Record<K, T>`, `{ [key: K]: T }` and the like.
fn element_type(written: Node<'_>) -> Option<Node<'_>> {
    match written.kind() {
        "array_type" => written.first(),
        "generic_type" => {
            let is_container =
                matches!(written.key()?, "Array" | "ReadonlyArray" | "Set" | "Map" | "ReadonlyMap" | "Record");
            if is_container { written.field("type_arguments")?.children().last() } else { None }
        }
        "object_type" | "interface_body" => {
            written.first().filter(|inner| inner.is("index_signature"))?.field("type")?.first()
        }
        _ => None,
    }
}

//! What a type annotation says about a value.

use super::members::instances;
use super::{Question, Value, Values};
use crate::lang::typescript::{Node, Program};

/// Generic types that stand for their first argument, as far as its members go.
const TRANSPARENT: [&str; 9] =
    ["Promise", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit", "InstanceType"];

impl<'a> Program<'a> {
    /// Adds what the type tells to what the flow of values showed.
    pub(super) fn typed(&self, mut flowed: Values<'a>, written: Option<Node<'a>>) -> Values<'a> {
        let told = written.map(|written| self.type_values(written)).unwrap_or_default();
        if told.is_empty() || told.contains(&Value::Unknown) {
            return flowed;
        }
        let is_complete = !flowed.is_empty() && !flowed.contains(&Value::Unknown);
        flowed.retain(|value| *value != Value::Unknown);
        // A complete trail is more exact than the type, unless a cast brought in something else.
        let is_news = |value: &Value<'a>| match value {
            Value::External { module, .. } => {
                !module.is_empty()
                    && !flowed
                        .iter()
                        .any(|value| matches!(value, Value::External { .. } | Value::Instance(_) | Value::Function(_)))
            }
            _ => false,
        };
        let news: Values<'a> = told.into_iter().filter(|value| !is_complete || is_news(value)).collect();
        flowed.extend(news);
        flowed
    }

    /// The values that have this type. `any` and `unknown` tell nothing.
    pub(crate) fn type_values(&self, written: Node<'a>) -> Values<'a> {
        self.remembered(written, Question::Type, || match written.kind() {
            "union_type" | "intersection_type" | "parenthesized_type" | "readonly_type" | "constraint" => {
                written.children().flat_map(|part| self.type_values(part)).collect()
            }
            "predefined_type" if matches!(written.text(), "any" | "unknown") => vec![Value::Unknown],
            "literal_type" if matches!(written.text(), "null" | "undefined") => Vec::new(),
            "type_query" => self.values_of(written.first()),
            "lookup_type" => {
                let key = written.children().nth(1).and_then(Node::first).and_then(Node::string);
                let owners = written.first().map(|owner| self.type_values(owner)).unwrap_or_default();
                key.map_or_else(|| self.elements(&owners), |key| self.members(&owners, key))
            }
            "generic_type" => self.generic(written),
            "type_identifier" | "nested_type_identifier" | "member_expression" => {
                self.values(written).into_iter().flat_map(|named| self.described_by(named)).collect()
            }
            _ => vec![Value::Type(written)],
        })
    }

    fn generic(&self, written: Node<'a>) -> Values<'a> {
        let Some(name) = written.field("name") else { return Vec::new() };
        let argument = || {
            written.field("type_arguments").and_then(Node::first).map(|node| self.type_values(node)).unwrap_or_default()
        };
        match name.text() {
            _ if !name.is("type_identifier") || name.binding().is_some() => self.type_values(name),
            "InstanceType" => instances(argument(), None),
            "ReturnType" => self.results(argument(), written),
            known if TRANSPARENT.contains(&known) => argument(),
            _ => vec![Value::Type(written)],
        }
    }

    /// The values whose type is this class, interface, alias or type parameter.
    fn described_by(&self, named: Value<'a>) -> Values<'a> {
        let Value::Type(declaration) = named else { return instances(vec![named], None) };
        let bases = declaration.children().filter(|child| child.is("extends_type_clause")).flat_map(Node::children);
        let own = ["body", "value", "constraint"].iter().find_map(|field| declaration.field(field));
        let own = own
            .filter(|node| !node.is("default_type"))
            .map_or_else(|| vec![Value::Unknown], |node| self.type_values(node));
        own.into_iter().chain(bases.flat_map(|base| self.type_values(base))).collect()
    }

    pub(super) fn type_member(&self, written: Node<'a>, name: &str) -> Values<'a> {
        if !matches!(written.kind(), "object_type" | "interface_body") {
            return vec![Value::Unknown];
        }
        match written.entry(name) {
            Some(entry) if entry.is("method_signature") => vec![Value::Type(entry)],
            entry => self.typed(vec![Value::Unknown], entry.and_then(|entry| entry.field("type")?.first())),
        }
    }
}

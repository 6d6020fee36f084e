//! What a property of an object, a class or a module holds.

use super::exports::is_exports;
use super::{Question, Value, Values};
use crate::lang::typescript::{Node, Program};

impl<'a> Program<'a> {
    pub(super) fn accessed(&self, access: Node<'a>) -> Values<'a> {
        match access.member() {
            _ if is_exports(access) => vec![Value::Module(access.file())],
            Some((object, name)) => self.members(&self.values(object), name),
            None => self.elements(&self.values_of(access.first())),
        }
    }

    /// What the property `name` of any of these values holds.
    pub(crate) fn members(&self, owners: &[Value<'a>], name: &str) -> Values<'a> {
        owners.iter().flat_map(|owner| self.member(owner, name)).collect()
    }

    fn member(&self, owner: &Value<'a>, name: &str) -> Values<'a> {
        let question = || Question::Member(name.to_owned());
        match *owner {
            Value::External { ref path, .. } if path.is_empty() && name == "default" => vec![owner.clone()],
            Value::External { ref module, ref path, site } => {
                let path = if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
                vec![Value::External { module: module.clone(), path, site }]
            }
            Value::Module(file) => self.export(file, name),
            Value::Object(object) => self.remembered(object, question(), || self.object_member(object, name)),
            Value::Instance(class) => self.instance_member(class, name),
            Value::Class(class) => {
                self.remembered(class, Question::StaticMember(name.to_owned()), || self.class_member(class, name, true))
            }
            Value::Type(written) => self.remembered(written, question(), || self.type_member(written, name)),
            // `__importDefault(require(…)).default`, for a module that replaced its exports.
            Value::Function(_) if name == "default" => vec![owner.clone()],
            _ => vec![Value::Unknown],
        }
    }

    fn object_member(&self, object: Node<'a>, name: &str) -> Values<'a> {
        let mut values = match object.entry(name) {
            Some(entry) => self.entry_values(entry),
            None => {
                let spreads = object.children().filter(|entry| entry.is("spread_element"));
                self.members(&self.values_of(spreads.filter_map(Node::first)), name)
            }
        };
        let variable = object.wrapped().inside("variable_declarator").and_then(|declarator| declarator.field("name"));
        let accesses = variable.into_iter().flat_map(Node::references).filter_map(Node::accessed);
        values.extend(
            self.values_of(accesses.filter(|(_, key)| *key == name).filter_map(|(access, _)| access.assigned())),
        );
        values
    }

    pub(super) fn entry_values(&self, entry: Node<'a>) -> Values<'a> {
        match entry.kind() {
            "method_definition" if entry.token("get").is_some() => self.returns(entry),
            "method_definition" if entry.token("set").is_some() => Vec::new(),
            "public_field_definition" => {
                self.typed(self.values_of(entry.field("value")), entry.field("type").and_then(Node::first))
            }
            "method_signature" | "abstract_method_signature" => vec![Value::Type(entry)],
            _ => self.values(entry.entry_value()),
        }
    }

    fn instance_member(&self, class: Node<'a>, name: &str) -> Values<'a> {
        self.remembered(class, Question::Member(name.to_owned()), || {
            let mut values = self.class_member(class, name, false);
            if values.iter().all(|value| matches!(value, Value::Type(_))) {
                let overrides = self
                    .subclasses(class)
                    .into_iter()
                    .filter_map(|value| if let Value::Class(value) = value { Some(value) } else { None });
                values.extend(overrides.flat_map(|subclass| self.instance_member(subclass, name)));
            }
            values
        })
    }

    fn class_member(&self, class: Node<'a>, name: &str, is_static: bool) -> Values<'a> {
        let entries = class.field("body").into_iter().flat_map(Node::children);
        let declared: Vec<_> =
            entries.filter(|node| node.key() == Some(name) && node.token("static").is_some() == is_static).collect();
        let mut values: Values<'a> = declared.iter().flat_map(|entry| self.entry_values(*entry)).collect();
        let is_own = |object: Node<'a>| {
            if is_static { self.values(object).contains(&Value::Class(class)) } else { object.bare().is("this") }
        };
        let writes =
            class.file().accesses(name).filter(|access| class.contains(*access) && access.assigned().is_some());
        values.extend(
            self.values_of(writes.filter(|access| access.first().is_some_and(is_own)).filter_map(Node::assigned)),
        );
        let parameters = constructor(class).into_iter().flat_map(Node::parameters);
        let is_field = |node: &Node<'a>| {
            node.text() == name && node.parent().is_some_and(|parameter| parameter.start() < node.start())
        };
        values.extend(parameters.filter(is_field).flat_map(|parameter| self.received(parameter)));
        if values.is_empty() {
            let bases = self.bases(class);
            values = self.members(&if is_static { bases } else { instances(bases, None) }, name);
        }
        values
    }

    /// The classes that `class` extends directly.
    pub(crate) fn bases(&self, class: Node<'a>) -> Values<'a> {
        let clause = class.children().find(|child| child.is("class_heritage")).and_then(Node::first);
        self.values_of(clause.filter(|node| node.is("extends_clause")).and_then(|node| node.field("value")))
    }

    fn subclasses(&self, class: Node<'a>) -> Values<'a> {
        self.remembered(class, Question::Subclasses, || {
            let Some(name) = class.field("name") else { return Vec::new() };
            let spellings = self
                .files_that_may_use(class.file(), name.text())
                .into_iter()
                .flat_map(|file| file.spelled(name.text()));
            let heirs = spellings
                .filter_map(|part| part.ancestors().take(2).find(|node| node.is("extends_clause"))?.parent()?.parent());
            heirs.filter(|heir| self.bases(*heir).contains(&Value::Class(class))).map(Value::Class).collect()
        })
    }

    pub(super) fn this(&self, keyword: Node<'a>) -> Values<'a> {
        let binds_this =
            |node: &Node<'a>| node.is("public_field_definition") || (node.is_function() && !node.is("arrow_function"));
        let entry = keyword.ancestors().find(binds_this);
        let owner = entry.map(|entry| entry.inside("pair").unwrap_or(entry)).and_then(Node::parent);
        let is_static = entry.is_some_and(|entry| entry.token("static").is_some());
        vec![match owner.zip(owner.and_then(Node::parent)) {
            Some((object, _)) if object.is("object") => Value::Object(object),
            Some((body, class)) if body.is("class_body") && is_static => Value::Class(class),
            Some((body, class)) if body.is("class_body") => Value::Instance(class),
            _ => Value::Unknown,
        }]
    }

    /// `super` is the base class in `super(…)`, and an instance of it in `super.name`.
    pub(super) fn inherited(&self, keyword: Node<'a>) -> Values<'a> {
        let bases = keyword.ancestors().find(|node| node.is_class()).map(|class| self.bases(class)).unwrap_or_default();
        if keyword.called().is_some() { bases } else { instances(bases, None) }
    }
}

pub(super) fn constructor(class: Node<'_>) -> Option<Node<'_>> {
    class.field("body")?.children().find(|entry| entry.is("method_definition") && entry.key() == Some("constructor"))
}

/// What constructing or calling each of these classes at `site` gives.
pub(super) fn instances<'a>(classes: Values<'a>, site: Option<Node<'a>>) -> Values<'a> {
    let instance = |class| match class {
        Value::External { module, path, .. } => Value::External { module, path: path + "()", site },
        Value::Class(class) => Value::Instance(class),
        _ => Value::Unknown,
    };
    classes.into_iter().map(instance).collect()
}

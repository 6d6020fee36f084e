//! What a parameter holds: by its annotation, or else by what its callers pass.

use super::infer::{has_decorator, instance};
use super::{Call, Node, Parameter, Project, Value, parameters};
use crate::workspace::paths;

/// How many calls of a function's name are looked at.
const MAX_CALLERS: usize = 64;

/// Generic types that stand for their first argument, or for any of them.
const TRANSPARENT: &[&str] = &["Optional", "Union", "Annotated", "Final", "ClassVar", "Awaitable"];
/// What a generator yields is what its context manager, or its fixture, gives.
const YIELDING: &[&str] = &["AsyncIterator", "AsyncGenerator", "Generator", "AsyncContextManager"];
const COLLECTIONS: &[&str] = &["list", "List", "Sequence", "Iterable", "Iterator", "set", "Set", "tuple", "Tuple"];
const MAPPINGS: &[&str] = &["dict", "Dict", "Mapping", "MutableMapping"];

impl<'a> Project<'a> {
    /// The value that an annotation describes.
    pub(super) fn annotated(&self, code: Node<'a>) -> Value<'a> {
        let any_of = |parts: &[Node<'a>]| Value::first_known(parts.iter().map(|part| self.annotated(*part)));
        self.deeper(|| match (code.kind(), code.subscripted()) {
            (_, Some((base, arguments))) => match base.name() {
                name if TRANSPARENT.contains(&name) || YIELDING.contains(&name) => any_of(&arguments),
                name if COLLECTIONS.contains(&name) => any_of(&arguments).many(),
                name if MAPPINGS.contains(&name) => any_of(arguments.get(1..).unwrap_or_default()).many(),
                _ => self.annotated(base),
            },
            ("type" | "union_type" | "binary_operator" | "tuple", _) => any_of(&code.parts()),
            ("string", _) => {
                let name = code.string().and_then(|content| super::words(content.text()).next());
                name.map_or(Value::Unknown, |(_, name)| instance(self.variable(code, name)))
            }
            _ => instance(self.value(code)),
        })
    }

    pub(super) fn parameter(&self, function: Node<'a>, parameter: &Parameter<'a>) -> Value<'a> {
        let declared = parameter.annotation.map_or(Value::Unknown, |annotation| self.annotated(annotation));
        if declared.is_known() || function.is("lambda") {
            return declared;
        }
        let position = parameters(function).iter().position(|other| other.code == parameter.code).unwrap_or(0);
        let class =
            function.ancestors().find(|code| code.kind().ends_with("_definition") && code.field("name").is_some());
        let class = class.filter(|class| class.is("class_definition") && !has_decorator(function, "staticmethod"));
        match class {
            Some(class) if position == 0 && has_decorator(function, "classmethod") => Value::Class(class),
            Some(class) if position == 0 => Value::Instance(class),
            _ => {
                let position = position - usize::from(class.is_some());
                let passed = self.calls_to(function, class).filter_map(|call| call.argument(position, parameter.name));
                let passed = passed.map(|argument| self.value(argument));
                Value::first_known(passed.chain(std::iter::once_with(|| self.fixture(function, parameter.name))))
            }
        }
    }

    fn calls_to(&self, function: Node<'a>, class: Option<Node<'a>>) -> impl Iterator<Item = Call<'a>> {
        let target = class.filter(|_| function.name() == "__init__").unwrap_or(function);
        let modules = self.callers.iter().filter_map(|&file| self.module(file).ok());
        let named = modules.flat_map(move |module| module.calls_of(target.name())).filter_map(|code| Call::new(*code));
        named.take(MAX_CALLERS).filter(move |call| {
            matches!(self.value(call.function), Value::Function(called) | Value::Class(called) if called == target)
        })
    }

    /// What pytest passes for a parameter: the result of the fixture with its name.
    fn fixture(&self, function: Node<'a>, name: &str) -> Value<'a> {
        if !function.name().starts_with("test") && !has_decorator(function, "fixture") {
            return Value::Unknown;
        }
        let folders = paths::ancestors(self.files()[function.file()].folder());
        let shared = folders.filter_map(|folder| self.file_at(&paths::join(folder, "conftest")));
        let modules = std::iter::once(function.file()).chain(shared).filter_map(|file| self.module(file).ok());
        let mut definitions = modules.flat_map(|module| &module.definitions);
        let fixture = definitions.find(|code| code.name() == name && has_decorator(**code, "fixture"));
        fixture.map_or(Value::Unknown, |fixture| self.returned(*fixture))
    }
}

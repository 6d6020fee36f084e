//! Works out what an expression holds, from imports, assignments, annotations and the arguments that callers pass.
//!
//! It follows no control flow beyond preferring the nearest assignment above, and answers `Unknown` freely.

use std::collections::HashSet;

use super::{Binding, Call, Import, Module, Node, Project, Value};

/// How many steps are followed from one expression.
const MAX_DEPTH: usize = 48;
/// How many steps are taken for one expression in all. Without it, classes that share bases would take exponential time.
const MAX_STEPS: usize = 20_000;
/// A variable takes its value from the nearest few of its assignments.
const MAX_BINDINGS: usize = 8;

/// Functions that return their first argument, or a collection of the same elements.
const PASS_THROUGH: &[&str] = &[
    "list",
    "tuple",
    "sorted",
    "reversed",
    "iter",
    "enumerate",
    "asyncio.run",
    "asyncio.wait_for",
    "copy.copy",
    "copy.deepcopy",
];

impl<'a> Project<'a> {
    pub(crate) fn value(&self, code: Node<'a>) -> Value<'a> {
        self.deeper(|| self.evaluate(code.inner()))
    }

    /// The external path of a value. A class of the project, or its instance, counts as its external base.
    pub(crate) fn external(&self, value: &Value<'a>) -> Option<String> {
        match value {
            Value::External(path) => Some(path.clone()),
            Value::Instance(class) => Some(self.external(&Value::Class(*class))? + "()"),
            Value::Class(class) => {
                let base = |base| self.external(&base).map_or(Value::Unknown, Value::External);
                self.external(&self.deeper(|| Value::first_known(self.bases(*class).into_iter().map(base))))
            }
            _ => None,
        }
    }

    /// The attribute `name` of a value.
    pub(crate) fn member(&self, of: Value<'a>, name: &str) -> Value<'a> {
        self.deeper(|| match of {
            Value::External(path) => Value::External(format!("{path}.{name}")),
            Value::Module(path) => self.module_member(&path, name),
            Value::Class(class) => self.class_member(class, name, |base| base),
            Value::Instance(class) => self.class_member(class, name, instance),
            _ => Value::Unknown,
        })
    }

    /// Whether a class, or one of its bases within the project, binds `name`.
    pub(crate) fn defines(&self, class: Node<'a>, name: &str) -> bool {
        let own_base = |class: &Node<'a>| {
            self.bases(*class)
                .into_iter()
                .find_map(|base| if let Value::Class(base) = base { Some(base) } else { None })
        };
        let mut lineage = std::iter::successors(Some(class), own_base).take(MAX_DEPTH);
        lineage.any(|class| self.module(class.file()).is_ok_and(|module| !module.members(class, name).is_empty()))
    }

    /// What an import binds.
    pub(crate) fn imported(&self, import: &Import<'a>) -> Value<'a> {
        let file = import.statement.file();
        match (import.from, import.alias) {
            (Some(from), _) => self.member(self.resolve(file, from.text()), import.name.text()),
            (None, Some(_)) => self.resolve(file, import.module()),
            (None, None) => self.resolve(file, import.package()),
        }
    }

    /// The bindings of an identifier.
    pub(crate) fn bindings(&self, name: Node<'a>) -> &[Binding<'a>] {
        self.module(name.file()).map_or(&[], |module| module.bindings(name.text(), name.start()))
    }

    /// The expression itself, or the one that it names when that is a variable with a single assignment.
    pub(crate) fn constant(&self, code: Node<'a>) -> Node<'a> {
        let bindings = if code.is("identifier") { self.bindings(code) } else { &[] };
        match bindings {
            [Binding::Value(value)] | [Binding::Typed(_), Binding::Value(value)] => *value,
            _ => code,
        }
    }

    pub(super) fn deeper(&self, step: impl FnOnce() -> Value<'a>) -> Value<'a> {
        let depth = self.depth.get();
        let steps = if depth == 0 { 0 } else { self.steps.get() };
        if depth >= MAX_DEPTH || steps >= MAX_STEPS {
            return Value::Unknown;
        }
        self.steps.set(steps + 1);
        self.depth.set(depth + 1);
        let value = step();
        self.depth.set(depth);
        value
    }

    fn field_value(&self, code: Node<'a>, field: &str) -> Value<'a> {
        code.field(field).map_or(Value::Unknown, |part| self.value(part))
    }

    fn evaluate(&self, code: Node<'a>) -> Value<'a> {
        let any_of = |parts: Vec<Node<'a>>| Value::first_known(parts.into_iter().take(4).map(|part| self.value(part)));
        match code.kind() {
            "identifier" => self.variable(code, code.text()),
            "attribute" => self.member(self.field_value(code, "object"), code.name()),
            "call" => Call::new(code).map_or(Value::Unknown, |call| self.result(&call)),
            "subscript" => match self.field_value(code, "value") {
                class @ Value::Class(_) => class,
                Value::External(path) if !path.contains('(') => Value::External(path),
                sliced if code.field("subscript").is_some_and(|index| index.is("slice")) => sliced,
                collection => collection.element(),
            },
            "string" | "concatenated_string" => Value::Text,
            "integer" | "float" | "true" | "false" => Value::Plain,
            "list" | "dictionary" if code.parts().is_empty() => any_of(self.added_to(code)).many(),
            "list" | "set" | "tuple" | "dictionary" => any_of(code.parts()).many(),
            "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
                self.field_value(code, "body").many()
            }
            "pair" | "named_expression" => self.field_value(code, "value"),
            "assignment" => self.field_value(code, "right"),
            "boolean_operator" | "binary_operator" => any_of(code.parts()),
            "conditional_expression" => any_of(code.children().step_by(2).collect()),
            _ => Value::Unknown,
        }
    }

    /// What its file later puts into the variable that an empty collection is assigned to.
    fn added_to(&self, empty: Node<'a>) -> Vec<Node<'a>> {
        let target = empty.as_field("assignment", "right").and_then(|assignment| assignment.field("left"));
        let Some((target, module)) = target.zip(self.module(empty.file()).ok()) else { return Vec::new() };
        let scope = empty.enclosing("function_definition").filter(|_| target.is("identifier")).unwrap_or(module.root);
        let appended = module.calls_of("append").iter().filter_map(|code| Call::new(*code));
        let appended = appended.filter_map(|call| call.function.object().zip(call.arguments.first().copied()));
        let added = appended.chain(module.stores.iter().copied());
        added
            .filter(|(into, _)| into.text() == target.text() && scope.contains(*into))
            .map(|(_, value)| value)
            .collect()
    }

    pub(super) fn variable(&self, at: Node<'a>, name: &str) -> Value<'a> {
        let Ok(module) = self.module(at.file()) else { return Value::Unknown };
        let bindings = module.bindings(name, at.start());
        if bindings.is_empty() {
            return self.unbound(at.file(), name);
        }
        let above = bindings.partition_point(|binding| binding.code().end() <= at.start());
        // A function runs after the lines below it. Other code does not.
        let sees_below = above == 0 || (above < bindings.len() && at.enclosing("function_definition").is_some());
        let nearest_first = bindings[..above].iter().rev().chain(bindings[above..].iter().filter(|_| sees_below));
        self.best_of(nearest_first.take(MAX_BINDINGS).copied().collect())
    }

    /// A name that comes from a wildcard import, or from Python itself.
    fn unbound(&self, file: usize, name: &str) -> Value<'a> {
        match self.through_wildcards(file, name) {
            Value::Unknown if name.starts_with(char::is_lowercase) => Value::External(name.to_owned()),
            found => found,
        }
    }

    /// What `from … import *` brings under this name. Each module is visited once, since these imports often form circles.
    fn through_wildcards(&self, file: usize, name: &str) -> Value<'a> {
        if self.missing.borrow().get(name).is_some_and(|files| files.contains(&file)) {
            return Value::Unknown;
        }
        let (mut pending, mut seen) = (vec![file], HashSet::from([file]));
        let mut library = None;
        while let Some(next) = pending.pop() {
            let Ok(module) = self.module(next) else { continue };
            let bindings = module.scopes.global(name);
            if next != file && !bindings.is_empty() {
                return self.best_of(bindings.iter().rev().copied().collect());
            }
            let mut last_library = None;
            for source in self.wildcards(module) {
                match source {
                    Value::Module(path) => pending.extend(self.file_at(path).filter(|found| seen.insert(*found))),
                    Value::External(path) => last_library = Some(path),
                    _ => {}
                }
            }
            library = library.or(last_library);
        }
        if library.is_none() {
            self.missing.borrow_mut().entry(name.to_owned()).or_default().extend(seen);
        }
        // What a library exports is not known. A name in lower case is more likely one of Python's own.
        match library {
            Some(path) if !name.starts_with(char::is_lowercase) => Value::External(format!("{path}.{name}")),
            _ => Value::Unknown,
        }
    }

    /// The modules that a module imports every name of.
    fn wildcards<'m>(&self, module: &'m Module<'a>) -> &'m [Value<'a>] {
        module.wildcards.get_or_init(|| {
            let imports = module.imports.iter().filter(|import| import.is_wildcard());
            imports.map(|import| self.resolve(module.root.file(), import.module())).collect()
        })
    }

    /// An annotation outranks assignments. An import outranks its stand-ins, but not an object that takes its name,
    /// as in `import mcp.types` followed by `mcp = FastMCP()`.
    fn best_of(&self, mut bindings: Vec<Binding<'a>>) -> Value<'a> {
        let has_package = bindings.iter().any(|it| matches!(it, Binding::Import(import) if import.from.is_none()));
        bindings.sort_by_key(|binding| match binding {
            Binding::Value(code) if has_package && code.is("call") && code.enclosing("except_clause").is_none() => {
                (0, 0)
            }
            Binding::Import(import) => (1, import.item.start()),
            Binding::Typed(code) if code.is("type") => (2, 0),
            _ => (3, 0),
        });
        Value::first_known(bindings.iter().map(|binding| self.bound(binding)))
    }

    fn bound(&self, binding: &Binding<'a>) -> Value<'a> {
        let code = binding.code();
        self.remembered(code, matches!(binding, Binding::Element(_)), || match binding {
            Binding::Import(import) => self.imported(import),
            Binding::Definition(_) if code.is("class_definition") => Value::Class(code),
            Binding::Definition(_) => Value::Function(code),
            Binding::Value(_) => self.value(code),
            Binding::Typed(_) => self.annotated(code),
            Binding::Element(_) => self.value(code).element(),
            Binding::Parameter { function, parameter } => self.parameter(*function, parameter),
        })
    }

    fn remembered(&self, code: Node<'a>, variant: bool, work: impl FnOnce() -> Value<'a>) -> Value<'a> {
        let key = (code, variant);
        if let Some(value) = self.known.borrow().get(&key) {
            return value.clone();
        }
        self.known.borrow_mut().insert(key, Value::Unknown);
        let value = work();
        self.known.borrow_mut().insert(key, value.clone());
        value
    }

    fn module_member(&self, path: &str, name: &str) -> Value<'a> {
        let submodule = format!("{path}/{name}").trim_start_matches('/').to_owned();
        // Reading the text first saves parsing a module that cannot hold the name.
        let might_hold = |&file: &usize| [name, "import *"].iter().any(|needle| self.files()[file].contains(needle));
        let file = self.file_at(path).filter(might_hold);
        let found = match file.and_then(|file| self.module(file).ok()) {
            Some(module) if module.scopes.global(name).is_empty() => self.through_wildcards(module.root.file(), name),
            Some(module) => self.best_of(module.scopes.global(name).iter().rev().copied().collect()),
            None => Value::Unknown,
        };
        if !found.is_known() && self.has_module(&submodule) { Value::Module(submodule) } else { found }
    }

    fn bases(&self, class: Node<'a>) -> Vec<Value<'a>> {
        let listed = class.field("superclasses").map(Node::parts).unwrap_or_default();
        let is_marker =
            |base: &Value| matches!(base, Value::External(path) if path.starts_with("typing.") || path == "abc.ABC");
        listed.into_iter().map(|base| self.value(base)).filter(|base| !is_marker(base)).collect()
    }

    fn class_member(&self, class: Node<'a>, name: &str, view: fn(Value<'a>) -> Value<'a>) -> Value<'a> {
        let own = self.module(class.file()).map(|module| module.scopes.member(class, name)).unwrap_or_default();
        if own.is_empty() {
            return Value::first_known(self.bases(class).into_iter().map(|base| self.member(view(base), name)));
        }
        match self.best_of(own) {
            Value::Function(function) if has_decorator(function, "property") => self.returned(function),
            value => value,
        }
    }

    fn result(&self, call: &Call<'a>) -> Value<'a> {
        let argument = |index: usize| call.positional().get(index).map_or(Value::Unknown, |code| self.value(*code));
        let receiver = call.function.object().map(|object| self.value(object));
        match (receiver.clone(), call.function.name()) {
            (Some(many @ Value::Many(_)), "get" | "pop") => return many.element(),
            (Some(many @ Value::Many(_)), "values" | "items" | "copy") => return many,
            (Some(Value::Text), "format" | "join" | "strip" | "replace") => return Value::Text,
            (_, "enter_async_context" | "enter_context" | "run_until_complete") => return argument(0),
            _ => {}
        }
        let function = receiver.map_or_else(|| self.value(call.function), |of| self.member(of, call.function.name()));
        match function {
            Value::External(path) => match path.as_str() {
                "str" | "repr" => Value::Text,
                "next" => argument(0).element(),
                "super" => self.superclass(call.code),
                "getattr" => match call.positional().get(1).and_then(|name| name.string()) {
                    Some(name) => self.member(argument(0), name.text()),
                    None => Value::Unknown,
                },
                "typing.cast" => call.positional().first().map_or(Value::Unknown, |class| self.annotated(*class)),
                name if PASS_THROUGH.contains(&name) => argument(0),
                name if !name.contains('.') => Value::Unknown,
                _ => Value::External(path + "()"),
            },
            Value::Class(class) => Value::Instance(class),
            Value::Function(function) => self.returned(function),
            _ => Value::Unknown,
        }
    }

    fn superclass(&self, at: Node<'a>) -> Value<'a> {
        let bases = at.enclosing("class_definition").map(|class| self.bases(class)).unwrap_or_default();
        Value::first_known(bases.into_iter().map(instance))
    }

    pub(super) fn returned(&self, function: Node<'a>) -> Value<'a> {
        self.remembered(function, true, || {
            let declared = function.field("return_type").map_or(Value::Unknown, |class| self.annotated(class));
            if declared.is_known() {
                return declared;
            }
            let yields = function.descendants().filter(|code| code.is("yield")).flat_map(Node::parts);
            Value::first_known(function.returns().into_iter().chain(yields).map(|code| self.value(code)))
        })
    }
}

/// An instance of a class.
pub(super) fn instance(class: Value<'_>) -> Value<'_> {
    match class {
        Value::Class(class) => Value::Instance(class),
        Value::External(path) => match path.as_str() {
            "str" => Value::Text,
            "int" | "float" | "bool" | "bytes" => Value::Plain,
            path if !path.contains('.') || path.starts_with("typing") || path.contains('(') => Value::Unknown,
            _ => Value::External(path + "()"),
        },
        _ => Value::Unknown,
    }
}

pub(super) fn has_decorator(function: Node<'_>, name: &str) -> bool {
    let decorators = function.as_field("decorated_definition", "definition").map(Node::parts).unwrap_or_default();
    decorators
        .iter()
        .any(|code| code.is("decorator") && code.text().split('(').next().is_some_and(|it| it.ends_with(name)))
}

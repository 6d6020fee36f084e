//! Finds every use of the SDK in a unit's source, and tells what kind of SDK object an expression holds.

mod serving;

use std::collections::HashSet;

pub(crate) use serving::has_effect;

use super::packages::InUse;
use super::sdk::{LEGACY, Sdk, api};
use crate::lang::python::{Binding, Call, Module, Node, Project, Value};
use crate::manifest::python::Version;
use crate::workspace::File;

/// Only code written for `mcp` 2 imports one of the first, or uses one of the second.
const NEW_IMPORTS: &[&str] = &["mcpserver", "mcp_types", "MCPServer", "MCPError", "ServerRequestContext"];
const NEW_MEMBERS: &[&str] = &["add_request_handler", "_lowlevel_server"];

pub(crate) const LOG_METHODS: &[&str] = &["log", "debug", "info", "warning", "error"];

/// An object, although `fastmcp` has a module of that name too.
const SETTINGS: &str = "fastmcp.settings";

/// A name of the SDK, where the source uses it.
#[derive(Clone, Debug)]
pub(crate) struct Reference<'a> {
    /// The identifier, or the whole of `mcp.types.Tool`.
    pub(crate) code: Node<'a>,
    pub(crate) sdk: Sdk,
    pub(crate) path: String,
}

impl Reference<'_> {
    pub(crate) fn name(&self) -> &str {
        api::last_name(&self.path)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The low-level `Server`.
    Lowlevel,
    /// A `FastMCP` of either package.
    App(Sdk),
    /// The low-level server inside one.
    Inner(Sdk),
    /// What a `FastMCP` handler is given.
    Context(Sdk),
    RequestContext,
    ServerSession,
    ClientSession,
    /// Anything else that came from an SDK.
    Other(Sdk),
    /// Known to be no SDK object.
    Foreign,
    Unknown,
}

pub(crate) struct Scan<'a> {
    pub(crate) project: &'a Project<'a>,
    pub(crate) modules: Vec<&'a Module<'a>>,
    pub(crate) references: Vec<Reference<'a>>,
    /// For each file, whether it is a test.
    pub(crate) tests: &'a [bool],
    /// The unit's files that are not Python.
    pub(crate) others: &'a [&'a File],
    pub(crate) mcp: InUse,
    pub(crate) fastmcp: InUse,
}

/// Whether a file is written for `mcp` 2, with at most a guarded fallback to the old API.
pub(crate) fn supports_new_sdk(module: &Module) -> bool {
    let mut from_sdk = module.imports.iter().filter(|import| Sdk::of_path(import.module()) == Some(Sdk::Mcp));
    let mut servers = module.calls_of("Server").iter().filter_map(|code| Call::new(*code));
    let uses_new_api = from_sdk.clone().any(|import| import.path().split('.').any(|name| NEW_IMPORTS.contains(&name)))
        || NEW_MEMBERS.iter().any(|name| !module.attributes_named(name).is_empty() && !module.defines_member(name))
        || servers.any(|call| call.keywords().any(|keyword| keyword.name().starts_with("on_")));
    uses_new_api && from_sdk.all(|import| !import.statement.is_top_level() || !api::is_gone(&import.path()))
}

/// Whether the result of `call` is applied to a function.
pub(crate) fn is_registration(call: &Call) -> bool {
    call.code.inside("decorator").is_some() || Call::of(call.code).is_some()
}

impl<'a> Scan<'a> {
    pub(crate) fn new(
        project: &'a Project<'a>,
        modules: Vec<&'a Module<'a>>,
        tests: &'a [bool],
        others: &'a [&'a File],
        [fastmcp, mcp]: [InUse; 2],
    ) -> Self {
        let mut scan = Self { project, modules, references: Vec::new(), tests, others, mcp, fastmcp };
        let imports = scan.modules.iter().flat_map(|module| &module.imports);
        let mut names: HashSet<&str> = HashSet::new();
        for import in imports {
            match Sdk::of_path(import.module()) {
                Some(_) if import.is_wildcard() => names.extend(api::names_in(import.module())),
                Some(_) => names.extend([import.local()]),
                // A re-export may be renamed again.
                None if import.alias.is_some() && import.name.text().starts_with(char::is_uppercase) => {
                    names.extend(scan.reference_path(&project.imported(import)).map(|_| import.local()));
                }
                None => {}
            }
        }
        scan.references = scan.find(&names);
        let assigned = scan.references.iter().filter_map(|it| it.code.as_field("assignment", "right")?.field("left"));
        let aliases: HashSet<&str> = assigned.map(Node::text).filter(|name| !names.contains(name)).collect();
        if !aliases.is_empty() {
            names.extend(aliases);
            scan.references = scan.find(&names);
        }
        scan
    }

    /// The same uses, in only the modules that `keep` accepts.
    pub(crate) fn narrowed(&self, keep: impl Fn(&Module) -> bool) -> Self {
        let modules: Vec<&Module> = self.modules.iter().copied().filter(|module| keep(module)).collect();
        let files: HashSet<usize> = modules.iter().map(|module| module.root.file()).collect();
        let references = self.references.iter().filter(|it| files.contains(&it.code.file())).cloned().collect();
        Self { modules, references, ..*self }
    }

    fn reference_path(&self, value: &Value) -> Option<String> {
        let Value::External(path) = value else { return None };
        (Sdk::of_path(path).is_some() && !path.contains(['(', '['])).then(|| path.clone())
    }

    fn find(&self, names: &HashSet<&str>) -> Vec<Reference<'a>> {
        let mut references = Vec::new();
        for module in &self.modules {
            let through_module = names.iter().flat_map(|name| module.attributes_named(name)).copied().filter(|code| {
                code.object().is_some_and(|object| matches!(self.project.value(object), Value::Module(_)))
            });
            let uses = module.variables(|word| names.contains(word)).chain(through_module);
            references.extend(uses.filter_map(|code| self.reference(code)));
        }
        references.sort_by_key(|reference| (reference.code.file(), reference.code.start()));
        references
    }

    /// Follows a use of a module outward to the name that is taken from it.
    fn reference(&self, mut code: Node<'a>) -> Option<Reference<'a>> {
        let mut path = self.reference_path(&self.project.value(code))?;
        while let Some(member) =
            code.as_field("attribute", "object").filter(|_| api::is_module(&path) && path != SETTINGS)
        {
            (code, path) = (member, format!("{path}.{}", member.name()));
        }
        Some(Reference { code, sdk: Sdk::of_path(&path)?, path })
    }

    /// The nodes that have one of the shapes of `legacy.scm`.
    pub(crate) fn shapes(&self, name: &str) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        for source in self.modules.iter().map(|module| module.root.source) {
            // Each of these files has been parsed already.
            let ranges = LEGACY.shape(name, source.file).unwrap_or_default();
            found.extend(ranges.into_iter().map(|range| Node::covering(source, range)));
        }
        found
    }

    /// Whether the release that the project runs on already lacks what an earlier upgrade of `fastmcp` dropped.
    pub(crate) fn has_lost(&self, sdk: Sdk, dropped_in: Option<(u64, u64)>) -> bool {
        let release = dropped_in.map(|(major, minor)| Version::new(major, minor));
        sdk == Sdk::Fastmcp && release.is_some_and(|it| it < sdk.first_modern() && self.fastmcp.is_at_least(it))
    }

    pub(crate) fn in_test(&self, code: Node) -> bool {
        self.tests[code.file()]
    }

    pub(crate) fn references_in(&self, file: usize) -> &[Reference<'a>] {
        let rest = &self.references[self.references.partition_point(|it| it.code.file() < file)..];
        &rest[..rest.partition_point(|it| it.code.file() == file)]
    }

    /// Uses of the names that `sdk` exports.
    pub(crate) fn uses(&self, sdk: Sdk, names: &[&str]) -> impl Iterator<Item = &Reference<'a>> {
        self.references.iter().filter(move |it| it.sdk == sdk && names.contains(&it.name()))
    }

    pub(crate) fn calls(&self, sdk: Sdk, names: &[&str]) -> impl Iterator<Item = Call<'a>> {
        self.uses(sdk, names).filter_map(|reference| Call::of(reference.code))
    }

    /// Every `x.NAME` for these names, with what `x` is.
    pub(crate) fn members(&self, names: &[&str]) -> Vec<(Node<'a>, Kind)> {
        let in_module = |module: &&'a Module<'a>| {
            names.iter().flat_map(|name| module.attributes_named(name)).copied().collect::<Vec<_>>()
        };
        self.modules.iter().flat_map(in_module).map(|code| (code, self.receiver(code))).collect()
    }

    /// Every call of a method with one of these names.
    pub(crate) fn methods(&self, names: &[&str]) -> Vec<(Call<'a>, Kind)> {
        self.members(names).into_iter().filter_map(|(code, kind)| Some((Call::of(code)?, kind))).collect()
    }

    /// Every call of a function or method with one of these names, whatever it belongs to.
    pub(crate) fn functions(&self, names: &[&str]) -> impl Iterator<Item = Call<'a>> {
        let calls = self.modules.iter().flat_map(move |module| names.iter().flat_map(|name| module.calls_of(name)));
        calls.filter_map(|code| Call::new(*code))
    }

    /// Each of these names where it is the string in `getattr(x, "NAME")` or its like, with what `x` is.
    pub(crate) fn dynamic_members(&self, names: &[&str]) -> impl Iterator<Item = (Node<'a>, Kind)> {
        self.functions(&["getattr", "hasattr", "setattr"]).filter_map(move |call| {
            let arguments = call.positional();
            let name = arguments.get(1)?.string().filter(|name| names.contains(&name.text()))?;
            Some((name, self.kind(arguments[0])))
        })
    }

    /// An expression, and the uses of the variable that it is assigned to.
    pub(crate) fn with_aliases(&self, code: Node<'a>) -> Vec<Node<'a>> {
        let value =
            code.parent().filter(|it| it.is("conditional_expression") && it.start() == code.start()).unwrap_or(code);
        let variable =
            value.as_field("assignment", "right").and_then(|it| it.field("left")).filter(|it| it.is("identifier"));
        let uses = variable.into_iter().flat_map(|variable| {
            let scope = variable.enclosing("function_definition").or(variable.enclosing("module")).unwrap_or(variable);
            let is_use =
                move |it: &Node| it.is("identifier") && it.text() == variable.text() && it.start() > value.end();
            let is_label =
                |it: &Node| it.as_field("attribute", "attribute").or(it.as_field("keyword_argument", "name")).is_some();
            scope.descendants().filter(is_use).filter(move |it| !is_label(it))
        });
        std::iter::once(code).chain(uses).collect()
    }

    /// Whether an attribute is one that a class of the project defines, even if the class derives from the SDK's.
    pub(crate) fn is_own(&self, attribute: Node<'a>) -> bool {
        let object = attribute.object().map(|object| self.project.value(object));
        matches!(object, Some(Value::Instance(class) | Value::Class(class)) if self.project.defines(class, attribute.name()))
    }

    /// Whether a name is defined or imported once, and so is no variable of a loop or a function.
    pub(crate) fn names_one_thing(&self, code: Node<'a>) -> bool {
        match code.kind() {
            "identifier" => matches!(self.project.bindings(code), [Binding::Definition(_) | Binding::Import(_)]),
            "attribute" => code.object().is_some_and(|object| object.text() == "self" || self.names_one_thing(object)),
            _ => false,
        }
    }

    /// A string literal, in the quotes that the file prefers.
    pub(crate) fn quoted(&self, at: Node, text: &str) -> String {
        // Inside an f-string, Python before 3.12 needs the other mark.
        let quote = match at.enclosing("string").and_then(|string| string.text().chars().next_back()) {
            Some('"') => '\'',
            Some(_) => '"',
            None => self.project.module(at.file()).map_or('"', Module::quote),
        };
        format!("{quote}{text}{quote}")
    }

    /// Whether a class of the project has an attribute of this name.
    pub(crate) fn project_defines(&self, name: &str) -> bool {
        self.modules.iter().any(|module| module.defines_member(name))
    }

    /// The project's classes that derive from one of the SDK's.
    pub(crate) fn subclasses(&self, sdk: Sdk, name: &str) -> Vec<Node<'a>> {
        let classes = self.modules.iter().flat_map(|module| &module.definitions).filter(|it| it.is("class_definition"));
        let derives = |class: &Node<'a>| {
            let base = class.field("superclasses").and_then(|_| self.project.external(&Value::Class(*class)));
            base.is_some_and(|path| Sdk::of_path(&path) == Some(sdk) && api::last_name(&path) == name)
        };
        classes.copied().filter(derives).collect()
    }

    /// The calls whose arguments go to the constructor of an SDK class: its own, a subclass's that adds no
    /// constructor, and `super().__init__` in a direct subclass.
    pub(crate) fn constructions(&self, sdk: Sdk, name: &str) -> Vec<Call<'a>> {
        let mut calls: Vec<Call> = self.calls(sdk, &[name]).collect();
        let reaches_sdk = |value: Value<'a>| matches!(value, Value::External(path) if Sdk::of_path(&path) == Some(sdk));
        for class in self.subclasses(sdk, name) {
            if reaches_sdk(self.project.member(Value::Class(class), "__init__")) {
                let named = self.modules.iter().flat_map(|module| module.calls_of(class.name()));
                let named = named.filter_map(|code| Call::new(*code));
                calls.extend(named.filter(|call| self.project.value(call.function) == Value::Class(class)));
            }
            let inits = self.project.module(class.file()).map(|module| module.calls_of("__init__")).unwrap_or_default();
            let inits = inits.iter().filter(|code| class.contains(**code)).filter_map(|code| Call::new(*code));
            calls.extend(inits.filter(|call| call.is_super() && reaches_sdk(self.project.value(call.function))));
        }
        calls
    }

    /// The way to an SDK object from the class or function that made it, as in `Context().session`.
    pub(crate) fn origin(&self, code: Node<'a>) -> Option<(Sdk, String)> {
        short_path(&self.project.external(&self.project.value(code))?)
    }

    /// The kind of a method's object. One that cannot be traced counts when it is spelled as the SDK's examples do.
    pub(crate) fn likely(method: Node, kind: Kind) -> Kind {
        let is_context = |object: Node| matches!(object.name(), "ctx" | "context" | "request_context");
        let is_session = |object: Node| object.name() == "session" && object.object().is_some_and(is_context);
        if kind == Kind::Unknown && method.object().is_some_and(is_session) { Kind::ServerSession } else { kind }
    }

    /// The method that a class of the project defines in its own body.
    pub(crate) fn method(&self, class: Node<'a>, name: &str) -> Option<Node<'a>> {
        let members = self.project.module(class.file()).ok()?.members(class, name);
        members.iter().map(Binding::code).find(|member| member.is("function_definition"))
    }

    /// What the object of an attribute is.
    pub(crate) fn receiver(&self, attribute: Node<'a>) -> Kind {
        attribute.object().map_or(Kind::Unknown, |object| self.kind(object))
    }

    pub(crate) fn kind(&self, code: Node<'a>) -> Kind {
        let value = self.project.value(code);
        let external = self.project.external(&value);
        if let Some((sdk, path)) = external.as_deref().and_then(short_path) {
            return classify(sdk, &path);
        }
        // Another library's function may return what it was given, but its classes are its own. A mock is anything.
        let is_foreign_object = |path: &str| {
            let is_made = path.split('.').any(|name| name.starts_with(char::is_uppercase) && name.ends_with("()"));
            !path.contains("mock") && (!path.contains('(') || (is_made && path.matches('(').count() == 1))
        };
        match (&value, external) {
            (Value::External(path), _) if !is_foreign_object(path) => Kind::Unknown,
            (value, _) if value.is_known() => Kind::Foreign,
            _ => Kind::Unknown,
        }
    }
}

fn short_path(path: &str) -> Option<(Sdk, String)> {
    let is_module =
        |name: &&str| !name.starts_with(char::is_uppercase) && !name.contains('(') && *name != "request_ctx";
    Some((Sdk::of_path(path)?, path.split('.').skip_while(is_module).collect::<Vec<_>>().join(".")))
}

fn classify(sdk: Sdk, path: &str) -> Kind {
    let last = api::last_name(path);
    match last {
        "Server()" => Kind::Lowlevel,
        "FastMCP()" | "MCPServer()" | "fastmcp" | "mcp_server" | "get_server()" => Kind::App(sdk),
        "from_openapi()" | "from_fastapi()" | "as_proxy()" | "create_proxy()" => Kind::App(sdk),
        "_mcp_server" | "_lowlevel_server" => Kind::Inner(sdk),
        "Context()" | "get_context()" | "fastmcp_context" => Kind::Context(sdk),
        "RequestContext()" | "ServerRequestContext()" | "request_context" => Kind::RequestContext,
        "get()" if path.starts_with("request_ctx") => Kind::RequestContext,
        "session" if path.starts_with("Client") => Kind::ClientSession,
        "ServerSession()" | "session" => Kind::ServerSession,
        "ClientSession()" | "ClientSessionGroup()" | "create_connected_server_and_client_session()" => {
            Kind::ClientSession
        }
        _ => Kind::Other(sdk),
    }
}

//! Recognises the SDK's modules, of either generation, and the values that come from them.

use std::collections::BTreeSet;

use super::{Context, Package};
use crate::lang::typescript::{Call, File, Node, Value, specifiers};
use crate::patch::typescript::sdk::{self, OLD_SDK, split_specifier};
use crate::workspace;

const SCOPE: &str = "@modelcontextprotocol/";

/// The paths at which a server is found.
const SERVERS: [&str; 3] = ["McpServer()", "Server()", "McpServer().server"];

/// The names under which one unit imports the old SDK.
pub(crate) struct Sdk {
    pub(crate) old_names: BTreeSet<String>,
    wrappers: BTreeSet<String>,
}

impl Sdk {
    pub(crate) fn of(packages: &[Package]) -> Self {
        let aliases = packages.iter().flat_map(|package| package.sdk_names.iter().cloned());
        let wrappers = packages.iter().flat_map(|package| package.server_wrappers.iter().cloned()).collect();
        Self { old_names: aliases.chain([OLD_SDK.to_owned()]).collect(), wrappers }
    }

    /// Whether this package instruments a server of either SDK, and returns it.
    pub(crate) fn is_wrapper(&self, specifier: &str) -> bool {
        self.wrappers.contains(split_specifier(specifier).0)
    }

    /// The module of the old SDK that a specifier names, such as `server/mcp`.
    pub(crate) fn old_module<'s>(&self, specifier: &'s str) -> Option<&'s str> {
        let (package, rest) = split_specifier(specifier);
        let rest =
            ["dist/esm/", "dist/cjs/", "dist/"].iter().find_map(|folder| rest.strip_prefix(folder)).unwrap_or(rest);
        let rest = [".js", ".d.ts"].iter().find_map(|extension| rest.strip_suffix(extension)).unwrap_or(rest);
        self.old_names.contains(package).then(|| rest.strip_suffix("/index").unwrap_or(rest))
    }

    pub(crate) fn owns(&self, specifier: &str) -> bool {
        self.old_module(specifier).is_some() || sdk::new_sdk_version(split_specifier(specifier).0).is_some()
    }

    /// What a file must contain in order to import the old SDK.
    pub(crate) fn needles(&self) -> Vec<String> {
        let spellings = |name: &String| {
            if name == OLD_SDK { vec![name.clone()] } else { vec![format!("\"{name}/"), format!("'{name}/")] }
        };
        self.old_names.iter().flat_map(spellings).collect()
    }

    pub(crate) fn is_imported_by(&self, file: &workspace::File) -> bool {
        file.text().ok().is_none_or(|text| specifiers(text).any(|(_, specifier)| self.owns(specifier)))
    }
}

impl<'a> Context<'a> {
    /// Every SDK value that `expr` may hold, as a path such as `McpServer().server`, in the old SDK's names.
    pub(crate) fn sdk_paths(&self, expr: Node<'a>) -> Vec<String> {
        if self.has_host() && is_hosted_server(expr) {
            return vec![SERVERS[0].to_owned()];
        }
        let mut values = self.program.values(expr);
        let mut seen = BTreeSet::new();
        let mut paths = Vec::new();
        while let Some(value) = values.pop() {
            match value {
                Value::External { module, path, .. } if self.sdk.owns(&module) => {
                    paths.push(path.replace("NodeStreamableHTTPServerTransport", "StreamableHTTPServerTransport"));
                }
                Value::External { module, path, site: Some(site) }
                    if self.sdk.is_wrapper(&module) && path.contains("Mcp") =>
                {
                    let wrapped = site.call().and_then(|call| call.argument(0)).filter(|_| seen.insert(site));
                    let (Some(server), Some((_, members))) = (wrapped, path.split_once("()")) else { continue };
                    let names = members.split('.').filter(|name| !name.is_empty());
                    let member = |owners: Vec<Value<'a>>, name| self.program.members(&owners, name);
                    values.extend(names.fold(self.program.values(server), member));
                }
                Value::Class(class) if seen.insert(class) => values.extend(self.program.bases(class)),
                Value::Instance(class) if seen.insert(class) => {
                    values.extend(self.program.bases(class).into_iter().map(instance))
                }
                _ => {}
            }
        }
        paths.reverse();
        paths
    }

    /// Whether a framework that moves with the unit builds its server.
    pub(crate) fn has_host(&self) -> bool {
        self.packages.iter().any(|package| package.host.is_some())
    }

    pub(crate) fn sdk_path(&self, expr: Node<'a>) -> Option<String> {
        self.sdk_paths(expr).into_iter().next()
    }

    /// Whether `expr` may be an instance of this class of the SDK, or of a subclass.
    pub(crate) fn holds(&self, expr: Node<'a>, class: &str) -> bool {
        self.sdk_paths(expr).iter().any(|path| path.strip_suffix("()") == Some(class))
    }

    /// Whether `expr` may be an `McpServer` or a low-level `Server`.
    pub(crate) fn is_server(&self, expr: Node<'a>) -> bool {
        self.sdk_paths(expr).iter().any(|path| SERVERS.contains(&path.as_str()))
    }

    /// The expressions that stand for this export of the SDK, where its name is spelled.
    pub(crate) fn sdk_uses(&self, name: &str) -> Vec<Node<'a>> {
        let spellings = self.program.files_containing(&[name]).into_iter().flat_map(|file| file.spelled(name));
        let uses = spellings.filter_map(|node| if node.role() == "property" { node.parent() } else { Some(node) });
        uses.filter(|node| self.sdk_path(*node).as_deref() == Some(name)).collect()
    }

    /// The calls of `method` on a server, outside the tests.
    pub(crate) fn server_calls(&self, method: &str) -> Vec<Call<'a>> {
        let is_on_server = |receiver: Node<'a>| {
            self.is_server(receiver)
                || receiver.member().is_some_and(|(_, name)| name == "mcpReq")
                || self.is_untraced_server(receiver)
        };
        let calls = self.program.calls_to(method).into_iter().filter(|call| !call.node.file().is_test());
        calls.filter(|call| call.method().is_some_and(|(receiver, _)| is_on_server(receiver))).collect()
    }

    /// `x.server`, where nothing shows what `x` is: the usual way from an `McpServer` to its low-level server.
    pub(crate) fn is_untraced_server(&self, receiver: Node<'a>) -> bool {
        receiver.bare().member().is_some_and(|(_, name)| name == "server")
            && self.program.values(receiver) == [Value::Unknown]
    }

    /// The calls of `function` outside tests.
    pub(crate) fn callers(&self, function: Node<'a>) -> Vec<Call<'a>> {
        self.program.callers(function).into_iter().filter(|call| is_product(call.node.file())).collect()
    }

    /// The calls of `method` on one of the SDK's clients.
    pub(crate) fn client_calls(&self, method: &str) -> Vec<Call<'a>> {
        if !self.old_files.iter().any(|file| file.text().contains("/client")) {
            return Vec::new();
        }
        let is_on_client = |call: &Call<'a>| call.method().is_some_and(|(receiver, _)| self.holds(receiver, "Client"));
        self.program.calls_to(method).into_iter().filter(is_on_client).collect()
    }

    /// Every `new` of this class of the SDK, or of a subclass.
    pub(crate) fn constructions(&self, class: &str) -> Vec<Call<'a>> {
        let is_it = |expr: Node<'a>| self.sdk_paths(expr).iter().any(|path| path == class);
        let mut names = vec![class];
        // A file that does not import the SDK gets the class from one that does, perhaps under another name.
        let mut files = self.program.files_containing(&[SCOPE]);
        files.extend(&self.old_files);
        let has_barrel = files.iter().any(|file| file.text().contains("export * from"));
        files.retain(|file| file.text().contains(class));
        let mut is_passed_on = has_barrel;
        for file in &files {
            let heirs = file.text().contains("extends").then(|| file.nodes("extends_clause")).into_iter().flatten();
            let heirs = heirs.filter(|clause| clause.field("value").is_some_and(is_it));
            names.extend(heirs.filter_map(|clause| clause.parent()?.parent()?.key()));
            let exports = file.spelled(class).filter_map(|name| name.inside("export_specifier"));
            for export in exports {
                is_passed_on = true;
                names.extend(export.field("alias").map(Node::text));
            }
            is_passed_on |= file.spelled(class).any(|name| {
                name.is("shorthand_property_identifier") || name.parent().and_then(Node::assigned).is_some()
            });
        }
        let spellings: Vec<_> =
            names.iter().flat_map(|name| [format!("new {name}"), format!(".{name}("), format!("{name} as ")]).collect();
        if is_passed_on || names.len() > 1 {
            files.extend(self.program.files_containing(&spellings.iter().map(String::as_str).collect::<Vec<_>>()));
        }
        files.sort_by_key(|file| file.path());
        files.dedup();
        let is_named = |callee: Node<'a>| {
            let declared = callee.binding().and_then(Node::parent);
            names
                .iter()
                .any(|name| callee.text().contains(name) || declared.is_some_and(|node| node.text().contains(name)))
        };
        let calls = files.into_iter().flat_map(|file| file.nodes("new_expression")).filter_map(Node::call);
        calls.filter(|call| is_named(call.callee) && is_it(call.callee)).collect()
    }
}

/// Whether this is the `server` of `createMcpHandler((server) => …)`.
fn is_hosted_server(expr: Node<'_>) -> bool {
    let Some(name) = expr.bare().of_kind("identifier").and_then(Node::binding) else { return false };
    let function = name.function().filter(|function| function.parameters().first() == Some(&name));
    function.and_then(Node::passed).is_some_and(|(call, _)| call.callee.text().ends_with("createMcpHandler"))
}

fn instance(class: Value<'_>) -> Value<'_> {
    match class {
        Value::External { module, path, site } => Value::External { module, path: path + "()", site },
        Value::Class(class) => Value::Instance(class),
        other => other,
    }
}

/// Whether the file is part of the server itself: not a test, and not a helper module from an earlier run.
pub(crate) fn is_product(file: &File) -> bool {
    !file.is_test() && !file.path().rsplit('/').next().is_some_and(|name| name.starts_with("mcp-compat"))
}

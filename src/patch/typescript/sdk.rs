//! Recognises the SDK's modules, of either generation, and the values that come from them.

use std::collections::BTreeSet;

use super::{Context, Package};
use crate::lang::typescript::{Call, Node, Value};
use crate::workspace::{self};

pub(super) const OLD: &str = "@modelcontextprotocol/sdk";
pub(super) const SERVER: &str = "@modelcontextprotocol/server";
pub(super) const CLIENT: &str = "@modelcontextprotocol/client";
pub(super) const CORE: &str = "@modelcontextprotocol/core";
pub(super) const NODE: &str = "@modelcontextprotocol/node";
pub(super) const EXPRESS: &str = "@modelcontextprotocol/express";
const NEW: [&str; 7] =
    [SERVER, CLIENT, CORE, NODE, EXPRESS, "@modelcontextprotocol/hono", "@modelcontextprotocol/server-legacy"];

/// The paths at which a server is found.
const SERVERS: [&str; 3] = ["McpServer()", "Server()", "McpServer().server"];

/// The names under which one unit imports the old SDK.
pub(super) struct Sdk {
    pub(super) old_names: BTreeSet<String>,
}

impl Sdk {
    pub(super) fn of(packages: &[Package]) -> Self {
        let aliases = packages.iter().flat_map(|package| package.sdk_names.iter().cloned());
        Self { old_names: aliases.chain([OLD.to_owned()]).collect() }
    }

    /// The module of the old SDK that a specifier names, such as `server/mcp`.
    pub(super) fn old_module<'s>(&self, specifier: &'s str) -> Option<&'s str> {
        let (package, rest) = split_specifier(specifier);
        let rest =
            ["dist/esm/", "dist/cjs/", "dist/"].iter().find_map(|folder| rest.strip_prefix(folder)).unwrap_or(rest);
        let rest = [".js", ".d.ts"].iter().find_map(|extension| rest.strip_suffix(extension)).unwrap_or(rest);
        self.old_names.contains(package).then(|| rest.strip_suffix("/index").unwrap_or(rest))
    }

    pub(super) fn owns(&self, specifier: &str) -> bool {
        self.old_module(specifier).is_some() || NEW.contains(&split_specifier(specifier).0)
    }

    /// What a file must contain in order to import the old SDK.
    pub(super) fn needles(&self) -> Vec<String> {
        let spellings = |name: &String| match name == OLD {
            true => vec![name.clone()],
            false => vec![format!("\"{name}/"), format!("'{name}/")],
        };
        self.old_names.iter().flat_map(spellings).collect()
    }

    pub(super) fn is_named_in(&self, file: &workspace::File) -> bool {
        file.text().is_err() || file.contains(SERVER) || self.needles().iter().any(|needle| file.contains(needle))
    }
}

/// The package and the path within it, without Deno's `npm:` and version.
pub(super) fn split_specifier(specifier: &str) -> (&str, &str) {
    let specifier = specifier.strip_prefix("npm:").unwrap_or(specifier);
    let end =
        specifier.match_indices('/').nth(usize::from(specifier.starts_with('@'))).map_or(specifier.len(), |(at, _)| at);
    let package = &specifier[..end];
    let unversioned = package.rfind('@').filter(|at| *at > 0).map_or(package, |at| &package[..at]);
    (unversioned, specifier[end..].trim_start_matches('/'))
}

impl<'a> Context<'a> {
    /// Every SDK value that `expr` may hold, as a path such as `McpServer().server`, in the old SDK's names.
    pub(super) fn sdk_paths(&self, expr: Node<'a>) -> Vec<String> {
        let mut values = self.program.values(expr);
        let mut seen = BTreeSet::new();
        let mut paths = Vec::new();
        while let Some(value) = values.pop() {
            match value {
                Value::External { module, path, .. } if self.sdk.owns(&module) => {
                    paths.push(path.replace("NodeStreamableHTTPServerTransport", "StreamableHTTPServerTransport"));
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

    pub(super) fn sdk_path(&self, expr: Node<'a>) -> Option<String> {
        self.sdk_paths(expr).into_iter().next()
    }

    /// Whether `expr` may be an instance of this class of the SDK, or of a subclass.
    pub(super) fn holds(&self, expr: Node<'a>, class: &str) -> bool {
        self.sdk_paths(expr).iter().any(|path| path.strip_suffix("()") == Some(class))
    }

    /// Whether `expr` may be an `McpServer` or a low-level `Server`.
    pub(super) fn is_server(&self, expr: Node<'a>) -> bool {
        self.sdk_paths(expr).iter().any(|path| SERVERS.contains(&path.as_str()))
    }

    /// Every `new` of this class of the SDK, or of a subclass, in the files that name either.
    pub(super) fn constructions(&self, class: &str) -> Vec<Call<'a>> {
        let mut names = vec![class];
        let mut found = Vec::new();
        let mut files = self.program.files_containing(&names);
        let is_it = |expr: Node<'a>| self.sdk_paths(expr).iter().any(|path| path == class);
        let heirs =
            files.iter().filter(|file| file.text().contains("extends")).flat_map(|file| file.nodes("extends_clause"));
        names.extend(
            heirs
                .filter(|clause| clause.field("value").is_some_and(is_it))
                .filter_map(|clause| clause.parent()?.parent()?.key()),
        );
        let exports =
            files.iter().flat_map(|file| file.spelled(class)).filter_map(|name| name.inside("export_specifier"));
        names.extend(exports.filter_map(|export| export.field("alias")).map(Node::text));
        if names.len() > 1 {
            files = self.program.files_containing(&names);
        }
        for file in files {
            let is_named = |callee: Node<'a>| {
                let declared = callee.binding().and_then(Node::parent);
                names
                    .iter()
                    .any(|name| callee.text().contains(name) || declared.is_some_and(|it| it.text().contains(name)))
            };
            let calls = file.nodes("new_expression").filter_map(Node::call);
            found.extend(calls.filter(|call| is_named(call.callee) && is_it(call.callee)));
        }
        found
    }
}

fn instance(class: Value<'_>) -> Value<'_> {
    match class {
        Value::External { module, path, site } => Value::External { module, path: path + "()", site },
        Value::Class(class) => Value::Instance(class),
        other => other,
    }
}

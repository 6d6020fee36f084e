//! Source that builds a server, or gives it tools, through a library that is about MCP.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use tree_sitter::Node;

use super::{Sign, is_about_serving_mcp};
use crate::lang::imports::imports;
use crate::lang::words::words;
use crate::manifest::go::ModFile;
use crate::manifest::npm;
use crate::patch::model::Ecosystem;
use crate::syntax::{Language, NodeExt};
use crate::workspace::{File, Workspace, paths};

/// What only a server is asked to do, with its words run together. A client lists and calls tools instead.
const SERVING: &[&str] = &[
    "tool",
    "addtool",
    "registertool",
    "toolkit",
    "serve",
    "servestdio",
    "servehttp",
    "listenandserve",
    "startstdio",
    "runstdio",
    "layerstdio",
    "layerhttp",
];
/// An object with one of these settings describes a server somewhere else.
const ADDRESSES: &[&str] = &["url", "command", "params", "http", "https"];

/// Tells the modules of other people from the project's own, which may well wrap a known SDK.
pub(super) struct Libraries<'w> {
    workspace: &'w Workspace,
    own_names: OnceLock<BTreeSet<String>>,
}

impl<'w> Libraries<'w> {
    pub(super) fn of(workspace: &'w Workspace) -> Self {
        Self { workspace, own_names: OnceLock::new() }
    }

    /// The library that `module` is a part of, when `file` imports it.
    fn providing<'m>(&self, module: &'m str, file: &File) -> Option<&'m str> {
        let own_names = self.own_names.get_or_init(|| self.workspace.files().iter().flat_map(names_of).collect());
        let (name, is_installed) = match file.language()? {
            Language::Python => (module.split('.').next()?, !module.starts_with('.')),
            Language::Go => (module, !paths::ancestors(module).any(|start| own_names.contains(start))),
            Language::TypeScript | Language::Tsx => match module.split_once(':') {
                Some((registry, rest)) => (npm::split_name(rest).0, matches!(registry, "npm" | "jsr")),
                None => (npm::split_name(module).0, self.is_declared(npm::split_name(module).0, file)),
            },
        };
        (is_installed && !own_names.contains(name)).then_some(name)
    }

    /// A bare name that no manifest declares is an alias for one of the project's folders.
    fn is_declared(&self, name: &str, file: &File) -> bool {
        let places = paths::ancestors(file.folder())
            .flat_map(|folder| npm::Manifest::FILE_NAMES.map(|name| paths::join(folder, name)));
        let mut manifests = places.filter_map(|path| npm_manifest(self.workspace.file(&path)?));
        manifests.any(|manifest| manifest.dependencies.iter().any(|dependency| dependency.key == name))
    }
}

fn npm_manifest(file: &File) -> Option<npm::Manifest> {
    npm::Manifest::parse(file.name(), file.text().ok()?).ok()
}

/// The names that a file makes importable.
fn names_of(file: &File) -> Vec<String> {
    let declared = match file.name() {
        "package.json" => npm_manifest(file).and_then(|manifest| manifest.text_at(&["name"]).map(str::to_owned)),
        "go.mod" => file.text().ok().and_then(|text| Some(ModFile::parse(text).ok()?.module?.text)),
        _ => None,
    };
    let python_path = file.path().strip_suffix(".py").into_iter().flat_map(|path| path.split('/'));
    python_path.map(str::to_owned).chain(declared).collect()
}

/// The first place where `file` serves through an unknown library.
pub(super) fn sign(libraries: &Libraries<'_>, file: &File) -> Option<Sign> {
    let (tree, text) = (file.parse().ok()?, file.text().ok()?);
    file.forget_tree();
    // For each name that comes from a library, the library and the names that it was reached through.
    let mut origins: BTreeMap<&str, (&str, String)> = BTreeMap::new();
    for import in imports(tree.root_node(), text).into_iter().filter(|import| !import.is_sdk()) {
        if let Some(library) = libraries.providing(import.module, file) {
            origins.extend(import.names.iter().map(|name| (*name, (library, format!("{} {name}", import.module)))));
        }
    }
    for node in tree.root_node().descendants() {
        let Some(callee) = callee(node).map(|callee| callee.text(text)) else { continue };
        let (first, members) = callee.split_once('.').unwrap_or((callee, ""));
        let Some((library, through)) = origins.get(first) else { continue };
        let (library, whole_name) = (*library, format!("{through} {members}"));
        if (is_about_serving_mcp(&whole_name) && serves(node, callee, text)) || switches_server_on(node, text) {
            return Some(Sign {
                folder: libraries.workspace.package_folder_of(file).to_owned(),
                ecosystem: Ecosystem::of_language(file.language()?),
                library: Some(library.to_owned()),
                at: file.location(node.byte_range()),
            });
        }
        if let Some(variable) = assigned_name(node) {
            origins.entry(variable.text(text)).or_insert((library, whole_name));
        }
    }
    None
}

/// What a call, a construction or a decorator names.
fn callee(node: Node<'_>) -> Option<Node<'_>> {
    let callee = match node.kind() {
        "call" | "call_expression" => node.field("function"),
        "new_expression" => node.field("constructor"),
        "decorator" => node.named_child(0),
        _ => None,
    };
    callee.filter(|callee| {
        matches!(callee.kind(), "identifier" | "member_expression" | "attribute" | "selector_expression")
    })
}

fn serves(call: Node<'_>, callee: &str, text: &str) -> bool {
    let mut name = words(callee.rsplit('.').next().unwrap_or(callee));
    // A client builds a `Tool` too, to describe what it was offered.
    let name_is_method = callee.contains('.') && !callee.ends_with(".Tool");
    if SERVING.contains(&name.concat().as_str()) && name_is_method {
        return true;
    }
    name.retain(|word| !matches!(word.as_str(), "new" | "create" | "make" | "mcp"));
    let arguments = call.field("arguments").map(NodeExt::parts).unwrap_or_default();
    let mut settings =
        arguments.into_iter().flat_map(|part| if part.kind() == "object" { part.parts() } else { vec![part] });
    let is_address =
        |setting: Node<'_>| words(setting.text(text)).first().is_some_and(|word| ADDRESSES.contains(&word.as_str()));
    name == ["server"] && !settings.any(is_address)
}

/// `launch(mcp_server=True)`
fn switches_server_on(call: Node<'_>, text: &str) -> bool {
    let arguments = call.field("arguments").map(NodeExt::parts).unwrap_or_default();
    arguments.iter().any(|argument| {
        argument.kind() == "keyword_argument" && words(argument.text(text)) == ["mcp", "server", "true"]
    })
}

fn assigned_name(value: Node<'_>) -> Option<Node<'_>> {
    let outer =
        value.ancestors().find(|outer| !matches!(outer.kind(), "expression_list" | "await_expression" | "await"))?;
    let name = outer.field("left").or_else(|| outer.field("name"))?;
    if name.kind() == "expression_list" { name.named_child(0) } else { Some(name) }
}

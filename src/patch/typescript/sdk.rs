//! What `queries/typescript/` says about the SDK: its packages, and where each export of the old one lives now.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::patch::facts::{self, Patterns};
use crate::workspace::paths::is_within;

pub(super) const OLD_SDK: &str = "@modelcontextprotocol/sdk";
pub(super) const SERVER: &str = "@modelcontextprotocol/server";
pub(super) const CLIENT: &str = "@modelcontextprotocol/client";
pub(super) const CORE: &str = "@modelcontextprotocol/core";
pub(super) const NODE: &str = "@modelcontextprotocol/node";
pub(super) const EXPRESS: &str = "@modelcontextprotocol/express";
pub(super) const ZOD: &str = "zod";
pub(super) const ZOD_TO_JSON_SCHEMA: &str = "zod-to-json-schema";

pub(super) const TASKS: &str =
    "The experimental tasks API was removed; tasks are now an extension with another design.";
const INTERNAL: &str = "It was an internal utility, and has no counterpart. Write the few lines that you need.";

/// Each old method of `McpServer` that registers something, and its replacement.
pub(super) const VARIADIC: [(&str, &str); 3] =
    [("tool", "registerTool"), ("prompt", "registerPrompt"), ("resource", "registerResource")];

pub(super) static FACTS: LazyLock<Facts> =
    LazyLock::new(|| facts::load(include_str!("../../../queries/typescript/sdk.toml")));
pub(super) static LEGACY: LazyLock<Patterns> =
    LazyLock::new(|| Patterns::new(include_str!("../../../queries/typescript/legacy.scm")));

/// `sdk.toml` describes each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Facts {
    pub(super) first: String,
    pub(super) node: u64,
    pub(super) zod: ZodReleases,
    packages: BTreeMap<String, String>,
    brought: BTreeMap<String, String>,
    pub(super) methods: BTreeMap<String, String>,
    pub(super) module: Vec<Move>,
    pub(super) export: Vec<Move>,
    pub(super) renamed: Vec<Rename>,
}

#[derive(Deserialize)]
pub(super) struct ZodReleases {
    pub(super) three: String,
    pub(super) four: String,
    pub(super) either_in_sdk: String,
}

#[derive(Deserialize)]
pub(super) struct Move {
    from: Vec<String>,
    to: Option<String>,
    gone: Option<String>,
    #[serde(default)]
    is_tasks: bool,
    #[cfg(test)]
    pub(super) example: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rename {
    from: String,
    pub(super) to: String,
    before: Option<(u64, u64)>,
    /// Whether it is only a type, which `isolatedModules` wants said in a re-export.
    #[serde(default)]
    pub(super) is_type: bool,
}

/// What a module, or one of its exports, has become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    At(&'static str),
    /// Exported by the server package and the client package alike.
    Shared,
    /// Removed. The text says what to do instead.
    Gone(&'static str),
}

impl Move {
    pub(super) fn home(&'static self) -> Home {
        match (&self.to, &self.gone) {
            (Some(module), _) => Home::At(module),
            (None, Some(advice)) => Home::Gone(advice),
            (None, None) if self.is_tasks => Home::Gone(TASKS),
            (None, None) => Home::Shared,
        }
    }
}

impl Rename {
    /// The old module and the old name.
    pub(super) fn old(&self) -> (&str, &str) {
        self.from.split_once('#').unwrap_or_default()
    }
}

/// The release to ask for, if this is a package of the new SDK.
pub(super) fn new_sdk_version(name: &str) -> Option<&'static str> {
    // Most manifests name nothing of the SDK, and so need no facts.
    if !name.starts_with("@modelcontextprotocol/") {
        return None;
    }
    FACTS.packages.get(name).map(String::as_str)
}

pub(super) fn is_sdk(name: &str) -> bool {
    name == OLD_SDK || new_sdk_version(name).is_some()
}

pub(super) fn brought_version(name: &str) -> Option<&'static str> {
    FACTS.brought.get(name).map(String::as_str)
}

pub(super) fn brought() -> impl Iterator<Item = &'static str> {
    FACTS.brought.keys().map(String::as_str).chain([ZOD])
}

pub(super) fn module_home(module: &str) -> Home {
    match FACTS.module.iter().find(|row| row.from.iter().any(|folder| is_within(module, folder))) {
        Some(row) => row.home(),
        None if module == "server" => Home::At(SERVER),
        None if module.is_empty() => Home::Gone("The old SDK had no root module either. Correct or remove the import."),
        None => Home::Gone(INTERNAL),
    }
}

/// Whether this new module holds the exports of several old ones.
pub(super) fn is_merged(home: &str) -> bool {
    let has_several = |row: &Move| row.to.as_deref() == Some(home) && row.from.len() > 1;
    FACTS.module.iter().any(has_several) || home == CLIENT || home.ends_with("/auth")
}

pub(super) fn export_home(module: &str, name: &str) -> Home {
    match FACTS.export.iter().find(|row| row.from.iter().any(|export| export == name)) {
        Some(row) => row.home(),
        None if matches!(module, "types" | "shared/auth") && name.ends_with("Schema") && !is_schema_type(name) => {
            Home::At(CORE)
        }
        None => module_home(module),
    }
}

/// The protocol's types for elicitation fields end in `Schema` too; their validators end in `SchemaSchema`.
fn is_schema_type(name: &str) -> bool {
    matches!(name, "BooleanSchema" | "StringSchema" | "NumberSchema") || name.ends_with("EnumSchema")
}

/// The new name of an export, for a project on `release` of the old SDK.
pub(super) fn export_name<'n>(module: &str, name: &'n str, release: Option<&semver::Version>) -> &'n str {
    let is_before = |limit: (u64, u64)| release.is_some_and(|release| (release.major, release.minor) < limit);
    let applies = |row: &&Rename| row.old() == (module, name) && row.before.is_none_or(is_before);
    FACTS.renamed.iter().find(applies).map_or(name, |row| &row.to)
}

/// The exports of a module that are renamed whatever the release.
pub(super) fn renames_in(module: &str) -> impl Iterator<Item = &'static Rename> {
    FACTS.renamed.iter().filter(move |row| row.old().0 == module && row.before.is_none())
}

/// The method behind a schema that served as a handler's key.
pub(super) fn method_of(schema: &str) -> Option<&'static str> {
    FACTS.methods.get(schema).map(String::as_str)
}

pub(super) fn is_spec_method(method: &str) -> bool {
    FACTS.methods.values().any(|known| known == method)
}

/// The package and the path within it, without Deno's `npm:` and version.
pub(super) fn split_specifier(specifier: &str) -> (&str, &str) {
    let specifier = specifier.strip_prefix("npm:").unwrap_or(specifier);
    let specifier = specifier.rsplit_once("/node_modules/").map_or(specifier, |(_, inner)| inner);
    let end =
        specifier.match_indices('/').nth(usize::from(specifier.starts_with('@'))).map_or(specifier.len(), |(at, _)| at);
    let package = &specifier[..end];
    let unversioned = package.rfind('@').filter(|at| *at > 0).map_or(package, |at| &package[..at]);
    (unversioned, specifier[end..].trim_start_matches('/'))
}

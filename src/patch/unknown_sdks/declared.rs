//! Files that say that a project is an MCP server, whatever its language.

use std::sync::LazyLock;

use regex::Regex;

use super::{Sign, is_about_serving_mcp, is_test_or_sample};
use crate::lang::words::words;
use crate::manifest::npm::Item;
use crate::manifest::other::{ECOSYSTEMS, Manifest};
use crate::patch::model::Ecosystem;
use crate::workspace::{File, Workspace};

/// The files in which registries and installers are told how to start a server, each with a key that only they have.
const LISTINGS: &[(&str, &[&str])] = &[
    ("package.json", &["mcpName"]),
    ("manifest.json", &["server", "mcp_config"]),
    ("smithery.yaml", &["startCommand"]),
    ("server.json", &["packages"]),
];

/// The languages that are not parsed.
const OTHER_SOURCES: &[&str] = &[".rs", ".cs", ".fs", ".java", ".kt", ".scala", ".rb", ".php", ".swift"];

/// A type or a module for the server's side, such as `McpServer`, `Mcp\Server` or `rust_mcp_sdk::mcp_server`.
static SERVER_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)(?:Mcp|MCP)(?:::|\\)?Server(?:Handler|Builder|Tool)?\b|mcp\w*(?:::|\.)(?:mcp_)?server\b|Mcp::(?:Tool\b|mount)";
    Regex::new(pattern).expect("it is valid")
});

/// Dependencies on a library for MCP servers, in the ecosystems that have no rewrites.
pub(super) fn dependencies(workspace: &Workspace) -> Vec<Sign> {
    let mut signs = Vec::new();
    for file in workspace.files() {
        let Some(ecosystem) = ECOSYSTEMS.into_iter().find(|ecosystem| (ecosystem.is_manifest)(file.name())) else {
            continue;
        };
        if is_test_or_sample(file) || !file.mentions_mcp() {
            continue;
        }
        let manifest = Manifest { name: file.name(), text: file.text().unwrap_or_default(), shared: &[] };
        let mut declared = (ecosystem.dependencies)(&manifest).unwrap_or_default();
        declared.retain(|dependency| is_about_serving_mcp(&dependency.name));
        let Some(first) = declared.first() else { continue };
        let for_servers =
            declared.iter().find(|dependency| words(&dependency.name).iter().any(|word| word == "server"));
        if for_servers.is_some() || workspace.files_under(file.folder()).iter().any(names_a_server_type) {
            let dependency = for_servers.unwrap_or(first);
            signs.push(Sign {
                folder: file.folder().to_owned(),
                ecosystem: Ecosystem::Other(ecosystem.name),
                library: Some(dependency.name.clone()),
                at: file.location(dependency.offset..usize::MAX),
            });
        }
    }
    signs
}

fn names_a_server_type(file: &File) -> bool {
    let is_source = OTHER_SOURCES.iter().any(|ending| file.name().ends_with(ending)) && !is_test_or_sample(file);
    is_source && file.mentions_mcp() && file.text().is_ok_and(|text| SERVER_NAME.is_match(text))
}

/// Listings at the top of a package. Deeper down they are a catalog's entries, or examples.
pub(super) fn listings(workspace: &Workspace) -> Vec<Sign> {
    let sign = |file: &File| {
        let (_, keys) = LISTINGS.iter().find(|(name, _)| *name == file.name())?;
        if workspace.package_folder_of(file) != file.folder() || is_test_or_sample(file) {
            return None;
        }
        let text = file.text().ok()?;
        let root = if file.name().ends_with(".json") { Item::json(text) } else { Item::yaml(text) }.ok()?;
        // Many programs have a `server.json`, and the registry's names its schema.
        if file.name() == "server.json" && !is_about_serving_mcp(root.get("$schema")?.text()?) {
            return None;
        }
        let at = file.location(root.at(keys)?.range.clone());
        let language = workspace.files_under(file.folder()).iter().find_map(File::language);
        let ecosystem = language.map_or(Ecosystem::Other("unknown"), Ecosystem::of_language);
        Some(Sign { folder: file.folder().to_owned(), ecosystem, library: None, at })
    };
    workspace.files().iter().filter_map(sign).collect()
}

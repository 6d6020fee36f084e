//! The lists of servers that editors and other clients keep.

mod entry;
mod lists;
#[cfg(test)]
mod tests;
mod variables;

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use jsonc_parser::ParseOptions;
use serde::Deserialize;
use serde_json::Value;

pub(super) use variables::Variables;

use crate::edit::lines;
use crate::workspace;

/// A list in one of these describes the folder above it.
const SETTINGS_FOLDERS: [&str; 9] =
    [".vscode", ".cursor", ".gemini", ".codex", ".zed", ".claude", ".roo", ".amazonq", ".devcontainer"];
const MAX_SERVERS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "`command` must be a string, or an array of strings")]
pub(crate) enum Command {
    /// To be split as a shell would.
    Line(String),
    Words(Vec<String>),
}

/// How to reach one server. It holds secrets, so it has no `Debug`.
#[derive(Default)]
pub(crate) struct Server {
    pub(crate) command: Option<Command>,
    pub(crate) cwd: Option<String>,
    pub(crate) env: Vec<(String, String)>,
    pub(crate) url: Option<String>,
    pub(crate) headers: Vec<(String, String)>,
}

/// One entry of a list. A faulty one is kept, so that it costs no other.
pub(crate) struct Listed {
    pub(crate) name: String,
    /// Switched off in the client.
    pub(crate) is_disabled: bool,
    pub(crate) server: anyhow::Result<Server>,
}

pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<Listed>> {
    let text = workspace::read(path)?;
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    let is_settings = SETTINGS_FOLDERS.iter().any(|name| folder.ends_with(name));
    let project = if is_settings { folder.parent().unwrap_or(folder) } else { folder };
    let variables = Variables { expands_bare_names: folder.ends_with(".gemini"), ..Variables::of_process(project) };
    let document =
        if path.extension().is_some_and(|extension| extension == "toml") { toml(&text) } else { json(&text) };
    document
        .and_then(|document| entries(&document, variables))
        .with_context(|| format!("cannot use {}", path.display()))
}

fn json(text: &str) -> anyhow::Result<Value> {
    jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).context("it is not JSON")
}

/// The parser's own message quotes the line, which may hold a secret.
fn toml(text: &str) -> anyhow::Result<Value> {
    toml_edit::de::from_str(text).map_err(|error| {
        let line = lines::line_number(text, error.span().map_or(0, |span| span.start));
        anyhow!("it is not TOML: line {line}: {}", error.message())
    })
}

fn entries(document: &Value, mut variables: Variables) -> anyhow::Result<Vec<Listed>> {
    variables.add_inputs(document.get("inputs").or(document.pointer("/mcp/inputs")));
    let own_project = variables.project.clone();
    let mut listed: Vec<Listed> = Vec::new();
    for list in lists::find(document)? {
        ensure!(listed.len() + list.entries.len() <= MAX_SERVERS, "it lists more than {MAX_SERVERS} servers");
        variables.project = own_project.join(list.project().unwrap_or_default()).components().collect();
        for (name, entry) in list.entries {
            let is_taken = |name: &str| listed.iter().any(|other| other.name == name);
            let is_disabled = entry["disabled"] == true || entry["enabled"] == false || list.disables(name);
            let name = if is_taken(name) { format!("{name} ({})", list.place()) } else { name.clone() };
            ensure!(!is_taken(&name), "two servers are called `{name}`; rename one");
            let server = entry::server(entry, &variables).and_then(|server| server.expanded(&variables));
            listed.push(Listed { name, is_disabled, server });
        }
    }
    ensure!(!listed.is_empty(), "it lists no server under `mcpServers`, `servers`, `mcp_servers` or `context_servers`");
    Ok(listed)
}

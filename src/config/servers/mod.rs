//! The lists of servers that Claude Desktop, Claude Code, Cursor and VS Code keep.

#[cfg(test)]
mod tests;
mod variables;

use std::path::Path;

use anyhow::{Context, bail, ensure};
use jsonc_parser::ParseOptions;
use serde::Deserialize;
use serde_json::{Map, Value};

pub(super) use variables::Variables;

use crate::workspace;

/// Where the clients keep their lists. The last two are VS Code's `settings.json`.
const LISTS: &[&str] = &["/mcpServers", "/servers", "/mcp/servers", "/mcp.servers"];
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
    // `.vscode/mcp.json` and `.cursor/mcp.json` describe the folder above their own.
    let is_settings = folder.ends_with(".vscode") || folder.ends_with(".cursor");
    let project = folder.parent().filter(|_| is_settings).unwrap_or(folder);
    parse(&text, Variables::of_process(project)).with_context(|| format!("cannot use {}", path.display()))
}

fn parse(text: &str, mut variables: Variables) -> anyhow::Result<Vec<Listed>> {
    let document: Value =
        jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).context("it is not JSON")?;
    variables.add_inputs(document.get("inputs").or(document.pointer("/mcp/inputs")));
    let mut listed: Vec<Listed> = Vec::new();
    for (key, list) in LISTS.iter().filter_map(|key| Some((&key[1..], document.pointer(key)?))) {
        let list =
            list.as_object().with_context(|| format!("`{key}` must be an object, with a key for each server"))?;
        ensure!(listed.len() + list.len() <= MAX_SERVERS, "it lists more than {MAX_SERVERS} servers");
        for (name, entry) in list {
            ensure!(listed.iter().all(|other| other.name != *name), "two servers are called `{name}`; rename one");
            let is_disabled = entry["disabled"] == true || entry["enabled"] == false;
            let server = server(entry, &variables).and_then(|server| server.expanded(&variables));
            listed.push(Listed { name: name.clone(), is_disabled, server });
        }
    }
    ensure!(!listed.is_empty(), "it lists no server under `mcpServers` or `servers`");
    Ok(listed)
}

/// Keys that only a client needs, such as `autoApprove`, are ignored.
fn server(entry: &Value, variables: &Variables) -> anyhow::Result<Server> {
    let entry = entry.as_object().context("its entry must be an object")?;
    let text = |key: &str| present(entry, key).map(|value| scalar(value, key)).transpose();
    let filled = |key: &str| Ok::<_, anyhow::Error>(text(key)?.filter(|text| !text.trim().is_empty()));
    let url = filled("url")?.or(filled("serverUrl")?).or(filled("httpUrl")?);
    // A client uses one or the other, never a command that serves the URL.
    let program = filled("command")?.filter(|_| url.is_none() || entry.get("type").is_some_and(|kind| kind == "stdio"));
    let Some(program) = program else {
        ensure!(url.is_some(), "its entry has no `command` and no `url`");
        return Ok(Server { url, headers: pairs(entry, "headers")?, ..Server::default() });
    };
    let mut env = filled("envFile")?.map(|path| variables.env_file(&path)).transpose()?.unwrap_or_default();
    env.extend(pairs(entry, "env")?);
    Ok(Server { command: Some(command(program, entry)?), cwd: filled("cwd")?, env, ..Server::default() })
}

fn command(program: String, entry: &Map<String, Value>) -> anyhow::Result<Command> {
    let arguments = match present(entry, "args") {
        Some(Value::Array(words)) => words.iter().map(|word| scalar(word, "args")).collect::<Result<_, _>>()?,
        Some(_) => bail!("`args` must be an array"),
        None => Vec::new(),
    };
    // Cursor accepts a whole command line here.
    if arguments.is_empty() && program.contains(' ') && !Path::new(&program).exists() {
        return Ok(Command::Line(program));
    }
    Ok(Command::Words(std::iter::once(program).chain(arguments).collect()))
}

fn pairs(entry: &Map<String, Value>, key: &str) -> anyhow::Result<Vec<(String, String)>> {
    let Some(value) = present(entry, key) else { return Ok(Vec::new()) };
    let members = value.as_object().with_context(|| format!("`{key}` must be an object"))?;
    let set = members.iter().filter(|(_, value)| !value.is_null());
    set.map(|(name, value)| Ok((name.clone(), scalar(value, &format!("{key}.{name}"))?))).collect()
}

fn present<'e>(entry: &'e Map<String, Value>, key: &str) -> Option<&'e Value> {
    entry.get(key).filter(|value| !value.is_null())
}

fn scalar(value: &Value, key: &str) -> anyhow::Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => bail!("`{key}` holds something that is not a string"),
    }
}

//! One entry of a list, in the keys of the different clients.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde_json::{Map, Value};

use super::{Command, Server, Variables};

/// Keys that only a client needs, such as `autoApprove`, are ignored.
pub(super) fn server(entry: &Value, variables: &Variables) -> anyhow::Result<Server> {
    let entry = entry.as_object().context("its entry must be an object")?;
    // Zed used to nest the command with its arguments, and calls the program `path` there.
    let entry = entry.get("command").and_then(Value::as_object).unwrap_or(entry);
    let text = |key: &str| present(entry, key).map(|value| scalar(value, key)).transpose();
    let filled = |key: &str| Ok::<_, anyhow::Error>(text(key)?.filter(|text| !text.trim().is_empty()));
    let url = filled("url")?.or(filled("serverUrl")?).or(filled("httpUrl")?);
    // A client uses one or the other, never a command that serves the URL.
    let program = filled("command")?.or(filled("path")?);
    let is_stdio = url.is_none() || entry.get("type").is_some_and(|kind| kind == "stdio");
    let (Some(program), true) = (program, is_stdio) else {
        ensure!(
            url.is_some(),
            "its entry has no `command` and no `url`. If an extension starts it, probe it by its command"
        );
        return Ok(Server { url, headers: headers(entry)?, ..Server::default() });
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

/// Codex has keys of its own, two of which name a variable in place of a value.
fn headers(entry: &Map<String, Value>) -> anyhow::Result<Vec<(String, String)>> {
    let mut headers = [pairs(entry, "headers")?, pairs(entry, "http_headers")?].concat();
    for (name, variable) in pairs(entry, "env_http_headers")? {
        headers.push((name, format!("${{env:{variable}}}")));
    }
    if let Some(variable) = present(entry, "bearer_token_env_var") {
        let variable = scalar(variable, "bearer_token_env_var")?;
        headers.push(("Authorization".to_owned(), format!("Bearer ${{env:{variable}}}")));
    }
    Ok(headers)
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

//! Finds every list of servers in a client's settings, however deep, so that none is passed over in silence.

use std::collections::VecDeque;

use anyhow::Context;
use serde_json::{Map, Value};

use crate::protocol::json::{elements, members};

/// A key that is one of these, or that ends in one after a dot as `amp.mcpServers` does, holds a list.
const LIST_KEYS: [&str; 4] = ["mcpServers", "mcp_servers", "context_servers", "mcp.servers"];
/// No client nests a list further down.
const MAX_DEPTH: usize = 8;

pub(super) struct List<'d> {
    /// The keys that lead to it, its own included.
    path: Vec<&'d str>,
    /// The object that holds it.
    holder: &'d Value,
    pub(super) entries: &'d Map<String, Value>,
}

impl List<'_> {
    /// The folder that Claude Code keeps this list for.
    pub(super) fn project(&self) -> Option<&str> {
        match self.path[..] {
            ["projects", folder, _] => Some(folder),
            _ => None,
        }
    }

    /// Tells this list from the others in its file.
    pub(super) fn place(&self) -> String {
        self.project().map_or_else(|| self.path.join("."), str::to_owned)
    }

    /// Claude Code and Gemini name the servers that are switched off beside the list. A list in a place
    /// where no client looks may have been parked there, so its commands are not started unasked.
    pub(super) fn disables(&self, name: &str) -> bool {
        if !matches!(self.path[..], [_] | ["projects", _, _] | [.., "mcp", "servers"]) {
            return true;
        }
        let beside = [&self.holder["disabledMcpServers"], &self.holder["mcp"]["excluded"]];
        beside.into_iter().flat_map(elements).any(|disabled| disabled == name)
    }
}

/// The outermost lists come first.
pub(super) fn find(document: &Value) -> anyhow::Result<Vec<List<'_>>> {
    let mut lists = Vec::new();
    let mut pending = VecDeque::from([(Vec::new(), document)]);
    while let Some((parents, holder)) = pending.pop_front() {
        for (key, value) in members(holder) {
            let path = [&parents[..], &[key]].concat();
            if !is_list(&path) {
                pending.extend((value.is_object() && path.len() < MAX_DEPTH).then_some((path, value)));
            } else if value.is_object() || elements(value).iter().any(Value::is_object) {
                let wrong = || format!("`{}` must be an object, with a key for each server", path.join("."));
                let entries = value.as_object().with_context(wrong)?;
                lists.push(List { path, holder, entries });
            }
        }
    }
    Ok(lists)
}

fn is_list(path: &[&str]) -> bool {
    match path {
        // Other things are called servers too, so VS Code's key counts only where VS Code puts it.
        ["servers"] | [.., "mcp", "servers"] => true,
        [.., key] => {
            let is_named =
                |name: &&str| key.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
            LIST_KEYS.iter().any(is_named)
        }
        [] => false,
    }
}

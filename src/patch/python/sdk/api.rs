//! Where each name of the old SDKs is found in the new ones.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Moved, Sdk};

/// The names that each module of the new releases has. `queries/python/README.md` describes the lists.
static MODULES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let mcp = include_str!("../../../../queries/python/api/mcp.txt");
    let fastmcp = include_str!("../../../../queries/python/api/fastmcp.txt");
    mcp.lines().chain(fastmcp.lines()).map(|line| line.split_once(' ').unwrap_or((line, ""))).collect()
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Kept,
    Moved(String),
    Removed,
}

impl Fate {
    /// The path in the new SDK of what had the `old` one.
    pub(crate) fn path<'p>(&'p self, old: &'p str) -> &'p str {
        if let Self::Moved(new) = self { new } else { old }
    }
}

pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

pub(crate) fn is_module(old: &str) -> bool {
    MODULES.contains_key(moved_module(old).as_str())
        || Sdk::Mcp.facts().removed_modules.iter().any(|module| module == old)
}

/// Whether a path such as `fastmcp.tools.tool` is a module that moved, and also a decorator that stayed.
pub(crate) fn is_module_and_function(old: &str) -> bool {
    moved_module(old) != old && has_name(old)
}

/// The names that `from MODULE import *` may have bound.
pub(crate) fn names_in<'n>(old: &str) -> impl Iterator<Item = &'n str> {
    let listed = MODULES.get(moved_module(old).as_str()).copied().unwrap_or_default();
    listed.split(' ').map(|name| name.trim_start_matches('-'))
}

/// Whether importing `old` worked on the old SDK, and fails on the new one.
pub(crate) fn is_gone(old: &str) -> bool {
    fate(old) != Fate::Kept && !has_name(old)
}

/// What became of a module, or of a name in one.
pub(crate) fn fate(old: &str) -> Fate {
    let Some(sdk) = Sdk::of_path(old) else { return Fate::Kept };
    if old.starts_with("mcp_types") {
        return Fate::Kept;
    }
    match new_path(sdk, old) {
        Some(new) if new == old => Fate::Kept,
        Some(new) => Fate::Moved(new),
        None => Fate::Removed,
    }
}

fn new_path(sdk: Sdk, old: &str) -> Option<String> {
    // This comes first because `fastmcp.tools.tool` was a module and is now a function.
    let as_module = moved_module(old);
    if MODULES.contains_key(as_module.as_str()) {
        return Some(as_module);
    }
    let (module, name) = old.rsplit_once('.').unwrap_or((old, ""));
    let (module, facts) = (moved_module(module), sdk.facts());
    let row = |rows: &[Moved]| rows.iter().find(|row| row.name == name).map(|row| row.to.clone());
    if let Some(new) = row(&Sdk::Mcp.facts().redefined) {
        return Some(new);
    }
    if let Some(new) = row(&facts.renamed).map(|new| format!("{module}.{new}")).filter(|path| has_name(path)) {
        return Some(new);
    }
    let in_place = format!("{module}.{name}");
    if has_name(&in_place) || !is_lost(sdk, old, &module, name) {
        return Some(in_place);
    }
    // A module that only passed a protocol type on may have stopped.
    let protocol = format!("mcp.types.{name}");
    row(&facts.moved).or_else(|| (sdk == Sdk::Mcp && has_name(&protocol)).then_some(protocol))
}

/// Whether a name that the new `module` lacks ever worked. One that did not is left alone.
fn is_lost(sdk: Sdk, old: &str, module: &str, name: &str) -> bool {
    if name.starts_with("__") {
        return false;
    }
    sdk == Sdk::Fastmcp
        || name.starts_with('_')
        || has_name(&format!("{module}.-{name}"))
        || sdk.facts().removed_modules.iter().any(|removed| below(old, removed).is_some())
}

/// What follows `module` in a path that lies in it.
fn below<'p>(path: &'p str, module: &str) -> Option<&'p str> {
    path.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn moved_module(old: &str) -> String {
    let mut rows = Sdk::of_path(old).into_iter().flat_map(|sdk| &sdk.facts().moved_modules);
    rows.find_map(|row| Some(format!("{}{}", row.to, below(old, &row.from)?))).unwrap_or_else(|| old.to_owned())
}

pub(crate) fn has_name(path: &str) -> bool {
    let Some((module, name)) = path.rsplit_once('.') else { return false };
    // The modules marked `*` need an extra to be installed, so their names are not listed.
    MODULES.get(module).is_some_and(|names| *names == "*" || names.split(' ').any(|listed| listed == name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_kept_moved_or_removed() {
        let moved = |path: &str| Fate::Moved(path.to_owned());
        assert_eq!(fate("mcp.types.Tool"), Fate::Kept);
        assert_eq!(fate("fastmcp.FastMCP"), Fate::Kept);
        assert_eq!(fate("mcp.client.NeverExisted"), Fate::Kept);
        assert_eq!(fate("mcp.types.Cursor"), Fate::Removed);
        assert_eq!(fate("mcp.server.FastMCP"), moved("mcp.server.MCPServer"));
        assert_eq!(fate("mcp.server.fastmcp.prompts.base"), moved("mcp.server.mcpserver.prompts.base"));
        assert_eq!(fate("mcp.types.AnyUrl"), moved("pydantic.AnyUrl"));
        assert_eq!(fate("fastmcp.tools.tool.ToolResult"), moved("fastmcp.tools.base.ToolResult"));
        assert_eq!(fate("mcp.server.websocket.websocket_server"), Fate::Removed);
    }
}

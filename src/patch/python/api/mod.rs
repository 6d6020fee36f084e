//! Where each name of the old SDKs is found in the new ones.
//!
//! `mcp.txt` and `fastmcp.txt` list, a module on each line, the old names that the new release still has.
//! `mcp.txt` also lists, after a `-`, each name that a module lost, so any other name never worked and is
//! left alone. The releases of `fastmcp` differ too much for that: there, a name that is not listed is gone.

use std::collections::HashMap;
use std::sync::LazyLock;

static MODULES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("mcp.txt").lines().chain(include_str!("fastmcp.txt").lines());
    lines.map(|line| line.split_once(' ').unwrap_or((line, ""))).collect()
});

/// Modules that moved with all that is in them.
const MOVED_MODULES: &[(&str, &str)] = &[
    ("mcp.server.fastmcp", "mcp.server.mcpserver"),
    ("mcp.shared.version", "mcp.types.version"),
    ("fastmcp.tools.tool", "fastmcp.tools.base"),
    ("fastmcp.prompts.prompt", "fastmcp.prompts.base"),
    ("fastmcp.resources.resource", "fastmcp.resources.base"),
    ("fastmcp.server.proxy", "fastmcp.server.providers.proxy"),
    ("fastmcp.server.openapi", "fastmcp.server.providers.openapi"),
    ("fastmcp.experimental.server.openapi", "fastmcp.server.providers.openapi"),
    ("fastmcp.experimental.utilities.openapi", "fastmcp.utilities.openapi"),
    ("fastmcp.server.tasks.config", "fastmcp.utilities.tasks"),
];

/// Modules of `mcp` that are gone.
const REMOVED_MODULES: &[&str] = &[
    "mcp.client.experimental",
    "mcp.client.websocket",
    "mcp.server.experimental",
    "mcp.server.lowlevel.experimental",
    "mcp.server.lowlevel.func_inspection",
    "mcp.server.websocket",
    "mcp.shared.experimental",
    "mcp.shared.progress",
    "mcp.shared.response_router",
    "mcp.shared.session",
];

/// Names of `mcp` that changed within their module.
const RENAMED: &[(&str, &str)] = &[
    ("FastMCP", "MCPServer"),
    ("FastMCPError", "MCPServerError"),
    ("McpError", "MCPError"),
    ("Content", "ContentBlock"),
    ("ResourceReference", "ResourceTemplateReference"),
    ("ClientRequestType", "ClientRequest"),
    ("ClientNotificationType", "ClientNotification"),
    ("ClientResultType", "ClientResult"),
    ("ServerRequestType", "ServerRequest"),
    ("ServerNotificationType", "ServerNotification"),
    ("ServerResultType", "ServerResult"),
];

/// The new home of a name that its old module, in the given package, no longer has.
const HOMES: &[(&str, &str, &str)] = &[
    ("mcp", "AnyUrl", "pydantic.AnyUrl"),
    ("mcp", "BaseModel", "pydantic.BaseModel"),
    ("mcp", "Field", "pydantic.Field"),
    ("mcp", "FileUrl", "pydantic.FileUrl"),
    ("mcp", "Any", "typing.Any"),
    ("mcp", "Literal", "typing.Literal"),
    ("mcp", "McpError", "mcp.MCPError"),
    ("mcp", "RequestContext", "mcp.server.context.ServerRequestContext"),
    ("mcp", "LifespanContextT", "mcp.server.context.LifespanContextT"),
    ("mcp", "RequestT", "mcp.server.context.RequestT"),
    ("mcp", "ServerSession", "mcp.server.session.ServerSession"),
    ("mcp", "ProgressFnT", "mcp.shared.dispatcher.ProgressFnT"),
    ("mcp", "ReadResourceContents", "mcp.server.lowlevel.helper_types.ReadResourceContents"),
    ("mcp", "StreamableHTTPASGIApp", "mcp.server.streamable_http_manager.StreamableHTTPASGIApp"),
    ("mcp", "ResourceError", "mcp.server.mcpserver.exceptions.ResourceError"),
    ("mcp", "create_connected_server_and_client_session", "mcp.Client"),
    ("fastmcp", "Image", "fastmcp.utilities.types.Image"),
    ("fastmcp", "FunctionTool", "fastmcp.tools.FunctionTool"),
    ("fastmcp", "FunctionPrompt", "fastmcp.prompts.FunctionPrompt"),
    ("fastmcp", "FunctionResource", "fastmcp.resources.FunctionResource"),
    ("fastmcp", "TextContent", "mcp.types.TextContent"),
    ("fastmcp", "TaskConfig", "fastmcp.utilities.tasks.TaskConfig"),
];

/// Names that kept their place and changed their meaning.
const REDEFINED: &[(&str, &str)] = &[
    ("LATEST_PROTOCOL_VERSION", "mcp.types.version.LATEST_HANDSHAKE_VERSION"),
    ("SUPPORTED_PROTOCOL_VERSIONS", "mcp.types.version.HANDSHAKE_PROTOCOL_VERSIONS"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    Moved(String),
    Removed,
}

impl Fate {
    /// The path in the new SDK of what had the `old` one.
    pub(super) fn path<'p>(&'p self, old: &'p str) -> &'p str {
        if let Self::Moved(new) = self { new } else { old }
    }
}

pub(super) fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

pub(super) fn is_module(old: &str) -> bool {
    MODULES.contains_key(moved_module(old).as_str()) || REMOVED_MODULES.contains(&old)
}

/// The names that `from MODULE import *` may have bound.
pub(super) fn names_in<'n>(old: &str) -> impl Iterator<Item = &'n str> {
    let listed = MODULES.get(moved_module(old).as_str()).copied().unwrap_or_default();
    listed.split(' ').map(|name| name.trim_start_matches('-'))
}

/// Whether importing `old` worked on the old SDK, and fails on the new one.
pub(super) fn is_gone(old: &str) -> bool {
    fate(old) != Fate::Kept && !has_name(old)
}

/// What became of a module, or of a name in one.
pub(super) fn fate(old: &str) -> Fate {
    let package = old.split('.').next().unwrap_or_default();
    if package == "mcp_types" {
        return Fate::Kept;
    }
    let (module, name) = old.rsplit_once('.').unwrap_or((old, ""));
    let in_place = format!("{}.{name}", moved_module(module));
    let renamed = RENAMED.iter().find(|row| package == "mcp" && row.0 == name);
    let renamed = renamed.map(|row| format!("{}.{}", moved_module(module), row.1));
    let redefined = REDEFINED.iter().find(|row| row.0 == name).map(|row| row.1.to_owned());
    let home = HOMES.iter().find(|row| (row.0, row.1) == (package, name)).map(|row| row.2.to_owned());
    // `fastmcp.tools.tool` was a module and is now a function.
    let as_module = Some(moved_module(old)).filter(|new| MODULES.contains_key(new.as_str()));
    let listed = [renamed, Some(in_place.clone())].into_iter().flatten().find(|path| has_name(path));
    let is_lost = match package {
        _ if name.starts_with("__") => false,
        "mcp" => {
            let is_removed =
                |module: &&str| old.strip_prefix(module).is_some_and(|it| it.is_empty() || it.starts_with('.'));
            name.starts_with('_')
                || has_name(&format!("{}.-{name}", moved_module(module)))
                || REMOVED_MODULES.iter().any(is_removed)
        }
        _ => true,
    };
    // A module that only passed a protocol type on may have stopped.
    let protocol = Some(format!("mcp.types.{name}")).filter(|path| package == "mcp" && has_name(path));
    let found = as_module.or(redefined).or(listed);
    match found.or_else(|| if is_lost { home.or(protocol) } else { Some(in_place) }) {
        Some(new) if new == old => Fate::Kept,
        Some(new) => Fate::Moved(new),
        None => Fate::Removed,
    }
}

fn moved_module(old: &str) -> String {
    let moved = MOVED_MODULES.iter().find_map(|(from, to)| {
        let rest = old.strip_prefix(from).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
        Some(format!("{to}{rest}"))
    });
    moved.unwrap_or_else(|| old.to_owned())
}

fn has_name(path: &str) -> bool {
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

//! The new SDK's own forms, and the cases that fall back to the helper.

use super::{APP, OLD_MCP, patch, patch_with};
use crate::patch::Options;

const SERVER: &str = "from mcp.server import Server\n\ns = Server('a')\n";
const LIST_TOOLS: &str = "@s.list_tools()\nasync def listed(): return []\n";

#[track_caller]
fn assert_becomes(source: &str, expected: &str) {
    patch(&[OLD_MCP, ("a.py", source)]).assert_has("a.py", expected);
}

#[test]
fn handlers_go_to_the_constructor_when_it_can_move_below_them() {
    assert_becomes(&format!("{SERVER}{LIST_TOOLS}"), "\n\n\ns = Server('a', on_list_tools=on_list_tools)\n");
    for between in ["share(s)\n", "def use(): return s\nx = use()\n", "from . import tools\n"] {
        assert_becomes(&format!("{SERVER}{between}{LIST_TOOLS}"), "s.add_request_handler('tools/list', ");
    }
}

#[test]
fn decorators_stay_where_a_new_handler_might_differ() {
    let cases = [
        format!("@logged\n{LIST_TOOLS}"),
        format!("{LIST_TOOLS}listed = None\n"),
        "@s.list_tools()\nasync def listed(request): ...\n".to_owned(),
        "@s.list_tools()\nasync def listed(): return await remote()\n@s.call_tool()\nasync def call(n, a): ...\n"
            .to_owned(),
    ];
    for handlers in cases {
        assert_becomes(&format!("{SERVER}{handlers}"), "s = DecoratedServer('a')");
    }
}

#[test]
fn options_of_the_handshake_are_copied_to_the_constructor() {
    let source = format!(
        "from mcp.server import InitializationOptions\nfrom about import meta\n{SERVER}\
         InitializationOptions(server_version=meta.VERSION, instructions='Be brief.')\n"
    );
    assert_becomes(&source, "s = Server('a', version=meta.VERSION, instructions='Be brief.')");
}

#[test]
fn only_a_mock_of_the_sdks_server_keeps_the_decorators() {
    let server = format!("{SERVER}{LIST_TOOLS}");
    for (target, class) in [("a.Server", "s = DecoratedServer("), ("uvicorn.Server", "s = Server(")] {
        let test = format!("import mcp\npatch('{target}')\n");
        patch(&[OLD_MCP, ("a.py", &server), ("test_a.py", &test)]).assert_has("a.py", class);
    }
}

#[test]
fn a_plain_tool_becomes_a_coroutine_unless_something_else_calls_it() {
    let tool = format!("{APP}@app.tool()\ndef count(): return db.count()\n");
    assert_becomes(&tool.replace("db.count", "db.size"), "async def count()");
    assert_becomes(&format!("{tool}count()\n"), "_on_event_loop(fn)");
}

#[test]
fn a_server_whose_tools_answer_their_own_errors_needs_no_helper() {
    let tool =
        "@app.tool()\nasync def f():\n    try:\n        return g()\n    except Exception:\n        return 'no'\n";
    assert_becomes(&format!("{APP}{tool}"), "from mcp.server.mcpserver import Context, MCPServer\n\napp = MCPServer(");
}

#[test]
fn a_tool_in_a_file_that_names_no_sdk_gets_the_imports_of_its_edits() {
    let tools = "from typing import Dict\n\n\nasync def seats() -> Dict[str, int]: ...\n";
    let result =
        patch(&[OLD_MCP, ("a.py", &format!("from b import seats\n{APP}app.add_tool(seats)\n")), ("b.py", tools)]);
    assert_eq!(
        result.file("b.py"),
        "from collections.abc import Mapping\n\n\nasync def seats() -> Mapping[str, int]: ...\n"
    );
}

#[test]
fn assigned_settings_move_to_the_call_and_keep_the_host_check() {
    let source = format!("{APP}app.settings.host = host\napp.settings.port = port\napp.run('streamable-http')\n");
    assert_becomes(&source, "app.run('streamable-http', host=host, port=port, transport_security=LOCALHOST_ONLY)");
    assert_becomes(&source.replace("app.run", "start()\napp.run"), "class _HttpSettings");
}

#[test]
fn imports_stay_sorted_and_long_lines_are_wrapped_for_a_formatter() {
    let source = "from mcp.server.fastmcp import Context, FastMCP, Image\nfrom mcp.types import Tool\n\n\
        x: tuple[Context, FastMCP, Image]\nTool(name=\"abcdefghijklmnopqrstuvwxyz-abcdef\", inputSchema=y)\n";
    let result = patch(&[OLD_MCP, ("a.py", source), ("ruff.toml", "line-length = 61\n")]);
    result.assert_has("a.py", "import Context, Image, MCPServer\n");
    result.assert_has("a.py", "Tool(\n    name=\"abcdefghijklmnopqrstuvwxyz-abcdef\", input_schema=y\n)");
}

#[test]
fn native_takes_the_defaults_and_says_what_clients_notice() {
    let source = format!("{APP}@app.tool()\ndef f() -> Dict[str, int]: return g()\n");
    let result = patch_with(&[OLD_MCP, ("a.py", &source)], &Options { native: true, ..Options::default() });
    assert_eq!(result.file("a.py"), source.replace("fastmcp", "mcpserver").replace("FastMCP", "MCPServer"));
    for noticed in ["text of an exception", "worker threads", "`Dict[K, V]`"] {
        assert!(result.notes.iter().any(|note| note.contains(noticed)), "{:?}", result.notes);
    }
}

use super::{APP, OLD_FASTMCP, OLD_MCP, patch};
use crate::patch::Status;

/// Each source, after `prelude`, must come to hold the text beside it.
#[track_caller]
fn assert_rewrites(manifest: (&str, &str), prelude: &str, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let result = patch(&[manifest, ("server.py", &format!("{prelude}{source}\n"))]);
        result.assert_has("server.py", expected);
        assert_ne!(result.status(), Status::Held, "{source}: {:?}", result.open());
    }
}

#[test]
fn names_are_followed_through_every_form_of_import() {
    let cases = [
        ("import mcp.server.fastmcp\napp = mcp.server.fastmcp.FastMCP('a')", "app = CompatServer('a')"),
        ("from mcp.server import fastmcp\ndef f(c: fastmcp.Context): ...", "import mcpserver as fastmcp\n"),
        ("import mcp\ntry: ...\nexcept mcp.McpError: ...", "except mcp.MCPError:"),
        ("import mcp.types as t\nx: t.Content", "x: t.ContentBlock"),
        ("from mcp.server.fastmcp import *\napp = FastMCP('a')", "app = CompatServer('a')"),
        (
            "from mcp.types import AnyUrl, Tool\nAnyUrl, Tool",
            "from mcp.types import Tool\nfrom pydantic import AnyUrl\n",
        ),
        ("from mcp.types import Cursor, Tool\nTool", "from mcp.types import Tool\n"),
        ("from mcp.server import FastMCP\ndef f(app: 'FastMCP'): ...", "def f(app: 'MCPServer')"),
        ("from mcp.server import FastMCP\nclass CompatServer:\n    app = FastMCP('a')", "class FastMCP(MCPServer["),
        ("from mcp import McpError\n__all__ = ['McpError']", "from mcp import MCPError as McpError\n"),
        ("from mcp import McpError\ndef f(McpError): McpError(1)\nMcpError", "def f(McpError): McpError(1)\nMCPError"),
        ("from mcp.types import LATEST_PROTOCOL_VERSION as V\nV", "import LATEST_HANDSHAKE_VERSION as V"),
        (
            "try:\n    from mcp.server import FastMCP\nexcept ImportError:\n    FastMCP = None\nFastMCP('a')",
            "    CompatServer = None\nCompatServer('a')",
        ),
        (
            "import mcp.server.stdio\nfrom mcp.server import FastMCP\nmcp = FastMCP('a')\nmcp.settings.port = 1",
            "class _HttpSettings",
        ),
    ];
    assert_rewrites(OLD_MCP, "", &cases);
}

#[test]
fn errors_take_their_fields() {
    let cases = [
        ("raise McpError(ErrorData(code=1, message='m'))", "raise MCPError(code=1, message='m')"),
        (
            "raise McpError(ErrorData(\n    code=1,\n    message='m',\n))",
            "raise MCPError(\n    code=1,\n    message='m',\n)",
        ),
        ("raise McpError(\n    ErrorData(code=1, message='m')\n)", "raise MCPError(\n    code=1, message='m'\n)"),
        ("def f(e): raise McpError(e)", "MCPError.from_error_data(e)"),
        ("class Mine(McpError): ...\nraise Mine(ErrorData(code=1, message='m'))", "Mine(code=1, message='m')"),
        (
            "class Mine(McpError):\n    def __init__(self, e):\n        super().__init__(e)",
            "__init__(e.code, e.message, e.data)",
        ),
    ];
    assert_rewrites(OLD_MCP, "from mcp import ErrorData, McpError\n", &cases);
}

#[test]
fn only_the_sdks_models_are_respelled() {
    let cases = [
        ("def f(t: Tool): return getattr(t, 'inputSchema', None)", "'input_schema'"),
        ("def f(unknown): return unknown.isError", "unknown.is_error"),
        ("def f(modbus): return modbus.isError()", "modbus.isError()"),
        ("def f(unknown): return unknown.taskId, unknown.model_dump()", "unknown.taskId, unknown.model_dump()"),
        ("class Own:\n    mimeType = 1\nOwn().mimeType", "Own().mimeType"),
        ("def f(t): return getattr(t, 'input_schema', None) or t.inputSchema", "or t.inputSchema"),
        ("tools = []\ntools.append(Tool())\n[t.model_dump() for t in tools]", "t.model_dump(by_alias=True)"),
        ("Tool().model_copy(update={'inputSchema': {}})", "{'input_schema': {}}"),
        ("match x:\n    case Tool(inputSchema=s): ...", "Tool(input_schema=s)"),
        ("Resource(uri='a://b', name='n'), Resource(uri=u, name='n')", "uri='a://b', name='n'), Resource(uri=str(u),"),
        ("TextContent(type='text', text='t', error=True, n=1)", "text='t', _meta={'error': True, 'n': 1})"),
        ("x = ServerResult(Tool())", "x = Tool()"),
        ("Tool(name='n', inputSchema={}), dict(inputSchema={})", "input_schema={}), dict(inputSchema={})"),
        ("x = ServerResult.model_validate_json(line)", "x = server_result_adapter.validate_json(line, by_name=False)"),
        ("def f(ctx): return getattr(ctx.meta, 'progressToken', None)", "(ctx.meta or {}).get('progress_token', None)"),
    ];
    assert_rewrites(OLD_MCP, "from mcp.types import Resource, ServerResult, TextContent, Tool\n", &cases);
}

#[test]
fn http_settings_move_only_when_that_is_plainly_the_same() {
    let cases = [
        (
            "PORT = 81\napp = FastMCP('a', host='0.0.0.0', port=PORT, sse_path='/s')\napp.run('streamable-http')",
            "app = CompatServer('a')\napp.run('streamable-http', host='0.0.0.0', port=PORT)",
        ),
        (
            "app = FastMCP('a', host='0.0.0.0', port=81)\nweb = app.streamable_http_app()",
            "app.streamable_http_app(host='0.0.0.0')",
        ),
        (
            "app = FastMCP('a', port=int(os.getenv('P')))\napp.run(transport)",
            "app.run(transport, port=int(os.getenv('P')))",
        ),
        ("app = FastMCP('a', port=int(os.getenv('P')))\nload_dotenv()\napp.run(transport)", "app.run(transport)"),
        ("app = FastMCP('a', port=free_port())\napp.run(transport)", "app.run(transport)"),
        ("app = FastMCP('a', json_response=True)\napp.run(transport)", "CompatServer('a', json_response=True)"),
        ("app = FastMCP('a', port='81')\napp.run('streamable-http')", "CompatServer('a', port='81')"),
        (
            "PORT = 81\napp = FastMCP('a', port=PORT)\ndef f(PORT): app.run('streamable-http')",
            "CompatServer('a', port=PORT)",
        ),
        ("app = FastMCP('a', **options)", "class _HttpSettings"),
        ("app = FastMCP('a', timeout=5)", "CompatServer('a')"),
        ("app = FastMCP()", "CompatServer(\"FastMCP\")"),
    ];
    assert_rewrites(OLD_MCP, "from mcp.server.fastmcp import FastMCP\n", &cases);
}

#[test]
fn contexts_and_overrides_take_their_new_shape() {
    let cases = [
        ("@app.tool()\ndef f(c: Context[Session, State]): ...", "c: Context[State]"),
        ("@app.prompt()\ndef f(c: Context[Session, State]): ...", "c: Context)"),
        ("def f(log): log.info(message='m')", "log.info(message='m')"),
        ("app._mcp_server.version = '1'", "app._lowlevel_server.version"),
        ("def f(): return app._mcp_server.request_context", "app.get_context().request_context"),
        (
            "class Mine(FastMCP):\n    async def call_tool(self, name, arguments):\n        return await super().call_tool(name, arguments)",
            "arguments, context=None):\n        return await super().call_tool(name, arguments, context=context)",
        ),
        ("class Mine(FastMCP):\n    def sse_app(self):\n        return super().sse_app()", "super().sse_app(**kwargs)"),
    ];
    assert_rewrites(OLD_MCP, APP, &cases);
}

#[test]
fn the_helper_holds_only_what_is_needed() {
    let result =
        patch(&[OLD_MCP, ("server.py", &format!("{APP}@app.tool()\nasync def f() -> dict[str, int]: return g()\n"))]);
    let source = result.file("server.py");
    for unneeded in ["def add_tool", "Settings", "read_resource", "jsonschema", "MCPError", "ContextVar"] {
        assert!(!source.contains(unneeded), "{unneeded} in {source}");
    }
    result.assert_has("server.py", "except UnexpectedToolError");
}

#[test]
fn an_early_pin_keeps_its_lack_of_checks() {
    let lowlevel = "from mcp.server import Server\ns = Server('a')\n@s.list_tools()\nasync def g(): ...\n@s.call_tool()\nasync def f(n, a): ...\n";
    let result = patch(&[("requirements.txt", "mcp==1.6.0\n"), ("a.py", lowlevel), ("b.py", APP)]);
    assert!(!result.file("a.py").contains("jsonschema"));
    result.assert_has("b.py", "kwargs[\"structured_output\"] =");
}

#[test]
fn clients_are_rewritten() {
    let cases = [
        ("async def f(s: ClientSession, u): await s.read_resource(u)", "read_resource(str(u))"),
        (
            "from datetime import timedelta\nClientSession(r, w, timedelta(seconds=n))",
            "ClientSession\nClientSession(r, w, n)",
        ),
        (
            "from mcp.client.sse import sse_client\nfrom mcp.shared._httpx_utils import create_mcp_http_client\n\
             sse_client('u', httpx_client_factory=create_mcp_http_client)",
            "factory=create_mcp_http_client)",
        ),
        (
            "from mcp.client.streamable_http import streamable_http_client as c\nasync def f():\n    async with c('u') as (r, w, _): ...",
            "as (r, w):",
        ),
        (
            "from mcp.shared.memory import create_connected_server_and_client_session\ncreate_connected_server_and_client_session(s)",
            "from mcp import Client, ClientSession\nClient(s, mode=\"legacy\")",
        ),
    ];
    assert_rewrites(OLD_MCP, "from mcp import ClientSession\n", &cases);
}

#[test]
fn fastmcp_2_source_is_rewritten() {
    let cases = [
        (
            "app = FastMCP('a', host=os.getenv('H'))",
            "fastmcp.settings.host = os.getenv('H') or fastmcp.settings.host\napp = FastMCP('a')",
        ),
        ("app = FastMCP('a', dependencies=['x'])\napp.settings.port = 1", "FastMCP('a')\nfastmcp.settings.port = 1"),
        ("app = FastMCP('a')\n@app.tool\nasync def f() -> list: ...", "-> list[object]:"),
        ("app = FastMCP('a')\napp.mount('x', other)", "app.mount(other, 'x')"),
        (
            "async def f(ctx): ctx.set_state('k', ctx.get_state('j').id)",
            "await ctx.set_state('k', (await ctx.get_state('j')).id, serializable=False)",
        ),
        (
            "app = FastMCP('a')\n@app.tool(exclude_args=['user'])\ndef f(user: str = 'me'): ...",
            "@app.tool(run_in_thread=False)\ndef f(user: str = Depends(lambda: 'me'))",
        ),
        (
            "from fastmcp import Client, settings\nClient(settings.sse_path)",
            "Client(settings.sse_path, mode=\"legacy\")",
        ),
        ("app = FastMCP('a')\ndef f(): ...\napp.tool(name='n')(f)", "app.tool(name='n', run_in_thread=False)(f)"),
        ("app = FastMCP('a')\ndef f(): ...\napp.add_tool(f, name='n')", "app.tool(f, name='n', run_in_thread=False)"),
        ("app = FastMCP('a')\n@app.tool\nasync def f(): ...", "@app.tool\nasync"),
        (
            "from fastmcp.server.dependencies import get_http_headers\nget_http_headers().get('authorization')",
            "get_http_headers(include={'authorization'})",
        ),
    ];
    assert_rewrites(OLD_FASTMCP, "from fastmcp import FastMCP\n", &cases);
}

#[test]
fn fastmcp_3_tools_stay_on_threads() {
    let source = "from fastmcp import FastMCP\napp = FastMCP('a')\n@app.tool\ndef f(): ...\n";
    let result = patch(&[("requirements.txt", "fastmcp>=3.1\n"), ("server.py", source)]);
    assert_eq!(result.changed_paths(), ["requirements.txt"]);
}

#[test]
fn patch_targets_in_tests_follow_the_rename() {
    let test = "from unittest.mock import patch\nfrom app import server\npatch('app.server.FastMCP')\n\
        patch.object(server, 'FastMCP')\npatch('mcp.server.fastmcp.FastMCP')\npatch('mcp.server.fastmcp.FastMCP.run')\n";
    let server = format!("from . import x\n{APP}");
    let result = patch(&[OLD_MCP, ("app/__init__.py", ""), ("app/server.py", &server), ("tests/test_a.py", test)]);
    result.assert_has(
        "tests/test_a.py",
        "patch('app.server.CompatServer')\npatch.object(server, 'CompatServer')\n\
         patch('app._mcp_compat.CompatServer')\npatch('mcp.server.mcpserver.MCPServer.run')",
    );
}

#[test]
fn a_re_export_keeps_its_name_and_its_users_are_rewritten() {
    let files = [
        OLD_MCP,
        ("app/__init__.py", ""),
        ("app/sdk.py", "from mcp.server.fastmcp import FastMCP\nfrom . import x\n"),
        ("app/server.py", "from .sdk import FastMCP\napp = FastMCP('a', 'text')\n"),
    ];
    let result = patch(&files);
    result.assert_has("app/sdk.py", "from ._mcp_compat import CompatServer as FastMCP");
    result.assert_has("app/server.py", "FastMCP('a', instructions='text')");
}

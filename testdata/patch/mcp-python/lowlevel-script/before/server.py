import asyncio

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

# The lamps of one house.
server = Server("lamps")
SCHEMA = {"type": "object", "properties": {"room": {"type": "string"}}}


@server.list_tools()
async def list_tools() -> list[types.Tool]:
    return [types.Tool(name="switch", inputSchema=SCHEMA)]


@server.call_tool()
async def call_tool(name: str, arguments: dict) -> list[types.TextContent]:
    if arguments["room"] == "attic":
        raise ValueError("the attic has no lamp")
    await server.request_context.session.send_tool_list_changed()
    return [types.TextContent(type="text", text=f"{arguments['room']} is lit")]


@server.list_resources()
async def list_resources() -> list[types.Resource]:
    return []


@server.read_resource()
async def read_resource(uri) -> str:
    return {"hall": "on"}[uri.host]


@server.get_prompt()
async def get_prompt(name: str, arguments: dict | None) -> types.GetPromptResult:
    raise ValueError(f"no prompt called {name}")


call_tool_as_registered = server.request_handlers[types.CallToolRequest]


async def guard(request: types.CallToolRequest):
    if (request.params.arguments or {}).get("room") == "vault":
        raise PermissionError("the vault is locked")
    return await call_tool_as_registered(request)


server.request_handlers[types.CallToolRequest] = guard


async def main() -> None:
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


asyncio.run(main())

import os
from collections.abc import Sequence
from typing import Any

from mcp.server.fastmcp import Context, FastMCP
from mcp.types import ContentBlock, Tool

inner = FastMCP("inner")
calls: list[str] = []


@inner.tool()
async def rehang(ctx: Context) -> str:
    await ctx.session.send_tool_list_changed()
    return f"call {len(calls)}"


class Dispatcher(FastMCP):
    async def list_tools(self) -> list[Tool]:
        return await inner.list_tools()

    async def call_tool(
        self, name: str, arguments: dict[str, Any]
    ) -> Sequence[ContentBlock] | dict[str, Any]:
        result = None
        try:
            result = await inner.call_tool(name, arguments)
        finally:
            calls.append(name)
        return result


if "PORT" in os.environ:
    Dispatcher("outer", port=int(os.environ["PORT"])).run("streamable-http")
else:
    Dispatcher("outer").run()

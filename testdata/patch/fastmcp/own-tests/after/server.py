import logging
from contextvars import ContextVar
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import NotFoundError
from fastmcp.server.dependencies import fastmcp_request_ctx
from fastmcp.tools import tool
from mcp import MCPError, types

_served: ContextVar[tuple[Any, Any]] = ContextVar("_served")


class ToolMethods(FastMCP[Any]):
    """Serves tools through the methods that earlier versions of fastmcp called."""

    async def _on_call_tool(self, ctx: Any, params: Any) -> Any:
        _served.set((ctx, params))
        try:
            return await self._call_tool_mcp(params.name, params.arguments or {})
        except MCPError:
            raise
        except Exception as exc:
            logging.getLogger(__name__).exception("A tool failed")
            text = types.TextContent(type="text", text=str(exc))
            return types.CallToolResult(content=[text], is_error=True)

    async def _call_tool_mcp(self, key: str, arguments: dict[str, Any]) -> Any:
        if _served.get(None) is None:
            return (await self.call_tool(key, arguments)).to_mcp_result()
        ctx, params = _served.get()
        params = params.model_copy(update={"name": key, "arguments": arguments})
        return await super()._on_call_tool(ctx, params)


class Guarded(ToolMethods, FastMCP):
    def closed(self) -> list[str]:
        request = fastmcp_request_ctx.get()
        return request.lifespan_context["closed"] if request else []

    async def _call_tool_mcp(self, key, arguments):
        if key in self.closed():
            raise NotFoundError(key)
        return await super()._call_tool_mcp(key, arguments)


@tool(output_schema=None)
async def ring() -> str:
    return "rung"


app = Guarded("belfry", tools=[ring])
plain = FastMCP("chapel", tools=[ring])

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any, TypeVar

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.mcpserver.server import Settings
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import CallToolResult, InputRequiredResult, Tool
from starlette.applications import Starlette

_Result = TypeVar("_Result")


class _HttpSettings(Settings[Any], extra="allow"):
    """The SDK now takes these where the server is started, not where it is built."""

    host: str = "127.0.0.1"
    port: int = 8000
    sse_path: str = "/sse"
    message_path: str = "/messages/"
    streamable_http_path: str = "/mcp"
    json_response: bool = False
    stateless_http: bool = False
    transport_security: TransportSecuritySettings | None = None


class CompatServer(MCPServer[Any]):
    """Keeps what clients relied on in version 1 of the SDK."""

    settings: _HttpSettings

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        own = inspect.signature(MCPServer).parameters
        http = {name: kwargs.pop(name) for name in list(kwargs) if name not in own}
        super().__init__(*args, **kwargs)
        self.settings = _HttpSettings(**dict(self.settings), **http)

    async def call_tool(self, name: str, arguments: Any, context: Any = None) -> Any:
        """Tell the caller why a tool failed, which the SDK hides to guard secrets."""
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as exc:
            raise ToolError(f"Error executing tool {name}: {exc.__cause__}") from exc

    def sse_app(self, **kwargs: Any) -> Starlette:
        return self._with_settings(super().sse_app)(**kwargs)

    def streamable_http_app(self, **kwargs: Any) -> Starlette:
        return self._with_settings(super().streamable_http_app)(**kwargs)

    async def run_sse_async(self, **kwargs: Any) -> None:
        await self._with_settings(super().run_sse_async)(**kwargs)

    async def run_streamable_http_async(self, **kwargs: Any) -> None:
        await self._with_settings(super().run_streamable_http_async)(**kwargs)

    def _with_settings(self, method: Callable[..., _Result]) -> Callable[..., _Result]:
        taken = inspect.signature(method).parameters
        options = {name: value for name, value in self.settings if name in taken}
        return functools.partial(method, **options)


inner = CompatServer("inner")
calls: list[str] = []


@inner.tool()
async def rehang(ctx: Context) -> str:
    await ctx.session.send_tool_list_changed()
    await ctx.notify_tools_changed()
    return f"call {len(calls)}"


class Dispatcher(CompatServer):
    async def list_tools(self) -> list[Tool]:
        return await inner.list_tools()

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> CallToolResult | InputRequiredResult:
        result = None
        try:
            result = await inner.call_tool(name, arguments, context=context)
        finally:
            calls.append(name)
        return result


if "PORT" in os.environ:
    Dispatcher("outer", port=int(os.environ["PORT"])).run("streamable-http")
else:
    Dispatcher("outer").run()

import functools
import inspect
import os
import re
import sqlite3
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Annotated, Any, TypeVar
from urllib.parse import quote as _quote

from mcp import UrlElicitationRequiredError, types
from mcp.server import ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import (
    ResourceError,
    ToolError,
    UnexpectedResourceError,
    UnexpectedToolError,
)
from mcp.server.mcpserver.prompts import Prompt
from mcp.server.mcpserver.server import Settings
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, EmptyResult, SubscribeRequestParams, TextContent
from pydantic import AnyUrl
from starlette.applications import Starlette

request_ctx: ContextVar[ServerRequestContext[Any, Any]] = ContextVar("request_ctx")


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
        # Decided here, so that a later change of host leaves the check as it is.
        is_local = self.settings.host in ("127.0.0.1", "localhost", "::1")
        if is_local and self.settings.transport_security is None:
            hosts = ["127.0.0.1:*", "localhost:*", "[::1]:*"]
            origins = [f"http://{host}" for host in hosts]
            self.settings.transport_security = TransportSecuritySettings(
                allowed_hosts=hosts, allowed_origins=origins
            )
        self.middleware.append(_remember_request)

    def get_context(self) -> Context[Any, Any]:
        return Context(request_context=request_ctx.get(None), mcp_server=self)

    async def call_tool(self, name: str, arguments: Any, context: Any = None) -> Any:
        """Tell the caller why a tool failed, which the SDK hides to guard secrets."""
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as exc:
            raise ToolError(f"Error executing tool {name}: {exc.__cause__}") from exc
        except UrlElicitationRequiredError:
            raise
        except MCPError as exc:
            raise ToolError(f"Error executing tool {name}: {exc}") from exc

    async def read_resource(self, uri: AnyUrl | str, context: Any = None) -> Any:
        """Tell the caller why a resource failed, in the words it has always seen."""
        uri = await self._quote_values(str(uri))
        try:
            return await super().read_resource(uri, context)
        except UnexpectedResourceError as exc:
            prefix = f"{exc}: "
            if prefix.startswith("Error creating"):
                prefix = "Error creating resource from template: " * 2
            raise ResourceError(f"{prefix}{exc.__cause__}") from exc

    async def _quote_values(self, uri: str) -> str:
        """A `{value}` is any text between slashes, and reaches the handler as sent.

        The SDK would decode it, and refuse one with a character such as `,` or `@`.
        """
        if any(resource.uri == uri for resource in await self.list_resources()):
            return uri
        for template in await self.list_resource_templates():
            fixed = re.split(r"\{\w+\}", template.uri_template)
            if match := re.fullmatch("([^/]+)".join(map(re.escape, fixed)), uri):
                values = [_quote(value, safe="") for value in match.groups()]
                return "".join(map("".join, zip(fixed, [*values, ""], strict=True)))
        return uri

    def add_prompt(self, prompt: Prompt) -> None:
        """Run a prompt on the event loop, and tell the caller why it failed."""
        fn = _on_event_loop(prompt.fn)

        @functools.wraps(fn)
        async def render(**arguments: Any) -> Any:
            try:
                return await fn(**arguments)
            except Exception as exc:
                invalid = isinstance(exc, ValueError)
                code = types.INVALID_PARAMS if invalid else types.INTERNAL_ERROR
                text = f"Error rendering prompt {prompt.name}: {exc}"
                raise MCPError(code, text) from exc

        super().add_prompt(prompt.model_copy(update={"fn": render}))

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
        if self.settings.transport_security is None:
            unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
            options["transport_security"] = unchecked
        return functools.partial(method, **options)


def _on_event_loop(fn: Callable[..., Any]) -> Any:
    """Keep a plain function off the worker threads, where calls overlap."""

    @functools.wraps(fn)
    async def call(*args: Any, **kwargs: Any) -> Any:
        result = fn(*args, **kwargs)
        return await result if inspect.iscoroutine(result) else result

    return call


async def _remember_request(ctx: ServerRequestContext[Any, Any], call_next: Any) -> Any:
    request_ctx.set(ctx)
    return await call_next(ctx)


app = CompatServer("ferry", instructions="Fares are in pence.", json_response=True)
ledger = sqlite3.connect(":memory:")


@app.tool()
def seats() -> Annotated[Mapping[str, int], "by deck"]:
    return {"upper": 40}


@app.tool()
async def quote(people: int) -> Mapping[str, Any]:
    """The fare for a party."""
    if people < 1:
        raise ValueError("a party is at least one person")
    return {"fare": ledger.execute("select ? * 250", (people,)).fetchone()[0]}


@app.tool(structured_output=True)
async def book(day: str, ctx: Context) -> list[TextContent]:
    if day == "sunday":
        raise MCPError(code=INVALID_PARAMS, message="no sailings on Sunday")
    await ctx.info(data="booking")
    same = ctx.mcp_server.get_context().request_id == ctx.request_id
    return [TextContent(type="text", text=f"{day} {same} {(ctx.request_context.meta or {}).get('client_id')}")]


@app.resource("route://{stops}")
async def route(stops: str) -> str:
    if stops == "moon":
        raise KeyError(stops)
    return ledger.execute("select upper(?)", (stops,)).fetchone()[0]


@app.prompt()
def welcome(name: str) -> str:
    if not name:
        raise ValueError("who is it for?")
    return ledger.execute("select 'Welcome, ' || ?", (name,)).fetchone()[0]


async def subscribe(uri) -> None:
    assert uri.scheme == "route"


async def on_subscribe_resource(
    _ctx: ServerRequestContext[Any], params: SubscribeRequestParams
) -> EmptyResult:
    await subscribe(AnyUrl(params.uri))
    return EmptyResult()


app._lowlevel_server.add_request_handler(
    "resources/subscribe", SubscribeRequestParams, on_subscribe_resource
)


if __name__ == "__main__":
    if "PORT" in os.environ:
        app.settings.host = "127.0.0.1"
        app.settings.port = int(os.environ["PORT"])
        app.run("streamable-http")
    else:
        app.run()

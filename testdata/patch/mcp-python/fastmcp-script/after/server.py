import functools
import inspect
import os
import re
import sqlite3
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from types import GenericAlias
from typing import Annotated, Any, Dict, TypeVar, get_args, get_origin
from urllib.parse import quote as _quote

from mcp import UrlElicitationRequiredError, types
from mcp.server import ServerRequestContext, lowlevel, mcpserver
from mcp.server.lowlevel.server import LifespanResultT
from mcp.server.mcpserver import Context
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
from mcp.types import INVALID_PARAMS, TextContent
from pydantic import AnyUrl, BaseModel
from starlette.applications import Starlette

# What this project relied on in version 1 of the MCP SDK, on top of version 2.
_Handler = TypeVar("_Handler", bound=Callable[..., Any])
request_ctx: ContextVar[ServerRequestContext[Any, Any]] = ContextVar("request_ctx")


class Server(lowlevel.Server[LifespanResultT]):
    """The low-level server, with handlers registered by decorator."""

    def subscribe_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.EmptyResult:
            await fn(AnyUrl(params.uri))
            return types.EmptyResult()

        method = "resources/subscribe"
        return self._decorator(method, types.SubscribeRequestParams, respond)

    def _decorator(
        self,
        method: str,
        params_type: type[BaseModel],
        respond: Callable[[Any, Any, Any], Awaitable[types.Result]],
    ) -> Callable[[_Handler], _Handler]:
        def register(fn: _Handler) -> _Handler:
            async def handle(ctx: ServerRequestContext[Any], params: Any) -> Any:
                request_ctx.set(ctx)
                try:
                    return await respond(fn, ctx, params)
                except MCPError:
                    raise
                # The SDK would answer "Internal server error" and hide the text.
                except ValueError as exc:
                    raise MCPError(types.INVALID_PARAMS, str(exc)) from exc
                except Exception as exc:
                    raise MCPError(types.INTERNAL_ERROR, str(exc)) from exc

            self.add_request_handler(method, params_type, handle)
            return fn

        return register


class _InnerHandlers(Server[Any]):
    """The same decorators, registering on another low-level server."""

    def __init__(self, target: lowlevel.Server[Any]) -> None:
        super().__init__(target.name)
        self._target = target

    def add_request_handler(self, *args: Any, **kwargs: Any) -> None:
        self._target.add_request_handler(*args, **kwargs)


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


class MCPServer(mcpserver.MCPServer[LifespanResultT]):
    """The high-level server, behaving as it did in version 1 of the SDK."""

    settings: _HttpSettings

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        own = inspect.signature(mcpserver.MCPServer).parameters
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

    @property
    def lowlevel_handlers(self) -> _InnerHandlers:
        """The SDK has no public way to register these, so this uses a private field."""
        return _InnerHandlers(self._lowlevel_server)

    def get_context(self) -> mcpserver.Context[LifespanResultT, Any]:
        return mcpserver.Context(request_context=request_ctx.get(None), mcp_server=self)

    def add_tool(self, fn: Any, *args: Any, **kwargs: Any) -> None:
        if not inspect.iscoroutinefunction(fn):
            fn = _on_event_loop(fn)
        signature = inspect.signature(fn, eval_str=True)
        returns = signature.return_annotation
        # `Dict[K, V]` results reach clients as {"result": ...}. The SDK now does
        # that only for other mappings.
        is_annotated = get_origin(returns) is Annotated
        bare, *notes = get_args(returns) if is_annotated else [returns]
        is_dict = get_origin(bare) is dict and len(get_args(bare)) == 2
        if is_dict and not isinstance(bare, GenericAlias):
            mapping: Any = GenericAlias(Mapping, get_args(bare))
            mapping = Annotated[(mapping, *notes)] if notes else mapping
            fn = _on_event_loop(fn)
            fn.__signature__ = signature.replace(return_annotation=mapping)
        # Content blocks are sent as structured output too, which is now opt-in.
        if kwargs.get("structured_output") is None and _holds_content(returns):
            kwargs["structured_output"] = True
        super().add_tool(fn, *args, **kwargs)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> types.CallToolResult | types.InputRequiredResult:
        """Tells the caller why a tool failed, which the SDK hides to guard secrets."""
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as exc:
            raise ToolError(f"Error executing tool {name}: {exc.__cause__}") from exc
        except UrlElicitationRequiredError:
            raise
        except MCPError as exc:
            raise ToolError(f"Error executing tool {name}: {exc}") from exc

    def resource(self, uri: str, **kwargs: Any) -> Callable[[_Handler], _Handler]:
        add = super().resource(uri, **kwargs)

        def register(fn: _Handler) -> _Handler:
            add(_on_event_loop(fn))
            return fn

        return register

    async def read_resource(self, uri: AnyUrl | str, context: Any = None) -> Any:
        """Tells the caller why a resource failed, in the words it has always seen."""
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
        """Runs a prompt on the event loop, and tells the caller why it failed."""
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
    """The SDK would run a plain function on a worker thread, several calls at once."""

    @functools.wraps(fn)
    async def call(*args: Any, **kwargs: Any) -> Any:
        result = fn(*args, **kwargs)
        return await result if inspect.iscoroutine(result) else result

    return call


def _holds_content(annotation: Any) -> bool:
    blocks = get_args(types.ContentBlock)
    return annotation in blocks or any(map(_holds_content, get_args(annotation)))


async def _remember_request(ctx: ServerRequestContext[Any, Any], call_next: Any) -> Any:
    request_ctx.set(ctx)
    return await call_next(ctx)


app = MCPServer("ferry", instructions="Fares are in pence.", json_response=True)
ledger = sqlite3.connect(":memory:")


@app.tool()
def seats() -> Annotated[Dict[str, int], "by deck"]:
    return {"upper": 40}


@app.tool()
def quote(people: int) -> Dict[str, Any]:
    """The fare for a party."""
    if people < 1:
        raise ValueError("a party is at least one person")
    return {"fare": ledger.execute("select ? * 250", (people,)).fetchone()[0]}


@app.tool()
async def book(day: str, ctx: Context) -> list[TextContent]:
    if day == "sunday":
        raise MCPError(code=INVALID_PARAMS, message="no sailings on Sunday")
    await ctx.info(data="booking")
    same = ctx.mcp_server.get_context().request_id == ctx.request_id
    return [TextContent(type="text", text=f"{day} {same} {(ctx.request_context.meta or {}).get('client_id')}")]


@app.resource("route://{stops}")
def route(stops: str) -> str:
    if stops == "moon":
        raise KeyError(stops)
    return ledger.execute("select upper(?)", (stops,)).fetchone()[0]


@app.prompt()
def welcome(name: str) -> str:
    if not name:
        raise ValueError("who is it for?")
    return ledger.execute("select 'Welcome, ' || ?", (name,)).fetchone()[0]


@app.lowlevel_handlers.subscribe_resource()
async def subscribe(uri) -> None:
    assert uri.scheme == "route"


if __name__ == "__main__":
    if "PORT" in os.environ:
        app.settings.host = "127.0.0.1"
        app.settings.port = int(os.environ["PORT"])
        app.run("streamable-http")
    else:
        app.run()

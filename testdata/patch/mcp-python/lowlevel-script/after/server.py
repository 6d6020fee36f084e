import asyncio
import base64
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import jsonschema
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext, lowlevel
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    ListenHandler,
    ToolsListChanged,
)
from pydantic import AnyUrl

request_ctx: ContextVar[ServerRequestContext[Any, Any]] = ContextVar("request_ctx")


change_bus = InMemorySubscriptionBus()


@contextmanager
def shown_errors() -> Iterator[None]:
    """Tell the client why a request failed, which the SDK hides."""
    try:
        yield
    except MCPError:
        raise
    except ValueError as exc:
        raise MCPError(types.INVALID_PARAMS, str(exc)) from exc
    except Exception as exc:
        raise MCPError(types.INTERNAL_ERROR, str(exc)) from exc


def resource_result(uri: str, found: Any) -> types.ReadResourceResult:
    """Make a result of text, of bytes, or of a list of parts."""
    if isinstance(found, (str, bytes)):
        return types.ReadResourceResult(contents=[_contents(uri, found)])
    parts = []
    for part in found:
        meta = getattr(part, "meta", None)
        parts.append(_contents(uri, part.content, part.mime_type, meta))
    return types.ReadResourceResult(contents=parts)


def _contents(uri: str, body: Any, mime: Any = None, meta: Any = None) -> Any:
    if isinstance(body, str):
        mime = mime or "text/plain"
        return types.TextResourceContents(
            uri=uri, text=body, mime_type=mime, _meta=meta
        )
    blob = base64.b64encode(body).decode()
    mime = mime or "application/octet-stream"
    return types.BlobResourceContents(uri=uri, blob=blob, mime_type=mime, _meta=meta)


class RequestHandlers:
    """A server's handlers by request class, each taking the whole request."""

    def __init__(self, server: lowlevel.Server[Any]) -> None:
        """Look at the handlers of this server."""
        self.server = server

    def get(self, kind: Any, default: Any = None) -> Any:
        """Return the handler that is registered now, or the default."""
        entry = self.server.get_request_handler(kind.model_fields["method"].default)
        if entry is None:
            return default

        async def handle(request: Any) -> Any:
            ctx: Any = request_ctx.get(None)
            return await entry.handler(ctx, request.params)

        return handle

    def __contains__(self, kind: Any) -> bool:
        """Tell whether such requests have a handler."""
        return self.get(kind) is not None

    def __getitem__(self, kind: Any) -> Any:
        """Return the handler that is registered now."""
        if kind not in self:
            raise KeyError(kind)
        return self.get(kind)

    def __setitem__(self, kind: Any, fn: Callable[[Any], Awaitable[Any]]) -> None:
        """Register a handler, in place of any other."""

        async def handle(ctx: ServerRequestContext[Any], params: Any) -> Any:
            request_ctx.set(ctx)
            with shown_errors():
                return await fn(kind(params=params))

        fields = kind.model_fields
        params = fields["params"].annotation
        params = getattr(params, "__args__", [params])[0]
        self.server.add_request_handler(fields["method"].default, params, handle)


SCHEMA = {"type": "object", "properties": {"room": {"type": "string"}}}


async def list_tools() -> list[types.Tool]:
    return [types.Tool(name="switch", input_schema=SCHEMA)]


async def on_list_tools(
    ctx: ServerRequestContext[Any], _params: types.PaginatedRequestParams | None
) -> types.ListToolsResult:
    request_ctx.set(ctx)
    return types.ListToolsResult(tools=await list_tools())


async def call_tool(name: str, arguments: dict) -> list[types.TextContent]:
    if arguments["room"] == "attic":
        raise ValueError("the attic has no lamp")
    await request_ctx.get().session.send_tool_list_changed()
    await change_bus.publish(ToolsListChanged())
    return [types.TextContent(type="text", text=f"{arguments['room']} is lit")]


async def on_call_tool(
    ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    request_ctx.set(ctx)
    arguments = params.arguments or {}
    try:
        for tool in await list_tools():
            if tool.name == params.name:
                jsonschema.validate(arguments, tool.input_schema)
        result = await call_tool(params.name, arguments)
        return types.CallToolResult(content=list(result))
    except jsonschema.ValidationError as exc:
        text = f"Input validation error: {exc.message}"
    except Exception as exc:
        logging.getLogger(__name__).debug("A tool failed", exc_info=True)
        text = str(exc)
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)], is_error=True
    )


async def list_resources() -> list[types.Resource]:
    return []


async def on_list_resources(
    ctx: ServerRequestContext[Any], _params: types.PaginatedRequestParams | None
) -> types.ListResourcesResult:
    request_ctx.set(ctx)
    return types.ListResourcesResult(resources=await list_resources())


async def read_resource(uri) -> str:
    return {"hall": "on"}[uri.host]


async def on_read_resource(
    ctx: ServerRequestContext[Any], params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    request_ctx.set(ctx)
    with shown_errors():
        uri = AnyUrl(params.uri)
        return resource_result(str(uri), await read_resource(uri))


async def get_prompt(name: str, arguments: dict | None) -> types.GetPromptResult:
    raise ValueError(f"no prompt called {name}")


async def on_get_prompt(
    ctx: ServerRequestContext[Any], params: types.GetPromptRequestParams
) -> types.GetPromptResult:
    request_ctx.set(ctx)
    with shown_errors():
        return await get_prompt(params.name, params.arguments)


# The lamps of one house.
server = Server(
    "lamps",
    on_subscriptions_listen=ListenHandler(change_bus),
    on_list_tools=on_list_tools,
    on_call_tool=on_call_tool,
    on_list_resources=on_list_resources,
    on_read_resource=on_read_resource,
    on_get_prompt=on_get_prompt,
)


call_tool_as_registered = RequestHandlers(server)[types.CallToolRequest]


async def guard(request: types.CallToolRequest):
    if (request.params.arguments or {}).get("room") == "vault":
        raise PermissionError("the vault is locked")
    return await call_tool_as_registered(request)


RequestHandlers(server)[types.CallToolRequest] = guard


async def main() -> None:
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


asyncio.run(main())

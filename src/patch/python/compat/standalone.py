"""Parts for the standalone `fastmcp`. See template.rs."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from fastmcp import Context, FastMCP
from fastmcp.server import dependencies
from fastmcp.server.middleware import Middleware, MiddlewareContext
from key_value.aio.stores.memory import MemoryStore
from mcp import MCPError, types
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, model_validator

# The definitions.

_served: ContextVar[tuple[Any, Any]] = ContextVar("_served")


class ToolMethods(FastMCP[Any]):
    """Serves tools through the methods that earlier versions of fastmcp called."""

    # if: list_override
    async def _on_list_tools(self, ctx: Any, params: Any) -> types.ListToolsResult:
        _served.set((ctx, params))
        # if: list_without_request
        found = await self._list_tools_mcp()
        # end
        # if: list_with_request
        found = await self._list_tools_mcp(types.ListToolsRequest(params=params))
        # end
        if isinstance(found, types.ListToolsResult):
            return found
        return types.ListToolsResult(tools=found)

    async def _list_tools_mcp(self, *args: Any, **kwargs: Any) -> Any:
        result = await super()._on_list_tools(*_served.get())
        return result if args or kwargs else result.tools

    # end
    # if: call_override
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
        # if: called_directly
        if _served.get(None) is None:
            return (await self.call_tool(key, arguments)).to_mcp_result()
        # end
        ctx, params = _served.get()
        params = params.model_copy(update={"name": key, "arguments": arguments})
        return await super()._on_call_tool(ctx, params)

    # end


class ProcessState(MemoryStore):
    """On stdio the process is the session, so its state outlasts a request."""

    async def get(self, key: str, **options: Any) -> Any:
        return await super().get(_without_session(key), **options)

    async def put(self, key: str, value: Mapping[str, Any], **options: Any) -> None:
        await super().put(_without_session(key), value, **options)

    async def delete(self, key: str, **options: Any) -> Any:
        return await super().delete(_without_session(key), **options)


def _without_session(key: str) -> str:
    """Drop the session's id from a key, unless there may be other clients."""
    ctx = dependencies.get_context()
    return key.removeprefix(ctx.session_id) if ctx.transport == "stdio" else key


class NoFields(BaseModel):
    # The user only accepts or declines. A docstring would be shown in the form.
    @model_validator(mode="before")
    @classmethod
    def _allow_no_content(cls, content: Any) -> Any:
        return content or {}


def with_caller_headers(client: Any) -> Any:
    """Call the API with the caller's headers and credentials, ahead of the client's."""

    def forward(request: Any) -> Any:
        sent = dependencies.get_http_headers(include={"authorization", "cookie"})
        for name, value in sent.items():
            if not name.startswith("mcp-"):
                request.headers[name] = value
        return request

    if client.auth is None and not client.base_url.userinfo:
        client.auth = forward
    return client


async def sample(
    ctx: Context,
    messages: str | Sequence[str | types.SamplingMessage],
    max_tokens: int | None = None,
    **options: Any,
) -> Any:
    """Ask the client's model, and return the content of its answer."""
    if getattr(ctx.session.client_capabilities, "sampling", None) is None:
        raise ValueError("Client does not support sampling")
    listed = []
    for message in [messages] if isinstance(messages, str) else messages:
        if isinstance(message, str):
            text = types.TextContent(type="text", text=message)
            listed.append(types.SamplingMessage(role="user", content=text))
        else:
            listed.append(message)
    options.update(max_tokens=max_tokens or 512, related_request_id=ctx.request_id)
    return (await ctx.session.create_message(listed, **options)).content


_MAX_GREETED_CLIENTS = 1000
_CREDENTIALS = re.compile("auth|cookie|key|secret|token")
_greetings: dict[str, asyncio.Future[Any]] = {}
_is_greeting = ContextVar("_is_greeting", default=False)


class GreetsNewClients(Middleware):
    """Runs `on_initialize` for a client that has no handshake, too.

    It runs at discovery, or else at the first request with that client's name and
    credentials.
    """

    async def __call__(self, context: MiddlewareContext[Any], call_next: Any) -> Any:
        """Hold a new client's request back until it has been greeted."""
        request = dependencies.fastmcp_request_ctx.get()
        is_new = request and request.protocol_version in MODERN_PROTOCOL_VERSIONS
        if is_new and context.type == "request" and not _is_greeting.get():
            await self._greet(context, request)
        return await super().__call__(context, call_next)

    async def _greet(self, context: MiddlewareContext[Any], request: Any) -> None:
        params = request.session.client_params or types.InitializeRequestParams(
            protocol_version=request.protocol_version,
            capabilities=request.session.client_capabilities,
            client_info=types.Implementation(name="", version=""),
        )
        headers = sorted(getattr(request.request, "headers", {}).items())
        caller = [pair for pair in headers if _CREDENTIALS.search(pair[0])]
        identity = repr([id(self), params.client_info, caller])
        key = hashlib.sha256(identity.encode()).hexdigest()
        if key not in _greetings or context.method == "server/discover":
            if len(_greetings) >= _MAX_GREETED_CLIENTS:
                del _greetings[next(iter(_greetings))]
            message = types.InitializeRequest(params=params)
            hello = context.copy(method="initialize", message=message)
            _greetings[key] = asyncio.ensure_future(self._run_hook(hello))
        try:
            await asyncio.shield(_greetings[key])
        except Exception:
            _greetings.pop(key, None)
            raise

    async def _run_hook(self, hello: MiddlewareContext[Any]) -> None:
        _is_greeting.set(True)
        await self.on_initialize(hello, lambda context: asyncio.sleep(0))

"""Small parts that stand alone. template.rs says how these files are read."""

import base64
import json
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import jsonschema
from mcp import MCPError, types
from mcp.server import ServerRequestContext, lowlevel
from mcp.server.subscriptions import InMemorySubscriptionBus
from mcp.server.transport_security import TransportSecuritySettings

# The definitions.

_Handler = TypeVar("_Handler", bound=Callable[..., Any])

request_ctx: ContextVar[ServerRequestContext[Any, Any]] = ContextVar("request_ctx")

# On stdio the process is the session.
SESSION_ID = str(uuid.uuid4())

change_bus = InMemorySubscriptionBus()

# The server refuses other hosts, whichever address it listens on.
LOCALHOST_ONLY = TransportSecuritySettings(
    allowed_hosts=["127.0.0.1:*", "localhost:*", "[::1]:*"],
    allowed_origins=["http://127.0.0.1:*", "http://localhost:*", "http://[::1]:*"],
)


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


def _validate(side: str, value: Any, schema: dict[str, Any]) -> None:
    try:
        jsonschema.validate(value, schema)
    except jsonschema.ValidationError as exc:
        raise ValueError(f"{side} validation error: {exc.message}") from exc


def tool_result(result: Any, tool: types.Tool | None) -> types.CallToolResult:
    """Make a result of content, of a dict, or of both as a pair."""
    if isinstance(result, types.CallToolResult):
        return result
    content, data = result, None
    if isinstance(result, dict):
        text = json.dumps(result, indent=2)
        content, data = [types.TextContent(type="text", text=text)], result
    elif isinstance(result, tuple) and len(result) == 2:
        content, data = result
    if tool and tool.output_schema is not None:
        _validate("Output", data, tool.output_schema)
    wrapped = types.CallToolResult(content=list(content))
    if data is not None:
        wrapped.structured_content = data
    return wrapped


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

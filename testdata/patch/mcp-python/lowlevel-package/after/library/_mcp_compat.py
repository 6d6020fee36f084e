"""What this server relied on in version 1 of the MCP SDK. Yours to edit."""

import base64
import json
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import jsonschema
from mcp import MCPError, UrlElicitationRequiredError, types
from mcp.server import ServerRequestContext, lowlevel
from pydantic import AnyUrl, BaseModel

_Handler = TypeVar("_Handler", bound=Callable[..., Any])


request_ctx: ContextVar[ServerRequestContext[Any, Any]] = ContextVar("request_ctx")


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


class DecoratedServer(lowlevel.Server[Any]):
    """The low-level server, with handlers registered by decorator."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._tool_cache: dict[str, types.Tool] = {}

    @property
    def request_context(self) -> ServerRequestContext[Any, Any]:
        return request_ctx.get()

    def list_tools(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListToolsResult:
            result = await fn()
            if not isinstance(result, types.ListToolsResult):
                result = types.ListToolsResult(tools=result)
                self._tool_cache.clear()
            for tool in result.tools:
                # One schema without this key would fail the whole list.
                tool.input_schema.setdefault("type", "object")
                self._tool_cache[tool.name] = tool
            return result

        return self._decorator("tools/list", types.PaginatedRequestParams, respond)

    def call_tool(self, validate_input: bool = True) -> Callable[[_Handler], _Handler]:
        """Check the arguments, wrap the result and report failures to the model."""

        async def respond(fn: Any, ctx: Any, params: Any) -> types.CallToolResult:
            arguments = params.arguments or {}
            try:
                listing = self.get_request_handler("tools/list")
                if listing and params.name not in self._tool_cache:
                    await listing.handler(ctx, None)
                tool = self._tool_cache.get(params.name)
                if tool and validate_input:
                    _validate("Input", arguments, tool.input_schema)
                return tool_result(await fn(params.name, arguments), tool)
            except UrlElicitationRequiredError:
                raise
            except Exception as exc:
                logging.getLogger(__name__).exception("A tool failed")
                text = types.TextContent(type="text", text=str(exc))
                return types.CallToolResult(content=[text], is_error=True)

        return self._decorator("tools/call", types.CallToolRequestParams, respond)

    def list_prompts(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListPromptsResult:
            result = await fn()
            if isinstance(result, types.ListPromptsResult):
                return result
            return types.ListPromptsResult(prompts=result)

        return self._decorator("prompts/list", types.PaginatedRequestParams, respond)

    def get_prompt(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.GetPromptResult:
            result = await fn(params.name, params.arguments)
            return types.GetPromptResult.model_validate(result)

        return self._decorator("prompts/get", types.GetPromptRequestParams, respond)

    def list_resources(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListResourcesResult:
            result = await fn()
            if isinstance(result, types.ListResourcesResult):
                return result
            return types.ListResourcesResult(resources=result)

        return self._decorator("resources/list", types.PaginatedRequestParams, respond)

    def read_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ReadResourceResult:
            uri = AnyUrl(params.uri)
            return resource_result(str(uri), await fn(uri))

        method = "resources/read"
        return self._decorator(method, types.ReadResourceRequestParams, respond)

    def subscribe_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.EmptyResult:
            await fn(AnyUrl(params.uri))
            return types.EmptyResult()

        method = "resources/subscribe"
        return self._decorator(method, types.SubscribeRequestParams, respond)

    def completion(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.CompleteResult:
            found = await fn(params.ref, params.argument, params.context)
            return types.CompleteResult(completion=found or types.Completion(values=[]))

        method = "completion/complete"
        return self._decorator(method, types.CompleteRequestParams, respond)

    def _decorator(
        self,
        method: str,
        params_type: type[BaseModel],
        respond: Callable[[Any, Any, Any], Awaitable[types.Result]],
    ) -> Callable[[_Handler], _Handler]:
        def register(fn: _Handler) -> _Handler:
            async def handle(ctx: ServerRequestContext[Any], params: Any) -> Any:
                request_ctx.set(ctx)
                with shown_errors():
                    return await respond(fn, ctx, params)

            self.add_request_handler(method, params_type, handle)
            return fn

        return register

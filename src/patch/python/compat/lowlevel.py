"""The low-level server. An `# if:` region is written only when it is needed."""

import base64
import functools
import inspect
import json
from collections.abc import Awaitable, Callable
from typing import Any

import jsonschema
from mcp import MCPError, UrlElicitationRequiredError, types
from mcp.server import InitializationOptions, ServerRequestContext, lowlevel
from mcp.server.lowlevel.server import LifespanResultT
from pydantic import AnyUrl, BaseModel

from .shared import _Handler, request_ctx


class Server(lowlevel.Server[LifespanResultT]):
    """The low-level server, with handlers registered by decorator."""

    # if: list_tools | call_tool
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._tool_cache: dict[str, types.Tool] = {}

    # end
    # if: request_context
    @property
    def request_context(self) -> ServerRequestContext[LifespanResultT, Any]:
        return request_ctx.get()

    # end
    # if: handshake_options
    async def run(
        self,
        read_stream: Any,
        write_stream: Any,
        initialization_options: InitializationOptions,
        raise_exceptions: bool = False,
    ) -> None:
        """Only old clients see the options. New ones get what the server holds."""
        options = initialization_options
        self.version = self.version or options.server_version
        self.instructions = self.instructions or options.instructions
        await super().run(read_stream, write_stream, options, raise_exceptions)

    # end
    # if: list_tools
    def list_tools(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListToolsResult:
            # if: paginated
            fn = _with_request(fn, types.ListToolsRequest(params=params))
            # end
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

    # end
    # if: call_tool
    def call_tool(self, validate_input: bool = True) -> Callable[[_Handler], _Handler]:
        """Checks the arguments, wraps the result and reports failures to the model."""

        async def respond(fn: Any, ctx: Any, params: Any) -> types.CallToolResult:
            arguments = params.arguments or {}
            try:
                listing = self.get_request_handler("tools/list")
                if listing and params.name not in self._tool_cache:
                    await listing.handler(ctx, None)
                tool = self._tool_cache.get(params.name)
                if tool and validate_input:
                    _validate("Input", arguments, tool.input_schema)
                return _tool_result(await fn(params.name, arguments), tool)
            except UrlElicitationRequiredError:
                raise
            except Exception as exc:
                text = types.TextContent(type="text", text=str(exc))
                return types.CallToolResult(content=[text], is_error=True)

        return self._decorator("tools/call", types.CallToolRequestParams, respond)

    # end
    # if: list_prompts
    def list_prompts(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListPromptsResult:
            # if: paginated
            fn = _with_request(fn, types.ListPromptsRequest(params=params))
            # end
            result = await fn()
            if isinstance(result, types.ListPromptsResult):
                return result
            return types.ListPromptsResult(prompts=result)

        return self._decorator("prompts/list", types.PaginatedRequestParams, respond)

    # end
    # if: get_prompt
    def get_prompt(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.GetPromptResult:
            result = await fn(params.name, params.arguments)
            return types.GetPromptResult.model_validate(result)

        return self._decorator("prompts/get", types.GetPromptRequestParams, respond)

    # end
    # if: list_resources
    def list_resources(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListResourcesResult:
            # if: paginated
            fn = _with_request(fn, types.ListResourcesRequest(params=params))
            # end
            result = await fn()
            if isinstance(result, types.ListResourcesResult):
                return result
            return types.ListResourcesResult(resources=result)

        return self._decorator("resources/list", types.PaginatedRequestParams, respond)

    # end
    # if: list_resource_templates
    def list_resource_templates(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.Result:
            return types.ListResourceTemplatesResult(resource_templates=await fn())

        method = "resources/templates/list"
        return self._decorator(method, types.PaginatedRequestParams, respond)

    # end
    # if: read_resource
    def read_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ReadResourceResult:
            uri = AnyUrl(params.uri)
            found = await fn(uri)
            if isinstance(found, (str, bytes)):
                return types.ReadResourceResult(contents=[_contents(uri, found)])
            parts = [
                _contents(uri, it.content, it.mime_type, getattr(it, "meta", None))
                for it in found
            ]
            return types.ReadResourceResult(contents=parts)

        method = "resources/read"
        return self._decorator(method, types.ReadResourceRequestParams, respond)

    # end
    # if: subscribe_resource
    def subscribe_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.EmptyResult:
            await fn(AnyUrl(params.uri))
            return types.EmptyResult()

        method = "resources/subscribe"
        return self._decorator(method, types.SubscribeRequestParams, respond)

    # end
    # if: unsubscribe_resource
    def unsubscribe_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.EmptyResult:
            await fn(AnyUrl(params.uri))
            return types.EmptyResult()

        method = "resources/unsubscribe"
        return self._decorator(method, types.UnsubscribeRequestParams, respond)

    # end
    # if: set_logging_level
    def set_logging_level(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.EmptyResult:
            await fn(params.level)
            return types.EmptyResult()

        return self._decorator("logging/setLevel", types.SetLevelRequestParams, respond)

    # end
    # if: completion
    def completion(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.CompleteResult:
            found = await fn(params.ref, params.argument, params.context)
            return types.CompleteResult(completion=found or types.Completion(values=[]))

        method = "completion/complete"
        return self._decorator(method, types.CompleteRequestParams, respond)

    # end
    # if: progress_notification
    def progress_notification(self) -> Callable[[_Handler], _Handler]:
        def register(fn: _Handler) -> _Handler:
            async def handle(ctx: Any, note: types.ProgressNotificationParams) -> None:
                await fn(note.progress_token, note.progress, note.total, note.message)

            self.add_notification_handler(
                "notifications/progress", types.ProgressNotificationParams, handle
            )
            return fn

        return register

    # end
    def _decorator(
        self,
        method: str,
        params_type: type[BaseModel],
        respond: Callable[[Any, Any, Any], Awaitable[types.Result]],
    ) -> Callable[[_Handler], _Handler]:
        def register(fn: _Handler) -> _Handler:
            async def handle(ctx: ServerRequestContext[Any], params: Any) -> Any:
                # if: context
                request_ctx.set(ctx)
                # end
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


# if: inner_handlers
class _InnerHandlers(Server[Any]):
    """The same decorators, registering on another low-level server."""

    def __init__(self, target: lowlevel.Server[Any]) -> None:
        super().__init__(target.name)
        self._target = target

    def add_request_handler(self, *args: Any, **kwargs: Any) -> None:
        self._target.add_request_handler(*args, **kwargs)


# end
# if: paginated
def _with_request(fn: Any, request: BaseModel) -> Any:
    """A list handler that pages takes the request; others take nothing."""
    for name, parameter in inspect.signature(fn).parameters.items():
        if parameter.default is parameter.empty:
            if parameter.kind is parameter.KEYWORD_ONLY:
                return functools.partial(fn, **{name: request})
            if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
                return functools.partial(fn, request)
    return fn


# end
# if: call_tool
def _validate(side: str, value: Any, schema: dict[str, Any]) -> None:
    try:
        jsonschema.validate(value, schema)
    except jsonschema.ValidationError as exc:
        raise ValueError(f"{side} validation error: {exc.message}") from exc


def _tool_result(result: Any, tool: types.Tool | None) -> types.CallToolResult:
    """A handler returns content, a dict, both as a pair, or a finished result."""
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


# end
# if: read_resource
def _contents(
    uri: AnyUrl, body: str | bytes, mime_type: str | None = None, meta: Any = None
) -> types.TextResourceContents | types.BlobResourceContents:
    if isinstance(body, str):
        return types.TextResourceContents(
            uri=str(uri), text=body, mime_type=mime_type or "text/plain", _meta=meta
        )
    return types.BlobResourceContents(
        uri=str(uri),
        blob=base64.b64encode(body).decode(),
        mime_type=mime_type or "application/octet-stream",
        _meta=meta,
    )


# end
